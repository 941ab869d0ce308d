//! The Deployment that takes the place of a DeploymentConfig or an Argo Rollout.

use serde_json::{Map, Value, json};

use super::{Metadata, pod_fields};
use crate::input::{Field, Flags};

pub(crate) struct Deployment {
    pub(crate) metadata: Metadata,
    pub(crate) spec: Map<String, Value>,
}

impl Deployment {
    pub(crate) fn new(metadata: Metadata) -> Self {
        Self { metadata, spec: Map::new() }
    }

    pub(crate) fn set(&mut self, key: &str, value: Value) {
        self.spec.insert(key.to_owned(), value);
    }

    /// Copies the numbers that all three kinds spell alike.
    pub(crate) fn copy_counts(&mut self, spec: &Field) {
        for key in ["replicas", "minReadySeconds", "revisionHistoryLimit"] {
            if let Some(count) = spec.get(key).count() {
                self.set(key, count.into());
            }
        }
    }

    /// Copies a pod template, with the images of `--image`. Without that flag, `image_of` is asked, given a
    /// container's name and its `image` field.
    pub(crate) fn copy_template<'a>(
        &mut self,
        template: &Field<'a>,
        flags: &Flags,
        image_of: impl Fn(&str, &Field<'a>) -> Result<&'a str, String>,
    ) -> Option<()> {
        let mut copy = template.required()?.take().clone();
        let pod = template.get("spec");
        if pod.get("containers").items().is_empty() {
            return pod.get("containers").fail("needs at least one container");
        }
        pod_fields::lose_unknown(&pod, copy.get_mut("spec")?, pod_fields::POD);
        for list in ["initContainers", "containers"] {
            for (index, container) in pod.get(list).items().iter().enumerate() {
                let (name, field) = (container.get("name").required()?.text()?, container.get("image"));
                let image = flags.image(&self.metadata.name, name).map_or_else(|| image_of(name, &field), Ok);
                let image = field.check(image.map_err(|cause| format!("{cause}; give one with --image {name}=IMAGE")));
                let copy = copy.pointer_mut(&format!("/spec/{list}/{index}"))?;
                copy.as_object_mut()?.insert("image".into(), json!(image));
                pod_fields::lose_unknown(container, copy, pod_fields::CONTAINER);
            }
        }
        template.get("metadata").get("labels").text_map();
        if let Some(metadata) = copy.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.remove("creationTimestamp");
        }
        self.set("template", copy);
        Some(())
    }

    pub(crate) fn into_json(self) -> Value {
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": self.metadata.to_json(), "spec": self.spec})
    }
}

/// A Deployment's `strategy`, with the `maxSurge` and `maxUnavailable` that `settings` has.
pub(crate) fn rolling_update(settings: &Field) -> Value {
    let mut strategy = json!({"type": "RollingUpdate"});
    for key in ["maxSurge", "maxUnavailable"] {
        // Not an `Amount`, since a surge may be above 100%.
        let field = settings.get(key);
        let Some(text) = field.scalar() else { continue };
        match text.strip_suffix('%').unwrap_or(&text).parse::<u32>() {
            Ok(_) if text.ends_with('%') => strategy["rollingUpdate"][key] = json!(text),
            Ok(count) => strategy["rollingUpdate"][key] = json!(count),
            Err(_) => field.error(format!("{text:?} is not a count such as 1 or a percentage such as 25%")),
        }
    }
    strategy
}
