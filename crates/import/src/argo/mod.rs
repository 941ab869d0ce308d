//! Argo Rollouts.

mod analysis;
mod arguments;
mod condition;
mod job;
mod metric;
mod providers;
mod routing;
mod strategy;
mod weights;

use serde_json::{Value, json};

use crate::{
    input::{Field, Inputs},
    output::{Converted, Deployment, Metadata, Replaced, plan},
};

pub(crate) fn convert(rollout: &Field, inputs: &Inputs) -> Option<Converted> {
    let mut metadata = Metadata::read(rollout)?;
    metadata.lose_annotations(rollout, "notifications.argoproj.io/", "Argo's notifications are not carried over");
    let spec = rollout.get("spec");
    let (mut deployment, plan_metadata) = if spec.get("workloadRef").is_set() {
        (referenced(&spec, inputs)?, metadata)
    } else {
        (embedded(&spec, metadata.clone(), inputs)?, metadata.without_annotations())
    };
    deployment.copy_counts(&spec);

    let mut plan = plan::for_workload("Deployment", &deployment.metadata.name);
    plan::copy_settings(&mut plan, &spec);
    plan.progress_deadline = spec.get("progressDeadlineSeconds").period();
    let aborts = spec.get("progressDeadlineAbort");
    if aborts.flag() == Some(false) {
        aborts.lose("a missed deadline fails the rollout, which is then taken back");
    }
    spec.get("restartAt").drop_if_used("is a one-time request, and is left out");
    spec.get("analysis").drop_if_used("is left out: check results are kept with their rollout, up to `historyLimit`");
    deployment.set("strategy", strategy::convert(&spec.get("strategy"), inputs, &mut plan)?);

    let replaced = Replaced::new(rollout.source, &deployment.metadata.name).with_traffic(plan.traffic.as_deref());
    let objects = vec![deployment.into_json(), plan::object(&spec, &plan_metadata, &plan)];
    Some(Converted { objects, replaced: Some(replaced) })
}

fn embedded(spec: &Field, metadata: Metadata, inputs: &Inputs) -> Option<Deployment> {
    let mut deployment = Deployment::new(metadata);
    deployment.copy_template(&spec.get("template"), &inputs.flags, |_, image| {
        image.text().filter(|image| !image.trim().is_empty()).ok_or_else(|| "the container has no image".to_owned())
    })?;
    let selector = spec.get("selector");
    if !selector.required()?.get("matchLabels").has_content() && !selector.get("matchExpressions").has_content() {
        return selector.fail("needs `matchLabels` or `matchExpressions`");
    }
    deployment.set("selector", selector.take().clone());
    Some(deployment)
}

/// The Deployment of a `workloadRef`, which from now on runs the pods itself.
fn referenced(spec: &Field, inputs: &Inputs) -> Option<Deployment> {
    let reference = spec.get("workloadRef");
    reference.skip(&["apiVersion", "scaleDown"]);
    let (kind, name) = (reference.get("kind").required()?.text()?, reference.get("name").required()?.text()?);
    if kind != "Deployment" {
        return reference.fail(format!("a {kind} is not supported here, only a Deployment"));
    }
    let Some(source) = inputs.find(kind, name, spec.source) else {
        return reference.fail(format!("Deployment {name} is not in the files; add it with another -f FILE"));
    };
    let object = source.open();
    object.take();
    let own = object.get("spec");
    let mut metadata = Metadata::read(&object)?;
    metadata.namespace = metadata.namespace.or_else(|| spec.source.namespace().map(str::to_owned));
    let mut deployment = embedded(&own, metadata, inputs)?;
    // Argo took only the template and the selector, and kept this Deployment at 0 replicas.
    for (key, value) in own.entries() {
        if !["replicas", "paused"].contains(&key) {
            deployment.spec.entry(key).or_insert_with(|| value.take().clone());
        }
    }
    own.get("paused").drop_if_used("is left out, since a paused Deployment would start no pods");
    let replicas = spec
        .get("replicas")
        .count()
        .map_or("1 pod, or an autoscaler's count".to_owned(), |count| format!("{count} pods"));
    reference.note(format!("Deployment {name} now runs the pods itself: {replicas}, with the Rollout's budget"));

    let selector = spec.get("selector");
    if selector.has_content() && selector.take() != own.get("selector").value {
        selector.note("is left out, since the Deployment keeps its own");
    }
    // An exported Rollout has a template with no containers.
    let template = spec.get("template");
    if [Value::Null, json!([])].contains(&template.value["spec"]["containers"]) {
        template.take();
    }
    Some(deployment)
}
