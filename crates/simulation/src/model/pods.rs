//! The ReplicaSet controller, the garbage collector and the kubelet.

use super::{Cluster, Data, Millis, Pod, PodChange, PodState, Set, Tag};

impl Pod {
    pub(crate) fn is_available(&self) -> bool {
        self.state == PodState::Available
    }

    pub(crate) fn is_ready(&self) -> bool {
        matches!(self.state, PodState::WarmingUntil(_) | PodState::Available)
    }

    /// Whether it serves, or will again if it is left alone.
    pub(crate) fn has_served(&self) -> bool {
        self.is_ready() || matches!(self.state, PodState::BlinkingUntil(_))
    }

    /// What its controller tells revisions apart by.
    pub(super) fn revision(&self) -> (Tag, Option<Data>) {
        (self.tag, self.copy)
    }

    pub(crate) fn is_wanted(&self) -> bool {
        !matches!(self.state, PodState::StoppingUntil(_))
    }

    pub(crate) fn is_crashing(&self) -> bool {
        self.state == PodState::Broken && self.tag.image() >= Tag::CRASHING
    }

    fn timer(&self) -> Option<Millis> {
        match self.state {
            PodState::StartingUntil(time)
            | PodState::WarmingUntil(time)
            | PodState::BlinkingUntil(time)
            | PodState::StoppingUntil(time) => Some(time),
            PodState::Available | PodState::Broken => None,
        }
    }
}

impl Cluster {
    /// A time up to `pod_delay` from now, scattered so that pods overtake each other.
    pub(crate) fn soon(&mut self) -> Millis {
        self.now + u64::from(self.next_number()).wrapping_mul(2_654_435_761) % (self.objects.pod_delay + 1)
    }

    pub(super) fn create_pod(&mut self, workload: usize, place: u32, (tag, copy): (Tag, Option<Data>)) {
        if self.quota.is_some_and(|quota| self.objects.pods.len() >= quota as usize) {
            return;
        }
        let pod = Pod {
            uid: self.next_number(),
            workload,
            place,
            tag,
            copy,
            state: PodState::StartingUntil(self.soon()),
            created: self.now,
            available_since: 0,
        };
        self.objects.pods.push(pod);
        self.changes.push(PodChange::Created(tag, copy.or(self.objects.settings.data)));
    }

    pub(crate) fn stop_pod(&mut self, uid: u32) {
        let Some(at) = self.objects.pods.iter().position(|pod| pod.uid == uid && pod.is_wanted()) else { return };
        self.changes.push(PodChange::Stopped(self.objects.pods[at]));
        self.objects.pods[at].state = PodState::StoppingUntil(self.soon());
    }

    /// Deletes the pod with this ordinal, or on this node.
    pub fn delete_pod(&mut self, place: u32) {
        if let Some(pod) = self.objects.pods.iter().find(|pod| pod.place == place) {
            self.stop_pod(pod.uid);
        }
    }

    pub(crate) fn delete_sets(&mut self, is_doomed: impl Fn(&Set) -> bool) {
        while let Some(at) = self.objects.sets.iter().position(&is_doomed) {
            let set = self.objects.sets.remove(at);
            self.pods_in(&set).iter().for_each(|pod| self.stop_pod(pod.uid));
            self.next_number();
        }
    }

    pub(crate) fn free_sets_of(&mut self, rollout: u32) {
        let present = self.objects.lead().uid;
        self.delete_sets(|set| set.borrower == Some(rollout) && set.parent.is_some() && set.parent != present);
        while let Some(at) = self.objects.sets.iter().position(|set| set.borrower == Some(rollout)) {
            self.update_set(at, |set| (set.borrower, set.is_orphan) = (None, true));
        }
    }

    fn pods_in(&self, set: &Set) -> Vec<Pod> {
        self.objects.pods.iter().filter(|pod| pod.place == set.uid && pod.is_wanted()).copied().collect()
    }

    /// As in Kubernetes, the status that it writes is of the pods from before its own changes. Unless `may_report`,
    /// that write fails, and is tried again at a later turn.
    pub(crate) fn sync_set(&mut self, at: usize, may_report: bool) -> bool {
        if self.is_frozen() {
            return false;
        }
        let (before, set) = (self.counter, self.objects.sets[at]);
        let mut pods = self.pods_in(&set);
        let count = |holds: fn(&Pod) -> bool| pods.iter().filter(|pod| holds(pod)).count() as u32;
        let (counted, ready, available) = (count(|_| true), count(Pod::is_ready), count(Pod::is_available));
        let in_all = self.objects.pods.len();
        (counted..set.replicas).for_each(|_| self.create_pod(set.workload, set.uid, (set.tag, set.copy)));
        let is_refused = counted + ((self.objects.pods.len() - in_all) as u32) < set.replicas;
        // Among ready pods, it takes no account of which are available.
        pods.sort_by_key(|pod| (!pod.is_ready(), pod.uid.wrapping_mul(2_654_435_761)));
        pods.iter().skip(set.replicas as usize).for_each(|pod| self.stop_pod(pod.uid));
        let reported = Set { counted, ready, available, is_refused, is_observed: true, ..set };
        if may_report {
            self.update_set(at, |set| *set = reported);
        }
        self.counter != before || reported != set
    }

    /// Moves on one pod whose time has come.
    pub(crate) fn run_kubelet(&mut self) -> bool {
        let pods = &mut self.objects.pods;
        let Some(at) = pods.iter().position(|pod| pod.timer().is_some_and(|time| time <= self.now)) else {
            return false;
        };
        match pods[at].state {
            PodState::StoppingUntil(_) => drop(pods.remove(at)),
            PodState::WarmingUntil(time) => (pods[at].state, pods[at].available_since) = (PodState::Available, time),
            _ if !pods[at].tag.is_healthy() => pods[at].state = PodState::Broken,
            _ if self.objects.min_ready == 0 => {
                (pods[at].state, pods[at].available_since) = (PodState::Available, self.now)
            }
            _ => pods[at].state = PodState::WarmingUntil(self.now + self.objects.min_ready),
        }
        true
    }

    pub(crate) fn next_pod_timer(&self) -> Option<Millis> {
        self.objects.pods.iter().filter_map(Pod::timer).chain(self.is_frozen().then_some(self.frozen_until)).min()
    }
}
