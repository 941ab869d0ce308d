//! Borrowing one of several sets that the Deployment controls, besides the stable one.
//!
//! The largest set that stays takes the borrowed one's count, and in a tie the newer does. So before a version that is
//! superseded would spread, the stable set is made the largest.

use super::{Flow, Owner, ReplicaSet, Write, split::Scene};
use crate::drivers::{wait_until, write_if};

pub(super) fn borrow_one(scene: &Scene, others: &[&ReplicaSet]) -> Flow {
    scene.park_all()?;
    let borrows = others.iter().map(|set| (Write::give(set, &scene.us), set.replicas()));
    let best = borrows.min_by_key(|(write, replicas)| (spread(scene, write), *replicas)).map(|(write, _)| write);
    let harm = best.as_ref().map_or(0, |write| spread(scene, write));
    if harm > 0 {
        write_if(grow_stable(scene, others))?;
        // Each pod that comes up gives the stable set more room to grow.
        let await_pods = |set: &ReplicaSet| wait_until(set.available() >= set.placed() || scene.goal.overflow);
        scene.stable.into_iter().try_for_each(await_pods)?;
        write_if(break_tie(scene, others).filter(|write| spread(scene, write) < harm))?;
        others.iter().copied().try_for_each(await_pods)?;
    }
    write_if(best)
}

/// How many pods the other versions gain by a write, beyond those that they are meant to have.
fn spread(scene: &Scene, write: &Write) -> u32 {
    let forecast = scene.deployment.forecast(write);
    let others = forecast.changes().filter(|(set, _)| !scene.is_stable(set));
    others.map(|(set, replicas)| replicas.saturating_sub(set.replicas().max(scene.target_of(set)))).sum()
}

/// At the cost of the largest set, to just past the second largest if the budget allows.
fn grow_stable(scene: &Scene, others: &[&ReplicaSet]) -> Option<Write> {
    let mut by_size = others.to_vec();
    by_size.sort_by_key(|set| set.replicas());
    let [.., second, largest] = by_size[..] else { return None };
    let (now, enough) = (scene.stable.map_or(0, ReplicaSet::replicas), second.replicas() + 1);
    let affordable = now + largest.replicas().saturating_sub(scene.capacity.fewest(largest));
    let grow = |replicas: u32| {
        let write = scene.ensure_stable(replicas, &Owner::Deployment)?;
        let is_exact = scene.forecast(&write)?.replicas_of(&scene.goal.stable.revision) == replicas;
        (is_exact && spread(scene, &write) == 0).then_some(write)
    };
    [enough, affordable.min(enough), now + 1].into_iter().filter(|replicas| *replicas > now).find_map(grow)
}

/// With sets of 5, 5 and 5, whatever the stable one is given is taken from it again. So one of the others goes to 4,
/// and the third gains that pod, where a borrow would give it five.
fn break_tie(scene: &Scene, others: &[&ReplicaSet]) -> Option<Write> {
    let stable = scene.stable.filter(|set| !set.is_borrowed())?.replicas();
    let fewer = stable.checked_sub(1)?;
    let shrink = |set: &&ReplicaSet| {
        let write = Write::update(set, fewer, &Owner::Deployment);
        (scene.forecast(&write)?.replicas_of(&set.revision) == fewer).then_some(write)
    };
    others.iter().filter(|set| set.replicas() >= stable).filter_map(shrink).min_by_key(|write| spread(scene, write))
}
