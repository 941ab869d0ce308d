//! Where a pod template names ConfigMaps and Secrets, and having it name copies in their place.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// On a template that names copies, and so on its pods: which copy stands for which ConfigMap.
pub const COPIES_ANNOTATION: &str = "tranche.dev/config-copies";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, strum::Display,
)]
pub enum ConfigKind {
    ConfigMap,
    Secret,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConfigRef {
    pub kind: ConfigKind,
    pub name: String,
}

impl ConfigRef {
    pub fn config_map(name: &str) -> Self {
        Self { kind: ConfigKind::ConfigMap, name: name.to_owned() }
    }
}

impl fmt::Display for ConfigRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

/// What a template refers to, and whether its pods cannot start without each.
pub type Needs = BTreeMap<ConfigRef, bool>;

/// The names of copies, by those of the ConfigMaps that they stand for.
pub type Copies = BTreeMap<String, String>;

/// One place in a template.
struct Mention {
    object: ConfigRef,
    is_required: bool,
    /// A JSON pointer to the name.
    pointer: String,
}

fn mentions(template: &Value) -> Vec<Mention> {
    use ConfigKind::{ConfigMap, Secret};
    let items = |list: String| {
        let count = template.pointer(&list).and_then(Value::as_array).map_or(0, Vec::len);
        (0..count).map(move |index| format!("{list}/{index}"))
    };
    let mut found = Vec::new();
    let mut look = |kind: ConfigKind, place: String, field: &str| {
        let Some(reference) = template.pointer(&place) else { return };
        found.extend(reference[field].as_str().map(|name| Mention {
            object: ConfigRef { kind, name: name.to_owned() },
            is_required: reference["optional"] != true,
            pointer: format!("{place}/{field}"),
        }));
    };
    for container in ["/spec/initContainers", "/spec/containers"].map(String::from).into_iter().flat_map(items) {
        for variable in items(format!("{container}/env")) {
            look(ConfigMap, format!("{variable}/valueFrom/configMapKeyRef"), "name");
            look(Secret, format!("{variable}/valueFrom/secretKeyRef"), "name");
        }
        for source in items(format!("{container}/envFrom")) {
            look(ConfigMap, format!("{source}/configMapRef"), "name");
            look(Secret, format!("{source}/secretRef"), "name");
        }
    }
    for volume in items("/spec/volumes".to_owned()) {
        look(ConfigMap, format!("{volume}/configMap"), "name");
        look(Secret, format!("{volume}/secret"), "secretName");
        for source in items(format!("{volume}/projected/sources")) {
            look(ConfigMap, format!("{source}/configMap"), "name");
            look(Secret, format!("{source}/secret"), "name");
        }
    }
    found
}

pub(super) fn needs_of(template: &Value) -> Needs {
    let mut needs = Needs::new();
    for Mention { object, is_required, .. } in mentions(template) {
        *needs.entry(object).or_default() |= is_required;
    }
    needs
}

/// Reads the value of [`COPIES_ANNOTATION`].
pub fn parse_copies(annotation: &str) -> Copies {
    let pairs = annotation.split(',').filter_map(|pair| pair.split_once('='));
    pairs.map(|(original, copy)| (original.to_owned(), copy.to_owned())).collect()
}

fn declared(template: &Value) -> Copies {
    template["metadata"]["annotations"][COPIES_ANNOTATION].as_str().map(parse_copies).unwrap_or_default()
}

/// The copies that a template names. Applying a manifest puts an original back and leaves the annotation, and that
/// copy's name is then empty here.
pub fn copies_in(template: &Value) -> Copies {
    let mut copies = declared(template);
    if !copies.is_empty() {
        let needs = needs_of(template);
        let is_back = |original: &str| needs.contains_key(&ConfigRef::config_map(original));
        let is_named = |copy: &str| needs.contains_key(&ConfigRef::config_map(copy));
        copies
            .iter_mut()
            .filter(|(original, copy)| is_back(original) || !is_named(copy))
            .for_each(|(_, it)| it.clear());
    }
    copies
}

/// Has a template name these copies, and the originals of any others that it named.
pub fn point(template: &mut Value, copies: &Copies) {
    let before = declared(template);
    if before.is_empty() && copies.is_empty() {
        return;
    }
    let mut named = Copies::new();
    for Mention { object, pointer, .. } in mentions(template) {
        let Some(name) = template.pointer_mut(&pointer).filter(|_| object.kind == ConfigKind::ConfigMap) else {
            continue;
        };
        let original = before.iter().find(|(_, copy)| **copy == object.name).map_or(&object.name, |(name, _)| name);
        *name = copies.get(original).unwrap_or(original).as_str().into();
        named.extend(copies.get(original).map(|copy| (original.clone(), copy.clone())));
    }
    let pairs = Vec::from_iter(named.iter().map(|(original, copy)| format!("{original}={copy}")));
    annotate(template, COPIES_ANNOTATION, Some(pairs.join(",")).filter(|pairs| !pairs.is_empty()));
}

/// `None` removes the annotation. The API server leaves out a map that is empty, so this does too.
pub(super) fn annotate(template: &mut Value, name: &str, value: Option<String>) {
    if let Some(value) = value {
        template["metadata"]["annotations"][name] = value.into();
    } else if let Some(Value::Object(metadata)) = template.get_mut("metadata")
        && let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
    {
        annotations.remove(name);
        if annotations.is_empty() {
            metadata.remove("annotations");
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn template(map: &str) -> Value {
        let container = |prefix: &str| {
            json!([{
                "env": [
                    {"name": "PLAIN", "value": map},
                    {"valueFrom": {"configMapKeyRef": {"name": map, "optional": true}}},
                    {"valueFrom": {"secretKeyRef": {"name": format!("{prefix}-key")}}},
                ],
                "envFrom": [{"configMapRef": {"name": format!("{prefix}-all"), "optional": true}}, {"secretRef": {"name": "app"}}],
            }])
        };
        let projected = json!({"sources": [{"configMap": {"name": map}}, {"secret": {"name": "projected"}}]});
        let volumes =
            json!([{"configMap": {"name": map}}, {"secret": {"secretName": "tls"}}, {"projected": projected}]);
        json!({"metadata": {}, "spec": {"initContainers": container("init"), "containers": container("main"), "volumes": volumes}})
    }

    #[test]
    fn every_sort_of_reference_is_found() {
        let needs = needs_of(&template("app"));
        let found =
            needs.iter().map(|(object, is_required)| format!("{object}{}", if *is_required { "" } else { "?" }));
        assert_eq!(
            Vec::from_iter(found).join(", "),
            "ConfigMap app, ConfigMap init-all?, ConfigMap main-all?, \
             Secret app, Secret init-key, Secret main-key, Secret projected, Secret tls"
        );
    }

    #[test]
    fn pointing_renames_config_maps_alone_and_can_be_taken_back() {
        let copies = parse_copies("app=app-1,unused=unused-1");
        let mut pointed = template("app");
        point(&mut pointed, &copies);
        let needs = needs_of(&pointed);
        assert!(
            needs.contains_key(&ConfigRef::config_map("app-1")) && !needs.contains_key(&ConfigRef::config_map("app"))
        );
        assert_eq!(pointed["spec"]["containers"][0]["envFrom"][1]["secretRef"]["name"], "app");
        assert_eq!(copies_in(&pointed), parse_copies("app=app-1"));

        let mut applied = template("app");
        applied["metadata"] = pointed["metadata"].clone();
        assert_eq!(copies_in(&applied), parse_copies("app="));
        for mut each in [pointed, applied] {
            point(&mut each, &Copies::new());
            assert_eq!(each, template("app"));
        }
    }
}
