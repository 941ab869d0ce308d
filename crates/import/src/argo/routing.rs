//! Argo's Gateway API plugin as a plan's `traffic`, and the steps that move requests as batches on top.

use tranche_core::{
    fields::{Amount, Period},
    json::items,
    plan::PlanSpec,
    traffic::{HeaderMatch, MatchType, RouteKind, RouteSpec, ShiftSpec, TrafficSpec, Weight},
};

use super::weights::Scale;
use crate::{
    input::{Field, Inputs},
    output::traffic,
};

const PLUGIN: &str = "argoproj-labs/gatewayAPI";
const LONGEST_SETTLE: Period = Period::from_secs(120);
const OWN_SETTINGS: [&str; 3] = ["maxTrafficWeight", "managedRoutes", "plugins"];

/// `None` unless a canary's settings name Gateway API routes. Every other router is a loss.
pub(super) fn traffic(settings: &Field, inputs: &Inputs) -> Option<TrafficSpec> {
    let (routing, stable) = (settings.get("trafficRouting"), settings.get("stableService"));
    let plugin = routing.get("plugins").get(PLUGIN);
    // A header rule is a copy of the route's own, so it needs no name.
    routing.skip(&["managedRoutes"]);
    for (key, router) in routing.entries().into_iter().chain(routing.get("plugins").entries()) {
        if router.is_set() && key != PLUGIN && !OWN_SETTINGS.contains(&key) {
            router.lose(traffic::instead_of(key, stable.value.as_str().unwrap_or("SERVICE")));
        }
    }
    let mut steps = items(&settings.value["steps"]);
    let routes = routes(&plugin, steps.any(|step| !step["setHeaderRoute"].is_null()));
    if routes.is_empty() {
        return None;
    }
    let (service, canary) = (stable.required()?.text()?, settings.get("canaryService").required()?.text()?);
    for RouteSpec { kind, name } in &routes {
        let kind = kind.unwrap_or_default().to_string();
        if inputs.find(&kind, name, settings.source).is_none() {
            plugin.note(format!("{kind} {name} is not in the files; take {canary} out of its `backendRefs`"));
        }
    }
    Some(TrafficSpec {
        service: service.to_owned(),
        routes,
        preview_service: Some(canary.to_owned()),
        settle: settle(&settings.get("scaleDownDelaySeconds")),
    })
}

/// Argo waits once, at the end. `settle` comes after every change, so a long one would slow an abort.
fn settle(delay: &Field) -> Option<Period> {
    let period = delay.period()?;
    if period.get().is_zero() || period > LONGEST_SETTLE {
        delay.note("is left out, and routers get the default `traffic.settle` after each change");
        return None;
    }
    Some(period)
}

fn routes(plugin: &Field, has_headers: bool) -> Vec<RouteSpec> {
    plugin.skip(&["disableInProgressLabel", "inProgressLabelKey", "inProgressLabelValue", "configMap"]);
    let namespace = plugin.get("namespace");
    if namespace.text().zip(plugin.source.namespace()).is_some_and(|(theirs, own)| theirs != own) {
        namespace.lose("a plan steers only the routes in its own namespace, so move them there");
    }
    for key in ["tcpRoute", "tcpRoutes", "tlsRoute", "tlsRoutes"] {
        plugin
            .get(key)
            .lose_if_used("only HTTPRoutes and GRPCRoutes are steered, so this one leads to the stable pods");
    }
    for key in ["httpRouteSelector", "grpcRouteSelector"] {
        plugin.get(key).lose_if_used("routes cannot be chosen by label; list them in the plan's `traffic.routes`");
    }
    let mut routes = Vec::new();
    for (key, kind) in [("httpRoute", None), ("grpcRoute", Some(RouteKind::Grpc))] {
        let listed = plugin.get(&format!("{key}s")).items();
        let names = listed.iter().filter_map(|route| {
            if !route.get("useHeaderRoutes").is_true() && has_headers {
                route.approximate("has no `useHeaderRoutes`, but a batch's headers apply to every route");
            }
            route.get("name").required()?.text()
        });
        routes
            .extend(plugin.get(key).text().into_iter().chain(names).map(|name| RouteSpec { kind, name: name.into() }));
    }
    routes.dedup();
    routes
}

/// Where the steps so far have left the canary.
#[derive(Default)]
pub(super) struct Canary<'a> {
    weight: Option<Weight>,
    /// Set while the pods do not follow the weight.
    pods: Option<Amount>,
    header_route: Option<(&'a str, Vec<HeaderMatch>)>,
}

impl<'a> Canary<'a> {
    pub(super) fn step(&mut self, step: &Field<'a>, scale: Scale, plan: &mut PlanSpec) {
        let [weight, pods, headers] = ["setWeight", "setCanaryScale", "setHeaderRoute"].map(|key| step.get(key));
        if weight.is_set() {
            self.weight = scale.of_requests(&weight);
        }
        if pods.is_set() {
            let count = pods.get("replicas").count().map(Amount::Count);
            let given = count.or(scale.of_requests(&pods.get("weight")).map(pods_for));
            self.pods = if pods.get("matchTrafficWeight").is_true() { None } else { given };
        }
        if headers.is_set() {
            self.set_header_route(&headers);
        }
        let Some(origin) = [weight, pods, headers].into_iter().find(Field::is_set) else { return };
        let needed = pods_for(self.weight.unwrap_or_default());
        let headers = self.header_route.iter().flat_map(|(_, headers)| headers.clone()).collect();
        traffic::advance(plan, self.pods.unwrap_or(needed), ShiftSpec { weight: self.weight, headers }, &origin);
    }

    /// A step with no `match` removes the route of that name.
    fn set_header_route(&mut self, route: &Field<'a>) {
        let name = route.get("name").text().unwrap_or_default();
        let headers: Vec<HeaderMatch> = route.get("match").items().iter().filter_map(header).collect();
        match &self.header_route {
            Some((current, _)) if *current != name && headers.is_empty() => {}
            Some((current, _)) if *current != name => {
                route.lose(format!("a batch has one set of headers, so those of {current} stay"));
            }
            _ => self.header_route = (!headers.is_empty()).then_some((name, headers)),
        }
    }
}

/// The share of pods that can carry a share of the requests.
fn pods_for(weight: Weight) -> Amount {
    Amount::Percent(weight.permille().div_ceil(10))
}

fn header(one: &Field) -> Option<HeaderMatch> {
    let (name, value) = (one.get("headerName").required()?.text()?.to_owned(), one.get("headerValue"));
    let pattern = Some(MatchType::RegularExpression);
    let (value, r#type) = match ["exact", "regex", "prefix"].map(|key| value.get(key).text()) {
        [Some(exact), None, None] => (exact.to_owned(), None),
        [None, Some(regex), None] => (regex.to_owned(), pattern),
        [None, None, Some(prefix)] => (format!("^{}.*", regex::escape(prefix)), pattern),
        _ => return value.fail("needs exactly one of `exact`, `regex` and `prefix`"),
    };
    Some(HeaderMatch { name, value, r#type })
}
