//! Recreating in place: one revision has pods at a time, and we scale each set ourselves.

use super::{Flow, Owner, ReplicaSet, Write, split::Scene};
use crate::{
    drivers::{wait_until, write_if},
    workload::Revision,
};

pub(super) fn step(scene: &Scene) -> Flow {
    let (deployment, goal) = (scene.deployment, scene.goal);
    let (version, set, replicas) = match &goal.new_version {
        Some(new) if goal.old == 0 => (new, scene.new, scene.wanted),
        _ => (&goal.stable, scene.stable, goal.old),
    };
    let others: Vec<&ReplicaSet> =
        deployment.sets.iter().filter(|other| set.is_none_or(|set| set.name != other.name)).collect();
    let is_whole = replicas == goal.size;

    if let Some(running) = others.iter().find(|other| other.is_active()) {
        // A first install names the set that it means to stop. Any other was adopted after it was decided.
        wait_until(goal.stable.revision != Revision::default())?;
        scene.park_all()?;
        // A pod that we have not seen start would be taken for one that has stopped.
        wait_until(running.pods.alive >= running.replicas() || running.pods.refusal.is_some())?;
        write_if(Some(Write::update(running, 0, &scene.us)))?;
    }
    if !is_whole {
        scene.park_all()?;
    } else if goal.old > 0 {
        scene.park_rivals()?;
    }
    wait_until(others.iter().all(|other| other.pods.alive == 0))?;
    let owner = if is_whole { &Owner::Deployment } else { &scene.us };
    write_if(Write::ensure(set, version, replicas, owner))?;
    wait_until(set.is_some())
}
