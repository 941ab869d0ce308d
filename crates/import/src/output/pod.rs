//! The parts of a container that a plan's pods take.

use tranche_core::checks::{EnvSource, EnvVar, FieldRef, KeyRef};

use crate::input::Field;

/// A list of variables. `value_of` gives the plan's form of a `value`, and `None` if it has none.
pub(crate) fn env(list: &Field, value_of: impl Fn(&Field) -> Option<String>) -> Option<Vec<EnvVar>> {
    let mut variables = Vec::new();
    for item in list.items() {
        let name = item.get("name").required()?.text()?.to_owned();
        let (value, from) = (item.get("value"), item.get("valueFrom"));
        if !from.has_content() {
            let value = if value.is_set() { Some(value_of(&value)?) } else { None };
            variables.push(EnvVar { name, value, value_from: None });
        } else if let Some(source) = env_source(&from) {
            value.lose_if_used("is left out, since the variable also has `valueFrom`");
            variables.push(EnvVar { name, value: None, value_from: Some(source) });
        } else {
            item.lose(format!("{name} is left out: only secretKeyRef, configMapKeyRef and fieldRef are supported"));
        }
    }
    Some(variables)
}

fn env_source(from: &Field) -> Option<EnvSource> {
    let source = EnvSource {
        secret_key_ref: key_ref(&from.get("secretKeyRef")),
        config_map_key_ref: key_ref(&from.get("configMapKeyRef")),
        field_ref: field_ref(&from.get("fieldRef")),
    };
    (source != EnvSource::default()).then_some(source)
}

fn key_ref(reference: &Field) -> Option<KeyRef> {
    let text = |key: &str| reference.get(key).required()?.text().map(str::to_owned);
    reference
        .is_set()
        .then(|| Some(KeyRef { name: text("name")?, key: text("key")?, optional: reference.get("optional").flag() }))?
}

fn field_ref(reference: &Field) -> Option<FieldRef> {
    let text = |key: &str| reference.get(key).text().map(str::to_owned);
    Some(FieldRef { field_path: text("fieldPath")?, api_version: text("apiVersion") })
}
