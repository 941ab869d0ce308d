//! The gate that holds a number to bounds. The spec's doc comments become the CRD's descriptions.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    GateKind, GateRecord, Memory, Monitor, OnInstall, OnPromote, Reading, Verdict, Visit,
    kind::{remembering, with_trouble},
};
use crate::{
    checks::{Reply, Scope, Subject, Task, Trial},
    clock::later,
    fields::{Count, Findings, Number, Period, cel, defaults, limits::MAX_LIST},
    milestones::clipped,
    requests::{DEFAULT_TIMEOUT, Endpoint, Header, Request, SecretSource},
    rights::AuthorRight,
    sources::{Prometheus, Query},
};

const KEPT_READINGS: usize = 20;
/// What follows these is the error of binary arithmetic, which would put 0.1 + 0.2 above a maximum of 0.3.
const EXACT_DIGITS: usize = 15;
const SHOWN_DIGITS: usize = 6;
/// How late a reading may be, so that an ordinary query does not stop the rollout each time it is made.
const LEEWAY: Duration = Duration::from_secs(2);

/// Reads one number from the Prometheus HTTP API, and holds it to bounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a metric with an address, a query and a bound")]
#[schemars(extend("x-kubernetes-validations" = cel::one_of(&["address", "addressFrom"])))]
// A rule cannot see a field that may be a number or text.
#[schemars(extend("anyOf" = [{"required": ["min"]}, {"required": ["max"]}]))]
pub struct MetricSpec {
    /// The server's URL, without /api/v1/query.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables()))]
    pub address: Option<String>,
    /// The address, where that is a secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address_from: Option<SecretSource>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub headers: Vec<Header>,
    /// The certificates to trust instead of the system's, as PEM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ca_from: Option<SecretSource>,
    /// PromQL that gives a scalar or one series. It may use variables such as ${newPods}.
    #[schemars(pattern(cel::known_variables()))]
    pub query: String,
    /// The lowest good value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Number>,
    /// The highest good value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Number>,
    /// The time between readings. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<Period>,
    /// How many good readings it takes to go on. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    /// How many bad readings are put up with. The default is 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_limit: Option<Count>,
    /// The time before the first reading. The default is 0s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_delay: Option<Period>,
    /// In `during`, readings begin once this batch is available. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_batch: Option<Count>,
    /// How long readings may give no number before the check fails. The default is 5m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_data_timeout: Option<Period>,
    /// How long each query may take. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Period>,
}

defaults!(MetricSpec {
    every: Period = Period::from_secs(30),
    count: Count = Count(1),
    failure_limit: Count = Count(0),
    initial_delay: Period = Period::from_secs(0),
    no_data_timeout: Period = Period::from_secs(300),
    timeout: Period = DEFAULT_TIMEOUT,
});

pub(crate) struct Readings {
    latest: Vec<Reading>,
    good: u32,
    bad: u32,
    next_at: Option<Timestamp>,
    no_data_since: Option<Timestamp>,
    last_fault: Option<String>,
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

impl GateKind for MetricSpec {
    const NAME: &'static str = "metric";
    const REASON: &'static str = "AwaitingMetric";
    const ON_PROMOTE: OnPromote = OnPromote::Skip;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = Readings;

    fn validate(&self, path: &str, found: &mut Findings) {
        self.endpoint().validate(path, found);
        Prometheus::validate(path, self.address.as_deref(), &self.query, found);
        match (self.min.map(Number::get), self.max.map(Number::get)) {
            (None, None) => found.add(path, "needs `min`, `max` or both"),
            (min, max) if !min.into_iter().chain(max).all(f64::is_finite) => {
                found.add(path, "its bounds must be finite")
            }
            (Some(min), Some(max)) if min > max => {
                found.add(format!("{path}.min"), format!("{min} is above `max`, so no value would pass"));
            }
            _ => {}
        }
        found.at_least_a_second(&format!("{path}.every"), self.every);
        for (field, count) in [("count", self.count), ("fromBatch", self.from_batch)] {
            if count == Some(Count(0)) {
                found.add(format!("{path}.{field}"), "must be at least 1");
            }
        }
    }

    fn spell_out(&mut self) {
        self.fill_in_defaults();
    }

    fn rights(&self) -> Vec<AuthorRight> {
        Vec::new()
    }

    fn poll(&self, visit: &Visit, readings: &mut Readings, scope: &mut Scope) -> Verdict {
        match self.read(visit, readings, scope) {
            Err(cause) => Verdict::Failed(cause),
            Ok(()) if readings.good >= self.count().0 => Verdict::Passed,
            Ok(()) => self.pending(visit, readings),
        }
    }

    fn summary(&self) -> Option<String> {
        let bounds = [("at least", self.min), ("at most", self.max)];
        let bounds: Vec<String> =
            bounds.iter().filter_map(|(side, bound)| Some(format!("{side} {}", (*bound)?))).collect();
        Some(bounds.join(" and "))
    }

    fn trials(&self, subject: Subject) -> Result<Vec<Trial>, String> {
        let (request, query) = self.question(subject);
        Ok(vec![Trial::Query { request, query }])
    }

    fn least_time(&self) -> Option<Duration> {
        Some(self.initial_delay().get() + self.every().get() * self.count().0.saturating_sub(1))
    }

    fn monitor(&self) -> Option<&dyn Monitor> {
        Some(self)
    }
}

impl Monitor for MetricSpec {
    fn watch(&self, visit: &Visit, record: &mut GateRecord, scope: &mut Scope) -> Verdict {
        remembering(record, |readings| {
            self.read(visit, readings, scope).map_or_else(Verdict::Failed, |()| self.pending(visit, readings))
        })
    }

    fn has_enough(&self, record: &GateRecord) -> bool {
        record.successes >= self.count().0
    }

    fn sight_ends(&self, record: &GateRecord) -> Option<Timestamp> {
        let last = record.readings.last()?;
        Some(if last.value.is_some() { later(last.time, self.every().get() + LEEWAY) } else { last.time })
    }

    fn describe(&self, title: &str, record: Option<&GateRecord>, trouble: Option<&str>) -> String {
        self.tally(title, record.map_or(0, |record| record.successes), trouble)
    }
}

impl MetricSpec {
    fn endpoint(&self) -> Endpoint<'_> {
        Endpoint {
            field: "address",
            url: self.address.as_deref(),
            url_from: self.address_from.as_ref(),
            headers: &self.headers,
            ca_from: self.ca_from.as_ref(),
            timeout: self.timeout(),
        }
    }

    /// Takes a reading if one is due. An error is why the check has failed.
    fn read(&self, visit: &Visit, readings: &mut Readings, scope: &mut Scope) -> Result<(), String> {
        let now = scope.clock.now;
        let due = *readings.next_at.get_or_insert(later(visit.since, self.initial_delay().get()));
        // An answer that has sat out an outage says nothing of the present, so the query is made again.
        let purpose = format!("{}/{}", visit.id, due.max(scope.clock.observed_since));
        let may_be_old = now > later(due, self.timeout().get() + LEEWAY);
        let reply = if scope.clock.has_reached(due) { scope.call(&purpose, self.task(scope.subject)) } else { None };
        let sample = match reply {
            Some(Reply::Sample(value)) if may_be_old && self.out_of_bounds(rounded(*value, EXACT_DIGITS)).is_none() => {
                readings.next_at = Some(now);
                return Ok(());
            }
            Some(Reply::Sample(value)) => Ok(rounded(*value, EXACT_DIGITS)),
            Some(Reply::Refused(cause)) => return Err(cause.clone()),
            Some(Reply::Unanswered(cause) | Reply::Struggling { cause, .. }) => Err(cause.clone()),
            _ => return Ok(()),
        };
        let fault = sample.clone().map_or_else(Some, |value| self.out_of_bounds(value));
        let value = sample.as_ref().ok().map(f64::to_string);
        // An old number that is out of bounds counts against the version, and is still no sight of the present.
        let is_old = may_be_old && sample.is_ok();
        readings.latest.push(Reading { time: if is_old { due } else { now }, value, good: fault.is_none() });
        readings.latest.drain(..readings.latest.len().saturating_sub(KEPT_READINGS));
        readings.next_at = Some(if is_old { now } else { later(now, self.every().get()) });
        readings.last_fault = fault.clone().map(clipped);
        readings.no_data_since = sample.is_err().then(|| readings.no_data_since.unwrap_or(now));
        match (fault, readings.no_data_since) {
            (None, _) => readings.good = readings.good.saturating_add(1),
            (Some(cause), Some(since)) if scope.clock.has_lasted(since, self.no_data_timeout().get()) => {
                return Err(format!("no data for {}: {cause}", self.no_data_timeout()));
            }
            (Some(_), Some(_)) => {}
            (Some(cause), None) => {
                readings.bad += 1;
                if readings.bad > self.failure_limit().0 {
                    return Err(cause);
                }
            }
        }
        Ok(())
    }

    fn task(&self, subject: Subject) -> Task {
        let (request, query) = self.question(subject);
        Task::Query { request, query }
    }

    fn question(&self, subject: Subject) -> (Request, Query) {
        let variables = subject.variables();
        (self.endpoint().request(&variables), Query::Prometheus(Prometheus::new(&self.query, &variables)))
    }

    fn out_of_bounds(&self, value: f64) -> Option<String> {
        let shown = self.show(value);
        let below =
            self.min.filter(|min| value < min.get()).map(|min| format!("{shown} is below the minimum of {min}"));
        let above =
            self.max.filter(|max| value > max.get()).map(|max| format!("{shown} is above the maximum of {max}"));
        below.or(above)
    }

    /// A reading in as few digits as keep it on its side of each bound.
    pub fn show(&self, value: f64) -> String {
        let sides = |value: f64| [self.min, self.max].map(|bound| bound.map(|bound| value.total_cmp(&bound.get())));
        let mut shorter = (SHOWN_DIGITS..=EXACT_DIGITS).map(|digits| rounded(value, digits));
        shorter.find(|short| sides(*short) == sides(value) && (short - value).abs() < 0.5).unwrap_or(value).to_string()
    }

    fn pending(&self, visit: &Visit, readings: &Readings) -> Verdict {
        Verdict::Pending(self.tally(&visit.title, readings.good, readings.last_fault.as_deref()), None)
    }

    fn tally(&self, title: &str, good: u32, trouble: Option<&str>) -> String {
        let Count(count) = self.count();
        with_trouble(format!("check {title} has {} of {count} good readings", good.min(count)), trouble)
    }
}

/// To this many significant digits.
fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}
