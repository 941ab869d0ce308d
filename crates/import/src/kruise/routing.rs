//! Kruise's `trafficRoutings`, and what each step does with requests.

use tranche_core::{
    fields::Amount,
    gates::GateSpec,
    plan::{BlueGreenSpec, PlanSpec},
    traffic::{HeaderMatch, RouteSpec, ShiftSpec, TrafficSpec, Weight},
};

use super::Style;
use crate::{
    input::Field,
    output::{plan, traffic},
};

const NO_SERVICE: &str = "names no Service to switch, so the steps become batches whose pods serve at once; for a \
    switch, give the plan `traffic: {service: SERVICE}` and `strategy: {blueGreen: {}}`";

/// How requests come to the new pods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Routing {
    WithThePods,
    ByRoute(Style),
    BeforeSwitch,
    AfterSwitch,
}

impl Routing {
    /// Fills in the plan's `traffic`.
    pub(super) fn read(settings: &Field, style: Style, plan: &mut PlanSpec) -> Self {
        let shared = settings.get("trafficRoutingRef");
        shared.lose_if_used("a shared TrafficRouting is not read; give the plan a `traffic` of its own");
        let routings = settings.get("trafficRoutings");
        let all = routings.items();
        let traffic = match all.split_first() {
            Some(_) if !plan::is_for_deployment(plan) => {
                routings.lose("only a Deployment's traffic can be steered, so requests follow the share of pods");
                None
            }
            Some((first, others)) => {
                others.iter().for_each(|other| other.lose("a plan steers one Service, and this one follows the pods"));
                traffic_of(first, style)
            }
            None => None,
        };
        let routing = match (&traffic, style) {
            (Some(traffic), _) if !traffic.routes.is_empty() => Self::ByRoute(style),
            (Some(_), Style::BlueGreen) => Self::BeforeSwitch,
            (None, Style::BlueGreen) => {
                settings.approximate(NO_SERVICE);
                return Self::WithThePods;
            }
            (_, Style::Canary) => return Self::WithThePods,
        };
        plan.traffic = traffic.map(Into::into);
        plan.strategy = (routing == Self::BeforeSwitch).then(|| traffic::blue_green(BlueGreenSpec::default()));
        routing
    }

    /// Appends a step's batch, and the gate that follows it.
    pub(super) fn step(&mut self, step: &Field, total: Option<Amount>, gate: Option<GateSpec>, plan: &mut PlanSpec) {
        let total = total.unwrap_or(Amount::ALL);
        match *self {
            Self::WithThePods => {
                let keys = ["traffic", "matches", "weight"].into_iter();
                keys.filter(|key| *key != "weight" || step.get("replicas").is_set())
                    .for_each(|key| step.get(key).lose_if_used(traffic::NEEDS_ROUTE));
                plan::advance(plan, total, step);
            }
            Self::ByRoute(style) => by_route(step, total, style, plan),
            Self::BeforeSwitch | Self::AfterSwitch => {
                step.get("matches").lose_if_used(traffic::NEEDS_ROUTE);
                match weight(step) {
                    Some(Weight::ALL) => *self = Self::AfterSwitch,
                    Some(Weight::NONE) | None if *self == Self::BeforeSwitch => {}
                    None => {}
                    Some(_) => step.get("traffic").lose("needs a Gateway API route, so requests switch all at once"),
                }
                if *self == Self::BeforeSwitch {
                    plan::advance(plan, total, step);
                }
            }
        }
        step.get("requestHeaderModifier").lose_if_used("requests cannot be changed on their way to the new pods");
        if *self == Self::AfterSwitch { plan.after.extend(gate) } else { plan::then(plan, gate) }
    }
}

fn traffic_of(routing: &Field, style: Style) -> Option<TrafficSpec> {
    let service = routing.get("service").required()?.text()?;
    for key in ["ingress", "customNetworkRefs"] {
        match style {
            Style::Canary => routing.get(key).lose_if_used(&traffic::instead_of(key, service)),
            Style::BlueGreen => routing.get(key).drop_if_used("is left as it is, since only the Service switches"),
        }
    }
    let route = routing.get("gateway").get("httpRouteName").text();
    Some(TrafficSpec {
        service: service.to_owned(),
        routes: Vec::from_iter(route.map(|name| RouteSpec { kind: None, name: name.to_owned() })),
        preview_service: None,
        settle: routing.get("gracePeriodSeconds").period().filter(|period| !period.get().is_zero()),
    })
}

fn by_route(step: &Field, total: Amount, style: Style, plan: &mut PlanSpec) {
    let (weight, headers) = (weight(step), headers(&step.get("matches")));
    if weight.is_none() && headers.is_empty() && style == Style::Canary {
        return plan::advance(plan, total, step);
    }
    if plan.batches.last().is_some_and(|batch| batch.traffic.is_none()) {
        step.approximate("follows a step that moves no requests, so they go on following the share of pods");
        return plan::advance(plan, total, step);
    }
    if weight.is_some() && !headers.is_empty() {
        step.note("has no weight, since Kruise sends only the requests that match");
    }
    traffic::advance(plan, total, ShiftSpec { weight: weight.filter(|_| headers.is_empty()), headers }, step);
}

fn weight(step: &Field) -> Option<Weight> {
    let old = step.get("weight");
    step.get("traffic").parse().or_else(|| old.check(format!("{}%", old.count()?).parse()))
}

fn headers(matches: &Field) -> Vec<HeaderMatch> {
    let all = matches.items();
    let Some((first, others)) = all.split_first() else { return Vec::new() };
    others.iter().for_each(|other| other.lose("a batch has one set of headers, so only the first match is kept"));
    for key in ["path", "queryParams"] {
        first.get(key).lose_if_used("requests can be chosen only by their headers");
    }
    let header = |header: &Field| {
        let (text, kind) = (|key: &str| header.get(key).required()?.scalar(), header.get("type"));
        let read = |given: &str| kind.check(given.parse().map_err(|_| "must be Exact or RegularExpression".to_owned()));
        Some(HeaderMatch { name: text("name")?, value: text("value")?, r#type: kind.text().and_then(read) })
    };
    first.get("headers").items().iter().filter_map(header).collect()
}
