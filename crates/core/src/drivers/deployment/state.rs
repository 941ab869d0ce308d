//! A Deployment and its ReplicaSets, reduced to what the driver reasons about.

use std::time::Duration;

use jiff::Timestamp;

use crate::workload::{Copies, Hold, Observation, Pods, Revision, RevisionPods, WorkloadRef};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deployment {
    pub name: String,
    pub uid: String,
    pub size: u32,
    /// `maxSurge` and `maxUnavailable` as pods. Both are 0 under Recreate.
    pub surge: u32,
    pub unavailable: u32,
    pub recreates: bool,
    pub min_ready: Duration,
    /// A PodDisruptionBudget selects its pods, and counts a borrowed set's on top of its size.
    pub has_disruption_budget: bool,
    /// Its controller has seen its latest generation.
    pub observed: bool,
    pub deleting: bool,
    pub paused: bool,
    pub hold: Option<HoldLabel>,
    pub plan: Option<String>,
    pub plan_label_foreign: bool,
    pub claim: Option<String>,
    /// Our field managers own something that they should not: more than our labels and claim.
    pub owns_too_much: bool,
    /// The template's revision, as it would be without a set.
    pub template: Revision,
    /// Tranche names no copy here, but `kubectl rollout undo` can take one over from a set.
    pub copies: Copies,
    pub sets: Vec<ReplicaSet>,
}

/// The values of the label through which we talk to the hold policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum HoldLabel {
    Tranche,
    User,
    /// Asks the policy to let go, and to unpause.
    Released,
    /// Asks the policy to let go, and to leave the pause.
    Detached,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplicaSet {
    pub name: String,
    pub created: Timestamp,
    pub revision: Revision,
    pub owner: Owner,
    pub pods: Pods,
    /// Its template has a mark, so that the Deployment's controller does not take it for the new set.
    pub disguised: bool,
    /// The copies of ConfigMaps that its template names.
    pub copies: Copies,
    /// Its controller has seen its latest generation, and has told any surplus pods to stop.
    pub observed: bool,
    /// The `desired-replicas` and `max-replicas` annotations, which steer the Deployment's controller.
    pub sized_for: Option<(u32, u32)>,
    /// The Deployment's controller has given it a number in the Deployment's history.
    pub numbered: bool,
    /// The attempt at which we last touched it, to end its back-off.
    pub nudged: Option<String>,
}

/// Who controls a set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Owner {
    #[default]
    Deployment,
    /// Borrowed by the rollout with this UID, and so out of the Deployment controller's sight.
    Rollout(String),
}

impl ReplicaSet {
    pub(super) fn replicas(&self) -> u32 {
        self.pods.desired
    }

    pub(super) fn is_active(&self) -> bool {
        self.replicas() > 0
    }

    pub(super) fn is_borrowed(&self) -> bool {
        self.owner != Owner::Deployment
    }

    /// Whether it is not yet as Kubernetes would have made it.
    pub(super) fn is_in_our_hands(&self) -> bool {
        self.is_borrowed() || self.disguised
    }

    /// The pods asked for that have a place to run, or are about to get one.
    pub(super) fn placed(&self) -> u32 {
        self.replicas().saturating_sub(self.pods.unplaced)
    }

    pub(super) fn ready(&self) -> u32 {
        self.pods.ready.min(self.replicas())
    }

    /// Orders sets from old to new, as Kubernetes does.
    pub(super) fn age(&self) -> (Timestamp, &str) {
        (self.created, &self.name)
    }

    /// The available pods that are sure to be left at `replicas`. Unready pods go first, but among
    /// the ready ones Kubernetes may pick an available pod over one that is not yet.
    pub(super) fn available_at(&self, replicas: u32) -> u32 {
        self.available().saturating_sub(self.ready().saturating_sub(replicas))
    }

    pub(super) fn available(&self) -> u32 {
        self.pods.available.min(self.ready())
    }
}

impl Deployment {
    pub(super) fn held(&self) -> Option<Hold> {
        match self.hold? {
            HoldLabel::Tranche if self.paused => Some(Hold::Tranche),
            HoldLabel::User if self.paused => Some(Hold::User),
            _ => None,
        }
    }

    /// Whether it has the hold label without being held.
    pub(super) fn has_spent_label(&self) -> bool {
        self.hold.is_some() && self.held().is_none()
    }

    /// Whether only a user's pause keeps a new template from going out. Resuming would skip every batch.
    pub(super) fn has_unheld_change(&self) -> bool {
        let runs_another = self.sets.iter().any(|set| set.is_active() && !self.matches_template(set));
        let has_never_run = self.sets.is_empty() && self.observed && self.size > 0;
        self.paused && self.held().is_none() && (runs_another || has_never_run)
    }

    /// The pods that Kubernetes keeps asking for while two sets are active.
    pub fn total(&self) -> u32 {
        self.size + self.surge
    }

    pub(super) fn available(&self) -> u32 {
        self.sets.iter().map(ReplicaSet::available).sum()
    }

    /// The set of a revision. Where someone's mistake made two, the one in use.
    pub fn set_of(&self, revision: &Revision) -> Option<&ReplicaSet> {
        let matching = self.sets.iter().filter(|set| set.revision.is(revision));
        matching.min_by_key(|set| (std::cmp::Reverse(set.replicas()), set.age()))
    }

    /// Whether Kubernetes takes it for the template's set, a disguise aside.
    pub(super) fn passes_for_template(&self, set: &ReplicaSet) -> bool {
        self.matches_template(set) && set.copies == self.copies
    }

    /// Compares live templates.
    pub(super) fn matches_template(&self, set: &ReplicaSet) -> bool {
        set.revision.digest == self.template.digest
    }

    /// The template's revision, under the hash that its pods have.
    pub fn revision(&self) -> &Revision {
        let set = self.set_of(&self.template).filter(|set| self.matches_template(set));
        set.map_or(&self.template, |set| &set.revision)
    }

    /// A set that we made for the template, and that came back from admission with another.
    fn altered_set(&self) -> Option<&ReplicaSet> {
        self.sets.iter().find(|set| set.revision.hash == self.template.hash && !self.matches_template(set))
    }

    /// A set that is still disguised, though Kubernetes has taken over.
    pub(super) fn stale_disguise(&self) -> Option<&ReplicaSet> {
        self.owned().find(|set| set.disguised && !self.paused)
    }

    /// Under Recreate, the controller never gets past a change of size that finds two sets active, as it may just after
    /// we have handed one back. It goes on once no set has the old size in its annotations.
    pub(super) fn stuck_set(&self) -> Option<&ReplicaSet> {
        if !self.recreates || self.paused || !self.observed {
            return None;
        }
        let active = self.owned_active();
        let is_stale = |set: &&ReplicaSet| set.sized_for.is_some_and(|(size, _)| size != self.size);
        active.iter().copied().find(is_stale).filter(|_| active.len() > 1)
    }

    /// The sets that the Deployment's controller sees.
    pub(super) fn owned(&self) -> impl Iterator<Item = &ReplicaSet> {
        self.sets.iter().filter(|set| !set.is_borrowed())
    }

    pub(super) fn owned_active(&self) -> Vec<&ReplicaSet> {
        self.owned().filter(|set| set.is_active()).collect()
    }

    pub(super) fn borrowed(&self) -> impl Iterator<Item = &ReplicaSet> {
        self.sets.iter().filter(|set| set.is_borrowed())
    }

    pub(super) fn is_observed(&self) -> bool {
        self.observed && self.sets.iter().all(|set| set.observed)
    }

    /// The part of an observation that depends on this Deployment alone.
    pub fn observe(&self) -> Observation {
        let shown = self.sets.iter().filter(|set| set.is_active() || set.is_borrowed() || set.pods.alive > 0);
        let pods = |set: &ReplicaSet| RevisionPods {
            revision: set.revision.clone(),
            pods: Pods { available: set.pods.available.min(set.replicas()), ready: set.ready(), ..set.pods.clone() },
            borrowed: set.is_borrowed(),
            names: Vec::new(),
        };
        Observation {
            workload: WorkloadRef::deployment(&self.name),
            uid: self.uid.clone(),
            size: self.size,
            max_surge: self.surge,
            max_unavailable: self.unavailable,
            recreates: self.recreates,
            current: if self.paused { self.is_at_rest() } else { self.is_observed() },
            deleting: self.deleting,
            paused: self.paused,
            hold: self.held(),
            plan: self.plan.clone(),
            plan_label_foreign: self.plan_label_foreign,
            claim: self.claim.clone(),
            template: self.revision().clone(),
            revisions: shown.map(pods).collect(),
            needs_clean_up: self.owns_too_much
                || self.has_spent_label()
                || self.stale_disguise().is_some()
                || self.stuck_set().is_some()
                || self.plan.is_some() && self.has_unheld_change(),
            min_ready: self.min_ready,
            altered_set: self.altered_set().map(|set| set.name.clone()),
            ..Observation::default()
        }
    }
}
