//! An Argo Rollout's steps as batches and gates.

use serde_json::{Value, json};
use tranche_core::{
    fields::{Amount, Count},
    gates::{GateSpec, MetricSpec},
    plan::{DuringSpec, PlanSpec},
};

use super::analysis::{self, Timing};
use crate::{
    input::{Field, Inputs},
    output::{plan, rolling_update},
};

const NO_TRAFFIC: &str = "traffic routing is not supported, so requests follow the share of pods";
const NO_PINNING: &str = "no Service is pinned to one version, so this one selects old and new pods alike";

/// Fills in the plan, and gives the Deployment's own strategy.
pub(super) fn convert(strategy: &Field, inputs: &Inputs, plan: &mut PlanSpec) -> Option<Value> {
    match (strategy.get("canary"), strategy.get("blueGreen")) {
        (settings, other) if settings.is_set() && !other.is_set() => Some(canary(&settings, inputs, plan)),
        (other, settings) if settings.is_set() && !other.is_set() => Some(blue_green(&settings, inputs, plan)),
        _ => strategy.fail("needs exactly one of `canary` and `blueGreen`"),
    }
}

fn canary(settings: &Field, inputs: &Inputs, plan: &mut PlanSpec) -> Value {
    let full_weight = full_weight(&settings.get("trafficRouting").get("maxTrafficWeight"));
    settings.get("trafficRouting").lose_if_used(NO_TRAFFIC);
    for key in ["canaryService", "stableService"] {
        settings.get(key).lose_if_used(NO_PINNING);
    }
    let background = settings.get("analysis");
    let starting_step = background.get("startingStep").count().unwrap_or_default() as usize;
    let mut first_watched_batch = None;
    for (index, field) in settings.get("steps").items().iter().enumerate() {
        step(field, full_weight, inputs, plan);
        if index == starting_step {
            first_watched_batch = Some(plan.batches.len().max(1));
        }
    }
    // With no such step, it watches the batch that finishes the release.
    let last = plan.batches.len() + usize::from(plan.batches.last().is_none_or(|batch| batch.to != Some(Amount::ALL)));
    watch_from(first_watched_batch.unwrap_or(last), analysis::gates(&background, Timing::Background, inputs), plan);
    rolling_update(settings)
}

/// The weight that stands for all the traffic.
fn full_weight(field: &Field) -> u32 {
    let given = weight_of(field);
    if given == Some(0) {
        field.error("must be above 0");
    }
    given.filter(|weight| *weight > 0).unwrap_or(100)
}

/// Not a `Count`, since a weight may be far above any number of pods.
fn weight_of(field: &Field) -> Option<u32> {
    let text = field.scalar()?;
    field.check(text.parse().map_err(|_| format!("{text:?} is not a whole number from 0 to {}", u32::MAX)))
}

/// A weight as a whole percentage. It is rounded down, but never to nothing.
fn share(weight: &Field, full_weight: u32) -> Option<Amount> {
    let given = weight_of(weight)?;
    if given > full_weight && full_weight != 100 {
        return weight.fail(format!("{given} is more than the maxTrafficWeight of {full_weight}"));
    }
    let (hundredfold, full) = (u64::from(given) * 100, u64::from(full_weight));
    let percent = (hundredfold / full).max(u64::from(given > 0));
    if percent * full != hundredfold {
        weight.approximate(format!("{given} of {full_weight} is not a whole percentage, so it becomes {percent}%"));
    }
    weight.check(format!("{percent}%").parse())
}

fn step(step: &Field, full_weight: u32, inputs: &Inputs, plan: &mut PlanSpec) {
    if step.value.as_object().is_none_or(|actions| actions.is_empty()) {
        return step.error("must be a step such as {setWeight: 20} or {pause: {}}");
    }
    let weight = step.get("setWeight");
    if let Some(total) = share(&weight, full_weight) {
        plan::advance(plan, total, &weight);
    }
    // A bare `pause:` is kept too, so that a gate cannot vanish.
    if step.value.get("pause").is_some() {
        let duration = step.get("pause").get("duration");
        plan::then(
            plan,
            if duration.is_set() { duration.period().and_then(plan::wait) } else { Some(plan::approval()) },
        );
    }
    plan::then(plan, analysis::gates(&step.get("analysis"), Timing::Step, inputs));
    for key in ["experiment", "plugin"].into_iter().filter(|key| step.get(key).is_set()) {
        step.get(key).lose("is not supported, so an approval takes its place");
        plan::then(plan, [GateSpec { name: Some(key.to_owned()), ..plan::approval() }]);
    }
    for key in ["setCanaryScale", "setHeaderRoute", "setMirrorRoute"] {
        step.get(key).lose_if_used(NO_TRAFFIC);
    }
}

/// Metrics are read from this batch on, counted from 1. Any other check can only run once, after it.
fn watch_from(batch: usize, gates: Vec<GateSpec>, plan: &mut PlanSpec) {
    let from_batch = u32::try_from(batch).ok().filter(|batch| *batch > 1).map(Count);
    for gate in gates {
        match gate.metric.as_deref() {
            Some(metric) => {
                plan.during
                    .push(DuringSpec { metric: MetricSpec { from_batch, ..metric.clone() }.into(), name: gate.name });
            }
            None => plan.batches.get_mut(batch - 1).map_or(&mut plan.after, |batch| &mut batch.after).push(gate),
        }
    }
}

/// The nearest that batches come: a small preview, its gates, and then everything at once.
fn blue_green(settings: &Field, inputs: &Inputs, plan: &mut PlanSpec) -> Value {
    settings.approximate("blue-green is not supported: the preview becomes a first batch, whose pods serve at once");
    for key in ["activeService", "previewService"] {
        settings.get(key).lose_if_used(NO_PINNING);
    }
    let mut gates = analysis::gates(&settings.get("prePromotionAnalysis"), Timing::Step, inputs);
    let delay = settings.get("autoPromotionSeconds").period();
    let is_manual = settings.get("autoPromotionEnabled").flag() == Some(false);
    gates.extend(if is_manual { Some(plan::approval()) } else { delay.and_then(plan::wait) });
    let preview = settings.get("previewReplicaCount").count();
    if preview.is_some() || !gates.is_empty() {
        plan::advance(plan, Amount::Count(preview.unwrap_or(1)), settings);
        plan::then(plan, gates);
    }
    plan.after = analysis::gates(&settings.get("postPromotionAnalysis"), Timing::Step, inputs);
    json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "100%", "maxUnavailable": 0}})
}
