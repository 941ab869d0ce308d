//! An Application with `rollout` traits or a `rolloutPlan`. It stays, since only KubeVela can render its
//! components. Without those settings each one is a single Deployment, which a plan releases in place.

use serde_json::{Value, json};
use tranche_core::{json::items, plan::Order};

use super::{batches, order};
use crate::{
    input::{Field, Inputs, Source},
    output::{Converted, Metadata, plan, without_server_fields},
};

pub(crate) fn has_rollout(application: &Source) -> bool {
    let spec = &application.value["spec"];
    let mut traits = items(&spec["components"]).flat_map(|component| items(&component["traits"]));
    spec["rolloutPlan"].is_object() || traits.any(|it| it["type"] == "rollout")
}

pub(crate) fn convert_application(application: &Field, _: &Inputs) -> Option<Converted> {
    let metadata = Metadata::read(application)?.without_annotations();
    let spec = application.get("spec");
    let (components, shared) = (spec.get("components").items(), spec.get("rolloutPlan"));
    if shared.is_set() && components.len() != 1 {
        return shared
            .fail("one trait makes one plan, for one workload; give each component a `rollout` trait instead");
    }
    // All else passes through, so only the rollout settings have to be accounted for.
    keep_all_but(application, &["spec"]);
    keep_all_but(&spec, &["components", "rolloutPlan"]);
    let mut copy = without_server_fields(&application.source.value);
    copy["spec"].as_object_mut()?.remove("rolloutPlan");
    let mut plans = Vec::new();
    for (index, component) in components.iter().enumerate() {
        keep_all_but(component, &["traits"]);
        let (rollouts, others): (Vec<_>, Vec<_>) =
            component.get("traits").items().into_iter().partition(|it| it.value["type"] == "rollout");
        let mut traits: Vec<Value> = others.iter().map(|other| other.take().clone()).collect();
        let own = rollouts.first().inspect(|rollout| rollout.skip(&["type"])).map(|rollout| rollout.get("properties"));
        let Some(settings) = own.or_else(|| shared.is_set().then(|| shared.clone())) else { continue };
        let size = settings.get("targetSize").count();
        if let Some(size) = size {
            traits.retain(|other| other["type"] != "scaler");
            traits.push(json!({"type": "scaler", "properties": {"replicas": size}}));
            settings.get("targetSize").note("is now the `replicas` of a `scaler` trait");
        }
        plans.push(component_plan(component, &settings, size, &metadata)?);
        copy["spec"]["components"][index]["traits"] = traits.into();
    }
    Some([copy].into_iter().chain(plans).collect::<Vec<_>>().into())
}

fn keep_all_but(field: &Field, converted: &[&str]) {
    for (_, child) in field.entries().iter().filter(|(key, _)| !converted.contains(key)) {
        child.take();
    }
}

fn component_plan(component: &Field, settings: &Field, size: Option<u32>, metadata: &Metadata) -> Option<Value> {
    let (name, kind) = (component.get("name").required()?.text()?, component.get("type").required()?.text()?);
    if !matches!(kind, "webservice" | "worker") {
        component
            .get("type")
            .lose(format!("the file does not say what a {kind} is, so the plan takes it for a Deployment"));
    }
    let strategy = settings.get("rolloutStrategy");
    if order(&strategy) == Some(Order::DecreaseFirst) {
        strategy.lose("in place, the Deployment's own maxSurge and maxUnavailable set the order");
    }
    settings.note(format!("is now a plan that releases Deployment {name} in place, and the Application stays"));
    let mut plan = plan::for_workload("Deployment", name);
    batches::convert(settings, size, &mut plan)?;
    Some(plan::object(settings, &Metadata { name: name.to_owned(), ..metadata.clone() }, &plan))
}
