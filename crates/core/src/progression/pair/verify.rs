//! What must hold of a pair before either member is touched.

use super::both;
use crate::{
    plan::Pair,
    progression::{Context, Entrant, Start, admit::admit},
    rollout::{Cause, PairStart},
    waiting::Waiting,
    workload::Observation,
};

/// A rollout of the plan's pair, or why there cannot be one yet.
pub(in crate::progression) fn start(context: Context, pair: &Pair, cause: Cause) -> Result<Start, Waiting> {
    let (source, target) = both(context, &pair.source, &context.plan.members.lead().workload)?;
    let size = pair.replicas.unwrap_or(source.size);
    if let Some(cause) = context.plan.misfit(size) {
        return Err(Waiting::VerifyFailed(cause));
    }
    check(source, target, cause)?;
    let start = PairStart { source: source.size, target: if size == source.size { 0 } else { target.size } };
    admit(context, cause, &[Entrant { pair: Some(start), ..Entrant::of(target) }])
}

pub(super) fn check(source: &Observation, target: &Observation, cause: Cause) -> Result<(), Waiting> {
    let refuse = |member: &Observation, fault: &str| Err(Waiting::VerifyFailed(format!("{} {fault}", member.workload)));
    for member in [source, target] {
        if let Some(controller) = &member.controller {
            return refuse(member, &format!("is controlled by {controller}"));
        }
        if let Some(claim) = &member.claim {
            return refuse(member, &format!("is claimed by another plan, whose UID is {claim}"));
        }
        if let Some(plan) = &member.plan {
            return refuse(member, &format!("is claimed by another plan, {plan}"));
        }
        if let Some(autoscaler) = &member.autoscaler {
            return refuse(
                member,
                &format!("is targeted by the autoscaler {autoscaler}, which would fight over its replicas"),
            );
        }
    }
    // The first try unpaused the target, and taking it back left it the replicas that it had.
    if !target.paused && target.size > 0 && cause != Cause::Retry {
        return refuse(target, "is neither paused nor empty");
    }
    if !source.current {
        return Err(Waiting::Preparing("waiting for Kubernetes to catch up with the source"));
    }
    if !source.paused && !source.runs_only_template() {
        return refuse(source, "is still rolling, and is not paused");
    }
    Ok(())
}
