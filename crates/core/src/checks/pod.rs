//! The pod of a gate or a deployer, as it is seen and as it is recorded. The record's doc comments become the CRD's
//! descriptions.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::workload::ObjectId;

/// A pod that is a rollout's, or has the name of one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckPod {
    pub id: ObjectId,
    pub rollout: String,
    pub rollout_uid: Option<String>,
    pub labelled: bool,
    pub owners: Vec<String>,
    pub gated: bool,
    pub phase: PodPhase,
    pub deleting: bool,
    pub gone: bool,
    pub alive: bool,
    pub created: Timestamp,
    pub started: Option<Timestamp>,
    pub completed: Option<Timestamp>,
    pub exit_code: Option<i32>,
    pub trouble: Option<String>,
}

/// One pod of a gate or a deployer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PodRun {
    pub name: String,
    /// The pod is not let start until this is recorded, so that it runs at most once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    /// That of the container whose exit decides. It only moves forward.
    pub phase: PodPhase,
    /// When the rollout asked for it.
    pub requested_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// Why it failed, in CamelCase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<PodFailure>,
    /// Why it failed, or why it cannot be created.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The end of its log, once it has finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_tail: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum PodPhase {
    #[default]
    Pending,
    Running,
    Succeeded,
    Failed,
}

impl PodPhase {
    pub fn is_finished(self) -> bool {
        self >= Self::Succeeded
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
pub enum PodFailure {
    PodFailed,
    PodVanished,
    PodConflict,
    PodCancelled,
    FailedCreate,
    RolloutTimeout,
}

impl PodRun {
    pub(crate) fn new(name: String, requested_at: Timestamp) -> Self {
        Self { name, requested_at, ..Self::default() }
    }

    pub(super) fn observed<'a>(&self, pods: &'a [Arc<CheckPod>]) -> Option<&'a CheckPod> {
        pods.iter().map(AsRef::as_ref).find(|pod| Some(&pod.id.uid) == self.uid.as_ref())
    }

    /// Whether its container may be running, whatever has been recorded.
    pub(crate) fn is_running(&self, pods: &[Arc<CheckPod>]) -> bool {
        self.observed(pods).is_some_and(|pod| pod.alive && pod.exit_code.is_none())
    }

    pub(crate) fn describe(&self, pods: &[Arc<CheckPod>]) -> String {
        let name = &self.name;
        match (self.observed(pods), &self.message) {
            (Some(CheckPod { trouble: Some(trouble), .. }), _) => format!("pod {name} {trouble}"),
            (Some(_), _) if self.phase == PodPhase::Running => format!("pod {name} is running"),
            (Some(_), _) => format!("pod {name} is starting"),
            (None, Some(message)) => message.clone(),
            (None, None) => format!("pod {name} does not exist yet"),
        }
    }
}
