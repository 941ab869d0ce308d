//! Judges every change to the pods against what was allowed at that moment.

use std::collections::BTreeMap;

use super::case::Case;
use crate::harness::PodEvent;

/// What is allowed, from some point in the record of pods on.
#[derive(Clone, Debug, Default)]
pub(super) struct Allowance {
    /// The sizes that the workload has had since it was last at rest. A write may be from any of them.
    pub(super) sizes: Vec<u32>,
    /// Kubernetes is scaling the sets down in proportion, which takes no account of which pods are ready.
    pub(super) is_shrinking: bool,
    /// The furthest batch that each version has been let into.
    pub(super) stops: BTreeMap<String, usize>,
}

pub(super) struct Checker<'a> {
    case: &'a Case,
    allowances: Vec<(usize, Allowance)>,
    /// How many pods may have been created.
    churn: u32,
}

impl<'a> Checker<'a> {
    pub(super) fn new(case: &'a Case) -> Self {
        Self { case, allowances: vec![(0, Allowance { sizes: vec![case.size], ..Allowance::default() })], churn: 0 }
    }

    /// Changes what is allowed, from `position` in the record on.
    pub(super) fn allow(&mut self, position: usize, change: impl FnOnce(&mut Allowance)) {
        let mut allowance = self.allowances.last().unwrap().1.clone();
        change(&mut allowance);
        self.allowances.push((position, allowance));
    }

    /// Whatever a user does may take one version out and bring another in, and no more.
    pub(super) fn count_action(&mut self) {
        let size = *self.allowances.last().unwrap().1.sizes.iter().max().unwrap();
        self.churn += 2 * (size + self.case.surge(size));
    }

    pub(super) fn check(&self, events: &[PodEvent]) {
        for (position, event) in events.iter().enumerate() {
            let allowance = &self.allowances.iter().rfind(|(from, _)| *from <= position).unwrap().1;
            let context = || format!("at {position}: {event:?}, under {allowance:?}");
            let floor = allowance.sizes.iter().map(|size| self.case.floor(*size)).min().unwrap();
            assert!(
                !event.stopped_ready || allowance.is_shrinking || event.available() >= floor,
                "below {floor} {}",
                context()
            );
            assert!(!self.case.recreates || event.alive.len() <= 1, "two versions at once {}", context());
            // Scaling is proportional, and may overshoot a gate until the workload is at rest again.
            if let ([size], Some(tag)) = (&allowance.sizes[..], &event.created)
                && let Some(stop) = allowance.stops.get(tag).filter(|stop| **stop + 1 < self.case.batches.len())
            {
                assert!(event.wanted_of(tag) <= self.case.goal(*stop, *size), "a gate was overshot {}", context());
            }
        }
        let created = events.iter().filter(|event| event.created.is_some()).count();
        assert!(created <= self.churn as usize, "{created} pods were created, of {} allowed", self.churn);
    }
}
