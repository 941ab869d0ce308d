//! The steps that a rollout takes, and where it is among them.

use jiff::Timestamp;

use super::{Cause, Phase, Progress, Rollout, TrafficStage};
use crate::{
    checks::PodPhase,
    gates::{Gate, GateRecord, Place},
    plan::{BatchGoal, Part, Step},
};

impl Rollout {
    /// A first install has nothing to go slowly from, so it has one batch, and only the gates that say so.
    fn steps(&self) -> impl Iterator<Item = &Step> {
        let is_for_install = |step: &Step| match step {
            Step::Gate(gate) => gate.runs_in_install(),
            Step::Prepare(_) | Step::Batch(0) => true,
            Step::Batch(_) | Step::Switch(_) | Step::Deployer | Step::Verdict(_) => false,
        };
        let steps = if self.is_gated() { &*self.plan.steps } else { &[] };
        steps.iter().filter(move |step| self.cause != Cause::Install || is_for_install(step))
    }

    /// The gates that it runs, `during` checks included.
    pub fn gates(&self) -> impl Iterator<Item = &Gate> {
        self.steps().filter_map(Step::gate)
    }

    /// How many of its batches come before one of its gates.
    pub fn batches_before(&self, gate: &Gate) -> usize {
        if self.cause == Cause::Install { gate.batches_before.min(1) } else { gate.batches_before }
    }

    pub(crate) fn during(&self) -> impl Iterator<Item = &Gate> {
        self.gates().filter(|gate| gate.place == Place::During)
    }

    /// The members whose Services switch to the new pods, each with how many batches come before that.
    pub fn switches(&self) -> impl Iterator<Item = (&Part, usize)> {
        let waves = self.steps().filter_map(|step| if let Step::Switch(wave) = step { Some(*wave) } else { None });
        let parts = waves
            .flat_map(move |wave| self.plan.wave(wave).map(move |part| (part, (wave + 1) * self.plan.batch_count())));
        parts.filter(|(part, _)| part.switches())
    }

    /// Whether a switch comes between a gate and the batch before it.
    pub fn follows_switch(&self, gate: &Gate) -> bool {
        let before = self.steps().take_while(|step| step.gate().is_none_or(|other| other.id != gate.id));
        matches!(before.filter(|step| matches!(step, Step::Batch(_) | Step::Switch(_))).last(), Some(Step::Switch(_)))
    }

    /// When it fails for lack of progress, while that clock runs.
    pub fn deadline(&self) -> Option<Timestamp> {
        let is_running = self.is_gated() && !self.progress.is_finished() && !self.lacks_data();
        let mark = self.progress.timers.last_progress.filter(|_| is_running)?;
        mark.time.checked_add(self.plan.progress_deadline.get()).ok()
    }

    /// Whether the latest reading of a `during` check gave no number.
    fn lacks_data(&self) -> bool {
        self.during().any(|gate| self.progress.gate(&gate.id).is_some_and(GateRecord::lacks_data))
    }

    /// The new pods that there are after each batch, over the members of its wave, at their last recorded sizes.
    pub fn batch_totals(&self) -> Vec<u32> {
        let moving = self.plan.members.iter().zip(&self.progress.counts).filter(|(it, _)| it.waves_before.is_some());
        let goals = Vec::from_iter(moving.map(|(part, it)| (part, it.size, part.goals(it.size, it.has_surge))));
        let total = |done: usize| {
            let new = |(part, size, goals): &(&Part, u32, Vec<BatchGoal>)| match part.batches_among(done) {
                _ if self.cause == Cause::Install => *size,
                own => own.checked_sub(1).map_or(0, |last| goals[last].new),
            };
            let wave = self.plan.place_of_batch(done - 1).0;
            goals.iter().filter(|(part, ..)| part.waves_before == Some(wave)).map(new).fold(0, u32::saturating_add)
        };
        let batches = self.steps().filter(|step| matches!(step, Step::Batch(_)) && !goals.is_empty()).count();
        (1..=batches).map(total).collect()
    }

    /// The first step that `progress` has not done. `None` past the last, which is to close the `during` checks.
    pub(crate) fn next_step(&self, progress: &Progress) -> Option<&Step> {
        let undone = self.steps().find(|step| match step {
            Step::Gate(gate) => !progress.is_past(gate),
            Step::Prepare(wave) => !progress.is_prepared(*wave),
            Step::Batch(index) => *index >= progress.batches_done as usize,
            Step::Switch(wave) => self.is_on_top(*wave, progress),
            Step::Deployer => progress.deployer.as_ref().is_none_or(|run| run.phase != PodPhase::Succeeded),
            Step::Verdict(gate) => {
                !progress.is_past(gate) && !progress.gate(&gate.id).is_some_and(|record| gate.is_satisfied(record))
            }
        });
        undone.or_else(|| self.steps().find(|step| matches!(step, Step::Verdict(gate) if !progress.is_past(gate))))
    }

    /// Whether a gate is yet to pass that only an override would skip.
    pub(crate) fn has_enforced_gate_ahead(&self) -> bool {
        self.gates().any(|gate| gate.is_enforced() && gate.can_be_skipped() && !self.progress.is_past(gate))
    }

    /// Whether any of a wave's new pods run on top, and have yet to be switched to.
    pub(crate) fn is_on_top(&self, wave: usize, progress: &Progress) -> bool {
        self.plan.wave(wave).any(|part| progress.traffic_of(&part.workload) == Some(TrafficStage::OnTop))
    }

    /// Whether it has gone as far as a deployer's first `asks` requests, checks on the way included.
    pub fn has_paced(&self, asks: usize) -> bool {
        let is_at_check = matches!(self.next_step(&self.progress), Some(Step::Verdict(gate)) if gate.batches_before <= asks)
            || self.lacks_data() && !self.progress.is_finished();
        self.progress.batches_done as usize >= asks && !is_at_check && self.progress.phase() != Phase::Failed
    }
}
