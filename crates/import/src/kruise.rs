//! Kruise Rollouts, v1alpha1 and v1beta1. The workload is already a plain one, so only a plan is made.

use tranche_core::{fields::Amount, gates::GateSpec, plan::PlanSpec};

use crate::{
    input::{Field, Inputs},
    output::{Converted, Metadata, plan},
};

const STYLE_ANNOTATION: &str = "rollouts.kruise.io/rolling-style";
const NO_TRAFFIC: &str = "traffic routing is not supported, so requests follow the share of pods";
const NO_EXTRA_WORKLOAD: &str = "new pods replace old ones, instead of running beside them in a second Deployment";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Ends by itself after a last step of 100%.
    Canary,
    /// Waits after every step, since the old version is still there to return to.
    BlueGreen,
}

pub(crate) fn convert(rollout: &Field, inputs: &Inputs) -> Option<Converted> {
    let mut metadata = Metadata::read(rollout)?;
    let spec = rollout.get("spec");
    let is_alpha = rollout.source.api_version().ends_with("v1alpha1");
    let holder = if is_alpha { spec.get("objectRef") } else { spec.clone() };
    // An early field whose only value is `workloadRef`.
    holder.skip(if is_alpha { &["type"] } else { &[] });
    let mut plan = workload(&holder.get("workloadRef"), inputs)?;

    let style = metadata.annotations.remove(STYLE_ANNOTATION).unwrap_or_default();
    if is_alpha && plan.workload.kind.is_none() && !style.eq_ignore_ascii_case("partition") {
        spec.get("strategy").note(NO_EXTRA_WORKLOAD);
    }
    metadata.lose_annotations(rollout, "rollouts.kruise.io/", "configures Kruise, and is left out");
    spec.get("disabled").lose_if_used("a plan cannot be disabled, so leave it unapplied until it is wanted");
    let strategy = spec.get("strategy");
    plan.paused = strategy.get("paused").is_true().then_some(true);
    let blue_green = strategy.get("blueGreen");
    if blue_green.is_set() {
        blue_green.approximate("blue-green is not supported: the steps become batches, whose pods serve at once");
        steps(&blue_green, Style::BlueGreen, &mut plan);
    } else {
        steps(strategy.get("canary").required()?, Style::Canary, &mut plan);
    }
    Some(vec![plan::object(&spec, &metadata, &plan)].into())
}

fn workload(reference: &Field, inputs: &Inputs) -> Option<PlanSpec> {
    reference.required()?;
    let text = |key: &str| reference.get(key).required()?.text();
    let (version, kind, name) = (text("apiVersion")?, text("kind")?, text("name")?);
    if version != "apps/v1" || !matches!(kind, "Deployment" | "StatefulSet" | "DaemonSet") {
        return reference.fail(format!(
            "a {kind} of {version} is not supported, only a Deployment, StatefulSet or DaemonSet of apps/v1"
        ));
    }
    if inputs.find(kind, name, reference.source).is_none() {
        reference.note(format!("{kind} {name} is not in the files, and needs no change, so the plan is printed alone"));
    }
    Some(plan::for_workload(kind, name))
}

fn steps(settings: &Field, style: Style, plan: &mut PlanSpec) {
    for key in ["trafficRoutings", "trafficRoutingRef"] {
        settings.get(key).lose_if_used(NO_TRAFFIC);
    }
    // Tranche never makes a canary Service.
    settings.skip(&["disableGenerateCanaryService"]);
    settings.get("enableExtraWorkloadForCanary").lose_if_used(NO_EXTRA_WORKLOAD);
    let steps = settings.get("steps").items();
    for (index, step) in steps.iter().enumerate() {
        let total = total(step);
        total.inspect(|total| plan::advance(plan, *total, step));
        let ends_at_all = index + 1 == steps.len() && total == Some(Amount::ALL);
        plan::then(plan, pause(&step.get("pause"), ends_at_all && style == Style::Canary));
    }
    let tolerate = settings.get("failureThreshold").parse();
    plan.batches.iter_mut().for_each(|batch| batch.tolerate = tolerate);
}

fn total(step: &Field) -> Option<Amount> {
    for key in ["traffic", "matches", "requestHeaderModifier"] {
        step.get(key).lose_if_used(NO_TRAFFIC);
    }
    let (replicas, weight) = (step.get("replicas"), step.get("weight"));
    // Alone, a weight is the share of pods as well as of traffic.
    if weight.is_set() && !replicas.is_set() {
        return weight.check(format!("{}%", weight.count()?).parse());
    }
    weight.lose_if_used(NO_TRAFFIC);
    replicas.required()?.parse()
}

fn pause(pause: &Field, ends_by_itself: bool) -> Option<GateSpec> {
    let duration = pause.get("duration");
    if duration.is_set() {
        return plan::wait(duration.period()?);
    }
    if ends_by_itself && pause.is_set() {
        pause.note("adds no approval, since Kruise does not wait for one after a last step of 100%");
    }
    (!ends_by_itself).then(plan::approval)
}
