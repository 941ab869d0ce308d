//! One thing wrong with one field.

use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::limits::{MAX_NAMESPACE, MAX_PLAN_NAME, MAX_POLICY_NAME, MAX_SERVICE_NAME, MAX_WORKLOAD_NAME};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A path such as `spec.batches[1].to`. Empty for a fault of the file as a whole.
    pub field: String,
    pub cause: String,
    /// Known when the plan came as text.
    pub line: Option<u64>,
}

impl Violation {
    pub fn new(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { field: field.into(), cause: cause.into(), line: None }
    }

    /// All of them on one line.
    pub fn join(violations: &[Self]) -> String {
        let each: Vec<String> = violations.iter().map(Self::to_string).collect();
        each.join("; ")
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.cause)
    }
}

pub fn check_plan_name(field: &str, name: &str) -> Result<(), Violation> {
    check_name(field, name, MAX_PLAN_NAME, false)
}

/// Another object's name as a plan's, which is shorter and has no dots.
pub fn plan_name_for(name: &str) -> String {
    let short: String = name.replace('.', "-").chars().take(MAX_PLAN_NAME).collect();
    short.trim_end_matches('-').to_owned()
}

pub(crate) fn check_policy_name(field: &str, name: &str) -> Result<(), Violation> {
    check_name(field, name, MAX_POLICY_NAME, false)
}

pub fn check_namespace(field: &str, name: &str) -> Result<(), Violation> {
    check_name(field, name, MAX_NAMESPACE, false)
}

pub fn check_object_name(field: &str, name: &str) -> Result<(), Violation> {
    check_name(field, name, MAX_WORKLOAD_NAME, true)
}

pub fn check_service_name(field: &str, name: &str) -> Result<(), Violation> {
    check_name(field, name, MAX_SERVICE_NAME, false)
}

fn check_name(field: &str, name: &str, limit: usize, dots: bool) -> Result<(), Violation> {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_inner = |c: char| is_edge(c) || c == '-' || (dots && c == '.');
    check_length(field, name, limit)?;
    if name.is_empty() {
        return Err(Violation::new(field, "is required"));
    }
    if name.starts_with(is_edge) && name.ends_with(is_edge) && name.chars().all(is_inner) {
        return Ok(());
    }
    let inner = if dots { "dashes or dots" } else { "dashes" };
    Err(Violation::new(field, format!("{name:?} must be lower-case letters and digits, with {inner} only inside")))
}

/// Text that is shown to people: bounded, and with nothing that a terminal would act on.
pub fn check_text(field: &str, text: &str, limit: usize) -> Result<(), Violation> {
    check_length(field, text, limit)?;
    if text.contains(char::is_control) {
        return Err(Violation::new(field, "must be one line, without control characters"));
    }
    Ok(())
}

fn check_length(field: &str, text: &str, limit: usize) -> Result<(), Violation> {
    match text.chars().count() {
        length if length > limit => {
            Err(Violation::new(field, format!("is {length} characters long, and the limit is {limit}")))
        }
        _ => Ok(()),
    }
}

/// Reads typed data out of JSON, naming the field at fault by its path under `root`.
pub(crate) fn decode<T: DeserializeOwned>(root: &str, value: &Value) -> Result<T, Violation> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let parts = [root, path.trim_start_matches('.')];
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        Violation::new(parts.join("."), error.into_inner().to_string())
    })
}
