//! Picks the one status service that writes to the cluster. Two would undo each other's transition times.

use std::{collections::BTreeSet, sync::Arc};

use super::Scheduler;

#[derive(Default)]
pub(crate) struct Publishers(BTreeSet<u64>);

/// A place in the line, held for as long as a stream is open.
pub(crate) struct Ticket {
    scheduler: Arc<Scheduler>,
    number: u64,
}

impl Ticket {
    pub(crate) fn take(scheduler: &Arc<Scheduler>) -> Self {
        let line = &mut scheduler.publishers.lock().0;
        let number = line.last().map_or(0, |last| last + 1);
        line.insert(number);
        Self { scheduler: scheduler.clone(), number }
    }

    pub(crate) fn is_first(&self) -> bool {
        self.scheduler.publishers.lock().0.first() == Some(&self.number)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.scheduler.publishers.lock().0.remove(&self.number);
        self.scheduler.feed.touch();
    }
}
