//! Making room for new pods, where a quota or the nodes leave none for the surge.
//!
//! Kubernetes stops old pods, within `maxUnavailable`, until the new ones fit. A paused Deployment cannot be made to ask
//! for fewer pods than its size, and raising the new set in their place would leave pods waiting that could start past a
//! gate. So the sets are borrowed and stepped directly, until every new pod has a place.

use super::{Flow, Owner, ReplicaSet, Write, split::Scene};
use crate::drivers::{Next, write_if};

pub(super) fn make(scene: &Scene) -> Flow {
    let Some(new) = scene.new.filter(|_| scene.goal.may_make_room) else { return Ok(()) };
    let is_whole = scene.is_final() && new.replicas() == scene.goal.size;
    // A pod may also be waiting for a volume or a lock that an old one has.
    let is_blocked = new.pods.unplaced > 0 || is_whole && scene.goal.overflow;
    match scene.deployment.owned_active()[..] {
        _ if !is_blocked => Ok(()),
        [] if is_whole => Ok(()),
        [] => step_directly(scene, new),
        // The Deployment can keep the new set, since alone it gets just the size.
        [one, two] if is_whole && !new.is_borrowed() => {
            let old = if scene.is_new(one) { two } else { one };
            let replicas = fewest(scene, old, new);
            let owner = if replicas == 0 { &Owner::Deployment } else { &scene.us };
            write_if((replicas < old.replicas()).then(|| Write::update(old, replicas, owner)))
        }
        ref owned => borrow(scene, new, owned),
    }
}

/// Only when the usual moves have nothing more to give, and this has.
fn borrow(scene: &Scene, new: &ReplicaSet, owned: &[&ReplicaSet]) -> Flow {
    // Borrowed past the surge, it cannot be handed over before some of its pods are available.
    let is_past_surge = new.is_borrowed() && new.replicas() > scene.deployment.surge;
    let is_all_asked_for = new.replicas() >= scene.wanted || scene.strays() > 0 || is_past_surge;
    let is_room_coming =
        scene.deployment.sets.iter().any(|set| set.pods.alive > set.replicas()) && !scene.goal.overflow;
    let can_give = scene.stable.is_some_and(|stable| stable_target(scene, stable, new) < stable.placed());
    if !is_all_asked_for || is_room_coming || !can_give {
        return Ok(());
    }
    scene.park_all()?;
    // The one that is left gets the whole size, so the stable one goes last.
    write_if(owned.iter().find(|set| !scene.is_stable(set)).map(|set| Write::give(set, &scene.us)))?;
    write_if(scene.stable.and_then(|stable| scene.ensure_stable(stable_target(scene, stable, new), &scene.us)))
}

fn step_directly(scene: &Scene, new: &ReplicaSet) -> Flow {
    if let Some(stable) = scene.stable {
        write_if(scene.ensure_stable(stable_target(scene, stable, new), &scene.us))?;
    }
    let others = scene.strays() + scene.stable.map_or(0, ReplicaSet::replicas);
    let replicas = scene.deployment.total().saturating_sub(others).min(scene.wanted);
    write_if(scene.ensure_new(replicas, &scene.us).filter(|_| replicas > new.replicas()))?;
    Err(Next::Wait)
}

/// With no budget and no room, a stalled rollout may still have the place of one old pod that keeps crashing.
fn leeway(scene: &Scene, new: &ReplicaSet) -> u32 {
    (scene.goal.overflow && scene.deployment.unavailable == 0 && new.pods.unplaced > 0).into()
}

fn fewest(scene: &Scene, old: &ReplicaSet, new: &ReplicaSet) -> u32 {
    scene.capacity.fewest_giving_up(old, leeway(scene, new).min(old.pods.failing))
}

/// One old pod goes for each new one. If that is not enough, as for larger pods, the whole budget is used.
fn stable_target(scene: &Scene, stable: &ReplicaSet, new: &ReplicaSet) -> u32 {
    let one_for_one = if scene.goal.overflow { 0 } else { scene.goal.size - scene.wanted };
    // The size may have grown.
    let to_serve = scene.capacity.least().saturating_sub(new.placed() + scene.strays() + leeway(scene, new));
    fewest(scene, stable, new).max(one_for_one.saturating_sub(scene.strays())).max(to_serve)
}
