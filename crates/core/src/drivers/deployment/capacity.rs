//! How far a set may shrink.
//!
//! Two bounds hold, as in Kubernetes' own rolling update. Available pods stay within the budget. And a pod that is not
//! available goes only when an incoming one covers for it, since it may be unready for just a moment, or too young to
//! count, or merely missing from a stale status.

use super::{Deployment, ReplicaSet, Write, controller::Forecast};
use crate::workload::Revision;

#[derive(Clone, Copy)]
pub(super) struct Capacity<'a> {
    deployment: &'a Deployment,
    stable: Option<&'a Revision>,
    new: Option<&'a Revision>,
}

impl<'a> Capacity<'a> {
    pub(super) fn new(deployment: &'a Deployment, stable: Option<&'a Revision>, new: Option<&'a Revision>) -> Self {
        Self { deployment, stable, new }
    }

    /// The fewest replicas that `set` may be left with, while the others stay as they are.
    pub(super) fn fewest(self, set: &ReplicaSet) -> u32 {
        self.fewest_giving_up(set, 0)
    }

    /// The same, if this many pods that are not available may go without cover.
    pub(super) fn fewest_giving_up(self, set: &ReplicaSet, given_up: u32) -> u32 {
        let others = || self.deployment.sets.iter().filter(|other| other.name != set.name);
        let needed = self.available_floor().saturating_sub(others().map(ReplicaSet::available).sum());
        let for_available = if needed == 0 { 0 } else { set.ready() - (set.available() - needed) };
        let uncovered = self.least().saturating_sub(given_up + others().map(|other| self.cover(other)).sum::<u32>());
        for_available.max(uncovered.min(self.may_serve(set)))
    }

    /// Shrinks a set as far toward `target` as it may go, without changing its owner.
    pub(super) fn shrink(self, set: &ReplicaSet, target: u32) -> Option<Write> {
        let replicas = self.fewest(set).max(target);
        (replicas < set.replicas()).then(|| Write::update(set, replicas, &set.owner))
    }

    /// Whether both bounds hold once the controller has answered a write.
    pub(super) fn allows(self, forecast: &Forecast) -> bool {
        let (mut available, mut before, mut after) = (0, 0, 0);
        // Pods that are on their way out cover for each other, but not for those that are to stay.
        let takes_from_goal = self.new.is_none()
            && forecast.changes().any(|(set, replicas)| self.is_stable(set) && replicas < set.replicas());
        for (set, replicas) in forecast.changes() {
            let worth = match replicas < set.replicas() {
                true => self.may_serve(set),
                false if takes_from_goal => set.ready(),
                false => self.cover(set),
            };
            available += set.available_at(replicas);
            before += worth;
            after += worth.min(replicas);
        }
        available >= self.available_floor() && after >= self.least().min(before)
    }

    /// The size, less what may be unavailable.
    pub(super) fn least(self) -> u32 {
        self.deployment.size.saturating_sub(self.deployment.unavailable)
    }

    /// The fewest available pods that a write may leave: the budget, or what there is if that is less.
    fn available_floor(self) -> u32 {
        self.least().min(self.deployment.available())
    }

    fn is_stable(self, set: &ReplicaSet) -> bool {
        self.stable.is_some_and(|stable| set.revision.is(stable))
    }

    /// The pods that serve, or may do so again. Nothing is hoped of an unproven version's pods that keep crashing.
    fn may_serve(self, set: &ReplicaSet) -> u32 {
        let hopeless = if self.is_stable(set) { 0 } else { set.pods.failing };
        set.placed().saturating_sub(hopeless).max(set.ready())
    }

    /// The pods that stand in for another set's. A set that we grow must show them, or each unready pod that it
    /// gained would pay for stopping one more.
    fn cover(self, set: &ReplicaSet) -> u32 {
        if self.is_stable(set) {
            set.ready()
        } else if self.new.is_some_and(|new| set.revision.is(new)) {
            set.available()
        } else {
            self.may_serve(set)
        }
    }
}
