//! Plans, both ways. Errors name fields as a plan file does.

use tranche_core::{
    fields::{Amount, Count, Period, Text, Violation},
    gates::GateSpec,
    plan::{
        BatchSpec, BlueGreenSpec, CanaryOwner, DuringSpec, FailEarlySpec, OnFailure, OnOverlap, Order, PairSpec,
        PlanSpec, RecreateSpec, RollingSpec, StrategySpec,
    },
    windows::WindowsSpec,
};

use crate::{
    check::read_deployer,
    gate::read_gate,
    member::{read_budget, read_member, read_workload, write_member, write_workload},
    notify::read_notify,
    scalar::{as_written, known, non_empty, read_each, read_period, required},
    to_duration,
    traffic::{read_shift, read_traffic},
    v1::{self, amount::Unit, batch::Size, strategy},
};

impl From<&PlanSpec> for v1::PlanSpec {
    fn from(spec: &PlanSpec) -> Self {
        let period = |period: Period| to_duration(period.get());
        let on_failure = spec.on_failure.map_or(v1::OnFailure::Unspecified, |choice| match choice {
            OnFailure::Revert => v1::OnFailure::Revert,
            OnFailure::Hold => v1::OnFailure::Hold,
        });
        let on_overlap = spec.on_overlap.map_or(v1::OnOverlap::Unspecified, |choice| match choice {
            OnOverlap::Hold => v1::OnOverlap::Hold,
            OnOverlap::Warn => v1::OnOverlap::Warn,
        });
        Self {
            workload: spec.workload.clone().map(write_workload),
            workloads: spec.workloads.iter().map(write_member).collect(),
            gather: spec.gather.map(period),
            config: spec.config.map(Into::into),
            strategy: spec.strategy.as_ref().map(write_strategy),
            traffic: spec.traffic.as_deref().map(Into::into),
            before: write_gates(&spec.before),
            batches: spec.batches.iter().map(write_batch).collect(),
            after: write_gates(&spec.after),
            during: write_during(&spec.during),
            deployer: spec.deployer.as_deref().map(Into::into),
            test: spec.test.unwrap_or_default(),
            max_unavailable: spec.budget.map(|budget| budget.max_unavailable.into()),
            notify: spec.notify.iter().map(Into::into).collect(),
            on_failure: on_failure.into(),
            progress_deadline: spec.progress_deadline.map(period),
            fail_early: spec
                .fail_early
                .as_ref()
                .map(|it| v1::FailEarly { enabled: it.enabled, after: it.after.map(period) }),
            history_limit: spec.history_limit.map(|limit| limit.0),
            history_days: spec.history_days.map(|days| days.0),
            paused: spec.paused.unwrap_or_default(),
            windows: spec.windows.as_deref().map(Into::into),
            on_overlap: on_overlap.into(),
            release: spec.release.clone().map(|text| text.0).unwrap_or_default(),
        }
    }
}

fn write_strategy(spec: &StrategySpec) -> v1::Strategy {
    let StrategySpec { rolling, recreate, pair, blue_green } = spec;
    let rolling = rolling.map(|rolling| v1::Rolling { canary_owner: write_canary_owner(rolling.canary_owner) });
    let recreate = recreate.as_ref().map(|recreate| v1::Recreate { between: write_gates(&recreate.between) });
    let pair = pair.as_ref().map(|pair| v1::Pair {
        source: pair.source.clone(),
        replicas: pair.replicas.map(|count| count.0),
        order: write_order(pair.order),
    });
    let blue_green = blue_green.map(|it| v1::BlueGreen { keep_old: it.keep_old.map(|time| to_duration(time.get())) });
    let kind = rolling.map(strategy::Kind::Rolling).or(recreate.map(strategy::Kind::Recreate));
    v1::Strategy { kind: kind.or(pair.map(strategy::Kind::Pair)).or(blue_green.map(strategy::Kind::BlueGreen)) }
}

pub(crate) fn write_canary_owner(owner: Option<CanaryOwner>) -> i32 {
    i32::from(match owner {
        None => v1::CanaryOwner::Unspecified,
        Some(CanaryOwner::Rollout) => v1::CanaryOwner::Rollout,
        Some(CanaryOwner::Deployment) => v1::CanaryOwner::Deployment,
    })
}

pub(crate) fn read_canary_owner(field: &str, owner: i32) -> Result<Option<CanaryOwner>, Violation> {
    Ok(match known(field, owner)? {
        v1::CanaryOwner::Unspecified => None,
        v1::CanaryOwner::Rollout => Some(CanaryOwner::Rollout),
        v1::CanaryOwner::Deployment => Some(CanaryOwner::Deployment),
    })
}

pub(crate) fn write_order(order: Option<Order>) -> i32 {
    i32::from(match order {
        None => v1::Order::Unspecified,
        Some(Order::IncreaseFirst) => v1::Order::IncreaseFirst,
        Some(Order::DecreaseFirst) => v1::Order::DecreaseFirst,
    })
}

fn write_batch(batch: &BatchSpec) -> v1::Batch {
    let amount = v1::Amount::from;
    v1::Batch {
        size: batch.to.map(amount).map(Size::To).or(batch.add.map(amount).map(Size::Add)),
        tolerate: batch.tolerate.map(amount),
        traffic: batch.traffic.as_ref().map(Into::into),
        before: write_gates(&batch.before),
        after: write_gates(&batch.after),
    }
}

pub(crate) fn write_gates(gates: &[GateSpec]) -> Vec<v1::Gate> {
    gates.iter().map(Into::into).collect()
}

pub(crate) fn write_during(checks: &[DuringSpec]) -> Vec<v1::Gate> {
    checks.iter().map(|check| (&check.to_gate()).into()).collect()
}

impl TryFrom<v1::PlanSpec> for PlanSpec {
    type Error = Violation;

    fn try_from(spec: v1::PlanSpec) -> Result<Self, Violation> {
        let fail_early = |it: v1::FailEarly| {
            Ok::<_, Violation>(FailEarlySpec {
                enabled: it.enabled,
                after: read_period("spec.failEarly.after", it.after)?,
            })
        };
        Ok(Self {
            workload: spec.workload.map(read_workload),
            workloads: read_each("spec.workloads", spec.workloads, read_member)?,
            gather: read_period("spec.gather", spec.gather)?,
            config: spec.config.map(TryInto::try_into).transpose()?,
            strategy: spec.strategy.map(read_strategy).transpose()?,
            traffic: spec.traffic.map(|it| read_traffic("spec.traffic", it)).transpose()?.map(Into::into),
            before: read_each("spec.before", spec.before, read_gate)?,
            batches: read_each("spec.batches", spec.batches, read_batch)?,
            after: read_each("spec.after", spec.after, read_gate)?,
            during: read_each("spec.during", spec.during, read_during)?,
            deployer: spec.deployer.map(read_deployer).transpose()?.map(Into::into),
            test: spec.test.then_some(true),
            budget: read_budget("spec", spec.max_unavailable)?,
            notify: read_each("spec.notify", spec.notify, read_notify)?,
            on_failure: match known("spec.onFailure", spec.on_failure)? {
                v1::OnFailure::Unspecified => None,
                v1::OnFailure::Revert => Some(OnFailure::Revert),
                v1::OnFailure::Hold => Some(OnFailure::Hold),
            },
            progress_deadline: read_period("spec.progressDeadline", spec.progress_deadline)?,
            fail_early: spec.fail_early.map(fail_early).transpose()?,
            history_limit: spec.history_limit.map(Count),
            history_days: spec.history_days.map(Count),
            paused: spec.paused.then_some(true),
            windows: spec.windows.map(WindowsSpec::try_from).transpose()?.map(Into::into),
            on_overlap: match known("spec.onOverlap", spec.on_overlap)? {
                v1::OnOverlap::Unspecified => None,
                v1::OnOverlap::Hold => Some(OnOverlap::Hold),
                v1::OnOverlap::Warn => Some(OnOverlap::Warn),
            },
            release: non_empty(spec.release).map(Text),
        })
    }
}

fn read_strategy(wire: v1::Strategy) -> Result<StrategySpec, Violation> {
    let mut spec = StrategySpec::default();
    match required("spec.strategy", wire.kind)? {
        strategy::Kind::Rolling(rolling) => {
            let canary_owner = read_canary_owner("spec.strategy.rolling.canaryOwner", rolling.canary_owner)?;
            spec.rolling = Some(RollingSpec { canary_owner });
        }
        strategy::Kind::Recreate(recreate) => {
            spec.recreate = Some(RecreateSpec {
                between: read_each("spec.strategy.recreate.between", recreate.between, read_gate)?,
            });
        }
        strategy::Kind::BlueGreen(v1::BlueGreen { keep_old }) => {
            spec.blue_green =
                Some(BlueGreenSpec { keep_old: read_period("spec.strategy.blueGreen.keepOld", keep_old)? });
        }
        strategy::Kind::Pair(pair) => {
            let replicas = pair.replicas.map(|count| as_written("spec.strategy.pair.replicas", count)).transpose()?;
            spec.pair = Some(PairSpec {
                source: pair.source,
                replicas,
                order: read_order("spec.strategy.pair.order", pair.order)?,
            });
        }
    }
    Ok(spec)
}

pub(crate) fn read_order(field: &str, order: i32) -> Result<Option<Order>, Violation> {
    Ok(match known(field, order)? {
        v1::Order::Unspecified => None,
        v1::Order::IncreaseFirst => Some(Order::IncreaseFirst),
        v1::Order::DecreaseFirst => Some(Order::DecreaseFirst),
    })
}

fn read_batch(path: &str, batch: v1::Batch) -> Result<BatchSpec, Violation> {
    let amount = |field: &str, amount: v1::Amount| amount.read(&format!("{path}.{field}"));
    let (to, add) = match batch.size {
        Some(Size::To(to)) => (Some(amount("to", to)?), None),
        Some(Size::Add(add)) => (None, Some(amount("add", add)?)),
        None => (None, None),
    };
    Ok(BatchSpec {
        to,
        add,
        tolerate: batch.tolerate.map(|tolerate| amount("tolerate", tolerate)).transpose()?,
        traffic: batch.traffic.map(|shift| read_shift(&format!("{path}.traffic"), shift)).transpose()?,
        before: read_each(&format!("{path}.before"), batch.before, read_gate)?,
        after: read_each(&format!("{path}.after"), batch.after, read_gate)?,
    })
}

pub(crate) fn read_during(path: &str, wire: v1::Gate) -> Result<DuringSpec, Violation> {
    let GateSpec { name, metric, compare, when: None, .. } = read_gate(path, wire)? else {
        return Err(Violation::new(format!("{path}.when"), "applies to gates, and not to a `during` check"));
    };
    if metric.is_none() && compare.is_none() {
        return Err(Violation::new(path, "must be a metric or a comparison"));
    }
    Ok(DuringSpec { name, metric, compare })
}

impl From<Amount> for v1::Amount {
    fn from(amount: Amount) -> Self {
        let unit = match amount {
            Amount::Count(count) => Unit::Count(count),
            Amount::Percent(percent) => Unit::Percent(percent),
        };
        Self { unit: Some(unit) }
    }
}

impl v1::Amount {
    pub fn read(self, field: &str) -> Result<Amount, Violation> {
        match required(field, self.unit)? {
            Unit::Count(count) => as_written(field, count),
            Unit::Percent(percent) => as_written(field, format!("{percent}%")),
        }
    }
}

#[cfg(test)]
mod tests;
