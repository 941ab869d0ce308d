//! Walking a rollout through its gates and batches, whatever its strategy.

use super::{
    Draft,
    checks::earlier_pod,
    turn::{Failure, Moves, Turn},
};
use crate::{
    milestones::BATCH_AVAILABLE,
    plan::Step,
    rollout::{Cause, Outcome, PodCounts, Progress},
    waiting::Waiting,
    workload::{Pods, WorkloadRef},
};

/// A strategy's way of moving a rollout's pods. A method that returns `None` has nothing left to do.
pub(super) trait Mover {
    /// One for each member.
    fn counts(&self) -> Vec<PodCounts>;
    /// In each wave.
    fn batches(&self) -> usize;
    /// A member that has more new pods failing than are tolerated by now, and those pods.
    fn failing(&self, progress: &Progress) -> Option<(&WorkloadRef, Pods)>;
    fn prepare(&self, wave: usize, turn: &mut Turn) -> Option<Work>;
    fn batch(&self, index: usize, turn: &mut Turn) -> Option<Work>;
    fn switch(&self, _wave: usize, _: &mut Turn) -> Option<Work> {
        None
    }
    fn finish(&self, turn: &mut Turn) -> Option<Work>;
    /// What moves nothing forward, and still follows scaling.
    fn stand(&self, step: &Step, turn: &mut Turn) -> Moves;
}

/// A step that is under way.
pub(super) struct Work {
    pub(super) moves: Moves,
    pub(super) waiting: Waiting,
    /// Rises as the step gets closer to done. `None` where the progress deadline does not run.
    pub(super) score: Option<i64>,
}

impl Work {
    /// More than any member's score, so that a member which gets there never lowers the sum.
    const ARRIVED: i64 = 1 << 40;

    pub(super) fn untimed(moves: Moves, waiting: Waiting) -> Self {
        Self { moves, waiting, score: None }
    }

    /// The step of members that move in lockstep, from the result for each. It is done when all are.
    pub(super) fn together(each: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let (mut all, mut credit): (Option<Self>, i64) = (None, 0);
        for work in each {
            match (&mut all, work) {
                (_, None) => credit += Self::ARRIVED,
                (None, work) => all = work,
                (Some(all), Some(work)) => {
                    all.moves.extend(work.moves);
                    if work.waiting.has_pod_trouble() && !all.waiting.has_pod_trouble() {
                        all.waiting = work.waiting;
                    }
                    all.score = all.score.zip(work.score).map(|(sum, score)| sum + score);
                }
            }
        }
        all.map(|all| Self { score: all.score.map(|score| score + credit), ..all })
    }
}

impl Turn<'_> {
    /// Goes as far as the observations allow. `pause` is a reason not to move.
    pub(super) fn walk(mut self, mover: &impl Mover, pause: Option<Waiting>) -> Draft {
        self.progress.counts = mover.counts();
        match self.go(mover, pause) {
            Ok(Some(Work { moves, waiting, .. })) => self.conclude(moves, waiting),
            Ok(None) => {
                let (outcome, message) = self.rollout.success(&self.progress);
                self.end(outcome, message)
            }
            Err(Failure(outcome, message)) => self.end(outcome, message),
        }
    }

    fn go(&mut self, mover: &impl Mover, pause: Option<Waiting>) -> Result<Option<Work>, Failure> {
        let cancelling = self.cancel().transpose()?;
        while let Some(step) = self.rollout.next_step(&self.progress) {
            if cancelling.is_none() {
                self.supervise(pause.is_none().then_some(step))?;
            }
            if self.rollout.next_step(&self.progress) != Some(step) {
                continue;
            }
            let earlier = earlier_pod(self.situation);
            // Standing still before a recreate means running the old pods, which a migration may need stopped.
            let is_exposed = earlier.is_some() && self.rollout.plan.recreates();
            if let Some(waiting) = cancelling.clone().or(pause.clone()).or(earlier) {
                let moves = if is_exposed { Moves::new() } else { mover.stand(step, self) };
                self.progress.timers.stop();
                // It would hold up those behind it.
                self.progress.queued_at = None;
                return Ok(Some(Work::untimed(moves, waiting)));
            }
            if let Some(failure) = self.lasting_failure(mover) {
                return Err(Failure(Outcome::PodsFailing, failure));
            }
            if let Some((waiting, standing)) = self.restraint(step) {
                let moves = mover.stand(standing, self);
                self.progress.timers.last_progress = None;
                return Ok(Some(Work::untimed(moves, waiting)));
            }
            if let Some(waiting) = self.blindness().filter(|_| !self.has_begun(step)) {
                return Ok(Some(Work::untimed(mover.stand(step, self), waiting)));
            }
            let work = self.take(step, mover)?;
            self.note_entry(step, work.is_some());
            match &work {
                Some(Work { score: Some(score), waiting, .. }) => {
                    if self.is_stuck(*score, self.progress.counts.iter().map(|counts| counts.size).sum()) {
                        let message = format!("no progress for {} in {waiting}", self.rollout.plan.progress_deadline);
                        return Err(Failure(Outcome::ProgressDeadlineExceeded, message));
                    }
                }
                _ => self.progress.timers.last_progress = None,
            }
            if work.is_some() {
                return Ok(work);
            }
        }
        self.progress.timers.failing_since = None;
        Ok(mover.finish(self))
    }

    /// Whether it is a gate that is under way. Its result is still wanted, though no step may follow it.
    fn has_begun(&self, step: &Step) -> bool {
        matches!(step, Step::Gate(gate) if self.progress.gate(&gate.id).is_some())
    }

    fn take(&mut self, step: &Step, mover: &impl Mover) -> Result<Option<Work>, Failure> {
        let waiting = match step {
            Step::Gate(gate) => self.pass(gate)?,
            Step::Verdict(gate) => self.await_verdict(gate),
            Step::Deployer => Some(self.await_deployer()),
            Step::Prepare(wave) => {
                self.progress.begin(self.clock.now);
                let work = mover.prepare(*wave, self);
                if work.is_none() {
                    self.progress.later_waves_prepared += u32::from(self.progress.prepared);
                    self.progress.prepared = true;
                }
                return Ok(work);
            }
            Step::Switch(wave) => return Ok(mover.switch(*wave, self)),
            Step::Batch(index) => {
                let work = mover.batch(*index, self);
                if work.is_none() {
                    self.complete_batch(*index, mover.batches());
                }
                return Ok(work);
            }
        };
        Ok(waiting.map(|waiting| Work::untimed(mover.stand(step, self), waiting)))
    }

    fn complete_batch(&mut self, index: usize, batches: usize) {
        let plan = &self.rollout.plan;
        let (wave, own) = plan.place_of_batch(index);
        let counts = plan.members.iter().zip(&self.progress.counts).filter(|(part, _)| part.waves_before == Some(wave));
        let ready: u32 = counts.map(|(_, counts)| counts.new_ready).sum();
        let number = plan.number_of_wave(wave).filter(|_| self.rollout.cause != Cause::Install);
        let place = number.map(|number| format!(" in wave {number}")).unwrap_or_default();
        self.progress.batches_done += 1;
        let message = format!("batch {} of {batches}{place} is available, with {ready} new pods ready", own + 1);
        self.note(BATCH_AVAILABLE, message);
    }

    /// What has been wrong with the new pods for too long, if anything has.
    fn lasting_failure(&mut self, mover: &impl Mover) -> Option<String> {
        let patience = self.rollout.plan.fail_early_after?;
        let Some((member, pods)) = mover.failing(&self.progress).filter(|_| self.progress.prepared) else {
            self.progress.timers.failing_since = None;
            return None;
        };
        let since = *self.progress.timers.failing_since.get_or_insert(self.clock.now);
        let failure = pods.failure.unwrap_or_default();
        let whose = self.rollout.plan.of_member(member);
        self.clock
            .has_lasted(since, patience)
            .then(|| format!("{} of the new pods{whose} kept failing: {failure}", pods.failing))
    }
}
