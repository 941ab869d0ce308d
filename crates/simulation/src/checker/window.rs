//! What has happened since everything was last quiet. A write that lands now may be from any state since then.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use tranche_core::{rollout::Rollout, workload::Kind};

use super::{Checker, Disaster};
use crate::model::{Millis, Objects, Pod, PodState, Set, Tag, Workload};

#[derive(Default)]
pub(super) struct Window {
    pub(super) started: Millis,
    pub(super) sizes: Vec<u32>,
    /// The pods that were available at the start.
    pub(super) available: u32,
    /// The pods that have died or broken by themselves, and those that have blinked.
    pub(super) lost: u32,
    pub(super) blinked: u32,
    /// The pods that Kubernetes had already decided to stop when Tranche took the workload on again.
    pub(super) condemned: u32,
    /// The most pods that Kubernetes may have kept in place of available ones, having seen them turn ready before we did.
    pub(super) preferred: u32,
    /// A restore had left pods of several versions running.
    pub(super) began_mixed: bool,
    pub(super) has_new_template: bool,
    pub(super) has_run_unheld: bool,
    /// Kubernetes has been rolling over three sets by itself.
    pub(super) is_rolling_over: bool,
    /// The template that it was last seen rolling toward by itself, while it is.
    rolling_to: Option<Tag>,
    /// The template changed in the middle of that, or the Deployment was paused.
    pub(super) was_interrupted: bool,
    /// Tranche has written no set since, so what the sets gain is Kubernetes' doing.
    pub(super) is_refilling: bool,
    /// Since then, the most pods that statuses have counted as available, and that were on their way out or gone.
    pub(super) overcounted: u32,
    /// The Deployment has had two sets that are not the stable one, so that one of them could not help gaining.
    pub(super) was_crowded: bool,
    /// The most pods that each version has had or been allowed.
    pub(super) carried: BTreeMap<Tag, u32>,
    /// The same, by how far the other members have come.
    pub(super) paced: BTreeMap<Tag, u32>,
}

impl Window {
    pub(super) fn at(size: u32) -> Self {
        Self { sizes: vec![size], available: size, ..Self::default() }
    }
}

impl Objects {
    pub(super) fn count(&self, holds: impl Fn(&Pod) -> bool) -> u32 {
        self.pods.iter().filter(|pod| holds(pod)).count() as u32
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

    pub(crate) fn on_disruption(&mut self, state: PodState) {
        *if let PodState::BlinkingUntil(_) = state { &mut self.window.blinked } else { &mut self.window.lost } += 1;
    }

    pub(crate) fn on_step(&mut self, objects @ Objects { sets, pods, .. }: &Objects, rollouts: &[Arc<Rollout>]) {
        self.broken.extend(pods.iter().filter(|pod| pod.state == PodState::Broken).map(|pod| pod.tag));
        let workload = objects.lead();
        let is_unheld = workload.uid.is_some() && !workload.spec.paused && workload.spec.partition == 0;
        let in_use = sets.iter().filter(|set| set.replicas + set.counted > 0).count();
        self.window.has_run_unheld |= is_unheld && self.case.order().is_none();
        self.window.is_rolling_over |= is_unheld && in_use > 2;
        if self.window.rolling_to.is_some_and(|tag| tag != workload.spec.template || !is_unheld) {
            (self.window.was_interrupted, self.window.is_refilling) = (true, true);
        }
        self.window.rolling_to = (is_unheld && in_use > 1).then_some(workload.spec.template);
        if self.window.was_interrupted {
            let staying = |set: &Set| objects.count(|pod| pod.place == set.uid && pod.is_available()).min(set.replicas);
            let overcounted = sets.iter().map(|set| set.available.saturating_sub(staying(set))).sum();
            self.window.overcounted = self.window.overcounted.max(overcounted);
        }
        let stable = self.stable_tag(rollouts);
        let rivals = sets.iter().filter(|set| set.replicas > 0 && set.borrower.is_none() && set.tag != stable);
        self.window.was_crowded |= rivals.count() > 1;
    }

    /// What Kubernetes has asked for by now is not Tranche's doing. Any more is.
    pub(super) fn end_refilling(&mut self, objects: &Objects) {
        if std::mem::take(&mut self.window.is_refilling) {
            for set in objects.sets.iter().filter(|set| set.tag != objects.lead().spec.template) {
                for allowed in [&mut self.window.carried, &mut self.window.paced] {
                    let pods = allowed.entry(set.tag).or_default();
                    *pods = set.replicas.max(*pods);
                }
            }
        }
    }

    pub(super) fn start_window(&mut self, objects: &Objects, now: Millis) {
        self.has_slept &= objects.pods.is_empty() || !objects.pods.iter().all(Pod::is_wanted);
        // With the plan gone, nothing corrects what scaling has begun.
        if self.is_plan_deleted {
            return;
        }
        let (size, available) = (self.size(objects), objects.count(Pod::is_available));
        // A StatefulSet scales a pod at a time, with quiet moments in between.
        let is_whole = available == size && objects.pods.len() == size as usize;
        if self.case.shape.kind == Kind::StatefulSet
            && (self.window.sizes.len() > 1 || self.disaster.is_some())
            && !is_whole
        {
            return;
        }
        // Under a quota, the pods that scaling or a restore asked for may start much later.
        let is_short = |set: &Set| objects.count(|pod| pod.place == set.uid && pod.is_wanted()) < set.replicas;
        if (self.window.sizes.len() > 1 || self.disaster.is_some()) && objects.sets.iter().any(is_short) {
            return;
        }
        self.disaster.take_if(|disaster| self.has_stable && *disaster != Disaster::RestoredHeld);
        // A pair is bounded by its order and `tolerate` alone, so it does not wait for a pod that was lost.
        let (lost, blinked) =
            if self.case.order().is_some() { (self.window.lost, self.window.blinked) } else { (0, 0) };
        let tags = BTreeSet::from_iter(objects.pods.iter().map(|pod| pod.tag));
        let began_mixed = self.allowed_before.is_some() && tags.len() > 1;
        self.window = Window { started: now, available, lost, blinked, began_mixed, ..Window::at(size) };
        let Workload { spec, status, .. } = objects.lead();
        for tag in objects.pods.iter().map(|pod| pod.tag).chain([spec.template, status.current]) {
            self.window.carried.entry(tag).or_insert_with(|| objects.bound_for(tag));
        }
        // A restored set may replace its pods, though no rollout of this life has asked for them.
        for set in objects.sets.iter().filter(|set| self.allowed_before.is_some_and(|(tag, _)| tag == set.tag)) {
            self.window.carried.entry(set.tag).and_modify(|carried| *carried = set.replicas.max(*carried));
        }
        self.window.paced.clone_from(&self.window.carried);
    }
}
