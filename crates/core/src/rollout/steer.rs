//! The commands that change a rollout's record. Progression acts on the record afterwards.

use super::{Act, GateState, Outcome, Phase, Progress, Rollout};
use crate::plan::{Check, Gate};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Pause,
    Resume,
    /// Holds a gate's id, or a name that only one gate has.
    Approve(String),
    Promote,
    Abort,
}

/// Why a command cannot be carried out.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("rollout {0} is already {1}")]
    Finished(String, Phase),
    #[error("rollout {0} is an adoption or a rollback, which has no batches or gates to steer")]
    Ungated(String),
    #[error("rollout {0} is past its last gate; `tranche undo` takes it back")]
    PastLastGate(String),
    #[error("the plan has `paused: true`, which only a change to the plan lifts")]
    PlanPaused,
    #[error("rollout {rollout} has no gate {gate:?}; its approval gates are: {known}")]
    NoSuchGate { rollout: String, gate: String, known: String },
    #[error("several gates are named {0:?}; give the gate's id")]
    AmbiguousGate(String),
    #[error("gate {0} is not an approval; `tranche promote` skips it")]
    NotAnApproval(String),
    #[error("the rollout has not reached gate {0}, and an approval cannot be given ahead")]
    GateNotReached(String),
    #[error("rollout {0} is not the plan's newest, which is {1}")]
    NotNewest(String, String),
    #[error("the workload's template has not failed or been undone, so there is nothing to retry")]
    NothingToRetry,
    #[error("rollout {0} has not been taken back yet; wait for that, or `tranche abort` it if it is held")]
    NotTakenBack(String),
    #[error("no earlier successful revision is on record")]
    NothingToUndo,
    #[error("no rollout {0} is on record; `tranche history` lists them")]
    NoSuchRevision(u32),
    #[error("rollout {0} did not succeed, so it cannot be returned to")]
    NeverSucceeded(String),
    #[error("this is for a plan that works in place; for a pair, write a plan that leads to the version wanted")]
    IsPair,
    #[error("the workload is between two versions; say which to keep, stable or new")]
    KeepWhich,
    #[error("{0}")]
    NotNow(String),
}

impl Rollout {
    /// The record after `command`. `is_plan_paused` is the live plan's `paused`.
    pub fn steer(&self, command: &Command, act: Act, is_plan_paused: bool) -> Result<Progress, Refusal> {
        let mut progress = self.progress.clone();
        let (now, user) = (act.time, act.user.clone());
        match command {
            Command::Approve(gate) => self.approve(&mut progress, gate, &act)?,
            Command::Abort => self.abort(&mut progress, act)?,
            Command::Pause => {
                self.check_in_flight()?;
                if progress.paused.is_none() {
                    progress.paused = Some(act);
                    progress.stop_clocks();
                    progress.note(now, "Paused", format!("paused by {user}"));
                }
            }
            Command::Resume => {
                self.check_in_flight()?;
                if progress.paused.take().is_some() {
                    progress.note(now, "Resumed", format!("resumed by {user}"));
                } else if is_plan_paused {
                    return Err(Refusal::PlanPaused);
                }
            }
            Command::Promote => {
                self.check_in_flight()?;
                if progress.promoted.is_none() {
                    let reason = act.reason.as_deref().unwrap_or_default();
                    progress.note(now, "Promoted", format!("promoted by {user}: {reason}"));
                    progress.promoted = Some(act);
                }
            }
        }
        Ok(progress)
    }

    fn check_in_flight(&self) -> Result<(), Refusal> {
        if self.progress.is_finished() {
            return Err(Refusal::Finished(self.id.name.clone(), self.progress.phase));
        }
        if !self.is_gated() {
            return Err(Refusal::Ungated(self.id.name.clone()));
        }
        Ok(())
    }

    fn abort(&self, progress: &mut Progress, act: Act) -> Result<(), Refusal> {
        let message = format!("aborted by {}", act.user);
        if progress.reason.is_some_and(Outcome::condemns) {
            if progress.aborted.is_none() {
                // It may have been left standing by `onFailure: Hold`.
                progress.settled = false;
                progress.note(act.time, "Aborted", message);
                progress.aborted = Some(act);
            }
            return Ok(());
        }
        self.check_in_flight()?;
        if self.next_step(progress).is_none() {
            return Err(Refusal::PastLastGate(self.id.name.clone()));
        }
        progress.finish(act.time, Outcome::Aborted, message);
        progress.aborted = Some(act);
        Ok(())
    }

    fn approve(&self, progress: &mut Progress, wanted: &str, act: &Act) -> Result<(), Refusal> {
        let gate = self.find_gate(wanted)?;
        if gate.check != Check::Approval {
            return Err(Refusal::NotAnApproval(gate.title()));
        }
        let record = progress.gates.iter_mut().find(|record| record.id == gate.id);
        let is_repeat = record.as_ref().is_some_and(|record| record.state != GateState::Waiting);
        if is_repeat && self.progress.phase != Phase::Failed {
            return Ok(());
        }
        self.check_in_flight()?;
        let record = record.ok_or_else(|| Refusal::GateNotReached(gate.title()))?;
        record.state = GateState::Passed;
        record.finished_at = Some(act.time);
        record.user = Some(act.user.clone());
        progress.note(act.time, "GatePassed", format!("gate {} approved by {}", gate.title(), act.user));
        Ok(())
    }

    fn find_gate(&self, wanted: &str) -> Result<Gate, Refusal> {
        if let Some(gate) = self.plan.gates().find(|gate| gate.id == wanted) {
            return Ok(gate);
        }
        let mut named = self.plan.gates().filter(|gate| gate.name.as_deref() == Some(wanted));
        match (named.next(), named.next()) {
            (Some(gate), None) => Ok(gate),
            (Some(_), Some(_)) => Err(Refusal::AmbiguousGate(wanted.to_owned())),
            (None, _) => {
                let approvals = self.plan.gates().filter(|gate| gate.check == Check::Approval);
                let known: Vec<String> = approvals.map(|gate| gate.title()).collect();
                let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                Err(Refusal::NoSuchGate { rollout: self.id.name.clone(), gate: wanted.to_owned(), known })
            }
        }
    }
}
