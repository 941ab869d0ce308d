//! Keeps the installation's certificate fresh, and its CA published.
//!
//! The chart renders the objects empty, so it is the same each time. Writes are conditional, so replicas may race.

mod issue;

use std::time::Duration;

use k8s_openapi::{
    ByteString,
    api::{
        admissionregistration::v1::MutatingWebhookConfiguration,
        core::v1::{ConfigMap, Secret},
    },
};
use kube::{
    Api, Client, ResourceExt,
    api::{ApiResource, DynamicObject, Patch},
};
use serde_json::{Value, json};
use tranche_core::json::items;
use tranche_resources::names::{AUTHORITY_MAP, AUTHORITY_SECRET, HOLD_POLICY, MANAGER, TLS_SECRET};
use tranche_runtime::{Fault, Outcome, Queue, is_conflict, patch_as, secret_text, watch_named};

use self::issue::{AUTHORITY_LIFETIME, Pair};

/// Timers stop while a machine sleeps, so none is longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct Certificates {
    secrets: Api<DynamicObject>,
    maps: Api<DynamicObject>,
    webhooks: Api<DynamicObject>,
    namespace: String,
    /// `None` if something else issues the certificate.
    lifetime: Option<Duration>,
    extra_names: Vec<String>,
}

impl Certificates {
    pub(crate) fn new(client: &Client, namespace: &str, lifetime: Option<Duration>, extra_names: &[String]) -> Self {
        Self {
            secrets: Api::namespaced_with(client.clone(), namespace, &ApiResource::erase::<Secret>(&())),
            maps: Api::namespaced_with(client.clone(), namespace, &ApiResource::erase::<ConfigMap>(&())),
            webhooks: Api::all_with(client.clone(), &ApiResource::erase::<MutatingWebhookConfiguration>(&())),
            namespace: namespace.to_owned(),
            lifetime,
            extra_names: extra_names.to_vec(),
        }
    }

    pub(crate) async fn keep(self) {
        let queue = Queue::default();
        let follow = |api: &Api<DynamicObject>, name: &'static str| watch_named(api.clone(), name, |_| queue.push(()));
        let work = |()| async {
            self.reconcile().await.map(|wait| Outcome::After(wait.min(LONGEST_WAIT))).unwrap_or_else(|fault| {
                if !fault.downcast_ref().is_some_and(is_conflict) {
                    tracing::warn!(%fault, "cannot bring the certificates up to date; trying again");
                }
                Outcome::Failed
            })
        };
        tokio::join!(
            queue.run(1, work),
            follow(&self.secrets, TLS_SECRET),
            follow(&self.secrets, AUTHORITY_SECRET),
            follow(&self.maps, AUTHORITY_MAP),
            follow(&self.webhooks, HOLD_POLICY),
        );
    }

    /// Returns how long all is well for.
    async fn reconcile(&self) -> Result<Duration, Fault> {
        let secret = self.secrets.get(TLS_SECRET).await?;
        let Some(lifetime) = self.lifetime else {
            return self.publish(&secret_text(&secret, "ca.crt")).await.map(|()| LONGEST_WAIT);
        };
        let stored = self.secrets.get(AUTHORITY_SECRET).await?;
        let mut authority = pair_in(&stored);
        if authority.good_for(AUTHORITY_LIFETIME).is_none() {
            authority = issue::authority(&authority.certificate)?;
            let data = json!({"tls.crt": authority.certificate, "tls.key": authority.key});
            patch(&self.secrets, &stored, json!({"stringData": data})).await?;
        }
        // Clients must trust a CA before anything that it signed is served.
        self.publish(&authority.certificate).await?;
        let is_its_own = secret_text(&secret, "ca.crt") == authority.certificate;
        let current = pair_in(&secret);
        if let Some(wait) = current.good_for(lifetime).filter(|_| is_its_own && current.has_names(&self.extra_names)) {
            return Ok(wait);
        }
        let serving = issue::serving(&authority, &self.namespace, &self.extra_names, lifetime)?;
        let data = json!({"ca.crt": authority.certificate, "tls.crt": serving.certificate, "tls.key": serving.key});
        patch(&self.secrets, &secret, json!({"stringData": data})).await?;
        tracing::info!("issued a certificate");
        Ok(Duration::ZERO)
    }

    async fn publish(&self, authority: &str) -> Result<(), Fault> {
        let map = self.maps.get(AUTHORITY_MAP).await?;
        if map.data["data"]["ca.crt"] != authority {
            patch(&self.maps, &map, json!({"data": {"ca.crt": authority}})).await?;
        }
        let Some(config) = self.webhooks.get_opt(HOLD_POLICY).await? else { return Ok(()) };
        let (bundle, webhooks) = (json!(ByteString(authority.into())), items(&config.data["webhooks"]));
        let stale = webhooks.filter(|webhook| webhook["clientConfig"]["caBundle"] != bundle && !authority.is_empty());
        let mended: Vec<Value> =
            stale.map(|webhook| json!({"name": webhook["name"], "clientConfig": {"caBundle": bundle}})).collect();
        if mended.is_empty() { Ok(()) } else { patch(&self.webhooks, &config, json!({"webhooks": mended})).await }
    }
}

fn pair_in(secret: &DynamicObject) -> Pair {
    Pair { certificate: secret_text(secret, "tls.crt"), key: secret_text(secret, "tls.key") }
}

async fn patch(api: &Api<DynamicObject>, object: &DynamicObject, mut body: Value) -> Result<(), Fault> {
    body["metadata"]["resourceVersion"] = json!(object.resource_version());
    let params = patch_as(MANAGER);
    api.patch(&object.name_any(), &params, &Patch::Strategic(body)).await?;
    Ok(())
}
