//! The preview Service that Tranche keeps: a plain ClusterIP with the Service's ports and selector.

use kube::api::Patch;
use serde_json::{Value, json};
use tranche_core::{
    traffic::{Pin, Steering},
    workload::HASH_LABEL,
};
use tranche_resources::names::MANAGER;
use tranche_runtime::{Key, create_as, patch_as};

use super::marking::service_marks;
use crate::{
    cluster::{Cache, Cluster},
    error::{Error, Result},
};

pub(super) struct Preview {
    key: Key,
    /// The whole object, or a merge patch if it exists.
    body: Value,
    exists: bool,
}

impl Preview {
    pub(super) fn new(cache: &Cache, namespace: &str, steering: &Steering) -> Result<Self> {
        let (services, key) = (&cache.routings.services, Key::new(namespace, &steering.traffic.preview));
        let service = services.get(&key.sibling(&steering.traffic.service)).ok_or(Error::NotCached)?;
        let present = services.get(&key);
        let pin = present.and_then(|preview| preview.pin()).unwrap_or(Pin::Open);
        let (mut metadata, mut selector) = (service_marks(&key.name, steering, Some(&pin)), json!(service.selector()));
        metadata["name"] = json!(key.name);
        if let Some(preview) = present {
            metadata["resourceVersion"] = services.version(&key).into();
            for gone in preview.selector().keys().filter(|key| !service.selector().contains_key(*key)) {
                selector[gone] = Value::Null;
            }
            selector[HASH_LABEL] = json!(pin.hash());
        }
        let spec = json!({"selector": selector, "ports": service.ports()});
        let body = json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec});
        Ok(Self { key, body, exists: present.is_some() })
    }

    pub(super) async fn send(self, cluster: &Cluster) -> Result<()> {
        let api = cluster.services(&self.key.namespace);
        let written = if self.exists {
            api.patch(&self.key.name, &patch_as(MANAGER), &Patch::Merge(self.body)).await?
        } else {
            let service = serde_json::from_value(self.body).map_err(Error::MalformedWrite)?;
            api.create(&create_as(MANAGER), &service).await?
        };
        cluster.learn_service(&written);
        Ok(())
    }
}
