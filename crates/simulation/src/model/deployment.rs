//! The Deployment controller.

use std::cmp::Reverse;

use super::{Cluster, Naming, Set, SizedFor};

/// One turn for one Deployment. Sets are named by their position in the cluster's list.
struct Sync<'a> {
    cluster: &'a mut Cluster,
    index: usize,
    size: u32,
    total: u32,
    min_available: u32,
    /// The sets that it controls, oldest first.
    sets: Vec<usize>,
    /// The one that matches its template.
    new: Option<usize>,
}

impl Cluster {
    pub(super) fn sync_deployment(&mut self, index: usize) {
        let super::Workload { shape, spec, uid, .. } = self.objects.workloads[index];
        let is_own = |set: &Set| set.workload == index && set.borrower.is_none() && !set.is_hidden;
        let is_new = |set: &Set| set.tag == spec.template && set.copy == spec.copy && !set.is_disguised;
        let mut sets: Vec<usize> = (0..self.objects.sets.len()).filter(|at| is_own(&self.objects.sets[*at])).collect();
        sets.sort_by_key(|at| self.objects.sets[*at].age());
        let new = sets.iter().copied().find(|at| is_new(&self.objects.sets[*at]));
        for at in sets.iter().copied() {
            let is_numbered = self.objects.sets[at].is_numbered || Some(at) == new;
            self.update_set(at, |set| *set = Set { parent: uid, is_orphan: false, is_numbered, ..*set });
        }

        let (size, (surge, unavailable)) = (spec.size, shape.budget(spec.size));
        let mut sync =
            Sync { cluster: self, index, size, total: size + surge, min_available: size - unavailable, sets, new };
        let is_rescaled = sync.active().iter().any(|at| sync.set(*at).sized_for.size.is_some_and(|was| was != size));
        match (spec.paused || is_rescaled, shape.recreates) {
            (true, recreates) => sync.scale(recreates),
            (false, true) => sync.recreate(),
            (false, false) => sync.roll(),
        }
        let is_complete = sync.new.is_some_and(|new| sync.set(new).available == size) && sync.old_active().is_empty();
        if !shape.keeps_sets && (spec.paused || is_complete) {
            let is_spent = |set: &Set| set.replicas == 0 && set.counted == 0 && set.is_observed;
            self.delete_sets(|set| is_own(set) && !is_new(set) && is_spent(set));
        }
    }
}

impl Set {
    fn age(&self) -> (u64, &'static str) {
        (self.created_second, &self.tag.revision(self.naming).hash)
    }
}

impl Sync<'_> {
    fn set(&self, at: usize) -> Set {
        self.cluster.objects.sets[at]
    }

    fn active(&self) -> Vec<usize> {
        self.sets.iter().copied().filter(|at| self.set(*at).replicas > 0).collect()
    }

    fn old_active(&self) -> Vec<usize> {
        self.active().into_iter().filter(|at| Some(*at) != self.new).collect()
    }

    fn sum(&self, count: fn(&Set) -> u32) -> u32 {
        self.sets.iter().map(|at| count(&self.set(*at))).sum()
    }

    fn write(&mut self, at: usize, replicas: u32) {
        let sized_for = SizedFor { size: Some(self.size), total: self.total };
        self.cluster.update_set(at, |set| (set.replicas, set.sized_for) = (replicas, sized_for));
    }

    fn resize(&mut self, at: usize, replicas: u32) -> bool {
        let is_change = self.set(at).replicas != replicas;
        if is_change {
            self.write(at, replicas);
        }
        is_change
    }

    fn create(&mut self, replicas: u32) {
        let (workload, sized_for) = (self.index, SizedFor { size: Some(self.size), total: self.total });
        let super::Workload { spec, uid: parent, .. } = self.cluster.objects.workloads[workload];
        let set =
            Set { workload, parent, tag: spec.template, replicas, sized_for, is_numbered: true, ..Set::default() };
        // Where the name is taken, Kubernetes works out another hash.
        let is_taken = self
            .cluster
            .objects
            .sets
            .iter()
            .any(|it| (it.workload, it.tag, it.naming) == (workload, set.tag, Naming::Native));
        self.cluster.create_set(Set { naming: if is_taken { Naming::AfterCollision } else { Naming::Native }, ..set });
    }

    /// All that it does while paused, and its first answer to a change of size.
    fn scale(&mut self, recreates: bool) {
        let (active, size) = (self.active(), self.size);
        let is_saturated = |set: Set| set.replicas == size && set.available == size && set.sized_for.size == Some(size);
        if active.len() < 2 {
            let lone = active.first().or(self.new.as_ref()).or(self.sets.last()).copied();
            lone.map(|at| self.resize(at, size));
        } else if self.new.is_some_and(|new| is_saturated(self.set(new))) {
            self.old_active().into_iter().for_each(|at| self.write(at, 0));
        } else if !recreates {
            self.share_out(active);
        }
    }

    fn share_out(&mut self, mut active: Vec<usize>) {
        let wanted = if self.size == 0 { 0 } else { i64::from(self.total) };
        let change = wanted - i64::from(self.sum(|set| set.replicas));
        if change > 0 {
            active.reverse();
        }
        active.sort_by_key(|at| Reverse(self.set(*at).replicas));
        let mut left = change;
        let mut shares = Vec::new();
        for set in active.iter().map(|at| self.set(*at)) {
            let (replicas, was) = (i64::from(set.replicas), i64::from(set.sized_for.total.max(1)));
            let fraction = (2 * replicas * wanted + was) / (2 * was) - replicas;
            let share = match change {
                _ if left == 0 => 0,
                1.. => fraction.min(left),
                _ => fraction.max(left),
            };
            left -= share;
            shares.push(replicas + share);
        }
        shares[0] += left;
        active.into_iter().zip(shares).for_each(|(at, replicas)| self.write(at, replicas.try_into().unwrap_or(0)));
    }

    fn roll(&mut self) {
        let asked_for = self.sum(|set| set.replicas);
        let room = self.total.saturating_sub(asked_for);
        let Some(new) = self.new else { return self.create(room.min(self.size)) };
        if self.resize(new, (self.set(new).replicas + room).min(self.size)) {
            return;
        }

        let starting = i64::from(self.set(new).replicas) - i64::from(self.set(new).available);
        let Ok(mut removable @ 1..) = u32::try_from(i64::from(asked_for) - i64::from(self.min_available) - starting)
        else {
            return;
        };
        for at in self.old_active() {
            let set = self.set(at);
            // The real controller gives up on a status that is ahead of its spec.
            let Some(unready) = set.replicas.checked_sub(set.available) else { return };
            self.resize(at, set.replicas - unready.min(removable));
            removable -= unready.min(removable);
        }
        let mut spare = self.sum(|set| set.available).saturating_sub(self.min_available);
        for at in self.old_active() {
            let replicas = self.set(at).replicas;
            self.resize(at, replicas - replicas.min(spare));
            spare -= replicas.min(spare);
        }
    }

    fn recreate(&mut self) {
        let old = self.old_active();
        old.iter().for_each(|at| self.write(*at, 0));
        let has_pods = |at: &usize| self.cluster.objects.pods.iter().any(|pod| pod.place == self.set(*at).uid);
        if old.is_empty() && !self.sets.iter().filter(|at| Some(**at) != self.new).any(has_pods) {
            match self.new {
                Some(new) => drop(self.resize(new, self.size)),
                None => self.create(self.size),
            }
        }
    }
}
