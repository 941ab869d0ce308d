//! A StatefulSet or a DaemonSet and its pods, reduced to what the driver reasons about.

use std::{collections::BTreeSet, fmt, str::FromStr, time::Duration};

use super::slots::Slot;
use crate::{
    drivers::deployment::HoldLabel,
    workload::{Copies, Hold, Kind, ObjectId, Observation, Revision, RevisionPods, WorkloadRef},
};

/// The partition that keeps every pod off the template, at any size. The hold has the same number.
pub const FULL_PARTITION: u32 = 1_000_000;
/// The label's value for [`Partition::AnyOrder`]. The hold has the same word.
pub const ANY_ORDER: &str = "any";

/// What our partition label asks of the hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Partition {
    /// A StatefulSet's partition. At 0, a DaemonSet rolls by itself, and at any other it does not.
    At(u32),
    /// Makes a StatefulSet OnDelete, so that a pod can be put on the template without those above it.
    AnyOrder,
}

impl FromStr for Partition {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == ANY_ORDER { Ok(Self::AnyOrder) } else { text.parse().map(Self::At) }
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At(partition) => partition.fmt(f),
            Self::AnyOrder => f.write_str(ANY_ORDER),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PodSet {
    pub workload: WorkloadRef,
    pub uid: String,
    pub size: u32,
    /// Its own `maxUnavailable`, as pods.
    pub unavailable: u32,
    pub min_ready: Duration,
    /// Its controller has seen its latest generation, and has recorded the template's revision.
    pub observed: bool,
    pub deleting: bool,
    /// Its strategy keeps some pods off the template: OnDelete, or a partition.
    pub paused: bool,
    pub hold: Option<HoldLabel>,
    pub asked: Option<Partition>,
    pub plan: Option<String>,
    pub plan_label_foreign: bool,
    pub owns_too_much: bool,
    pub restored_by: Option<String>,
    pub template: Revision,
    /// The copies of ConfigMaps that its template names.
    pub copies: Copies,
    /// `None` where every new pod is of the template.
    pub ordinals: Option<Ordinals>,
    pub pods: Vec<Member>,
    /// A DaemonSet's old pods on nodes that do not respond. They are in neither `pods` nor `size`.
    pub lost: Vec<Member>,
}

/// What only a StatefulSet has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ordinals {
    pub partition: u32,
    /// The revision that a pod below the partition comes back on.
    pub fallback: Revision,
    pub fallback_copies: Copies,
    /// A pod is created only once all those below it are available.
    pub is_ordered: bool,
    /// It sets a `maxUnavailable` other than the default, which OnDelete would erase.
    pub has_own_budget: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub id: ObjectId,
    /// Its ordinal, from 0. All of a DaemonSet's have 0.
    pub index: u32,
    /// Empty until it has one.
    pub node: String,
    pub revision: Revision,
    /// It names other copies of ConfigMaps than the template does. To Kubernetes that makes another revision.
    pub has_other_copies: bool,
    pub ready: bool,
    /// It has been ready for `minReadySeconds`. Its controller's count of those may be stale.
    pub available: bool,
    /// It has been available for longer than its controller should need to notice. See [`PodSet::long_ready`].
    pub is_long_available: bool,
    /// It has ended, or has been told to.
    pub stopping: bool,
    /// How long it was given to stop, while it does.
    pub grace: Duration,
    /// Its node does not respond, so it neither serves nor goes away.
    pub lost: bool,
    pub failure: Option<String>,
    pub is_crashing: bool,
    pub delay: Option<String>,
}

impl PodSet {
    /// Adds its pods. A DaemonSet's size so far is the nodes that its controller knows to have or to need one.
    pub fn with_pods(mut self, pods: Vec<Member>) -> Self {
        if self.workload.kind != Kind::DaemonSet {
            return Self { pods, ..self };
        }
        let placed = pods.iter().filter(|pod| (pod.lost || !pod.stopping) && !pod.node.is_empty());
        let nodes = count(placed.map(|pod| &pod.node).collect::<BTreeSet<_>>().len());
        // A lost pod of the template stays in, since it may be what brought its node down.
        (self.lost, self.pods) = pods.into_iter().partition(|pod| pod.lost && !pod.revision.is(&self.template));
        Self { size: self.size.max(nodes).saturating_sub(count(self.lost.len())), ..self }
    }

    pub(super) fn held(&self) -> Option<Hold> {
        match self.hold? {
            HoldLabel::Tranche if self.paused || self.ordinals.is_some() || self.asked.is_some() => Some(Hold::Tranche),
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
        let slots = self.slots(0);
        let is_old = |slot: &Slot| !slot.revision.is(&self.template);
        // A StatefulSet's controller works from the top, and does not look below the pod that it replaces.
        let unseen = slots.iter().rposition(is_old).filter(|_| self.ordinals.is_some()).unwrap_or(0);
        let is_unready = |slot: &Slot| slot.pod.is_some_and(|pod| !pod.ready);
        // A DaemonSet's replaces every old pod that is unready.
        let is_no_obstacle = |(at, slot): (usize, &Slot)| match is_old(slot) {
            true => slot.is_available || self.ordinals.is_none() && is_unready(slot),
            false => slot.is_available || at >= unseen,
        };
        self.observed
            && slots.iter().any(|slot| !is_old(slot) && is_unready(slot))
            && slots.iter().enumerate().all(is_no_obstacle)
    }

    /// Whether its controller takes a pod to be of the template.
    pub(super) fn is_up_to_date(&self, pod: &Member) -> bool {
        pod.revision.is(&self.template) && !pod.has_other_copies
    }

    /// Whether a pod is of the template to us, and not to its controller.
    pub(super) fn is_outdated(&self, pod: &Member) -> bool {
        pod.revision.is(&self.template) && pod.has_other_copies
    }

    /// How many pods of the template its controller is going to replace all the same.
    pub(super) fn outdated(&self, slots: &[Slot]) -> u32 {
        if self.paused && self.held() != Some(Hold::Tranche) {
            return 0;
        }
        count(slots.iter().filter_map(|slot| slot.pod).filter(|pod| self.is_outdated(pod)).count())
    }

    pub fn observe(&self) -> Observation {
        let mut revisions: Vec<RevisionPods> = Vec::new();
        let stopping = self.pods.iter().find(|pod| pod.stopping);
        let slots = self.slots(0);
        for slot in &slots {
            let RevisionPods { pods, names, .. } = entry(&mut revisions, slot.revision);
            pods.desired += slot.count;
            pods.available += u32::from(slot.is_available);
            pods.ready += u32::from(slot.is_ready());
            if slot.pod.is_none() {
                pods.delay
                    .get_or_insert_with(|| stopping.map_or_else(|| NOT_CREATED.to_owned(), Member::delay_to_stop));
            }
            names.extend(slot.pod.filter(|_| self.held().is_some()).map(|pod| pod.id.name.clone()));
        }
        // These include the pods that have no slot: those that are stopping, and those that surge.
        for pod in &self.pods {
            let pods = &mut entry(&mut revisions, &pod.revision).pods;
            pods.alive += 1;
            pods.grace = pods.grace.max(pod.grace);
            if !pod.stopping {
                pods.failing += u32::from(pod.failure.is_some());
                pods.failure = pods.failure.take().or_else(|| pod.failure.clone());
                if pod.is_crashing {
                    pods.crashing_pod.get_or_insert_with(|| pod.id.name.clone());
                }
                pods.delay = pod.delay.clone().or(pods.delay.take());
            }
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
            outdated: self.outdated(&slots),
            needs_clean_up: self.owns_too_much
                || self.has_spent_label()
                || self.plan.is_some() && self.has_unheld_change(),
            restored_by: self.restored_by.clone(),
            restarts_on_template: self.ordinals.as_ref().is_none_or(|ordinals| ordinals.fallback.is(&self.template)),
            min_ready: self.min_ready,
            lost: self.lost.first().map(|pod| match self.lost.len() {
                1 => pod.loss(),
                all => format!("{}, as with {} other nodes", pod.loss(), all - 1),
            }),
            ..Observation::default()
        }
    }
}

/// Unlike a ReplicaSet, these kinds report a refusal only in events.
const NOT_CREATED: &str = "a pod has not been created; the workload's events say why";

impl Member {
    fn loss(&self) -> String {
        format!("{} is on node {}, which is not responding", self.id.name, self.node)
    }

    fn delay_to_stop(&self) -> String {
        if self.lost { self.loss() } else { format!("{} is stopping, on node {}", self.id.name, self.node) }
    }
}

fn entry<'a>(revisions: &'a mut Vec<RevisionPods>, revision: &Revision) -> &'a mut RevisionPods {
    let known = revisions.iter().position(|each| each.revision.is(revision)).unwrap_or_else(|| {
        revisions.push(RevisionPods { revision: revision.clone(), ..RevisionPods::default() });
        revisions.len() - 1
    });
    &mut revisions[known]
}

pub(super) fn count(length: usize) -> u32 {
    length.try_into().unwrap_or(u32::MAX)
}
