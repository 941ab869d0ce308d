//! An object's metadata without the bulk of `managedFields`, which is often larger than the rest of the object.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{FieldsV1, ManagedFieldsEntry, OwnerReference, Time};
use kube::api::ObjectMeta;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

/// For `#[serde(deserialize_with)]`. Of each entry in `managedFields`, it keeps the manager and the labels that it owns.
pub fn project_metadata<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    Metadata::deserialize(deserializer).map(Into::into)
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Metadata {
    name: Option<String>,
    generate_name: Option<String>,
    namespace: Option<String>,
    uid: Option<String>,
    resource_version: Option<String>,
    generation: Option<i64>,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
    deletion_grace_period_seconds: Option<i64>,
    labels: Option<BTreeMap<String, String>>,
    annotations: Option<BTreeMap<String, String>>,
    owner_references: Option<Vec<OwnerReference>>,
    finalizers: Option<Vec<String>>,
    managed_fields: Option<Vec<Managed>>,
}

#[derive(Deserialize)]
struct Managed {
    manager: Option<String>,
    #[serde(rename = "fieldsV1")]
    fields: Option<OwnedFields>,
}

#[derive(Deserialize)]
struct OwnedFields {
    #[serde(rename = "f:metadata")]
    metadata: Option<OwnedMetadata>,
}

#[derive(Deserialize)]
struct OwnedMetadata {
    #[serde(rename = "f:labels")]
    labels: Option<Value>,
}

impl From<Managed> for ManagedFieldsEntry {
    fn from(Managed { manager, fields }: Managed) -> Self {
        let labels = fields.and_then(|fields| fields.metadata?.labels);
        let fields_v1 = labels.map(|labels| FieldsV1(json!({"f:metadata": {"f:labels": labels}})));
        Self { manager, fields_v1, ..Self::default() }
    }
}

impl From<Metadata> for ObjectMeta {
    fn from(kept: Metadata) -> Self {
        Self {
            name: kept.name,
            generate_name: kept.generate_name,
            namespace: kept.namespace,
            uid: kept.uid,
            resource_version: kept.resource_version,
            generation: kept.generation,
            creation_timestamp: kept.creation_timestamp,
            deletion_timestamp: kept.deletion_timestamp,
            deletion_grace_period_seconds: kept.deletion_grace_period_seconds,
            labels: kept.labels,
            annotations: kept.annotations,
            owner_references: kept.owner_references,
            finalizers: kept.finalizers,
            managed_fields: kept.managed_fields.map(|entries| entries.into_iter().map(Into::into).collect()),
            // The API server has stopped setting it.
            self_link: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_managed_fields_only_the_labels_are_kept() {
        let labels = json!({"f:metadata": {"f:labels": {"f:app": {}}}});
        let metadata =
            |fields: &Value| json!({"name": "web", "managedFields": [{"manager": "helm", "fieldsV1": fields}]});
        let mut all = labels.clone();
        all["f:spec"] = json!({});
        assert_eq!(json!(project_metadata(metadata(&all)).unwrap()), metadata(&labels));
    }
}
