//! Datadog's scalar queries. The spec's doc comments become the CRD's descriptions.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Body, Measure, Method, Provider, Question, Window, check_status, prometheus::check_base};
use crate::{
    clock::earlier,
    fields::{Period, Quoting, Variables, Violations, cel, defaults, limits::MAX_DATADOG_QUERIES},
    json::items,
    requests::SecretSource,
};

const PATH: &str = "/api/v2/query/scalar";

/// Reads one number from Datadog. `address` is the site's API, such as https://api.datadoghq.com.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "queries, an apiKeyFrom and an applicationKeyFrom")]
pub struct DatadogSpec {
    /// The API key.
    pub api_key_from: SecretSource,
    /// The application key.
    pub application_key_from: SecretSource,
    /// Metric queries by name. They may use variables such as ${newHash}.
    #[schemars(extend("additionalProperties" = {"type": "string", "pattern": cel::known_variables()}))]
    pub queries: BTreeMap<String, String>,
    /// What to make of them, such as errors / hits. One query needs none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<String>,
    /// How a query's points become one. The default is avg.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aggregator: Option<Aggregator>,
    /// How much time a reading covers. The default is 5m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Period>,
    /// How long ago that time ends, since the newest points are incomplete. The default is 1m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lag: Option<Period>,
}

defaults!(DatadogSpec {
    aggregator: Aggregator = Aggregator::Avg,
    window: Period = Period::from_secs(300),
    lag: Period = Period::from_secs(60),
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::EnumString, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Aggregator {
    Avg,
    Min,
    Max,
    Sum,
    Last,
    Percentile,
    Mean,
    L2norm,
    Area,
}

/// The request's body.
#[derive(Clone, Debug, PartialEq)]
pub struct Datadog(pub String);

impl DatadogSpec {
    /// `path` is that of the metric.
    pub(crate) fn validate(&self, path: &str, address: Option<&str>, found: &mut Violations) {
        check_base(path, address, PATH, found);
        let path = format!("{path}.datadog");
        self.api_key_from.validate(&format!("{path}.apiKeyFrom"), found);
        self.application_key_from.validate(&format!("{path}.applicationKeyFrom"), found);
        found.at_least_a_second(&format!("{path}.window"), self.window);
        match self.queries.len() {
            1 => {}
            2..=MAX_DATADOG_QUERIES if self.formula.as_ref().is_some_and(|formula| !formula.trim().is_empty()) => {}
            2..=MAX_DATADOG_QUERIES => found.add(format!("{path}.formula"), "is required with several queries"),
            count => found.add(format!("{path}.queries"), format!("has {count}, and needs 1 to {MAX_DATADOG_QUERIES}")),
        }
        for (name, query) in &self.queries {
            let field = format!("{path}.queries.{name}");
            if query.contains("newPods}") {
                found.add(field, "Datadog has no regular expressions; use kube_replica_set:${workload}-${newHash}");
            } else {
                found.query(&field, query);
            }
        }
    }

    pub(crate) fn keys(&self) -> Vec<(&'static str, &SecretSource)> {
        vec![("DD-API-KEY", &self.api_key_from), ("DD-APPLICATION-KEY", &self.application_key_from)]
    }

    /// What it asks, for people.
    pub(crate) fn describe(&self, variables: &Variables) -> String {
        let queries = self.queries.iter().map(|(name, it)| format!("{name} = {}", variables.expand(it, Quoting::Text)));
        Vec::from_iter(self.formula.clone().into_iter().chain(queries)).join("; ")
    }

    pub(crate) fn query(&self, variables: &Variables, time: Timestamp) -> Datadog {
        let Window { start, end } = Window::ending(earlier(time, self.lag().get()), self.window().get());
        let query = |(name, query): (&String, &String)| {
            let query = variables.expand(query, Quoting::Text);
            json!({"data_source": "metrics", "name": name, "query": query.trim(), "aggregator": self.aggregator()})
        };
        let attributes = json!({
            "from": start.as_millisecond(),
            "to": end.as_millisecond(),
            "queries": Value::from_iter(self.queries.iter().map(query)),
            "formulas": [{"formula": self.formula.as_ref().or(self.queries.keys().next())}],
        });
        Datadog(json!({"data": {"type": "scalar_request", "attributes": attributes}}).to_string())
    }
}

impl Provider for Datadog {
    fn question(&self) -> Question<'_> {
        Question { method: Method::Post, path: Some(PATH), body: Some(Body::Json(&self.0)) }
    }

    fn read(&self, status: u16, body: &[u8]) -> Result<Measure, String> {
        let answer: Value = serde_json::from_slice(body).unwrap_or_default();
        // It is a text beside the data, and a list where the request was refused.
        let error = match &answer["errors"] {
            Value::Array(errors) => {
                errors.first().map(|it| it.as_str().or(it["detail"].as_str()).unwrap_or("an error"))
            }
            other => other.as_str().filter(|text| !text.is_empty()),
        };
        check_status(status, error)?;
        let columns =
            answer["data"]["attributes"]["columns"].as_array().ok_or("the answer is not that of Datadog's API")?;
        let numbers = columns.iter().filter(|column| column["type"] != "group");
        match Vec::from_iter(numbers.flat_map(|column| items(&column["values"])))[..] {
            [] | [Value::Null] => Err("the query matched no points".to_owned()),
            [value] => Measure::of_number(value.as_f64().ok_or("the query gave no number")?),
            ref several => Err(format!("the query gave {} values; leave out its `by`", several.len())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_number_in_an_answer_with_no_error_is_a_sample() {
        let answer = |values: Value, errors: Value| {
            let columns = json!([{"type": "group", "values": [["prod"]]}, {"type": "number", "values": values}]);
            json!({"data": {"type": "scalar_response", "attributes": {"columns": columns}}, "errors": errors})
        };
        for (status, body, expected) in [
            (200, answer(json!([0.25]), Value::Null), Ok(0.25)),
            (200, answer(json!([0]), json!("")), Ok(0.0)),
            (200, answer(json!([null]), Value::Null), Err("the query matched no points")),
            (200, json!({"data": {"attributes": {"columns": []}}}), Err("the query matched no points")),
            (200, answer(json!([0, null]), Value::Null), Err("the query gave 2 values; leave out its `by`")),
            (200, answer(json!([0]), json!("b timed out")), Err("the query failed with status 200: b timed out")),
            (403, json!({"errors": ["Forbidden"]}), Err("the query failed with status 403: Forbidden")),
            (502, json!("<html>"), Err("the query got status 502")),
            (200, json!({}), Err("the answer is not that of Datadog's API")),
        ] {
            let expected = expected.map(Measure::Number).map_err(String::from);
            assert_eq!(Datadog(String::new()).read(status, body.to_string().as_bytes()), expected, "{body}");
        }
    }
}
