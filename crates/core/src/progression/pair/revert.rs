//! Moving a failed pair's replicas back, batch by batch, in the same order and within the same limits.

use super::{Crossing, is_at};
use crate::{
    goal::Change,
    plan::BatchGoal,
    progression::{Draft, Situation, turn::Turn},
    rollout::{Outcome, PodCounts, Rollout, Stage, WayBack},
    waiting::Waiting,
    workload::{Observation, Pods, WorkloadRef},
};

fn is_left_standing(rollout: &Rollout) -> bool {
    let is_plan_gone = rollout.progress.outcome() == Some(Outcome::PlanDeleted);
    rollout.stage() == Stage::Held || is_plan_gone && rollout.progress.commands.aborted.is_none()
}

/// What a failed pair that has settled is waiting for.
pub(super) fn standing(rollout: &Rollout) -> Waiting {
    let cause = rollout.cause_of_failure();
    if is_left_standing(rollout) { Waiting::FailureHeld { cause } } else { Waiting::Reverted { cause } }
}

impl Crossing<'_> {
    pub(super) fn take_back(&self, situation: &Situation, mut turn: Turn) -> Draft {
        let find = |workload: &WorkloadRef| situation.observation(workload).filter(|member| !member.deleting);
        let (source, target) = (find(self.source), find(self.target));
        let (old, new) =
            (source.map(Observation::pods).unwrap_or_default(), target.map(Observation::pods).unwrap_or_default());
        turn.progress.counts = vec![PodCounts::of(self.size, &new, &old, true)];

        // With the source gone, the target's pods are all that there is.
        let can_return = source.filter(|_| turn.progress.prepared && !is_left_standing(self.rollout));
        let moving = can_return.and_then(|source| self.step_back(source, target, &mut turn));
        let changes = moving.unwrap_or_else(|| self.drop_claims(source.into_iter().chain(target)));
        if changes.is_empty() {
            turn.progress.settle();
            turn.note("Finalized", "released both claims");
            return turn.conclude(vec![changes], standing(self.rollout));
        }
        let waiting = Waiting::Reverting {
            cause: self.rollout.cause_of_failure(),
            ready: old.available,
            goal: self.stop(0).old,
            left: new.desired,
            trouble: old.trouble(),
        };
        turn.conclude(vec![changes], waiting)
    }

    /// The goal of the next move back. `None` once the pair is where it began.
    pub(super) fn step_back(
        &self,
        source: &Observation,
        target: Option<&Observation>,
        turn: &mut Turn,
    ) -> Option<Vec<Change>> {
        loop {
            let WayBack::Undone(undone) = turn.progress.pair.way_back else { return None };
            let stop = turn.progress.batches_done.saturating_sub(undone) as usize;
            let goal = BatchGoal { tolerated: self.stop(stop + 1).tolerated, ..self.stop(stop) };
            let is_covered = source.pods().available + goal.tolerated >= goal.old;
            let is_hopeless = |pods: Pods| pods.failing + pods.unplaced >= pods.desired;
            let is_reached = target.is_none_or(|it| is_at(it, goal.new) && (is_covered || is_hopeless(it.pods())));
            if !(is_reached && is_at(source, goal.old)) {
                return Some(match target {
                    Some(_) => self.transfer(goal, true),
                    // With the target gone, the source stands in for both.
                    None => Crossing { target: self.source, ..self.clone() }
                        .transfer(BatchGoal { new: goal.old, ..goal }, true),
                });
            }
            turn.progress.pair.way_back = if stop == 0 { WayBack::Complete } else { WayBack::Undone(undone + 1) };
            if stop == 0 {
                turn.note("Reverted", format!("{} is back at {} replicas", self.source, goal.old));
            }
        }
    }
}
