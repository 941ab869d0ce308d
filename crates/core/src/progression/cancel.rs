//! Seeing an accepted abort through, whatever else keeps its rollout from moving.

use super::{Decision, Failure, Situation, walk::Turn};
use crate::{rollout::Outcome, waiting::Waiting};

impl Decision {
    /// A strategy that finds its workload missing, paused or unfit stands still without looking at the abort.
    pub(super) fn unless_cancelled(self, situation: &Situation) -> Self {
        let aborted = situation.history.newest().filter(|newest| newest.progress.is_cancelling());
        let Some(rollout) = aborted.filter(|_| self.record.is_none()) else { return self };
        let mut turn = Turn::new(situation, rollout);
        match turn.cancel() {
            Some(Ok(_)) => self.with_chores(Self { wake: turn.clock.wake, ..Self::default() }),
            Some(Err(Failure(outcome, message))) => turn.end(outcome, message),
            // The deployer got in first. That counts only while the rest can be carried out, since nobody can resume it now.
            None if self.is_moving() => self,
            None => {
                let user = rollout.progress.aborted.as_ref().map_or("", |act| &act.user);
                turn.end(Outcome::RolloutCancelled, format!("aborted by {user}"))
            }
        }
    }

    fn is_moving(&self) -> bool {
        matches!(
            self.waiting,
            Some(
                Waiting::BatchInProgress { .. }
                    | Waiting::StoppingOldPods(_)
                    | Waiting::EndingTest { .. }
                    | Waiting::Preparing(_)
            )
        )
    }
}
