//! The workloads that may have had a write which the executor's watches do not show yet.

use std::collections::HashMap;

use tranche_runtime::WorkloadKey;

/// How many times doubts had been raised, at some moment.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) struct Mark(u64);

#[derive(Default)]
pub(crate) struct Doubts {
    raised: HashMap<WorkloadKey, Mark>,
    last: Mark,
}

impl Doubts {
    pub(crate) fn raise(&mut self, workloads: impl IntoIterator<Item = WorkloadKey>) {
        self.last.0 += 1;
        self.raised.extend(workloads.into_iter().map(|workload| (workload, self.last)));
    }

    pub(crate) fn has(&self, workload: &WorkloadKey) -> bool {
        self.raised.contains_key(workload)
    }

    pub(crate) fn mark(&self) -> Mark {
        self.last
    }

    /// Takes in a read that began at `mark`. It says nothing of a doubt that was raised since.
    pub(crate) fn settle(&mut self, workload: &WorkloadKey, mark: Mark) {
        if self.raised.get(workload).is_some_and(|raised| *raised <= mark) {
            self.raised.remove(workload);
        }
    }
}

#[cfg(test)]
mod tests {
    use tranche_core::workload::WorkloadRef;

    use super::*;

    #[test]
    fn a_read_settles_only_the_doubts_from_before_it_began() {
        let (mut doubts, web) = (Doubts::default(), ("shop".to_owned(), WorkloadRef::deployment("web")));
        doubts.raise([web.clone()]);
        let began = doubts.mark();
        doubts.raise([web.clone()]);
        doubts.settle(&web, began);
        assert!(doubts.has(&web));
        doubts.settle(&web, doubts.mark());
        assert!(!doubts.has(&web));
    }
}
