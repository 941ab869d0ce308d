//! Walking a rollout through its gates and batches, whatever its strategy.

use super::{
    Decision, Situation,
    clock::{Clock, later},
};
use crate::{
    goal::Target,
    plan::{Check, Gate, Step},
    rollout::{GateRecord, GateState, Outcome, Phase, PodCounts, Progress, Rollout},
    waiting::Waiting,
    workload::Pods,
};

/// What differs between strategies. A method that returns `None` has nothing left to do.
pub(super) trait Strategy {
    fn counts(&self) -> PodCounts;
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
    situation: &'a Situation<'a>,
    pub(super) rollout: &'a Rollout,
    pub(super) progress: Progress,
    pub(super) clock: Clock,
}

impl<'a> Turn<'a> {
    pub(super) fn new(situation: &'a Situation<'a>, rollout: &'a Rollout) -> Self {
        let mut progress = rollout.progress.clone();
        progress.phase = progress.phase.max(Phase::Pending);
        Self { situation, rollout, progress, clock: Clock::new(situation) }
    }

    pub(super) fn note(&mut self, reason: &str, message: impl Into<String>) {
        self.progress.note(self.clock.now, reason, message);
    }

    pub(super) fn is_stuck(&mut self, score: i64, size: u32) -> bool {
        self.clock.is_stuck(&mut self.progress, score, size, self.rollout.plan.progress_deadline().get())
    }

    pub(super) fn decision(self, targets: Vec<Target>, waiting: Waiting) -> Decision {
        let decision =
            Decision { goal: self.situation.goal(targets), wake: self.clock.wake, ..Decision::waiting(waiting) };
        decision.with_progress(self.rollout, self.progress)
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
        let counts = strategy.counts();
        self.progress.targets = vec![counts];
        while let Some(step) = self.rollout.next_step(&self.progress) {
            if let Some(waiting) = pause {
                let targets = strategy.stand(&step, &mut self);
                return self.suspend(targets, waiting);
            }
            if let Some(failure) = self.lasting_failure(strategy) {
                return self.end(Outcome::PodsFailing, failure);
            }
            let Some(Work { targets, waiting, score }) = self.take(&step, strategy) else {
                self.progress.last_progress = None;
                continue;
            };
            match score {
                Some(score) if self.is_stuck(score, counts.size) => {
                    let deadline = self.rollout.plan.progress_deadline();
                    return self
                        .end(Outcome::ProgressDeadlineExceeded, format!("no progress for {deadline} in {waiting}"));
                }
                Some(_) => {}
                None => self.progress.last_progress = None,
            }
            return self.decision(targets, waiting);
        }
        match strategy.finish(&mut self) {
            Some(work) => self.suspend(work.targets, work.waiting),
            None => self.end(Outcome::Released, "every batch and gate is done"),
        }
    }

    fn take(&mut self, step: &Step, strategy: &impl Strategy) -> Option<Work> {
        match step {
            Step::Gate(gate) => {
                let waiting = self.pass(gate)?;
                Some(Work { targets: strategy.stand(step, self), waiting, score: None })
            }
            Step::Prepare => {
                self.progress.begin(self.clock.now);
                let work = strategy.prepare(self);
                self.progress.prepared = work.is_none();
                work
            }
            Step::Batch(index) => {
                let work = strategy.batch(*index, self);
                if work.is_none() {
                    let (batches, ready) = (self.rollout.plan.spec().batches.len(), strategy.new_pods().available);
                    self.progress.batches_done += 1;
                    self.note(
                        "BatchAvailable",
                        format!("batch {} of {batches} is available, with {ready} new pods ready", index + 1),
                    );
                }
                work
            }
        }
    }

    /// Runs a gate, and says what it waits for unless it has passed.
    fn pass(&mut self, gate: &Gate) -> Option<Waiting> {
        let (now, id, title) = (self.clock.now, gate.id.clone(), gate.title());
        let started_at = self.progress.gate(&id).map_or(now, |record| record.started_at);
        let promoter = self.progress.promoted.as_ref().map(|act| act.user.clone());
        let waiting = match gate.check {
            _ if promoter.is_some() => None,
            Check::Approval => Some(Waiting::AwaitingApproval { gate: id.clone(), title: title.clone() }),
            Check::Wait(period) => {
                let until = later(started_at, period.get());
                let waiting = Waiting::AwaitingTime { gate: id.clone(), title: title.clone(), period, until };
                (!self.clock.has_reached(until)).then_some(waiting)
            }
        };
        let state = match (&waiting, &promoter) {
            (Some(_), _) => GateState::Waiting,
            (None, Some(_)) => GateState::Skipped,
            (None, None) => GateState::Passed,
        };
        match &waiting {
            Some(_) if self.progress.gate(&id).is_some() => return waiting,
            Some(waiting) => self.note(waiting.reason(), waiting.to_string()),
            None if promoter.is_some() => self.note("GateSkipped", format!("gate {title} skipped")),
            None => self.note("GatePassed", format!("gate {title} passed")),
        }
        let finished_at = waiting.is_none().then_some(now);
        self.progress.gates.retain(|record| record.id != id);
        self.progress.gates.push(GateRecord { id, state, started_at, finished_at, user: promoter });
        waiting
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
