//! What `-o json` prints in each case of the session has every field that it had in a release, with the same type.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Build, Session, assert_found, assert_kept, fields, help};

pub(super) const FILE: &str = "output.json";

pub(super) fn describe(session: &Session) -> Value {
    session.cases.iter().filter_map(|(name, case)| Some((name, shape(case.printed.as_ref()?)))).collect()
}

/// The type at each path, as in `".gates[].pod": "null or object"`. A list's items share a path.
fn shape(document: &Value) -> Value {
    let mut types = BTreeMap::<String, BTreeSet<&str>>::new();
    let mut unread = vec![(String::new(), document)];
    while let Some((path, value)) = unread.pop() {
        unread.extend(fields(value).map(|(name, field)| (format!("{path}.{name}"), field)));
        unread.extend(super::items(value).map(|item| (format!("{path}[]"), item)));
        types.entry(if path.is_empty() { ".".to_owned() } else { path }).or_default().insert(match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        });
    }
    types.into_iter().map(|(path, names)| (path, Vec::from_iter(names).join(" or "))).collect()
}

fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (case, paths) in fields(old) {
        if new[case].is_null() {
            found.push(format!("{case:?} prints no JSON"));
            continue;
        }
        for (path, was) in fields(paths) {
            let was = was.as_str().unwrap();
            match new[case][path].as_str() {
                None => found.push(format!("{case:?}: {path} is gone")),
                // What had no value may gain one.
                Some(is)
                    if is == was
                        || was == "null"
                        || was.split(" or ").filter(|it| *it != "null").eq(is.split(" or ")) => {}
                Some(is) => found.push(format!("{case:?}: {path} was {was}, and is {is}")),
            }
        }
    }
    found
}

#[test]
fn no_released_field_is_gone_or_of_another_type() {
    let today = describe(Session::today());
    assert_kept(FILE, |released| breaks(released, &today));
}

#[test]
fn the_session_has_the_json_of_every_command_that_prints_any() {
    let cases = || Session::today().cases.values().filter(|case| case.printed.is_some());
    let commands = help::describe(&Build::today());
    let names = fields(&commands).filter_map(|(command, _)| command.strip_prefix("tranche "));
    let silent: BTreeSet<&str> = names.filter(|name| cases().all(|case| case.command != *name)).collect();
    // The schema follows the CRD, which has a guard of its own.
    assert_eq!(silent, ["check", "completion", "dashboard", "demo", "logs", "schema", "serve"].into());
}

#[test]
fn what_counts_as_a_break() {
    let old = json!({"name": "web", "paused": null, "gates": [{"user": "me"}, {"user": null}]});
    for (name, value, wanted) in [
        ("added", json!(1), None),
        ("name", json!("other"), None),
        ("paused", json!({"user": "me"}), None),
        ("gates", json!([{"user": "me", "added": 1}]), None),
        ("name", json!(7), Some(r#""status": .name was string, and is number"#)),
        ("name", Value::Null, Some(r#""status": .name was string, and is null"#)),
        ("gates", json!([{"by": "me"}]), Some(r#""status": .gates[].user is gone"#)),
        ("gates", json!([{"user": null}]), Some(r#""status": .gates[].user was null or string, and is null"#)),
        ("gates", json!([{"user": "me"}, {"user": 7}]), Some(r#""status": .gates[].user was null or string"#)),
    ] {
        let mut new = old.clone();
        new[name] = value;
        assert_found(&breaks(&json!({"status": shape(&old)}), &json!({"status": shape(&new)})), wanted);
    }
    assert_found(&breaks(&json!({"status": shape(&old)}), &json!({})), Some(r#""status" prints no JSON"#));
}
