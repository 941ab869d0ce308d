//! Since when a plan has stood as it does.

use jiff::Timestamp;
use tranche_core::conditions::Condition;
use tranche_proto::{from_timestamp, v1};

/// It follows from what is stored, so that a restart does not move it, and every replica agrees.
pub(crate) fn since(conditions: &[Condition], rollout: Option<&v1::Rollout>) -> Option<Timestamp> {
    let is_of_state = |it: &&Condition| matches!(it.r#type.as_str(), "Ready" | "Reconciling" | "Stalled" | "Paused");
    let transitions = conditions.iter().filter(is_of_state).map(|condition| condition.last_transition_time);
    // Bad news that keeps coming is no progress.
    let step = rollout.and_then(|rollout| rollout.milestones.iter().rfind(|milestone| !milestone.warning)?.time);
    let own = rollout.into_iter().flat_map(|rollout| [rollout.create_time, rollout.finish_time, step]);
    transitions.chain(own.flatten().map(from_timestamp)).max()
}
