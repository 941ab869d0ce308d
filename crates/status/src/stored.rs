//! A plan's `status`, in a form that is small to keep and quick to compare.

use std::{collections::BTreeSet, time::Duration};

use kube::{Resource, ResourceExt, api::ObjectMeta};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use tranche_core::{conditions::Condition, waiting::Waiting};
use tranche_proto::v1;
use tranche_resources::{PlanStatus, RolloutPlan};
use tranche_runtime::{Packed, Projection, Record, Urgency, project_metadata};

/// Without `notified`, which is written apart.
#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct Summary {
    #[prost(int64, tag = "1")]
    generation: i64,
    #[prost(string, optional, tag = "2")]
    rollout: Option<String>,
    #[prost(string, optional, tag = "3")]
    phase: Option<String>,
    #[prost(string, optional, tag = "4")]
    batches: Option<String>,
    #[prost(message, repeated, tag = "5")]
    conditions: Vec<v1::Condition>,
}

impl Summary {
    pub(crate) fn of(status: &v1::PlanStatus) -> Self {
        let batches = status.rollout.as_ref().map(|rollout| &rollout.batches).filter(|all| !all.is_empty());
        Self {
            generation: status.observed_generation,
            rollout: status.rollout.as_ref().map(|rollout| rollout.name.clone()),
            phase: status.rollout.as_ref().map(|rollout| rollout.phase().label()),
            batches: batches.map(|all| format!("{}/{}", all.iter().filter(|batch| batch.done).count(), all.len())),
            conditions: status.conditions.clone(),
        }
    }

    pub(crate) fn conditions(&self) -> Vec<Condition> {
        self.conditions.iter().map(|condition| condition.read(self.generation)).collect()
    }

    pub(crate) fn into_status(self) -> PlanStatus {
        let (conditions, Self { generation, rollout, phase, batches, .. }) = (Some(self.conditions()), self);
        PlanStatus { observed_generation: generation, rollout, phase, batches, conditions, notified: Vec::new() }
    }

    /// How soon it must take the place of `stored`, if at all.
    pub(crate) fn urgency_over(&self, stored: &Self) -> Option<Urgency> {
        // Every plan says so while the executor restarts, and that is over before many of them have their turn.
        let may_pass = self.is_blind() && self.generation == stored.generation;
        let can_wait = || may_pass || self.clone().outline() == stored.clone().outline();
        (self != stored).then(|| if can_wait() { Urgency::Soon } else { Urgency::Now })
    }

    /// Whether it says only that the executor cannot be reached.
    pub(crate) fn is_blind(&self) -> bool {
        self.conditions.iter().any(|condition| condition.reason == Waiting::ExecutorUnavailable.reason())
    }

    /// Without what changes with every pod and every batch, and that nobody waits on.
    fn outline(mut self) -> Self {
        self.batches = None;
        for condition in &mut self.conditions {
            condition.message.clear();
            if matches!(condition.reason.as_str(), "Preparing" | "BatchInProgress") {
                condition.reason.clear();
            }
        }
        self
    }
}

/// The status that a stored plan has now.
#[derive(PartialEq)]
pub(crate) struct StoredStatus {
    pub(crate) uid: String,
    pub(crate) summary: Packed<Summary>,
    pub(crate) notified: BTreeSet<String>,
}

/// The fields of a plan that this service reads.
#[derive(Clone, Debug, Default, Deserialize, Resource)]
#[resource(inherit = RolloutPlan)]
#[serde(default)]
pub(crate) struct StoredPlan {
    #[serde(deserialize_with = "project_metadata")]
    metadata: ObjectMeta,
    /// One that cannot be read is written afresh, and must not fail the watch.
    status: Value,
}

impl Projection for StoredPlan {
    type Object = Self;

    const REST: Duration = Duration::from_millis(100);

    fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

impl Record<StoredPlan> for StoredStatus {
    fn digest(plan: &StoredPlan) -> Option<Self> {
        let PlanStatus { observed_generation: generation, rollout, phase, batches, conditions, notified } =
            PlanStatus::deserialize(&plan.status).unwrap_or_default();
        let conditions = conditions.iter().flatten().map(Into::into).collect();
        let summary = Packed::new(&Summary { generation, rollout, phase, batches, conditions });
        Some(Self { uid: plan.uid()?, summary, notified: notified.into_iter().collect() })
    }
}
