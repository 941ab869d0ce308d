//! What can be wrong with a plan's members. The CRD's rules say the same in the same words, as far as CEL can.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{MemberSpec, PlanSpec, config::NOT_FOR_PAIR, resolve};
use crate::fields::{
    Amount, Violations,
    cel::{exactly_one, field_rule},
    check_object_name,
    limits::{MAX_GATHER, MAX_MEMBERS, MAX_WAVE},
};

pub(super) const ROLLING_ONLY: &str = "only a Deployment can be recreated, or be one of a pair";
pub(super) const OWN_BUDGET: &str = "a Deployment has its own maxSurge and maxUnavailable; set those";
const ON_A_MEMBER: &str = "belongs on one of the `workloads`";
const NO_PAIR: &str = "a pair has one `workload`, and not `workloads`";
const ONE_WAVE: &str = "a deployer sets the pace of one wave, so a plan with one has no later `wave`";
const NAMED_TWICE: &str = "each workload needs a name of its own, since variables and commands go by that";

pub(super) fn validate(spec: &PlanSpec, found: &mut Violations) {
    match (&spec.workload, spec.workloads.len()) {
        (None, 0) => found.add("spec.workload", "is required, or else `workloads`"),
        (Some(_), 1..) => found.add("spec.workloads", "takes the place of `workload`, so give only one of them"),
        (_, count) if count > MAX_MEMBERS => {
            return found.add("spec.workloads", format!("has {count} workloads, and the limit is {MAX_MEMBERS}"));
        }
        (None, _) => several(spec, found),
        (Some(_), 0) => {}
    }
    if spec.config.is_some() && spec.strategy.as_ref().is_some_and(|strategy| strategy.pair.is_some()) {
        found.add("spec.config", NOT_FOR_PAIR);
    }
    if spec.gather > Some(MAX_GATHER) {
        found.add("spec.gather", format!("must be at most {MAX_GATHER}"));
    }
    for (index, member) in spec.members().iter().enumerate() {
        one(spec, index, member, found);
    }
}

fn several(spec: &PlanSpec, found: &mut Violations) {
    for (field, applies, cause) in [
        ("spec.traffic", spec.traffic.is_some(), ON_A_MEMBER),
        ("spec.budget", spec.budget.is_some(), ON_A_MEMBER),
        ("spec.strategy", spec.strategy.as_ref().is_some_and(|strategy| strategy.pair.is_some()), NO_PAIR),
        ("spec.deployer", spec.deployer.is_some() && spec.workloads.iter().any(|it| it.wave() > 1), ONE_WAVE),
    ] {
        if applies {
            found.add(field, cause);
        }
    }
    let mut names = BTreeSet::new();
    for (index, _) in spec.workloads.iter().enumerate().filter(|(_, member)| !names.insert(&member.name)) {
        found.add(format!("spec.workloads[{index}].name"), NAMED_TWICE);
    }
}

fn one(spec: &PlanSpec, index: usize, member: &MemberSpec, found: &mut Violations) {
    let (path, beside) = spec.paths_of_member(index);
    found.check(check_object_name(&format!("{path}.name"), &member.name));
    if member.api_version.as_ref().is_some_and(|given| given != "apps/v1") {
        found.add(format!("{path}.apiVersion"), "only apps/v1 is supported");
    }
    if !(1..=MAX_WAVE).contains(&member.wave()) {
        found.add(format!("{path}.wave"), format!("must be from 1 to {MAX_WAVE}"));
    }
    let owns_pods = match resolve::workload(&path, member) {
        Ok(workload) => workload.kind.owns_pods(),
        Err(violation) => return found.check(Err(violation)),
    };
    let needs_sets = spec.strategy.as_ref().is_some_and(|it| it.rolling.is_none() && it.blue_green.is_none());
    if owns_pods && needs_sets && spec.workload.is_some() {
        found.add("spec.strategy", ROLLING_ONLY);
    }
    if owns_pods && member.recreate == Some(true) {
        found.add(format!("{path}.recreate"), ROLLING_ONLY);
    }
    match member.budget.map(|budget| budget.max_unavailable) {
        Some(_) if !owns_pods => found.add(format!("{beside}.budget"), OWN_BUDGET),
        Some(Amount::Count(0) | Amount::Percent(0)) => found.add(
            format!("{beside}.budget.maxUnavailable"),
            "must be above 0, since a pod stops before its successor starts",
        ),
        _ => {}
    }
}

/// The rules of a whole plan.
pub(super) fn rules() -> Vec<Value> {
    let of_several = [
        (".traffic", "!has(self.traffic)", ON_A_MEMBER),
        (".budget", "!has(self.budget)", ON_A_MEMBER),
        (".strategy", "!self.?strategy.?pair.hasValue()", NO_PAIR),
        (".deployer", "!has(self.deployer) || self.workloads.all(it, !has(it.wave) || int(it.wave) == 1)", ONE_WAVE),
        (".workloads", "self.workloads.all(it, self.workloads.exists_one(other, other.name == it.name))", NAMED_TWICE),
    ];
    let gather = format!("!has(self.gather) || (duration(self.gather) <= duration('{MAX_GATHER}'))");
    let own =
        of_several.map(|(field, holds, cause)| field_rule(field, format!("!has(self.workloads) || ({holds})"), cause));
    let gather = field_rule(".gather", gather, format!("must be at most {MAX_GATHER}"));
    let config = field_rule(".config", "!has(self.config) || (!self.?strategy.?pair.hasValue())", NOT_FOR_PAIR);
    own.into_iter().chain([gather, config, exactly_one(&["workload", "workloads"])]).collect()
}

/// The rules of each of the `workloads`.
pub(super) fn own_rules() -> Value {
    let is_deployment = "self.?kind.orValue('Deployment') == 'Deployment'";
    json!([
        field_rule(".budget", format!("!({is_deployment} && has(self.budget))"), OWN_BUDGET),
        field_rule(".recreate", format!("{is_deployment} || !self.?recreate.orValue(false)"), ROLLING_ONLY),
        field_rule(".traffic", format!("{is_deployment} || !has(self.traffic)"), super::traffic::DEPLOYMENT_ONLY),
    ])
}
