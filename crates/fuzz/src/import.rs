//! Other tools' manifests.

use serde_json::{Value, json};
use tranche_core::manifest;
use tranche_import::{File, Options};

/// What is imported reads back the same from either form of output, and each plan made is valid.
pub(crate) fn import(bytes: &[u8]) -> bool {
    let files = [File { name: "fuzz.yaml".to_owned(), bytes: bytes.to_vec() }];
    let imported = match tranche_import::import(&files, &Options { allow_lossy: true, ..Options::default() }) {
        Ok(imported) => imported,
        Err(refusal) => {
            assert!(!refusal.problems.is_empty());
            return false;
        }
    };
    let options = serde_saphyr::options! { budget: None };
    let from_yaml: Vec<Value> = serde_saphyr::from_multiple_with_options(&imported.to_yaml(), options).unwrap();
    let from_json: Value = serde_json::from_str(&imported.to_json()).unwrap();
    assert!(is_same(&json!(from_yaml), &json!(imported.objects)), "{}", imported.to_yaml());
    assert!(is_same(&from_json["items"], &json!(imported.objects)));
    let is_passed_through = String::from_utf8_lossy(bytes).contains("RolloutPlan");
    for plan in imported.objects.iter().filter(|object| object["kind"] == "RolloutPlan" && !is_passed_through) {
        manifest::parse(&plan.to_string()).unwrap();
    }
    true
}

/// Parsers may differ in the last digit of a fraction.
fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| is_same(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.keys().eq(right.keys()) && left.values().zip(right.values()).all(|(left, right)| is_same(left, right))
        }
        _ => match left.as_f64().filter(|_| left.is_f64()).zip(right.as_f64()) {
            Some((left, right)) => (left - right).abs() <= left.abs() * 1e-14 + f64::MIN_POSITIVE,
            None => left == right,
        },
    }
}
