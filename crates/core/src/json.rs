//! Reading Kubernetes objects as JSON.

use serde_json::Value;

/// None, for anything but an array.
pub fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map(|items| items.iter()).unwrap_or_default()
}
