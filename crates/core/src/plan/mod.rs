//! Plans. [`PlanSpec`] is what people write and the cluster stores, and [`Plan`] is what that means.

mod applied;
mod batches;
mod config;
mod copy;
mod members;
mod notify;
mod part;
mod resolve;
mod rules;
mod spec;
mod steps;
#[cfg(test)]
mod tests;
mod traffic;
mod validate;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use serde_json::Value;

use self::resolve::Casting;
pub use self::{
    applied::{AppliedPolicy, Field, RequireSpec},
    batches::BatchGoal,
    config::{ConfigSpec, OnConfigMap, OnSecret},
    notify::{NotifyEvent, NotifyFormat, NotifySpec},
    part::Part,
    rules::name_rule,
    spec::{
        BatchSpec, BlueGreenSpec, BudgetSpec, CanaryOwner, DuringSpec, FailEarlySpec, MemberSpec, OnFailure, OnOverlap,
        Order, PairSpec, PlanSpec, RecreateSpec, RollingSpec, StrategySpec, WorkloadSpec,
    },
    steps::Step,
};
pub(crate) use self::{
    rules::{batches as batch_rules, follows_only_before},
    validate::findings_in_policy,
};
use crate::{
    checks::DeployerSpec,
    fields::{Amount, Period, Violation, decode},
    gates::Gate,
    members::Members,
    rights::AuthorRight,
    windows::Windows,
    workload::WorkloadRef,
};

/// A plan that has passed every check, with its choices made and its defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    spec: Arc<PlanSpec>,
    /// What policies have put in its spec, and added to its steps.
    pub policies: Arc<[AppliedPolicy]>,
    pub members: Members<Part>,
    pub strategy: Strategy,
    /// The gates and batches in order. Only a rollout's copy has the last batch, which depends on the size.
    pub steps: Arc<[Step]>,
    pub(crate) deployer: Option<Arc<DeployerSpec>>,
    /// How long its members must have been left alone before a rollout starts.
    pub gather: Option<Period>,
    pub config: ConfigSpec,
    pub is_test: bool,
    pub(crate) on_failure: OnFailure,
    pub(crate) progress_deadline: Period,
    /// How long pods may keep failing. `None` when that is turned off.
    pub(crate) fail_early_after: Option<Duration>,
    pub(crate) history_limit: usize,
    pub(crate) history_days: Option<u32>,
    pub is_paused: bool,
    pub(crate) windows: Option<Arc<Windows>>,
    pub(crate) on_overlap: OnOverlap,
    pub(crate) release_token: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Strategy {
    /// In place, as the workload's own strategy says. A rollout's copy has made the choice.
    Inherited,
    Rolling {
        canary_owner: Option<CanaryOwner>,
    },
    Recreate,
    Pair(Pair),
    BlueGreen,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub source: WorkloadRef,
    /// A rollout's copy always has it.
    pub replicas: Option<u32>,
    pub order: Order,
}

impl Plan {
    pub fn new(spec: PlanSpec) -> Result<Self, Vec<Violation>> {
        Self::under(spec, Arc::default())
    }

    /// `spec` has the defaults of `policies` in it already.
    pub fn under(spec: PlanSpec, policies: Arc<[AppliedPolicy]>) -> Result<Self, Vec<Violation>> {
        let mut found = validate::findings(&spec, &policies);
        found.check(validate::check_size(&spec, &policies));
        found.into_result()?;
        resolve::resolve(spec, policies, None).map_err(|violation| vec![violation])
    }

    /// Reads the `spec` of a stored plan, which may be anything.
    pub fn from_json(spec: &Value) -> Result<Self, Vec<Violation>> {
        Self::new(decode("spec", spec).map_err(|violation| vec![violation])?)
    }

    /// Reads a rollout's copy. What its deployer has asked for, if it has one, makes its batches. `idle` has the places
    /// of the members that stand still.
    pub(crate) fn of_rollout(
        spec: PlanSpec,
        policies: Arc<[AppliedPolicy]>,
        asked: &[Amount],
        idle: &[usize],
        has_waves: bool,
    ) -> Result<Self, Vec<Violation>> {
        validate::findings(&spec, &policies).into_result()?;
        resolve::resolve(spec, policies, Some(Casting { asked, idle, has_waves })).map_err(|violation| vec![violation])
    }

    /// The plan as it is stored.
    pub fn spec(&self) -> &PlanSpec {
        &self.spec
    }

    pub fn pair(&self) -> Option<&Pair> {
        match &self.strategy {
            Strategy::Pair(pair) => Some(pair),
            Strategy::Inherited | Strategy::Rolling { .. } | Strategy::Recreate | Strategy::BlueGreen => None,
        }
    }

    /// Whether it recreates any member that moves.
    pub fn recreates(&self) -> bool {
        self.members.iter().any(|part| part.recreates() && part.waves_before.is_some())
    }

    pub(crate) fn has_traffic(&self) -> bool {
        self.members.iter().any(|part| part.traffic.is_some())
    }

    pub fn has_several_members(&self) -> bool {
        self.members.iter().nth(1).is_some()
    }

    /// What messages call a member, where there are others to tell it from.
    pub(crate) fn name_among_others(&self, member: &WorkloadRef) -> Option<String> {
        self.has_several_members().then(|| member.name.clone())
    }

    /// The same as the end of a phrase, as in "the new pods of api", or else nothing.
    pub fn of_member(&self, member: &WorkloadRef) -> String {
        self.name_among_others(member).map(|name| format!(" of {name}")).unwrap_or_default()
    }

    pub fn part_of(&self, workload: &WorkloadRef) -> Option<&Part> {
        self.members.iter().find(|part| part.workload == *workload)
    }

    /// In whatever order.
    pub(crate) fn has_members_of(&self, other: &Self) -> bool {
        let is_within = |one: &Self, other: &Self| one.members.iter().all(|it| other.part_of(&it.workload).is_some());
        is_within(self, other) && is_within(other, self)
    }

    /// Every workload that it touches: its members, and a pair's source.
    pub fn workloads(&self) -> impl Iterator<Item = &WorkloadRef> {
        self.members.iter().map(|part| &part.workload).chain(self.pair().map(|pair| &pair.source))
    }

    pub fn gates(&self) -> impl Iterator<Item = &Gate> {
        self.steps.iter().filter_map(Step::gate)
    }

    /// How many batches each wave goes through.
    pub(crate) fn batch_count(&self) -> usize {
        self.members.lead().batches.len()
    }

    /// The members that go through the batches after this many other waves have.
    pub fn wave(&self, waves_before: usize) -> impl Iterator<Item = &Part> + Clone {
        self.members.iter().filter(move |part| part.waves_before == Some(waves_before))
    }

    /// For a batch's index among those of all waves: how many waves come before its own, and its index in that.
    pub fn place_of_batch(&self, index: usize) -> (usize, usize) {
        let count = self.batch_count().max(1);
        (index / count, index % count)
    }

    /// The number to show for a wave. `None` if the plan has only one.
    pub fn number_of_wave(&self, waves_before: usize) -> Option<u32> {
        let number = self.wave(waves_before).next()?.wave;
        self.members.iter().any(|part| part.wave != number).then_some(number)
    }

    /// What its author must be allowed to do. The chart's `tranche-authors` policy asks the same.
    pub fn rights(&self) -> Vec<AuthorRight> {
        // With no batches yet, its steps have no place for the `during` checks.
        let during = self.spec.during.iter().flat_map(|check| check.to_gate().checks());
        let checks = self.gates().map(|gate| gate.check.clone()).chain(during);
        let mut others: BTreeSet<AuthorRight> = checks.flat_map(|check| check.as_kind().rights()).collect();
        others.extend(self.deployer.as_ref().map(|_| AuthorRight::CREATE_PODS));
        others.extend(AuthorRight::COPY_CONFIG_MAPS.into_iter().filter(|_| self.config.keeps_copies()));
        others.extend(self.members.iter().filter_map(|part| part.traffic.as_deref()).flat_map(AuthorRight::steer));
        self.workloads().map(AuthorRight::patch).chain(others).collect()
    }

    /// Why a pair's batches do not fit this size, if they do not.
    pub fn misfit(&self, size: u32) -> Option<String> {
        self.pair().and_then(|_| batches::misfit(&self.spec.batches, size))
    }
}
