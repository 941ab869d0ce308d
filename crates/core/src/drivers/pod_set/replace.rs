//! Which pod to replace next.

use super::{FULL_PARTITION, Flow, Member, Ordinals, PodSet, Write, state::Slot};
use crate::{
    drivers::{Next, wait_until, write_if},
    goal::{Goal, Split},
    plan::Amount,
};

struct Scene<'a> {
    set: &'a PodSet,
    split: &'a Split,
    slots: Vec<Slot<'a>>,
    /// How many pods are wanted on the template.
    wanted: u32,
    /// The fewest available pods that a write may leave.
    floor: usize,
}

pub(super) fn split(set: &PodSet, split: &Split, goal: &Goal) -> Flow {
    wait_until(set.template.is(&split.template) && set.size == split.size && set.held().is_some() && set.observed)?;
    let (slots, is_stable) = (set.slots(), set.template.is(&split.stable.revision));
    let can_fall_back = set.ordinals.as_ref().is_some_and(|ordinals| ordinals.fallback.is(&split.stable.revision));
    let is_astray = slots.iter().any(|slot| !slot.revision.is(&split.stable.revision));
    if split.may_restore && is_astray && !is_stable && !can_fall_back {
        let restored_by = goal.rollout.as_ref().map(|rollout| rollout.uid.clone());
        write_if(split.stable.template.clone().map(|template| Write::Template { template, restored_by }))?;
    }
    // Someone has changed the template since, so if it turns stable again, that is their doing.
    write_if((set.restored_by.is_some() && !is_stable).then_some(Write::ForgetRestorer))?;

    let budget = match goal.max_unavailable {
        None => set.unavailable,
        Some(Amount::Count(count)) => count,
        Some(Amount::Percent(percent)) => {
            u32::try_from(u64::from(set.size) * u64::from(percent) / 100).unwrap_or(set.size)
        }
    };
    let on_template =
        slots.iter().filter(|slot| slot.revision.is(&set.template)).count().try_into().unwrap_or(u32::MAX);
    let wanted = if is_stable { set.size } else { on_template.min(*split.new.end()).max(*split.new.start()) };
    let scene = Scene { set, split, slots, wanted, floor: set.size.saturating_sub(budget.max(1)) as usize };
    match &set.ordinals {
        Some(ordinals) => scene.by_ordinal(ordinals, can_fall_back),
        None => scene.in_any_order(on_template),
    }
}

impl Scene<'_> {
    fn is_on_template(&self, slot: &Slot) -> bool {
        slot.revision.is(&self.set.template)
    }

    /// Every pod comes back on the template, so none is deleted unless more are wanted there.
    fn in_any_order(&self, on_template: u32) -> Flow {
        if on_template >= self.wanted {
            return Ok(());
        }
        let available = self.slots.iter().filter(|slot| slot.is_available).count();
        let others = self.slots.iter().filter(|slot| !self.is_on_template(slot));
        // A pod that is down costs nothing, and one of an abandoned revision is worth less than a stable one.
        let cheapest = others.min_by_key(|slot| (is_ready(slot), slot.revision.is(&self.split.stable.revision)));
        write_if(cheapest.filter(|slot| !is_ready(slot) || available > self.floor).and_then(delete))?;
        Err(Next::Wait)
    }

    /// Pods on the template that cannot be taken back count toward those wanted, wherever they are.
    fn boundary(&self, can_fall_back: bool) -> u32 {
        let is_counted = !can_fall_back && self.wanted < self.set.size;
        let is_settled = |slot: &&Slot| is_counted && self.is_on_template(slot);
        let settled = self.slots.iter().filter(is_settled).count();
        let Some(last) = (self.wanted as usize).checked_sub(settled + 1) else {
            // Those at the top must come back on it too.
            let top = self.slots.iter().rev().take(self.wanted as usize).take_while(is_settled).last();
            return top.map_or(FULL_PARTITION, |slot| slot.index);
        };
        self.slots.iter().rev().filter(|slot| !is_settled(slot)).nth(last).map_or(0, |slot| slot.index)
    }

    /// The pods from the boundary up go on the template, and the others on the stable revision, where they can.
    fn by_ordinal(&self, ordinals: &Ordinals, can_fall_back: bool) -> Flow {
        let boundary = self.boundary(can_fall_back);
        let move_partition = |partition: u32| {
            write_if((ordinals.asked != Some(partition)).then_some(Write::Partition(partition)))?;
            Err(Next::Wait)
        };
        if ordinals.partition < boundary {
            return move_partition(boundary);
        }
        // An ordered controller cannot scale down past two broken pods.
        let is_stranded = |pod: &&Member| {
            pod.index >= self.set.size && !pod.ready && !pod.stopping && !pod.revision.is(&self.split.stable.revision)
        };
        let stranded = self.set.pods.iter().filter(|_| ordinals.is_ordered).find(is_stranded);
        write_if(stranded.map(|pod| Write::DeletePod(pod.id.clone())))?;

        let is_misplaced = |slot: &&Slot| match slot.index >= boundary {
            true => !self.is_on_template(slot),
            false => can_fall_back && !slot.revision.is(&self.split.stable.revision),
        };
        let mut misplaced: Vec<&Slot> = self.slots.iter().rev().filter(is_misplaced).collect();
        // After scaling up, new pods below the boundary go first, or there would be too many for a while.
        misplaced.sort_by_key(|slot| slot.index >= boundary);
        // The controller replaces whatever the partition exposes, so that is as good as gone.
        let spared = |partition: u32, but: Option<u32>| {
            let is_spared =
                |slot: &&Slot| (slot.index < partition || self.is_on_template(slot)) && Some(slot.index) != but;
            self.slots.iter().filter(is_spared).filter(|slot| slot.is_available).count()
        };
        let floor = self.floor.min(spared(ordinals.partition, None));
        // Those that are down come first, since an ordered controller does nothing else until they are up.
        let (down, up): (Vec<&Slot>, Vec<&Slot>) = misplaced.iter().partition(|slot| !is_ready(slot));
        for slot in down.into_iter().chain(up) {
            // Lowering it exposes every pod above, so it stays where the pod would come back on the template anyway.
            let must_expose = slot.index >= boundary && !ordinals.fallback.is(&self.set.template);
            let partition = if must_expose { ordinals.partition.min(slot.index) } else { ordinals.partition };
            // An ordered controller would not make it again while a pod below it is down.
            let is_blocked =
                ordinals.is_ordered && self.slots[..slot.index as usize].iter().any(|below| !below.is_available);
            if spared(partition, Some(slot.index)) < floor || is_ready(slot) && (is_blocked || !slot.is_available) {
                continue;
            }
            if partition < ordinals.partition {
                return move_partition(partition);
            }
            // The controller would get to a ready one in the end, but not while others are down.
            let available = self.slots.iter().filter(|slot| slot.is_available).count();
            write_if(delete(slot).filter(|_| !is_ready(slot) || available > self.floor))?;
        }
        wait_until(misplaced.is_empty())?;
        // A pod that was on the template already must come back on it too.
        if ordinals.partition > boundary { move_partition(boundary) } else { Ok(()) }
    }
}

fn is_ready(slot: &Slot) -> bool {
    slot.pod.is_some_and(|pod| pod.ready)
}

fn delete(slot: &Slot) -> Option<Write> {
    slot.pod.map(|pod| Write::DeletePod(pod.id.clone()))
}
