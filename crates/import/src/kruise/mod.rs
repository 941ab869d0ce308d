//! Kruise Rollouts, v1alpha1 and v1beta1. The workload is already a plain one, so only a plan is made.

mod routing;

use tranche_core::{fields::Amount, gates::GateSpec, plan::PlanSpec};

use self::routing::Routing;
use crate::{
    input::{Field, Inputs},
    output::{Converted, Metadata, plan},
};

const STYLE_ANNOTATION: &str = "rollouts.kruise.io/rolling-style";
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
    metadata.lose_annotations(rollout, "rollouts.kruise.io/", "configures Kruise, and is left out");
    spec.get("disabled").lose_if_used("a plan cannot be disabled, so leave it unapplied until it is wanted");
    let strategy = spec.get("strategy");
    plan.paused = strategy.get("paused").is_true().then_some(true);
    let blue_green = strategy.get("blueGreen");
    if blue_green.is_set() {
        steps(&blue_green, Style::BlueGreen, &mut plan);
    } else {
        steps(strategy.get("canary").required()?, Style::Canary, &mut plan);
    }
    if is_alpha && plan::is_for_deployment(&plan) && !style.eq_ignore_ascii_case("partition") && !runs_on_top(&plan) {
        strategy.note(NO_EXTRA_WORKLOAD);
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

fn runs_on_top(plan: &PlanSpec) -> bool {
    plan.traffic.is_some() && plan.batches.iter().all(|batch| batch.traffic.is_some())
}

fn steps(settings: &Field, style: Style, plan: &mut PlanSpec) {
    let mut routing = Routing::read(settings, style, plan);
    // The preview Service is always there, and takes no requests unless a step says so.
    settings.skip(&["disableGenerateCanaryService"]);
    let steps = settings.get("steps").items();
    for (index, step) in steps.iter().enumerate() {
        let total = total(step);
        let ends_by_itself = index + 1 == steps.len() && total == Some(Amount::ALL) && style == Style::Canary;
        routing.step(step, total, pause(&step.get("pause"), ends_by_itself), plan);
    }
    let extra = settings.get("enableExtraWorkloadForCanary");
    if extra.is_true() && !runs_on_top(plan) {
        extra.lose(NO_EXTRA_WORKLOAD);
    }
    let tolerate = settings.get("failureThreshold").parse();
    plan.batches.iter_mut().for_each(|batch| batch.tolerate = tolerate);
}

fn total(step: &Field) -> Option<Amount> {
    let (replicas, weight) = (step.get("replicas"), step.get("weight"));
    // Alone, a weight is the share of pods as well as of traffic.
    if weight.is_set() && !replicas.is_set() {
        return weight.check(format!("{}%", weight.count()?).parse());
    }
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
