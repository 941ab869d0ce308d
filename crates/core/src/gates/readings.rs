//! What the checks that read numbers share: when a reading is due, and what becomes of one with no data.

use std::time::Duration;

use jiff::Timestamp;

use super::{GateRecord, Memory, Reading, Visit};
use crate::{
    checks::{Reply, Scope, Task},
    clock::{Clock, between, later},
    fields::Period,
    milestones::clipped,
};

const KEPT_READINGS: usize = 20;
/// How late a reading may be, so that an ordinary query does not stop the rollout each time it is made.
const LEEWAY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) first_after: Duration,
    pub(super) every: Duration,
    pub(super) query_timeout: Duration,
    pub(super) no_data_timeout: Period,
}

impl Pace {
    /// Until when a check's latest reading speaks for the present.
    pub(super) fn sight_ends(self, record: &GateRecord) -> Option<Timestamp> {
        let last = record.readings.last()?;
        Some(if record.no_data_since.is_none() { later(last.time, self.every + LEEWAY) } else { last.time })
    }
}

pub(crate) struct Readings {
    latest: Vec<Reading>,
    pub(super) good: u32,
    pub(super) bad: u32,
    next_at: Option<Timestamp>,
    no_data_since: Option<Timestamp>,
    pub(super) last_fault: Option<String>,
}

/// A source's answer that has data.
#[derive(Clone, Copy)]
pub(super) struct Answer<'a> {
    pub(super) reply: &'a Reply,
    due: Timestamp,
    /// It may have sat out an outage, and so say nothing of the present.
    pub(super) may_be_old: bool,
}

impl Memory for Readings {
    fn load(record: &GateRecord) -> Self {
        Self {
            latest: record.readings.clone(),
            good: record.successes,
            bad: record.failures,
            next_at: record.next_at,
            no_data_since: record.no_data_since,
            last_fault: record.message.clone(),
        }
    }

    fn store(self, record: &mut GateRecord) {
        (record.readings, record.successes, record.failures) = (self.latest, self.good, self.bad);
        (record.next_at, record.no_data_since, record.message) = (self.next_at, self.no_data_since, self.last_fault);
    }
}

impl Readings {
    /// The time that a reading is for, if one is due. It stays the same until that reading is kept.
    pub(super) fn due(&mut self, pace: Pace, visit: &Visit, clock: &mut Clock) -> Option<Timestamp> {
        let due = *self.next_at.get_or_insert(later(visit.since, pace.first_after));
        clock.has_reached(due).then_some(due.max(clock.observed_since))
    }

    /// Makes the query for the reading that is due at `time`. An error is why the check has failed.
    pub(super) fn ask<'a>(
        &mut self,
        pace: Pace,
        (time, task): (Timestamp, Task),
        visit: &Visit,
        scope: &mut Scope<'a>,
    ) -> Result<Option<Answer<'a>>, String> {
        let (due, now) = (self.next_at.unwrap_or(time), scope.clock.now);
        let (cause, wait) = match scope.call(&format!("{}/{time}", visit.id), task) {
            None => return Ok(None),
            Some(Reply::Refused(cause)) => return Err(cause.clone()),
            Some(Reply::Unanswered(cause) | Reply::Struggling { cause, .. }) => (cause, Duration::ZERO),
            // Waiting as long as there has been no data doubles the pause each time.
            Some(Reply::Throttled { cause, wait }) => {
                (cause, between(self.no_data_since.unwrap_or(now), now).max(*wait))
            }
            Some(reply) => {
                return Ok(Some(Answer { reply, due, may_be_old: now > later(due, pace.query_timeout + LEEWAY) }));
            }
        };
        self.miss(pace, cause, wait, scope.clock).map(|()| None)
    }

    /// Keeps a reading with no data, and leaves at least `wait` before the next. An error is why the check has failed.
    pub(super) fn miss(&mut self, pace: Pace, cause: &str, wait: Duration, clock: &mut Clock) -> Result<(), String> {
        let now = clock.now;
        self.push(Reading { time: now, value: None, stable: None, good: false });
        self.next_at = Some(later(now, wait.min(pace.no_data_timeout.get()).max(pace.every)));
        self.last_fault = Some(clipped(cause.to_owned()));
        if clock.has_lasted(*self.no_data_since.get_or_insert(now), pace.no_data_timeout.get()) {
            return Err(format!("no data for {}: {cause}", pace.no_data_timeout));
        }
        Ok(())
    }

    /// An answer that may be old is kept at the time that it was due, and the next reading is due at once.
    pub(super) fn keep(&mut self, pace: Pace, answer: &Answer, reading: Reading) {
        self.next_at = Some(if answer.may_be_old { reading.time } else { later(reading.time, pace.every) });
        (self.no_data_since, self.last_fault) = (None, None);
        self.push(Reading { time: if answer.may_be_old { answer.due } else { reading.time }, ..reading });
    }

    pub(super) fn ask_again(&mut self, now: Timestamp) {
        self.next_at = Some(now);
    }

    fn push(&mut self, reading: Reading) {
        self.latest.push(reading);
        self.latest.drain(..self.latest.len().saturating_sub(KEPT_READINGS));
    }
}
