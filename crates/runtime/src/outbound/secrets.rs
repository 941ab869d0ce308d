//! Reads the Secrets that requests name, at a rate that no plan can raise.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use k8s_openapi::{ByteString, api::core::v1::Secret};
use kube::{Api, Client, ResourceExt};
use tranche_core::requests::SecretSource;
use tranche_resources::names::SECRET_LABEL;

use crate::{
    collections::{cache::Cache, locks::Locks},
    kubernetes::{errors::api_message, mirror::Key},
};

/// How long a value that has been changed, or has lost its label, may go on being sent.
const LIFETIME: Duration = Duration::from_secs(5);
const MAX_KEPT: usize = 256;

type Data = Arc<BTreeMap<String, ByteString>>;

pub(super) struct Secrets {
    client: Client,
    recent: Cache<Key, Data>,
    /// A namespace reads one Secret at a time, so it cannot use up the budget that all share.
    turns: Locks<String>,
}

impl Secrets {
    pub(super) fn new(client: Client) -> Self {
        Self { client, recent: Cache::new(LIFETIME, MAX_KEPT), turns: Locks::default() }
    }

    /// What is missing is looked for again next time, so a retry just after a repair works.
    pub(super) async fn text(&self, namespace: &str, source: &SecretSource) -> Result<String, String> {
        let (secret, key) = (Key::new(namespace, &source.secret_key_ref.name), &source.secret_key_ref.key);
        let data = self.recent.get_or(secret.clone(), self.read(&secret)).await?;
        let Some(text) = data.get(key).and_then(|bytes| str::from_utf8(&bytes.0).ok()) else {
            self.recent.forget(&secret);
            return Err(format!("Secret {} has no text under the key {key}", secret.name));
        };
        // A file that a Secret is made from usually ends in a newline.
        Ok(text.trim().to_owned())
    }

    /// A Secret that is missing and one that is not labelled read the same, so that a plan cannot probe for others.
    async fn read(&self, Key { namespace, name }: &Key) -> Result<Data, String> {
        let _turn = self.turns.of(namespace).lock_owned().await;
        let secret = Api::<Secret>::namespaced(self.client.clone(), namespace).get_opt(name).await;
        let secret = secret.map_err(|error| format!("cannot read Secret {name}: {}", api_message(&error)))?;
        let secret = secret.filter(|secret| secret.labels().contains_key(SECRET_LABEL));
        let secret = secret.ok_or_else(|| format!("there is no Secret {name} with the label {SECRET_LABEL}"))?;
        Ok(Arc::new(secret.data.unwrap_or_default()))
    }
}
