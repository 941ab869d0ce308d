//! Pod templates.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::IgnoredAny};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Copies, HASH_LABEL, Needs, Revision, point, references::needs_of};
use crate::fields::Violation;

/// The `metadata.uid` that makes a ReplicaSet's template differ from its Deployment's. Pods do not inherit that field.
pub const DISGUISE: &str = "held-by-tranche";

/// A pod template as opaque JSON. A typed copy would drop the fields that our libraries do not
/// know, and Kubernetes would take the result for another revision.
#[derive(Clone, Debug, PartialEq)]
pub struct Template(Arc<str>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Containers {
    init_containers: Vec<Container>,
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    image: String,
}

impl Template {
    /// Leaves out what differs between a Deployment's template and its set's.
    pub fn new(mut json: Value) -> Self {
        point(&mut json, &Copies::new());
        if let Some(metadata) = json.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.retain(|field, value| field != "creationTimestamp" && (field != "uid" || value != DISGUISE));
            if let Some(labels) = metadata.get_mut("labels").and_then(Value::as_object_mut) {
                labels.remove(HASH_LABEL);
            }
        }
        json.sort_all_objects();
        Self(json.to_string().into())
    }

    /// Reads what [`Self::text`] gave.
    pub fn parse(text: &str) -> Result<Self, serde_json::Error> {
        serde_json::from_str::<BTreeMap<String, IgnoredAny>>(text).map(|_| Self(text.into()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn to_json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap_or_default()
    }

    /// As it is to be written, for pods that are to start from these copies.
    pub fn pointed_at(&self, copies: &Copies) -> Value {
        let mut json = self.to_json();
        point(&mut json, copies);
        json
    }

    pub fn needs(&self) -> Needs {
        // Every decision in a rollout asks, and parsing is most of the cost.
        let text = self.text();
        let may_have_some = text.contains("\"configMap") || text.contains("\"secret");
        if may_have_some { needs_of(&serde_json::from_str(text).unwrap_or_default()) } else { Needs::new() }
    }

    /// The revision of a template that has no pods yet.
    pub fn revision(&self) -> Revision {
        // These sort after the characters of Kubernetes' own hashes. Sets made in the same second
        // are ordered by name, and a rollout goes most smoothly when its set counts as the newer.
        const LETTERS: &[u8; 16] = b"ghjklmnpqrstvwxz";
        let sum = Sha256::digest(self.text().as_bytes());
        Revision {
            hash: sum[..10].iter().map(|byte| char::from(LETTERS[usize::from(byte % 16)])).collect(),
            digest: hex(&sum[16..26]),
        }
    }

    /// The images by container name, init containers included.
    pub fn images(&self) -> BTreeMap<String, String> {
        #[derive(Default, Deserialize)]
        struct Pod {
            spec: Containers,
        }
        let Pod { spec } = serde_json::from_str(self.text()).unwrap_or_default();
        spec.init_containers.into_iter().chain(spec.containers).map(|Container { name, image }| (name, image)).collect()
    }

    /// Fails on the first of `names` that is none of its containers. `owner` is its workload's name.
    pub fn check_containers<'a>(
        &self,
        owner: &str,
        mut names: impl Iterator<Item = &'a String>,
    ) -> Result<(), Violation> {
        let known = self.images();
        let Some(name) = names.find(|name| !known.contains_key(*name)) else { return Ok(()) };
        let known = Vec::from_iter(known.into_keys()).join(", ");
        Err(Violation::new("images", format!("workload {owner} has no container {name:?}; it has: {known}")))
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Serialize for Template {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Template {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::new)
    }
}

impl JsonSchema for Template {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Template".into()
    }

    /// The full schema of a pod template would take the CRD past the limit of `kubectl apply`.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}
