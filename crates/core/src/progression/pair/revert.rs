//! Moving a failed pair's replicas back, batch by batch, in the same order and within the same limits.

use super::{Pair, is_at};
use crate::{
    goal::Target,
    plan::{BatchGoal, OnFailure},
    progression::{
        Decision, Situation, cause_of_failure,
        walk::{Turn, pod_counts},
    },
    rollout::{Outcome, Rollout},
    waiting::Waiting,
    workload::{Observation, Pods, WorkloadRef},
};

fn is_left_standing(rollout: &Rollout) -> bool {
    let (reason, is_aborted) = (rollout.progress.reason, rollout.progress.aborted.is_some());
    let is_held = rollout.plan.on_failure() == OnFailure::Hold && reason.is_some_and(Outcome::condemns);
    !is_aborted && (is_held || reason == Some(Outcome::PlanDeleted))
}

/// What a failed pair that has settled is waiting for.
pub(super) fn standing(rollout: &Rollout) -> Waiting {
    let cause = cause_of_failure(rollout);
    if is_left_standing(rollout) { Waiting::FailureHeld { cause } } else { Waiting::Reverted { cause } }
}

impl Pair<'_> {
    pub(super) fn take_back(&self, situation: &Situation, mut turn: Turn) -> Decision {
        let find = |workload: &WorkloadRef| situation.observation(workload).filter(|member| !member.deleting);
        let (source, target) = (find(&self.source), find(&self.target));
        let (old, new) =
            (source.map(Observation::pods).unwrap_or_default(), target.map(Observation::pods).unwrap_or_default());
        turn.progress.targets = vec![pod_counts(self.size, &new, &old, true)];

        // With the source gone, the target's pods are all that there is.
        let can_return = source.filter(|_| turn.progress.prepared && !is_left_standing(self.rollout));
        let moving = can_return.and_then(|source| self.step_back(source, target, &mut turn));
        let targets = moving.unwrap_or_else(|| self.unclaim(source.into_iter().chain(target)));
        if targets.is_empty() {
            turn.progress.settled = true;
            turn.note("Finalized", "released both claims");
            return turn.decision(targets, standing(self.rollout));
        }
        let waiting = Waiting::Reverting {
            cause: cause_of_failure(self.rollout),
            ready: old.available,
            goal: self.stage(0).old,
            left: new.desired,
            trouble: old.trouble(),
        };
        turn.decision(targets, waiting)
    }

    /// The goal of the next move back. `None` once the pair is where it began.
    pub(super) fn step_back(
        &self,
        source: &Observation,
        target: Option<&Observation>,
        turn: &mut Turn,
    ) -> Option<Vec<Target>> {
        loop {
            let stage = turn.progress.batches_done.checked_sub(turn.progress.batches_reverted)? as usize;
            let goal = BatchGoal { tolerated: self.stage(stage + 1).tolerated, ..self.stage(stage) };
            let is_covered = source.pods().available + goal.tolerated >= goal.old;
            let is_hopeless = |pods: Pods| pods.failing + pods.unplaced >= pods.desired;
            let is_reached = target.is_none_or(|it| is_at(it, goal.new) && (is_covered || is_hopeless(it.pods())));
            if !(is_reached && is_at(source, goal.old)) {
                return Some(match target {
                    Some(_) => self.transfer(goal, true),
                    // With the target gone, the source stands in for both.
                    None => Pair { target: self.source.clone(), ..Pair::new(self.rollout) }
                        .transfer(BatchGoal { new: goal.old, ..goal }, true),
                });
            }
            turn.progress.batches_reverted += 1;
            if stage == 0 {
                turn.note("Reverted", format!("{} is back at {} replicas", self.source, goal.old));
            }
        }
    }
}
