//! Plan files.

mod mistakes;
mod policies;
mod rendered;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

pub use self::{
    rendered::{MAX_RENDERED_BYTES, Rendered, Shape},
    tree::read_yaml,
};
use crate::{
    fields::{Violation, check_namespace, check_plan_name, decode},
    plan::Plan,
};

/// The largest file, in bytes.
pub const MAX_BYTES: usize = 256 * 1024;
/// The most plans in one file or request.
pub const MAX_PLANS: usize = 100;

const API_GROUP: &str = "tranche.dev";
pub const API_VERSION: &str = "tranche.dev/v1";
pub const PLAN_KIND: &str = "RolloutPlan";
const POLICY_KIND: &str = "ClusterRolloutPolicy";

/// A valid plan with its name.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedPlan {
    pub name: String,
    pub namespace: Option<String>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub plan: Plan,
}

/// The text of a plan file, unless it is too large.
pub fn text_of(bytes: &[u8]) -> Result<String, Violation> {
    check_size(bytes.len())?;
    decode_text(bytes)
}

/// Decodes a file as editors save it: UTF-8, or UTF-16 with a byte order mark, as PowerShell writes.
pub fn decode_text(bytes: &[u8]) -> Result<String, Violation> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text: Option<String> = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect();
        text.filter(|_| odd.is_empty()).ok_or_else(|| Violation::new("", "the file is not valid UTF-16"))
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
            let breaks = bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count();
            Violation { line: Some(breaks as u64 + 1), ..Violation::new("", "the file is not UTF-8; save it as that") }
        }),
    }
}

/// Reads every plan in a YAML or JSON file, or says all that is wrong with them.
pub fn parse(text: &str) -> Result<Vec<NamedPlan>, Vec<Violation>> {
    check_size(text.len()).map_err(|violation| vec![violation])?;
    let documents = tree::parse(text.trim_start_matches('\u{feff}'))?;
    Some(read_plans(&documents, |_| false)?).filter(|plans| !plans.is_empty()).ok_or_else(no_plan)
}

fn no_plan() -> Vec<Violation> {
    vec![Violation::new("", format!("the file has no {PLAN_KIND}"))]
}

/// Places the faults of one of a document's [`objects`].
fn located(document: &tree::Document, prefix: &str, found: Vec<Violation>) -> Vec<Violation> {
    let locate = |violation: Violation| {
        let field = format!("{prefix}{}", violation.field).trim_end_matches('.').to_owned();
        document.locate(Violation { field, ..violation })
    };
    found.into_iter().map(locate).collect()
}

fn read_plans(documents: &[tree::Document], is_skipped: fn(&Value) -> bool) -> Result<Vec<NamedPlan>, Vec<Violation>> {
    let whole_file = |cause: String| vec![Violation::new("", cause)];
    let mut plans: Vec<NamedPlan> = Vec::new();
    let mut violations = Vec::new();
    for document in documents {
        for (prefix, object) in objects(&document.value).into_iter().filter(|(_, object)| !is_skipped(object)) {
            match read(object).and_then(|plan| unless_repeated(plan, &plans)) {
                Ok(plan) => plans.push(plan),
                Err(found) => violations.extend(located(document, &prefix, found)),
            }
            if plans.len() > MAX_PLANS {
                return Err(whole_file(format!("the file has more than the limit of {MAX_PLANS} plans")));
            }
        }
    }
    violations.sort_by_key(|violation| violation.line);
    if violations.is_empty() { Ok(plans) } else { Err(violations) }
}

fn check_size(bytes: usize) -> Result<(), Violation> {
    if bytes > MAX_BYTES {
        return Err(Violation::new("", format!("the file is larger than the limit of {} KiB", MAX_BYTES / 1024)));
    }
    Ok(())
}

/// The document itself, or the items of a list such as `kubectl get` prints, each with its path.
fn objects(document: &Value) -> Vec<(String, &Value)> {
    let is_list = matches!(document["kind"].as_str(), Some("List" | "RolloutPlanList"));
    match document["items"].as_array().filter(|_| is_list) {
        Some(items) => items.iter().enumerate().map(|(index, item)| (format!("items[{index}]."), item)).collect(),
        None => vec![(String::new(), document)],
    }
}

fn unless_repeated(plan: NamedPlan, earlier: &[NamedPlan]) -> Result<NamedPlan, Vec<Violation>> {
    if earlier.iter().any(|other| other.name == plan.name && other.namespace == plan.namespace) {
        return Err(vec![Violation::new("metadata.name", format!("{} is in the file twice", plan.name))]);
    }
    Ok(plan)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Object {
    #[serde(rename = "apiVersion")]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    metadata: Metadata,
    spec: Value,
    #[serde(default, rename = "status")]
    _status: IgnoredAny,
}

#[derive(Deserialize)]
#[serde(expecting = "metadata such as {name: web}")]
struct Metadata {
    name: String,
    namespace: Option<String>,
    labels: Option<BTreeMap<String, String>>,
    annotations: Option<BTreeMap<String, String>>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

/// What an exported object has, and the server sets again.
const SERVER_METADATA: [&str; 5] = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"];

fn read(object: &Value) -> Result<NamedPlan, Vec<Violation>> {
    for (field, expected) in [("kind", PLAN_KIND), ("apiVersion", API_VERSION)] {
        let cause = match &object[field] {
            Value::String(given) if given == expected => continue,
            Value::Null => format!("is missing, and must be {expected}"),
            given if field == "kind" => {
                format!("is {given}, and only {PLAN_KIND} is read here; apply the rest with kubectl")
            }
            given => format!("is {given}, and must be {expected}"),
        };
        return Err(vec![Violation::new(field, cause)]);
    }
    let Object { metadata, spec, .. } = decode("", object).map_err(|violation| vec![violation])?;
    let unknown = metadata.others.keys().filter(|key| !SERVER_METADATA.contains(&key.as_str()));
    let mut violations: Vec<Violation> = unknown
        .map(|key| {
            let cause = format!("unknown field `{key}`, expected one of `name`, `namespace`, `labels`, `annotations`");
            Violation::new(format!("metadata.{key}"), cause)
        })
        .collect();
    violations.extend(check_plan_name("metadata.name", &metadata.name).err());
    let namespace = metadata.namespace.filter(|namespace| !namespace.is_empty());
    violations.extend(namespace.iter().filter_map(|name| check_namespace("metadata.namespace", name).err()));
    match mistakes::read_plan(&spec) {
        Ok(plan) if violations.is_empty() => Ok(NamedPlan {
            name: metadata.name,
            namespace,
            labels: metadata.labels.unwrap_or_default(),
            annotations: metadata.annotations.unwrap_or_default(),
            plan,
        }),
        result => Err(violations.into_iter().chain(result.err().unwrap_or_default()).collect()),
    }
}
