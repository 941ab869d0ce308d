//! The time of one decision.

use std::time::Duration;

use jiff::Timestamp;

/// Reads timers, and remembers the first that has yet to fire.
pub(crate) struct Clock {
    pub(crate) now: Timestamp,
    /// Since when workloads have been observed without a break.
    pub(crate) observed_since: Timestamp,
    pub(crate) wake: Option<Timestamp>,
}

pub(crate) fn later(start: Timestamp, by: Duration) -> Timestamp {
    start.checked_add(by).unwrap_or(Timestamp::MAX)
}

pub(crate) fn earlier(end: Timestamp, by: Duration) -> Timestamp {
    end.checked_sub(by).unwrap_or(Timestamp::MIN)
}

/// Nothing, if `end` comes first.
pub fn between(start: Timestamp, end: Timestamp) -> Duration {
    end.duration_since(start).try_into().unwrap_or_default()
}

impl Clock {
    pub(crate) fn has_reached(&mut self, time: Timestamp) -> bool {
        if time > self.now {
            self.wake = Some(self.wake.map_or(time, |wake| wake.min(time)));
        }
        time <= self.now
    }

    /// Leaves out time that we could not see or act in, so that our own outage fails no rollout.
    pub(crate) fn has_lasted(&mut self, since: Timestamp, limit: Duration) -> bool {
        self.has_reached(later(since.max(self.observed_since), limit))
    }
}
