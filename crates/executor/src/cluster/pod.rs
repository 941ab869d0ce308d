//! The fields of a pod that the executor reads. One watch feeds the pods of checks and of every kind of workload.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1;
use kube::{Resource, api::ObjectMeta};
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use tranche_runtime::{Projection, project_metadata};

#[derive(Clone, Debug, Default, Deserialize, Resource)]
#[resource(inherit = v1::Pod)]
#[serde(default)]
pub(crate) struct Pod {
    #[serde(deserialize_with = "project_metadata")]
    pub(crate) metadata: ObjectMeta,
    pub(super) spec: Spec,
    pub(super) status: Status,
}

impl Projection for Pod {
    type Object = Self;

    const REST: Duration = Duration::from_millis(100);

    fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

impl Pod {
    pub(super) fn has_ended(&self) -> bool {
        matches!(self.status.phase, Phase::Succeeded | Phase::Failed)
    }

    pub(super) fn container_statuses(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.status.init_container_statuses.iter().chain(&self.status.container_statuses)
    }

    pub(super) fn container(&self, name: &str) -> Option<&Container> {
        self.spec.init_containers.iter().chain(&self.spec.containers).find(|container| container.name == name)
    }

    pub(super) fn true_condition(&self, kind: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|condition| condition.kind == kind && condition.is_true())
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Spec {
    pub(super) containers: Vec<Container>,
    init_containers: Vec<Container>,
    pub(super) scheduling_gates: Vec<v1::PodSchedulingGate>,
    pub(super) node_name: String,
    pub(super) termination_grace_period_seconds: i64,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Container {
    pub(super) name: String,
    liveness_probe: Option<IgnoredAny>,
    readiness_probe: Option<IgnoredAny>,
    startup_probe: Option<IgnoredAny>,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Probe {
    Liveness,
    Readiness,
    Startup,
}

impl Container {
    pub(super) fn has(&self, probe: Probe) -> bool {
        match probe {
            Probe::Liveness => self.liveness_probe.is_some(),
            Probe::Readiness => self.readiness_probe.is_some(),
            Probe::Startup => self.startup_probe.is_some(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Status {
    pub(super) phase: Phase,
    pub(super) reason: Option<String>,
    pub(super) message: String,
    pub(super) conditions: Vec<Condition>,
    container_statuses: Vec<ContainerStatus>,
    init_container_statuses: Vec<ContainerStatus>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub(super) enum Phase {
    Running,
    Succeeded,
    Failed,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Condition {
    #[serde(rename = "type")]
    pub(super) kind: String,
    status: String,
    pub(super) reason: String,
    pub(super) message: String,
    pub(super) last_transition_time: Time,
}

impl Condition {
    pub(super) fn is_true(&self) -> bool {
        self.status == "True"
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ContainerStatus {
    pub(super) name: String,
    pub(super) image: Option<String>,
    pub(super) ready: bool,
    pub(super) started: Option<bool>,
    pub(super) restart_count: i32,
    pub(super) state: State,
    pub(super) last_state: State,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub(super) struct State {
    pub(super) waiting: Option<Waiting>,
    pub(super) running: Option<Running>,
    pub(super) terminated: Option<Terminated>,
}

impl State {
    /// Empty unless it is waiting.
    pub(super) fn waiting_reason(&self) -> &str {
        self.waiting.as_ref().map_or("", |waiting| &waiting.reason)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Waiting {
    pub(super) reason: String,
    pub(super) message: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Running {
    pub(super) started_at: Time,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Terminated {
    pub(super) exit_code: i32,
    pub(super) reason: String,
    pub(super) message: String,
    pub(super) started_at: Time,
    pub(super) finished_at: Time,
}

/// Parsed only when it is read, so that one pod with a time out of range cannot stop the watch.
#[derive(Clone, Debug, Default, Deserialize)]
pub(super) struct Time(Option<String>);

impl Time {
    pub(super) fn get(&self) -> Option<Timestamp> {
        self.0.as_ref()?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_odd_status_still_parses() {
        let ended = json!({"exitCode": -1, "startedAt": null, "finishedAt": "9999-12-31T23:59:59Z"});
        let container = json!({"name": "app", "restartCount": -1, "state": {"terminated": ended}});
        let pod = Pod::parse(json!({"status": {"phase": "Hibernating", "containerStatuses": [container]}})).unwrap();
        let ended = pod.status.container_statuses[0].state.terminated.as_ref().unwrap();
        assert_eq!((pod.status.phase, ended.started_at.get(), ended.finished_at.get()), (Phase::Other, None, None));
    }
}
