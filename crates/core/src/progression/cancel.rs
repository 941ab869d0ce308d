//! Seeing an accepted abort through, whatever else keeps its rollout from moving.

use super::{
    Draft, Situation,
    checks::own_pods,
    turn::{Failure, Turn},
};
use crate::{
    checks::PodPhase,
    rollout::{Act, Outcome, Rollout},
    waiting::Waiting,
};

/// `draft` is the strategy's. One that finds its workload missing, paused or unfit stands still, abort or not.
pub(super) fn see_through(situation: &Situation, rollout: &Rollout, draft: Draft) -> Draft {
    if draft.record.is_some() {
        return draft;
    }
    let mut turn = Turn::new(situation, rollout);
    match turn.cancel() {
        Some(Ok(_)) => draft.and(Draft { wake: turn.clock.wake, ..Draft::default() }),
        Some(Err(Failure(outcome, message))) => turn.end(outcome, message),
        // The deployer got in first. That counts only while the rest can be carried out, since nobody can resume it now.
        None if draft.waiting.as_ref().is_some_and(Waiting::is_movement) => draft,
        None => {
            let credit = rollout.progress.commands.aborted.as_ref().map(Act::credit).unwrap_or_default();
            turn.end(Outcome::RolloutCancelled, format!("aborted {credit}"))
        }
    }
}

impl Turn<'_> {
    /// What an aborted rollout waits for, or how it ends. `None` if the deployer had succeeded, and so it goes on.
    pub(super) fn cancel(&mut self) -> Option<Result<Waiting, Failure>> {
        let act = self.progress.commands.aborted.clone().filter(|_| self.progress.is_cancelling())?;
        let recorded = self.progress.runs().find(|run| !run.phase.is_finished()).map(|run| run.name.clone());
        let left = recorded.or_else(|| own_pods(self.situation, self.rollout).next().map(|pod| pod.id.name.clone()));
        // A pod on a lost node never goes, and must not keep a bad version up.
        let is_overdue = self.clock.has_lasted(act.time, self.rollout.plan.progress_deadline.get());
        let deployed = self.progress.deployer.as_ref().filter(|run| run.phase == PodPhase::Succeeded);
        let is_only_finishing = self.rollout.gates().all(|gate| self.progress.is_past(gate));
        match left {
            _ if deployed.is_some() && is_only_finishing => None,
            Some(pod) if !is_overdue => Some(Ok(Waiting::Cancelling(pod))),
            _ => Some(Err(Failure(Outcome::RolloutCancelled, format!("aborted {}", act.credit())))),
        }
    }
}
