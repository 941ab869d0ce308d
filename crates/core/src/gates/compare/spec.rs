//! A comparison as people write it. The doc comments here become the CRD's descriptions.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::{LEAST_READINGS, Standard};
use crate::{
    fields::{Count, Number, Percentage, Period, Violations, cel, defaults, limits::MAX_LIST},
    gates::readings::Pace,
    requests::{Auth, DEFAULT_TIMEOUT, Endpoint, Header, SecretSource},
    sources::{Prometheus, outside_quotes},
};

/// The variable that stands for each side in turn.
pub(super) const PODS: &str = "pods";
/// A constant, since the derive reads an array only if some other crate has turned on all of `syn`.
const OWN_VARIABLES: [&str; 1] = [PODS];

/// Compares the new pods' share of bad requests with the stable ones', by Prometheus's counters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a comparison with an address, `bad` and `total`")]
#[schemars(extend("x-kubernetes-validations" = [
    cel::exactly_one(&["address", "addressFrom"]),
    cel::exactly_one(&["bad", "good"]),
]))]
pub struct CompareSpec {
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auth: Option<Arc<Auth>>,
    /// A selector for the counters of bad requests. ${pods} is each side in turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables_and(&OWN_VARIABLES)))]
    pub bad: Option<String>,
    /// In place of `bad`, such as a histogram's bucket.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables_and(&OWN_VARIABLES)))]
    pub good: Option<String>,
    /// A selector for the counters of all requests.
    #[schemars(pattern(cel::known_variables_and(&OWN_VARIABLES)))]
    pub total: String,
    /// It passes once the new pods are shown to be less than this many times as bad. The default is 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<Number>,
    /// It also passes once their own rate is shown to be under this. The default is 0.1%.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub negligible: Option<Percentage>,
    /// How sure a verdict must be. The default is 95%.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Percentage>,
    /// The time between readings. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<Period>,
    /// The time that is left out at first, for the new pods to warm up. The default is 30s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial_delay: Option<Period>,
    /// How long ago a reading's interval ends, so that its samples have arrived. The default is 10s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lag: Option<Period>,
    /// In `during`, readings begin once this batch is available. The default is the first that gets requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_batch: Option<Count>,
    /// How long readings may give no numbers before the check fails. The default is 5m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_data_timeout: Option<Period>,
    /// How long it may read with no verdict before it fails. The default is 1h.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Period>,
}

defaults!(CompareSpec {
    tolerance: Number = Number(2.0),
    negligible: Percentage = Percentage(0.1),
    confidence: Percentage = Percentage(95.0),
    every: Period = Period::from_secs(30),
    initial_delay: Period = Period::from_secs(30),
    lag: Period = Period::from_secs(10),
    no_data_timeout: Period = Period::from_secs(300),
    timeout: Period = Period::from_secs(3600),
});

impl CompareSpec {
    pub(super) fn check(&self, path: &str, found: &mut Violations) {
        let field = |name: &str| format!("{path}.{name}");
        self.endpoint().validate(path, found);
        Prometheus::validate_address(path, self.address.as_deref(), found);
        found.one_of(path, &[("bad", self.bad.is_some()), ("good", self.good.is_some())]);
        found.with_variables(&[(PODS, "x".to_owned())], |found| {
            for (name, selector) in
                [("bad", self.bad.as_ref()), ("good", self.good.as_ref()), ("total", Some(&self.total))]
            {
                selector.inspect(|selector| check_selector(&field(name), selector, found));
            }
        });
        if self.part().trim() == self.total.trim() {
            found.add(field("total"), "is the same as `bad` or `good`, and must count all requests");
        } else if found.members_named(&[self.part(), &self.total].concat(), PODS) > 1 {
            found.add(path, "compares the pods of one workload, so write a check for each");
        }
        if !(1.1..=100.0).contains(&self.tolerance().get()) {
            found.add(field("tolerance"), "must be from 1.1 to 100");
        }
        if self.confidence() < Percentage(80.0) {
            found.add(field("confidence"), "must be at least 80%");
        }
        found.at_least_a_second(&field("every"), self.every);
        found.at_least_one(&field("fromBatch"), self.from_batch);
        if self.timeout().get() < self.every().get() * LEAST_READINGS {
            let cause = format!("is {}, and must leave time for {LEAST_READINGS} readings", self.timeout());
            found.add(field("timeout"), cause);
        }
    }

    /// The selector of `bad`, or else of `good`.
    pub(super) fn part(&self) -> &str {
        self.bad.as_deref().or(self.good.as_deref()).unwrap_or_default()
    }

    pub(super) fn standard(&self) -> Standard {
        let [negligible, confidence] = [self.negligible(), self.confidence()].map(Percentage::fraction);
        Standard { tolerance: self.tolerance().get(), negligible, confidence }
    }

    pub(super) fn in_short(&self) -> String {
        let what = if self.is_of_latency() { "slow" } else { "bad" };
        format!(
            "{what} requests: less than {} times the stable pods' share, or under {}",
            self.tolerance(),
            self.negligible()
        )
    }

    pub(super) fn is_of_latency(&self) -> bool {
        self.good.as_ref().is_some_and(|selector| selector.contains("_bucket"))
    }

    pub(super) fn pace(&self) -> Pace {
        Pace {
            first_after: self.initial_delay().get() + self.every().get() + self.lag().get(),
            every: self.every().get(),
            query_timeout: DEFAULT_TIMEOUT.get(),
            no_data_timeout: self.no_data_timeout(),
        }
    }

    pub(super) fn endpoint(&self) -> Endpoint<'_> {
        Endpoint {
            field: "address",
            url: self.address.as_deref(),
            url_from: self.address_from.as_ref(),
            headers: &self.headers,
            ca_from: self.ca_from.as_ref(),
            auth: self.auth.as_ref(),
            keys: Vec::new(),
            timeout: DEFAULT_TIMEOUT,
        }
    }
}

fn check_selector(field: &str, selector: &str, found: &mut Violations) {
    let Some(bare) = found.expanded(field, selector).map(|selector| outside_quotes(&selector)) else { return };
    let is_plain = !bare.contains(['(', '[', '#']) && bare.matches('{').count() == 1 && bare.trim_end().ends_with('}');
    if found.members_named(selector, PODS) == 0 {
        found.add(field, r#"must select by ${pods}, as in http_requests_total{pod=~"${pods}"}"#);
    } else if is_compared_as_text(selector) {
        found.add(field, "must match ${pods} with =~, since it is a regular expression");
    } else if !is_plain {
        found.add(field, "must be one selector of counters, with no function, range or arithmetic: those are added");
    } else if selector.contains("newPods}") || selector.contains("newHash}") || selector.contains("stableHash}") {
        found.add(field, "is asked of both sides, so only ${pods} may tell them apart");
    }
}

/// As in `pod="${pods}"`, which no pod's name would equal.
fn is_compared_as_text(selector: &str) -> bool {
    let mut leads = selector.match_indices("pods}").filter_map(|(at, _)| selector[..at].rsplit_once(['"', '\'', '`']));
    leads.any(|(before, _)| before.trim_end().ends_with('='))
}
