//! What is wrong with a pod, in words that follow its name.

use std::time::Duration;

use kube::api::DynamicObject;
use serde_json::Value;
use tranche_core::rollout::clipped;

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(super) fn container_statuses(pod: &Value) -> impl Iterator<Item = &Value> {
    items(&pod["status"]["initContainerStatuses"]).chain(items(&pod["status"]["containerStatuses"]))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn spec_of<'a>(pod: &'a Value, status: &Value) -> &'a Value {
    let mut containers = items(&pod["spec"]["initContainers"]).chain(items(&pod["spec"]["containers"]));
    containers.find(|container| container["name"] == status["name"]).unwrap_or(&Value::Null)
}

/// Trouble that does not pass by itself: a crash loop, or an image that cannot be had.
pub(super) fn failure(pod: &Value) -> Option<String> {
    container_statuses(pod).filter(|status| status["ready"] != true).find_map(|status| {
        let waiting = text(&status["state"]["waiting"]["reason"]);
        if matches!(waiting, "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName") {
            return Some(format!("cannot pull {}", status["image"].as_str().unwrap_or("its image")));
        }
        // A crash loop is also running or just ended for part of the time. One restart is a blip.
        if waiting != "CrashLoopBackOff" && status["restartCount"].as_u64() < Some(2) {
            return None;
        }
        let ends = [&status["state"]["terminated"], &status["lastState"]["terminated"]];
        let end = ends.into_iter().find(|end| end.is_object()).unwrap_or(&Value::Null);
        let (name, spec) = (text(&status["name"]), spec_of(pod, status));
        // The kubelet stops a container with these signals, and its status does not say why it did.
        let probe = ["liveness", "startup"].into_iter().find(|probe| spec[format!("{probe}Probe")].is_object());
        Some(match (end["exitCode"].as_i64(), probe) {
            _ if end["reason"] == "OOMKilled" => format!("keeps running out of memory (container {name}, OOMKilled)"),
            (Some(code @ (0 | 137 | 143)), Some(probe)) => {
                format!("keeps being restarted, probably by its {probe} probe (container {name}, exit code {code})")
            }
            (Some(code), _) => format!("keeps crashing (container {name}, exit code {code})"),
            (None, _) => format!("keeps crashing (container {name})"),
        })
    })
}

/// The scheduler's reason, if it has found no node for the pod.
pub(super) fn unschedulable(pod: &Value) -> Option<&str> {
    let condition = items(&pod["status"]["conditions"]).find(|condition| condition["reason"] == "Unschedulable")?;
    Some(text(&condition["message"]))
}

/// Whether its node has fallen silent. A kubelet says why a pod is not ready, and the node controller does not.
pub(super) fn is_lost(pod: &Value) -> bool {
    let ready = items(&pod["status"]["conditions"]).find(|condition| condition["type"] == "Ready");
    ready.is_some_and(|ready| ready["status"] != "True" && text(&ready["reason"]).is_empty())
}

/// How long a pod was given to stop. It is zero until the pod is told to.
pub(super) fn grace(pod: &DynamicObject) -> Duration {
    // The kubelet's own deletion sets it to 0 a moment before the pod goes.
    let usual = pod.data["spec"]["terminationGracePeriodSeconds"].as_u64().unwrap_or_default();
    Duration::from_secs(pod.metadata.deletion_grace_period_seconds.map_or(0, |given| given.unsigned_abs().max(usual)))
}

/// What keeps a pod from starting, though it may pass.
pub(super) fn obstacle(pod: &Value) -> Option<String> {
    let unscheduled = unschedulable(pod).map(|cause| format!("cannot be scheduled: {cause}"));
    let unstarted = || {
        let mut waits = container_statuses(pod).map(|status| &status["state"]["waiting"]);
        let waiting = waits.find(|waiting| text(&waiting["reason"]).ends_with("Error"))?;
        Some(format!("cannot start: {}", text(&waiting["message"])))
    };
    unscheduled.or_else(unstarted).map(clipped)
}

/// Why a pod is not ready, short of a failure.
pub(super) fn delay(pod: &Value) -> Option<String> {
    let lost = is_lost(pod).then(|| format!("is on node {}, which is not responding", text(&pod["spec"]["nodeName"])));
    lost.or_else(|| obstacle(pod)).or_else(|| probe(pod)).or_else(|| creation(pod))
}

/// The probe that a running container has yet to pass.
fn probe(pod: &Value) -> Option<String> {
    container_statuses(pod).filter(|status| status["ready"] != true && status["state"]["running"].is_object()).find_map(
        |status| {
            let probe = if status["started"] == false { "startup" } else { "readiness" };
            let is_probed = spec_of(pod, status)[format!("{probe}Probe")].is_object();
            is_probed.then(|| format!("is not passing its {probe} probe (container {})", text(&status["name"])))
        },
    )
}

/// The kubelet says no more than this in a pod's status. Its events have the rest.
fn creation(pod: &Value) -> Option<String> {
    let is_creating = container_statuses(pod).any(|status| status["state"]["waiting"]["reason"] == "ContainerCreating");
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
            let pod = json!({"status": {"containerStatuses": [container]}});
            assert_eq!(super::failure(&pod).as_deref(), expected, "{container}");
        }
    }
}
