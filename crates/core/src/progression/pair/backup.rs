//! A pair whose rollout was restored from a backup without its status.

use super::Crossing;
use crate::{
    progression::{Draft, Situation, turn::Turn},
    rollout::{Act, Outcome, Rollout},
    workload::Observation,
};

pub(super) const ROLLED_OUT: &str = "the pair had been rolled out when its backup was taken";

/// Whether both the plan and the target have been made again since the rollout was.
pub(super) fn is_restored(situation: &Situation, rollout: &Rollout, target: &Observation) -> bool {
    let has_new_plan = situation.stored.is_some_and(|stored| stored.uid != rollout.plan_id.uid);
    has_new_plan && rollout.entry_for(&target.workload).is_some_and(|entry| entry.member.uid != target.uid)
}

impl Crossing<'_> {
    /// Whether the target has it all, and the source has been deleted since, as it usually is.
    pub(super) fn has_outlived_source(&self, situation: &Situation) -> bool {
        let is_whole =
            |target: &Observation| target.size >= self.size.max(1) && !target.paused && !self.has_claim_on(target);
        let target = situation.observation(self.target).filter(|target| is_restored(situation, self.rollout, target));
        self.rollout.progress.started_at.is_none()
            && situation.observation(self.source).is_none()
            && target.is_some_and(is_whole)
    }

    /// Reads how far it had come off the members. It may have failed there, so it waits for someone to resume it.
    pub(super) fn pick_up(&self, source: &Observation, target: &Observation, mut turn: Turn) -> Draft {
        let (now, is_claimed) = (turn.clock.now, self.has_claim_on(source) || self.has_claim_on(target));
        if !is_claimed && source.size == 0 && !target.paused {
            return turn.end(Outcome::Adopted, ROLLED_OUT);
        }
        let progress = &mut turn.progress;
        progress.begin(now);
        progress.restored_at = Some(now);
        progress.prepared = is_claimed || source.size < self.stop(0).old;
        if progress.prepared {
            let passed =
                self.stops.iter().skip(1).take_while(|stop| stop.new <= target.size && stop.old >= source.size);
            progress.batches_done = passed.count().try_into().unwrap_or_default();
        }
        progress.commands.paused = Some(Act { user: "a restore from a backup".to_owned(), time: now, reason: None });
        progress.milestones.warn(
            now,
            "RestoredFromBackup",
            "its status was lost; resume it to pass its gates again, or abort it",
        );
        turn.into_draft()
    }
}
