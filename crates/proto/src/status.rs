//! Plan states, waits and conditions.

use tranche_core::{
    conditions::{Condition, Truth},
    milestones::clipped,
    waiting::{PlanState, Waiting},
};

use crate::{from_timestamp, to_timestamp, v1};

impl From<&Waiting> for v1::Waiting {
    fn from(waiting: &Waiting) -> Self {
        Self {
            reason: waiting.reason().to_owned(),
            message: clipped(waiting.to_string()),
            gate: waiting.gate().map(|wait| wait.gate.clone()).unwrap_or_default(),
            until: waiting.until().map(to_timestamp),
            has_pod_trouble: waiting.has_pod_trouble(),
        }
    }
}

impl v1::PlanStatus {
    pub fn needs_approval(&self) -> bool {
        self.waiting.as_ref().is_some_and(v1::Waiting::is_for_approval)
    }
}

impl v1::Waiting {
    pub fn is_for_approval(&self) -> bool {
        self.reason == "AwaitingApproval"
    }
}

impl From<PlanState> for v1::PlanState {
    fn from(state: PlanState) -> Self {
        match state {
            PlanState::Ready => Self::Ready,
            PlanState::Progressing => Self::Progressing,
            PlanState::Paused => Self::Paused,
            PlanState::Stalled => Self::Stalled,
        }
    }
}

impl From<v1::PlanState> for PlanState {
    fn from(state: v1::PlanState) -> Self {
        match state {
            v1::PlanState::Ready => Self::Ready,
            // A state that this version does not know is not a ready one.
            v1::PlanState::Progressing | v1::PlanState::Unspecified => Self::Progressing,
            v1::PlanState::Paused => Self::Paused,
            v1::PlanState::Stalled => Self::Stalled,
        }
    }
}

impl From<&Condition> for v1::Condition {
    fn from(condition: &Condition) -> Self {
        let status = match condition.status {
            Truth::True => v1::ConditionStatus::True,
            Truth::False => v1::ConditionStatus::False,
            Truth::Unknown => v1::ConditionStatus::Unknown,
        };
        Self {
            r#type: condition.r#type.clone(),
            status: status.into(),
            reason: condition.reason.clone(),
            message: condition.message.clone(),
            last_transition_time: Some(to_timestamp(condition.last_transition_time)),
        }
    }
}

impl v1::Condition {
    pub fn read(&self, observed_generation: i64) -> Condition {
        let status = match self.status() {
            v1::ConditionStatus::True => Truth::True,
            v1::ConditionStatus::False => Truth::False,
            v1::ConditionStatus::Unknown | v1::ConditionStatus::Unspecified => Truth::Unknown,
        };
        let Self { r#type, reason, message, last_transition_time, .. } = self.clone();
        let last_transition_time = last_transition_time.map(from_timestamp).unwrap_or_default();
        Condition { r#type, status, reason, message, observed_generation, last_transition_time }
    }
}
