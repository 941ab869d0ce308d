//! Replacing a StatefulSet's pods, whose partition decides the revision that each comes back on.

use super::{
    FULL_PARTITION, Flow, Member, Ordinals, Partition, Write,
    replace::{Scene, delete},
    slots::{Slot, places},
};
use crate::{
    drivers::{Next, wait_until, write_if},
    workload::Revision,
};

/// The pods from the boundary up go on the template, and the others on the stable revision, where they can.
struct Division<'a> {
    scene: Scene<'a>,
    ordinals: &'a Ordinals,
    boundary: u32,
    can_fall_back: bool,
    /// The lowest ordinal that is not available. An ordered controller makes no pod above it.
    first_down: u32,
    /// How many pods of the template and of the stable revision are on their way to being available.
    starting: [u32; 2],
}

pub(super) fn step<'a>(scene: Scene<'a>, ordinals: &'a Ordinals, can_fall_back: bool) -> Flow {
    let boundary = boundary(&scene, can_fall_back);
    let scene = Scene { slots: scene.set.slots(boundary), ..scene };
    let first_down = scene.slots.iter().find(|slot| !slot.is_available).map_or(u32::MAX, |slot| slot.index);
    // In a stall or a rollback, those that cannot be made until a lower one is up are not waited for.
    let is_urgent = scene.split.overflow || scene.set.template.is(&scene.split.stable.revision);
    let is_blocked = |slot: &&Slot| ordinals.is_ordered && is_urgent && slot.pod.is_none() && slot.index > first_down;
    let blocked =
        |revision: &Revision| places(scene.slots.iter().filter(|slot| slot.revision.is(revision)).filter(is_blocked));
    let starting = [&scene.set.template, &scene.split.stable.revision].map(|it| scene.starting(it) - blocked(it));
    let division = Division { scene, ordinals, boundary, can_fall_back, first_down, starting };
    if division.scene.set.asked == Some(Partition::AnyOrder) { division.in_any_order() } else { division.in_order() }
}

/// Pods on the template count toward those wanted, wherever they are, unless some are to be taken back.
fn boundary(scene: &Scene, can_fall_back: bool) -> u32 {
    let is_counted = scene.wanted < scene.set.size && (!can_fall_back || scene.on_template <= scene.wanted);
    let is_settled = |slot: &&Slot| is_counted && scene.is_on_template(slot);
    let lacking = scene.wanted.saturating_sub(places(scene.slots.iter().filter(is_settled)));
    if lacking == 0 {
        // Those at the top must come back on it too.
        let top = scene.slots.iter().rev().take_while(is_settled);
        return lowest_of_top(top, scene.wanted);
    }
    lowest_of_top(scene.slots.iter().rev().filter(|slot| !is_settled(slot)), lacking)
}

/// The lowest ordinal among the first `wanted` places of `slots`, which run from the top down.
fn lowest_of_top<'a, 'b: 'a>(slots: impl Iterator<Item = &'a Slot<'b>>, mut wanted: u32) -> u32 {
    let mut lowest = FULL_PARTITION;
    for slot in slots {
        let taken = wanted.min(slot.count);
        if taken == 0 {
            break;
        }
        (lowest, wanted) = ((slot.index + slot.count - taken).min(FULL_PARTITION), wanted - taken);
    }
    lowest
}

impl Division<'_> {
    fn move_partition(&self, partition: Partition) -> Flow {
        write_if((self.scene.set.asked != Some(partition)).then_some(Write::Partition(partition)))?;
        Err(Next::Wait)
    }

    fn in_order(&self) -> Flow {
        let Self { scene, ordinals, boundary, .. } = self;
        if ordinals.partition < *boundary {
            return self.move_partition(Partition::At(*boundary));
        }
        // An ordered controller cannot scale down past two broken pods.
        let is_stranded = |pod: &&Member| {
            pod.index >= scene.set.size && !pod.ready && !pod.stopping && !pod.revision.is(&scene.split.stable.revision)
        };
        let stranded = scene.set.pods.iter().filter(|_| ordinals.is_ordered).find(is_stranded);
        write_if(stranded.map(|pod| Write::DeletePod(pod.id.clone())))?;

        let mut misplaced: Vec<&Slot> = scene.slots.iter().rev().filter(|slot| self.is_misplaced(slot)).collect();
        // Those that are down come first, since an ordered controller does nothing else until they are up.
        // After scaling up, new pods below the boundary go first, or there would be too many for a while.
        misplaced.sort_by_key(|slot| (slot.is_ready(), slot.index >= *boundary));
        self.replace_one(&misplaced)?;
        if self.down_pod_to_replace().is_some() && self.may_leave_order() {
            return self.move_partition(Partition::AnyOrder);
        }
        wait_until(misplaced.is_empty())?;
        // A pod that was on the template already must come back on it too.
        if ordinals.partition > *boundary { self.move_partition(Partition::At(*boundary)) } else { Ok(()) }
    }

    fn is_misplaced(&self, slot: &Slot) -> bool {
        let scene = &self.scene;
        let is_counted = scene.is_on_template(slot) && scene.on_template <= scene.wanted;
        match slot.index >= self.boundary {
            true => !scene.is_on_template(slot),
            false => self.can_fall_back && !scene.is_stable(slot) && !is_counted,
        }
    }

    fn replace_one(&self, misplaced: &[&Slot]) -> Flow {
        let Self { scene, ordinals, .. } = self;
        let (available, floor) = (scene.available(), scene.floor());
        // The controller replaces whatever the partition exposes, so that is as good as gone.
        let at_stake: Vec<u32> =
            scene.slots.iter().filter(|it| it.is_available && !scene.is_on_template(it)).map(|it| it.index).collect();
        let exposed = |partition: u32| at_stake.len() - at_stake.partition_point(|index| *index < partition);
        let spared = |partition: u32| available as usize - exposed(partition);
        let least = spared(ordinals.partition).min(floor as usize);
        // An unordered controller would take a pod that is down for a moment as soon as it is back, whatever else is down.
        let is_down_and_covered = |it: &&Slot| {
            it.pod.is_some() && !it.is_available && !scene.is_on_template(it) && it.index < ordinals.partition
        };
        let lowest =
            scene.slots.iter().filter(|_| !ordinals.is_ordered).rfind(is_down_and_covered).map_or(0, |it| it.index);
        for slot in misplaced {
            // Lowering it exposes every pod above, so it stays where the pod would come back on the template anyway.
            let is_upper = slot.index >= self.boundary;
            let must_expose = is_upper && !ordinals.fallback.is(&scene.set.template);
            let partition = if must_expose { ordinals.partition.min(slot.index) } else { ordinals.partition };
            let is_spared = slot.is_available && (slot.index < partition || scene.is_on_template(slot));
            let can_go = match slot.pod {
                // An ordered controller would not make it again while a pod below it is down.
                Some(pod) if pod.ready => slot.is_available && !(ordinals.is_ordered && self.first_down < slot.index),
                Some(_) => self.may_give_up_on(slot, is_upper),
                None => true,
            };
            if !can_go || partition < lowest || spared(partition) - usize::from(is_spared) < least {
                continue;
            }
            if partition < ordinals.partition {
                return self.move_partition(Partition::At(partition));
            }
            // The controller would get to a ready one in the end, but not while others are down.
            write_if(delete(slot).filter(|_| !slot.is_ready() || available > floor))?;
        }
        Ok(())
    }

    /// A pod that is down may be back in a moment, so such pods go no faster than their successors come up.
    fn may_give_up_on(&self, slot: &Slot, is_for_template: bool) -> bool {
        let is_failing = slot.is_failing() || self.scene.split.overflow && self.is_next_in_order(slot);
        let is_hopeless = is_failing && !self.scene.is_stable(slot);
        let [of_template, of_stable] = self.starting;
        // Pods that are to be taken off the template are not on their way to anything.
        let kept = if self.scene.on_template <= self.scene.wanted { of_template } else { 0 };
        let coming_back =
            places(self.scene.slots.iter().filter(|it| it.pod.is_none() && !self.scene.is_on_template(it)));
        let coming_back = if self.ordinals.is_ordered { 0 } else { coming_back };
        let starting = if is_for_template { of_template + coming_back } else { of_stable + kept };
        is_hopeless || starting < self.scene.budget && (!self.ordinals.is_ordered || slot.index == self.first_down)
    }

    /// Whether its own controller would wait for no other pod before it came to this one.
    fn is_next_in_order(&self, slot: &Slot) -> bool {
        let mut above = self.scene.slots.iter().filter(|other| other.index > slot.index);
        if self.ordinals.is_ordered {
            slot.index <= self.first_down
        } else {
            above.all(|other| other.is_available || other.is_failing())
        }
    }

    /// A pod that is down and could be put on the template, were it not for those above it.
    fn down_pod_to_replace(&self) -> Option<&Slot<'_>> {
        let scene = &self.scene;
        let is_down = |slot: &&Slot| slot.pod.is_some_and(|pod| !pod.ready && !pod.lost) && !scene.is_on_template(slot);
        let mut down = scene.slots.iter().filter(|_| scene.on_template < scene.wanted).filter(is_down);
        down.find(|slot| self.may_give_up_on(slot, true))
    }

    /// An ordered controller would wait for the pod too, so its order is kept until the rollout has stalled.
    fn may_leave_order(&self) -> bool {
        let Self { scene, ordinals, .. } = self;
        // Every pod that is missing would come back on the template.
        let is_full = scene.slots.iter().all(|slot| slot.pod.is_some() || scene.is_on_template(slot));
        // An unordered controller is about to take a pod that is exposed.
        let is_exposed = |slot: &Slot| slot.index >= ordinals.partition && !scene.is_on_template(slot);
        let may_skip = if ordinals.is_ordered { scene.split.overflow } else { !scene.slots.iter().any(is_exposed) };
        may_skip && !ordinals.has_own_budget && is_full
    }

    /// Every pod comes back on the template for now, so this lasts only until those that were deleted have.
    fn in_any_order(&self) -> Flow {
        let scene = &self.scene;
        write_if(self.down_pod_to_replace().and_then(delete))?;
        let is_filling = scene.slots.iter().any(|slot| slot.pod.is_none()) && scene.on_template <= scene.wanted;
        wait_until(!is_filling)?;
        self.move_partition(Partition::At(FULL_PARTITION))
    }
}
