//! Predicts what Kubernetes does to a paused Deployment's sets.
//!
//! Every write of ours is judged by the state that it leads to, once the controller has answered it.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{Deployment, Owner, ReplicaSet, Write};
use crate::workload::Revision;

/// The sets, once the controller has answered a write.
pub(super) struct Forecast<'a> {
    before: &'a Deployment,
    after: Deployment,
}

impl Forecast<'_> {
    pub(super) fn replicas_of(&self, revision: &Revision) -> u32 {
        let sets = self.after.sets.iter().filter(|set| set.revision.is(revision));
        sets.map(ReplicaSet::replicas).sum()
    }

    /// How many more pods the `chosen` sets will ask for.
    pub(super) fn growth(&self, chosen: impl Fn(&ReplicaSet) -> bool) -> u32 {
        let changes = self.changes().filter(|(set, _)| chosen(set));
        changes.map(|(set, replicas)| replicas.saturating_sub(set.replicas())).sum()
    }

    /// Each set that there is now, with the count that it will have.
    pub(super) fn changes(&self) -> impl Iterator<Item = (&ReplicaSet, u32)> {
        self.before.sets.iter().zip(self.after.sets.iter().map(ReplicaSet::replicas))
    }
}

impl Deployment {
    pub(super) fn forecast(&self, write: &Write) -> Forecast<'_> {
        let mut after = self.clone();
        let sized_for = Some((self.size, self.total()));
        let change = |set: &mut ReplicaSet, replicas: u32, owner: &Owner, disguised: bool| {
            set.pods.available = set.available_at(replicas);
            set.pods.desired = replicas;
            set.owner = owner.clone();
            set.disguised = disguised;
            set.sized_for = sized_for;
        };
        match write {
            Write::UpdateSet { name, replicas, owner, disguised } => {
                let named = after.sets.iter_mut().filter(|set| set.name == *name);
                named.for_each(|set| change(set, *replicas, owner, *disguised));
            }
            Write::CreateSet { hash, template, replicas, owner, disguised } => {
                let revision = Revision { hash: hash.clone(), ..template.revision() };
                let mut set = ReplicaSet { created: Timestamp::MAX, revision, ..ReplicaSet::default() };
                change(&mut set, *replicas, owner, *disguised);
                after.sets.push(set);
            }
            _ => {}
        }
        // A change can empty a set, which brings another rule into play.
        for _ in 0..=after.sets.len() {
            let Some((name, replicas)) = after.answer() else { break };
            after.sets.iter_mut().filter(|set| set.name == name).for_each(|set| set.pods.desired = replicas);
        }
        Forecast { before: self, after }
    }

    /// Whether the controllers have nothing left to do about what has been written so far.
    pub(super) fn is_at_rest(&self) -> bool {
        let active = self.owned_active();
        // After a change of size, the controller first scales sets in proportion and notes the new size on them.
        let is_rescaled = active.len() < 2 || self.recreates || active.iter().all(|set| self.is_sized(set));
        self.is_observed() && is_rescaled && self.answer().is_none()
    }

    pub(super) fn is_sized(&self, set: &ReplicaSet) -> bool {
        set.sized_for == Some((self.size, self.total()))
    }

    /// The controller's next change: a set's name and its new count.
    fn answer(&self) -> Option<(String, u32)> {
        let active = self.owned_active();
        let matching =
            self.owned().filter(|set| self.passes_for_template(set) && !set.disguised).min_by_key(|set| set.age());
        let (set, replicas) = match active[..] {
            // A lone set gets the whole size. With none, the template's does, or else the newest.
            [] => (matching.or_else(|| self.owned().max_by_key(|set| set.age()))?, self.size),
            [only] => (only, self.size),
            _ => match matching.filter(|set| self.is_saturated(set)) {
                Some(winner) => (*active.iter().find(|set| set.name != winner.name)?, 0),
                None if self.recreates => return None,
                None => self.balance(&active)?,
            },
        };
        (set.replicas() != replicas).then(|| (set.name.clone(), replicas))
    }

    fn is_saturated(&self, set: &ReplicaSet) -> bool {
        set.replicas() == self.size
            && set.pods.available == self.size
            && set.sized_for.is_some_and(|(size, _)| size == self.size)
    }

    /// Several sets are made to total size plus surge, and the largest takes the whole difference.
    /// In a tie, the newer one grows and the older one shrinks.
    fn balance<'a>(&self, active: &[&'a ReplicaSet]) -> Option<(&'a ReplicaSet, u32)> {
        let sum: u32 = active.iter().map(|set| set.replicas()).sum();
        let wanted = if self.size == 0 { 0 } else { self.total() };
        let largest = if sum < wanted {
            active.iter().max_by_key(|set| (set.replicas(), set.age()))?
        } else {
            active.iter().max_by_key(|set| (set.replicas(), Reverse(set.age())))?
        };
        Some((largest, (largest.replicas() + wanted).saturating_sub(sum)))
    }
}
