//! The projection for objects that are read as JSON, such as those with a pod template to digest.

use std::fmt;

use kube::api::DynamicObject;
use serde::{
    Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::Map;

use super::{Projection, metadata::Metadata};

/// Keeps everything but most of `managedFields`.
pub struct Whole;

impl Projection for Whole {
    type Object = DynamicObject;

    fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DynamicObject, D::Error> {
        deserializer.deserialize_map(Self)
    }
}

/// For objects whose contents are large or secret, and seldom wanted.
pub struct OnlyMetadata;

impl Projection for OnlyMetadata {
    type Object = DynamicObject;

    const IS_ONLY_METADATA: bool = true;

    fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DynamicObject, D::Error> {
        Whole::parse(deserializer)
    }
}

/// By hand, since `#[serde(flatten)]` would build the object twice.
impl<'de> Visitor<'de> for Whole {
    type Value = DynamicObject;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Kubernetes object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<DynamicObject, A::Error> {
        let (mut metadata, mut data) = (Metadata::default(), Map::new());
        while let Some(name) = access.next_key::<String>()? {
            match name.as_str() {
                "metadata" => metadata = access.next_value()?,
                _ => drop(data.insert(name, access.next_value()?)),
            }
        }
        Ok(DynamicObject { types: None, metadata: metadata.into(), data: data.into() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_what_managers_own_beyond_labels_is_dropped() {
        let object = |owned: Value| {
            let metadata = json!({"name": "web", "managedFields": [{"manager": "helm", "fieldsV1": owned}]});
            json!({"metadata": metadata, "spec": {"replicas": 2}, "status": {}})
        };
        let stored = object(json!({"f:metadata": {"f:labels": {"f:app": {}}, "f:annotations": {}}, "f:spec": {}}));
        let kept = object(json!({"f:metadata": {"f:labels": {"f:app": {}}}}));
        assert_eq!(json!(Whole::parse(stored).unwrap()), kept);
    }
}
