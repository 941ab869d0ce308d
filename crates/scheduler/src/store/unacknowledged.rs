//! The workloads that may have had a write which the executor's watches do not show yet.

use std::collections::HashMap;

use tranche_runtime::WorkloadKey;

/// How many times workloads had been added, at some moment.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) struct Mark(u64);

#[derive(Default)]
pub(crate) struct Unacknowledged {
    added: HashMap<WorkloadKey, Mark>,
    last: Mark,
}

impl Unacknowledged {
    pub(crate) fn add(&mut self, workloads: impl IntoIterator<Item = WorkloadKey>) {
        self.last.0 += 1;
        self.added.extend(workloads.into_iter().map(|workload| (workload, self.last)));
    }

    pub(crate) fn has(&self, workload: &WorkloadKey) -> bool {
        self.added.contains_key(workload)
    }

    pub(crate) fn mark(&self) -> Mark {
        self.last
    }

    /// Takes in a read that began at `mark`. It says nothing of a workload that was added since.
    pub(crate) fn settle(&mut self, workload: &WorkloadKey, mark: Mark) {
        if self.added.get(workload).is_some_and(|added| *added <= mark) {
            self.added.remove(workload);
        }
    }
}

#[cfg(test)]
mod tests {
    use tranche_core::workload::WorkloadRef;

    use super::*;

    #[test]
    fn a_read_settles_only_the_writes_from_before_it_began() {
        let (mut writes, web) = (Unacknowledged::default(), ("shop".to_owned(), WorkloadRef::deployment("web")));
        writes.add([web.clone()]);
        let began = writes.mark();
        writes.add([web.clone()]);
        writes.settle(&web, began);
        assert!(writes.has(&web));
        writes.settle(&web, writes.mark());
        assert!(!writes.has(&web));
    }
}
