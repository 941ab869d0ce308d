//! A Canary's analysis as batches and gates. Each of Flagger's rounds is a batch, which goes on once its checks pass.

use std::sync::Arc;

use tranche_core::{
    fields::{Amount, Period},
    plan::{BatchSpec, BlueGreenSpec, PlanSpec},
    traffic::{HeaderMatch, MatchType, ShiftSpec, TrafficSpec, Weight},
};

use super::{Canary, metrics, route::string_match, webhooks::Hooks};
use crate::{
    input::Field,
    output::{plan, traffic},
};

const DEFAULT_INTERVAL: Period = Period::from_secs(60);
/// Flagger makes a shorter one this long.
const LEAST_INTERVAL: Period = Period::from_secs(10);
/// What Flagger runs with the provider `kubernetes`, if it is given no number.
const DEFAULT_ITERATIONS: u32 = 10;

/// How often Flagger checks, and after how many failed rounds it gives up.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub(super) interval: Period,
    pub(super) threshold: u32,
}

pub(super) fn convert(canary: &Canary, traffic: Option<TrafficSpec>, plan: &mut PlanSpec) {
    let old_name = canary.spec.get("canaryAnalysis");
    let analysis = Some(canary.spec.get("analysis")).filter(|it| it.is_set() || !old_name.is_set()).unwrap_or(old_name);
    if canary.spec.get("skipAnalysis").is_true() || !analysis.is_set() {
        return analysis.drop_if_used("is left out, since `skipAnalysis` is set");
    }
    let patience = Patience {
        interval: analysis.get("interval").period().unwrap_or(DEFAULT_INTERVAL).max(LEAST_INTERVAL),
        threshold: analysis.get("threshold").count().unwrap_or_default().max(1),
    };
    if patience.threshold > 1 {
        analysis.get("threshold").note("is counted for each check in each batch, and no longer over the whole release");
    }
    analysis.get("alerts").lose_if_used("are left out; give the plan `notify` instead");
    analysis.get("mirror").lose_if_used("requests cannot be mirrored, so the new pods get none before the switch");
    analysis
        .get("stepWeightPromotion")
        .drop_if_used("is left out, since the last batch moves requests as it moves pods");
    analysis.get("primaryReadyThreshold").drop_if_used("is left out, since no batch waits for the stable pods");
    let tolerate = analysis.get("canaryReadyThreshold").count().filter(|ready| *ready < 100);
    let (hooks, mut checks) =
        (Hooks::read(&analysis.get("webhooks"), patience), metrics::gates(canary, &analysis, patience));
    // A round lasts an interval, and its first check waits for that.
    match checks.first_mut().and_then(|check| check.metric.as_mut()) {
        Some(first) => Arc::make_mut(first).initial_delay = Some(patience.interval),
        None => checks = plan::wait(patience.interval).into_iter().chain(checks).collect(),
    }

    let iterations = iterations(canary, &analysis);
    let rounds = rounds(canary, &analysis, iterations, traffic, plan);
    plan.before = hooks.before_all;
    if let Some(first) = rounds.first().filter(|_| !hooks.before_requests.is_empty()) {
        let traffic = first.traffic.as_ref().map(|_| ShiftSpec { weight: Some(Weight::NONE), headers: Vec::new() });
        plan.batches.push(BatchSpec { traffic, after: hooks.before_requests, ..first.clone() });
    }
    for round in rounds {
        let before = if iterations.is_none() { hooks.before_increase.clone() } else { Vec::new() };
        plan.batches.push(BatchSpec { before, after: [&hooks.each_round[..], &checks].concat(), ..round });
    }
    plan::then(plan, hooks.before_promotion);
    plan.batches.iter_mut().for_each(|batch| batch.tolerate = tolerate.map(|ready| Amount::Percent(100 - ready)));
}

/// `None` for a release that goes by weights.
fn iterations(canary: &Canary, analysis: &Field) -> Option<u32> {
    let given = analysis.get("iterations").count().filter(|count| *count > 0);
    given.or((canary.provider == "kubernetes").then_some(DEFAULT_ITERATIONS))
}

/// Also gives the plan its traffic, and its strategy.
fn rounds(
    canary: &Canary,
    analysis: &Field,
    iterations: Option<u32>,
    traffic: Option<TrafficSpec>,
    plan: &mut PlanSpec,
) -> Vec<BatchSpec> {
    let matches = analysis.get("match");
    let can_route = traffic.as_ref().is_some_and(|traffic| !traffic.routes.is_empty());
    let batch =
        |to: Amount, shift: Option<ShiftSpec>| BatchSpec { to: Some(to), traffic: shift, ..BatchSpec::default() };
    let repeated = |count: u32, batch: BatchSpec| vec![batch; (count as usize).min(plan::MAX_BATCHES + 1)];
    if canary.provider != "kubernetes" && !can_route || traffic.is_none() {
        let cause = match &traffic {
            Some(_) => traffic::instead_of(canary.provider, canary.service),
            None => "only a Deployment's traffic can be steered, so requests follow the share of pods".to_owned(),
        };
        canary.spec.get("provider").lose(cause);
        canary.spec.skip(&["ingressRef", "routeRef", "upstreamRef"]);
    }
    let Some(iterations) = iterations else {
        plan.traffic = traffic.filter(|_| can_route).map(Into::into);
        let step = |percent: u32| {
            let shift = ShiftSpec { weight: Weight::from_permille(percent * 10), headers: Vec::new() };
            batch(Amount::Percent(percent), can_route.then_some(shift))
        };
        matches.drop_if_used("has no effect without `iterations`, and is left out");
        return weights(analysis).into_iter().map(step).collect();
    };
    for key in ["stepWeight", "stepWeights", "maxWeight"] {
        analysis.get(key).drop_if_used("has no effect on a release that goes by iterations, and is left out");
    }
    let Some(traffic) = traffic else { return repeated(iterations, batch(Amount::Count(1), None)) };
    if matches.has_content() && can_route {
        plan.traffic = Some(traffic.into());
        return repeated(iterations, batch(Amount::ALL, Some(ShiftSpec { weight: None, headers: headers(&matches) })));
    }
    matches.lose_if_used("needs a Gateway API route, so the new pods get no requests before the switch");
    plan.traffic = Some(TrafficSpec { routes: Vec::new(), ..traffic }.into());
    plan.strategy = Some(traffic::blue_green(BlueGreenSpec::default()));
    repeated(iterations, batch(Amount::ALL, None))
}

/// In percent. Flagger adds a step until it has reached `maxWeight`, so the last may be above that.
fn weights(analysis: &Field) -> Vec<u32> {
    let (listed, most) = (analysis.get("stepWeights"), analysis.get("maxWeight").count().filter(|most| *most > 0));
    let all = Vec::from_iter(listed.items().iter().filter_map(Field::count).map(|weight| weight.min(100)));
    match analysis.get("stepWeight").count().filter(|step| *step > 0) {
        Some(step) => {
            let most = all.last().copied().or(most).unwrap_or(100).min(100);
            (1..=most.div_ceil(step)).map(|number| (number * step).min(100)).collect()
        }
        None if all.is_empty() => {
            analysis.fail("needs one of: stepWeight, stepWeights, iterations").unwrap_or_default()
        }
        None if !all.is_sorted() => listed.fail("must not fall").unwrap_or_default(),
        None => all,
    }
}

fn headers(matches: &Field) -> Vec<HeaderMatch> {
    let all = matches.items();
    let Some((first, others)) = all.split_first() else { return Vec::new() };
    others.iter().for_each(|other| other.lose("a batch has one set of headers, so only the first match is kept"));
    let header = |(name, test): (&str, Field)| {
        let (is_regex, value) = string_match(&test)?;
        Some(HeaderMatch { name: name.to_owned(), value, r#type: is_regex.then_some(MatchType::RegularExpression) })
    };
    first.get("headers").required().into_iter().flat_map(Field::entries).filter_map(header).collect()
}
