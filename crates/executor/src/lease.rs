//! Refuses writes for anyone but the scheduler that leads.

use std::sync::Arc;

use k8s_openapi::api::coordination::v1::Lease;
use kube::{
    Api, Client,
    api::{ApiResource, DynamicObject},
};
use parking_lot::Mutex;
use tranche_resources::names::LEASE;
use tranche_runtime::{Key, Mirror, Record, Sighting, Tasks, watch_named};

use crate::error::{Error, Result};

#[derive(PartialEq)]
struct Holder(String);

impl Record for Holder {
    fn digest(lease: &DynamicObject) -> Option<Self> {
        Some(Self(lease.data["spec"]["holderIdentity"].as_str().unwrap_or_default().to_owned()))
    }
}

pub(crate) struct LeaseGuard {
    api: Api<DynamicObject>,
    key: Key,
    mirror: Arc<Mutex<Mirror<Holder>>>,
}

impl LeaseGuard {
    pub(crate) fn start(client: Client, namespace: &str, tasks: &mut Tasks) -> Self {
        let api = Api::namespaced_with(client, namespace, &ApiResource::erase::<Lease>(&()));
        let mirror = Arc::new(Mutex::new(Mirror::default()));
        let fed = mirror.clone();
        tasks.spawn(
            "lease watch",
            watch_named(api.clone(), LEASE, move |event| match event {
                Ok(event) => drop(fed.lock().apply(&event)),
                // Without the watch, each call asks the API server.
                Err(_) => *fed.lock() = Mirror::default(),
            }),
        );
        Self { api, key: Key::new(namespace, LEASE), mirror }
    }

    pub(crate) async fn check(&self, caller: &str) -> Result<()> {
        let holds = |holder: &Holder| !caller.is_empty() && holder.0 == caller;
        if self.mirror.lock().get(&self.key).is_some_and(|holder| holds(holder)) {
            return Ok(());
        }
        // A new leader's first call can arrive ahead of the watch.
        let lease = self.api.get_opt(LEASE).await?;
        if let Some(lease) = lease.filter(|lease| Holder::digest(lease).is_some_and(|holder| holds(&holder))) {
            let mut mirror = self.mirror.lock();
            if mirror.is_synced() {
                mirror.learn(Sighting::of(&lease));
            }
            return Ok(());
        }
        Err(Error::NotLeader { namespace: self.key.namespace.clone() })
    }
}
