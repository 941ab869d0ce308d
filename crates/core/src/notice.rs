//! What is told to the owner of a workload that has no plan.

use crate::workload::{Observation, WorkloadRef};

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub namespace: String,
    pub workload: WorkloadRef,
    pub uid: String,
    pub topic: Topic,
}

/// The variant's name is the reason that the event carries, so it is part of the API.
#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
pub enum Topic {
    /// Its manifest names this plan.
    AwaitingPlan(String),
    LeftPaused,
    /// Its plan was deleted under an enforced policy.
    WorkloadRetained {
        plan: String,
        policy: String,
    },
    /// It names a policy, and its plan was refused for this reason.
    PlanNotMade(String),
    /// It had this plan.
    #[strum(serialize = "LeftPaused")]
    Uninstalled(String),
}

impl Notice {
    pub fn new(seen: &Observation, topic: Topic) -> Self {
        Self { namespace: seen.namespace.clone(), workload: seen.workload.clone(), uid: seen.uid.clone(), topic }
    }

    pub fn reason(&self) -> &'static str {
        (&self.topic).into()
    }

    pub fn message(&self) -> String {
        let (namespace, resume) = (&self.namespace, self.workload.resumption());
        match &self.topic {
            Topic::AwaitingPlan(plan) => format!(
                "Its manifest has the label tranche.dev/plan={plan}, so it is held until that plan exists. To do \
                 without a plan, take the label out of the manifest, apply a plan with no gates, and `tranche delete` \
                 that."
            ),
            Topic::WorkloadRetained { plan, policy } => format!(
                "Its plan was deleted, but policy {policy} is enforced. It stays held, and no change to it goes out, \
                 until a plan named {plan} is back."
            ),
            Topic::PlanNotMade(cause) => format!("It names a policy, but has no plan and so no gates: {cause}"),
            Topic::LeftPaused => format!(
                "Its plan was deleted in mid-rollout, so it stays paused. To go on without batches, \
                 run `kubectl {resume}`. To go back, first apply the earlier pod template, if it had one."
            ),
            Topic::Uninstalled(plan) => format!(
                "Tranche was uninstalled in mid-rollout, so it stays paused. To go on without batches, \
                 run `kubectl -n {namespace} delete rollouts.tranche.dev -l tranche.dev/plan={plan}` and then \
                 `kubectl -n {namespace} {resume}`. To go back, first apply the earlier pod template, if it had one."
            ),
        }
    }
}
