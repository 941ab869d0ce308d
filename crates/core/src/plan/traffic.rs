//! How a plan's `traffic` must agree with the rest of it. The CRD's rules say the same, in the same words.

use serde_json::Value;

use super::{CanaryOwner, PlanSpec};
use crate::{
    fields::{
        Violations,
        cel::field_rule,
        limits::{MAX_ROUTES, MAX_STEERED},
    },
    traffic::Traffic,
};

pub(super) const DEPLOYMENT_ONLY: &str = "only a Deployment's traffic can be steered";
const IN_PLACE_ONLY: &str = "cannot be combined with `recreate`, a `pair` or a `deployer`";
const NEEDS_SERVICE: &str = "blue-green needs the Service to switch, as in `traffic: {service: web}`";
const NEEDS_ROUTES: &str = "a batch with `traffic` needs the plan's `traffic.routes`";
const NO_WEIGHTS: &str = "a blue-green's pods get no requests before the switch, so its batches have no `traffic`";
const COME_FIRST: &str = "the batches with `traffic` must come before those without";
const BORROWED: &str =
    "pods that run on top are the rollout's, so `canaryOwner: Deployment` rules out batches with `traffic`";

pub(super) fn validate(spec: &PlanSpec, found: &mut Violations) {
    let (strategy, members) = (spec.strategy.clone().unwrap_or_default(), spec.members());
    let mut earlier: Vec<Traffic> = Vec::new();
    for (index, member) in members.iter().enumerate() {
        let Some(traffic) = &member.traffic else { continue };
        let (path, resolved) = (format!("{}.traffic", spec.paths_of_member(index).1), traffic.resolve());
        let recreates = member.recreate.unwrap_or(strategy.recreate.is_some());
        if !member.is_deployment() {
            found.add(&path, DEPLOYMENT_ONLY);
        } else if recreates || strategy.pair.is_some() || spec.deployer.is_some() {
            found.add(&path, IN_PLACE_ONLY);
        } else if let Some(shared) = earlier.iter().find_map(|other| shared(other, &resolved)) {
            found.add(&path, format!("{shared} is an earlier workload's too, and can be steered for only one"));
        } else {
            traffic.validate(&path, found);
        }
        earlier.push(resolved);
    }
    let routes: usize = earlier.iter().map(|traffic| traffic.routes.len()).sum();
    if earlier.is_empty() && strategy.blue_green.is_some() {
        found.add(if spec.workloads.is_empty() { "spec.traffic" } else { "spec.workloads" }, NEEDS_SERVICE);
    } else if earlier.len() > MAX_STEERED || earlier.len() > 1 && routes > MAX_ROUTES {
        found.add("spec.workloads", too_many());
    }
    let faults = [
        (strategy.blue_green.is_some(), NO_WEIGHTS),
        (earlier.is_empty() || earlier.iter().any(|traffic| traffic.routes.is_empty()), NEEDS_ROUTES),
        (strategy.rolling.is_some_and(|rolling| rolling.canary_owner == Some(CanaryOwner::Deployment)), BORROWED),
    ];
    for (index, batch) in spec.batches.iter().enumerate() {
        let Some(shift) = &batch.traffic else { continue };
        let (path, is_late) =
            (format!("spec.batches[{index}].traffic"), index > 0 && spec.batches[index - 1].traffic.is_none());
        match faults.into_iter().chain([(is_late, COME_FIRST)]).find(|(applies, _)| *applies) {
            Some((_, cause)) => found.add(path, cause),
            None => shift.validate(&path, found),
        }
    }
}

/// A Service or a route that both name. Each can carry only one workload's marks.
fn shared(one: &Traffic, other: &Traffic) -> Option<String> {
    let service = [&one.service, &one.preview].into_iter().find(|name| [&other.service, &other.preview].contains(name));
    let route = || one.routes.iter().find(|route| other.routes.contains(route)).map(ToString::to_string);
    service.map(|name| format!("Service {name}")).or_else(route)
}

fn too_many() -> String {
    format!("at most {MAX_STEERED} workloads may have `traffic`, with {MAX_ROUTES} routes in all")
}

/// Each begins by passing a plan that lacks the field, which is how the compatibility tests know it to be no break.
pub(super) fn rules() -> Vec<Value> {
    let (no_traffic, no_blue_green) = ("!has(self.traffic)", "!self.?strategy.?blueGreen.hasValue()");
    let no_shifts = "!has(self.batches) || self.batches.all(it, !has(it.traffic))";
    let is_in_place = "!self.?strategy.?recreate.hasValue() && !self.?strategy.?pair.hasValue() && !has(self.deployer)";
    let (any_steered, too_many) = ("has(self.workloads) && self.workloads.exists(it, has(it.traffic))", &too_many());
    let routes = "(has(it.traffic) && has(it.traffic.routes) ? size(it.traffic.routes) : 0)";
    let has_routes = &format!(
        "self.?strategy.?blueGreen.hasValue() || size(self.?traffic.?routes.orValue([])) > 0 \
         || {any_steered} && self.workloads.all(it, !has(it.traffic) || {routes} > 0)"
    );
    let has_service = &format!("has(self.traffic) || {any_steered}");
    let is_within_limits = &format!(
        "self.workloads.map(it, has(it.traffic) ? 1 : 0).sum() <= {MAX_STEERED} \
         && self.workloads.map(it, {routes}).sum() <= {MAX_ROUTES}"
    );
    [
        (".traffic", no_blue_green, has_service.as_str(), NEEDS_SERVICE),
        (".traffic", no_traffic, "self.?workload.?kind.orValue('Deployment') == 'Deployment'", DEPLOYMENT_ONLY),
        (".workloads", "!has(self.workloads)", is_within_limits, too_many),
        (".traffic", no_traffic, is_in_place, IN_PLACE_ONLY),
        (".batches", no_shifts, no_blue_green, NO_WEIGHTS),
        (".batches", no_shifts, has_routes, NEEDS_ROUTES),
        (".batches", no_shifts, "self.?strategy.?rolling.?canaryOwner.orValue('') != 'Deployment'", BORROWED),
        (".batches", no_shifts, "self.batches.map(it, has(it.traffic) ? 0 : 1).isSorted()", COME_FIRST),
    ]
    .map(|(field, is_unused, holds, cause)| field_rule(field, format!("{is_unused} || ({holds})"), cause))
    .into()
}

impl PlanSpec {
    /// Whether its batches may have `traffic`.
    pub(crate) fn can_shift_traffic(&self) -> bool {
        let (strategy, members) = (self.strategy.clone().unwrap_or_default(), self.members());
        let mut steered = members.iter().flat_map(|member| &member.traffic).peekable();
        steered.peek().is_some()
            && steered.all(|traffic| !traffic.resolve().routes.is_empty())
            && strategy.blue_green.is_none()
            && strategy.rolling.is_none_or(|rolling| rolling.canary_owner != Some(CanaryOwner::Deployment))
    }
}
