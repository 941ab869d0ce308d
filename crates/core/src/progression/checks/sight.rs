//! Whether the `during` checks can see. A rollout stands still while one of them is blind.

use std::time::Duration;

use jiff::Timestamp;

use super::metric::{LEEWAY, awaiting};
use crate::{
    plan::{Check, Gate},
    progression::{clock::later, walk::Turn},
    rollout::{GateRecord, GateState},
    waiting::Waiting,
};

/// The checks' state before a turn's readings, from which the time spent blind is worked out.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    last_reading: Option<Timestamp>,
    /// When the first of the checks goes blind, or went.
    ends: Option<Timestamp>,
}

/// `None` for a check that is closed, or still short of its `count`: its own step holds the rollout then,
/// and the gates before that step may be what gives it something to read.
fn sight_ends(gate: &Gate, record: &GateRecord) -> Option<Timestamp> {
    let Check::Metric(spec) = &gate.check else { return None };
    let last = record.readings.last().filter(|_| record.state == GateState::Waiting && record.has_enough(gate))?;
    Some(if last.value.is_some() { later(last.time, spec.every().get() + LEEWAY) } else { last.time })
}

impl Turn<'_> {
    /// The check that goes blind first, and when.
    fn first_to_go_blind(&self) -> Option<(Gate, Timestamp)> {
        let ends = |gate: Gate| sight_ends(&gate, self.progress.gate(&gate.id)?).map(|ends| (gate, ends));
        self.rollout.during().filter_map(ends).min_by_key(|(_, ends)| *ends)
    }

    /// Why nothing may go on, if a check's latest reading gave no number or its next is overdue.
    pub(in crate::progression) fn blindness(&mut self) -> Option<Waiting> {
        let (gate, _) = self.first_to_go_blind().filter(|(_, ends)| self.clock.has_reached(*ends))?;
        let record = self.progress.gate(&gate.id)?;
        let cause = record.no_data_since.and(record.message.as_deref()).unwrap_or("a reading is overdue");
        Some(awaiting(&gate, Some(record), Some(format!("nothing goes on until it reads a number again: {cause}"))))
    }

    pub(super) fn sight(&self) -> Sight {
        let records = self.progress.gates.iter().filter(|record| record.state == GateState::Waiting);
        Sight {
            last_reading: records.filter_map(|record| record.readings.last()).map(|reading| reading.time).max(),
            ends: self.first_to_go_blind().map(|(_, ends)| ends),
        }
    }

    /// Puts the progress deadline off by the time spent blind since the reading before. It does not
    /// start afresh, or a check that comes and goes would keep a stuck batch from ever failing.
    pub(super) fn excuse_blindness(&mut self, before: Sight) {
        let has_news = self.sight().last_reading != before.last_reading;
        if let (Some(mark), Some(ends), true) = (&mut self.progress.last_progress, before.ends, has_news) {
            let since = ends.max(mark.time).max(before.last_reading.unwrap_or(ends));
            mark.time = later(mark.time, Duration::try_from(self.clock.now.duration_since(since)).unwrap_or_default());
        }
    }
}
