//! What is recorded of each check. The doc comments here become the CRD's descriptions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::plan::{Check, Gate};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GateRecord {
    pub id: String,
    pub state: GateState,
    pub started_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<Timestamp>,
    /// Who approved or skipped it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// What last went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// How many pods or webhook calls have failed, or how many readings were out of bounds.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub failures: u32,
    /// When the next pod, call or reading is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_at: Option<Timestamp>,
    /// A pod gate's latest pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<PodRun>,
    /// How many readings were within bounds.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub successes: u32,
    /// Since when readings have given no number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_data_since: Option<Timestamp>,
    /// The last 20 readings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl GateRecord {
    pub(crate) fn new(id: &str, started_at: Timestamp) -> Self {
        Self {
            id: id.to_owned(),
            state: GateState::Waiting,
            started_at,
            finished_at: None,
            user: None,
            message: None,
            failures: 0,
            next_at: None,
            pod: None,
            successes: 0,
            no_data_since: None,
            readings: Vec::new(),
        }
    }

    /// Whether `gate` is a metric that has had its `count` of good readings.
    pub(crate) fn has_enough(&self, gate: &Gate) -> bool {
        matches!(&gate.check, Check::Metric(metric) if self.successes >= metric.count().0)
    }

    pub(crate) fn close(&mut self, state: GateState, now: Timestamp) {
        (self.state, self.finished_at, self.next_at) = (state, Some(now), None);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum GateState {
    Waiting,
    Passed,
    Skipped,
    Failed,
    Ignored,
}

impl GateState {
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Passed | Self::Skipped | Self::Ignored)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    pub time: Timestamp,
    /// The number, as text. Left out when there was none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// There was a number, and it was within bounds.
    pub good: bool,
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
}
