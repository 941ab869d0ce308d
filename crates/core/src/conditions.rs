//! A plan's standard conditions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{waiting::PlanState, workload::Observation};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// Ready, Reconciling, Stalled, Available, Progressing, Paused or ReplicaFailure.
    pub r#type: String,
    pub status: Truth,
    pub reason: String,
    pub message: String,
    /// The generation of the plan that this describes.
    pub observed_generation: i64,
    /// When `status` last changed.
    pub last_transition_time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Truth {
    True,
    False,
    Unknown,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
}

/// The scheduler's verdict on one generation of a plan.
#[derive(Clone, Copy, Debug)]
pub struct Standing<'a> {
    pub generation: i64,
    pub is_pair: bool,
    pub state: PlanState,
    pub reason: &'a str,
    pub message: &'a str,
}

/// The conditions for `standing`, given the plan's workloads that exist. With `None` for those,
/// nothing is known of them yet, and what was said of them before stands.
pub fn conditions(
    standing: Standing,
    members: Option<&[&Observation]>,
    previous: &[Condition],
    now: Timestamp,
) -> Vec<Condition> {
    // Kubernetes' conditions have whole seconds.
    let now = Timestamp::from_second(now.as_second()).unwrap_or(now);
    let condition = |name: &str, status: Truth, reason: &str, message: &str| {
        let unchanged = previous.iter().find(|earlier| earlier.r#type == name && earlier.status == status);
        Condition {
            r#type: name.to_owned(),
            status,
            reason: reason.to_owned(),
            message: message.to_owned(),
            observed_generation: standing.generation,
            last_transition_time: unchanged.map_or(now, |earlier| earlier.last_transition_time),
        }
    };
    let Standing { state, reason, message, .. } = standing;
    // These three are news only when true, so otherwise they do not repeat the message.
    let flag = |name: &str, holds: bool| condition(name, holds.into(), reason, if holds { message } else { "" });
    let progressing = match state {
        PlanState::Paused => Truth::Unknown,
        state => (state != PlanState::Stalled).into(),
    };
    let of_workloads = |fresh: Condition| {
        let earlier = previous.iter().find(|earlier| members.is_none() && earlier.r#type == fresh.r#type);
        earlier.cloned().unwrap_or(fresh)
    };
    let (available, why) = availability(members.unwrap_or_default(), standing.is_pair);
    let refusal = members.into_iter().flatten().find_map(|member| member.pods().refusal);
    vec![
        condition("Ready", (state == PlanState::Ready).into(), reason, message),
        flag("Reconciling", matches!(state, PlanState::Progressing | PlanState::Paused)),
        flag("Stalled", state == PlanState::Stalled),
        of_workloads(condition("Available", available, why, "")),
        condition("Progressing", progressing, reason, message),
        flag("Paused", state == PlanState::Paused),
        of_workloads(match refusal {
            Some(refusal) => condition("ReplicaFailure", Truth::True, "FailedCreate", &refusal),
            None => condition("ReplicaFailure", Truth::False, "NoFailure", ""),
        }),
    ]
}

/// Counts borrowed pods, which the workload's own condition does not. A pair is held to its larger member's budget.
fn availability(members: &[&Observation], is_pair: bool) -> (Truth, &'static str) {
    let together: u32 = members.iter().map(|member| member.pods().available).sum();
    let has_enough = |member: &&Observation| {
        member.size.saturating_sub(member.max_unavailable) <= if is_pair { together } else { member.pods().available }
    };
    if members.is_empty() {
        (Truth::Unknown, "WorkloadMissing")
    } else if members.iter().all(has_enough) {
        (Truth::True, "MinimumReplicasAvailable")
    } else {
        (Truth::False, "MinimumReplicasUnavailable")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(state: PlanState, previous: &[Condition], second: i64) -> Vec<Condition> {
        let standing = Standing { generation: 1, is_pair: false, state, reason: "Because", message: "why" };
        conditions(standing, Some(&[]), previous, Timestamp::from_second(second).unwrap())
    }

    #[test]
    fn each_state_reads_as_kstatus_expects() {
        use Truth::{False as F, True as T, Unknown as U};
        for (state, expected) in [
            (PlanState::Ready, [T, F, F, U, T, F, F]),
            (PlanState::Progressing, [F, T, F, U, T, F, F]),
            (PlanState::Paused, [F, T, F, U, U, T, F]),
            (PlanState::Stalled, [F, F, T, U, F, F, F]),
        ] {
            let found: Vec<_> = at(state, &[], 0).iter().map(|condition| condition.status).collect();
            assert_eq!(found, expected, "{state:?}");
        }
    }

    #[test]
    fn a_transition_time_moves_only_with_its_status() {
        let paused = at(PlanState::Paused, &at(PlanState::Progressing, &[], 1), 2);
        let moved = paused.iter().filter(|condition| condition.last_transition_time.as_second() == 2);
        assert_eq!(moved.map(|condition| condition.r#type.as_str()).collect::<Vec<_>>(), ["Progressing", "Paused"]);
    }
}
