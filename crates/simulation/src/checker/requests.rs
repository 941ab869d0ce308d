//! Requests go only where pods can take them, and a version gets no more of them than its gates allow.

use std::sync::Arc;

use tranche_core::rollout::Rollout;

use super::Checker;
use crate::{
    case::Traffic,
    model::{Cluster, Objects, Pod, PodState, Selector, Split, Wiring},
    tally::Promise,
};

const ALL: u32 = 1000;

impl Wiring {
    /// Each Service, with the thousandths of requests that reach it. Some callers use the Service without the route.
    fn sides(self) -> impl Iterator<Item = (Selector, u32)> {
        let Split { permille, has_headers } = self.split;
        let preview = (permille > 0 || has_headers).then_some((self.preview, permille.max(1)));
        [(self.service, ALL)].into_iter().chain(preview)
    }

    pub(super) fn reaches(self, pod: &Pod, objects: &Objects) -> bool {
        self.sides().any(|(selector, _)| objects.selects(selector, pod))
    }
}

impl Checker<'_> {
    /// Whether the pods that a Service selects are enough for its share.
    fn can_carry(&self, (selector, share): (Selector, u32), objects: &Objects, lost: u32) -> bool {
        let size = self.window.sizes.iter().copied().min().unwrap_or(0);
        let slack = self.case.shape.budget(size).1 + u32::from(self.case.tolerates);
        let needed = if share == ALL { size.saturating_sub(slack) } else { (size * share).div_ceil(ALL) };
        objects.count(|pod| pod.has_served() && objects.selects(selector, pod)) + lost >= needed.max(size.min(1))
    }

    fn judge_side(&mut self, side: (Selector, u32), objects: &Objects, what: &str, seemed_no_worse: bool) {
        let excuses = [
            (seemed_no_worse, "the other side had more only by pods that had just turned ready or unready"),
            (self.can_carry(side, objects, self.window.lost), "pods had just died"),
            (self.window.sizes.len() > 1, "the workload had just been scaled"),
            (self.disaster.is_some(), "the workload had been deleted or restored"),
            (!self.broken.is_empty(), "the other side was short of pods too"),
        ];
        let holds = self.can_carry(side, objects, 0);
        self.judge(Promise::Requests, holds, &excuses, format_args!("{what} leaves {side:?} short: {objects}"));
    }

    /// No pod stops that a router still counts on. Under a Service that selects every pod, `check_capacity` says so.
    pub(super) fn check_stop_under_traffic(&mut self, stopped: &Pod, Cluster { objects, router, .. }: &Cluster) {
        let counts_on_it = |(selector, _): &(Selector, u32)| {
            matches!(selector, Selector::Pinned(..)) && objects.selects(*selector, stopped)
        };
        for side in router.wiring.sides().filter(counts_on_it).filter(|_| stopped.is_ready()) {
            self.judge_side(side, objects, &format!("stopping a pod under {:?}", router.wiring), false);
        }
    }

    fn has_just_turned_ready(&self, pod: &Pod, objects: &Objects) -> bool {
        let since = if let PodState::WarmingUntil(time) = pod.state { time } else { pod.available_since };
        pod.is_ready() && since >= self.window.started + objects.min_ready
    }

    /// No write sends more requests to a side than it can carry.
    pub(crate) fn on_our_rewiring(&mut self, before: Wiring, objects: &Objects) {
        let had = |(selector, share): &(Selector, u32)| before.sides().any(|was| was.0 == *selector && was.1 >= *share);
        for side in objects.traffic.wiring.sides().filter(|side| !had(side) && matches!(side.0, Selector::Pinned(..))) {
            let serving = |selector| objects.count(|pod| pod.has_served() && objects.selects(selector, pod));
            if side.1 < ALL || serving(side.0) < serving(before.service) {
                let is_new =
                    |pod: &Pod| objects.selects(before.service, pod) && self.has_just_turned_ready(pod, objects);
                let unseen = objects.count(is_new) + self.window.blinked;
                let seemed_no_worse = side.1 == ALL && serving(side.0) + unseen >= serving(before.service);
                self.judge_side(side, objects, "a write", seemed_no_worse);
            }
        }
    }

    /// A version that is on trial gets only the requests that its gates have let through.
    pub(crate) fn check_exposure(&mut self, Cluster { objects, router, .. }: &Cluster, rollouts: &[Arc<Rollout>]) {
        let Some(traffic) = self.case.traffic.filter(|_| self.has_stable && !self.is_taken_over) else { return };
        let is_of_it =
            |it: &&Arc<Rollout>| it.is_gated() && self.is_current(it, objects) && self.member_in(it).idle.is_none();
        for rollout in Vec::from_iter(rollouts.iter().filter(is_of_it)) {
            let (tag, share) = (self.tag_in(rollout), self.share_earned(rollout, traffic));
            // Pods that were there before a version's first rollout are Kubernetes' doing.
            if self.shares.contains_key(&tag) || objects.count(|pod| pod.tag == tag) == 0 {
                self.shares.entry(tag).and_modify(|most| *most = share.max(*most)).or_insert(share);
            }
        }
        if std::mem::replace(&mut self.last_exposure, (router.wiring, objects.count(Pod::is_ready)))
            == self.last_exposure
        {
            return;
        }
        let is_broken_stable = |pod: &Pod| self.trusted.contains(&pod.tag) && self.broken.contains(&pod.tag);
        let has_broken_stable = objects.pods.iter().any(is_broken_stable);
        for (selector, share) in router.wiring.sides() {
            let on_trial =
                |pod: &&Pod| pod.is_ready() && objects.selects(selector, pod) && !self.trusted.contains(&pod.tag);
            let Some(tag) =
                objects.pods.iter().filter(on_trial).map(|pod| pod.tag).min_by_key(|tag| self.shares.get(tag))
            else {
                continue;
            };
            let earned = self.shares.get(&tag).copied().unwrap_or(0);
            let excuses = [
                (self.allowed_before.is_some() || self.disaster.is_some(), "the workload had been deleted or restored"),
                (self.is_plan_deleted && rollouts.is_empty(), "its plan had let go of it"),
                (!self.shares.contains_key(&tag), "Kubernetes had started its pods with no plan"),
                (has_broken_stable, "the stable pods had broken"),
            ];
            let detail =
                format_args!("{tag:?} gets {share} by {:?}, and its gates allow {earned}: {objects}", router.wiring);
            self.judge(Promise::Requests, share <= earned, &excuses, detail);
        }
    }

    fn share_earned(&self, rollout: &Rollout, Traffic { on_top, step, has_headers, .. }: Traffic) -> u32 {
        let (open, batches) = (self.open_batches(rollout), self.case.totals.len() + 1);
        if open > on_top.min(batches) { ALL } else { (step * open as u32).max(u32::from(has_headers && open > 0)) }
    }

    pub(super) fn check_wiring_at_end(&mut self, objects: &Objects, has_plan: bool) {
        let preview = if has_plan && self.case.traffic.is_some() { Selector::Open } else { Selector::Unmarked };
        // Requests stay where they are served, for as long as the version to go back to cannot run.
        let has_no_way_back =
            has_plan && objects.pods.iter().any(|pod| self.trusted.contains(&pod.tag) && !pod.is_ready());
        if objects.traffic.wiring != (Wiring { preview, ..Wiring::default() }) && !has_no_way_back {
            self.fail(
                "their fields stay theirs",
                format_args!("it ended with {:?}: {objects}", objects.traffic.wiring),
            );
        }
    }
}
