//! Today's chart takes every value that a release's did. Helm refuses any that the chart's schema does not name.

use serde_json::{Value, json};

use super::{Build, assert_kept, read_json, schema::breaks};

pub(super) const FILE: &str = "chart-values.json";

/// The schema of the values, with each reference replaced by what it refers to.
pub(super) fn describe(build: &Build) -> Value {
    let schema = read_json(build.chart.join("values.schema.json"));
    let mut whole = inlined(&schema, &schema);
    whole.as_object_mut().unwrap().retain(|keyword, _| !["$schema", "definitions"].contains(&keyword.as_str()));
    whole
}

fn inlined(part: &Value, root: &Value) -> Value {
    match (part["$ref"].as_str(), part) {
        (Some(reference), _) => inlined(root.pointer(reference.trim_start_matches('#')).unwrap(), root),
        (None, Value::Object(fields)) => fields.iter().map(|(name, it)| (name, inlined(it, root))).collect(),
        (None, other) => other.clone(),
    }
}

#[test]
fn no_released_value_is_gone_or_stricter() {
    let today = describe(&Build::today());
    assert_kept(FILE, |released| breaks("values", released, &today));
}

#[test]
fn what_counts_as_a_break() {
    let old = describe(&Build::today());
    for (parent, name, value, wanted) in [
        ("/properties", "added", json!({"type": "string"}), None),
        ("/properties/log", "type", json!(["string", "null"]), None),
        ("/properties/image/properties", "tag", Value::Null, Some("values.image.tag is gone")),
        ("/properties/image/properties/tag", "type", json!("string"), Some("values.image.tag: type was")),
        ("/properties/status/properties/replicas", "type", json!("string"), Some("values.status.replicas: type was")),
        ("/properties/hold", "enum", json!(["auto"]), Some("values.hold: enum was")),
        ("/properties/tls", "required", json!(["lifetime"]), Some("values.tls: required was")),
    ] {
        let mut new = old.clone();
        new.pointer_mut(parent).unwrap()[name] = value;
        super::assert_found(&breaks("values", &old, &new), wanted);
    }
}
