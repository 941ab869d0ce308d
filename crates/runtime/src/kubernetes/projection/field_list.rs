//! A projection that is given as a list of field names. A field left off the list reads as null, so prefer a struct.

use std::{fmt, time::Duration};

use kube::api::DynamicObject;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};

use super::{Projection, metadata::Metadata};

/// Which parts of a value to keep. In a list, it applies to each item.
#[derive(Clone, Copy)]
pub enum Fields {
    All,
    Only(&'static [(&'static str, Fields)]),
}

/// Whatever reads these fields of an object, and its metadata.
pub trait Reads: 'static {
    const FIELDS: Fields;
    /// See [`Projection::REST`].
    const REST: Duration = Duration::ZERO;
}

impl<R: Reads> Projection for R {
    type Object = DynamicObject;

    const REST: Duration = <R as Reads>::REST;

    fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DynamicObject, D::Error> {
        deserializer.deserialize_map(Root(R::FIELDS))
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{super::Projected, *};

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
        assert_eq!(json!(serde_json::from_str::<Projected<Names>>(&pod.to_string()).unwrap().0), wanted);
    }
}
