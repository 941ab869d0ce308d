//! The gate that holds a number to bounds. The spec's doc comments become the CRD's descriptions.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    GateKind, GateRecord, Monitor, OnInstall, OnPromote, Reading, Verdict, Visit,
    kind::{remembering, with_trouble},
    readings::{Answer, Pace, Readings},
};
use crate::{
    checks::{Reply, Scope, Subject, Task, Trial},
    fields::{Count, Number, Period, Variables, Violations, cel, defaults, limits::MAX_LIST},
    figures::{EXACT_DIGITS, rounded},
    milestones::clipped,
    requests::{Auth, DEFAULT_TIMEOUT, Endpoint, Header, Request, SecretSource, Url},
    rights::AuthorRight,
    sources::{DatadogSpec, JsonSpec, Prometheus, Query, WINDOW_VARIABLES, Window},
};

const SHOWN_DIGITS: usize = 6;

/// Reads one number from Prometheus, Datadog or any JSON, and holds it to bounds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a metric with an address, a query and a bound")]
#[schemars(extend("x-kubernetes-validations" = [
    cel::exactly_one(&["address", "addressFrom"]),
    cel::exactly_one(&["query", "json", "datadog"]),
]))]
// A rule cannot see a field that may be a number or text.
#[schemars(extend("anyOf" = [{"required": ["min"]}, {"required": ["max"]}]))]
pub struct MetricSpec {
    /// The server's URL, without /api/v1/query. With `json`, the whole URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables_and(&WINDOW_VARIABLES)))]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auth: Option<Arc<Auth>>,
    /// PromQL that gives a scalar or one series. It may use variables such as ${newPods}.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables()))]
    pub query: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub json: Option<JsonSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub datadog: Option<DatadogSpec>,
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
    /// In `during`, readings begin once this batch is available. The default is 1. A blue-green begins them at its switch.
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

impl GateKind for MetricSpec {
    const NAME: &'static str = "metric";
    const REASON: &'static str = "AwaitingMetric";
    const ON_PROMOTE: OnPromote = OnPromote::Skip;
    const ON_INSTALL: OnInstall = OnInstall::Skip;

    type Memory = Readings;

    fn validate(&self, path: &str, found: &mut Violations) {
        self.validate_source(path, found);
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
        found.at_least_one(&format!("{path}.count"), self.count);
        found.at_least_one(&format!("{path}.fromBatch"), self.from_batch);
    }

    fn spell_out(&mut self) {
        self.fill_in_defaults();
        self.json.iter_mut().for_each(JsonSpec::fill_in_defaults);
        self.datadog.iter_mut().for_each(DatadogSpec::fill_in_defaults);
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
        let variables = subject.variables();
        let (request, query) = self.question(&variables, subject.began);
        let asked = match (&query, &self.datadog) {
            (Query::Prometheus(Prometheus(query)), _) => query.clone(),
            (Query::Json(json), _) => match &request.url {
                Url::Plain(url) => format!("{} of {} {url}", json.path, json.method),
                Url::Secret(_) => json.path.clone(),
            },
            (_, datadog) => datadog.as_ref().map(|datadog| datadog.describe(&variables)).unwrap_or_default(),
        };
        let remark = format!(", and must be {}", self.summary().unwrap_or_default());
        Ok(vec![Trial::Query { request, query, asked, remark }])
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
        self.pace().sight_ends(record)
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
            auth: self.auth.as_ref(),
            keys: self.datadog.as_ref().map(DatadogSpec::keys).unwrap_or_default(),
            timeout: self.timeout(),
        }
    }

    fn validate_source(&self, path: &str, found: &mut Violations) {
        let Self { query, json, datadog, .. } = self;
        found.one_of(path, &[("query", query.is_some()), ("json", json.is_some()), ("datadog", datadog.is_some())]);
        let window = json.as_ref().map(|_| Window::default().variables()).unwrap_or_default();
        found.with_variables(&window, |found| {
            self.endpoint().validate_url(path, found);
            json.iter().for_each(|json| json.validate(&format!("{path}.json"), found));
        });
        self.endpoint().validate_rest(path, found);
        if let Some(query) = query {
            Prometheus::validate_address(path, self.address.as_deref(), found);
            found.query(&format!("{path}.query"), query);
        }
        datadog.iter().for_each(|datadog| datadog.validate(path, self.address.as_deref(), found));
    }

    fn pace(&self) -> Pace {
        Pace {
            first_after: self.initial_delay().get(),
            every: self.every().get(),
            query_timeout: self.timeout().get(),
            no_data_timeout: self.no_data_timeout(),
        }
    }

    /// Takes a reading if one is due. An error is why the check has failed.
    fn read(&self, visit: &Visit, readings: &mut Readings, scope: &mut Scope) -> Result<(), String> {
        let (pace, now) = (self.pace(), scope.clock.now);
        let Some(time) = readings.due(pace, visit, scope.clock) else { return Ok(()) };
        let (request, query) = self.question(&scope.subject.variables(), time);
        let answer = readings.ask(pace, (time, Task::Query { request, query }), visit, scope)?;
        let Some(answer @ Answer { reply: Reply::Sample(value), .. }) = answer else { return Ok(()) };
        let value = rounded(*value, EXACT_DIGITS);
        let reading = |good: bool| Reading { time: now, value: Some(value.to_string()), stable: None, good };
        match self.out_of_bounds(value) {
            None if answer.may_be_old => readings.ask_again(now),
            None => {
                readings.keep(pace, &answer, reading(true));
                readings.good = readings.good.saturating_add(1);
            }
            // It counts against the version, however old it is.
            Some(cause) => {
                readings.keep(pace, &answer, reading(false));
                (readings.bad, readings.last_fault) = (readings.bad + 1, Some(clipped(cause.clone())));
                if readings.bad > self.failure_limit().0 {
                    return Err(cause);
                }
            }
        }
        Ok(())
    }

    fn question(&self, variables: &Variables, time: Timestamp) -> (Request, Query) {
        let window = self.json.as_ref().map(|json| json.window_at(time).variables()).unwrap_or_default();
        let variables = variables.with(&window);
        let query = match (&self.json, &self.datadog) {
            (Some(json), _) => Query::Json(json.query(&variables)),
            (_, Some(datadog)) => Query::Datadog(datadog.query(&variables, time)),
            _ => Query::Prometheus(Prometheus::new(self.query.as_deref().unwrap_or_default(), &variables)),
        };
        (self.endpoint().request(&variables), query)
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
