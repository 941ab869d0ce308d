//! A rollout's life, from its creation to its end.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a rollout is doing. It follows from the record, and says which part of progression has the rollout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It only records a version that was already running.
    Adopting,
    /// It goes through its batches and gates.
    Walking,
    /// It has been aborted, and waits for the pods of its checks to go.
    Cancelling,
    /// It returns to an earlier version, with no gates.
    RollingBack,
    /// It has failed or been overtaken, and its pods are being taken back.
    Reverting,
    /// It has failed, and its plan says to leave its pods until someone aborts.
    Held,
    /// It has ended, and its pods have stopped moving.
    Settled,
}

/// It only moves forward.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Life {
    #[default]
    New,
    /// The scheduler has it, and no pod has changed.
    Pending,
    Running,
    Ended(Ending),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    pub outcome: Outcome,
    pub message: String,
    pub time: Timestamp,
    /// Its pods have stopped moving.
    pub is_settled: bool,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::IntoStaticStr,
)]
pub enum Phase {
    #[default]
    New,
    Pending,
    Running,
    Complete,
    Failed,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::EnumIter, strum::IntoStaticStr,
)]
pub enum Outcome {
    Released,
    Adopted,
    RolledBack,
    Aborted,
    Superseded,
    ProgressDeadlineExceeded,
    PodsFailing,
    HoldLifted,
    WorkloadDeleted,
    PlanDeleted,
    Tested,
    FailedCancellation,
    GateFailed,
    DeployerFailed,
    RolloutTimeout,
    RolloutCancelled,
    Restarted,
}

impl Outcome {
    pub fn phase(self) -> Phase {
        match self {
            Self::Released
            | Self::Adopted
            | Self::RolledBack
            | Self::Tested
            | Self::FailedCancellation
            | Self::Restarted => Phase::Complete,
            _ => Phase::Failed,
        }
    }

    /// Whether the revision itself was found wanting, rather than overtaken by events.
    pub(crate) fn condemns(self) -> bool {
        let is_overtaken =
            matches!(self, Self::Superseded | Self::HoldLifted | Self::WorkloadDeleted | Self::PlanDeleted);
        self.phase() == Phase::Failed && !is_overtaken
    }

    /// Whether the revision may not start again by itself.
    pub(crate) fn bars(self) -> bool {
        self.condemns() || self == Self::Tested
    }
}
