//! A small model of Kubernetes' workload controllers, its kubelet, and the hold.
//!
//! The cluster tests run the same scripts on it and on the real controllers, so that it cannot drift.
//! Each controller's turn is atomic and sees current objects, whose statuses may be stale.

mod backup;
mod config;
mod deployment;
mod hold;
mod pod_sets;
mod pods;
mod traffic;

use tranche_core::{
    drivers::{deployment::HoldLabel, pod_set::Partition},
    fields::Amount,
    workload::Kind,
};

pub use self::config::Data;
pub(crate) use self::{
    backup::Piece,
    config::Settings,
    traffic::{Selector, Split, Traffic, Wiring},
};

/// Virtual time.
pub type Millis = u64;

/// A version of the pod template. Its number says how its pods behave.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(pub u8);

impl Tag {
    /// From here on, pods never become ready.
    pub const BROKEN: u8 = 32;
    /// From here on, they also crash.
    pub const CRASHING: u8 = 64;

    /// Each restart's marker adds this, and changes nothing else.
    const MARKED: u8 = 84;
    pub(crate) const MAX_RESTARTS: u8 = 2;

    pub fn is_healthy(self) -> bool {
        self.image() < Self::BROKEN
    }

    pub(crate) fn image(self) -> u8 {
        self.0 % Self::MARKED
    }

    /// Which restart marked it, counted from 1. It is 0 if none did.
    pub(crate) fn marker(self) -> u8 {
        self.0 / Self::MARKED
    }

    pub(crate) fn marked(self, marker: u8) -> Self {
        Self(self.image() + marker * Self::MARKED)
    }
}

/// What never changes about a workload.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub kind: Kind,
    pub surge: Amount,
    pub unavailable: Amount,
    pub recreates: bool,
    /// Its `revisionHistoryLimit` is not 0.
    pub keeps_sets: bool,
    /// A StatefulSet's `podManagementPolicy` is OrderedReady.
    pub is_ordered: bool,
}

impl Shape {
    /// `maxSurge` and `maxUnavailable` as pods.
    pub(crate) fn budget(&self, size: u32) -> (u32, u32) {
        let unavailable = match self.unavailable {
            Amount::Count(count) => count,
            Amount::Percent(percent) => size * percent / 100,
        };
        match (self.kind, self.surge.of(size)) {
            _ if self.recreates => (0, 0),
            (Kind::Deployment, surge @ 1..) => (surge, unavailable.min(size)),
            _ => (0, unavailable.max(1).min(size)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spec {
    pub size: u32,
    pub template: Tag,
    /// The copy that the template names in place of the ConfigMap.
    pub copy: Option<Data>,
    /// For the other kinds, OnDelete.
    pub paused: bool,
    pub partition: u32,
}

/// Tranche's labels and annotations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    pub(crate) is_planned: bool,
    pub(crate) hold: Option<HoldLabel>,
    pub(crate) partition: Option<Partition>,
    pub(crate) is_from_backup: bool,
    pub(crate) is_claimed: bool,
    /// A rollout's UID.
    pub(crate) restored_by: Option<u32>,
    /// Our field manager owns a part of the spec.
    pub(crate) owns_spec: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Status {
    pub(crate) is_observed: bool,
    /// A Deployment has the number of a set, which it keeps when that set is gone.
    pub(crate) has_run: bool,
    /// A StatefulSet's current revision.
    pub(crate) current: Tag,
    pub(crate) current_copy: Option<Data>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Workload {
    /// `None` while it does not exist.
    pub(crate) uid: Option<u32>,
    pub(crate) shape: Shape,
    pub(crate) spec: Spec,
    pub(crate) marks: Marks,
    pub(crate) status: Status,
    pub(crate) version: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Set {
    pub(crate) uid: u32,
    pub(crate) version: u32,
    pub(crate) workload: usize,
    /// The UID of the Deployment among its owners.
    pub(crate) parent: Option<u32>,
    pub(crate) tag: Tag,
    pub(crate) copy: Option<Data>,
    pub(crate) is_disguised: bool,
    /// It was restored without the labels that its Deployment would adopt it by.
    pub(crate) is_hidden: bool,
    pub(crate) naming: Naming,
    pub(crate) created_second: Millis,
    pub(crate) replicas: u32,
    /// The UID of the rollout that controls it.
    pub(crate) borrower: Option<u32>,
    /// Its rollout is gone, and the Deployment has yet to adopt it.
    pub(crate) is_orphan: bool,
    pub(crate) sized_for: SizedFor,
    pub(crate) is_numbered: bool,
    pub(crate) is_observed: bool,
    pub(crate) counted: u32,
    pub(crate) ready: u32,
    pub(crate) available: u32,
    /// The quota has refused it a pod.
    pub(crate) is_refused: bool,
    /// As ASCII, padded with zeros.
    pub(crate) nudge: Option<[u8; 24]>,
}

/// A set's `desired-replicas` and `max-replicas` annotations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SizedFor {
    pub(crate) size: Option<u32>,
    pub(crate) total: u32,
}

impl SizedFor {
    pub(crate) fn of(shape: Shape, size: u32) -> Self {
        Self { size: Some(size), total: size + shape.budget(size).0 }
    }
}

/// Who worked out the hash in a set's name.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Naming {
    #[default]
    Ours,
    Native,
    AfterCollision,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pod {
    pub(crate) uid: u32,
    pub(crate) workload: usize,
    /// Its set's UID, its ordinal, or its node.
    pub(crate) place: u32,
    pub(crate) tag: Tag,
    pub(crate) copy: Option<Data>,
    pub(crate) state: PodState,
    pub(crate) created: Millis,
    /// When it last became available.
    pub(crate) available_since: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PodState {
    StartingUntil(Millis),
    /// Ready, and waiting out `minReadySeconds`.
    WarmingUntil(Millis),
    Available,
    /// It has served, and will again.
    BlinkingUntil(Millis),
    Broken,
    StoppingUntil(Millis),
}

/// What a controller did to a pod, for the checker.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PodChange {
    /// With the data that it starts on.
    Created(Tag, Option<Data>),
    /// With the pod as it was.
    Stopped(Pod),
}

/// The objects, as stored or as a cache has them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Objects {
    /// Each member of a plan has a cluster of its own, since no controller looks beyond its workload.
    pub(crate) member: usize,
    pub(crate) workloads: Vec<Workload>,
    pub(crate) sets: Vec<Set>,
    pub(crate) pods: Vec<Pod>,
    pub(crate) traffic: Traffic,
    pub(crate) settings: Settings,
    pub(crate) min_ready: Millis,
    /// The longest that a pod takes to start or to stop.
    pub(crate) pod_delay: Millis,
    pub(crate) has_disruption_budget: bool,
}

pub(crate) const MEMBER_NAMES: [&str; 3] = ["web", "worker", "cache"];

/// The member's place in [`Objects::workloads`]. A pair's source comes after it.
pub(crate) const LEAD: usize = 0;

impl Objects {
    pub(crate) fn lead(&self) -> Workload {
        self.workloads[LEAD]
    }
}

#[derive(Debug, Default)]
pub struct Cluster {
    pub(crate) objects: Objects,
    pub(crate) router: traffic::Router,
    pub(crate) now: Millis,
    /// The most pods that there may be, those that are stopping included.
    pub quota: Option<u32>,
    /// No controller runs before this time.
    pub(crate) frozen_until: Millis,
    pub(crate) changes: Vec<PodChange>,
    /// Gives UIDs and resource versions.
    counter: u32,
}

impl Cluster {
    /// Its UIDs are no other member's.
    pub(crate) fn of_member(member: usize) -> Self {
        Self {
            objects: Objects { member, ..Objects::default() },
            counter: member as u32 * 100_000_000,
            ..Self::default()
        }
    }

    pub(crate) fn next_number(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }

    pub fn add(&mut self, shape: Shape, spec: Spec) {
        let absent =
            Workload { uid: None, shape, spec, marks: Marks::default(), status: Status::default(), version: 0 };
        self.objects.workloads.push(absent);
        self.create(self.objects.workloads.len() - 1, spec, Marks::default(), false);
    }

    /// Creates a workload, through admission. `has_run` says that it comes with the number that Kubernetes gave it.
    pub(crate) fn create(&mut self, index: usize, spec: Spec, marks: Marks, has_run: bool) {
        let (uid, status) = (
            Some(self.next_number()),
            Status { current: spec.template, current_copy: spec.copy, has_run, is_observed: false },
        );
        let mut workload = Workload { uid, spec, marks, status, ..self.objects.workloads[index] };
        hold::admit_new(&mut workload, has_run);
        self.store(index, workload);
    }

    /// Deletes the first workload, which is a Deployment.
    pub(crate) fn delete(&mut self, is_orphaning: bool) {
        let workload = self.objects.lead();
        if is_orphaning {
            (0..self.objects.sets.len()).for_each(|at| self.update_set(at, |set| set.parent = None));
        } else {
            self.delete_sets(|set| set.borrower.is_none());
            self.objects.settings.copies.clear();
        }
        self.store(0, Workload { uid: None, ..workload });
    }

    /// Changes a workload's spec, as its owner would.
    pub fn edit(&mut self, index: usize, edit: impl FnOnce(&mut Spec)) {
        self.update(index, |workload| edit(&mut workload.spec));
    }

    /// Changes a workload's spec or marks, through admission.
    pub(crate) fn update(&mut self, index: usize, edit: impl FnOnce(&mut Workload)) {
        let old = self.objects.workloads[index];
        let mut new = old;
        edit(&mut new);
        hold::admit(&old, &mut new);
        new.status.is_observed &= new.spec == old.spec;
        self.store(index, new);
    }

    fn store(&mut self, index: usize, workload: Workload) {
        if self.objects.workloads[index] != workload {
            self.objects.workloads[index] = Workload { version: self.next_number(), ..workload };
        }
    }

    /// Gives the first workload's set for `tag` these replicas and current annotations, making it if need be.
    pub fn write_set(&mut self, tag: Tag, replicas: u32, is_borrowed: bool, is_disguised: bool) {
        let Workload { shape, spec, uid: parent, .. } = self.objects.lead();
        let (borrower, sized_for) = (is_borrowed.then_some(0), SizedFor::of(shape, spec.size));
        match self.objects.sets.iter().position(|set| set.tag == tag) {
            Some(at) => self.update_set(at, |set| *set = Set { replicas, borrower, sized_for, is_disguised, ..*set }),
            None => self.create_set(Set { tag, parent, replicas, borrower, sized_for, is_disguised, ..Set::default() }),
        }
    }

    pub(crate) fn create_set(&mut self, set: Set) {
        let uid = self.next_number();
        self.objects.sets.push(Set { uid, version: uid, created_second: self.now / 1000, ..set });
    }

    pub(crate) fn update_set(&mut self, at: usize, edit: impl FnOnce(&mut Set)) {
        let old = self.objects.sets[at];
        let mut new = old;
        edit(&mut new);
        if new != old {
            let is_observed = new.is_observed
                && (new.replicas, new.is_disguised, new.copy) == (old.replicas, old.is_disguised, old.copy);
            self.objects.sets[at] = Set { version: self.next_number(), is_observed, ..new };
        }
    }

    /// Gives a workload's controller one turn. Like every turn, it says whether anything changed.
    pub(crate) fn sync_workload(&mut self, index: usize) -> bool {
        let (before, workload) = (self.counter, self.objects.workloads[index]);
        if workload.uid.is_none() || self.is_frozen() {
            return false;
        }
        let mut status = Status { is_observed: true, ..workload.status };
        match workload.shape.kind {
            Kind::Deployment => {
                self.sync_deployment(index);
                status.has_run |= self.objects.sets.iter().any(|set| set.parent == workload.uid && set.is_numbered);
            }
            Kind::StatefulSet => (status.current, status.current_copy) = self.sync_stateful_set(index),
            Kind::DaemonSet => self.sync_daemon_set(index),
        }
        self.store(index, Workload { status, ..workload });
        self.counter != before
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.now < self.frozen_until
    }

    /// Runs everything until nothing more happens.
    pub fn settle(&mut self) {
        loop {
            self.now += 1000;
            let workloads = (0..self.objects.workloads.len()).filter(|index| self.sync_workload(*index)).count();
            let sets = (0..self.objects.sets.len()).filter(|at| self.sync_set(*at, true)).count();
            if !self.run_kubelet() && workloads + sets == 0 && self.next_pod_timer().is_none() {
                return self.changes.clear();
            }
        }
    }

    /// The version of each pod that has not been told to stop, sorted.
    pub fn running(&self) -> Vec<Tag> {
        let mut tags: Vec<Tag> = self.objects.pods.iter().filter(|pod| pod.is_wanted()).map(|pod| pod.tag).collect();
        tags.sort();
        tags
    }
}
