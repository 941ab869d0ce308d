//! Today's programs have every command, flag and argument that a release's had, and require no more.

use serde_json::{Value, json};

use super::{Build, assert_found, assert_kept, fields, help, items};

pub(super) const FILE: &str = "commands.json";

fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (command, arguments) in fields(old) {
        if new[command].is_null() {
            found.push(format!("`{command}` is gone"));
            continue;
        }
        for (name, was) in fields(arguments) {
            found.extend(changes(was, &new[command][name]).iter().map(|it| format!("`{command}` {name} {it}")));
        }
        let demanded =
            fields(&new[command]).filter(|(name, is)| is["required"] == true && arguments[name]["required"] != true);
        found.extend(demanded.map(|(name, _)| format!("`{command}` {name} is newly required")));
    }
    found
}

fn changes(was: &Value, is: &Value) -> Vec<String> {
    if is.is_null() {
        return vec!["is gone".to_owned()];
    }
    let changed = ["short", "env", "default"].into_iter().filter(|key| !was[key].is_null() && was[key] != is[key]);
    let mut found: Vec<String> =
        changed.map(|key| format!("had the {key} {}, and has {}", was[key], is[key])).collect();
    // A value's name is only for people to read.
    let takes = |argument: &Value| match argument["value"].as_str() {
        None => "no value",
        Some(name) if name.ends_with("...") => "several values",
        Some(_) => "one value",
    };
    if takes(was) != takes(is) && (takes(was), takes(is)) != ("one value", "several values") {
        found.push(format!("took {}, and takes {}", takes(was), takes(is)));
    }
    let has_every_choice =
        was["choices"].is_array() && items(&was["choices"]).all(|it| items(&is["choices"]).any(|kept| kept == it));
    if is["choices"].is_array() && !has_every_choice {
        let before = if was["choices"].is_array() { was["choices"].to_string() } else { "anything".to_owned() };
        found.push(format!("took {before}, and takes only {}", is["choices"]));
    }
    found
}

#[test]
fn no_released_command_or_argument_is_gone_or_changed() {
    let today = help::describe(&Build::today());
    assert_kept(FILE, |released| breaks(released, &today));
}

#[test]
fn what_counts_as_a_break() {
    let old = json!({"app": {
        "#1": {"required": true, "value": "<FILE>..."},
        "--out": {"required": false, "short": "-o", "value": "<AS>", "env": "OUT", "default": "a", "choices": ["a", "b"]},
        "--wait": {"required": false},
    }});
    for (parent, name, value, wanted) in [
        ("", "app more", json!({"#1": {"required": true}}), None),
        ("/app", "--more", json!({"required": false}), None),
        ("/app/#1", "required", json!(false), None),
        ("/app/--wait", "short", json!("-w"), None),
        ("/app/--out", "value", json!("<FORMAT>"), None),
        ("/app/--out", "choices", json!(["a", "b", "c"]), None),
        ("", "app", Value::Null, Some("`app` is gone")),
        ("/app", "--wait", Value::Null, Some("`app` --wait is gone")),
        ("/app", "#2", json!({"required": true}), Some("`app` #2 is newly required")),
        ("/app/--out", "required", json!(true), Some("`app` --out is newly required")),
        ("/app/--out", "short", Value::Null, Some("`app` --out had the short")),
        ("/app/--out", "env", json!("FORMAT"), Some("`app` --out had the env")),
        ("/app/--out", "default", json!("b"), Some("`app` --out had the default")),
        ("/app/--out", "choices", json!(["a", "c"]), Some(r#"`app` --out took ["a","b"]"#)),
        ("/app/#1", "choices", json!(["a"]), Some("`app` #1 took anything")),
        ("/app/#1", "value", json!("<FILE>"), Some("`app` #1 took several values")),
        ("/app/--wait", "value", json!("<FOR>"), Some("`app` --wait took no value")),
    ] {
        let mut new = old.clone();
        new.pointer_mut(parent).unwrap()[name] = value;
        assert_found(&breaks(&old, &new), wanted);
    }
}
