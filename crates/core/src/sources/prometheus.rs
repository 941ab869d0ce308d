//! Prometheus, and the servers that share its API.

use serde_json::Value;

use super::{Provider, Question};
use crate::fields::{Findings, Quoting, Variables};

const PATH: &str = "/api/v1/query";

/// An instant query, in PromQL.
#[derive(Clone, Debug, PartialEq)]
pub struct Prometheus(pub String);

impl Prometheus {
    pub(crate) fn new(query: &str, variables: &Variables) -> Self {
        Self(variables.expand(query, Quoting::Query))
    }

    pub(crate) fn validate(path: &str, address: Option<&str>, query: &str, found: &mut Findings) {
        if address.is_some_and(|address| address.trim_end_matches('/').ends_with(PATH)) {
            found.add(format!("{path}.address"), format!("must leave off {PATH}, which is added"));
        }
        if found.expanded(&format!("{path}.query"), query).is_some_and(|query| query.trim().is_empty()) {
            found.add(format!("{path}.query"), "is required");
        }
    }
}

impl Provider for Prometheus {
    fn question(&self) -> Question<'_> {
        Question::Form { path: PATH, fields: vec![("query", &self.0)] }
    }

    fn read(&self, status: u16, body: &[u8]) -> Result<f64, String> {
        read_sample(status, body)
    }
}

fn read_sample(status: u16, body: &[u8]) -> Result<f64, String> {
    let answer: Value = serde_json::from_slice(body).unwrap_or_default();
    if let Some(error) = answer["error"].as_str() {
        return Err(format!("the query failed with status {status}: {error}"));
    }
    if status != 200 {
        return Err(format!("the query got status {status}"));
    }
    if let Some(cause) = incompleteness(&answer) {
        return Err(format!("the answer may be incomplete: {cause}"));
    }
    let result = &answer["data"]["result"];
    let sample = match answer["data"]["resultType"].as_str().filter(|_| answer["status"] == "success") {
        Some("scalar") => result,
        Some("vector") => match result.as_array().map(Vec::as_slice).unwrap_or_default() {
            [] => return Err("the query matched no series".to_owned()),
            [series] => &series["value"],
            several => return Err(format!("the query gave {} series; aggregate them to one", several.len())),
        },
        Some(_) => return Err("the query gave neither a scalar nor an instant vector".to_owned()),
        None => return Err("the answer is not that of the Prometheus API".to_owned()),
    };
    match sample[1].as_str().and_then(|text| text.parse::<f64>().ok()) {
        Some(value) if value.is_finite() => Ok(value),
        Some(value) => Err(format!("the query gave {value}")),
        None => Err("the query gave no number".to_owned()),
    }
}

/// A warning means that a store did not answer, or that samples were left out. An info is only advice
/// on the query, which some servers list among the warnings. VictoriaMetrics has a flag instead.
fn incompleteness(answer: &Value) -> Option<&str> {
    let warnings = answer["warnings"].as_array().into_iter().flatten();
    let mut texts = warnings.map(|warning| warning.as_str().unwrap_or("it has a warning"));
    let flag = (answer["isPartial"] == true).then_some("it is marked as partial");
    texts.find(|text| !text.starts_with("PromQL info")).or(flag)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn only_one_finite_number_is_a_sample() {
        let answer = |kind: &str, result| json!({"status": "success", "data": {"resultType": kind, "result": result}});
        let series = |value: &str| json!({"metric": {}, "value": [1.5, value]});
        for (status, body, expected) in [
            (200, answer("scalar", json!([1.5, "1e-3"])), Ok(0.001)),
            (200, answer("vector", json!([series("-2")])), Ok(-2.0)),
            (200, answer("vector", json!([])), Err("the query matched no series")),
            (200, answer("vector", json!([series("NaN")])), Err("the query gave NaN")),
            (200, answer("vector", json!([series("+Inf")])), Err("the query gave inf")),
            (200, answer("vector", json!([{"histogram": []}])), Err("the query gave no number")),
            (
                200,
                answer("vector", json!([series("0"), series("0")])),
                Err("the query gave 2 series; aggregate them to one"),
            ),
            (200, answer("matrix", json!([])), Err("the query gave neither a scalar nor an instant vector")),
            (200, json!("<html>"), Err("the answer is not that of the Prometheus API")),
            (
                400,
                json!({"status": "error", "error": "parse error"}),
                Err("the query failed with status 400: parse error"),
            ),
            (302, answer("scalar", json!([1.5, "0"])), Err("the query got status 302")),
        ] {
            assert_eq!(super::read_sample(status, body.to_string().as_bytes()), expected.map_err(String::from));
        }
    }

    #[test]
    fn an_answer_from_part_of_the_data_is_no_sample() {
        let advice = "PromQL info: metric might not be a counter";
        for (field, value, cause) in [
            ("warnings", json!(["store eu is unreachable"]), Some("store eu is unreachable")),
            ("warnings", json!([advice, "PromQL warning: bad bucket"]), Some("PromQL warning: bad bucket")),
            ("isPartial", json!(true), Some("it is marked as partial")),
            ("warnings", json!([advice]), None),
            ("warnings", json!([]), None),
            ("infos", json!([advice]), None),
            ("isPartial", json!(false), None),
        ] {
            let body = json!({"status": "success", "data": {"resultType": "scalar", "result": [1, "0"]}, field: value});
            let expected = cause.map_or(Ok(0.0), |cause| Err(format!("the answer may be incomplete: {cause}")));
            assert_eq!(super::read_sample(200, body.to_string().as_bytes()), expected);
        }
    }
}
