//! A pod that serves is stopped only while enough others do.

use tranche_core::{plan::Order, workload::Kind};

use super::{Checker, window::Window};
use crate::{
    model::{Cluster, Millis, Pod, PodState},
    tally::Promise,
};

/// How long a change to a pod may take to be seen, when watches and statuses lag.
const MOMENT: Millis = 2000;

impl Checker<'_> {
    pub(super) fn check_capacity(&mut self, stopped: &Pod, Cluster { objects, now, .. }: &Cluster) {
        let floor = self.floor(self.size(objects));
        if floor == 0 || !stopped.has_served() || !self.has_stable {
            return;
        }
        let Window { sizes, available, lost, blinked, .. } = &self.window;
        let (left, unseen) = if stopped.is_available() {
            (objects.count(Pod::is_available), lost + blinked)
        } else {
            // It is too young to count, or unready for a moment. A pod that has never served is no cover for it,
            // unless it is on its way out too.
            let template = objects.workloads[0].spec.template;
            let is_alike = |pod: &Pod| pod.tag == stopped.tag || pod.tag != template && stopped.tag != template;
            (objects.count(|pod| pod.has_served() || pod.is_wanted() && is_alike(pod)), *lost)
        };
        let earlier_floor = sizes.iter().map(|size| self.floor(*size)).fold(*available, u32::min);
        let kind = self.case.shape.kind;
        let is_too_new_to_see = |pod: &Pod| match pod.state {
            PodState::WarmingUntil(time) => self.window.has_run_unheld || now + objects.min_ready < time + MOMENT,
            _ => false,
        };
        let younger =
            objects.count(|pod| kind == Kind::Deployment && pod.place == stopped.place && is_too_new_to_see(pod));
        let excuses = [
            (self.is_left_to_kubernetes(), "no plan held the workload"),
            (left + unseen >= floor, "other pods had just died or turned unready"),
            (sizes.len() > 1 && left + unseen >= earlier_floor, "the workload had just grown"),
            (!sizes.is_sorted(), "Kubernetes scaled it down, with no regard for readiness"),
            (self.window.is_rolling_over, "Kubernetes rolled back over three sets, and counted pods that had gone"),
            (
                left + unseen + younger >= floor,
                "Kubernetes stopped an available pod in place of one that had just turned ready",
            ),
            (
                *now < stopped.available_since + MOMENT
                    && left + unseen + younger + 1 >= floor
                    && objects.min_ready > 0,
                "the pod had only just become available",
            ),
            (
                kind == Kind::StatefulSet
                    && stopped.place >= self.partitions[1]
                    && objects.count(|pod| pod.is_wanted() && !pod.is_available()) + left >= floor,
                "a StatefulSet replaced a pod that was exposed before others turned unready",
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
