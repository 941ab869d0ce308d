//! A rollout's copy of its plan. Every default is spelt out, so that later versions cannot change its meaning.

use std::{sync::Arc, time::Duration};

use super::{
    DuringSpec, FailEarlySpec, MemberSpec, Part, Plan, PlanSpec, RecreateSpec, RequireSpec, RollingSpec, Strategy,
    StrategySpec, WorkloadSpec, batches,
    resolve::{DEFAULT_DEADLINE, DEFAULT_FAIL_EARLY},
};
use crate::{
    fields::{Count, Period, Violation, limits::MAX_PERIOD},
    gates::GateSpec,
    workload::WorkloadRef,
};

impl Plan {
    /// `size` is that of the largest member as the rollout starts, and `recreates` tells each one's own strategy.
    pub fn for_rollout(&self, size: u32, recreates: impl Fn(&WorkloadRef) -> bool) -> Result<Self, Vec<Violation>> {
        self.copy(size, recreates, None)
    }

    /// `own_deadline` is the workload's progress deadline, which stands in for a shorter default.
    pub(crate) fn copy(
        &self,
        size: u32,
        recreates: impl Fn(&WorkloadRef) -> bool,
        own_deadline: Option<Duration>,
    ) -> Result<Self, Vec<Violation>> {
        let spec = self.spec();
        // That it cannot work is found when a release begins, and is no reason not to adopt the workload.
        let inherits_recreate = |part: &Part| recreates(&part.workload) && part.traffic.is_none();
        let recreates = spec.workload.is_some() && inherits_recreate(self.members.lead());
        let in_full = |part: &Part| WorkloadSpec {
            api_version: Some(part.workload.kind.api_version().to_owned()),
            kind: Some(part.workload.kind.to_string()),
            name: part.workload.name.clone(),
        };
        let member = |(member, part): (&MemberSpec, &Part)| {
            let WorkloadSpec { api_version, kind, .. } = in_full(part);
            let may_inherit = matches!(self.strategy, Strategy::Inherited | Strategy::BlueGreen);
            let recreate = member.recreate.or((may_inherit && inherits_recreate(part)).then_some(true));
            MemberSpec { api_version, kind, wave: Some(Count(part.wave)), recreate, ..member.clone() }
        };
        let mut strategy = spec.strategy.clone().unwrap_or_else(|| StrategySpec {
            rolling: (!recreates).then(RollingSpec::default),
            recreate: recreates.then(RecreateSpec::default),
            ..StrategySpec::default()
        });
        if let Some(pair) = &mut strategy.pair {
            pair.replicas = Some(Count(size));
            pair.order.get_or_insert_default();
        }
        let own_deadline = Period::from_secs(own_deadline.unwrap_or_default().min(MAX_PERIOD).as_secs());
        let fail_early = spec.fail_early.clone().unwrap_or_default();
        let mut copy = PlanSpec {
            workload: spec.workload.as_ref().map(|_| in_full(self.members.lead())),
            workloads: spec.workloads.iter().zip(self.members.iter()).map(member).collect(),
            strategy: Some(strategy),
            batches: if spec.deployer.is_some() { Vec::new() } else { batches::completed(&spec.batches, size) },
            on_failure: Some(self.on_failure),
            progress_deadline: spec.progress_deadline.or(Some(DEFAULT_DEADLINE.max(own_deadline))),
            fail_early: Some(FailEarlySpec {
                enabled: fail_early.enabled.or(Some(true)),
                after: fail_early.after.or(Some(DEFAULT_FAIL_EARLY)),
            }),
            // These are read from the live plan, so a copy of them would only mislead.
            paused: None,
            windows: None,
            gather: None,
            history_limit: None,
            history_days: None,
            on_overlap: None,
            ..spec.clone()
        };
        let of_members = copy.workloads.iter_mut().flat_map(|member| &mut member.traffic);
        copy.traffic.iter_mut().chain(of_members).for_each(|traffic| Arc::make_mut(traffic).spell_out());
        spell_out_checks(&mut copy);
        let mut policies = self.policies.to_vec();
        policies.iter_mut().for_each(|policy| spell_out_required(&mut policy.require));
        Self::of_rollout(copy, policies.into(), &[], &[], true)
    }
}

fn spell_out_checks(spec: &mut PlanSpec) {
    let between = spec.strategy.iter_mut().flat_map(|it| &mut it.recreate).flat_map(|it| &mut it.between);
    let around = spec.batches.iter_mut().flat_map(|batch| batch.before.iter_mut().chain(&mut batch.after));
    spec.before.iter_mut().chain(between).chain(around).chain(&mut spec.after).for_each(GateSpec::spell_out);
    spec.during.iter_mut().for_each(DuringSpec::spell_out);
    spec.deployer.iter_mut().for_each(|deployer| Arc::make_mut(deployer).fill_in_defaults());
}

fn spell_out_required(RequireSpec { before, during, after }: &mut RequireSpec) {
    before.iter_mut().chain(after).for_each(GateSpec::spell_out);
    during.iter_mut().for_each(DuringSpec::spell_out);
}
