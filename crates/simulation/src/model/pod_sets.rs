//! The StatefulSet and DaemonSet controllers. Such a workload is alone in its cluster.

use super::{Cluster, Data, Pod, Spec, Tag, Workload};

impl Spec {
    fn revision(self) -> (Tag, Option<Data>) {
        (self.template, self.copy)
    }
}

impl Cluster {
    fn pod_at(&self, place: u32) -> Option<Pod> {
        self.objects.pods.iter().find(|pod| pod.place == place).copied()
    }

    /// The pods beyond the size, highest first.
    fn surplus(&self, size: u32) -> Vec<Pod> {
        let mut surplus: Vec<Pod> = self.objects.pods.iter().filter(|pod| pod.place >= size).copied().collect();
        surplus.sort_by_key(|pod| std::cmp::Reverse(pod.place));
        surplus
    }

    /// Returns its current revision.
    pub(super) fn sync_stateful_set(&mut self, index: usize) -> (Tag, Option<Data>) {
        let Workload { spec, status, .. } = self.objects.workloads[index];
        let pods = &self.objects.pods;
        let is_updated = !spec.paused
            && pods.len() == spec.size as usize
            && pods.iter().all(|pod| pod.is_ready() && pod.revision() == spec.revision());
        self.replace_ordinals(index);
        if is_updated { spec.revision() } else { (status.current, status.current_copy) }
    }

    fn replace_ordinals(&mut self, index: usize) {
        let Workload { shape, spec, status, .. } = self.objects.workloads[index];
        for ordinal in 0..spec.size {
            let pod = self.pod_at(ordinal);
            if pod.is_none() {
                self.create_pod(
                    index,
                    ordinal,
                    if ordinal < spec.partition { (status.current, status.current_copy) } else { spec.revision() },
                );
            }
            if shape.is_ordered && !pod.is_some_and(|pod| pod.is_available()) {
                return;
            }
        }
        let surplus = self.surplus(spec.size);
        let first_unready = surplus.iter().filter(|pod| !pod.is_ready()).map(|pod| pod.place).min();
        for pod in surplus {
            if !shape.is_ordered || pod.is_ready() || Some(pod.place) == first_unready {
                self.stop_pod(pod.uid);
            }
            if shape.is_ordered {
                return;
            }
        }
        let exposed = (spec.partition..spec.size).rev().filter(|_| !spec.paused);
        let next = exposed
            .map_while(|ordinal| self.pod_at(ordinal))
            .find(|pod| pod.revision() != spec.revision() || !pod.is_available());
        if let Some(pod) = next.filter(|pod| pod.revision() != spec.revision()) {
            self.stop_pod(pod.uid);
        }
    }

    pub(super) fn sync_daemon_set(&mut self, index: usize) {
        let Workload { shape, spec, .. } = self.objects.workloads[index];
        self.surplus(spec.size).iter().for_each(|pod| self.stop_pod(pod.uid));
        for node in 0..spec.size {
            if self.pod_at(node).is_none() {
                self.create_pod(index, node, spec.revision());
            }
        }
        if spec.paused {
            return;
        }
        let pods: Vec<Pod> = (0..spec.size).filter_map(|node| self.pod_at(node)).collect();
        let down = spec.size as usize - pods.iter().filter(|pod| pod.is_available()).count();
        let (up, broken): (Vec<&Pod>, Vec<&Pod>) =
            pods.iter().filter(|pod| pod.revision() != spec.revision()).partition(|pod| pod.is_available());
        let spare = (shape.budget(spec.size).1 as usize).saturating_sub(down);
        broken.iter().chain(up.iter().take(spare)).for_each(|pod| self.stop_pod(pod.uid));
    }
}
