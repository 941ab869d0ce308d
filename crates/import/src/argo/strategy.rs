//! An Argo Rollout's steps as batches and gates.

use serde_json::{Value, json};
use tranche_core::{
    fields::{Amount, Count},
    gates::{GateSpec, MetricSpec},
    plan::{BlueGreenSpec, DuringSpec, PlanSpec},
    traffic::{ShiftSpec, TrafficSpec, Weight},
};

use super::{
    analysis::{self, Timing},
    routing::{self, Canary},
    weights::Scale,
};
use crate::{
    input::{Field, Inputs},
    output::{plan, rolling_update, traffic},
};

const NO_PINNING: &str = "with no Gateway API route to steer, this Service selects old and new pods alike";

/// Fills in the plan, and gives the Deployment's own strategy.
pub(super) fn convert(strategy: &Field, inputs: &Inputs, plan: &mut PlanSpec) -> Option<Value> {
    match (strategy.get("canary"), strategy.get("blueGreen")) {
        (settings, other) if settings.is_set() && !other.is_set() => Some(canary(&settings, inputs, plan)),
        (other, settings) if settings.is_set() && !other.is_set() => blue_green(&settings, inputs, plan),
        _ => strategy.fail("needs exactly one of `canary` and `blueGreen`"),
    }
}

fn canary(settings: &Field, inputs: &Inputs, plan: &mut PlanSpec) -> Value {
    let scale = Scale::read(&settings.get("trafficRouting").get("maxTrafficWeight"));
    plan.traffic = routing::traffic(settings, inputs).map(Into::into);
    let mut routed = plan.traffic.is_some().then(Canary::default);
    for key in ["canaryService", "stableService"].into_iter().filter(|_| routed.is_none()) {
        settings.get(key).lose_if_used(NO_PINNING);
    }
    let background = settings.get("analysis");
    let starting_step = background.get("startingStep").count().unwrap_or_default() as usize;
    let mut first_watched_batch = None;
    for (index, field) in settings.get("steps").items().iter().enumerate() {
        step(field, scale, routed.as_mut(), inputs, plan);
        if index == starting_step {
            first_watched_batch = Some(plan.batches.len().max(1));
        }
    }
    if routed.is_some() {
        finish_routed(settings, plan);
    }
    // With no such step, it watches the batch that finishes the release.
    let last = plan.batches.len() + usize::from(plan.batches.last().is_none_or(|batch| batch.to != Some(Amount::ALL)));
    watch_from(first_watched_batch.unwrap_or(last), analysis::gates(&background, Timing::Background, inputs), plan);
    rolling_update(settings)
}

/// Argo keeps every stable pod until the new ones have all the requests, unless it is told to save room.
fn finish_routed(settings: &Field, plan: &mut PlanSpec) {
    let saves_room = settings.get("dynamicStableScale");
    if saves_room.is_true() {
        saves_room.note("the stable pods stay until the last batch, which replaces them in place");
    } else if plan.batches.last().is_none_or(|batch| batch.to != Some(Amount::ALL)) {
        traffic::advance(plan, Amount::ALL, ShiftSpec { weight: Some(Weight::ALL), headers: Vec::new() }, settings);
    }
}

/// `routed` is set where requests are steered.
fn step<'a>(step: &Field<'a>, scale: Scale, routed: Option<&mut Canary<'a>>, inputs: &Inputs, plan: &mut PlanSpec) {
    if step.value.as_object().is_none_or(|actions| actions.is_empty()) {
        return step.error("must be a step such as {setWeight: 20} or {pause: {}}");
    }
    if let Some(canary) = routed {
        canary.step(step, scale, plan);
    } else {
        let weight = step.get("setWeight");
        scale.of_pods(&weight).inspect(|total| plan::advance(plan, *total, &weight));
        for key in ["setCanaryScale", "setHeaderRoute"] {
            step.get(key).lose_if_used(traffic::NEEDS_ROUTE);
        }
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
    step.get("setMirrorRoute").lose_if_used("requests cannot be mirrored");
}

/// Metrics are read from this batch on, counted from 1. Any other check can only run once, after it.
fn watch_from(batch: usize, gates: Vec<GateSpec>, plan: &mut PlanSpec) {
    let from_batch = u32::try_from(batch).ok().filter(|batch| *batch > 1).map(Count);
    for gate in gates {
        match gate.metric.as_deref() {
            Some(metric) => {
                let metric = Some(MetricSpec { from_batch, ..metric.clone() }.into());
                plan.during.push(DuringSpec { name: gate.name, metric, compare: None });
            }
            None => plan.batches.get_mut(batch - 1).map_or(&mut plan.after, |batch| &mut batch.after).push(gate),
        }
    }
}

fn blue_green(settings: &Field, inputs: &Inputs, plan: &mut PlanSpec) -> Option<Value> {
    let service = settings.get("activeService").required()?.text()?.to_owned();
    let preview_service = settings.get("previewService").text().map(str::to_owned);
    plan.traffic = Some(TrafficSpec { service, preview_service, ..TrafficSpec::default() }.into());
    // Left out, Argo's delay is the 30 seconds that `settle` also gives.
    let keep_old = settings.get("scaleDownDelaySeconds").period().filter(|period| !period.get().is_zero());
    plan.strategy = Some(traffic::blue_green(BlueGreenSpec { keep_old }));
    let mut gates = analysis::gates(&settings.get("prePromotionAnalysis"), Timing::Step, inputs);
    let delay = settings.get("autoPromotionSeconds").period();
    let is_manual = settings.get("autoPromotionEnabled").flag() == Some(false);
    gates.extend(if is_manual { Some(plan::approval()) } else { delay.and_then(plan::wait) });
    let preview = settings.get("previewReplicaCount").count();
    if preview.is_some() || !gates.is_empty() {
        plan::advance(plan, preview.map_or(Amount::ALL, Amount::Count), settings);
        plan::then(plan, gates);
    }
    plan.after = analysis::gates(&settings.get("postPromotionAnalysis"), Timing::Step, inputs);
    let unavailable =
        Some(settings.get("maxUnavailable").take()).filter(|it| !it.is_null()).unwrap_or(&json!(0)).clone();
    Some(json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "100%", "maxUnavailable": unavailable}}))
}
