//! Moving pods between two sets that the Deployment controls.
//!
//! The controller keeps their total at size plus surge, by changing the larger. So we write the
//! smaller, and it makes the opposite change. At 10 replicas with a surge of 2 and sets of 9 and 3,
//! writing 5 to the second makes the first 7.

use super::{Flow, Owner, ReplicaSet, Write, split::Scene};
use crate::drivers::{Next, write_if};

pub(super) fn step(scene: &Scene, stable: &ReplicaSet, other: &ReplicaSet) -> Flow {
    let deployment = scene.deployment;
    let (now, target) = (other.replicas(), scene.target_of(other));
    let is_going_back = target < now;
    let can_borrow = |replicas: u32| match is_going_back {
        true => replicas <= deployment.surge && (target == 0 || !scene.keeps_canary_owned()),
        false => scene.fits_in_surge(target),
    };
    if now == target && !can_borrow(target) {
        return Ok(());
    }
    let owned = |set: &ReplicaSet, replicas: u32| Write::update(set, replicas, &Owner::Deployment);
    let reach = |replicas: u32| {
        let rest = deployment.total().saturating_sub(replicas);
        // Shrinking one is tried before growing the other, which would start pods a moment before others stop.
        let writes = match (can_borrow(replicas), is_going_back) {
            (true, _) => vec![Write::update(other, replicas, &scene.us)],
            (false, true) => vec![owned(other, replicas), owned(stable, rest)],
            (false, false) => vec![owned(stable, rest), owned(other, replicas)],
        };
        let is_exact =
            |write: &Write| scene.forecast(write).is_some_and(|it| it.replicas_of(&other.revision) == replicas);
        writes.into_iter().find(is_exact)
    };
    // Only a move that swaps the two counts can fail within the budget, and then one pod less does not.
    let furthest = if is_going_back {
        let fewest = scene.capacity.fewest(other).max(target);
        [fewest, fewest + 1]
    } else if can_borrow(target) {
        [target; 2]
    } else {
        let most = deployment.total().saturating_sub(scene.capacity.fewest(stable)).clamp(now, target);
        [most, most - 1]
    };
    let is_gain = |replicas: &u32| if is_going_back { *replicas < now } else { *replicas > now };
    write_if(furthest.into_iter().filter(is_gain).find_map(reach))?;
    write_if(can_borrow(now).then(|| reach(now)).flatten())?;
    if now != target {
        write_if(break_tie(scene, stable, other, is_going_back))?;
    }
    Err(Next::Wait)
}

/// With sets of 5 and 6 and room to move only one pod, either write makes a tie, and if the set that
/// must grow is the older, the controller undoes it. Then the other set is borrowed, and the stable
/// one goes to the full size at once, past the surge.
fn break_tie(scene: &Scene, stable: &ReplicaSet, other: &ReplicaSet, is_going_back: bool) -> Option<Write> {
    let (growing, shrinking) = if is_going_back { (stable, other) } else { (other, stable) };
    let has_room = scene.capacity.fewest(shrinking) < shrinking.replicas();
    // A pod that is still starting will make room for a move of two, which steps over the tie.
    let is_room_coming = growing.available() < growing.placed() && !scene.goal.overflow;
    let replicas = if is_going_back { other.replicas() - 1 } else { other.replicas() + 1 };
    let write = Write::update(other, replicas, &scene.us);
    (has_room && !is_room_coming && scene.forecast(&write).is_some()).then_some(write)
}
