//! What is kept of each pod: that it is alive, and what is wrong with it.

use kube::{ResourceExt, api::DynamicObject};
use serde_json::Value;
use tranche_core::goal::ObjectId;
use tranche_runtime::Record;

use super::records::controller;

#[derive(PartialEq)]
pub(crate) struct PodRecord {
    pub(crate) uid: String,
    pub(crate) set: ObjectId,
    pub(super) failure: Option<String>,
}

impl Record for PodRecord {
    fn digest(pod: &DynamicObject) -> Option<Self> {
        let set = controller(pod).filter(|owner| owner.kind == "ReplicaSet")?;
        let status = &pod.data["status"];
        if status["phase"] == "Succeeded" || status["phase"] == "Failed" {
            return None;
        }
        let containers =
            ["initContainerStatuses", "containerStatuses"].into_iter().filter_map(|list| status[list].as_array());
        let failure = containers.flatten().find_map(failure).filter(|_| pod.metadata.deletion_timestamp.is_none());
        Some(Self {
            uid: pod.uid()?,
            set: ObjectId { name: set.name.clone(), uid: set.uid.clone() },
            failure: failure.map(|failure| format!("{} {failure}", pod.name_any())),
        })
    }

    fn parents(&self) -> Vec<String> {
        vec![self.set.name.clone()]
    }
}

/// What keeps a container from running, if it is crashing or cannot get its image.
fn failure(container: &Value) -> Option<String> {
    if container["ready"] == true {
        return None;
    }
    let waiting = container["state"]["waiting"]["reason"].as_str().unwrap_or_default();
    if matches!(waiting, "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName") {
        return Some(format!("cannot pull {}", container["image"].as_str().unwrap_or("its image")));
    }
    // A crash loop is also running or just ended for part of the time. One restart is a blip.
    let is_looping = waiting == "CrashLoopBackOff" || container["restartCount"].as_u64() >= Some(2);
    let ends = [&container["state"]["terminated"], &container["lastState"]["terminated"]];
    let code = ends.into_iter().find_map(|end| end["exitCode"].as_i64());
    let name = container["name"].as_str().unwrap_or_default();
    is_looping.then(|| match code {
        Some(code) => format!("keeps crashing (container {name}, exit code {code})"),
        None => format!("keeps crashing (container {name})"),
    })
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
            assert_eq!(super::failure(&container).as_deref(), expected, "{container}");
        }
    }
}
