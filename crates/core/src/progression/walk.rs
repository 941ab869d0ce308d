//! Walking a rollout through its gates and batches, whatever its strategy.

use super::{Decision, Failure, Situation, checks::earlier_pod, clock::Clock};
use crate::{
    checks::Call,
    goal::Target,
    plan::Step,
    rollout::{BATCH_AVAILABLE, Outcome, Phase, PodCounts, Progress, Rollout},
    waiting::Waiting,
    workload::Pods,
};

/// What differs between strategies. A method that returns `None` has nothing left to do.
pub(super) trait Strategy {
    fn counts(&self) -> PodCounts;
    fn batches(&self) -> usize;
    fn new_pods(&self) -> Pods;
    /// How many new pods may be unready by now.
    fn tolerated(&self, progress: &Progress) -> u32;
    fn prepare(&self, turn: &mut Turn) -> Option<Work>;
    fn batch(&self, index: usize, turn: &mut Turn) -> Option<Work>;
    fn finish(&self, turn: &mut Turn) -> Option<Work>;
    /// The goal that moves nothing forward, and still follows scaling.
    fn stand(&self, step: &Step, turn: &mut Turn) -> Vec<Target>;
}

/// A step that is under way.
pub(super) struct Work {
    pub(super) targets: Vec<Target>,
    pub(super) waiting: Waiting,
    /// Rises as the step gets closer to done. `None` where the progress deadline does not run.
    pub(super) score: Option<i64>,
}

/// One rollout's record and timers, during one decision.
pub(super) struct Turn<'a> {
    pub(super) situation: &'a Situation<'a>,
    pub(super) calls: Vec<Call>,
    pub(super) rollout: &'a Rollout,
    pub(super) progress: Progress,
    pub(super) clock: Clock,
}

impl<'a> Turn<'a> {
    pub(super) fn new(situation: &'a Situation<'a>, rollout: &'a Rollout) -> Self {
        let mut progress = rollout.progress.clone();
        progress.phase = progress.phase.max(Phase::Pending);
        Self { situation, rollout, progress, calls: Vec::new(), clock: Clock::new(situation) }
    }

    pub(super) fn note(&mut self, reason: &str, message: impl Into<String>) {
        self.progress.note(self.clock.now, reason, message);
    }

    pub(super) fn is_stuck(&mut self, score: i64, size: u32) -> bool {
        self.clock.is_stuck(&mut self.progress, score, size, self.rollout.plan.progress_deadline().get())
    }

    pub(super) fn decision(self, targets: Vec<Target>, waiting: Waiting) -> Decision {
        Decision { goal: self.situation.goal(targets), waiting: Some(waiting), ..self.into_chores() }
    }

    /// A decision that says nothing of the workload.
    pub(super) fn into_chores(self) -> Decision {
        Decision { calls: self.calls, wake: self.clock.wake, ..Decision::recording(self.rollout, self.progress) }
    }

    /// Stands still with the clocks stopped, so that they start afresh afterwards.
    pub(super) fn suspend(mut self, targets: Vec<Target>, waiting: Waiting) -> Decision {
        self.progress.stop_clocks();
        self.decision(targets, waiting)
    }

    pub(super) fn end(mut self, outcome: Outcome, message: impl Into<String>) -> Decision {
        self.progress.finish(self.clock.now, outcome, message);
        Decision::recording(self.rollout, self.progress)
    }

    /// Goes as far as the observations allow. `pause` is a reason not to move.
    pub(super) fn walk(mut self, strategy: &impl Strategy, pause: Option<Waiting>) -> Decision {
        self.progress.targets = vec![strategy.counts()];
        match self.go(strategy, pause) {
            Ok(Some(Work { targets, waiting, .. })) => self.decision(targets, waiting),
            Ok(None) => {
                let (outcome, message) = self.rollout.success(&self.progress);
                self.end(outcome, message)
            }
            Err(Failure(outcome, message)) => self.end(outcome, message),
        }
    }

    fn go(&mut self, strategy: &impl Strategy, pause: Option<Waiting>) -> Result<Option<Work>, Failure> {
        let cancelling = self.cancel().transpose()?;
        while let Some(step) = self.rollout.next_step(&self.progress) {
            if cancelling.is_none() {
                self.supervise()?;
            }
            if self.rollout.next_step(&self.progress).as_ref() != Some(&step) {
                continue;
            }
            let earlier = earlier_pod(self.situation);
            // Standing still before a recreate means running the old pods, which a migration may need stopped.
            let is_exposed = earlier.is_some() && self.rollout.plan.recreates();
            if let Some(waiting) = cancelling.clone().or(pause.clone()).or(earlier) {
                let targets = if is_exposed { Vec::new() } else { strategy.stand(&step, self) };
                self.progress.stop_clocks();
                return Ok(Some(Work { targets, waiting, score: None }));
            }
            if let Some(failure) = self.lasting_failure(strategy) {
                return Err(Failure(Outcome::PodsFailing, failure));
            }
            if let Some(waiting) = self.blindness().filter(|_| !self.has_begun(&step)) {
                return Ok(Some(Work { targets: strategy.stand(&step, self), waiting, score: None }));
            }
            let work = self.take(&step, strategy)?;
            match &work {
                Some(Work { score: Some(score), waiting, .. }) => {
                    if self.is_stuck(*score, strategy.counts().size) {
                        let message = format!("no progress for {} in {waiting}", self.rollout.plan.progress_deadline());
                        return Err(Failure(Outcome::ProgressDeadlineExceeded, message));
                    }
                }
                _ => self.progress.last_progress = None,
            }
            if work.is_some() {
                return Ok(work);
            }
        }
        self.progress.failing_since = None;
        Ok(strategy.finish(self))
    }

    /// Whether it is a gate that is under way. Its result is still wanted, though no step may follow it.
    fn has_begun(&self, step: &Step) -> bool {
        matches!(step, Step::Gate(gate) if self.progress.gate(&gate.id).is_some())
    }

    fn take(&mut self, step: &Step, strategy: &impl Strategy) -> Result<Option<Work>, Failure> {
        let waiting = match step {
            Step::Gate(gate) => self.pass(gate)?,
            Step::Verdict(gate) => self.await_verdict(gate),
            Step::Deployer => Some(self.await_deployer()),
            Step::Prepare => {
                self.progress.begin(self.clock.now);
                let work = strategy.prepare(self);
                self.progress.prepared = work.is_none();
                return Ok(work);
            }
            Step::Batch(index) => {
                let work = strategy.batch(*index, self);
                if work.is_none() {
                    let (batches, ready) = (strategy.batches(), strategy.new_pods().available);
                    self.progress.batches_done += 1;
                    let message = format!("batch {} of {batches} is available, with {ready} new pods ready", index + 1);
                    self.note(BATCH_AVAILABLE, message);
                }
                return Ok(work);
            }
        };
        Ok(waiting.map(|waiting| Work { targets: strategy.stand(step, self), waiting, score: None }))
    }

    /// What has been wrong with the new pods for too long, if anything has.
    fn lasting_failure(&mut self, strategy: &impl Strategy) -> Option<String> {
        let patience = self.rollout.plan.fail_early_after()?;
        let pods = strategy.new_pods();
        if !self.progress.prepared || pods.failing <= strategy.tolerated(&self.progress) {
            self.progress.failing_since = None;
            return None;
        }
        let since = *self.progress.failing_since.get_or_insert(self.clock.now);
        let failure = pods.failure.unwrap_or_default();
        self.clock
            .has_lasted(since, patience)
            .then(|| format!("{} of the new pods kept failing: {failure}", pods.failing))
    }
}

/// The counts that a rollout reports.
pub(super) fn pod_counts(size: u32, new: &Pods, old: &Pods, has_surge: bool) -> PodCounts {
    PodCounts {
        size,
        upgraded: new.desired,
        upgraded_ready: new.available,
        old: old.desired,
        old_ready: old.available,
        has_surge,
    }
}
