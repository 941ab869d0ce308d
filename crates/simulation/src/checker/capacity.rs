//! A pod that serves is stopped only while enough others do.

use std::sync::Arc;

use tranche_core::{
    plan::Order,
    rollout::{Phase, Rollout},
    workload::Kind,
};

use super::{Checker, window::Window};
use crate::{
    model::{Objects, Pod, PodState},
    tally::Promise,
};

impl Checker<'_> {
    pub(super) fn check_capacity(&mut self, stopped: &Pod, objects: &Objects, rollouts: &[Arc<Rollout>]) {
        let floor = self.floor(self.size(objects));
        if floor == 0 || !stopped.has_served() || !self.has_stable {
            return;
        }
        self.note_preferred(stopped, objects);
        let Window { sizes, available, lost, blinked, condemned, preferred, started, .. } = &self.window;
        let covering = self.covering(stopped, objects, rollouts);
        let (left, unseen) =
            if stopped.is_available() { (objects.count(Pod::is_available), lost + blinked) } else { (covering, *lost) };
        let earlier_floor = sizes.iter().map(|size| self.floor(*size)).fold(*available, u32::min);
        let would_do_with = |more: u32| more > 0 && left + unseen + more >= earlier_floor;
        let just_made = objects.count(|pod| pod.place == stopped.place && pod.created >= *started);
        let just_available = objects.count(|pod| pod.place == stopped.place && pod.available_since >= *started);
        let kind = self.case.shape.kind;
        let excuses = [
            (self.is_left_to_kubernetes(), "no plan held the workload"),
            (left + unseen >= floor, "other pods had just died or turned unready"),
            (sizes.len() > 1 && left + unseen >= earlier_floor, "the workload had just grown"),
            (would_do_with(*condemned), "Kubernetes had shrunk a restored or adopted set before Tranche had a say"),
            (!sizes.is_sorted(), "Kubernetes scaled it down, with no regard for readiness"),
            (self.window.is_rolling_over, "Kubernetes rolled back over three sets, and counted pods that had gone"),
            (
                would_do_with(*preferred),
                "Kubernetes stopped an available pod in place of one that had just turned ready",
            ),
            (
                just_available > 0 && covering + lost >= earlier_floor,
                "the pod, or one beside it, had only just become available",
            ),
            (
                kind == Kind::Deployment && self.case.spare_room.is_some() && would_do_with(just_made),
                "a quota had just let in pods that a status still showed as refused",
            ),
            (
                kind == Kind::StatefulSet && !stopped.is_ready() && self.is_in_the_way(stopped, objects),
                "a StatefulSet that could not go on otherwise replaced an unready pod",
            ),
            (
                kind.owns_pods()
                    && stopped.tag == objects.lead().spec.template
                    && stopped.copy != objects.lead().spec.copy,
                "its own controller was moving pods of one version onto a copy, or off one",
            ),
            (
                kind == Kind::DaemonSet
                    && (!stopped.is_ready() || !stopped.is_available() && self.window.has_run_unheld),
                "a DaemonSet's unready pod was replaced, as Kubernetes does",
            ),
            (
                would_do_with(self.window.overcounted),
                "Kubernetes' own roll was interrupted, and it counted pods that had gone",
            ),
        ];
        self.judge(
            Promise::Capacity,
            left >= floor,
            &excuses,
            format_args!("{left} pods are left of {floor} needed: {objects}"),
        );
    }

    /// The pods that stand in for one that is too young to count, or unready for a moment. One that has never served
    /// is no cover for it, unless that is on its way out too.
    fn covering(&self, stopped: &Pod, objects: &Objects, rollouts: &[Arc<Rollout>]) -> u32 {
        let template = objects.lead().spec.template;
        let has_failed = |it: &Arc<Rollout>| it.progress.phase() == Phase::Failed && self.tag_in(it) == template;
        let is_leaving = |pod: &Pod| pod.tag != template || rollouts.last().is_some_and(has_failed);
        let is_to_stay = stopped.tag == template && self.trusted.contains(&template);
        let is_alike = |pod: &Pod| pod.tag == stopped.tag || is_leaving(pod) && !is_to_stay;
        objects.count(|pod| pod.has_served() || pod.is_wanted() && is_alike(pod))
    }

    /// Counts the pods that a ReplicaSet kept in place of an available one, if they are too new to have been seen.
    fn note_preferred(&mut self, stopped: &Pod, objects: &Objects) {
        let is_too_new = |pod: &Pod| match pod.state {
            PodState::WarmingUntil(time) => {
                self.window.has_run_unheld || time >= self.window.started + objects.min_ready
            }
            _ => false,
        };
        if self.case.shape.kind == Kind::Deployment && stopped.is_available() {
            let kept = objects.count(|pod| pod.place == stopped.place && is_too_new(pod));
            self.window.preferred = self.window.preferred.max(kept);
        }
    }

    /// Whether a StatefulSet was stalled or going back, and this was the first pod for its controller to wait on.
    fn is_in_the_way(&self, stopped: &Pod, objects: &Objects) -> bool {
        let (template, is_ordered) = (objects.lead().spec.template, self.case.shape.is_ordered);
        let is_going_back = self.trusted.contains(&template) && stopped.tag != template;
        let is_ahead = |pod: &Pod| pod.uid != stopped.uid && (pod.place < stopped.place) == is_ordered;
        (!self.broken.is_empty() || is_ordered && is_going_back)
            && objects.count(|pod| is_ahead(pod) && !pod.is_available() && !pod.is_crashing()) == 0
    }

    fn floor(&self, size: u32) -> u32 {
        let (case, tolerated) = (self.case, u32::from(self.case.tolerates));
        let largest_batch =
            || (0..=case.totals.len()).map(|done| case.goal(done + 1, size) - case.goal(done, size)).max();
        size.saturating_sub(match case.order() {
            _ if case.shape.recreates => size,
            None => case.shape.budget(size).1,
            Some(Order::IncreaseFirst) => tolerated,
            Some(Order::DecreaseFirst) if case.has_deployer => size,
            Some(Order::DecreaseFirst) => tolerated + largest_batch().unwrap_or(size),
        })
    }
}
