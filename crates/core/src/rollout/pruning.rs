//! Which of a plan's rollouts are no longer kept.

use std::time::Duration;

use jiff::Timestamp;

use super::{Cause, History, Rollout, Stage};
use crate::{clock::later, fields::limits::MAX_HISTORY_BY_AGE, plan::Plan, workload::Observation};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Pruning {
    pub(crate) due: Vec<String>,
    /// When the next one grows too old.
    pub(crate) next: Option<Timestamp>,
}

impl<'a> History<'a> {
    /// `seen` has the plan's members that exist.
    pub(crate) fn pruning<'b>(
        self,
        plan: &Plan,
        now: Timestamp,
        seen: impl Iterator<Item = &'b Observation>,
    ) -> Pruning {
        let (limit, mut pruning) = (plan.history_limit, Pruning::default());
        // A held failure moves nothing, so an earlier rollout may still have ReplicaSets. Freed, Kubernetes would start them.
        if self.0.len() <= limit || self.newest().is_some_and(|newest| newest.stage() == Stage::Held) {
            return pruning;
        }
        // Counted apart, so that no run of failures or restarts pushes out the versions to undo to.
        let successes = self.newest_first().filter(|it| it.has_succeeded() && it.cause != Cause::Restart).take(limit);
        let kept: Vec<u32> = successes.chain(self.needed(seen)).map(|rollout| rollout.number).collect();
        for (newer, rollout) in self.newest_first().enumerate().skip(limit) {
            // Its pods go with it, and one may be a migration.
            if kept.contains(&rollout.number) || rollout.progress.runs().any(|run| !run.phase.is_finished()) {
                continue;
            }
            let expiry = |days: u32| later(rollout.created, Duration::from_hours(24) * days);
            match plan.history_days.map(expiry).filter(|expiry| *expiry > now && newer < MAX_HISTORY_BY_AGE) {
                Some(expiry) => pruning.next = Some(expiry),
                None => pruning.due.push(rollout.id.name.clone()),
            }
        }
        pruning
    }

    /// The rollouts that decisions depend on.
    fn needed<'b>(self, seen: impl Iterator<Item = &'b Observation>) -> Vec<&'a Rollout> {
        let Some(newest) = self.newest() else { return Vec::new() };
        // With nothing stable, the last attempt at an install shows whose its ReplicaSets are.
        let stable =
            newest.members.iter().filter_map(|member| self.stable(&member.uid).or_else(|| self.of(&member.uid).next()));
        let barring = seen.flat_map(|seen| self.barrier_of(seen).into_iter().chain(self.look_alike(seen)));
        let barring = barring.flat_map(|entry| [entry].into_iter().chain(self.restart_left_by(entry)));
        let unshipped = newest.plan.release_token.as_ref().and_then(|token| self.unshipped(token));
        stable.chain(barring).map(|entry| entry.rollout).chain(unshipped).chain([newest]).collect()
    }
}
