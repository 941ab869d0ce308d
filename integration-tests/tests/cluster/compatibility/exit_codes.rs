//! Each case of the session ends with the exit code that it had in a release.

use serde_json::{Value, json};

use super::{Session, assert_found, assert_kept, fields};

pub(super) const FILE: &str = "exit-codes.json";

pub(super) fn describe(session: &Session) -> Value {
    session.cases.iter().filter_map(|(name, case)| Some((name, case.code?))).collect()
}

fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let changed = fields(old).filter(|(case, was)| new[case] != **was);
    changed
        .map(|(case, was)| match &new[case] {
            Value::Null => format!("the session has no case {case:?}"),
            is => format!("{case:?} exited {was}, and exits {is}"),
        })
        .collect()
}

#[test]
fn no_released_exit_code_has_changed() {
    let today = describe(Session::today());
    assert_kept(FILE, |released| breaks(released, &today));
}

#[test]
fn what_counts_as_a_break() {
    for (new, wanted) in [
        (json!({"wait": 3, "added": 1}), None),
        (json!({"wait": 1}), Some(r#""wait" exited 3, and exits 1"#)),
        (json!({"renamed": 3}), Some(r#"the session has no case "wait""#)),
    ] {
        assert_found(&breaks(&json!({"wait": 3}), &new), wanted);
    }
}
