//! Rolling in place: which sets the Deployment controls decides how pods can be moved.

use super::{Flow, Owner, ReplicaSet, Write, crowd, moves, room, split::Scene};
use crate::drivers::{Next, wait_until, write_if};

pub(super) fn step(scene: &Scene) -> Flow {
    let active = scene.deployment.owned_active();
    if matches!(active[..], [only] if scene.is_new(only)) && scene.is_final() {
        return finish(scene);
    }
    remake_new_set(scene)?;
    scene.park_rivals()?;
    let mut surplus = scene.deployment.borrowed().filter(|set| !scene.is_stable(set));
    write_if(surplus.find_map(|set| scene.capacity.shrink(set, scene.target_of(set))))?;
    overflow(scene)?;
    room::make(scene)?;

    let others: Vec<&ReplicaSet> = active.into_iter().filter(|set| !scene.is_stable(set)).collect();
    let stable = scene.stable.filter(|set| set.is_active() && !set.is_borrowed());
    match (stable, &others[..]) {
        (Some(stable), []) => beside_stable(scene, stable)?,
        (Some(stable), [other]) => moves::step(scene, stable, other)?,
        (None, []) => all_borrowed(scene)?,
        // The stable set was emptied, or Kubernetes was in the middle of a roll of its own.
        _ => crowd::borrow_one(scene, &others)?,
    }
    wait_until(scene.strays() == 0 && scene.new.map_or(0, ReplicaSet::replicas) == scene.wanted)
}

impl Scene<'_> {
    /// Whether the new set fits in the surge, where it is best kept borrowed: there, scaling cannot spread it.
    pub(super) fn fits_in_surge(&self, replicas: u32) -> bool {
        let is_retiring = self.is_final() && *self.goal.new.start() == self.goal.size;
        replicas <= self.deployment.surge && !is_retiring && (replicas == 0 || !self.keeps_canary_owned())
    }

    pub(super) fn target_of(&self, set: &ReplicaSet) -> u32 {
        if self.is_new(set) { self.wanted } else { 0 }
    }

    /// The pods of revisions that are neither stable nor new.
    pub(super) fn strays(&self) -> u32 {
        let strays = self.deployment.sets.iter().filter(|set| !self.is_stable(set) && !self.is_new(set));
        strays.map(ReplicaSet::replicas).sum()
    }
}

/// The new set has it all, and whatever is still borrowed can go.
fn finish(scene: &Scene) -> Flow {
    let mut left = scene.deployment.borrowed().filter(|set| set.is_active()).peekable();
    let is_done = left.peek().is_none();
    write_if(left.find_map(|set| scene.capacity.shrink(set, 0)))?;
    wait_until(is_done)
}

/// Ties go to the newer set, so a revision that was released before gets a new one.
pub(super) fn remake_new_set(scene: &Scene) -> Flow {
    let Some((new, stable)) = scene.new.zip(scene.stable) else { return Ok(()) };
    let can_remake = scene.goal.new_version.as_ref().is_some_and(|version| version.template.is_some());
    let is_unused = !new.is_active() && new.pods.alive == 0;
    write_if((can_remake && is_unused && new.created < stable.created).then(|| Write::delete(new)))
}

/// A superseded revision normally goes before the new set starts. If the stable pods that should
/// replace it never come up, the new set takes the room that they hold.
fn overflow(scene: &Scene) -> Flow {
    let deployment = scene.deployment;
    let is_in_vain =
        deployment.sets.iter().all(|set| set.ready() == 0) || scene.stable.is_some_and(|set| set.pods.failing > 0);
    let is_due = scene.goal.overflow || is_in_vain;
    if !is_due || scene.strays() == 0 || scene.new.is_some_and(|set| !set.is_borrowed()) {
        return Ok(());
    }
    let taken = scene.strays() + scene.stable.map_or(0, ReplicaSet::ready);
    let room = (deployment.size + deployment.surge.max(1)).saturating_sub(taken).min(scene.wanted);
    let grows = room > scene.new.map_or(0, ReplicaSet::replicas);
    write_if(scene.ensure_new(room, &scene.us).filter(|_| grows))
}

/// The Deployment has the stable set alone, at its full size.
fn beside_stable(scene: &Scene, stable: &ReplicaSet) -> Flow {
    let (deployment, wanted) = (scene.deployment, scene.wanted);
    let Some(version) = &scene.goal.new_version else { return Ok(()) };
    let now = scene.new.map_or(0, ReplicaSet::replicas);
    wait_until(scene.strays() == 0 && now <= wanted)?;
    if scene.fits_in_surge(wanted) {
        return write_if(scene.ensure_new(wanted, &scene.us));
    }
    // With stale annotations, the controller would share the change out in proportion.
    write_if((!deployment.is_sized(stable)).then(|| Write::give(stable, &Owner::Deployment)))?;
    let hand_over = |replicas: u32| {
        let write = scene.ensure_new(replicas, &Owner::Deployment)?;
        let forecast = scene.forecast(&write)?;
        let is_exact = forecast.replicas_of(&version.revision) == replicas;
        let adds_old_pods = forecast.replicas_of(&stable.revision) > stable.replicas();
        (is_exact && (!adds_old_pods || scene.keeps_canary_owned())).then_some(write)
    };
    // In a tie the controller may shrink the wrong one.
    let most = deployment.total().saturating_sub(scene.capacity.fewest(stable)).min(wanted);
    write_if((now.max(1)..=most).rev().take(2).find_map(hand_over))?;
    // Two sets that cannot fill the total would be grown past the size, as with 2 replicas and a
    // surge of 3. So the new set comes up borrowed, and wins outright when it is handed over.
    let borrowed = wanted.min(deployment.surge.max(1));
    write_if(scene.ensure_new(borrowed, &scene.us).filter(|_| borrowed > now))?;
    Err(Next::Wait)
}

/// The Deployment has no set, so each is stepped directly until the stable one can be handed back.
fn all_borrowed(scene: &Scene) -> Flow {
    let (deployment, size) = (scene.deployment, scene.goal.size);
    let new = scene.new.map_or(0, ReplicaSet::replicas);
    let stable = scene.stable.map_or(0, ReplicaSet::replicas);
    let others = new + scene.strays();
    let is_lost = scene.stable.is_none() && scene.goal.stable.template.is_none();
    if scene.is_final() && (new == size || is_lost) {
        write_if(scene.ensure_new(size, &Owner::Deployment))?;
    }
    if others <= scene.wanted || stable >= size {
        let write = scene.ensure_stable(size, &Owner::Deployment);
        write_if(write.filter(|write| scene.forecast(write).is_some()))?;
    }
    let room = deployment.total().saturating_sub(others).min(size);
    write_if(scene.ensure_stable(room, &scene.us).filter(|_| room > stable))?;
    Err(Next::Wait)
}
