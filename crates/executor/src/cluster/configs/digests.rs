//! Digests of the data of ConfigMaps and Secrets. Rollouts store them, so a change here would start releases.

use aws_lc_rs::{digest, hmac, rand};
use k8s_openapi::{ByteString, api::core::v1::Secret};
use kube::{
    Api,
    api::{DynamicObject, ObjectMeta, PostParams},
};
use serde_json::{Value, json};
use tranche_core::workload::hex;
use tranche_resources::names::DIGEST_KEY_SECRET;

use crate::error::{Error, Result};

fn canonical(mut data: Value) -> String {
    data.sort_all_objects();
    data.to_string()
}

pub(crate) fn of_config_map(map: &DynamicObject) -> String {
    let text = canonical(json!([map.data["data"], map.data["binaryData"]]));
    hex(&digest::digest(&digest::SHA256, text.as_bytes()).as_ref()[..8])
}

/// Whoever reads a rollout could try passwords against a plain digest, so those of Secrets have a key.
pub(super) struct DigestKey(hmac::Key);

impl DigestKey {
    /// Makes the key if there is none. The chart brings its Secret empty, and `tranche serve` has none at first.
    pub(super) async fn fetch(api: &Api<Secret>) -> Result<Self> {
        let metadata = ObjectMeta { name: Some(DIGEST_KEY_SECRET.to_owned()), ..ObjectMeta::default() };
        let mut secret = api.get_opt(DIGEST_KEY_SECRET).await?.unwrap_or(Secret { metadata, ..Secret::default() });
        if let Some(ByteString(key)) =
            secret.data.as_ref().and_then(|data| data.get("key")).filter(|it| !it.0.is_empty())
        {
            return Ok(Self::new(key));
        }
        let mut key = vec![0; 32];
        rand::fill(&mut key).map_err(|_| Error::NoRandomness)?;
        secret.data.get_or_insert_default().insert("key".to_owned(), ByteString(key.clone()));
        // Either is refused if another executor has been quicker.
        match secret.metadata.resource_version {
            Some(_) => api.replace(DIGEST_KEY_SECRET, &PostParams::default(), &secret).await?,
            None => api.create(&PostParams::default(), &secret).await?,
        };
        Ok(Self::new(&key))
    }

    fn new(key: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, key))
    }

    /// The Secret's place goes in too, or someone could try passwords in a Secret of their own.
    pub(super) fn of_secret(&self, secret: &DynamicObject) -> String {
        let ObjectMeta { namespace, name, .. } = &secret.metadata;
        let sign = |text: &str, length: usize| hex(&hmac::sign(&self.0, text.as_bytes()).as_ref()[..length]);
        format!("{}-{}", sign("", 3), sign(&canonical(json!([namespace, name, secret.data["data"]])), 8))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(name: &str, data: Value) -> DynamicObject {
        serde_json::from_value(json!({"metadata": {"namespace": "shop", "name": name}, "data": data})).unwrap()
    }

    #[test]
    fn digests_stay_as_stored_rollouts_have_them() {
        let object = object("app", json!({"b": "2", "a": "1"}));
        assert_eq!(of_config_map(&object), "a9cab31ac1edc488");
        assert_eq!(DigestKey::new(b"key").of_secret(&object), "5d5d13-0509be3ddddebbda");
    }

    #[test]
    fn the_same_secret_has_another_digest_elsewhere_and_under_another_key() {
        let digest = |key: &[u8], name| DigestKey::new(key).of_secret(&object(name, json!({"a": "1"})));
        let all = [digest(b"one", "app"), digest(b"one", "guess"), digest(b"two", "app")];
        let [own, elsewhere, rekeyed] = all.each_ref().map(|it| it.split_once('-').unwrap());
        assert!(own.0 == elsewhere.0 && own.1 != elsewhere.1 && own.0 != rekeyed.0 && own.1 != rekeyed.1);
    }
}
