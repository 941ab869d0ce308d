//! The progress deadline.

use std::time::Duration;

use super::turn::Turn;
use crate::{rollout::Mark, workload::Observation};

/// How many changes of traffic one step may wait for: a switch has a selector, a weight, a selector and a weight.
const MOST_CHANGES: u32 = 4;

impl Turn<'_> {
    /// Notes how the current step is doing, and says whether it has been stuck for all of the deadline.
    pub(super) fn is_stuck(&mut self, score: i64, size: u32) -> bool {
        let (deadline, allowance) = (self.rollout.plan.progress_deadline.get(), self.allowance());
        let has_current_counts = self.moving().all(|seen| seen.current);
        let (timers, fresh) = (&mut self.progress.timers, Mark { time: self.clock.now, score, size });
        let mark = match timers.last_progress {
            // Counts from before a scaling would give a score that the new size could not reach in time.
            mark if !has_current_counts => mark.unwrap_or(Mark { score: i32::MIN.into(), ..fresh }),
            // Scaling is not progress, or a restless autoscaler would put the deadline off for ever.
            Some(mark) if mark.size != size => Mark { time: mark.time, ..fresh },
            Some(mark) if mark.score >= score => mark,
            _ => fresh,
        };
        timers.last_progress = Some(mark);
        timers.overflow = timers.overflow || self.clock.has_lasted(mark.time, deadline / 3 + allowance);
        self.clock.has_lasted(mark.time, deadline + allowance)
    }

    /// The time that Kubernetes itself gives the pods that are stopping or warming up, and that routers get. It is no lack of progress.
    fn allowance(&self) -> Duration {
        let allowance = |seen: &Observation| {
            let pods = seen.pods();
            pods.grace + if pods.ready > pods.available { seen.min_ready } else { Duration::ZERO }
        };
        let settle = self.rollout.plan.members.iter().flat_map(|part| &part.traffic).map(|it| it.settle.get()).max();
        self.moving().map(allowance).max().unwrap_or_default() + settle.unwrap_or_default() * MOST_CHANGES
    }

    fn moving(&self) -> impl Iterator<Item = &Observation> {
        let is_idle = |seen: &Observation| self.rollout.entry_for(&seen.workload).is_some_and(|entry| !entry.moves());
        self.situation.workloads.iter().map(AsRef::as_ref).filter(move |seen| !is_idle(seen))
    }

    /// A token that changes 1, 2, 4 ... 256 seconds after the last progress, and then no more.
    pub(super) fn attempt(&mut self) -> String {
        let Some(mark) = self.progress.timers.last_progress else { return String::new() };
        let passed =
            (0..=8).take_while(|power| self.clock.has_lasted(mark.time, Duration::from_secs(1 << power))).count();
        format!("{}-{passed}", mark.time.as_second())
    }
}
