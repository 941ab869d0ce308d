//! What is recorded of each gate. A kind reads and writes its own fields through its `Memory`.
//! The doc comments here become the CRD's descriptions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Comparison;
use crate::{act::Act, checks::PodRun};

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
    /// Why it was approved or skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Each approval so far, for a gate that needs several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<Act>,
    /// The text of a webhook's latest answer, or what a comparison has found so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// What last went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// How many pods or webhook calls have not passed, or how many readings were out of bounds.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub failures: u32,
    /// When the next pod, call or reading is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_at: Option<Timestamp>,
    /// A pod gate's latest pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<PodRun>,
    /// How many readings were within bounds, or were weighed in a comparison.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub successes: u32,
    /// Since when readings have given no number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_data_since: Option<Timestamp>,
    /// The last 20 readings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Box<Comparison>>,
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
            reason: None,
            approvals: Vec::new(),
            answer: None,
            message: None,
            failures: 0,
            next_at: None,
            pod: None,
            successes: 0,
            no_data_since: None,
            readings: Vec::new(),
            comparison: None,
        }
    }

    /// Whether it is still reading, and its latest reading gave no number.
    pub(crate) fn lacks_data(&self) -> bool {
        self.state == GateState::Waiting && self.no_data_since.is_some()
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
    pub(crate) fn lets_through(self) -> bool {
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
    /// In a comparison, the stable pods' share of bad requests. `value` is the new pods'.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stable: Option<String>,
    /// There was a number, and it was within bounds.
    pub good: bool,
}
