//! One member's way through the batches.

use std::ops::RangeInclusive;

use super::{InPlace, end_for};
use crate::{
    goal::{Change, Intent, Split},
    plan::{BatchGoal, Step, Strategy},
    progression::{
        Draft,
        misfit::{misfit, rolls_by_itself},
        turn::Turn,
        walk::Work,
    },
    rollout::{Cause, Outcome, Progress, TrafficStage},
    waiting::Waiting,
};

impl InPlace<'_> {
    /// What has to happen in place of the next step, if anything.
    pub(super) fn interruption(self) -> Option<Draft> {
        let (seen, newest) = (self.seen, self.newest);
        if !self.has_template(newest.revision()) && !self.is_restored() {
            // A retry of a revision whose template an earlier rollout replaced.
            if newest.cause == Cause::Retry && seen.restored_by.is_some() && self.has_template(self.stable.revision()) {
                let restore = self.change(Intent::Restore { from: seen.template.clone(), to: newest.version() });
                let waiting = Waiting::Preparing("putting the revision's template back");
                return Some(self.turn().conclude(vec![restore], waiting));
            }
            return Some(self.stop_keeping_old().unwrap_or_else(|| self.superseded()));
        }
        if seen.hold.is_none() && newest.next_step(&newest.progress).is_some() {
            return Some(end_for(self.context, newest, Outcome::HoldLifted, &self.context.hold_lifted(seen)));
        }
        // Pods that may have requests are still checked and scaled, as in a pause.
        let stops_all = |misfit: &Waiting| !newest.progress.prepared || matches!(misfit, Waiting::ReadFailed(_));
        let of_traffic = || self.traffic_misfit().filter(stops_all);
        let obstacle = self.users_pause().or_else(|| misfit(&newest.plan, seen)).or_else(of_traffic);
        obstacle.map(|waiting| self.turn().suspend(waiting))
    }

    fn goals(self) -> Vec<BatchGoal> {
        let (part, progress, has_surge) = (self.newest.part, &self.newest.progress, self.seen.max_surge > 0);
        if self.stage(progress).is_some() && !self.is_on_top(progress) {
            return part.goals_in_place(self.seen.size, has_surge);
        }
        let mut goals = part.goals(self.seen.size, has_surge);
        if rolls_by_itself(part, self.seen) {
            goals.iter_mut().rev().skip(1).for_each(|goal| *goal = BatchGoal::start(self.seen.size));
        }
        goals
    }

    /// How many of its own batches are done.
    pub(super) fn batches_done(self, progress: &Progress) -> usize {
        self.newest.part.batches_among(progress.batches_done as usize)
    }

    /// Where the pods are once `done` of its own batches are.
    pub(super) fn goal_after(self, done: usize) -> BatchGoal {
        let reached = done.checked_sub(1).and_then(|index| self.goals().get(index).copied());
        self.keeping_found(reached.unwrap_or(BatchGoal::start(self.seen.size)))
    }

    pub(super) fn dividing(self, old: u32, new: RangeInclusive<u32>, turn: &mut Turn) -> Split {
        let canary_owner = match self.newest.plan.strategy {
            Strategy::Rolling { canary_owner } => canary_owner,
            Strategy::Inherited | Strategy::Recreate | Strategy::Pair(_) | Strategy::BlueGreen => None,
        };
        let on_top = self.is_on_top(&turn.progress);
        Split { new_version: Some(self.newest.version()), old, new, canary_owner, on_top, ..self.all_stable(turn) }
    }

    pub(super) fn stop_old_pods(self, turn: &mut Turn) -> Option<Work> {
        let old = self.old_pods();
        (!self.seen.current || old.desired > 0 || old.alive > 0).then(|| Work {
            moves: vec![self.split(self.dividing(0, 0..=0, turn))],
            waiting: Waiting::StoppingOldPods(old.alive),
            score: Some(-i64::from(old.alive)),
        })
    }

    /// `index` is among its own batches.
    pub(super) fn batch(self, index: usize, turn: &mut Turn) -> Option<Work> {
        if let Some(work) = self.before_batch(index, turn) {
            return Some(work);
        }
        let (goal, new, old) = (self.goal_after(index + 1), self.new_pods(), self.old_pods());
        let split = Split { may_make_room: true, ..self.dividing(goal.old, goal.new..=goal.new, turn) };
        // While tolerated pods are unready, Kubernetes keeps some old ones to cover for them.
        let is_old_retired = goal.old > 0 || old.desired == 0 || new.available < goal.new;
        if self.seen.current && new.desired >= goal.new && new.available + goal.tolerated >= goal.new && is_old_retired
        {
            return self.after_batch(index, turn, self.split(split));
        }
        let strays = old.desired.saturating_sub(self.stable_pods().desired);
        let (ready, in_the_way) = (new.available.min(goal.new), self.seen.lost.clone().or_else(|| old.trouble()));
        let waiting = Waiting::BatchInProgress {
            number: index + 1,
            batches: self.newest.plan.batch_count(),
            member: self.newest.plan.name_among_others(&self.seen.workload),
            ready,
            goal: goal.new,
            trouble: new.trouble().or_else(|| in_the_way.filter(|_| strays > 0 || new.desired < goal.new)),
        };
        // A StatefulSet that has grown fills its lower places first, so each of those is a step forward too.
        let unfilled = if self.seen.workload.kind.owns_pods() { old.desired.saturating_sub(old.alive) } else { 0 };
        // An old pod that was lost will be back, and is no step forward.
        let gone = self.seen.size.saturating_sub(old.alive.max(old.desired));
        // Stored marks are compared with this, so a later version must never score the same state lower.
        let score = i64::from(ready) + i64::from(gone) - i64::from(strays) - i64::from(unfilled);
        Some(Work { moves: vec![self.split(split)], waiting, score: Some(score) })
    }

    pub(super) fn finish(self, turn: &mut Turn) -> Option<Work> {
        if let Some(lost) = &self.seen.lost {
            turn.warn_once("NodeLeftOut", format!("{lost}; it gets the new version when it is back"));
        }
        let waiting = Waiting::Preparing("handing the workload back to Kubernetes");
        let is_steering = self.is_steered();
        if !is_steering && self.lacks_room_on_top(&turn.progress) {
            let size = self.seen.size;
            let in_place = Split { on_top: false, may_make_room: true, ..self.dividing(0, size..=size, turn) };
            return Some(Work::untimed(vec![self.split(in_place)], waiting));
        }
        let is_done = self.seen.is_handed_back() && !is_steering;
        (!is_done).then(|| Work::untimed(vec![self.hand_back(self.newest.version())], waiting))
    }

    pub(super) fn stand(self, step: &Step, turn: &mut Turn) -> Vec<Change> {
        let (part, done) = (self.newest.part, self.batches_done(&turn.progress));
        let (reached, is_prepared) = (self.goal_after(done), self.newest.is_prepared(&turn.progress));
        let batch = if let Step::Batch(index) = step { self.newest.own_batch(*index) } else { None };
        if self.seen.restarts_on_template && batch.is_none() && self.new_pods().desired > reached.new {
            let whose = self.newest.plan.of_member(&self.seen.workload);
            let cause =
                "are on the new version than its batches so far allow, since any pod that ends comes back on it";
            turn.warn_once("AheadOfBatch", format!("more pods{whose} {cause}"));
        }
        // Its traffic has been taken back, or has yet to be kept from its pods.
        let is_unshielded = turn.progress.is_cancelling() || !is_prepared;
        let is_preparing = part.waves_before.map(Step::Prepare).as_ref() == Some(step);
        let (old, new) = match batch {
            _ if self.begins_on_top() && is_unshielded && self.stage(&turn.progress) != Some(TrafficStage::InPlace) => {
                return self.split(self.all_stable(turn));
            }
            Some(index) if self.is_on_top(&turn.progress) && part.shift_of(index).is_none() => {
                (reached.old, reached.new..=reached.new)
            }
            Some(_) => {
                let next = self.goal_after(done + 1);
                (next.old, reached.new..=next.new)
            }
            // Old pods may be stopping, and neither stopping nor restarting them is standing still.
            None if is_preparing && part.recreates() && turn.progress.started_at.is_some() => return Vec::new(),
            None if part.recreates() && is_prepared => (0, reached.new..=reached.new),
            None => (reached.old, reached.new..=reached.new),
        };
        self.split(self.dividing(old, new, turn))
    }
}
