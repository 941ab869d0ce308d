//! What keeps a rollout from going forward besides its gates: windows, a freeze, and the queue under a cap.

use std::time::Duration;

use super::turn::Turn;
use crate::{
    clock::later,
    gates::Place,
    plan::{Part, Step},
    policy,
    waiting::Waiting,
};

/// A timer does not follow a clock that is set, or a machine that sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(600);
/// Nothing tells a rollout in a queue that one ahead of it has had its window close.
const QUEUE_INTERVAL: Duration = Duration::from_secs(30);

impl Turn<'_> {
    /// Why the rollout may not go on with `step`, and the step at which its pods are to stand meanwhile.
    pub(super) fn restraint<'s>(&mut self, step: &'s Step) -> Option<(Waiting, &'s Step)> {
        if self.is_recreating(step) {
            return None;
        }
        // The windows may be newer than the step.
        if self.progress.timers.last_progress.is_some() {
            self.note_entry(step, true);
        }
        let (closure, halt) = (self.closure(step), self.situation.rules.halt(&self.progress.commands));
        let has_set_out = self.progress.has_set_out();
        let standing = if closure.is_none() && has_set_out { step } else { &Step::BETWEEN };
        if let Some(waiting) = halt.or(closure) {
            self.progress.milestones.push_once(self.clock.now, waiting.reason(), waiting.to_string(), false);
            return Some((waiting, standing));
        }
        let is_setting_out = !has_set_out && matches!(step, Step::Prepare(_) | Step::Deployer);
        is_setting_out.then(|| self.queue()).flatten().map(|waiting| (waiting, standing))
    }

    /// Remembers that a step which moves pods is under way, so that a window's closing does not leave it half done.
    pub(super) fn note_entry(&mut self, step: &Step, is_under_way: bool) {
        let has_windows = || self.situation.rules.has_windows(self.situation.live_plan());
        self.progress.is_let_in = is_under_way && moves_pods(step) && has_windows();
    }

    fn closure(&mut self, step: &Step) -> Option<Waiting> {
        let progress = &self.progress;
        let needs_window = match step {
            _ if !progress.has_set_out() && progress.gates.is_empty() => true,
            // A migration belongs with the pods that follow it.
            Step::Gate(gate) if matches!(gate.place, Place::Before | Place::BeforeBatch(_)) => {
                gate.does_work() && progress.gate(&gate.id).is_none()
            }
            Step::Deployer => progress.deployer.is_none(),
            _ => moves_pods(step) && !progress.is_let_in,
        };
        let (situation, now) = (self.situation, self.clock.now);
        let waiting =
            needs_window.then(|| situation.rules.closure(situation.live_plan(), &progress.commands, now))??;
        waiting.until().inspect(|opens| _ = self.clock.has_reached(later(now, LONGEST_SLEEP).min(*opens)));
        Some(waiting)
    }

    /// Its place is stored before it asks for its turn, so that a new leader keeps the order.
    fn queue(&mut self) -> Option<Waiting> {
        let rules = self.situation.rules;
        if !rules.must_queue(&self.progress.commands) {
            return None;
        }
        if self.rollout.progress.queued_at.is_none() {
            self.progress.queued_at = Some(self.clock.now);
            return Some(Waiting::Preparing("joining the queue"));
        }
        let policy::Place { policy, number, cap } = rules.place.clone()?;
        self.clock.has_reached(later(self.clock.now, QUEUE_INTERVAL));
        let is_enforced = rules.coverage.caps().any(|(policy, _)| policy.is_enforced);
        Some(Waiting::Queued { policy, number, cap, is_enforced })
    }

    /// Whether old pods have been stopped, and not all new ones started. Standing there would prolong an outage. Beside
    /// members that roll, that excuses the first batch only.
    fn is_recreating(&self, step: &Step) -> bool {
        let (plan, progress) = (&self.rollout.plan, &self.progress);
        let (wave, batch) = plan.place_of_batch(progress.batches_done as usize);
        let is_stopping = matches!(step, Step::Prepare(_)) && progress.timers.last_progress.is_some();
        let is_down =
            if batch == 0 { plan.wave(wave).any(Part::recreates) } else { plan.wave(wave).all(Part::recreates) };
        is_down && (is_stopping || progress.is_prepared(wave))
    }
}

fn moves_pods(step: &Step) -> bool {
    matches!(step, Step::Prepare(_) | Step::Batch(_) | Step::Switch(_))
}
