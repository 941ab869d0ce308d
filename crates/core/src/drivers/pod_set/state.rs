//! A StatefulSet or a DaemonSet and its pods, reduced to what the driver reasons about.

use crate::{
    drivers::deployment::HoldLabel,
    goal::ObjectId,
    workload::{Hold, Observation, Pods, Revision, RevisionPods, WorkloadRef},
};

/// The partition that keeps every pod off the template, at any size. The hold has the same number.
pub const FULL_PARTITION: u32 = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PodSet {
    pub workload: WorkloadRef,
    pub uid: String,
    pub size: u32,
    /// Its own `maxUnavailable`, as pods.
    pub unavailable: u32,
    /// How many pods its controller counts as available, by `minReadySeconds`.
    pub available: u32,
    /// Its controller has seen its latest generation, and has recorded the template's revision.
    pub observed: bool,
    pub deleting: bool,
    /// Its strategy keeps some pods off the template: OnDelete, or a partition.
    pub paused: bool,
    pub hold: Option<HoldLabel>,
    pub plan: Option<String>,
    pub plan_label_foreign: bool,
    pub owns_too_much: bool,
    pub restored_by: Option<String>,
    pub template: Revision,
    /// `None` where every new pod is of the template.
    pub ordinals: Option<Ordinals>,
    pub pods: Vec<Member>,
}

/// What only a StatefulSet has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ordinals {
    pub partition: u32,
    /// The partition that our label asks for.
    pub asked: Option<u32>,
    /// The revision that a pod below the partition comes back on.
    pub fallback: Revision,
    /// A pod is created only once all those below it are available.
    pub is_ordered: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub id: ObjectId,
    /// Its ordinal, from 0. All of a DaemonSet's have 0.
    pub index: u32,
    pub revision: Revision,
    pub ready: bool,
    pub stopping: bool,
    pub failure: Option<String>,
    pub delay: Option<String>,
}

/// The place of one pod.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub(super) index: u32,
    /// `None` while it is being replaced.
    pub(super) pod: Option<&'a Member>,
    /// The pod's, or the one that it will come back on.
    pub(super) revision: &'a Revision,
    pub(super) is_available: bool,
}

impl PodSet {
    pub(super) fn held(&self) -> Option<Hold> {
        match self.hold? {
            HoldLabel::Tranche if self.paused || self.ordinals.is_some() => Some(Hold::Tranche),
            HoldLabel::User if self.paused => Some(Hold::User),
            _ => None,
        }
    }

    pub(super) fn has_spent_label(&self) -> bool {
        self.hold.is_some() && self.held().is_none()
    }

    /// Whether only a user's own strategy keeps a new template from going out.
    pub(super) fn has_unheld_change(&self) -> bool {
        self.observed
            && self.paused
            && self.held().is_none()
            && self.pods.iter().any(|pod| !pod.revision.is(&self.template))
    }

    /// Whether all that holds things up is pods of the template, which its own controller would wait for too.
    pub(super) fn is_waiting_for_template(&self) -> bool {
        let slots = self.slots();
        let is_old = |slot: &Slot| !slot.revision.is(&self.template);
        // A StatefulSet's controller works from the top, and does not look below the pod that it replaces.
        let unseen = slots.iter().rposition(is_old).filter(|_| self.ordinals.is_some()).unwrap_or(0);
        self.observed
            && slots.iter().any(|slot| slot.pod.is_some_and(|pod| !pod.ready))
            && slots.iter().enumerate().all(|(at, slot)| slot.is_available || !is_old(slot) && at >= unseen)
    }

    /// One for each pod that there should be, from the lowest ordinal.
    pub(super) fn slots(&self) -> Vec<Slot<'_>> {
        let live = self.pods.iter().filter(|pod| !pod.stopping);
        let mut pods: Vec<Option<&Member>> = vec![None; self.size.min(FULL_PARTITION) as usize];
        for (position, pod) in live.enumerate() {
            let place = if self.ordinals.is_some() { pod.index as usize } else { position };
            pods.get_mut(place).into_iter().for_each(|slot| *slot = Some(pod));
        }
        let mut slots: Vec<Slot> = (0..)
            .zip(pods)
            .map(|(index, pod)| {
                let below = self.ordinals.as_ref().filter(|ordinals| index < ordinals.partition);
                let revision =
                    pod.map_or(below.map_or(&self.template, |ordinals| &ordinals.fallback), |pod| &pod.revision);
                Slot { index, pod, revision, is_available: pod.is_some_and(|pod| pod.ready) }
            })
            .collect();
        // The controller says only how many are ready for long enough. Those that are not are taken to be the newest.
        let too_young = slots.iter().filter(|slot| slot.is_available).count().saturating_sub(self.available as usize);
        let mut ready: Vec<&mut Slot> = slots.iter_mut().filter(|slot| slot.is_available).collect();
        ready.sort_by_key(|slot| !slot.revision.is(&self.template));
        ready.into_iter().take(too_young).for_each(|slot| slot.is_available = false);
        slots
    }

    pub fn observe(&self) -> Observation {
        let mut revisions: Vec<RevisionPods> = Vec::new();
        let is_any_stopping = self.pods.iter().any(|pod| pod.stopping);
        for slot in self.slots() {
            let known = revisions.iter().position(|each| each.revision.is(slot.revision)).unwrap_or_else(|| {
                revisions.push(RevisionPods { revision: slot.revision.clone(), ..RevisionPods::default() });
                revisions.len() - 1
            });
            let RevisionPods { pods, names, .. } = &mut revisions[known];
            count(pods, slot, is_any_stopping);
            let is_listed = self.held().is_some() && slot.revision.is(&self.template);
            names.extend(slot.pod.filter(|_| is_listed).map(|pod| pod.id.name.clone()));
        }
        Observation {
            workload: self.workload.clone(),
            uid: self.uid.clone(),
            size: self.size,
            max_unavailable: self.unavailable,
            current: self.observed,
            deleting: self.deleting,
            paused: self.paused,
            hold: self.held(),
            plan: self.plan.clone(),
            plan_label_foreign: self.plan_label_foreign,
            template: self.template.clone(),
            revisions,
            untidy: self.owns_too_much || self.has_spent_label() || self.plan.is_some() && self.has_unheld_change(),
            restored_by: self.restored_by.clone(),
            restarts_on_template: self.ordinals.as_ref().is_none_or(|ordinals| ordinals.fallback.is(&self.template)),
            ..Observation::default()
        }
    }
}

fn count(pods: &mut Pods, slot: Slot, is_any_stopping: bool) {
    pods.desired += 1;
    pods.available += u32::from(slot.is_available);
    let Some(pod) = slot.pod else {
        // Unlike a ReplicaSet, these kinds report a refusal only in events.
        let cause = if is_any_stopping {
            "a pod is stopping"
        } else {
            "a pod has not been created; the workload's events say why"
        };
        pods.delay.get_or_insert_with(|| cause.to_owned());
        return;
    };
    pods.alive += 1;
    pods.failing += u32::from(pod.failure.is_some());
    pods.failure = pods.failure.take().or_else(|| pod.failure.clone());
    pods.delay = pod.delay.clone().or(pods.delay.take());
}
