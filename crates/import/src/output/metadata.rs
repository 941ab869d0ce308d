//! The metadata that a converted object hands on.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tranche_core::fields::{check_namespace, check_object_name};

use crate::input::Field;

/// What an exported object has, and the server sets again.
pub(super) const SERVER_FIELDS: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

/// Records that kubectl and controllers keep on a live object.
pub(super) const BOOKKEEPING: [&str; 6] = [
    "argo-rollouts.argoproj.io/managed-by-rollouts",
    "deployment.kubernetes.io/revision",
    "kubectl.kubernetes.io/last-applied-configuration",
    "rollout.argoproj.io/revision",
    "rollout.argoproj.io/workload-generation",
    "rollouts.kruise.io/hash",
];

#[derive(Clone, Default)]
pub(crate) struct Metadata {
    pub(crate) name: String,
    pub(crate) namespace: Option<String>,
    pub(crate) labels: BTreeMap<String, String>,
    pub(crate) annotations: BTreeMap<String, String>,
}

impl Metadata {
    pub(crate) fn read(object: &Field) -> Option<Self> {
        let metadata = object.get("metadata");
        metadata.skip(&SERVER_FIELDS);
        metadata.get("finalizers").drop_if_used("are left out, since nothing would remove them");
        let (name_field, namespace_field) = (metadata.get("name"), metadata.get("namespace"));
        let (name, namespace) = (name_field.required()?.text()?, namespace_field.text());
        name_field.check(check_object_name("", name).map_err(|violation| violation.cause))?;
        if let Some(Err(violation)) = namespace.map(|namespace| check_namespace("", namespace)) {
            namespace_field.error(violation.cause);
        }
        let mut annotations = metadata.get("annotations").text_map();
        annotations.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
        let labels = metadata.get("labels").text_map();
        Some(Self { name: name.to_owned(), namespace: namespace.map(str::to_owned), labels, annotations })
    }

    /// Removes the annotations that configure the other tool, as losses.
    pub(crate) fn lose_annotations(&mut self, object: &Field, prefix: &str, cause: &str) {
        for (key, _) in self.annotations.extract_if(.., |key, _| key.starts_with(prefix)) {
            object.get("metadata").get("annotations").get(&key).lose(cause);
        }
    }

    /// For a plan whose annotations go to its workload.
    pub(crate) fn without_annotations(&self) -> Self {
        Self { annotations: BTreeMap::new(), ..self.clone() }
    }

    pub(crate) fn to_json(&self) -> Value {
        let mut metadata = json!({"name": self.name});
        if let Some(namespace) = &self.namespace {
            metadata["namespace"] = json!(namespace);
        }
        for (key, map) in [("labels", &self.labels), ("annotations", &self.annotations)] {
            if !map.is_empty() {
                metadata[key] = json!(map);
            }
        }
        metadata
    }
}
