//! What is wrong with a pod, in words that follow its name.

use std::time::Duration;

use tranche_core::milestones::clipped;

use super::pod::{ContainerStatus, Pod, Probe};

fn is_probed(pod: &Pod, status: &ContainerStatus, probe: Probe) -> bool {
    pod.container(&status.name).is_some_and(|container| container.has(probe))
}

/// Trouble that does not pass by itself: a crash loop, or an image that cannot be had.
pub(super) fn failure(pod: &Pod) -> Option<String> {
    pod.container_statuses().filter(|status| !status.ready).find_map(|status| {
        let waiting = status.state.waiting_reason();
        if matches!(waiting, "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName") {
            return Some(format!("cannot pull {}", status.image.as_deref().unwrap_or("its image")));
        }
        keeps_crashing(status).then(|| crash_loop(pod, status))
    })
}

/// A crash loop is also running or just ended for part of the time. One restart is a blip.
fn keeps_crashing(status: &ContainerStatus) -> bool {
    !status.ready && (status.state.waiting_reason() == "CrashLoopBackOff" || status.restart_count >= 2)
}

/// The name of a container that keeps crashing, and whether it has been started again since it last did.
pub(crate) fn crashed(pod: &Pod) -> Option<(&str, bool)> {
    let status = pod.container_statuses().find(|status| keeps_crashing(status))?;
    Some((&status.name, status.state.running.is_some()))
}

fn crash_loop(pod: &Pod, status: &ContainerStatus) -> String {
    let name = &status.name;
    let Some(end) = status.state.terminated.as_ref().or(status.last_state.terminated.as_ref()) else {
        return format!("keeps crashing (container {name})");
    };
    let probe = [Probe::Liveness, Probe::Startup].into_iter().find(|probe| is_probed(pod, status, *probe));
    match (end.exit_code, probe) {
        _ if end.reason == "OOMKilled" => format!("keeps running out of memory (container {name}, OOMKilled)"),
        // The kubelet stops a container with these signals, and its status does not say why it did.
        (code @ (0 | 137 | 143), Some(probe)) => {
            format!("keeps being restarted, probably by its {probe} probe (container {name}, exit code {code})")
        }
        (code, _) => format!("keeps crashing (container {name}, exit code {code})"),
    }
}

/// The scheduler's reason, if it has found no node for the pod.
pub(super) fn unschedulable(pod: &Pod) -> Option<&str> {
    let condition = pod.status.conditions.iter().find(|condition| condition.reason == "Unschedulable")?;
    Some(&condition.message)
}

/// Whether its node has fallen silent. A kubelet says why a pod is not ready, and the node controller does not.
pub(super) fn is_lost(pod: &Pod) -> bool {
    let ready = pod.status.conditions.iter().find(|condition| condition.kind == "Ready");
    ready.is_some_and(|ready| !ready.is_true() && ready.reason.is_empty())
}

/// How long a pod was given to stop. It is zero until the pod is told to.
pub(super) fn grace(pod: &Pod) -> Duration {
    // The kubelet's own deletion sets it to 0 a moment before the pod goes.
    let usual = u64::try_from(pod.spec.termination_grace_period_seconds).unwrap_or_default();
    Duration::from_secs(pod.metadata.deletion_grace_period_seconds.map_or(0, |given| given.unsigned_abs().max(usual)))
}

/// What keeps a pod from starting, though it may pass.
pub(super) fn obstacle(pod: &Pod) -> Option<String> {
    let unscheduled = unschedulable(pod).map(|cause| format!("cannot be scheduled: {cause}"));
    let unstarted = || {
        let mut waits = pod.container_statuses().filter_map(|status| status.state.waiting.as_ref());
        let waiting = waits.find(|waiting| waiting.reason.ends_with("Error"))?;
        Some(format!("cannot start: {}", waiting.message))
    };
    unscheduled.or_else(unstarted).map(clipped)
}

/// Why a pod is not ready, short of a failure.
pub(super) fn delay(pod: &Pod) -> Option<String> {
    let lost = is_lost(pod).then(|| format!("is on node {}, which is not responding", pod.spec.node_name));
    lost.or_else(|| obstacle(pod)).or_else(|| probe(pod)).or_else(|| creation(pod))
}

/// The probe that a running container has yet to pass.
fn probe(pod: &Pod) -> Option<String> {
    pod.container_statuses().filter(|status| !status.ready && status.state.running.is_some()).find_map(|status| {
        let probe = if status.started == Some(false) { Probe::Startup } else { Probe::Readiness };
        is_probed(pod, status, probe).then(|| format!("is not passing its {probe} probe (container {})", status.name))
    })
}

/// The kubelet says no more than this in a pod's status. Its events have the rest.
fn creation(pod: &Pod) -> Option<String> {
    let is_creating = pod.container_statuses().any(|status| status.state.waiting_reason() == "ContainerCreating");
    is_creating.then(|| "is being created: pulling its image, or waiting for a volume or the network".to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn only_lasting_trouble_is_a_failure() {
        let crashed = json!({"terminated": {"exitCode": 3}});
        let crashing = Some("keeps crashing (container web, exit code 3)");
        for (state, restarts, ready, expected) in [
            (json!({"waiting": {"reason": "ContainerCreating"}}), 0, false, None),
            (json!({"waiting": {"reason": "ErrImagePull"}}), 0, false, Some("cannot pull web:v2")),
            (json!({"waiting": {"reason": "CrashLoopBackOff"}}), 1, false, crashing),
            (json!({"running": {}}), 1, false, None),
            (json!({"running": {}}), 2, false, crashing),
            (json!({"running": {}}), 5, true, None),
        ] {
            let container = json!({
                "name": "web", "image": "web:v2", "state": state, "lastState": crashed, "restartCount": restarts, "ready": ready,
            });
            let pod = serde_json::from_value(json!({"status": {"containerStatuses": [container]}})).unwrap();
            assert_eq!(super::failure(&pod).as_deref(), expected, "{container}");
        }
    }
}
