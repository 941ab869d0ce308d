//! Keeping up what every rollout's checks have begun, whether or not the rollout is still going.

use std::sync::Arc;

use super::crash::keep_log;
use crate::{
    checks::{CheckPod, Need, PodPhase, Task},
    progression::{Draft, Situation, turn::Turn},
    rollout::{Phase, Rollout},
    waiting::Waiting,
};

/// The draft has only a record, calls and a time to wake.
pub(in crate::progression) fn tend(situation: &Situation) -> Draft {
    let has_begun = |Rollout { progress, .. }: &&Rollout| {
        progress.runs().next().is_some() || !progress.is_finished() && !progress.gates.is_empty()
    };
    let tend = |rollout: &Rollout| {
        let mut turn = Turn::new(situation, rollout);
        turn.tend_checks();
        turn.clean_up_pods();
        turn.into_draft()
    };
    situation
        .history
        .newest_first()
        .filter(has_begun)
        .map(tend)
        .chain(keep_log(situation))
        .fold(Draft::default(), Draft::and)
}

/// A pod of a rollout before the newest that has not ended.
pub(in crate::progression) fn earlier_pod(situation: &Situation) -> Option<Waiting> {
    let mut runs = situation.history.newest_first().skip(1).flat_map(|rollout| rollout.progress.runs());
    let recorded = runs.find(|run| !run.phase.is_finished() || run.is_running(situation.pods)).map(|run| &run.name);
    // Its rollout may have been pruned while it was stopping.
    let newest = &situation.history.newest()?.id.uid;
    let is_left_over = |pod: &&Arc<CheckPod>| {
        pod.rollout_uid.as_ref().is_some_and(|uid| uid != newest) && !pod.gated && pod.alive && pod.exit_code.is_none()
    };
    let name = recorded.or_else(|| situation.pods.iter().find(is_left_over).map(|pod| &pod.id.name))?;
    Some(Waiting::AwaitingEarlierPod(name.clone()))
}

/// The pods that are a rollout's, or that its deployer made for it.
pub(in crate::progression) fn own_pods<'a>(
    situation: &Situation<'a>,
    rollout: &'a Rollout,
) -> impl Iterator<Item = &'a CheckPod> {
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
    fn tend_checks(&mut self) {
        let (situation, rollout) = (self.situation, self.rollout);
        for gate in rollout.gates() {
            let Some(mut record) = self.progress.gate(&gate.id).cloned() else { continue };
            gate.check.as_kind().tend(&gate.visit(&record), &mut record, &mut self.scope_of(gate));
            self.progress.set_gate(record);
        }
        if let (Some(spec), Some(mut run)) = (&rollout.plan.deployer, self.progress.deployer.clone()) {
            spec.tend(&mut run, situation.deployers, &mut self.scope());
            self.progress.deployer = Some(run);
        }
    }

    fn clean_up_pods(&mut self) {
        if self.progress.runs().next().is_none() {
            return;
        }
        let rollout = self.rollout;
        for pod in own_pods(self.situation, rollout).filter(|pod| !pod.deleting) {
            let id = pod.id.clone();
            if self.must_go(pod) {
                self.scope().call(&format!("{}/delete", id.uid), Task::DeletePod(id));
            } else if pod.owners.is_empty() {
                self.scope()
                    .call(&format!("{}/adopt", id.uid), Task::AdoptPod { pod: id, rollout: rollout.id.clone() });
            }
        }
    }

    fn must_go(&self, pod: &CheckPod) -> bool {
        let progress = &self.progress;
        let is_cancelled = matches!(progress.need_for_checks(), Need::Cancelling | Need::Cancelled);
        let is_over = is_cancelled || progress.phase() == Phase::Complete;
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
}
