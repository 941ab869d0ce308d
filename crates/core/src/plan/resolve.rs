//! From the stored shape, with its optional fields, to a typed plan.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    AppliedPolicy, BatchSpec, FailEarlySpec, MemberSpec, Pair, PairSpec, Part, Plan, PlanSpec, Strategy, StrategySpec,
    batches::{Batch, Size},
    part::Method,
    steps::steps,
};
use crate::{
    fields::{Amount, Count, Period, Violation},
    members::Members,
    traffic::{Shift, ShiftSpec},
    windows::Windows,
    workload::{Kind, WorkloadRef},
};

pub(super) const DEFAULT_DEADLINE: Period = Period::from_secs(600);
pub(super) const DEFAULT_FAIL_EARLY: Period = Period::from_secs(60);
const DEFAULT_GATHER: Period = Period::from_secs(5);
const DEFAULT_HISTORY: Count = Count(10);

/// What a rollout adds to its copy. [`Plan::of_rollout`] describes the fields.
#[derive(Clone, Copy)]
pub(super) struct Casting<'a> {
    pub(super) asked: &'a [Amount],
    pub(super) idle: &'a [usize],
    pub(super) has_waves: bool,
}

/// `spec` has been validated, and a choice that is still unclear is refused rather than guessed.
pub(super) fn resolve(
    spec: PlanSpec,
    policies: Arc<[AppliedPolicy]>,
    casting: Option<Casting>,
) -> Result<Plan, Violation> {
    let asked = casting.map(|casting| casting.asked).filter(|_| spec.deployer.is_some());
    let paced = asked.map(paced);
    let batches = paced.as_ref().unwrap_or(&spec.batches);
    let is_test = spec.test == Some(true);
    let FailEarlySpec { enabled, after } = spec.fail_early.clone().unwrap_or_default();
    let strategy = spec.strategy.as_ref().map_or(Ok(Strategy::Inherited), strategy)?;
    let members = parts(&spec, &strategy, batches, casting)?;
    let release_token = spec.release.clone().map(|text| text.0).filter(|text| !text.is_empty());
    let config = spec.config.unwrap_or_default();
    // A token on the workloads says nothing of whether their configuration has arrived.
    let has_writes_apart = config.is_on() || spec.workloads.len() > 1 && release_token.is_none();
    let windows = spec.windows.as_ref().map(|windows| Windows::new("spec.windows", windows)).transpose();
    Ok(Plan {
        steps: steps(&spec, &policies, &members, batches, asked.map_or(0, <[Amount]>::len))?.into(),
        policies,
        members,
        strategy,
        windows: windows.map_err(|found| Violation::new("", Violation::join(&found)))?.map(Arc::new),
        deployer: spec.deployer.clone(),
        gather: spec.gather.or(has_writes_apart.then_some(DEFAULT_GATHER)),
        config,
        is_test,
        on_failure: spec.on_failure.filter(|_| !is_test).unwrap_or_default(),
        progress_deadline: spec.progress_deadline.unwrap_or(DEFAULT_DEADLINE),
        fail_early_after: enabled.unwrap_or(true).then(|| after.unwrap_or(DEFAULT_FAIL_EARLY).get()),
        history_limit: spec.history_limit.unwrap_or(DEFAULT_HISTORY).0 as usize,
        history_days: spec.history_days.map(|days| days.0),
        is_paused: spec.paused == Some(true),
        on_overlap: spec.on_overlap.unwrap_or_default(),
        release_token,
        spec: spec.into(),
    })
}

/// A batch for each request of a deployer, and one that finishes what it left.
fn paced(asked: &[Amount]) -> Vec<BatchSpec> {
    let rest = (asked.last() != Some(&Amount::ALL)).then_some(&Amount::ALL);
    asked.iter().chain(rest).map(|to| BatchSpec { to: Some(*to), ..BatchSpec::default() }).collect()
}

fn parts(
    spec: &PlanSpec,
    strategy: &Strategy,
    batches: &[BatchSpec],
    casting: Option<Casting>,
) -> Result<Members<Part>, Violation> {
    let (members, idle) = (spec.members(), casting.map_or(&[][..], |casting| casting.idle));
    let moving = members.iter().enumerate().filter(|(index, _)| !idle.contains(index));
    let has_waves = casting.is_none_or(|casting| casting.has_waves);
    let waves: BTreeSet<u32> = moving.map(|(_, member)| member.wave()).filter(|_| has_waves).collect();
    let part = |(index, member): (usize, &MemberSpec)| {
        let method = match strategy {
            Strategy::Pair(pair) => Method::Pair(pair.order),
            Strategy::BlueGreen if member.traffic.is_some() => Method::BlueGreen,
            _ if member.recreate.unwrap_or(*strategy == Strategy::Recreate && member.is_deployment()) => {
                Method::Recreate
            }
            Strategy::Inherited | Strategy::Rolling { .. } | Strategy::Recreate | Strategy::BlueGreen => {
                Method::Rolling
            }
        };
        let own = |each: &BatchSpec| {
            let shift = each.traffic.as_ref().filter(|_| member.traffic.is_some()).map(ShiftSpec::resolve);
            batch(each, shift.or((method == Method::BlueGreen).then(Shift::default)))
        };
        Ok(Part {
            workload: workload(&spec.paths_of_member(index).0, member)?,
            wave: member.wave(),
            waves_before: (!idle.contains(&index)).then(|| waves.range(..member.wave()).count()),
            traffic: member.traffic.as_ref().map(|traffic| traffic.resolve().into()),
            budget: member.budget.map(|budget| budget.max_unavailable),
            method,
            batches: batches.iter().map(own).collect::<Result<_, _>>()?,
        })
    };
    let mut parts = members.iter().enumerate().map(part).collect::<Result<Vec<Part>, Violation>>()?.into_iter();
    Ok(Members::new(parts.next().ok_or_else(|| Violation::new("spec.workload", "is required"))?, parts))
}

pub(super) fn workload(path: &str, spec: &MemberSpec) -> Result<WorkloadRef, Violation> {
    let kind = spec.kind.as_deref().map_or(Ok(Kind::default()), str::parse).map_err(|_| {
        let known = Kind::ALL.map(|kind| kind.to_string()).join(", ");
        Violation::new(format!("{path}.kind"), format!("must be one of: {known}"))
    })?;
    Ok(WorkloadRef { kind, name: spec.name.clone() })
}

pub(super) fn strategy(spec: &StrategySpec) -> Result<Strategy, Violation> {
    let StrategySpec { rolling, recreate, pair, blue_green } = spec;
    let of_pair = |pair: &PairSpec| {
        Strategy::Pair(Pair {
            source: WorkloadRef::deployment(&pair.source),
            replicas: pair.replicas.map(|replicas| replicas.0),
            order: pair.order.unwrap_or_default(),
        })
    };
    let each = [
        rolling.map(|rolling| Strategy::Rolling { canary_owner: rolling.canary_owner }),
        recreate.as_ref().map(|_| Strategy::Recreate),
        pair.as_ref().map(of_pair),
        blue_green.map(|_| Strategy::BlueGreen),
    ];
    let mut given = each.into_iter().flatten();
    given.next().filter(|_| given.next().is_none()).ok_or_else(|| {
        Violation::new(
            "spec.strategy",
            "needs exactly one of `rolling: {}`, `recreate: {}`, `blueGreen: {}` and `pair`",
        )
    })
}

fn batch(spec: &BatchSpec, shift: Option<Shift>) -> Result<Batch, Violation> {
    let size = match (spec.to, spec.add) {
        (Some(total), None) => Size::To(total),
        (None, Some(more)) => Size::Add(more),
        _ => return Err(Violation::new("spec.batches", "each needs exactly one of `to` and `add`")),
    };
    Ok(Batch { size, tolerate: spec.tolerate.unwrap_or(Amount::Count(0)), shift })
}
