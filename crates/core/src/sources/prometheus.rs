//! Prometheus, and the servers that share its API.

use serde_json::Value;

use super::{Body, Measure, Method, Provider, Question, check_status};
use crate::{
    fields::{Quoting, Variables, Violations},
    json::items,
};

const PATH: &str = "/api/v1/query";

/// An instant query, in PromQL.
#[derive(Clone, Debug, PartialEq)]
pub struct Prometheus(pub String);

impl Prometheus {
    pub(crate) fn new(query: &str, variables: &Variables) -> Self {
        Self(variables.expand(query, Quoting::Query))
    }

    pub(crate) fn validate_address(path: &str, address: Option<&str>, found: &mut Violations) {
        check_base(path, address, PATH, found);
    }
}

/// `added` is what goes after the address.
pub(super) fn check_base(path: &str, address: Option<&str>, added: &str, found: &mut Violations) {
    if address.is_some_and(|address| address.trim_end_matches('/').ends_with(added)) {
        found.add(format!("{path}.address"), format!("must leave off {added}, which is added"));
    }
}

impl Provider for Prometheus {
    fn question(&self) -> Question<'_> {
        instant_query(vec![("query", self.0.clone())])
    }

    fn read(&self, status: u16, body: &[u8]) -> Result<Measure, String> {
        read_sample(status, body).map(Measure::Number)
    }
}

pub(super) fn instant_query<'a>(fields: Vec<(&'static str, String)>) -> Question<'a> {
    Question { method: Method::Post, path: Some(PATH), body: Some(Body::Form(fields)) }
}

/// The `data` of an answer that is whole.
pub(super) fn data_in(status: u16, body: &[u8]) -> Result<Value, String> {
    let mut answer: Value = serde_json::from_slice(body).unwrap_or_default();
    check_status(status, answer["error"].as_str())?;
    if let Some(cause) = incompleteness(&answer) {
        return Err(format!("the answer may be incomplete: {cause}"));
    }
    if answer["status"] != "success" || !answer["data"]["resultType"].is_string() {
        return Err("the answer is not that of the Prometheus API".to_owned());
    }
    Ok(answer["data"].take())
}

/// Of a pair of a time and a value.
pub(super) fn number_in(sample: &Value) -> Result<f64, String> {
    match sample[1].as_str().and_then(|text| text.parse::<f64>().ok()) {
        Some(value) => Measure::of_number(value).map(|_| value),
        None => Err("the query gave no number".to_owned()),
    }
}

fn read_sample(status: u16, body: &[u8]) -> Result<f64, String> {
    let data = data_in(status, body)?;
    match (data["resultType"].as_str(), data["result"].as_array().map(Vec::as_slice).unwrap_or_default()) {
        (Some("scalar"), _) => number_in(&data["result"]),
        (Some("vector"), []) => Err("the query matched no series".to_owned()),
        (Some("vector"), [series]) => number_in(&series["value"]),
        (Some("vector"), several) => Err(format!("the query gave {} series; aggregate them to one", several.len())),
        _ => Err("the query gave neither a scalar nor an instant vector".to_owned()),
    }
}

/// A warning means that a store did not answer, or that samples were left out. An info is only advice
/// on the query, which some servers list among the warnings. VictoriaMetrics has a flag instead.
fn incompleteness(answer: &Value) -> Option<&str> {
    let warnings = items(&answer["warnings"]);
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
