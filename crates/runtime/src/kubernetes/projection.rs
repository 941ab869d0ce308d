//! Parses only the fields of an object that are read. Most of a watch's cost is in building the others.

use std::{collections::BTreeMap, fmt, marker::PhantomData, time::Duration};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{FieldsV1, ManagedFieldsEntry, OwnerReference, Time};
use kube::api::{DynamicObject, ObjectMeta};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};

/// Which parts of a value to keep. In a list, it applies to each item.
#[derive(Clone, Copy)]
pub enum Fields {
    All,
    Only(&'static [(&'static str, Fields)]),
}

/// Whatever reads a kind of object. Its metadata is always kept, but for most of `managedFields`.
pub trait Reads: 'static {
    const FIELDS: Fields;
    /// How long its watch rests after a burst of events. Being woken for each costs more than reading it does.
    const REST: Duration = Duration::ZERO;
}

pub struct Whole;

impl Reads for Whole {
    const FIELDS: Fields = Fields::All;
}

pub(crate) struct Lean<R> {
    pub(crate) object: DynamicObject,
    reader: PhantomData<fn(R)>,
}

impl<R> Clone for Lean<R> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), reader: PhantomData }
    }
}

impl<'de, R: Reads> Deserialize<'de> for Lean<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { object: deserializer.deserialize_map(Root(R::FIELDS))?, reader: PhantomData })
    }
}

impl Fields {
    fn of(self, name: &str) -> Option<Self> {
        match self {
            Self::All => Some(Self::All),
            Self::Only(kept) => kept.iter().find(|(known, _)| *known == name).map(|(_, fields)| *fields),
        }
    }

    fn read_entry<'de, A: MapAccess<'de>>(
        self,
        name: String,
        access: &mut A,
        kept: &mut Map<String, Value>,
    ) -> Result<(), A::Error> {
        match self.of(&name) {
            Some(fields) => drop(kept.insert(name, access.next_value_seed(fields)?)),
            None => drop(access.next_value::<IgnoredAny>()?),
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Fields {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self {
            Self::All => Value::deserialize(deserializer),
            Self::Only(_) => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| access.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(name) = access.next_key()? {
            self.read_entry(name, &mut access, &mut kept)?;
        }
        Ok(kept.into())
    }
}

struct Root(Fields);

impl<'de> Visitor<'de> for Root {
    type Value = DynamicObject;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Kubernetes object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<DynamicObject, A::Error> {
        let (mut metadata, mut data) = (Metadata::default(), Map::new());
        while let Some(name) = access.next_key::<String>()? {
            match name.as_str() {
                "metadata" => metadata = access.next_value()?,
                _ => self.0.read_entry(name, &mut access, &mut data)?,
            }
        }
        Ok(DynamicObject { types: None, metadata: metadata.into(), data: data.into() })
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    name: Option<String>,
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

/// Of what a manager owns, only its labels are kept.
#[derive(Deserialize)]
struct Managed {
    manager: Option<String>,
    #[serde(default, rename = "fieldsV1", deserialize_with = "owned_labels")]
    fields: Value,
}

fn owned_labels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    Fields::Only(&[("f:metadata", Fields::Only(&[("f:labels", Fields::All)]))]).deserialize(deserializer)
}

impl From<Metadata> for ObjectMeta {
    fn from(lean: Metadata) -> Self {
        let entry = |Managed { manager, fields }| ManagedFieldsEntry {
            manager,
            fields_v1: Some(FieldsV1(fields)),
            ..ManagedFieldsEntry::default()
        };
        Self {
            name: lean.name,
            namespace: lean.namespace,
            uid: lean.uid,
            resource_version: lean.resource_version,
            generation: lean.generation,
            creation_timestamp: lean.creation_timestamp,
            deletion_timestamp: lean.deletion_timestamp,
            deletion_grace_period_seconds: lean.deletion_grace_period_seconds,
            labels: lean.labels,
            annotations: lean.annotations,
            owner_references: lean.owner_references,
            finalizers: lean.finalizers,
            managed_fields: lean.managed_fields.map(|entries| entries.into_iter().map(entry).collect()),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    struct Names;

    impl Reads for Names {
        const FIELDS: Fields =
            Fields::Only(&[("spec", Fields::Only(&[("containers", Fields::Only(&[("name", Fields::All)]))]))]);
    }

    #[test]
    fn only_the_fields_named_are_kept() {
        let labels = json!({"f:metadata": {"f:labels": {"f:app": {}}}});
        let managed = |fields: &Value| json!([{"manager": "helm", "fieldsV1": fields}]);
        let mut all = labels.clone();
        all["f:spec"] = json!({});
        let pod = json!({
            "metadata": {"name": "web", "managedFields": managed(&all)},
            "spec": {"containers": [{"name": "app", "image": "app:1"}], "volumes": []},
            "status": {},
        });
        let wanted = json!({"metadata": {"name": "web", "managedFields": managed(&labels)}, "spec": {"containers": [{"name": "app"}]}});
        assert_eq!(json!(serde_json::from_str::<Lean<Names>>(&pod.to_string()).unwrap().object), wanted);
    }
}
