//! A pod that serves is stopped only while enough others do.

use tranche_core::{plan::Order, workload::Kind};

use super::{Checker, window::Window};
use crate::{
    model::{Objects, Pod, PodState},
    tally::Promise,
};

impl Checker<'_> {
    pub(super) fn check_capacity(&mut self, stopped: &Pod, objects: &Objects) {
        let floor = self.floor(self.size(objects));
        if floor == 0 || !stopped.has_served() || !self.has_stable {
            return;
        }
        let (kind, template) = (self.case.shape.kind, objects.workloads[0].spec.template);
        let is_too_new_to_see = |pod: &Pod| match pod.state {
            PodState::WarmingUntil(time) => {
                self.window.has_run_unheld || time >= self.window.started + objects.min_ready
            }
            _ => false,
        };
        let younger =
            objects.count(|pod| kind == Kind::Deployment && pod.place == stopped.place && is_too_new_to_see(pod));
        self.window.preferred = self.window.preferred.max(if stopped.is_available() { younger } else { 0 });

        let Window { sizes, available, lost, blinked, preferred, .. } = &self.window;
        // For a pod that is too young to count, or unready for a moment. One that has never served is no cover for it,
        // unless it is on its way out too.
        let is_going_back = self.trusted.contains(&template);
        let is_leaving = stopped.tag != template || !is_going_back;
        let is_alike = |pod: &Pod| pod.tag == stopped.tag || pod.tag != template && is_leaving;
        let covering = objects.count(|pod| pod.has_served() || pod.is_wanted() && is_alike(pod));
        let (left, unseen) =
            if stopped.is_available() { (objects.count(Pod::is_available), lost + blinked) } else { (covering, *lost) };
        let earlier_floor = sizes.iter().map(|size| self.floor(*size)).fold(*available, u32::min);
        let is_newly_available = stopped.available_since >= self.window.started;
        let just_made = objects.count(|pod| pod.place == stopped.place && pod.created >= self.window.started);
        let is_stalled =
            !self.broken.is_empty() || self.case.shape.is_ordered && is_going_back && stopped.tag != template;
        let is_ahead = |pod: &Pod| pod.uid != stopped.uid && (pod.place < stopped.place) == self.case.shape.is_ordered;
        let is_one_at_a_time = objects.count(|pod| is_ahead(pod) && !pod.is_available() && !pod.is_crashing()) == 0;
        let excuses = [
            (self.is_left_to_kubernetes(), "no plan held the workload"),
            (left + unseen >= floor, "other pods had just died or turned unready"),
            (sizes.len() > 1 && left + unseen >= earlier_floor, "the workload had just grown"),
            (!sizes.is_sorted(), "Kubernetes scaled it down, with no regard for readiness"),
            (self.window.is_rolling_over, "Kubernetes rolled back over three sets, and counted pods that had gone"),
            (
                *preferred > 0 && left + unseen + preferred >= earlier_floor,
                "Kubernetes stopped an available pod in place of one that had just turned ready",
            ),
            (is_newly_available && covering + lost >= earlier_floor, "the pod had only just become available"),
            (
                kind == Kind::Deployment
                    && self.case.spare_room.is_some()
                    && just_made > 0
                    && left + unseen + just_made >= earlier_floor,
                "a quota had just let in pods that a status still showed as refused",
            ),
            (
                kind == Kind::StatefulSet
                    && stopped.place >= self.partitions[1]
                    && objects.count(|pod| pod.uid != stopped.uid && !pod.is_available()) + left >= floor,
                "a StatefulSet replaced a pod that was exposed before others turned unready",
            ),
            (
                kind == Kind::StatefulSet && !stopped.is_ready() && is_stalled && is_one_at_a_time,
                "a StatefulSet that could not go on otherwise replaced an unready pod",
            ),
            (
                kind == Kind::DaemonSet && !stopped.is_ready(),
                "a DaemonSet's unready pod was replaced, as Kubernetes does",
            ),
        ];
        self.judge(
            Promise::Capacity,
            left >= floor,
            &excuses,
            format_args!("{left} pods are left of {floor} needed: {objects}"),
        );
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
