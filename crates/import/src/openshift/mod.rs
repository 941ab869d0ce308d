//! OpenShift's DeploymentConfig.

mod deployer;
mod hooks;
mod strategy;
mod triggers;

use serde_json::{Value, json};
use tranche_core::{fields::plan_name_for, plan::PlanSpec};

use self::triggers::Triggers;
use crate::{
    input::{Field, Inputs},
    output::{Converted, Deployment, Metadata, Replaced, plan},
};

/// OpenShift puts this on every pod, so Services select by it whether or not the template has it.
const INJECTED_LABEL: &str = "deploymentconfig";
const MAX_LABEL_VALUE: usize = 63;
const PLAN_LABEL: &str = "tranche.dev/plan";

pub(crate) fn convert(config: &Field, inputs: &Inputs) -> Option<Converted> {
    let metadata = Metadata::read(config)?;
    let spec = config.get("spec");
    let mut deployment = Deployment::new(metadata.clone());
    deployment.copy_counts(&spec);
    if !spec.get("replicas").is_set() {
        spec.get("replicas").note("is not set, so the Deployment starts with 1 pod");
    }
    let triggers = Triggers::read(&spec.get("triggers"));
    deployment.copy_template(&spec.get("template"), &inputs.flags, |name, image| triggers.image(name, image))?;
    select_pods(&mut deployment, &spec)?;

    let mut plan = plan::for_workload("Deployment", &metadata.name);
    plan::copy_settings(&mut plan, &spec);
    plan.test = spec.get("test").is_true().then_some(true);
    deployment.set("strategy", strategy::convert(&spec, &mut plan)?);
    if must_see_first_pods(&plan) {
        deployment.metadata.labels.insert(PLAN_LABEL.to_owned(), plan_name_for(&metadata.name));
    }
    let objects = vec![deployment.into_json(), plan::object(&spec, &metadata.without_annotations(), &plan)];
    Some(Converted { objects, replaced: Some(Replaced::new(config.source, &metadata.name)) })
}

/// OpenShift runs hooks on a first deployment too. Tranche does so for a workload that names its plan.
fn must_see_first_pods(plan: &PlanSpec) -> bool {
    let recreate = plan.strategy.as_ref().and_then(|strategy| strategy.recreate.as_ref());
    let has_mid_hook = recreate.is_some_and(|recreate| !recreate.between.is_empty());
    has_mid_hook || !plan.before.is_empty() || !plan.after.is_empty() || plan.test.is_some()
}

fn select_pods(deployment: &mut Deployment, spec: &Field) -> Option<()> {
    let mut labels = spec.get("template").get("metadata").get("labels").text_map();
    let mut field = spec.get("selector");
    // Files that were half converted by hand have a Deployment's form.
    if field.value["matchLabels"].is_object() {
        field = field.get("matchLabels");
    }
    let mut selector = if field.has_content() { field.text_map() } else { labels.clone() };
    let name = &deployment.metadata.name;
    if name.len() <= MAX_LABEL_VALUE {
        // In the selector, it also keeps two configs that share their other labels from overlapping.
        for map in [&mut labels, &mut selector] {
            map.insert(INJECTED_LABEL.to_owned(), name.clone());
        }
    }
    if selector.is_empty() {
        field.error("is missing, and the pod template has no labels");
    }
    for (key, value) in selector.iter().filter(|(key, value)| labels.get(*key) != Some(value)) {
        field.error(format!("selects {key}={value}, a label that the pod template does not have"));
    }
    deployment.set("selector", json!({"matchLabels": selector}));
    let metadata = deployment.spec.get_mut("template")?.as_object_mut()?.entry("metadata").or_insert(Value::Null);
    let mut fields = metadata.as_object().cloned().unwrap_or_default();
    fields.insert("labels".to_owned(), json!(labels));
    *metadata = fields.into();
    Some(())
}
