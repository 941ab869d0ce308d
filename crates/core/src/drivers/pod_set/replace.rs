//! Which pod to replace next.

use super::{
    FULL_PARTITION, Flow, Partition, PodSet, Write, ordinals, overlooked,
    slots::{Slot, places},
    state::count,
};
use crate::{
    drivers::{Next, wait_until, write_if},
    fields::Amount,
    goal::{Goal, Split},
    workload::Revision,
};

pub(super) struct Scene<'a> {
    pub(super) set: &'a PodSet,
    pub(super) split: &'a Split,
    pub(super) slots: Vec<Slot<'a>>,
    /// How many pods are on the template, and how many are wanted there.
    pub(super) on_template: u32,
    pub(super) wanted: u32,
    /// How many pods may be unavailable.
    pub(super) budget: u32,
}

pub(super) fn split(set: &PodSet, split: &Split, goal: &Goal) -> Flow {
    wait_until(set.template.is(&split.template) && set.size == split.size && set.held().is_some() && set.observed)?;
    let (slots, is_stable) = (set.slots(0), set.template.is(&split.stable.revision));
    let can_fall_back = set.ordinals.as_ref().is_some_and(|ordinals| ordinals.fallback.is(&split.stable.revision));
    let is_astray = slots.iter().any(|slot| !slot.revision.is(&split.stable.revision));
    if split.may_restore && is_astray && !is_stable && !can_fall_back {
        let restored_by = goal.rollout.as_ref().map(|rollout| rollout.uid.clone());
        let copies = goal.copies_for(&split.stable.revision);
        // A template that names copies differs from its manifest, so a StatefulSet is spared that where it can be.
        let has_fallback = set.ordinals.as_ref().is_some_and(|ordinals| !ordinals.fallback.is(&set.template));
        if has_fallback && !copies.is_empty() && split.stable.template.is_some() {
            return write_if(Some(Write::Fallback { template: split.stable.template.clone(), copies }));
        }
        write_if(split.stable.template.clone().map(|template| Write::Template { template, copies, restored_by }))?;
    }
    // Someone has changed the template since, so if it turns stable again, that is their doing.
    write_if((set.restored_by.is_some() && !is_stable).then_some(Write::ForgetRestorer))?;

    let budget = match goal.max_unavailable {
        None => set.unavailable,
        Some(Amount::Count(count)) => count.max(1),
        Some(Amount::Percent(percent)) => {
            u32::try_from(u64::from(set.size) * u64::from(percent) / 100).unwrap_or(set.size).max(1)
        }
    };
    let on_template = places(slots.iter().filter(|slot| slot.revision.is(&set.template)));
    let wanted = if is_stable { set.size } else { on_template.min(*split.new.end()).max(*split.new.start()) };
    let scene = Scene { set, split, slots, on_template, wanted, budget };
    match &set.ordinals {
        Some(own) => ordinals::step(scene, own, can_fall_back),
        None if budget == 0 => scene.by_surging(),
        None => scene.node_by_node(),
    }
}

impl Scene<'_> {
    pub(super) fn is_on_template(&self, slot: &Slot) -> bool {
        slot.revision.is(&self.set.template)
    }

    pub(super) fn is_stable(&self, slot: &Slot) -> bool {
        slot.revision.is(&self.split.stable.revision)
    }

    pub(super) fn available(&self) -> u32 {
        places(self.slots.iter().filter(|slot| slot.is_available))
    }

    /// The fewest available pods that a write may leave. Those on lost nodes use up the budget, as in Kubernetes.
    pub(super) fn floor(&self) -> u32 {
        self.set.size.saturating_sub(self.budget.saturating_sub(count(self.set.lost.len())))
    }

    /// The pods of a revision that are not available, or are yet to be made.
    pub(super) fn starting(&self, revision: &Revision) -> u32 {
        places(self.slots.iter().filter(|slot| slot.revision.is(revision) && !slot.is_available))
    }

    /// Every pod comes back on the template, so none is deleted unless more are wanted there.
    fn node_by_node(&self) -> Flow {
        self.let_roll(false)?;
        if self.on_template >= self.wanted {
            return Ok(());
        }
        // A pod that is down may be back in a moment, so only as many go as the template has shown that it can replace.
        let starting = self.starting(&self.set.template);
        let may_take_unready = starting < self.budget + (self.on_template - starting);
        let may_take_ready = self.available() > self.floor();
        let can_go = |slot: &&Slot| match slot.pod {
            Some(pod) if pod.ready => may_take_ready,
            Some(pod) => pod.failure.is_some() || may_take_unready,
            None => false,
        };
        let others = self.slots.iter().filter(|slot| !self.is_on_template(slot)).filter(can_go);
        // A pod that is down costs least, and one of an abandoned revision is worth less than a stable one.
        write_if(others.min_by_key(|slot| (slot.is_ready(), self.is_stable(slot))).and_then(delete))?;
        Err(Next::Wait)
    }

    /// Only a DaemonSet's own controller can start a pod beside the one that it replaces, and it stops at no batch.
    fn by_surging(&self) -> Flow {
        let is_done = self.on_template >= self.wanted;
        self.let_roll(self.wanted == self.set.size && !(is_done && self.set.paused))?;
        overlooked::stop(self.set)?;
        wait_until(is_done)
    }

    /// Has the hold leave a DaemonSet to its own controller, or stop it again.
    fn let_roll(&self, should_roll: bool) -> Flow {
        let partition = Partition::At(if should_roll { 0 } else { FULL_PARTITION });
        let is_new = should_roll == self.set.paused && self.set.asked != Some(partition);
        write_if(is_new.then_some(Write::Partition(partition)))
    }
}

pub(super) fn delete(slot: &Slot) -> Option<Write> {
    slot.pod.map(|pod| Write::DeletePod(pod.id.clone()))
}
