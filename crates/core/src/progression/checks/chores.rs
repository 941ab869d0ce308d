//! Looking after every rollout's pods, whether or not the rollout is still going.

use std::sync::Arc;

use super::{
    pods::{Terms, is_running},
    variables,
};
use crate::{
    checks::{CheckPod, Task, deployer_pod, gate_pod},
    plan::Check,
    progression::{Decision, Failure, Situation, walk::Turn},
    rollout::{Outcome, Phase, PodPhase, PodRun, Rollout},
    waiting::Waiting,
};

/// Follows, adopts and removes pods. The decision has only a record, calls and a time to wake.
pub(in crate::progression) fn tend(situation: &Situation) -> Decision {
    let mut chores = Decision::default();
    for rollout in situation.history.newest_first().filter(|rollout| rollout.progress.runs().next().is_some()) {
        let mut turn = Turn::new(situation, rollout);
        turn.follow_runs();
        turn.tidy();
        chores = chores.with_chores(turn.into_chores());
    }
    if let Some(newest) =
        situation.history.newest().filter(|it| !it.progress.is_finished() && !it.progress.is_cancelling())
    {
        let mut turn = Turn::new(situation, newest);
        turn.keep_webhook_call();
        chores.calls.extend(turn.calls);
    }
    chores
}

/// A pod of a rollout before the newest that has not ended.
pub(in crate::progression) fn earlier_pod(situation: &Situation) -> Option<Waiting> {
    let mut runs = situation.history.newest_first().skip(1).flat_map(|rollout| rollout.progress.runs());
    let recorded = runs.find(|run| !run.phase.is_finished() || is_running(situation, run)).map(|run| &run.name);
    // Its rollout may have been pruned while it was stopping.
    let newest = &situation.history.newest()?.id.uid;
    let is_left_over = |pod: &&Arc<CheckPod>| {
        pod.rollout_uid.as_ref().is_some_and(|uid| uid != newest) && !pod.gated && pod.alive && pod.exit_code.is_none()
    };
    let name = recorded.or_else(|| situation.pods.iter().find(is_left_over).map(|pod| &pod.id.name))?;
    Some(Waiting::AwaitingEarlierPod(name.clone()))
}

/// The pods that are a rollout's, or that its deployer made for it.
fn own_pods<'a>(situation: &Situation<'a>, rollout: &'a Rollout) -> impl Iterator<Item = &'a CheckPod> {
    let is_helper = |pod: &CheckPod| {
        let is_unclaimed = pod.owners.is_empty() && pod.rollout_uid.is_none() && pod.labelled;
        // A leftover from an earlier rollout of this name is older.
        is_unclaimed && rollout.progress.deployer.is_some() && pod.created >= rollout.created
    };
    let is_own = move |pod: &&CheckPod| {
        pod.owners.contains(&rollout.id.uid) || pod.rollout_uid.as_ref() == Some(&rollout.id.uid) || is_helper(pod)
    };
    situation.pods.iter().map(AsRef::as_ref).filter(|pod| pod.rollout == rollout.id.name && !pod.gone).filter(is_own)
}

impl Turn<'_> {
    fn follow_runs(&mut self) {
        let (situation, rollout) = (self.situation, self.rollout);
        let is_open = |run: &PodRun| run.log_tail.is_none();
        if !self.progress.runs().any(is_open) {
            return;
        }
        let variables = variables(situation, rollout);
        for gate in rollout.gates() {
            let (Check::Pod(spec), Some(mut record)) = (&gate.check, self.progress.gate(&gate.id).cloned()) else {
                continue;
            };
            let Some(run) = &mut record.pod else { continue };
            let name = run.name.clone();
            let terms = Terms {
                manifest: Some(&|| gate_pod(rollout, &gate.id, &name, spec, &variables)),
                to_start: spec.start_timeout(),
                to_finish: (spec.timeout(), record.started_at),
                outlives_rollout: self.progress.reason != Some(Outcome::RolloutCancelled),
            };
            self.follow(run, &terms);
            self.progress.set_gate(record);
        }
        if let (Some(spec), Some(mut run)) = (&rollout.plan.spec().deployer, self.progress.deployer.clone()) {
            let manifest = || deployer_pod(rollout, spec, situation.deployers, &variables);
            let terms = Terms {
                manifest: (spec.external != Some(true)).then_some(&manifest),
                to_start: spec.timeout(),
                to_finish: (spec.deadline(), run.started_at.unwrap_or(self.clock.now)),
                outlives_rollout: false,
            };
            self.follow(&mut run, &terms);
            self.progress.deployer = Some(run);
        }
    }

    fn tidy(&mut self) {
        let rollout = self.rollout;
        for pod in own_pods(self.situation, rollout).filter(|pod| !pod.deleting) {
            let id = pod.id.clone();
            if self.must_go(pod) {
                self.call(&format!("{}/delete", id.uid), Task::DeletePod(id));
            } else if pod.owners.is_empty() {
                self.call(&format!("{}/adopt", id.uid), Task::AdoptPod { pod: id, rollout: rollout.id.clone() });
            }
        }
    }

    fn must_go(&self, pod: &CheckPod) -> bool {
        let progress = &self.progress;
        let is_cancelled = progress.is_cancelling() || progress.reason == Some(Outcome::RolloutCancelled);
        let is_over = is_cancelled || progress.phase == Phase::Complete;
        match progress.runs().find(|run| run.name == pod.id.name) {
            Some(run) if !run.phase.is_finished() => is_cancelled,
            // What remains alive is a sidecar, or was given up on. After an exit code but 0, it is kept to be looked into.
            Some(run) => {
                let is_evidence = run.phase == PodPhase::Failed && pod.exit_code.is_some();
                run.log_tail.is_some() && (is_over || pod.alive && !is_evidence)
            }
            // Ours with no record is an attempt that a later one has replaced.
            None => is_over || pod.rollout_uid.is_some(),
        }
    }

    /// What an aborted rollout waits for, or how it ends. `None` if the deployer had succeeded, and so it goes on.
    pub(in crate::progression) fn cancel(&mut self) -> Option<Result<Waiting, Failure>> {
        let act = self.progress.aborted.clone().filter(|_| self.progress.is_cancelling())?;
        let recorded = self.progress.runs().find(|run| !run.phase.is_finished()).map(|run| run.name.clone());
        let left = recorded.or_else(|| own_pods(self.situation, self.rollout).next().map(|pod| pod.id.name.clone()));
        // A pod on a lost node never goes, and must not keep a bad version up.
        let is_overdue = self.clock.has_lasted(act.time, self.rollout.plan.progress_deadline().get());
        let deployed = self.progress.deployer.as_ref().filter(|run| run.phase == PodPhase::Succeeded);
        let is_only_finishing =
            self.rollout.gates().all(|gate| self.progress.gate(&gate.id).is_some_and(|it| it.state.is_open()));
        match left {
            _ if deployed.is_some() && is_only_finishing => None,
            Some(pod) if !is_overdue => Some(Ok(Waiting::Cancelling(pod))),
            _ => Some(Err(Failure(Outcome::RolloutCancelled, format!("aborted by {}", act.user)))),
        }
    }
}
