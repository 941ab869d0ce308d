//! The timers of a rollout: the progress deadline, and the patience for failing pods.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;

use super::Situation;
use crate::{
    rollout::{Mark, Progress},
    workload::Observation,
};

/// Reads timers, and remembers the first that has yet to fire.
pub(super) struct Clock {
    pub(super) now: Timestamp,
    observed_since: Timestamp,
    /// The time that Kubernetes itself gives the pods that are stopping or warming up. It is no lack of progress.
    allowance: Duration,
    has_current_counts: bool,
    pub(super) wake: Option<Timestamp>,
}

pub(super) fn later(start: Timestamp, by: Duration) -> Timestamp {
    start.checked_add(by).unwrap_or(Timestamp::MAX)
}

impl Clock {
    pub(super) fn new(situation: &Situation) -> Self {
        let allowance = |seen: &Arc<Observation>| {
            let pods = seen.pods();
            pods.grace + if pods.ready > pods.available { seen.min_ready } else { Duration::ZERO }
        };
        let allowance = situation.workloads.iter().map(allowance).max().unwrap_or_default();
        let has_current_counts = situation.workloads.iter().all(|seen| seen.current);
        Self { now: situation.now, observed_since: situation.observed_since, allowance, has_current_counts, wake: None }
    }

    pub(super) fn has_reached(&mut self, time: Timestamp) -> bool {
        if time > self.now {
            self.wake = Some(self.wake.map_or(time, |wake| wake.min(time)));
        }
        time <= self.now
    }

    /// Leaves out time that we could not see or act in, so that our own outage fails no rollout.
    pub(super) fn has_lasted(&mut self, since: Timestamp, limit: Duration) -> bool {
        self.has_reached(later(since.max(self.observed_since), limit))
    }

    /// Notes how the current step is doing, and says whether it has been stuck for all of `deadline`.
    pub(super) fn is_stuck(&mut self, progress: &mut Progress, score: i64, size: u32, deadline: Duration) -> bool {
        let fresh = Mark { time: self.now, score, size };
        let mark = match progress.last_progress {
            // Counts from before a scaling would give a score that the new size could not reach in time.
            mark if !self.has_current_counts => mark.unwrap_or(Mark { score: i32::MIN.into(), ..fresh }),
            // Scaling is not progress, or a restless autoscaler would put the deadline off for ever.
            Some(mark) if mark.size != size => Mark { time: mark.time, ..fresh },
            Some(mark) if mark.score >= score => mark,
            _ => fresh,
        };
        progress.last_progress = Some(mark);
        progress.overflow = progress.overflow || self.has_lasted(mark.time, deadline / 3 + self.allowance);
        self.has_lasted(mark.time, deadline + self.allowance)
    }

    /// A token that changes 1, 2, 4 ... 256 seconds after the last progress, and then no more.
    pub(super) fn attempt(&mut self, progress: &Progress) -> String {
        let Some(mark) = progress.last_progress else { return String::new() };
        let passed = (0..=8).take_while(|power| self.has_lasted(mark.time, Duration::from_secs(1 << power))).count();
        format!("{}-{passed}", mark.time.as_second())
    }
}
