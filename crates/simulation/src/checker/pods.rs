//! Availability holds, and no version runs on more pods than its stored gates allow.
//!
//! A write may come from any state since everything was last quiet, so each bound is the loosest since then.

use std::{collections::BTreeMap, sync::Arc};

use tranche_core::{
    plan::Order,
    rollout::{PodPhase, Rollout},
    workload::Kind,
};

use super::{Checker, gates::is_open};
use crate::model::{Objects, Pod, PodChange, Tag, Workload};

pub(super) struct Window {
    sizes: Vec<u32>,
    /// The pods that were available at the start, and how many have died or turned unready by themselves.
    available: u32,
    lost: u32,
    has_new_template: bool,
    /// Kubernetes has been rolling over three sets by itself. It then counts pods that an emptied set has yet to report gone.
    is_rolling_over: bool,
    /// The most pods that each version has had or been allowed.
    carried: BTreeMap<Tag, u32>,
}

impl Window {
    pub(super) fn at(size: u32) -> Self {
        Self {
            sizes: vec![size],
            available: size,
            lost: 0,
            has_new_template: false,
            is_rolling_over: false,
            carried: BTreeMap::new(),
        }
    }
}

impl Objects {
    fn available(&self) -> u32 {
        self.pods.iter().filter(|pod| pod.is_ready()).count() as u32
    }

    /// The pods of a version, and those that are bound to come back on it.
    fn bound_for(&self, tag: Tag) -> u32 {
        let Workload { shape, spec, status, .. } = self.workloads[0];
        let is_surplus = |pod: &Pod| shape.kind.owns_pods() && pod.place >= spec.size;
        let wanted = self.pods.iter().filter(|pod| pod.is_wanted() && !is_surplus(pod));
        let places = (0..spec.size).filter(|_| shape.kind.owns_pods());
        let empty = places.filter(|place| !wanted.clone().any(|pod| pod.place == *place));
        let reborn = empty.filter(|place| tag == if *place < spec.partition { status.current } else { spec.template });
        (reborn.count() + wanted.clone().filter(|pod| pod.tag == tag).count()) as u32
    }

    /// Whether a pod that ends comes back on this version, whatever Tranche does.
    pub(super) fn restarts_on(&self, tag: Tag) -> bool {
        let Workload { shape, spec, status, .. } = self.workloads[0];
        shape.kind == Kind::DaemonSet && tag == spec.template
            || shape.kind == Kind::StatefulSet && tag == status.current
    }
}

impl Checker<'_> {
    pub(crate) fn on_scale(&mut self, size: u32) {
        self.window.sizes.push(size);
        self.has_slept |= size == 0;
    }

    pub(crate) fn on_template_change(&mut self) {
        self.window.has_new_template = true;
    }

    pub(super) fn start_window(&mut self, objects: &Objects) {
        self.has_slept &= objects.pods.is_empty() || !objects.pods.iter().all(Pod::is_wanted);
        // With the plan gone, nothing corrects what scaling has begun.
        if self.is_plan_deleted {
            return;
        }
        let size = self.window.sizes[self.window.sizes.len() - 1];
        // A StatefulSet scales a pod at a time, with quiet moments in between.
        let is_whole = objects.available() == size && objects.pods.len() == size as usize;
        if self.case.shape.kind == Kind::StatefulSet && self.window.sizes.len() > 1 && !is_whole {
            return;
        }
        // A pair is bounded by its order and `tolerate` alone, so it does not wait for a pod that was lost.
        let lost = if self.case.order().is_some() { self.window.lost } else { 0 };
        self.window = Window { available: objects.available(), lost, ..Window::at(size) };
        for tag in objects.pods.iter().map(|pod| pod.tag).chain([objects.workloads[0].spec.template]) {
            self.window.carried.entry(tag).or_insert_with(|| objects.bound_for(tag));
        }
    }

    /// Notes what a rollout allows, since it may be deleted before its pods have started.
    pub(super) fn carry(&mut self, rollout: &Rollout) {
        let allowed = self.window.sizes.iter().map(|size| allowance(self.case, rollout, *size)).max().unwrap_or(0);
        let carried = self.window.carried.entry(Tag::of(rollout.revision())).or_default();
        *carried = allowed.max(*carried);
    }

    pub(crate) fn on_step(&mut self, Objects { workloads, sets, .. }: &Objects) {
        let in_use = sets.iter().filter(|set| set.replicas + set.counted > 0).count();
        self.window.is_rolling_over |= in_use > 2 && !workloads[0].spec.paused;
    }

    pub(crate) fn on_disruption(&mut self) {
        self.window.lost += 1;
    }

    pub(crate) fn on_pod_change(&mut self, change: PodChange, objects: &Objects, rollouts: &[Arc<Rollout>]) {
        match change {
            _ if self.is_taken_over => {}
            PodChange::StoppedReady if objects.workloads[0].shape.kind.owns_pods() => {
                self.check_capacity(objects);
                self.check_spread(objects.workloads[0].spec.template, objects, rollouts);
            }
            PodChange::StoppedReady => self.check_capacity(objects),
            PodChange::Created(tag) => self.check_spread(tag, objects, rollouts),
        }
    }

    fn check_capacity(&mut self, objects: &Objects) {
        let Window { sizes, available, lost, .. } = &self.window;
        let floor = sizes.iter().map(|size| self.floor(*size)).fold(*available, u32::min).saturating_sub(*lost);
        // Kubernetes scales down with no regard for which pods are ready.
        if objects.available() < floor && sizes.is_sorted() && !self.window.is_rolling_over {
            self.fail("capacity first", format_args!("{} pods are available, of {floor} needed", objects.available()));
        }
    }

    fn floor(&self, size: u32) -> u32 {
        let (case, tolerated) = (self.case, u32::from(self.case.tolerates));
        let largest_batch = (0..=case.totals.len()).map(|done| case.goal(done + 1, size) - case.goal(done, size)).max();
        size.saturating_sub(match case.order() {
            _ if case.shape.recreates => size,
            None => case.shape.budget(size).1,
            Some(Order::IncreaseFirst) => tolerated,
            Some(Order::DecreaseFirst) if case.has_deployer => size,
            Some(Order::DecreaseFirst) => tolerated + largest_batch.unwrap_or(size),
        })
    }

    fn check_spread(&mut self, tag: Tag, objects: &Objects, rollouts: &[Arc<Rollout>]) {
        // Nothing waits for the pods that a scale to 0 has stopped.
        let is_in_the_way = |pod: &Pod| pod.tag != tag && (pod.is_wanted() || !self.has_slept);
        if self.case.shape.recreates && objects.pods.iter().any(is_in_the_way) {
            self.fail("a recreate runs one version", format_args!("{tag:?} started beside another"));
        }
        // Scaling overshoots for a moment, as the documentation says.
        let [size] = self.window.sizes[..] else { return };
        if self.trusted.contains(&tag) || objects.restarts_on(tag) && self.window.has_new_template {
            return;
        }
        rollouts.iter().filter(|rollout| Tag::of(rollout.revision()) == tag).for_each(|rollout| self.carry(rollout));
        let reborn = if objects.restarts_on(tag) { self.window.lost } else { 0 };
        let (wanted, allowed) = (objects.bound_for(tag), self.window.carried.get(&tag).unwrap_or(&0) + reborn);
        if wanted > allowed && allowed < size {
            let rule = if self.is_plan_deleted { "safe to remove" } else { "recorded, then acted on" };
            self.fail(rule, format_args!("{tag:?} is on {wanted} pods, and its gates allow {allowed}"));
        }
    }
}

/// How many pods a rollout's stored record lets its version have.
pub(super) fn allowance(case: &crate::Case, rollout: &Rollout, size: u32) -> u32 {
    let progress = &rollout.progress;
    let shut = case.gates.iter().filter(|gate| !is_open(**gate, progress.gate(&gate.id())));
    let open = shut.map(|gate| gate.batches_before()).min().unwrap_or(usize::MAX);
    if !case.has_deployer {
        return case.goal(open, size);
    }
    let asked = progress.asked.iter().take(open).map(|asked| asked.of(size)).max().unwrap_or(0);
    let is_deployed = progress.deployer.as_ref().is_some_and(|run| run.phase == PodPhase::Succeeded);
    if is_deployed && open > progress.asked.len() { size } else { asked }
}
