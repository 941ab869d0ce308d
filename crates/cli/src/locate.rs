//! Finds the services, and the credentials to show them.

use std::{env, io, path::PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use k8s_openapi::api::{
    core::v1::{ConfigMap, Pod},
    discovery::v1::EndpointSlice,
    rbac::v1::ClusterRole,
};
use kube::{Api, ResourceExt, api::ListParams};
use tokio::{io::DuplexStream, sync::watch};
use tranche_resources::names::{AUTHORITY_MAP, DISCOVERY_ROLE, NAMESPACE_ANNOTATION, SCHEDULER, STATUS};
use tranche_runtime::{ConnectError, Credentials, Link, api_message};

use crate::globals::Globals;

/// Where `tranche serve` listens by default.
const LOCAL_SERVER: &str = "http://127.0.0.1:7470";

pub(crate) struct Route {
    pub(crate) scheduler: Link,
    pub(crate) status: Link,
    pub(crate) credentials: Credentials,
}

impl Route {
    pub(crate) fn plain(link: &Link) -> Self {
        Self { scheduler: link.clone(), status: link.clone(), credentials: Credentials::default() }
    }
}

pub(crate) async fn route(globals: &Globals) -> Result<Route> {
    let route = match &globals.server {
        Some(server) if server.is_tls() => {
            Route { credentials: credentials_for_address(globals).await?, ..Route::plain(server) }
        }
        Some(server) => Route::plain(server),
        None => match route_to_installation(globals).await? {
            Some(route) => route,
            None => Route::plain(&LOCAL_SERVER.parse().map_err(anyhow::Error::msg)?),
        },
    };
    Ok(Route { status: globals.status_server.clone().unwrap_or(route.status), ..route })
}

pub(crate) async fn route_to_installation(globals: &Globals) -> Result<Option<Route>> {
    match Installation::find(globals).await? {
        Some(installation) => installation.route(globals).await.map(Some),
        None => Ok(None),
    }
}

/// A pod is given both variables. Anything else is found through the kubeconfig.
async fn credentials_for_address(globals: &Globals) -> Result<Credentials> {
    let authority = match env::var("TRANCHE_CA") {
        Ok(pem) => pem,
        Err(_) => {
            let installation = Installation::find(globals).await?;
            installation
                .context("the cluster has no installation to get the CA from; set TRANCHE_CA to its PEM")?
                .authority()
                .await?
        }
    };
    credentials(globals, authority).await
}

async fn credentials(globals: &Globals, authority: String) -> Result<Credentials> {
    if let Some(path) = env::var_os("TRANCHE_TOKEN_FILE").map(PathBuf::from) {
        return Ok(Credentials::from_token_file(&path, watch::channel(authority).1)?);
    }
    let config = &globals.cluster.config().await?;
    // Ignoring it would act with more rights than were meant.
    ensure!(
        config.auth_info.impersonate.is_none(),
        "the kubeconfig impersonates a user, which Tranche does not support"
    );
    Ok(Credentials::of(config, watch::channel(authority).1)?)
}

struct Installation {
    cluster: kube::Client,
    namespace: String,
}

impl Installation {
    async fn find(globals: &Globals) -> Result<Option<Self>> {
        let config = match globals.cluster.config().await {
            Err(ConnectError::Infer(_)) => return Ok(None),
            other => other?,
        };
        let cluster = kube::Client::try_from(config.clone())?;
        match Api::<ClusterRole>::all(cluster.clone()).get(DISCOVERY_ROLE).await {
            Ok(role) => {
                Ok(role.annotations().get(NAMESPACE_ANNOTATION).map(|it| Self { cluster, namespace: it.clone() }))
            }
            Err(kube::Error::Api(refusal)) if matches!(refusal.code, 403 | 404) => Ok(None),
            Err(error) => {
                bail!("cannot look for Tranche in the cluster at {}: {}", config.cluster_url, api_message(&error))
            }
        }
    }

    async fn authority(&self) -> Result<String> {
        let map = Api::<ConfigMap>::namespaced(self.cluster.clone(), &self.namespace).get(AUTHORITY_MAP).await;
        let map = map.map_err(|error| anyhow!("cannot read the installation's CA: {}", api_message(&error)))?;
        let pem = map.data.unwrap_or_default().remove("ca.crt");
        pem.with_context(|| format!("Tranche has no certificate yet; see `kubectl -n {} get pods`", self.namespace))
    }

    async fn route(&self, globals: &Globals) -> Result<Route> {
        let link = |service: &'static str| {
            let (cluster, namespace) = (self.cluster.clone(), self.namespace.clone());
            let link: Link = format!("https://{service}.{namespace}.svc").parse().map_err(anyhow::Error::msg)?;
            anyhow::Ok(link.through(move || tunnel(cluster.clone(), namespace.clone(), service)))
        };
        let credentials = credentials(globals, self.authority().await?).await?;
        Ok(Route { scheduler: link(SCHEDULER)?, status: link(STATUS)?, credentials })
    }
}

/// Forwards a port of a ready pod through the API server, as `kubectl port-forward` does.
async fn tunnel(cluster: kube::Client, namespace: String, service: &str) -> io::Result<DuplexStream> {
    let failed = |error: kube::Error| io::Error::other(api_message(&error));
    let params = ListParams::default().labels(&format!("kubernetes.io/service-name={service}"));
    let slices = Api::<EndpointSlice>::namespaced(cluster.clone(), &namespace).list(&params).await.map_err(failed)?;
    let mut ready = Vec::new();
    for slice in &slices {
        let port = slice.ports.iter().flatten().find(|port| port.name.as_deref() == Some("grpc"));
        let port = port.and_then(|port| u16::try_from(port.port?).ok());
        let endpoints =
            slice.endpoints.iter().filter(|it| it.conditions.as_ref().is_some_and(|it| it.ready == Some(true)));
        ready.extend(endpoints.filter_map(|endpoint| endpoint.target_ref.as_ref()?.name.as_ref().zip(port)));
    }
    // At random, so that a second try can get past a pod whose node is lost.
    let chosen = rand::seq::IndexedRandom::choose(ready.as_slice(), &mut rand::rng()).copied();
    let (pod, port) = chosen.ok_or_else(|| io::Error::other(format!("no pod of {service} is ready")))?;
    let mut forwarder = Api::<Pod>::namespaced(cluster, &namespace).portforward(pod, &[port]).await.map_err(failed)?;
    let stream = forwarder.take_stream(port).ok_or_else(|| io::Error::other("the port was not forwarded"))?;
    tokio::spawn(forwarder.join());
    Ok(stream)
}
