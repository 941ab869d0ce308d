//! Any service that answers with JSON. The spec's doc comments become the CRD's descriptions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json_path::JsonPath;

use super::{Body, Measure, Provider, Question, WINDOW_VARIABLES, Window, check_status, outside_quotes};
use crate::{
    clock::earlier,
    fields::{Period, Quoting, Variables, Violations, cel, defaults, limits::MAX_JSON_PATH},
};

/// Past these, a short path could take hours over an answer that is made for it.
const MAX_NESTING: i32 = 4;
const MAX_COMMAS: usize = 2;

/// Reads one number from the JSON that `address` answers with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a source such as {path: $.errorRate}")]
pub struct JsonSpec {
    /// A JSONPath (RFC 9535) that gives one number.
    #[schemars(length(max = MAX_JSON_PATH))]
    pub path: String,
    /// The default is GET, or POST with a body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// JSON to send, as text. It may use variables such as ${start}.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(pattern(cel::known_variables_and(&WINDOW_VARIABLES)))]
    pub body: Option<String>,
    /// The time from ${start} to ${end}. The default is 5m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Period>,
    /// How long ago ${end} is. The default is 0s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lag: Option<Period>,
}

defaults!(JsonSpec { window: Period = Period::from_secs(300), lag: Period = Period::from_secs(0) });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::EnumString, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Method {
    Get,
    Post,
    Put,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Json {
    pub method: Method,
    pub body: Option<String>,
    pub path: String,
}

impl JsonSpec {
    /// `found` has the window's variables.
    pub(crate) fn validate(&self, path: &str, found: &mut Violations) {
        if let Err(cause) = parse_path(&self.path) {
            found.add(format!("{path}.path"), cause);
        }
        found.at_least_a_second(&format!("{path}.window"), self.window);
        let field = format!("{path}.body");
        let Some(body) = self.body.as_ref().and_then(|body| found.expanded(&field, body)) else { return };
        if self.method == Some(Method::Get) {
            found.add(field, "needs the method POST or PUT");
        } else if let Err(error) = serde_json::from_str::<Value>(&body) {
            found.add(field, format!("is not JSON once its variables are filled in: {error}"));
        }
    }

    pub(crate) fn window_at(&self, time: Timestamp) -> Window {
        Window::ending(earlier(time, self.lag().get()), self.window().get())
    }

    pub(crate) fn query(&self, variables: &Variables) -> Json {
        Json {
            method: self.method.unwrap_or(if self.body.is_some() { Method::Post } else { Method::Get }),
            body: self.body.as_ref().map(|body| variables.expand(body, Quoting::Query)),
            path: self.path.clone(),
        }
    }
}

fn parse_path(path: &str) -> Result<JsonPath, String> {
    if path.len() > MAX_JSON_PATH {
        return Err(format!("is {} bytes long, and the limit is {MAX_JSON_PATH}", path.len()));
    }
    let bare = outside_quotes(path);
    let depths = bare.chars().scan(0, |depth, it| {
        *depth += i32::from("[(".contains(it)) - i32::from("])".contains(it));
        Some(*depth)
    });
    let count = |text: &str| bare.matches(text).count();
    if depths.max() > Some(MAX_NESTING) || count("$") > 1 || count("..") > 1 || count(",") > MAX_COMMAS {
        return Err(format!("may have one `$`, one `..`, {MAX_COMMAS} commas, and brackets {MAX_NESTING} deep"));
    }
    // The library panics on these.
    if [r"\u", r"\uD", r"\ud"].iter().any(|start| path.ends_with(start)) {
        return Err("ends in the middle of an escape".to_owned());
    }
    JsonPath::parse(path).map_err(|error| format!("is not a JSONPath such as $.data[0].value: {error}"))
}

impl Provider for Json {
    fn question(&self) -> Question<'_> {
        Question { method: self.method, path: None, body: self.body.as_deref().map(Body::Json) }
    }

    /// The cause never quotes a value, since the answer may hold what a plan's readers are not to see.
    fn read(&self, status: u16, body: &[u8]) -> Result<Measure, String> {
        let answer = serde_json::from_slice::<Value>(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body));
        // GraphQL gives status 200, and its errors beside whatever data it has.
        check_status(status, answer.as_ref().ok().and_then(|answer| answer["errors"][0]["message"].as_str()))?;
        let answer = answer.map_err(|_| "the answer is not JSON")?;
        let path = &self.path;
        let number = match parse_path(path)?.query(&answer).all()[..] {
            [] => return Err(format!("{path} matched nothing in the answer")),
            [Value::Number(number)] => number.as_f64(),
            [Value::String(text)] => text.parse().ok(),
            [Value::Bool(is_true)] => Some(f64::from(u8::from(*is_true))),
            [Value::Null] => return Err(format!("{path} matched null")),
            [Value::Array(_) | Value::Object(_)] => return Err(format!("{path} matched a list or an object")),
            ref several => return Err(format!("{path} matched {} values, and must match one", several.len())),
        };
        Measure::of_number(number.ok_or_else(|| format!("{path} matched text that is not a number"))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_finite_number_in_a_whole_answer_is_a_sample() {
        for (path, status, body, expected) in [
            ("$", 200, "0.5", Ok(0.5)),
            ("$.a", 200, "\u{feff}{\"a\": \"1e-3\"}", Ok(0.001)),
            ("$.ok", 200, r#"{"ok": true}"#, Ok(1.0)),
            ("$.errors", 200, r#"{"errors": 3}"#, Ok(3.0)),
            ("$[?@.name == 'a,$..'].n", 200, r#"[{"name": "a,$..", "n": 2}, {"name": "b", "n": 3}]"#, Ok(2.0)),
            ("$[?length(@.name) == 1].n", 200, r#"[{"name": "ab", "n": 2}, {"name": "b", "n": 3}]"#, Ok(3.0)),
            ("$.a", 200, "{}", Err("$.a matched nothing in the answer")),
            ("$.a", 200, r#"{"a": null}"#, Err("$.a matched null")),
            ("$.a", 200, r#"{"a": "hunter2"}"#, Err("$.a matched text that is not a number")),
            ("$.a", 200, r#"{"a": "NaN"}"#, Err("the query gave NaN")),
            ("$[*]", 200, "[1, 1]", Err("$[*] matched 2 values, and must match one")),
            ("$.a", 200, r#"{"a": 0"#, Err("the answer is not JSON")),
            ("$.a", 206, r#"{"a": 0}"#, Err("the query got status 206")),
            ("$.a", 200, r#"{"a": 0, "errors": [{"message": "late"}]}"#, Err("the query failed with status 200: late")),
        ] {
            let source = Json { method: Method::Get, body: None, path: path.to_owned() };
            let expected = expected.map(Measure::Number).map_err(String::from);
            assert_eq!(source.read(status, body.as_bytes()), expected, "{path} {body}");
        }
    }

    #[test]
    fn a_path_that_could_multiply_its_work_is_refused() {
        for path in ["$..*..*", "$[*,*][*,*][*,*]", "$[?count($[*]) > 1]", "$[?((((@.a))))]"] {
            assert!(parse_path(path).unwrap_err().starts_with("may have one `$`"), "{path}");
        }
        assert!(parse_path("{$.a}").unwrap_err().starts_with("is not a JSONPath"));
    }

    #[test]
    fn a_path_that_is_cut_short_anywhere_is_refused() {
        for path in [r#"$["\u00e9\uD7FF\ud7ff\uD83D\uDE00"]"#, r"$[?@.a == '\uD83D\ude00']"] {
            assert!(parse_path(path).is_ok(), "{path}");
            assert!((2..path.len()).all(|end| parse_path(&path[..end]).is_err()), "{path}");
        }
    }
}
