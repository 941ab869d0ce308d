//! Plans: what people write, whether it is valid, and what it comes to in pods.

mod batches;
mod defaults;
mod limits;
mod notify;
mod pods;
mod requests;
mod rules;
mod scalar;
mod spec;
mod steps;
#[cfg(test)]
mod tests;
mod validate;
mod variables;

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::{
    batches::BatchGoal,
    notify::{NotifyEvent, NotifyFormat, NotifySpec},
    pods::{
        DeployerSpec, EnvFrom, EnvSource, EnvVar, FieldRef, KeyRef, ObjectRef, OnPodFailure, PodGateSpec, Resources,
    },
    requests::{Header, MetricSpec, SecretKey, SecretSource, WebhookSpec},
    rules::name_rule,
    scalar::{Amount, Count, Period, Text},
    spec::{
        BatchSpec, BudgetSpec, CanaryOwner, DuringSpec, Empty, FailEarlySpec, GateSpec, OnFailure, OnOverlap, Order,
        PairSpec, PlanSpec, RecreateSpec, RollingSpec, StrategySpec, WorkloadSpec,
    },
    steps::{Check, Gate, Step},
    validate::{Violation, check_namespace, check_object_name, check_plan_name, check_text, url_fault},
};
pub(crate) use self::{
    limits::MAX_BATCHES,
    variables::{Place, Variables},
};
use crate::workload::WorkloadRef;

const DEFAULT_DEADLINE: Period = Period::from_secs(600);
const DEFAULT_FAIL_EARLY: Period = Period::from_secs(60);
const DEFAULT_HISTORY: Count = Count(10);

/// A plan that has passed every check.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    spec: PlanSpec,
    /// How many of its batches a deployer has asked for.
    asked: usize,
}

impl Plan {
    pub fn new(spec: PlanSpec) -> Result<Self, Vec<Violation>> {
        let mut violations = validate::violations(&spec);
        violations.extend(validate::check_size(&spec).err());
        if violations.is_empty() { Ok(Self { spec, asked: 0 }) } else { Err(violations) }
    }

    /// A rollout's copy. What its deployer has asked for, if it has one, makes its batches.
    pub(crate) fn of_rollout(spec: PlanSpec, asked: &[Amount]) -> Result<Self, Vec<Violation>> {
        let violations = validate::violations(&spec);
        if violations.is_empty() { Ok(Self { spec, asked: 0 }.paced(asked)) } else { Err(violations) }
    }

    fn paced(mut self, asked: &[Amount]) -> Self {
        if self.spec.deployer.is_some() {
            let rest = (asked.last() != Some(&Amount::ALL)).then_some(&Amount::ALL);
            let batch = |to: &Amount| BatchSpec { to: Some(*to), ..BatchSpec::default() };
            (self.spec.batches, self.asked) = (asked.iter().chain(rest).map(batch).collect(), asked.len());
        }
        self
    }

    /// The plan as it is stored, without the batches that a deployer made.
    pub fn written(&self) -> PlanSpec {
        let mut spec = self.spec.clone();
        spec.batches.retain(|_| self.spec.deployer.is_none());
        spec
    }

    /// Reads the `spec` of a stored plan, which may be anything.
    pub fn from_json(spec: &Value) -> Result<Self, Vec<Violation>> {
        Self::new(decode("spec", spec).map_err(|violation| vec![violation])?)
    }

    pub fn spec(&self) -> &PlanSpec {
        &self.spec
    }

    /// A rollout's copy: every default spelt out, so that later versions cannot change its meaning.
    /// `size` and `recreates` describe the workload as the rollout starts.
    pub fn for_rollout(&self, size: u32, recreates: bool) -> Self {
        let spec = &self.spec;
        let mut strategy = spec.strategy.clone().unwrap_or_else(|| StrategySpec {
            rolling: (!recreates).then(RollingSpec::default),
            recreate: recreates.then(RecreateSpec::default),
            pair: None,
        });
        if let Some(pair) = &mut strategy.pair {
            pair.replicas = Some(Count(size));
            pair.order.get_or_insert_default();
        }
        let workload = self.workload();
        let fail_early = spec.fail_early.clone().unwrap_or_default();
        let mut spec = PlanSpec {
            workload: WorkloadSpec {
                api_version: Some(workload.kind.api_version().to_owned()),
                kind: Some(workload.kind.to_string()),
                name: workload.name,
            },
            strategy: Some(strategy),
            batches: batches::completed(&spec.batches, size),
            on_failure: Some(self.on_failure()),
            progress_deadline: spec.progress_deadline.or(Some(DEFAULT_DEADLINE)),
            fail_early: Some(FailEarlySpec {
                enabled: fail_early.enabled.or(Some(true)),
                after: fail_early.after.or(Some(DEFAULT_FAIL_EARLY)),
            }),
            // These are read from the live plan, so a copy of them would only mislead.
            paused: None,
            history_limit: None,
            on_overlap: None,
            ..spec.clone()
        };
        spec.spell_out_checks();
        Self { spec, asked: 0 }
    }

    pub fn workload(&self) -> WorkloadRef {
        let WorkloadSpec { kind, name, .. } = &self.spec.workload;
        WorkloadRef { kind: kind.as_ref().and_then(|kind| kind.parse().ok()).unwrap_or_default(), name: name.clone() }
    }

    pub fn pair(&self) -> Option<&PairSpec> {
        self.spec.strategy.as_ref()?.pair.as_ref()
    }

    /// A pair's other member.
    pub fn source(&self) -> Option<WorkloadRef> {
        self.pair().map(|pair| WorkloadRef::deployment(&pair.source))
    }

    /// The workload, and a pair's source.
    pub fn members(&self) -> Vec<WorkloadRef> {
        [self.workload()].into_iter().chain(self.source()).collect()
    }

    pub fn recreates(&self) -> bool {
        self.spec.strategy.as_ref().is_some_and(|strategy| strategy.recreate.is_some())
    }

    pub(crate) fn canary_owner(&self) -> Option<CanaryOwner> {
        self.spec.strategy.as_ref()?.rolling?.canary_owner
    }

    /// This plan with `own`, the workload's progress deadline, if it sets none and that is longer than the default.
    pub(crate) fn at_least_as_patient_as(mut self, own: Option<Duration>) -> Self {
        let longer = own.filter(|own| *own > DEFAULT_DEADLINE.get()).map(|own| own.min(limits::MAX_PERIOD));
        self.spec.progress_deadline =
            self.spec.progress_deadline.or(longer.map(|own| Period::from_secs(own.as_secs())));
        self
    }

    /// The gates and batches in order. It has the last batch only in a rollout's copy.
    pub fn steps(&self) -> Vec<Step> {
        steps::steps(&self.spec, self.asked)
    }

    pub fn gates(&self) -> impl Iterator<Item = Gate> + use<> {
        self.steps().into_iter().filter_map(Step::into_gate)
    }

    pub fn runs_pods(&self) -> bool {
        self.spec.deployer.is_some() || self.gates().any(|gate| matches!(gate.check, Check::Pod(_)))
    }

    pub(crate) fn is_test(&self) -> bool {
        self.spec.test == Some(true)
    }

    /// Each batch of a rollout's copy as pod counts. `has_surge` matters only in place, and only at size 1.
    pub fn goals(&self, size: u32, has_surge: bool) -> Vec<BatchGoal> {
        let can_surge = match self.pair() {
            Some(pair) => pair.order.unwrap_or_default() == Order::IncreaseFirst,
            None => has_surge && !self.recreates() && !self.workload().kind.owns_pods(),
        };
        let mut goals = batches::goals(&self.spec.batches, size, can_surge);
        if self.recreates() {
            goals.iter_mut().for_each(|goal| goal.old = 0);
        }
        goals
    }

    /// Why a pair's batches do not fit this size, if they do not.
    pub fn misfit(&self, size: u32) -> Option<String> {
        self.pair().and_then(|_| batches::misfit(&self.spec.batches, size))
    }

    pub(crate) fn on_failure(&self) -> OnFailure {
        self.spec.on_failure.filter(|_| !self.is_test()).unwrap_or_default()
    }

    pub(crate) fn progress_deadline(&self) -> Period {
        self.spec.progress_deadline.unwrap_or(DEFAULT_DEADLINE)
    }

    /// How long pods may keep failing. `None` when that is turned off.
    pub(crate) fn fail_early_after(&self) -> Option<Duration> {
        let settings = self.spec.fail_early.clone().unwrap_or_default();
        settings.enabled.unwrap_or(true).then(|| settings.after.unwrap_or(DEFAULT_FAIL_EARLY).get())
    }

    pub(crate) fn history_limit(&self) -> usize {
        self.spec.history_limit.unwrap_or(DEFAULT_HISTORY).0 as usize
    }

    pub fn is_paused(&self) -> bool {
        self.spec.paused == Some(true)
    }

    pub(crate) fn release(&self) -> Option<&str> {
        self.spec.release.as_ref().map(|text| text.0.as_str()).filter(|text| !text.is_empty())
    }
}

/// Reads typed data out of JSON, naming the field at fault by its path under `root`.
pub(crate) fn decode<T: DeserializeOwned>(root: &str, value: &Value) -> Result<T, Violation> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let parts = [root, path.trim_start_matches('.')];
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        Violation::new(parts.join("."), error.into_inner().to_string())
    })
}
