//! Fuzz targets. Each takes any bytes, and panics if a parser mishandles them.
//!
//! `scripts/fuzz` drives them with libFuzzer, and `cargo test` with a few seeded mutations.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a target reports a fault by panicking")]

use serde_json::{Value, json};
use tranche_core::{
    fields::{Amount, Count, Period},
    manifest,
    plan::Plan,
};
use tranche_import::{File, Options};

/// Says whether the parser accepted the input.
pub type Target = fn(&[u8]) -> bool;

/// Each has a directory of that name under `seeds`.
pub const TARGETS: [(&str, Target); 5] =
    [("plan", plan), ("duration", duration), ("amount", amount), ("variables", variables), ("import", import)];

/// A plan that is accepted can be stored, and so can a rollout's copy of it. A refusal has a cause.
fn plan(bytes: &[u8]) -> bool {
    let Ok(text) = manifest::text_of(bytes) else { return false };
    let plans = match manifest::parse(&text) {
        Ok(plans) => plans,
        Err(violations) => {
            assert!(!violations.is_empty() && violations.iter().all(|violation| !violation.cause.is_empty()));
            return false;
        }
    };
    for plan in plans.iter().map(|named| &named.plan) {
        assert_eq!(Plan::from_json(&json!(plan.spec())).as_ref(), Ok(plan));
        for size in [0, 1, 10, 1_000_000].into_iter().filter(|size| plan.misfit(*size).is_none()) {
            let copy = plan.for_rollout(size, |_| false).unwrap();
            assert_eq!(Plan::from_json(&json!(copy.spec())).unwrap().spec(), copy.spec());
            let totals: Vec<u32> = copy.members.lead().goals(size, true).iter().map(|goal| goal.new).collect();
            assert!(totals.is_sorted() && totals.last() == Some(&size), "{totals:?}");
        }
    }
    true
}

fn duration(bytes: &[u8]) -> bool {
    let Ok(period) = String::from_utf8_lossy(bytes).parse::<Period>() else { return false };
    assert_eq!(period.to_string().parse(), Ok(period));
    assert!(period.get().as_secs() <= 30 * 24 * 3600);
    // The CRD's limit on a duration's length.
    assert!(period.to_string().len() <= 32);
    true
}

fn amount(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let Ok(amount) = text.parse::<Amount>() else {
        assert!(text.parse::<Count>().is_err());
        return false;
    };
    assert_eq!(amount.to_string().trim_start_matches('0'), text.trim_start_matches('0'));
    assert_eq!(serde_json::from_value::<Amount>(json!(amount)).unwrap(), amount);
    assert!(matches!(amount, Amount::Count(..=1_000_000)) || amount.of(u32::MAX / 2) <= u32::MAX / 2);
    true
}

/// A plan takes a text exactly when each `${` in it is escaped, or begins a known variable.
fn variables(bytes: &[u8]) -> bool {
    const KNOWN: [&str; 6] = ["namespace}", "workload}", "rollout}", "newHash}", "stableHash}", "newPods}"];
    let text = String::from_utf8_lossy(bytes);
    let is_sound = text
        .match_indices("${")
        .all(|(at, _)| text[..at].ends_with('$') || KNOWN.iter().any(|name| text[at + 2..].starts_with(name)));
    let gate = json!({"pod": {"env": [{"name": "TEXT", "value": text}]}});
    let read = Plan::from_json(&json!({"workload": {"name": "web"}, "before": [gate]}));
    assert_eq!(read.is_ok(), is_sound, "{read:?}");
    is_sound
}

/// What is imported reads back the same from either form of output, and each plan made is valid.
fn import(bytes: &[u8]) -> bool {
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
