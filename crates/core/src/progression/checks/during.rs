//! The `during` checks. A rollout stands still while one of them is blind.

use jiff::Timestamp;

use crate::{
    clock::{between, later},
    gates::{Gate, GateRecord, GateState, Visit},
    plan::Step,
    progression::turn::{Failure, Turn},
    waiting::Waiting,
};

/// The checks' state before a turn's readings, from which the time spent blind is worked out.
#[derive(Clone, Copy)]
struct Sight {
    last_reading: Option<Timestamp>,
    /// When the first of the checks goes blind, or went.
    ends: Option<Timestamp>,
}

impl<'a> Turn<'a> {
    /// Lets each check that has begun take a reading. `awaited` is the step that the rollout is at, unless it is paused.
    pub(super) fn watch(&mut self, awaited: Option<&Step>) -> Result<(), Failure> {
        let (done, sight) = (self.progress.batches_done as usize, self.sight());
        let rollout = self.rollout;
        for gate in rollout.during().filter(|gate| gate.batches_before <= done) {
            let (wave, _) = rollout.plan.place_of_batch(gate.batches_before.saturating_sub(1));
            if rollout.is_on_top(wave, &self.progress) && rollout.follows_switch(gate) {
                continue;
            }
            let mut record = self.record_of(gate);
            match gate.monitor() {
                _ if record.state != GateState::Waiting => {}
                Some(monitor) if self.progress.commands.promotion_past(gate.is_enforced()).is_none() => {
                    let is_awaited = awaited.and_then(Step::gate).is_some_and(|awaited| awaited.id == gate.id);
                    let verdict = monitor.watch(
                        &Visit { is_awaited, ..gate.visit(&record) },
                        &mut record,
                        &mut self.scope_of(gate),
                    );
                    self.accept(gate, record, verdict)?;
                }
                _ => drop(self.pass(gate)?),
            }
        }
        self.excuse_blindness(sight);
        Ok(())
    }

    /// A check that has read enough comes up again only after the last step, and all of them pass then.
    pub(in crate::progression) fn await_verdict(&mut self, gate: &Gate) -> Option<Waiting> {
        let record = self.progress.gate(&gate.id);
        if !record.is_some_and(|record| gate.is_satisfied(record)) {
            return Some(awaiting(gate, record, record.and_then(|record| record.message.as_deref())));
        }
        let unclosed = self.progress.gates.iter_mut().filter(|record| record.state == GateState::Waiting);
        unclosed.for_each(|record| record.close(GateState::Passed, self.clock.now));
        None
    }

    /// Why nothing may go on, if a check's latest reading gave no number or its next is overdue.
    pub(in crate::progression) fn blindness(&mut self) -> Option<Waiting> {
        let (gate, _) = self.first_to_go_blind().filter(|(_, ends)| self.clock.has_reached(*ends))?;
        let record = self.progress.gate(&gate.id)?;
        let cause = record.no_data_since.and(record.message.as_deref()).unwrap_or("a reading is overdue");
        Some(awaiting(gate, Some(record), Some(&format!("nothing goes on until it reads a number again: {cause}"))))
    }

    /// The check that goes blind first, and when. One that has yet to read enough does not count: its own step holds
    /// the rollout, and the gates before that step may be what gives it something to read.
    fn first_to_go_blind(&self) -> Option<(&'a Gate, Timestamp)> {
        let ends = |gate: &'a Gate| {
            let record = self.progress.gate(&gate.id).filter(|record| gate.is_satisfied(record))?;
            Some((gate, gate.monitor()?.sight_ends(record)?))
        };
        self.rollout.during().filter_map(ends).min_by_key(|(_, ends)| *ends)
    }

    fn sight(&self) -> Sight {
        let records = self.progress.gates.iter().filter(|record| record.state == GateState::Waiting);
        Sight {
            last_reading: records.filter_map(|record| record.readings.last()).map(|reading| reading.time).max(),
            ends: self.first_to_go_blind().map(|(_, ends)| ends),
        }
    }

    /// Puts the progress deadline off by the time spent blind since the reading before. It does not
    /// start afresh, or a check that comes and goes would keep a stuck batch from ever failing.
    fn excuse_blindness(&mut self, before: Sight) {
        let has_news = self.sight().last_reading != before.last_reading;
        if let (Some(mark), Some(ends), true) = (&mut self.progress.timers.last_progress, before.ends, has_news) {
            let since = ends.max(mark.time).max(before.last_reading.unwrap_or(ends));
            mark.time = later(mark.time, between(since, self.clock.now));
        }
    }
}

fn awaiting(gate: &Gate, record: Option<&GateRecord>, trouble: Option<&str>) -> Waiting {
    let message = gate.monitor().map(|monitor| monitor.describe(&gate.title(), record, trouble));
    Waiting::Gate(gate.wait(message.unwrap_or_default(), None))
}
