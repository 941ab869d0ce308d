//! Plans that do not suit their workload, in place.

use crate::{
    gates::Gate,
    plan::{Part, Plan},
    waiting::Waiting,
    workload::Observation,
};

/// Why a rollout's copy of the plan cannot be carried out on this workload, if it cannot.
pub(crate) fn misfit(plan: &Plan, seen: &Observation) -> Option<Waiting> {
    let part = plan.part_of(&seen.workload)?;
    let is_midway = |gate: &Gate| (1..plan.batch_count()).contains(&part.batches_among(gate.batches_before));
    let stops_midway = || plan.deployer.is_some() || plan.gates().any(is_midway);
    if rolls_by_itself(part, seen) && stops_midway() {
        let cause = "allows no unavailable pod, and cannot surge and stop at a gate; set the plan's `budget`";
        return Some(Waiting::VerifyFailed(format!("{} {cause}", seen.workload)));
    }
    if let Some(set) = &seen.altered_set {
        return Some(Waiting::VerifyFailed(format!(
            "admission changed the pod template of ReplicaSet {set}, so Kubernetes cannot match it to {}; have that \
             policy or webhook change Pods or Deployments instead, and then delete the ReplicaSet",
            seen.workload
        )));
    }
    (seen.recreates && !part.recreates()).then(|| {
        let workload = &seen.workload;
        let cause = match part.traffic {
            Some(_) => "so two versions may not run at once; make it RollingUpdate, or do without `traffic`",
            None => "so it has no budget to roll within; use `recreate`",
        };
        Waiting::VerifyFailed(format!("the strategy of {workload} is Recreate, {cause}"))
    })
}

/// Whether its own controller must replace the pods, all in one batch.
pub(super) fn rolls_by_itself(part: &Part, seen: &Observation) -> bool {
    seen.only_surges() && part.budget.is_none()
}
