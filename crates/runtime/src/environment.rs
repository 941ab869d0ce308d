//! Where a service runs: its cluster, its namespaces and its installation.

use std::sync::Arc;

use kube::{Api, Client, api::ApiResource};
use tokio::sync::watch::Receiver;

use crate::{
    Credentials,
    auth::Reviewer,
    lean::Reads,
    tls::Keys,
    watch::{Event, watch_all},
};

#[derive(Clone)]
pub struct Environment {
    pub client: Client,
    /// For calls to the other services.
    pub credentials: Credentials,
    /// Without one, there is no TLS and no authentication.
    pub installation: Option<Installation>,
    /// The namespaces to work in. None means all.
    pub(crate) namespaces: Vec<String>,
}

#[derive(Clone)]
pub struct Installation {
    pub namespace: String,
    pub(crate) keys: Keys,
    pub(crate) reviewer: Arc<Reviewer>,
}

impl Installation {
    /// Its CA as PEM, which is empty until it is known.
    pub fn authority(&self) -> Receiver<String> {
        self.keys.authority.clone()
    }
}

impl Environment {
    pub fn local(client: Client) -> Self {
        Self { client, credentials: Credentials::default(), installation: None, namespaces: Vec::new() }
    }

    pub fn covers(&self, namespace: &str) -> bool {
        self.namespaces.is_empty() || self.namespaces.iter().any(|covered| covered == namespace)
    }

    /// Follows a resource in all our namespaces, as [`crate::watch_named`] does one object.
    pub async fn watch<R: Reads>(&self, resource: &ApiResource, handle: impl FnMut(Result<Event, String>)) {
        let within = |namespace: &String| Api::namespaced_with(self.client.clone(), namespace, resource);
        let apis = match self.namespaces.as_slice() {
            [] => vec![Api::all_with(self.client.clone(), resource)],
            namespaces => namespaces.iter().map(within).collect(),
        };
        watch_all::<R>(apis, None, handle).await;
    }
}
