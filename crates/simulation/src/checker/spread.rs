//! No version runs on more pods than the gates that it has passed allow.

use std::sync::Arc;

use tranche_core::{
    checks::PodPhase,
    rollout::{Cause, Rollout},
    workload::Kind,
};

use super::{Checker, Disaster};
use crate::{
    model::{Objects, Pod, Tag, Workload},
    tally::Promise,
};

impl Objects {
    /// The pods of a version, and those that are bound to come back on it.
    pub(super) fn bound_for(&self, tag: Tag) -> u32 {
        let Workload { shape, spec, status, .. } = self.lead();
        let is_kept = |pod: &Pod| pod.is_wanted() && !(shape.kind.owns_pods() && pod.place >= spec.size);
        let places = (0..spec.size).filter(|_| shape.kind.owns_pods());
        let empty = places.filter(|place| !self.pods.iter().any(|pod| pod.place == *place && is_kept(pod)));
        let reborn = empty.filter(|place| tag == if *place < spec.partition { status.current } else { spec.template });
        reborn.count() as u32 + self.count(|pod| pod.tag == tag && is_kept(pod))
    }

    /// Whether a pod that ends comes back on this version, whatever Tranche does.
    pub(super) fn restarts_on(&self, tag: Tag) -> bool {
        let Workload { shape, spec, status, .. } = self.lead();
        shape.kind.owns_pods() && spec.paused && tag == spec.template
            || shape.kind == Kind::DaemonSet && tag == spec.template
            || shape.kind == Kind::StatefulSet && tag == status.current
    }
}

impl Checker<'_> {
    pub(super) fn check_spread(&mut self, tag: Tag, objects: &Objects, rollouts: &[Arc<Rollout>]) {
        // Nothing waits for the pods that a scale to 0 has stopped.
        let is_in_the_way = |pod: &Pod| pod.tag != tag && (pod.is_wanted() || !self.has_slept);
        if self.case.shape.recreates
            && self.disaster.is_none()
            && !self.window.began_mixed
            && objects.pods.iter().any(is_in_the_way)
        {
            self.fail("a recreate runs one version", format_args!("{tag:?} started beside another"));
        }
        let allowed = self.allowed(tag, objects, rollouts);
        self.check_within(Promise::Gates, allowed, tag, objects);
        if self.case.has_members() {
            let before = self.allowed_before.filter(|(template, _)| *template == tag && self.disaster.is_some());
            let paced = self.window.paced.get(&tag).copied().max(before.map(|(_, allowed)| allowed));
            self.check_within(Promise::Lockstep, paced.unwrap_or(0), tag, objects);
        }
    }

    fn check_within(&mut self, promise: Promise, allowed: u32, tag: Tag, objects: &Objects) {
        let running = objects.bound_for(tag);
        if self.trusted.contains(&tag) || allowed >= self.size(objects) {
            return;
        }
        let restarts_on_it = objects.restarts_on(tag);
        let is_restoring = matches!(self.disaster, Some(Disaster::Restored | Disaster::RestoredHeld));
        let excuses = [
            (self.is_left_to_kubernetes(), "no plan held the workload"),
            (
                restarts_on_it && running <= allowed + self.window.lost,
                "a pod died, and could only come back on the template",
            ),
            (
                restarts_on_it && self.window.has_new_template,
                "a pod that was being replaced came back on a newer template",
            ),
            (self.window.sizes.len() > 1, "Kubernetes scaled the workload, and the new version with it"),
            (
                is_restoring && (restarts_on_it || tag != objects.lead().spec.template),
                "Kubernetes started pods from a partial restore",
            ),
            (self.disaster == Some(Disaster::Orphaned), "a new Deployment adopted orphaned sets"),
            (
                self.window.is_refilling && tag != objects.lead().spec.template,
                "Kubernetes' own roll was interrupted, and it filled the set that was left",
            ),
            (self.window.was_crowded && running <= allowed + 2, "Kubernetes broke a tie among three sets"),
        ];
        let detail = format_args!("{tag:?} is on {running} pods, and may have {allowed}: {objects}");
        self.judge(promise, running <= allowed, &excuses, detail);
    }

    /// The most pods that a version may have now. It keeps those that it had or was allowed a moment ago.
    pub(super) fn allowed(&mut self, tag: Tag, objects: &Objects, rollouts: &[Arc<Rollout>]) -> u32 {
        let own = self.case.company.own;
        self.carry_all(rollouts.iter().filter(|rollout| Tag::released_by(rollout, own) == tag), objects);
        let before = self.allowed_before.filter(|(template, _)| *template == tag && self.disaster.is_some());
        self.window.carried.get(&tag).copied().max(before.map(|(_, allowed)| allowed)).unwrap_or(0)
    }

    pub(super) fn carry_all<'b>(&mut self, rollouts: impl Iterator<Item = &'b Arc<Rollout>>, objects: &Objects) {
        for rollout in rollouts {
            if self.is_current(rollout, objects) {
                self.carry(rollout);
            }
        }
    }

    /// Notes what a rollout allows, since it may be deleted before its pods have started.
    pub(super) fn carry(&mut self, rollout: &Rollout) {
        if self.member_in(rollout).idle.is_some() {
            return;
        }
        let open = self.open_batches(rollout);
        let at_size = |size: &u32| self.allowance(rollout, *size).max(self.most_on_top(open, *size));
        let allowed = self.window.sizes.iter().map(at_size).max().unwrap_or(0);
        let carried = self.window.carried.entry(self.tag_in(rollout)).or_default();
        *carried = allowed.max(*carried);
    }

    /// A batch on top may have a pod that the next one, in place, has no room for.
    pub(super) fn most_on_top(&self, open: usize, size: u32) -> u32 {
        self.case.goal(self.case.traffic.map_or(0, |traffic| traffic.on_top.min(open)), size)
    }

    /// How many batches come before its first shut gate.
    pub(super) fn open_batches(&self, rollout: &Rollout) -> usize {
        let shut = self.gates_of(rollout).into_iter().filter(|gate| !self.lets_through(*gate, rollout));
        shut.map(|gate| self.own_batches_before(gate, rollout)).min().unwrap_or(usize::MAX)
    }

    /// How many pods the gates that a rollout has passed let its version have.
    pub(super) fn allowance(&self, rollout: &Rollout, size: u32) -> u32 {
        let (case, progress) = (self.case, &rollout.progress);
        let open = self.open_batches(rollout);
        let found = self.member_in(rollout).found.map_or(0, |found| found.new.min(size));
        let asked = progress.asked.iter().take(open).map(|asked| asked.of(size)).max().unwrap_or(0);
        let is_deployed = progress.deployer.as_ref().is_some_and(|run| run.phase == PodPhase::Succeeded);
        let is_newcomer = case.has_members() && self.member_in(rollout).replaces.is_none();
        found.max(match rollout.cause {
            Cause::Install if open == 0 => 0,
            Cause::Install => size,
            // With no old pod to keep, its only one may start at once.
            _ if size == 1 && is_newcomer && !case.shape.recreates && !case.has_deployer => u32::from(open > 0),
            _ if !case.has_deployer => case.goal(open, size),
            _ if is_deployed && open > progress.asked.len() => size,
            _ => asked,
        })
    }
}
