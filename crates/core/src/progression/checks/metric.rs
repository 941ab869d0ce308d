//! Metric gates and `during` checks.

use std::time::Duration;

use super::{Verdict, variables};
use crate::{
    checks::{Reply, Task},
    plan::{Check, Gate, MetricSpec, Place},
    progression::{clock::later, walk::Turn},
    rollout::{GateRecord, GateState, Reading, clipped},
    waiting::Waiting,
};

const KEPT_READINGS: usize = 20;
/// How late a reading may be, so that an ordinary query does not stop the rollout each time it is made.
pub(super) const LEEWAY: Duration = Duration::from_secs(2);

impl Turn<'_> {
    /// Takes a reading if one is due. Unless `may_pass`, it goes on reading however many are good.
    pub(super) fn measure(
        &mut self,
        gate: &Gate,
        spec: &MetricSpec,
        record: &mut GateRecord,
        may_pass: bool,
    ) -> Verdict {
        let now = self.clock.now;
        let due = *record.next_at.get_or_insert(later(record.started_at, spec.initial_delay().get()));
        // An answer that has sat out an outage says nothing of the present, so the query is made again.
        let purpose = format!("{}/{}", gate.id, due.max(self.situation.observed_since));
        let may_be_old = now > later(due, spec.timeout().get() + LEEWAY);
        let pending = |record: &GateRecord| Verdict::Pending(awaiting(gate, Some(record), record.message.clone()));
        let reply = if self.clock.has_reached(due) { self.call(&purpose, self.query(spec)) } else { None };
        let sample = match reply {
            Some(Reply::Sample(value)) if may_be_old && out_of_bounds(spec, *value).is_none() => {
                record.next_at = Some(now);
                return pending(record);
            }
            Some(Reply::Sample(value)) => Ok(*value),
            Some(Reply::Refused(cause)) => return Verdict::Failed(cause.clone()),
            Some(Reply::Unanswered(cause) | Reply::Struggling { cause, .. }) => Err(cause.clone()),
            _ => return pending(record),
        };
        let fault = sample.clone().map_or_else(Some, |value| out_of_bounds(spec, value));
        let value = sample.as_ref().ok().map(f64::to_string);
        // An old number that is out of bounds counts against the version, and is still no sight of the present.
        let is_old = may_be_old && sample.is_ok();
        record.readings.push(Reading { time: if is_old { due } else { now }, value, good: fault.is_none() });
        record.readings.drain(..record.readings.len().saturating_sub(KEPT_READINGS));
        record.next_at = Some(if is_old { now } else { later(now, spec.every().get()) });
        record.message = fault.clone().map(clipped);
        record.no_data_since = sample.is_err().then(|| record.no_data_since.unwrap_or(now));
        match (fault, record.no_data_since) {
            (None, _) => record.successes = record.successes.saturating_add(1),
            (Some(cause), Some(since)) if self.clock.has_lasted(since, spec.no_data_timeout().get()) => {
                return Verdict::Failed(format!("no data for {}: {cause}", spec.no_data_timeout()));
            }
            (Some(_), Some(_)) => {}
            (Some(cause), None) => {
                record.failures += 1;
                if record.failures > spec.failure_limit().0 {
                    return Verdict::Failed(cause);
                }
            }
        }
        if may_pass && record.has_enough(gate) { Verdict::Passed } else { pending(record) }
    }

    /// A `during` check that has had its `count` comes up again only after the last step, and all of them pass then.
    pub(in crate::progression) fn await_verdict(&mut self, gate: &Gate) -> Option<Waiting> {
        let record = self.progress.gate(&gate.id);
        if !record.is_some_and(|record| record.state == GateState::Waiting && record.has_enough(gate)) {
            return Some(awaiting(gate, record, record.and_then(|record| record.message.clone())));
        }
        let unclosed = self.progress.gates.iter_mut().filter(|record| record.state == GateState::Waiting);
        unclosed.for_each(|record| record.close(GateState::Passed, self.clock.now));
        None
    }

    fn query(&self, spec: &MetricSpec) -> Task {
        Task::Query {
            request: self.request((&spec.address, &spec.address_from), &spec.headers, &spec.ca_from, spec.timeout()),
            query: variables(self.situation, self.rollout).expand(&spec.query, Place::Query),
        }
    }
}

fn out_of_bounds(spec: &MetricSpec, value: f64) -> Option<String> {
    let below = spec.min.filter(|min| value < *min).map(|min| format!("{value} is below the minimum of {min}"));
    below.or_else(|| spec.max.filter(|max| value > *max).map(|max| format!("{value} is above the maximum of {max}")))
}

pub(super) fn awaiting(gate: &Gate, record: Option<&GateRecord>, trouble: Option<String>) -> Waiting {
    let count = if let Check::Metric(spec) = &gate.check { spec.count().0 } else { 0 };
    let good = record.map_or(0, |record| record.successes).min(count);
    Waiting::AwaitingMetric { gate: gate.id.clone(), title: gate.title(), good, count, trouble }
}
