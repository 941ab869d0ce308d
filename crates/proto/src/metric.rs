//! A plan's metrics and comparisons, with their sources, both ways.

use std::{str::FromStr, sync::Arc};

use tranche_core::{
    fields::{Number, Percentage, Violation},
    gates::{CompareSpec, Comparison, MetricSpec},
    requests::{Auth, BasicAuth, ClientCertificate, OAuth2, SecretSource},
    sources::{DatadogSpec, JsonSpec},
};

use crate::{
    check::{Target, read_count, write_period},
    scalar::{as_written, non_empty, read_period},
    to_timestamp,
    v1::{self, compare_gate::Part},
};

impl From<&MetricSpec> for v1::MetricGate {
    fn from(spec: &MetricSpec) -> Self {
        let MetricSpec { address: url, address_from: url_from, headers, ca_from, timeout, query, min, max, .. } =
            spec.clone();
        Self {
            target: Target { url, url_from, headers, ca_from, timeout }.write(),
            auth: spec.auth.as_deref().map(Into::into),
            query: query.unwrap_or_default(),
            json: spec.json.as_ref().map(Into::into),
            datadog: spec.datadog.as_ref().map(Into::into),
            min: min.map(Number::get),
            max: max.map(Number::get),
            every: write_period(spec.every),
            count: spec.count.map(|count| count.0),
            failure_limit: spec.failure_limit.map(|count| count.0),
            initial_delay: write_period(spec.initial_delay),
            from_batch: spec.from_batch.map(|count| count.0),
            no_data_timeout: write_period(spec.no_data_timeout),
        }
    }
}

pub(crate) fn read_metric(path: &str, wire: v1::MetricGate) -> Result<MetricSpec, Violation> {
    let Target { url, url_from, headers, ca_from, timeout } = Target::read(path, wire.target)?;
    Ok(MetricSpec {
        address: url,
        address_from: url_from,
        headers,
        ca_from,
        timeout,
        auth: wire.auth.map(read_auth),
        query: non_empty(wire.query),
        json: wire.json.map(|json| read_json(&format!("{path}.json"), json)).transpose()?,
        datadog: wire.datadog.map(|datadog| read_datadog(&format!("{path}.datadog"), datadog)).transpose()?,
        min: wire.min.map(Number),
        max: wire.max.map(Number),
        every: read_period(&format!("{path}.every"), wire.every)?,
        count: read_count(format!("{path}.count"), wire.count)?,
        failure_limit: read_count(format!("{path}.failureLimit"), wire.failure_limit)?,
        initial_delay: read_period(&format!("{path}.initialDelay"), wire.initial_delay)?,
        from_batch: read_count(format!("{path}.fromBatch"), wire.from_batch)?,
        no_data_timeout: read_period(&format!("{path}.noDataTimeout"), wire.no_data_timeout)?,
    })
}

impl From<&CompareSpec> for v1::CompareGate {
    fn from(spec: &CompareSpec) -> Self {
        let CompareSpec { address: url, address_from: url_from, headers, ca_from, timeout, bad, good, total, .. } =
            spec.clone();
        Self {
            target: Target { url, url_from, headers, ca_from, timeout }.write(),
            auth: spec.auth.as_deref().map(Into::into),
            part: bad.map(Part::Bad).or(good.map(Part::Good)),
            total,
            tolerance: spec.tolerance.map(Number::get),
            negligible_percent: spec.negligible.map(|percentage| percentage.0),
            confidence_percent: spec.confidence.map(|percentage| percentage.0),
            every: write_period(spec.every),
            initial_delay: write_period(spec.initial_delay),
            lag: write_period(spec.lag),
            from_batch: spec.from_batch.map(|count| count.0),
            no_data_timeout: write_period(spec.no_data_timeout),
        }
    }
}

pub(crate) fn read_compare(path: &str, wire: v1::CompareGate) -> Result<CompareSpec, Violation> {
    let Target { url, url_from, headers, ca_from, timeout } = Target::read(path, wire.target)?;
    let percentage = |field: &str, number: Option<f64>| {
        number.map(|number| as_written(&format!("{path}.{field}"), Percentage(number))).transpose()
    };
    let (bad, good) = match wire.part {
        Some(Part::Bad(selector)) => (Some(selector), None),
        Some(Part::Good(selector)) => (None, Some(selector)),
        None => (None, None),
    };
    Ok(CompareSpec {
        address: url,
        address_from: url_from,
        headers,
        ca_from,
        timeout,
        auth: wire.auth.map(read_auth),
        bad,
        good,
        total: wire.total,
        tolerance: wire.tolerance.map(Number),
        negligible: percentage("negligible", wire.negligible_percent)?,
        confidence: percentage("confidence", wire.confidence_percent)?,
        every: read_period(&format!("{path}.every"), wire.every)?,
        initial_delay: read_period(&format!("{path}.initialDelay"), wire.initial_delay)?,
        lag: read_period(&format!("{path}.lag"), wire.lag)?,
        from_batch: read_count(format!("{path}.fromBatch"), wire.from_batch)?,
        no_data_timeout: read_period(&format!("{path}.noDataTimeout"), wire.no_data_timeout)?,
    })
}

impl From<&Comparison> for v1::Comparison {
    fn from(comparison: &Comparison) -> Self {
        let totals = comparison.totals();
        Self {
            requests: totals.requests,
            rate: totals.rate(),
            stable_rate: totals.stable_rate(),
            against_past: comparison.against_past,
            passed: comparison.passed,
            until_time: Some(to_timestamp(comparison.until)),
        }
    }
}

impl From<&JsonSpec> for v1::JsonSource {
    fn from(spec: &JsonSpec) -> Self {
        Self {
            path: spec.path.clone(),
            method: spec.method.map(|method| method.to_string()).unwrap_or_default(),
            body: spec.body.clone().unwrap_or_default(),
            window: write_period(spec.window),
            lag: write_period(spec.lag),
        }
    }
}

pub(crate) fn read_json(path: &str, wire: v1::JsonSource) -> Result<JsonSpec, Violation> {
    Ok(JsonSpec {
        path: wire.path,
        method: read_choice(format!("{path}.method"), wire.method, "GET, POST or PUT")?,
        body: non_empty(wire.body),
        window: read_period(&format!("{path}.window"), wire.window)?,
        lag: read_period(&format!("{path}.lag"), wire.lag)?,
    })
}

impl From<&DatadogSpec> for v1::DatadogSource {
    fn from(spec: &DatadogSpec) -> Self {
        Self {
            api_key_from: Some((&spec.api_key_from).into()),
            application_key_from: Some((&spec.application_key_from).into()),
            queries: spec.queries.clone(),
            formula: spec.formula.clone().unwrap_or_default(),
            aggregator: spec.aggregator.map(|aggregator| aggregator.to_string()).unwrap_or_default(),
            window: write_period(spec.window),
            lag: write_period(spec.lag),
        }
    }
}

fn read_datadog(path: &str, wire: v1::DatadogSource) -> Result<DatadogSpec, Violation> {
    Ok(DatadogSpec {
        api_key_from: secret(wire.api_key_from),
        application_key_from: secret(wire.application_key_from),
        queries: wire.queries,
        formula: non_empty(wire.formula),
        aggregator: read_choice(format!("{path}.aggregator"), wire.aggregator, "one of Datadog's, such as avg or sum")?,
        window: read_period(&format!("{path}.window"), wire.window)?,
        lag: read_period(&format!("{path}.lag"), wire.lag)?,
    })
}

impl From<&Auth> for v1::Auth {
    fn from(Auth { basic, bearer_from, oauth2, client_certificate }: &Auth) -> Self {
        Self {
            basic: basic.as_ref().map(|basic| v1::BasicAuth {
                username: basic.username.clone(),
                username_from: basic.username_from.as_ref().map(Into::into),
                password_from: Some((&basic.password_from).into()),
            }),
            bearer_from: bearer_from.as_ref().map(Into::into),
            oauth2: oauth2.as_ref().map(|oauth2| v1::Oauth2 {
                token_url: oauth2.token_url.clone(),
                client_id: oauth2.client_id.clone(),
                client_secret_from: Some((&oauth2.client_secret_from).into()),
                scopes: oauth2.scopes.clone(),
            }),
            client_certificate_secret: client_certificate.as_ref().map(|it| it.secret_name.clone()).unwrap_or_default(),
        }
    }
}

pub(crate) fn read_auth(wire: v1::Auth) -> Arc<Auth> {
    Arc::new(Auth {
        basic: wire.basic.map(|basic| BasicAuth {
            username: basic.username,
            username_from: basic.username_from.map(Into::into),
            password_from: secret(basic.password_from),
        }),
        bearer_from: wire.bearer_from.map(Into::into),
        oauth2: wire.oauth2.map(|oauth2| OAuth2 {
            token_url: oauth2.token_url,
            client_id: oauth2.client_id,
            client_secret_from: secret(oauth2.client_secret_from),
            scopes: oauth2.scopes,
        }),
        client_certificate: non_empty(wire.client_certificate_secret)
            .map(|secret_name| ClientCertificate { secret_name }),
    })
}

/// One that is unset has no name, which the plan's own checks report.
fn secret(wire: Option<v1::SecretKey>) -> SecretSource {
    wire.unwrap_or_default().into()
}

fn read_choice<T: FromStr>(field: String, text: String, expected: &str) -> Result<Option<T>, Violation> {
    let read = |text: String| text.parse().map_err(|_| Violation::new(field, format!("{text:?} is not {expected}")));
    non_empty(text).map(read).transpose()
}
