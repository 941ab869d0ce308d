//! The places of a workload's pods, whether or not they are filled.

use std::collections::{BTreeMap, BTreeSet};

use super::{Member, PodSet};
use crate::workload::Revision;

/// The place of one pod, or a run of empty places. Runs keep the cost apart from the size asked for.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    /// The lowest of them.
    pub(super) index: u32,
    pub(super) count: u32,
    /// `None` while it is being replaced.
    pub(super) pod: Option<&'a Member>,
    /// The pod's, or the one that it will come back on.
    pub(super) revision: &'a Revision,
    pub(super) is_available: bool,
}

impl Slot<'_> {
    pub(super) fn is_ready(&self) -> bool {
        self.pod.is_some_and(|pod| pod.ready)
    }

    pub(super) fn is_failing(&self) -> bool {
        self.pod.is_some_and(|pod| pod.failure.is_some())
    }
}

/// How many places these are.
pub(super) fn places<'a, 'b: 'a>(slots: impl IntoIterator<Item = &'a Slot<'b>>) -> u32 {
    slots.into_iter().map(|slot| slot.count).sum()
}

impl PodSet {
    /// From the lowest ordinal. No run crosses the partition, or `cut`.
    pub(super) fn slots(&self, cut: u32) -> Vec<Slot<'_>> {
        let partition = self.ordinals.as_ref().map_or(0, |ordinals| ordinals.partition);
        let empty = |from: u32, to: u32| {
            let edges = [from, cut.min(partition).clamp(from, to), cut.max(partition).clamp(from, to), to];
            (0..3).map(move |nth| (edges[nth], edges[nth + 1] - edges[nth])).filter(|(_, count)| *count > 0).map(
                |(index, count)| {
                    let below = self.ordinals.as_ref().filter(|ordinals| index < ordinals.partition);
                    let revision = below.map_or(&self.template, |ordinals| &ordinals.fallback);
                    Slot { index, count, pod: None, revision, is_available: false }
                },
            )
        };
        let (mut slots, mut next) = (Vec::new(), 0);
        for (index, pod) in self.occupants().into_iter().filter(|(index, _)| *index < self.size) {
            slots.extend(empty(next, index));
            slots.push(Slot { index, count: 1, pod: Some(pod), revision: &pod.revision, is_available: pod.available });
            next = index + 1;
        }
        slots.extend(empty(next, self.size));
        slots
    }

    /// The pod in each place that has one. Where a DaemonSet surges, that is the old pod until it is told to stop.
    fn occupants(&self) -> BTreeMap<u32, &Member> {
        let live = self.pods.iter().filter(|pod| !pod.stopping);
        if self.ordinals.is_some() {
            return live.map(|pod| (pod.index, pod)).collect();
        }
        let (old, new): (Vec<&Member>, Vec<&Member>) = live.partition(|pod| !self.is_up_to_date(pod));
        let taken: BTreeSet<&str> = old.iter().map(|pod| pod.node.as_str()).collect();
        let alone = new.into_iter().filter(|pod| pod.node.is_empty() || !taken.contains(pod.node.as_str()));
        (0..).zip(old.iter().copied().chain(alone)).collect()
    }
}
