//! The commands that change a rollout's record. Progression acts on the record afterwards.

use super::{Act, Cause, Outcome, Phase, Progress, Rollout};
use crate::{
    checks::{PodPhase, PodRun},
    fields::{Amount, limits::MAX_BATCHES},
    gates::Gate,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Pause,
    Resume,
    /// Holds a gate's id, or a name that only one gate has.
    Approve(String),
    Promote,
    /// A promotion by someone who may also skip what is enforced.
    Override,
    Abort,
    /// A deployer asks to go this far.
    Deploy(Amount),
}

/// Why a command cannot be carried out.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("rollout {0} is already {1}")]
    Finished(String, Phase),
    #[error("rollout {0} is an adoption, a rollback or a restart, which has no batches or gates to steer")]
    Ungated(String),
    #[error("rollout {0} is past its last gate; `tranche undo` takes it back")]
    PastLastGate(String),
    #[error("the plan has `paused: true`, which only a change to the plan lifts")]
    PlanPaused,
    #[error("rollout {rollout} has no gate {gate:?}; its gates are: {known}")]
    NoSuchGate { rollout: String, gate: String, known: String },
    #[error("several gates are named {0:?}; give the gate's id")]
    AmbiguousGate(String),
    #[error("gate {0} is not an approval, and passes by itself; `tranche promote` skips waits and metrics")]
    NotAnApproval(String),
    #[error("the rollout has not reached gate {0}, and an approval cannot be given ahead")]
    GateNotReached(String),
    #[error("{0}")]
    NotAnApprover(String),
    #[error("rollout {0} is not the plan's newest, which is {1}")]
    NotNewest(String, String),
    #[error(
        "the workload's template has not failed or been undone, so there is nothing to retry; release a version instead"
    )]
    NothingToRetry,
    #[error("rollout {0} has not been taken back yet; wait for that, or `tranche abort` it if it is held")]
    NotTakenBack(String),
    #[error("no earlier successful revision is on record")]
    NothingToUndo,
    #[error("no rollout {0} is on record; `tranche history` lists them")]
    NoSuchRevision(u32),
    #[error(
        "rollout {0} never became the stable version, so it cannot be returned to; `tranche history` shows those that did"
    )]
    NeverSucceeded(String),
    #[error("this is for a plan that works in place; for a pair, write a plan that leads to the version wanted")]
    IsPair,
    #[error(
        "the workload is between two versions: its template, or a ConfigMap, is not as in the last success; say which to keep, with `--keep stable` or `--keep new`"
    )]
    KeepWhich,
    #[error("rollout {0} is under way; wait for it to end, or `tranche abort` it")]
    UnderWay(String),
    #[error("rollout {0} has no deployer that is running")]
    NoDeployer(String),
    #[error("rollout {0} is being cancelled")]
    Cancelling(String),
    #[error("{0}")]
    NotNow(String),
}

impl Rollout {
    /// The record after `command`. `is_plan_paused` is the live plan's `paused`.
    pub fn steer(&self, command: &Command, act: Act, is_plan_paused: bool) -> Result<Progress, Refusal> {
        let mut progress = self.progress.clone();
        match command {
            Command::Approve(gate) => self.approve(&mut progress, gate, &act)?,
            Command::Abort => self.abort(&mut progress, act)?,
            Command::Deploy(until) => self.ask(&mut progress, *until, &act)?,
            Command::Pause => {
                self.check_in_flight()?;
                if progress.commands.paused.is_none() {
                    progress.note_act(&act, "Paused", "paused");
                    progress.commands.paused = Some(act);
                    progress.timers.stop();
                }
            }
            Command::Resume => {
                self.check_in_flight()?;
                if progress.commands.paused.take().is_some() {
                    progress.note_act(&act, "Resumed", "resumed");
                } else if is_plan_paused {
                    return Err(Refusal::PlanPaused);
                }
            }
            Command::Override => {
                self.check_in_flight()?;
                progress.note_act(&act, "Overridden", "promoted past what is enforced");
                progress.commands.promoted.get_or_insert_with(|| act.clone());
                progress.commands.overridden = Some(act);
            }
            Command::Promote => {
                self.check_in_flight()?;
                if progress.commands.promoted.is_none() {
                    progress.note_act(&act, "Promoted", "promoted");
                    progress.commands.promoted = Some(act);
                }
            }
        }
        Ok(progress)
    }

    pub(super) fn check_in_flight(&self) -> Result<(), Refusal> {
        if self.progress.is_finished() {
            return Err(Refusal::Finished(self.id.name.clone(), self.progress.phase()));
        }
        if !self.is_gated() {
            return Err(Refusal::Ungated(self.id.name.clone()));
        }
        if self.progress.is_cancelling() {
            return Err(Refusal::Cancelling(self.id.name.clone()));
        }
        Ok(())
    }

    /// Asking for no more than before changes nothing, so a call can be repeated.
    fn ask(&self, progress: &mut Progress, until: Amount, act: &Act) -> Result<(), Refusal> {
        self.check_in_flight()?;
        let is_running = progress.deployer.as_ref().is_some_and(|run| !run.phase.is_finished());
        let size = progress.counts.iter().map(|counts| counts.size).max().filter(|_| is_running);
        let size = size.ok_or_else(|| Refusal::NoDeployer(self.id.name.clone()))?;
        // 95% of 10 pods is all of them too, but only 100% is meant to leave no old pod.
        let until = if matches!(until, Amount::Count(count) if count >= size) { Amount::ALL } else { until };
        let covers = |last: &Amount| *last == Amount::ALL || until != Amount::ALL && last.of(size) >= until.of(size);
        if progress.asked.last().is_some_and(covers) {
            return Ok(());
        }
        if progress.asked.len() + 1 >= MAX_BATCHES && until != Amount::ALL {
            return Err(Refusal::NotNow(format!("a rollout has at most {MAX_BATCHES} batches, so ask for 100% now")));
        }
        progress.asked.push(until);
        progress.milestones.note(act.time, "DeployerAsked", format!("the deployer asked to go to {until}"));
        Ok(())
    }

    fn abort(&self, progress: &mut Progress, act: Act) -> Result<(), Refusal> {
        if progress.outcome().is_some_and(Outcome::condemns) {
            if progress.commands.aborted.is_none() {
                // It may have been left standing by `onFailure: Hold`.
                progress.set_settled(false);
                progress.note_act(&act, "Aborted", "aborted");
                progress.commands.aborted = Some(act);
            }
            return Ok(());
        }
        if progress.is_cancelling() {
            return Ok(());
        }
        self.check_in_flight()?;
        if self.next_step(progress).is_none() {
            return Err(Refusal::PastLastGate(self.id.name.clone()));
        }
        let has_deployer = self.plan.deployer.is_some() && self.cause != Cause::Install;
        let is_pod_running = progress.runs().any(|run| !run.phase.is_finished());
        // Too late to cancel the deployer, but what comes after it can still be aborted.
        let is_deployed = progress.deployer.as_ref().is_some_and(|run| run.phase == PodPhase::Succeeded);
        progress.commands.aborted = Some(act.clone());
        if is_pod_running || has_deployer && !is_deployed {
            progress.note_act(&act, "Aborted", "aborted");
        } else {
            progress.finish(act.time, Outcome::Aborted, format!("aborted {}", act.credit()));
        }
        Ok(())
    }

    /// The pod of a gate, of `deployer`, or with nothing `wanted`, the last one asked for.
    pub fn find_run(&self, wanted: &str) -> Result<&PodRun, Refusal> {
        let progress = &self.progress;
        let run = match wanted {
            "" => progress.runs().max_by_key(|run| run.requested_at),
            "deployer" if self.plan.deployer.is_some() => progress.deployer.as_ref(),
            _ => progress.gate(&self.find_gate(wanted)?.id).and_then(|record| record.pod.as_ref()),
        };
        let place = if wanted.is_empty() { String::new() } else { format!(" for {wanted}") };
        run.ok_or_else(|| {
            Refusal::NotNow(format!("rollout {} has run no pod of a gate or a deployer{place}", self.id.name))
        })
    }

    pub(super) fn find_gate(&self, wanted: &str) -> Result<&Gate, Refusal> {
        if let Some(gate) = self.gates().find(|gate| gate.id == wanted) {
            return Ok(gate);
        }
        let mut named = self.gates().filter(|gate| gate.name.as_deref() == Some(wanted));
        match (named.next(), named.next()) {
            (Some(gate), None) => Ok(gate),
            (Some(_), Some(_)) => Err(Refusal::AmbiguousGate(wanted.to_owned())),
            (None, _) => {
                let known: Vec<String> = self.gates().map(Gate::title).collect();
                let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                Err(Refusal::NoSuchGate { rollout: self.id.name.clone(), gate: wanted.to_owned(), known })
            }
        }
    }
}
