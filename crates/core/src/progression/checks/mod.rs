//! Running a rollout's gates, its `during` checks and its deployer. What each kind of gate does is in `gates`.

mod crash;
mod during;
mod upkeep;

pub(super) use self::upkeep::{earlier_pod, own_pods, tend};
use super::turn::{Failure, Turn};
use crate::{
    checks::{DeployerSpec, PodFailure, PodPhase, PodRun},
    gates::{Gate, GateRecord, GateState, Verdict, When},
    milestones::clipped,
    plan::Step,
    rollout::{Act, Outcome},
    waiting::Waiting,
};

impl Turn<'_> {
    /// Runs a gate, and says what it waits for unless it lets the rollout through.
    pub(super) fn pass(&mut self, gate: &Gate) -> Result<Option<Waiting>, Failure> {
        let (kind, is_new) = (gate.check.as_kind(), self.progress.gate(&gate.id).is_none());
        let mut record = self.record_of(gate);
        if self.skip(gate, &mut record) {
            self.progress.set_gate(record);
            return Ok(None);
        }
        let verdict = kind.poll(&gate.visit(&record), &mut record, &mut self.scope_of(gate));
        if let (Verdict::Pending(message, _), true) = (&verdict, is_new) {
            self.note(kind.reason(), message);
        }
        self.accept(gate, record, verdict)
    }

    /// Closes a gate that this rollout is not to run, and says whether it is one.
    fn skip(&mut self, gate: &Gate, record: &mut GateRecord) -> bool {
        let promotion = self.progress.commands.promotion_past(gate.is_enforced()).cloned();
        if gate.when == Some(When::ImageChanged) && self.rollout.members.iter().all(|it| it.has_stable_images) {
            let reason = record.reason.insert("no image has changed".to_owned());
            self.note("GateSkipped", format!("gate {} skipped: {reason}", gate.title()));
        } else if let Some(act) = promotion.filter(|_| gate.can_be_skipped()) {
            let act = Act { time: self.clock.now, ..act };
            self.progress.note_act(&act, "GateSkipped", &format!("gate {} skipped", gate.title()));
            (record.user, record.reason) = (Some(act.user), act.reason);
        } else {
            return false;
        }
        record.close(GateState::Skipped, self.clock.now);
        true
    }

    fn record_of(&self, gate: &Gate) -> GateRecord {
        self.progress.gate(&gate.id).cloned().unwrap_or_else(|| GateRecord::new(&gate.id, self.clock.now))
    }

    fn accept(&mut self, gate: &Gate, mut record: GateRecord, verdict: Verdict) -> Result<Option<Waiting>, Failure> {
        let (now, title) = (self.clock.now, gate.title());
        let result = match verdict {
            Verdict::Pending(message, until) => Ok(Some(Waiting::Gate(gate.wait(message, until)))),
            Verdict::Passed => {
                record.message = None;
                record.close(GateState::Passed, now);
                let answer = record.answer.as_ref().map(|answer| format!(": {answer}")).unwrap_or_default();
                self.note("GatePassed", format!("gate {title} passed{answer}"));
                Ok(None)
            }
            Verdict::Ignored(cause) => {
                record.close(GateState::Ignored, now);
                self.warn("GateIgnored", format!("gate {title} failed, which is ignored: {cause}"));
                record.message = Some(clipped(cause));
                Ok(None)
            }
            Verdict::Failed(cause) => {
                record.close(GateState::Failed, now);
                record.message = Some(clipped(cause.clone()));
                Err(Failure(Outcome::GateFailed, format!("gate {title} failed: {cause}")))
            }
        };
        self.progress.set_gate(record);
        result
    }

    /// Asks for the deployer's pod, and says what it is doing.
    pub(super) fn await_deployer(&mut self) -> Waiting {
        let run = self
            .progress
            .deployer
            .get_or_insert_with(|| PodRun::new(DeployerSpec::pod_name(&self.rollout.id), self.clock.now));
        Waiting::AwaitingDeployer(run.describe(self.situation.pods))
    }

    /// Looks at what runs beside the steps: the deployer, and the `during` checks that have begun.
    pub(super) fn supervise(&mut self, awaited: Option<&Step>) -> Result<(), Failure> {
        match self.progress.deployer.clone() {
            Some(PodRun { phase: PodPhase::Failed, reason, message, .. }) => {
                let is_late = reason == Some(PodFailure::RolloutTimeout);
                let outcome = if is_late { Outcome::RolloutTimeout } else { Outcome::DeployerFailed };
                return Err(Failure(outcome, format!("the deployer failed: {}", message.unwrap_or_default())));
            }
            Some(PodRun { phase: PodPhase::Running | PodPhase::Succeeded, .. }) => self.progress.begin(self.clock.now),
            _ => {}
        }
        self.watch(awaited)
    }
}
