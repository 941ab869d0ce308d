//! Pods that a workload's own controller should replace while it rolls, and does not.

use std::{collections::BTreeSet, time::Duration};

use super::{Flow, Member, PodSet, Write};
use crate::drivers::write_if;

/// How long a controller gets to notice that a pod is available. Each pod that we stop in its place costs a list of them all.
const TIME_TO_NOTICE: Duration = Duration::from_secs(3);

pub(super) fn stop(set: &PodSet) -> Flow {
    let pod = set.relieved().or_else(|| set.broken_by_data()).filter(|_| set.observed && !set.paused);
    write_if(pod.map(|pod| Write::DeletePod(pod.id.clone())))
}

impl PodSet {
    /// How long a pod must have been ready to count as [long available](Member::is_long_available), where that matters.
    pub fn long_ready(&self) -> Option<Duration> {
        let surges = self.ordinals.is_none() && self.unavailable == 0;
        (surges && !self.min_ready.is_zero()).then(|| self.min_ready + TIME_TO_NOTICE)
    }

    /// An old pod whose successor has waited out `minReadySeconds`. A DaemonSet's controller keeps one timer for all the
    /// successors, so it can miss the last of them, and nothing else would wake it.
    fn relieved(&self) -> Option<&Member> {
        let (new, old): (Vec<&Member>, Vec<&Member>) =
            self.pods.iter().filter(|pod| !pod.stopping).partition(|pod| self.is_up_to_date(pod));
        let served: BTreeSet<&str> =
            new.iter().filter(|pod| pod.is_long_available).map(|pod| pod.node.as_str()).collect();
        old.into_iter().find(|pod| served.contains(pod.node.as_str()))
    }

    /// A pod that crashes on the ConfigMaps that a rollback is to get it off. A StatefulSet's controller waits for it for ever.
    fn broken_by_data(&self) -> Option<&Member> {
        let is_broken = |pod: &&Member| pod.failure.is_some() && !pod.ready && !pod.stopping;
        self.pods.iter().filter(|_| self.ordinals.is_some()).filter(is_broken).find(|pod| self.is_outdated(pod))
    }
}
