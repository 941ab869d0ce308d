//! The simulated kubelet: one watch on pods feeds one task for each pod.

mod behaviour;
mod node;
mod status;
mod worker;

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    pin::pin,
    sync::Arc,
};

use futures::StreamExt;
use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use kube::{
    Api, Client, ResourceExt,
    runtime::{
        WatchStreamExt,
        watcher::{Config, Event, watcher},
    },
};
use tokio::{sync::watch, task::JoinHandle};

use crate::Error;

/// Simulates the only node until it is dropped.
pub(crate) struct Kubelet(JoinHandle<()>);

impl Kubelet {
    pub(crate) async fn start(client: Client) -> Result<Self, Error> {
        node::register(client.clone()).await?;
        Ok(Self(tokio::spawn(dispatch(client))))
    }
}

impl Drop for Kubelet {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn dispatch(client: Client) {
    let by_name = Config::default().fields(&format!("metadata.name={}", behaviour::CONFIG_MAP));
    let mut config_maps = pin!(watcher(Api::all(client.clone()), by_name).default_backoff());
    let mut pods = pin!(watcher(Api::all(client.clone()), Config::default()).default_backoff());
    let mut workers = Workers { client, by_uid: HashMap::new(), relisted: HashSet::new() };
    loop {
        let outcome = tokio::select! {
            Some(event) = pods.next() => event.map(|event| workers.on_pod(event)),
            Some(event) = config_maps.next() => event.map(|event| workers.on_config_map(event)),
            else => return,
        };
        if let Err(error) = outcome {
            tracing::warn!(%error, "a watch of the simulated kubelet failed");
        }
    }
}

struct Workers {
    client: Client,
    /// Each worker's view of its pod. Dropping the sender ends the worker.
    by_uid: HashMap<String, watch::Sender<Arc<Pod>>>,
    relisted: HashSet<String>,
}

impl Workers {
    fn on_pod(&mut self, event: Event<Pod>) {
        match event {
            Event::Apply(pod) => self.update(pod),
            Event::Delete(pod) => drop(self.by_uid.remove(&uid(&pod))),
            Event::Init => self.relisted.clear(),
            Event::InitApply(pod) => {
                self.relisted.insert(uid(&pod));
                self.update(pod);
            }
            Event::InitDone => self.by_uid.retain(|uid, _| self.relisted.contains(uid)),
        }
    }

    /// Only wakes workers. They read the ConfigMap for themselves.
    fn on_config_map(&self, event: Event<ConfigMap>) {
        let namespace = match event {
            Event::Apply(changed) | Event::Delete(changed) => changed.metadata.namespace,
            // Anything may have changed while the watch was down.
            Event::InitDone => None,
            Event::Init | Event::InitApply(_) => return,
        };
        for worker in self.by_uid.values() {
            worker.send_if_modified(|pod| namespace.is_none() || pod.metadata.namespace == namespace);
        }
    }

    fn update(&mut self, pod: Pod) {
        match self.by_uid.entry(uid(&pod)) {
            Entry::Occupied(worker) => drop(worker.get().send_replace(Arc::new(pod))),
            Entry::Vacant(slot) => {
                let (sender, updates) = watch::channel(Arc::new(pod));
                tokio::spawn(worker::run(self.client.clone(), updates));
                slot.insert(sender);
            }
        }
    }
}

fn uid(pod: &Pod) -> String {
    pod.uid().unwrap_or_default()
}
