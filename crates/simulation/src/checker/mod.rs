//! Holds a run to the rules. It goes by what really happened, and never by what Tranche reports.
//!
//! Each promise is checked strictly, every time. A check that fails may then be excused, for a named reason that is
//! beyond Tranche's reach, and the excuse is counted.

mod capacity;
mod config;
mod gates;
mod members;
mod requests;
mod rest;
mod restraints;
mod spread;
mod window;
mod writes;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use tranche_core::rollout::{Cause, Idle, Keep, Member, Rollout};

use self::window::Window;
use crate::{
    case::Case,
    model::{Cluster, Objects, PodChange, Set, Tag, Wiring},
    tally::{Promise, Tally},
};

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: &'static str,
    detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the rule \"{}\" is broken: {}", self.rule, self.detail)
    }
}

/// What has befallen the workload, until Tranche has a stable version on record for it again.
#[derive(Clone, Copy, PartialEq)]
enum Disaster {
    Deleted,
    Orphaned,
    /// Restored in mid-rollout, and nobody has said yet what to do.
    RestoredHeld,
    Restored,
}

pub(crate) struct Checker<'a> {
    case: &'a Case,
    first: Option<Violation>,
    pub(crate) tally: Tally,
    evidence: gates::Evidence,
    edits: config::Edits,
    restraints: restraints::Restraints,
    window: Window,
    /// The most batches that each version has had the pods for.
    levels: BTreeMap<Tag, usize>,
    /// The versions that have succeeded, or that someone chose to keep. They may spread without gates.
    trusted: Vec<Tag>,
    /// The most thousandths of requests that each version has been allowed.
    shares: BTreeMap<Tag, u32>,
    /// The router's wiring and the ready pods, when exposure was last checked.
    last_exposure: (Wiring, u32),
    /// There is a version to fall back on, and so pods to keep serving.
    pub(crate) has_stable: bool,
    disaster: Option<Disaster>,
    /// The template when the cluster was lost, and how many pods its gates had allowed it.
    allowed_before: Option<(Tag, u32)>,
    /// The UIDs of the rollouts that Tranche made, and that were not restored.
    made: Vec<String>,
    /// Someone has asked for something that writes the template.
    may_write_template: bool,
    /// Pods may still be stopping from a scale to 0, or from a deletion.
    has_slept: bool,
    /// The versions that have had a broken pod since the plan was last at rest.
    broken: BTreeSet<Tag>,
    /// A version whose pods never come up was all that there was to take for the stable one.
    has_adopted_broken: bool,
    is_plan_deleted: bool,
    /// The plan was deleted with the choice to skip what gates were left.
    is_promoted: bool,
    /// Its owner has resumed a workload whose plan is gone, so its pods are Kubernetes' affair.
    pub(crate) is_taken_over: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(case: &'a Case) -> Self {
        let has_stable = case.first_install.is_none();
        Self {
            case,
            first: None,
            tally: Tally::default(),
            evidence: gates::Evidence::default(),
            edits: config::Edits::default(),
            restraints: restraints::Restraints::default(),
            levels: BTreeMap::new(),
            window: Window::at(case.size),
            trusted: Vec::from_iter(has_stable.then_some(case.first_tag())),
            shares: BTreeMap::new(),
            last_exposure: Default::default(),
            has_stable,
            disaster: None,
            allowed_before: None,
            made: Vec::new(),
            may_write_template: case.shape.kind.owns_pods(),
            has_slept: false,
            broken: BTreeSet::new(),
            has_adopted_broken: false,
            is_plan_deleted: false,
            is_promoted: false,
            is_taken_over: false,
        }
    }

    pub(crate) fn fail(&mut self, rule: &'static str, detail: fmt::Arguments) {
        self.first.get_or_insert_with(|| Violation { rule, detail: detail.to_string() });
    }

    /// Counts one check. If it does not hold, the first of `excuses` that applies is counted with it.
    fn judge(&mut self, promise: Promise, holds: bool, excuses: &[(bool, &'static str)], detail: fmt::Arguments) {
        let excuse = excuses.iter().find(|(applies, _)| *applies && !holds).map(|(_, excuse)| *excuse);
        self.tally.add_check(promise, excuse);
        if !holds && excuse.is_none() {
            let rule = match promise {
                Promise::Capacity => "capacity first",
                Promise::Gates => "nothing passes a shut gate",
                Promise::Requests => "requests go where they may",
                Promise::Lockstep => "no member is more than a batch ahead",
                Promise::Config => "stable pods keep their configuration",
                Promise::Restraint => "windows, freezes and the queue hold",
                Promise::Progress => "no worse than no plan",
            };
            self.fail(rule, detail);
        }
    }

    pub(crate) fn verdict(&self) -> Result<(), Violation> {
        self.first.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn is_plan_deleted(&self) -> bool {
        self.is_plan_deleted
    }

    pub(crate) fn last_trusted(&self) -> Tag {
        self.trusted.iter().copied().rfind(|tag| tag.is_healthy()).unwrap_or(self.case.first_tag())
    }

    pub(crate) fn on_plan_deleted(&mut self, keep: Option<Keep>, template: Tag) {
        self.is_plan_deleted = true;
        self.may_write_template |= keep == Some(Keep::Stable);
        self.is_promoted |= keep == Some(Keep::New);
        self.trusted.extend((keep == Some(Keep::New)).then_some(template));
    }

    pub(crate) fn on_workload_deleted(&mut self, is_orphaning: bool) {
        self.disaster = Some(if is_orphaning { Disaster::Orphaned } else { Disaster::Deleted });
        (self.has_stable, self.has_slept, self.edits.was_remade) = (false, true, true);
        // The next Deployment adopts whatever pods are left, and no gate of its own has a say in that.
        self.shares.retain(|_, _| !is_orphaning);
    }

    pub(crate) fn on_cluster_lost(&mut self, objects: &Objects, rollouts: &[Arc<Rollout>]) {
        let workload = objects.lead();
        self.allowed_before = Some((workload.spec.template, self.allowed(workload.spec.template, objects, rollouts)));
        let is_held = workload.marks.hold.is_some()
            && (workload.spec.paused || workload.spec.partition > 0 || workload.marks.partition.is_some());
        self.disaster = Some(if is_held && self.has_stable && !(objects.sets.is_empty() && objects.pods.is_empty()) {
            Disaster::RestoredHeld
        } else {
            Disaster::Restored
        });
        self.window.lost += objects.pods.iter().filter(|pod| !pod.is_wanted()).count() as u32;
        (self.has_stable, self.edits.was_remade) = (false, true);
    }

    /// What may run without gates may also be restarted without them, and nothing else may.
    pub(crate) fn on_restart(&mut self, marker: u8) {
        self.trusted.extend(self.trusted.iter().map(|tag| tag.marked(marker)).collect::<Vec<_>>());
    }

    /// Someone has run `retry` or `undo`.
    pub(crate) fn on_choice(&mut self) {
        if self.disaster == Some(Disaster::RestoredHeld) {
            self.disaster = Some(Disaster::Restored);
        }
    }

    pub(crate) fn on_create(&mut self, rollout: &Rollout, objects: &Objects) {
        self.may_write_template |= rollout.cause == Cause::Undo;
        self.note_data(rollout, objects);
        self.made.push(rollout.id.uid.clone());
        if self.disaster == Some(Disaster::RestoredHeld) && rollout.is_gated() {
            self.fail("a restore moves nothing", format_args!("{} started unasked", rollout.id.name));
        }
        if rollout.is_gated() && self.member_in(rollout).idle.is_none() || !self.is_current(rollout, objects) {
            return;
        }
        // Whatever Kubernetes had rolled out by itself is not Tranche's to gate.
        // After a restore, nor is a version that had every pod.
        let tag = self.tag_in(rollout);
        if self.disaster.is_some() || self.allowed_before.is_some() && objects.pods.iter().all(|pod| pod.tag == tag) {
            self.trusted.push(tag);
            self.has_adopted_broken |= !tag.is_healthy();
        }
        if !self.has_stable {
            let wanted = |set: &Set| objects.count(|pod| pod.place == set.uid && pod.is_wanted());
            self.window.condemned = objects.sets.iter().map(|set| wanted(set).saturating_sub(set.replicas)).sum();
        }
        self.has_stable = true;
    }

    pub(crate) fn on_pod_change(&mut self, change: PodChange, cluster: &Cluster, rollouts: &[Arc<Rollout>]) {
        let objects = &cluster.objects;
        match change {
            // Its plan is gone and its owner has let it go on, so no promise is left to check.
            _ if self.is_taken_over => {}
            PodChange::Stopped(pod) => {
                self.has_slept |= self.size(objects) == 0;
                if cluster.router.wiring.reaches(&pod, objects) {
                    self.check_capacity(&pod, objects, rollouts);
                }
                self.check_stop_under_traffic(&pod, cluster);
                // Stopping one of these kinds' pods decides what the next will be.
                if objects.lead().shape.kind.owns_pods() && pod.is_ready() {
                    self.check_spread(objects.lead().spec.template, objects, rollouts);
                }
            }
            PodChange::Created(tag, data) => {
                self.check_spread(tag, objects, rollouts);
                data.into_iter().for_each(|data| self.check_data((tag, data), objects, rollouts));
            }
        }
    }

    /// The size that the promises are measured against.
    fn size(&self, objects: &Objects) -> u32 {
        if self.case.order().is_some() { self.case.size } else { objects.lead().spec.size }
    }

    /// Whether no plan holds the workload, and its own controller is rolling it.
    fn is_left_to_kubernetes(&self) -> bool {
        self.disaster.is_some() && self.window.has_run_unheld
    }

    fn member_in<'b>(&self, rollout: &'b Rollout) -> &'b Member {
        rollout.members.iter().nth(self.case.company.own).unwrap_or(rollout.members.lead())
    }

    fn tag_in(&self, rollout: &Rollout) -> Tag {
        Tag::released_by(rollout, self.case.company.own)
    }

    /// Whether a rollout is of the workload as it is now, and not of one that was deleted or lost.
    fn is_current(&self, rollout: &Rollout, objects: &Objects) -> bool {
        let member = self.member_in(rollout);
        member.uid.parse().ok() == objects.lead().uid && member.idle != Some(Idle::Unreleased)
    }
}
