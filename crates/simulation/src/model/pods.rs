//! The ReplicaSet controller, the garbage collector and the kubelet.

use super::{Cluster, Millis, Pod, PodChange, PodState, Set, Tag};

impl Pod {
    pub(crate) fn is_ready(&self) -> bool {
        self.state == PodState::Ready
    }

    pub(crate) fn is_wanted(&self) -> bool {
        !matches!(self.state, PodState::StoppingUntil(_))
    }

    pub(crate) fn is_crashing(&self) -> bool {
        self.state == PodState::Broken && self.tag.0 >= Tag::CRASHING
    }

    fn timer(&self) -> Option<Millis> {
        match self.state {
            PodState::UnreadyUntil(time) | PodState::StoppingUntil(time) => Some(time),
            PodState::Ready | PodState::Broken => None,
        }
    }
}

impl Cluster {
    /// A time up to `pod_delay` from now, scattered so that pods overtake each other.
    pub(crate) fn soon(&mut self) -> Millis {
        self.now + u64::from(self.next_number()).wrapping_mul(2_654_435_761) % (self.pod_delay + 1)
    }

    pub(super) fn create_pod(&mut self, workload: usize, place: u32, tag: Tag) {
        let pod = Pod { uid: self.next_number(), workload, place, tag, state: PodState::UnreadyUntil(self.soon()) };
        self.objects.pods.push(pod);
        self.changes.push(PodChange::Created(tag));
    }

    pub(crate) fn stop_pod(&mut self, uid: u32) {
        let Some(at) = self.objects.pods.iter().position(|pod| pod.uid == uid && pod.is_wanted()) else { return };
        self.changes.extend(self.objects.pods[at].is_ready().then_some(PodChange::StoppedReady));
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
        while let Some(at) = self.objects.sets.iter().position(|set| set.borrower == Some(rollout)) {
            self.update_set(at, |set| (set.borrower, set.is_orphan) = (None, true));
        }
    }

    fn pods_in(&self, set: &Set) -> Vec<Pod> {
        self.objects.pods.iter().filter(|pod| pod.place == set.uid && pod.is_wanted()).copied().collect()
    }

    /// As in Kubernetes, the status that it writes is of the pods from before its own changes.
    pub(crate) fn sync_set(&mut self, at: usize) -> bool {
        let (before, set) = (self.counter, self.objects.sets[at]);
        let mut pods = self.pods_in(&set);
        let (counted, ready) = (pods.len() as u32, pods.iter().filter(|pod| pod.is_ready()).count() as u32);
        (counted..set.replicas).for_each(|_| self.create_pod(set.workload, set.uid, set.tag));
        pods.sort_by_key(|pod| !pod.is_ready());
        pods.iter().skip(set.replicas as usize).for_each(|pod| self.stop_pod(pod.uid));
        self.update_set(at, |set| *set = Set { counted, ready, is_observed: true, ..*set });
        self.counter != before
    }

    /// Moves on one pod whose time has come.
    pub(crate) fn run_kubelet(&mut self) -> bool {
        let pods = &mut self.objects.pods;
        let Some(at) = pods.iter().position(|pod| pod.timer().is_some_and(|time| time <= self.now)) else {
            return false;
        };
        match (pods[at].is_wanted(), pods[at].tag.is_healthy()) {
            (true, true) => pods[at].state = PodState::Ready,
            (true, false) => pods[at].state = PodState::Broken,
            (false, _) => drop(pods.remove(at)),
        }
        true
    }

    pub(crate) fn next_pod_timer(&self) -> Option<Millis> {
        self.objects.pods.iter().filter_map(Pod::timer).min()
    }
}
