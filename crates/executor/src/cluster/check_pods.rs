//! What is kept of the pods of gates and deployers.

use jiff::Timestamp;
use kube::{ResourceExt, api::DynamicObject};
use serde_json::Value;
use tranche_core::{
    checks::{CONTAINER_ANNOTATION, CheckPod, DEPLOYER_SUFFIX, ROLLOUT_LABEL, ROLLOUT_UID_ANNOTATION, SCHEDULING_GATE},
    goal::ObjectId,
    rollout::{PodPhase, Rollout, clipped},
};
use tranche_runtime::Record;

use super::trouble::{self, container_statuses, items};

#[derive(PartialEq)]
pub(crate) struct CheckPodRecord {
    pub(crate) pod: CheckPod,
    /// The container whose exit decides.
    pub(crate) container: String,
}

impl Record for CheckPodRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let (name, data) = (object.name_any(), &object.data);
        let label = object.labels().get(ROLLOUT_LABEL);
        let rollout = label.map(String::as_str).or(name.strip_suffix(DEPLOYER_SUFFIX))?.to_owned();
        Rollout::plan_in(&rollout)?;
        let first = data["spec"]["containers"][0]["name"].as_str();
        let container = object.annotations().get(CONTAINER_ANNOTATION).map(String::as_str).or(first)?;
        let status = container_statuses(data).find(|status| status["name"] == container).unwrap_or(&Value::Null);
        let (running, ended) = (&status["state"]["running"], &status["state"]["terminated"]);
        let time = |value: &Value| value.as_str().and_then(|text| text.parse::<Timestamp>().ok());
        let exit_code = ended["exitCode"].as_i64().and_then(|code| code.try_into().ok());
        let pod_phase = data["status"]["phase"].as_str().unwrap_or_default();
        let has_ended = matches!(pod_phase, "Succeeded" | "Failed");
        let stop = stop_of(object).filter(|_| exit_code.is_some() || has_ended);
        let (phase, trouble) = match (stop, exit_code, pod_phase) {
            // A process that is told to stop may well exit 0, and has not done its work.
            (Some((since, how)), ..) if time(&ended["finishedAt"]).is_none_or(|end| end >= since) => {
                (PodPhase::Failed, Some(how))
            }
            (_, Some(0), _) | (_, None, "Succeeded") => (PodPhase::Succeeded, None),
            (_, Some(_), _) if ended["reason"] == "OOMKilled" => {
                (PodPhase::Failed, Some("ran out of memory".to_owned()))
            }
            (_, Some(_), _) if ended["reason"] == "StartError" => (
                PodPhase::Failed,
                Some(clipped(format!("could not start: {}", ended["message"].as_str().unwrap_or_default()))),
            ),
            (_, Some(code), _) => (PodPhase::Failed, Some(format!("exited with code {code}"))),
            (_, None, "Failed") => (PodPhase::Failed, Some("failed before its container ran".to_owned())),
            _ if running.is_object() || status.is_null() && pod_phase == "Running" => (PodPhase::Running, None),
            _ => (PodPhase::Pending, trouble::failure(data).or_else(|| trouble::obstacle(data))),
        };
        let pod = CheckPod {
            id: ObjectId { name, uid: object.uid()? },
            rollout,
            rollout_uid: object.annotations().get(ROLLOUT_UID_ANNOTATION).cloned(),
            labelled: label.is_some(),
            owners: object.owner_references().iter().map(|owner| owner.uid.clone()).collect(),
            gated: items(&data["spec"]["schedulingGates"]).any(|gate| gate["name"] == SCHEDULING_GATE),
            phase,
            deleting: object.metadata.deletion_timestamp.is_some(),
            gone: false,
            alive: !has_ended,
            created: object.creation_timestamp()?.0,
            started: time(&running["startedAt"]).or(time(&ended["startedAt"])),
            completed: time(&ended["finishedAt"]),
            exit_code,
            trouble,
        };
        Some(Self { pod, container: container.to_owned() })
    }
}

/// When and how the pod was told to stop, if it was.
fn stop_of(object: &DynamicObject) -> Option<(Timestamp, String)> {
    let status = &object.data["status"];
    let disruption = items(&status["conditions"]).find(|it| it["type"] == "DisruptionTarget" && it["status"] == "True");
    if let Some(condition) = disruption {
        let since = condition["lastTransitionTime"].as_str().and_then(|text| text.parse().ok()).unwrap_or_default();
        return Some((since, format!("was evicted ({})", condition["reason"].as_str().unwrap_or_default())));
    }
    if let Some(reason) = status["reason"].as_str() {
        let message = status["message"].as_str().unwrap_or_default();
        return Some((Timestamp::UNIX_EPOCH, clipped(format!("was stopped ({reason}): {message}"))));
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
