//! The services and the namespace that a command is about.

use std::{error::Error, io::ErrorKind, time::Duration};

use anyhow::{Context, Result, anyhow};
use kube::config::{Kubeconfig, KubeconfigError};
use tonic::{Code, Response, Status};
use tranche_proto::v1::{
    self, scheduler_service_client::SchedulerServiceClient, status_service_client::StatusServiceClient,
};
use tranche_runtime::{ClusterArgs, Connection};

use crate::{
    globals::Globals,
    locate::{Route, route, route_to_installation},
    output::plain,
};

pub(crate) const DEFAULT_NAMESPACE: &str = "default";
pub(crate) const RECONNECT_PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Client {
    pub(crate) scheduler: Service<SchedulerServiceClient<Connection>>,
    pub(crate) status: Service<StatusServiceClient<Connection>>,
    /// Empty with `--all-namespaces`, as in the API.
    pub(crate) namespace: String,
    pub(crate) is_namespace_explicit: bool,
}

impl Client {
    pub(crate) fn new(Route { scheduler, status, credentials }: &Route, namespace: &str) -> Self {
        Self {
            scheduler: Service {
                stub: SchedulerServiceClient::new(scheduler.connect(credentials)),
                url: scheduler.url(),
            },
            status: Service { stub: StatusServiceClient::new(status.connect(credentials)), url: status.url() },
            namespace: namespace.to_owned(),
            is_namespace_explicit: false,
        }
    }

    pub(crate) async fn from_flags(globals: &Globals) -> Result<Self> {
        Self::by(route(globals), globals).await
    }

    /// It never falls back on a local server, which would pass for the cluster that was named.
    pub(crate) async fn of_installation(globals: &Globals) -> Result<Self> {
        let route =
            async { route_to_installation(globals).await?.context("Tranche is not installed there, or not for you") };
        Self::by(route, globals).await
    }

    async fn by(route: impl Future<Output = Result<Route>>, globals: &Globals) -> Result<Self> {
        let namespace = match &globals.namespace {
            _ if globals.all_namespaces => String::new(),
            Some(namespace) => namespace.clone(),
            None => context_namespace(&globals.cluster)?.unwrap_or_else(|| DEFAULT_NAMESPACE.to_owned()),
        };
        let client = Self::new(&route.await?, &namespace);
        Ok(Self { is_namespace_explicit: globals.namespace.is_some(), ..client })
    }

    /// All of a plan's rollouts, newest first.
    pub(crate) async fn history(&self, namespace: &str, plan: &str) -> Result<Vec<v1::Rollout>, Status> {
        let mut request =
            v1::ListRolloutsRequest { namespace: namespace.to_owned(), plan: plan.to_owned(), ..Default::default() };
        let mut rollouts = Vec::new();
        loop {
            let page = self.scheduler.stub().list_rollouts(request.clone()).await?.into_inner();
            rollouts.extend(page.rollouts);
            if page.next_page_token.is_empty() {
                return Ok(rollouts);
            }
            request.page_token = page.next_page_token;
        }
    }
}

/// Having no kubeconfig is fine. A broken one is an error, since a guess could steer the wrong namespace.
fn context_namespace(cluster: &ClusterArgs) -> Result<Option<String>> {
    let is_absent = |error: &KubeconfigError| match error {
        KubeconfigError::ReadConfig(cause, _) => cause.kind() == ErrorKind::NotFound,
        other => matches!(other, KubeconfigError::FindPath),
    };
    let kubeconfig = match cluster.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from) {
        Err(error) if is_absent(&error) && cluster.kubeconfig.is_none() && cluster.context.is_none() => {
            return Ok(None);
        }
        read => read.map_err(|error| anyhow!("cannot find the namespace, so pass -n: {error}"))?,
    };
    let chosen = cluster.context.clone().or(kubeconfig.current_context).filter(|name| !name.is_empty());
    let Some(name) = chosen else { return Ok(None) };
    let named = kubeconfig.contexts.into_iter().find(|context| context.name == name);
    let named = named.with_context(|| format!("the kubeconfig has no context {name:?}"))?;
    Ok(named.context.and_then(|context| context.namespace).filter(|namespace| !namespace.is_empty()))
}

pub(crate) struct Service<Stub> {
    stub: Stub,
    url: String,
}

impl<Stub: Clone> Service<Stub> {
    pub(crate) fn stub(&self) -> Stub {
        self.stub.clone()
    }

    pub(crate) async fn call<T>(&self, call: impl AsyncFnOnce(&mut Stub) -> Result<Response<T>, Status>) -> Result<T> {
        call(&mut self.stub()).await.map(Response::into_inner).map_err(|status| self.explain(&status))
    }

    /// The failure in words, with what to do about it.
    pub(crate) fn explain(&self, status: &Status) -> anyhow::Error {
        let (url, message) = (&self.url, plain(status.message()));
        match status.code() {
            _ if is_unreachable(status) && url.starts_with("https") => {
                anyhow!("cannot reach Tranche at {url}: {}", root_cause(status))
            }
            Code::Unauthenticated => anyhow!(
                "{message}; check that kubectl works with this kubeconfig. If it does so through a proxy with \
                 credentials of its own, such as Rancher, set TRANCHE_TOKEN_FILE to a file with a token of the cluster's"
            ),
            Code::PermissionDenied if let Some(role) = role_for(status) => {
                anyhow!("{message}; the ClusterRole {role} allows that")
            }
            _ if is_unreachable(status) => anyhow!(
                "no Tranche server answers at {url} ({message}); \
                 install the chart, start one with `tranche serve --install`, or name another with --server. \
                 If the chart is installed, its `rbac.clients` may not include you"
            ),
            Code::Unimplemented => anyhow!(
                "the server at {url} does not offer this call; \
                 if the services run apart, --server is the scheduler and --status-server the status service"
            ),
            Code::Unavailable => anyhow!("{message}; try again in a moment"),
            _ => anyhow!("{message}"),
        }
    }
}

/// The chart's role that has the right which a refusal names.
fn role_for(refusal: &Status) -> Option<&'static str> {
    let (verb, resource) = tranche_proto::missing_right(refusal)?;
    match verb.as_str() {
        _ if resource != "rolloutplans" || verb == "deploy" => None,
        "override" => Some("tranche-overrider"),
        "get" | "list" | "watch" => Some("tranche-viewer"),
        "approve" | "promote" | "freeze" | "unfreeze" => Some("tranche-approver"),
        _ => Some("tranche-operator"),
    }
}

fn root_cause(status: &Status) -> String {
    let causes = std::iter::successors(status.source(), |cause| (*cause).source());
    causes.last().map(|cause| plain(&cause.to_string())).unwrap_or_default()
}

/// Whether the connection failed. What a server answers has no underlying error.
pub(crate) fn is_unreachable(status: &Status) -> bool {
    status.source().is_some()
}

/// Whether a stream that ended like this is worth opening again.
pub(crate) fn is_transient(status: &Status) -> bool {
    is_unreachable(status) || matches!(status.code(), Code::Unavailable | Code::Unknown | Code::Cancelled)
}

/// Joins every page of a list. `page` takes a token, and gives the items and the next token.
pub(crate) async fn all_pages<T>(page: impl AsyncFn(String) -> Result<(Vec<T>, String)>) -> Result<Vec<T>> {
    let (mut items, mut token) = page(String::new()).await?;
    while !token.is_empty() {
        let (more, next) = page(token).await?;
        items.extend(more);
        token = next;
    }
    Ok(items)
}
