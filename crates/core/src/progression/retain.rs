//! Keeping a workload under a plan that has been deleted, or has dropped it.
//!
//! Admission cannot tell such a write from a part of `helm uninstall`. So it lets it through, and it gains nothing.

use super::Situation;
use crate::{
    notice::{Notice, Topic},
    plan::Plan,
    rollout::Rollout,
    waiting::Waiting,
    workload::Observation,
};

pub(super) struct Retention<'a> {
    /// Its copy of the plan is the one to go by.
    pub(super) newest: &'a Rollout,
    pub(super) waiting: Waiting,
    /// For where there is no plan to have a status.
    pub(super) notice: Option<Notice>,
}

pub(super) fn retention<'a>(situation: &Situation<'a>) -> Option<Retention<'a>> {
    let live = situation.stored.map(|stored| stored.plan).transpose().ok()?;
    // Under an enforced policy, only an override records a choice.
    let newest = situation.history.newest().filter(|newest| newest.progress.commands.keep.is_none())?;
    let is_dropped = |seen: &&Observation| {
        let names_it = |plan: &Plan| plan.pair().is_none() && plan.part_of(&seen.workload).is_some();
        seen.plan.as_deref() == Some(situation.name)
            && !seen.deleting
            && newest.is_of(&seen.uid)
            && !live.is_some_and(names_it)
    };
    let mut dropped = newest.plan.workloads().filter_map(|member| situation.observation(member)).filter(is_dropped);
    let (seen, coverage) = (dropped.next()?, &situation.rules.coverage);
    let (waiting, topic) = match (coverage.enforcer().map(str::to_owned), &coverage.fault) {
        _ if live.is_none() && seen.policy.is_some() => (Waiting::Preparing("making the plan again"), None),
        (Some(policy), _) => (
            Waiting::WorkloadRetained { policy: policy.clone(), workload: seen.workload.clone() },
            live.is_none().then(|| Topic::WorkloadRetained { plan: situation.name.to_owned(), policy }),
        ),
        (None, Some(unknown @ Waiting::ReadFailed(_))) => (unknown.clone(), None),
        (None, _) => return None,
    };
    Some(Retention { newest, waiting, notice: topic.map(|topic| Notice::new(seen, topic)) })
}
