//! What is kept of the pods of gates and deployers.

use jiff::Timestamp;
use kube::ResourceExt;
use tranche_core::{
    checks::{
        CONTAINER_ANNOTATION, CheckPod, DEPLOYER_SUFFIX, PodPhase, ROLLOUT_LABEL, ROLLOUT_UID_ANNOTATION,
        SCHEDULING_GATE,
    },
    milestones::clipped,
    rollout::Rollout,
    workload::ObjectId,
};
use tranche_runtime::Record;

use super::{
    pod::{Phase, Pod, State},
    trouble,
};

#[derive(PartialEq)]
pub(crate) struct CheckPodRecord {
    pub(crate) pod: CheckPod,
    /// The container whose exit decides.
    pub(crate) container: String,
}

impl Record<Pod> for CheckPodRecord {
    fn digest(object: &Pod) -> Option<Self> {
        let name = object.name_any();
        let label = object.labels().get(ROLLOUT_LABEL);
        let rollout = label.map(String::as_str).or(name.strip_suffix(DEPLOYER_SUFFIX))?.to_owned();
        Rollout::plan_in(&rollout)?;
        let first = object.spec.containers.first().map(|container| &container.name);
        let container = object.annotations().get(CONTAINER_ANNOTATION).or(first)?;
        let state = object.container_statuses().find(|status| status.name == *container).map(|status| &status.state);
        let (running, ended) = (state.and_then(|it| it.running.as_ref()), state.and_then(|it| it.terminated.as_ref()));
        let (phase, trouble) = outcome(object, state);
        let pod = CheckPod {
            id: ObjectId { name, uid: object.uid()? },
            rollout,
            rollout_uid: object.annotations().get(ROLLOUT_UID_ANNOTATION).cloned(),
            labelled: label.is_some(),
            owners: object.owner_references().iter().map(|owner| owner.uid.clone()).collect(),
            gated: object.spec.scheduling_gates.iter().any(|gate| gate.name == SCHEDULING_GATE),
            phase,
            deleting: object.metadata.deletion_timestamp.is_some(),
            gone: false,
            alive: !object.has_ended(),
            created: object.creation_timestamp()?.0,
            started: running.and_then(|it| it.started_at.get()).or_else(|| ended?.started_at.get()),
            completed: ended.and_then(|it| it.finished_at.get()),
            exit_code: ended.map(|it| it.exit_code),
            trouble,
        };
        Some(Self { pod, container: container.clone() })
    }
}

/// How far the pod has come, and what is wrong with it. `state` is that of the container whose exit decides.
fn outcome(pod: &Pod, state: Option<&State>) -> (PodPhase, Option<String>) {
    let failed = |how: String| (PodPhase::Failed, Some(how));
    let ended = state.and_then(|state| state.terminated.as_ref());
    // A process that is told to stop may well exit 0, and has not done its work.
    if let Some((since, how)) = stop_of(pod).filter(|_| ended.is_some() || pod.has_ended())
        && ended.and_then(|end| end.finished_at.get()).is_none_or(|end| end >= since)
    {
        return failed(how);
    }
    let is_running = state.map_or(pod.status.phase == Phase::Running, |state| state.running.is_some());
    match (ended, pod.status.phase) {
        (Some(end), _) if end.exit_code == 0 => (PodPhase::Succeeded, None),
        (Some(end), _) if end.reason == "OOMKilled" => failed("ran out of memory".to_owned()),
        (Some(end), _) if end.reason == "StartError" => failed(clipped(format!("could not start: {}", end.message))),
        (Some(end), _) => failed(format!("exited with code {}", end.exit_code)),
        (None, Phase::Succeeded) => (PodPhase::Succeeded, None),
        (None, Phase::Failed) => failed("failed before its container ran".to_owned()),
        (None, _) if is_running => (PodPhase::Running, None),
        (None, _) => (PodPhase::Pending, trouble::failure(pod).or_else(|| trouble::obstacle(pod))),
    }
}

/// When and how the pod was told to stop, if it was.
fn stop_of(object: &Pod) -> Option<(Timestamp, String)> {
    if let Some(condition) = object.true_condition("DisruptionTarget") {
        let since = condition.last_transition_time.get().unwrap_or_default();
        return Some((since, format!("was evicted ({})", condition.reason)));
    }
    if let Some(reason) = &object.status.reason {
        return Some((Timestamp::UNIX_EPOCH, clipped(format!("was stopped ({reason}): {}", object.status.message))));
    }
    let grace = jiff::SignedDuration::from_secs(object.metadata.deletion_grace_period_seconds.unwrap_or_default());
    let since = object.metadata.deletion_timestamp.as_ref()?.0.checked_sub(grace).ok()?;
    Some((since, "was deleted before it finished".to_owned()))
}

impl CheckPodRecord {
    /// A result stands once it has been seen. Times are in whole seconds, too coarse to tell it from a later deletion.
    pub(crate) fn after(&self, earlier: Option<CheckPod>) -> CheckPod {
        match earlier.filter(|earlier| earlier.phase.is_finished()) {
            Some(CheckPod { phase, trouble, exit_code, completed, .. }) => {
                CheckPod { phase, trouble, exit_code, completed, ..self.pod.clone() }
            }
            None => self.pod.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_named_container_exiting_0_by_itself_is_a_success() {
        let exited = |code: i32| json!({"terminated": {"exitCode": code, "finishedAt": "2030-01-01T00:00:10Z"}});
        let running = json!({"running": {}});
        // With a grace period of 10 s, these were asked for before and after the exit.
        let (early, late) = (Some("2030-01-01T00:00:15Z"), Some("2030-01-01T00:00:25Z"));
        for (state, sidecar, deleted, expected) in [
            (exited(0), &running, None, PodPhase::Succeeded),
            (exited(0), &exited(1), None, PodPhase::Succeeded),
            (exited(0), &running, late, PodPhase::Succeeded),
            (exited(0), &running, early, PodPhase::Failed),
            (exited(3), &exited(0), None, PodPhase::Failed),
            (running.clone(), &exited(0), None, PodPhase::Running),
            (running.clone(), &running, early, PodPhase::Running),
            (json!({"waiting": {}}), &running, None, PodPhase::Pending),
        ] {
            let pod = json!({
                "metadata": {
                    "name": "web-2-deploy", "uid": "a", "creationTimestamp": "2030-01-01T00:00:00Z",
                    "deletionTimestamp": deleted, "deletionGracePeriodSeconds": 10,
                    "annotations": {CONTAINER_ANNOTATION: "main"},
                },
                "status": {
                    "phase": "Running",
                    "containerStatuses": [{"name": "proxy", "state": sidecar}, {"name": "main", "state": state}],
                },
            });
            let record = CheckPodRecord::digest(&serde_json::from_value(pod.clone()).unwrap()).unwrap();
            assert_eq!(record.pod.phase, expected, "{pod}");
        }
    }
}
