//! Going back to a revision that has succeeded before. Kubernetes does the rolling, within the budget.

use super::InPlace;
use crate::{
    goal::{Intent, Split},
    progression::{Decision, walk::Strategy},
    rollout::{Cause, Outcome, Progress},
    waiting::Waiting,
    workload::Observation,
};

/// Kubernetes waits up to 17 minutes before it asks again for a pod that was refused, and we ask as soon as there is
/// room. So the workload stays in our hands meanwhile, unless that gets nowhere.
fn is_short_of_room(seen: &Observation, progress: &Progress) -> bool {
    seen.hold.is_some() && seen.pods().refusal.is_some() && !progress.overflow
}

impl InPlace<'_> {
    /// The way back to the stable version, for a deleted plan, while it cannot be left to Kubernetes.
    pub(super) fn take_back_without_room(self) -> Option<Decision> {
        let mut turn = self.turn();
        is_short_of_room(self.seen, &turn.progress).then(|| {
            self.take_back(&mut turn);
            let targets = self.targets(self.all_stable(&mut turn));
            turn.decision(targets, Waiting::Preparing("making room for the stable version's pods"))
        })
    }

    /// A rollback is not paused by a plan or a command, and never fails: there is nothing to fall back on.
    pub(super) fn roll_back(self) -> Decision {
        let (seen, rollout) = (self.seen, self.newest);
        let mut turn = self.turn();
        if !self.has_template(rollout.revision()) {
            let is_unwritten = rollout.cause == Cause::Undo && rollout.progress.started_at.is_none();
            let Some(from) = rollout.target.replaces.clone().filter(|left| is_unwritten && self.has_template(left))
            else {
                return self.superseded();
            };
            let restore = Intent::Restore { from, to: rollout.version() }.on(&seen.workload);
            return turn.decision(vec![restore], Waiting::Preparing("restoring the earlier template"));
        }
        turn.progress.begin(turn.clock.now);
        let (counts, pods) = (self.counts(), self.new_pods());
        turn.progress.targets = vec![counts];
        if seen.is_released() && seen.runs_only_template() && pods.available >= seen.size {
            if rollout.cause == Cause::Restart {
                return self.restarted(turn);
            }
            return turn.end(Outcome::RolledBack, "the workload is back on an earlier revision");
        }
        let (ready, goal, trouble) = (pods.available, seen.size, pods.trouble());
        let left = seen.pods_besides(rollout.revision()).alive;
        let waiting = if turn.is_stuck(i64::from(ready) - i64::from(counts.old) - i64::from(left), seen.size) {
            let waiting = Waiting::RollbackStuck { deadline: rollout.plan.progress_deadline(), ready, goal, trouble };
            turn.progress.warn(turn.clock.now, waiting.reason(), "the rollback has stopped making progress");
            waiting
        } else {
            Waiting::RollingBack { ready, goal, trouble }
        };
        let has_stalled = turn.progress.overflow && seen.workload.kind.owns_pods() && seen.hold.is_some();
        let is_stepped = (self.users_pause().is_some() || has_stalled) && !seen.runs_only_template();
        let targets = if is_stepped || is_short_of_room(seen, &turn.progress) {
            // A pause stays, so Kubernetes will not roll, and a stall needs more force. So the pods go as in an abort.
            self.targets(Split { stable: rollout.version(), ..self.all_stable(&mut turn) })
        } else if seen.is_released() {
            Vec::new()
        } else {
            self.release(rollout.version())
        };
        turn.decision(targets, waiting)
    }
}
