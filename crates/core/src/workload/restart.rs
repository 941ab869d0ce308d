//! What tools write to a pod template only to have its pods restarted.

use serde_json::{Map, Value, json};

use super::Template;
use crate::json::items;

/// What `tranche restart` writes. Unlike the others, it asks for no gates.
pub const RESTART_ANNOTATION: &str = "tranche.dev/restartedAt";

/// What Tranche writes when a Secret has changed.
pub const SECRETS_ANNOTATION: &str = "tranche.dev/secrets";

/// Ours, and the annotations of kubectl, Rancher, and the operators that restart pods for a changed Secret or ConfigMap.
/// Each is the start of a name.
const ANNOTATIONS: [&str; 10] = [
    RESTART_ANNOTATION,
    SECRETS_ANNOTATION,
    "kubectl.kubernetes.io/restartedAt",
    "cattle.io/timestamp",
    "reloader.stakater.com/last-reloaded-from",
    "wave.pusher.com/config-hash",
    "vso.secrets.hashicorp.com/restartedAt",
    "operator.1password.io/last-restarted",
    "secrets.doppler.com/secretsupdate.",
    "secrets.infisical.com/managed-secret.",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// The container, if it is an environment variable and not an annotation.
    pub container: Option<String>,
    pub name: String,
    pub value: String,
}

/// A template's markers, and what it is without them.
#[derive(Clone, Debug, PartialEq)]
pub struct Restart {
    pub markers: Vec<Marker>,
    pub unmarked_digest: String,
}

impl Restart {
    /// `None` for a pod template that has no marker.
    pub fn of(template: &Value) -> Option<Self> {
        let markers = markers(template);
        let unmarked = || Template::new(without_markers(template.clone()));
        (!markers.is_empty()).then(|| Self { unmarked_digest: unmarked().revision().digest, markers })
    }

    /// Whether the template is `stable` itself, marked afresh by `tranche restart`.
    pub(crate) fn is_ordered_of(&self, stable: &Template) -> bool {
        let ours = self.markers.iter().find(|marker| marker.name == RESTART_ANNOTATION);
        ours.is_some_and(|ours| !markers(&stable.to_json()).contains(ours) && self.is_of(stable))
    }

    /// Whether the template differs from `other` in markers at most.
    pub(crate) fn is_of(&self, other: &Template) -> bool {
        other.with_markers(&[]).revision().digest == self.unmarked_digest
    }
}

impl Template {
    /// The same with these markers in place of its own.
    pub(crate) fn with_markers(&self, markers: &[Marker]) -> Self {
        let mut template = without_markers(self.to_json());
        for Marker { container, name, value } in markers {
            let Some(container) = container else {
                template["metadata"]["annotations"][name] = json!(value);
                continue;
            };
            for spec in containers(&mut template).filter(|spec| spec.get("name").is_some_and(|it| it == container)) {
                let mut env = spec.get("env").and_then(Value::as_array).cloned().unwrap_or_default();
                env.push(json!({"name": name, "value": value}));
                spec.insert("env".to_owned(), env.into());
            }
        }
        Self::new(template)
    }
}

fn is_marking_annotation(name: &str) -> bool {
    ANNOTATIONS.iter().any(|known| name.starts_with(known))
}

/// Reloader's other way.
fn is_marking_variable(variable: &Value) -> bool {
    let name = variable["name"].as_str().unwrap_or_default();
    name.starts_with("STAKATER_") && (name.ends_with("_CONFIGMAP") || name.ends_with("_SECRET"))
}

fn markers(template: &Value) -> Vec<Marker> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let annotations = template["metadata"]["annotations"].as_object().into_iter().flatten();
    let mut markers: Vec<Marker> = annotations
        .filter(|(name, _)| is_marking_annotation(name))
        .map(|(name, value)| Marker { container: None, name: name.clone(), value: text(value) })
        .collect();
    for container in items(&template["spec"]["containers"]) {
        let variables = items(&container["env"]).filter(|it| is_marking_variable(it));
        markers.extend(variables.map(|variable| Marker {
            container: Some(text(&container["name"])),
            name: text(&variable["name"]),
            value: text(&variable["value"]),
        }));
    }
    markers
}

/// The API server leaves out a map or a list that is empty, so this does too.
fn without_markers(mut template: Value) -> Value {
    if let Some(Value::Object(metadata)) = template.get_mut("metadata")
        && let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
    {
        annotations.retain(|name, _| !is_marking_annotation(name));
        if annotations.is_empty() {
            metadata.remove("annotations");
        }
    }
    for container in containers(&mut template) {
        if let Some(Value::Array(env)) = container.get_mut("env") {
            env.retain(|variable| !is_marking_variable(variable));
            if env.is_empty() {
                container.remove("env");
            }
        }
    }
    template
}

fn containers(template: &mut Value) -> impl Iterator<Item = &mut Map<String, Value>> {
    let list = template.pointer_mut("/spec/containers").and_then(Value::as_array_mut);
    list.into_iter().flatten().filter_map(Value::as_object_mut)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn template(image: &str, annotations: Value, env: Value) -> Value {
        let mut template = json!({
            "metadata": {"labels": {"app": "web"}, "annotations": annotations},
            "spec": {"containers": [{"name": "app", "image": image, "env": env}]},
        });
        template["metadata"].as_object_mut().unwrap().retain(|_, value| !value.is_null());
        template["spec"]["containers"][0].as_object_mut().unwrap().retain(|_, value| !value.is_null());
        template
    }

    #[test]
    fn markers_come_off_one_template_and_go_on_another() {
        let variable = json!([{"name": "STAKATER_SETTINGS_CONFIGMAP", "value": "5f2"}]);
        for (annotations, env) in [
            (json!({"kubectl.kubernetes.io/restartedAt": "noon"}), Value::Null),
            (Value::Null, variable.clone()),
            (json!({"secrets.doppler.com/secretsupdate.db": "7"}), variable),
        ] {
            let restart = Restart::of(&template("v2", annotations.clone(), env.clone())).unwrap();
            let plain = |image: &str| Template::new(template(image, Value::Null, Value::Null));
            assert_eq!(restart.unmarked_digest, plain("v2").revision().digest);
            assert_eq!(plain("v1").with_markers(&restart.markers), Template::new(template("v1", annotations, env)));
        }
    }

    #[test]
    fn a_checksum_of_settings_is_a_real_change() {
        let env = json!([{"name": "STAKATER_URL", "value": "x"}]);
        assert_eq!(Restart::of(&template("v2", json!({"checksum/config": "5f2"}), env)), None);
    }
}
