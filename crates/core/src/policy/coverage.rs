//! Which policies cover a plan, and what they make of it.

use std::{cmp::Reverse, sync::Arc};

use super::Policy;
use crate::{
    fields::{Violation, limits::MAX_POLICIES},
    labels::Labels,
    plan::{AppliedPolicy, Field, Plan, PlanSpec},
    waiting::Waiting,
};

/// What policies go by, of one plan.
#[derive(Clone, Copy)]
pub struct Applicant<'a> {
    pub namespace: &'a str,
    /// `None` while they are not known.
    pub namespace_labels: Option<&'a Labels>,
    pub labels: &'a Labels,
    /// The policy that it names, which then needs no `planSelector` to cover it.
    pub named: Option<&'a str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// The one whose defaults win comes first.
    pub policies: Vec<Arc<Policy>>,
    /// Why it is not known what the plan must pass. Nothing goes forward meanwhile.
    pub fault: Option<Waiting>,
}

impl Coverage {
    /// `all` is in the order of their names.
    pub fn of<'a>(all: impl Iterator<Item = &'a Arc<Policy>>, applicant: Applicant) -> Self {
        let Applicant { namespace, namespace_labels, labels, named } = applicant;
        let covers = |policy: &&Arc<Policy>| {
            namespace_labels.is_none_or(|labels| policy.covers_namespace(labels))
                && (policy.plans.matches(labels) || named == Some(&policy.name))
        };
        let mut policies: Vec<Arc<Policy>> = all.filter(covers).cloned().collect();
        policies.sort_by_key(|policy| Reverse(policy.terms.as_ref().ok().and_then(|it| it.spec.priority).unwrap_or(0)));
        let unreadable = policies.iter().find_map(|policy| Some((&policy.name, policy.terms.as_ref().err()?)));
        let fault = if namespace_labels.is_none() && !policies.iter().all(|policy| policy.covers_every_namespace()) {
            Some(Waiting::ReadFailed(format!("the labels of namespace {namespace} are not known yet")))
        } else if let Some((name, faults)) = unreadable {
            Some(Waiting::InvalidPolicy(format!("policy {name} cannot be read: {}", Violation::join(faults))))
        } else if let Some(name) = named.filter(|name| policies.iter().all(|policy| policy.name != *name)) {
            Some(Waiting::InvalidPolicy(format!("there is no policy {name:?} that covers namespace {namespace}")))
        } else {
            let count = policies.len();
            let cause = || format!("{count} policies cover the plan, and the limit is {MAX_POLICIES}");
            (count > MAX_POLICIES).then(|| Waiting::InvalidPolicy(cause()))
        };
        Self { policies, fault }
    }

    /// The plan with their defaults and requirements. `None` if there are none, or if `fault` says why not.
    pub fn resolve(&mut self, plan: &Plan) -> Option<Plan> {
        if self.policies.is_empty() || self.fault.is_some() {
            return None;
        }
        let mut spec = plan.spec().clone();
        let apply = |policy: &Arc<Policy>| {
            let terms = &policy.terms.as_ref().ok()?.spec;
            Some(AppliedPolicy {
                name: policy.name.clone(),
                enforced: policy.is_enforced,
                defaults: terms.defaults.as_ref().map(|defaults| defaults.fill_in(&mut spec)).unwrap_or_default(),
                require: terms.require.clone().unwrap_or_default(),
            })
        };
        let applied = self.policies.iter().filter_map(apply).collect();
        let misfit = |faults: Vec<Violation>| {
            let names = Vec::from_iter(self.policies.iter().map(|policy| policy.name.as_str())).join(" and ");
            Waiting::InvalidPolicy(format!("the plan does not fit policy {names}: {}", Violation::join(&faults)))
        };
        Plan::under(spec, applied).map_err(misfit).map_err(|fault| self.fault = Some(fault)).ok()
    }

    /// The plan to go by while there is a fault, if that is not its own. It keeps the `config` that a policy gave to
    /// the `last` rollout, since stable pods may rely on their copies.
    pub fn stand_in(&self, plan: &Plan, last: &Plan) -> Option<Plan> {
        self.fault.as_ref().and(AppliedPolicy::giving(&last.policies, Field::Config))?;
        Plan::new(PlanSpec { config: plan.spec().config.or(last.spec().config), ..plan.spec().clone() }).ok()
    }

    pub fn enforcer(&self) -> Option<&str> {
        self.policies.iter().find(|policy| policy.is_enforced).map(|policy| policy.name.as_str())
    }

    /// What cannot be read might be an enforced policy.
    pub fn may_be_enforced(&self) -> bool {
        self.enforcer().is_some() || matches!(self.fault, Some(Waiting::ReadFailed(_)))
    }

    /// Each policy that has a cap, with that.
    pub(crate) fn caps(&self) -> impl Iterator<Item = (&Policy, usize)> {
        self.policies.iter().filter_map(|policy| Some((policy.as_ref(), policy.max_concurrent()?)))
    }
}
