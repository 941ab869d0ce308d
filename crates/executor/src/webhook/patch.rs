//! Operations of a JSON Patch.

use serde_json::{Value, json};

pub(super) fn add(path: &str, value: Value) -> Value {
    json!({"op": "add", "path": path, "value": value})
}

pub(super) fn remove(path: &str) -> Value {
    json!({"op": "remove", "path": path})
}
