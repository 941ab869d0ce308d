//! Letting go of a Deployment whose plan is gone, without moving its release either way.

use super::{
    Deployment, Flow, Owner, ReplicaSet, Write,
    capacity::Capacity,
    hold::{clean_up, clear_nudges, return_set},
};
use crate::{
    drivers::{wait_until, write_if},
    workload::Revision,
};

/// Arrives once nothing is borrowed. Some sets cannot be handed back until the Deployment is resumed.
pub(super) fn detach(deployment: &Deployment, plan: &str, stable: Option<&Revision>, exclusive: bool) -> Flow {
    clean_up(deployment, deployment.plan.as_deref() == Some(plan))?;
    let ours = || deployment.sets.iter().filter(|set| set.is_in_our_hands());
    if deployment.paused {
        wait_until(ours().next().is_none() || deployment.is_at_rest())?;
        let stable = stable.and_then(|revision| deployment.set_of(revision));
        write_if(ours().find_map(|set| return_in_place(deployment, set, stable, exclusive)))?;
    } else {
        write_if(ours().next().map(|set| return_set(deployment, set)))?;
    }
    wait_until(ours().next().is_none())?;
    clear_nudges(deployment)
}

/// Hands a set back, if that makes the controller neither spread another version nor lose capacity.
fn return_in_place(
    deployment: &Deployment,
    set: &ReplicaSet,
    stable: Option<&ReplicaSet>,
    exclusive: bool,
) -> Option<Write> {
    let is_stable = |other: &ReplicaSet| stable.is_some_and(|stable| stable.name == other.name);
    if !set.is_active() && !is_stable(set) && (deployment.matches_template(set) || !set.numbered) {
        // Handed back, it would be the one to wake after a scale to 0. Until its pods are gone, it is how they are found.
        return (set.pods.alive == 0).then(|| Write::delete(set));
    }
    let write = Write::give(set, &Owner::Deployment);
    let forecast = deployment.forecast(&write);
    let is_in_place = |other: &ReplicaSet| {
        let after = forecast.replicas_of(&other.revision);
        let (is_kept, has_not_grown) = (after > 0 || !other.is_active(), after <= other.replicas());
        match stable {
            Some(_) if is_stable(other) && !exclusive => is_kept,
            // Any version but the template's could be the stable one.
            None if !other.revision.is(&deployment.template) => is_kept && has_not_grown,
            _ => has_not_grown,
        }
    };
    let capacity = Capacity::new(deployment, stable.map(|set| &set.revision), Some(&deployment.template));
    (capacity.allows(&forecast) && deployment.sets.iter().all(is_in_place)).then_some(write)
}
