//! Gives the keys of a ConfigMap that Tranche has put back to whoever owned them. Otherwise their next server-side
//! apply would conflict with us.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::{
    Api,
    api::{DynamicObject, ObjectMeta, Patch},
};
use serde_json::json;
use tranche_resources::names::{GUEST_MANAGER, OWNERS_ANNOTATION};
use tranche_runtime::patch_as;

use crate::error::Result;

/// Kubernetes' limit on all the annotations of one object, in bytes.
const MAX_ANNOTATIONS: usize = 256 << 10;

/// A ConfigMap's `managedFields`, as they would be without our write.
pub(super) struct Owners(Vec<ManagedFieldsEntry>);

impl Owners {
    /// After a write that was cut short, those are the ones on note. Whoever has written since keeps what they have now.
    pub(super) fn of(map: &ObjectMeta) -> Self {
        let current = map.managed_fields.clone().unwrap_or_default();
        let note = map.annotations.as_ref().and_then(|annotations| annotations.get(OWNERS_ANNOTATION));
        let Some(mut noted) = note.and_then(|note| serde_json::from_str::<Vec<ManagedFieldsEntry>>(note).ok()) else {
            return Self(current);
        };
        for entry in current.into_iter().filter(|entry| entry.manager.as_deref() != Some(GUEST_MANAGER)) {
            match noted.iter_mut().find(|it| it.manager == entry.manager && it.operation == entry.operation) {
                Some(earlier) if earlier.time == entry.time => {}
                Some(earlier) => *earlier = entry,
                None => noted.push(entry),
            }
        }
        Self(noted)
    }

    /// These annotations, with a note of the owners if there is room for one.
    pub(super) fn noted_in(&self, annotations: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        let mut with_note = annotations.clone();
        with_note.insert(OWNERS_ANNOTATION.to_owned(), json!(self.0).to_string());
        let size: usize = with_note.iter().map(|(name, text)| name.len() + text.len()).sum();
        if size <= MAX_ANNOTATIONS { with_note } else { annotations.clone() }
    }

    pub(super) async fn give_back(self, api: &Api<DynamicObject>, map: &ObjectMeta) -> Result<()> {
        let patch = Patch::Merge(json!({"metadata": {
            "resourceVersion": map.resource_version,
            "annotations": {OWNERS_ANNOTATION: null},
            "managedFields": self.0,
        }}));
        api.patch(map.name.as_deref().unwrap_or_default(), &patch_as(GUEST_MANAGER), &patch).await?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn entry(manager: &str, second: u32, key: &str) -> Value {
        json!({"manager": manager, "time": format!("2026-01-01T00:00:0{second}Z"), "fieldsV1": {key: {}}})
    }

    #[test]
    fn whoever_has_written_since_the_note_keeps_what_they_have() {
        let noted = json!([entry("helm", 1, "all"), entry("flux", 1, "all"), entry("kubectl", 1, "all")]);
        let current = [
            entry("helm", 1, "few"),
            entry(GUEST_MANAGER, 2, "most"),
            entry("flux", 3, "new"),
            entry("argo", 3, "new"),
        ];
        let map = json!({"annotations": {OWNERS_ANNOTATION: noted.to_string()}, "managedFields": current});
        assert_eq!(
            json!(Owners::of(&serde_json::from_value(map).unwrap()).0),
            json!([noted[0], current[2], noted[2], current[3]])
        );
    }

    #[test]
    fn the_note_is_left_out_if_it_would_not_fit() {
        let owners = Owners(vec![serde_json::from_value(entry("helm", 1, "all")).unwrap()]);
        for (size, is_noted) in [(1000, true), (MAX_ANNOTATIONS - 50, false)] {
            let annotations = [("own".to_owned(), "x".repeat(size))].into();
            assert_eq!(owners.noted_in(&annotations).contains_key(OWNERS_ANNOTATION), is_noted);
        }
    }
}
