//! Going back to a revision that has succeeded before. Kubernetes does the rolling, within the budget.

use super::{Group, InPlace, restart::restarted};
use crate::{
    goal::{Change, Intent, Split},
    progression::{Draft, config, turn::Turn, waves::awaits_later_waves},
    rollout::{Cause, Outcome},
    waiting::Waiting,
};

impl Group<'_> {
    /// A rollback is not paused by a plan or a command, and never fails: there is nothing to fall back on.
    pub(super) fn roll_back(&self) -> Draft {
        if let Some(draft) = self.members.iter().filter_map(|member| member.restore_template()).reduce(Draft::and) {
            return draft;
        }
        let mut turn = self.turn();
        turn.progress.begin(turn.clock.now);
        turn.progress.counts = self.all_counts();
        if self.members.iter().all(|member| member.runs_by_itself()) {
            return match self.rollout.cause {
                Cause::Restart => restarted(turn),
                _ => turn.end(Outcome::RolledBack, "the workload is back on an earlier revision"),
            };
        }
        let (ready, goal) = (self.sum(|member| member.pods_back()), self.size());
        let trouble = self.members.iter().find_map(|member| member.new_pods().trouble());
        let (asked, alive) = (self.sum(|member| member.old_pods().desired), self.sum(|member| member.old_pods().alive));
        let waiting = if turn.is_stuck(i64::from(ready) - i64::from(asked) - i64::from(alive), goal) {
            let waiting =
                Waiting::RollbackStuck { deadline: self.rollout.plan.progress_deadline, ready, goal, trouble };
            turn.warn(waiting.reason(), "the rollback has stopped making progress");
            waiting
        } else if self.rollout.cause == Cause::Restart {
            Waiting::Restarting { ready, goal, trouble }
        } else {
            Waiting::RollingBack { ready, goal, trouble }
        };
        let due = self.members.iter().filter(|member| !awaits_later_waves(self.context.situation, member.newest));
        let moves = due.map(|member| member.roll_back(&mut turn)).collect();
        turn.conclude(moves, waiting)
    }
}

impl InPlace<'_> {
    /// What to do about a template that is not the rollback's. Only an undo that has yet to begin writes its own.
    fn restore_template(self) -> Option<Draft> {
        let newest = self.newest;
        let is_unwritten = newest.cause == Cause::Undo && newest.progress.started_at.is_none();
        let left = newest.member.replaces.clone().filter(|left| is_unwritten && self.has_template(left));
        (!self.has_template(newest.revision())).then(|| match left {
            None => self.superseded(),
            Some(from) => {
                let restore = self.change(Intent::Restore { from, to: newest.version() });
                self.turn().conclude(vec![restore], Waiting::Preparing("restoring the earlier template"))
            }
        })
    }

    /// At least this many of the pods that the rollback will end with are available.
    fn pods_back(self) -> u32 {
        self.new_pods().available.saturating_sub(self.seen.outdated)
    }

    fn runs_by_itself(self) -> bool {
        let is_whole = self.seen.runs_only_template() && self.pods_back() >= self.seen.size;
        let is_pinned = config::is_pinned(self.seen, self.newest) && self.seen.controls_its_pods();
        (self.seen.is_handed_back() || is_pinned) && is_whole && !self.is_steered()
    }

    fn roll_back(self, turn: &mut Turn) -> Vec<Change> {
        let seen = self.seen;
        let has_stalled = turn.progress.timers.overflow && seen.workload.kind.owns_pods() && seen.hold.is_some();
        let is_stepped = (self.users_pause().is_some() || has_stalled) && !seen.runs_only_template();
        if is_stepped || config::is_pinned(seen, self.newest) || self.is_short_of_room(&turn.progress) {
            // A pause stays, so Kubernetes will not roll, and a stall needs more force. So the pods go as in an abort.
            self.split(Split { stable: self.newest.version(), ..self.all_stable(turn) })
        } else if seen.is_handed_back() && seen.outdated == 0 {
            Vec::new()
        } else {
            self.hand_back(self.newest.version())
        }
    }
}
