//! Parts for the CRD's rules, which check the plans that arrive by kubectl.

use serde_json::{Value, json};

pub(crate) fn rule(rule: impl Into<String>, message: impl Into<String>) -> Value {
    json!({"rule": rule.into(), "message": message.into()})
}

/// For an object whose name goes into labels and other names.
pub(crate) fn name_rule(limit: usize) -> Value {
    rule(
        format!("size(self.metadata.name) <= {limit} && !self.metadata.name.contains('.')"),
        format!("metadata.name must be at most {limit} characters, without dots"),
    )
}

pub(crate) fn field_rule(path: &str, expression: impl Into<String>, message: impl Into<String>) -> Value {
    let mut rule = rule(expression, message);
    rule["fieldPath"] = path.into();
    rule
}

/// The rules of an object that has only this one.
pub(crate) fn one_of(fields: &[&str]) -> Value {
    json!([exactly_one(fields)])
}

pub(crate) fn exactly_one(fields: &[&str]) -> Value {
    let tests: Vec<String> = fields.iter().map(|field| format!("has(self.{field})")).collect();
    rule(
        format!("[{}].exists_one(given, given)", tests.join(", ")),
        format!("needs exactly one of: {}", fields.join(", ")),
    )
}

/// Refuses an unknown variable. `variables.rs` has the same grammar.
pub(crate) fn known_variables() -> String {
    known_variables_and(&[])
}

/// For a field that has some variables of its own.
pub(crate) fn known_variables_and(own: &[&str]) -> String {
    let names = [&super::variables::NAMES[..], own].concat().join("|");
    format!(r"^([^$]|\$+[^${{]|\$\$+\{{|\$\{{([-a-z0-9.]+\.)?({names})\}})*\$*$")
}
