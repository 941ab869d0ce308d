//! Talking to the API server.

use std::{path::PathBuf, time::Duration};

use futures::{
    StreamExt,
    stream::{self, BoxStream, SelectAll},
};
use kube::{
    Api, Config,
    api::DynamicObject,
    config::{InferConfigError, KubeConfigOptions, Kubeconfig, KubeconfigError},
    runtime::watcher::{self, Event},
};
use tonic::{Code, Status};

use crate::queue::backoff;

/// A watch is renewed this often, so that a dead connection is noticed in about as long.
const WATCH_SECONDS: u32 = 60;
const MAX_WATCH_BACKOFF: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default, clap::Args)]
pub struct ClusterArgs {
    /// The kubeconfig file. Left out: $KUBECONFIG, ~/.kube/config, or the pod's service account
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error("cannot use the kubeconfig")]
    Kubeconfig(#[from] KubeconfigError),
    #[error("found no cluster; pass --kubeconfig")]
    Infer(#[from] InferConfigError),
}

impl ClusterArgs {
    pub async fn config(&self) -> Result<Config, ConnectError> {
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        let mut config = match (&self.kubeconfig, &self.context) {
            (Some(path), _) => Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?,
            (None, Some(_)) => Config::from_kubeconfig(&options).await?,
            (None, None) => Config::infer().await?,
        };
        // A write that kube repeats minutes later would outlast the Lease that allowed it. Our queues retry instead.
        config.default_retry = false;
        config.read_timeout = Some(Duration::from_secs(u64::from(WATCH_SECONDS) + 15));
        Ok(config)
    }
}

/// Follows a resource for ever. `Err` says that it cannot be read, and is followed by a fresh list once it can.
pub async fn watch(
    api: Api<DynamicObject>,
    config: watcher::Config,
    handle: impl FnMut(Result<Event<DynamicObject>, String>),
) {
    watch_all(vec![api], config, handle).await;
}

/// Several watches as one: a single list, and then all their changes. It ends when any of them must list again.
fn merged(
    apis: &[Api<DynamicObject>],
    config: &watcher::Config,
) -> BoxStream<'static, watcher::Result<Event<DynamicObject>>> {
    let mut unlisted: Vec<_> = apis.iter().map(|api| watcher::watcher(api.clone(), config.clone()).boxed()).collect();
    if unlisted.len() == 1 {
        return unlisted.remove(0);
    }
    let events = stream::unfold((unlisted, SelectAll::new()), |(mut unlisted, mut listed)| async move {
        while let Some(listing) = unlisted.last_mut() {
            match listing.next().await? {
                Ok(Event::Init) => {}
                Ok(Event::InitDone) => {
                    listed.push(unlisted.pop()?);
                    if unlisted.is_empty() {
                        return Some((Ok(Event::InitDone), (unlisted, listed)));
                    }
                }
                event => return Some((event, (unlisted, listed))),
            }
        }
        let event = listed.next().await.filter(|event| !matches!(event, Ok(Event::Init)))?;
        Some((event, (unlisted, listed)))
    });
    stream::iter([Ok(Event::Init)]).chain(events).boxed()
}

pub(crate) async fn watch_all(
    apis: Vec<Api<DynamicObject>>,
    config: watcher::Config,
    mut handle: impl FnMut(Result<Event<DynamicObject>, String>),
) {
    let resource = apis.first().map(Api::resource_url);
    let config = config.timeout(WATCH_SECONDS);
    let mut failures = 0;
    loop {
        let mut events = merged(&apis, &config);
        while let Some(event) = events.next().await {
            let error = match event {
                Ok(event) => {
                    failures = if matches!(event, Event::Init) { failures } else { 0 };
                    handle(Ok(event));
                    continue;
                }
                Err(error) => error,
            };
            failures += 1;
            let cause = match &error {
                watcher::Error::InitialListFailed(cause) | watcher::Error::WatchStartFailed(cause) => {
                    Some(api_message(cause))
                }
                _ => None,
            };
            // The watcher resumes by itself from a dropped or expired watch.
            match &cause {
                Some(cause) => {
                    tracing::warn!(resource, cause, "cannot watch");
                    handle(Err(cause.clone()));
                }
                None => tracing::debug!(resource, %error, "watch interrupted"),
            }
            tokio::time::sleep(backoff(failures + 4).min(MAX_WATCH_BACKOFF)).await;
            if cause.is_some() {
                break;
            }
        }
    }
}

/// What the API server said, without kube's dump of the whole reply.
pub fn api_message(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => status.message.trim().to_owned(),
        other => other.to_string(),
    }
}

pub fn is_not_found(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == 404)
}

pub fn is_conflict(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == 409)
}

/// The gRPC status that means the same as the API server's answer.
pub fn kube_status(error: kube::Error) -> Status {
    let code = match &error {
        kube::Error::Api(status) => match status.code {
            400 | 413 | 422 => Code::InvalidArgument,
            401 => Code::Unauthenticated,
            403 => Code::PermissionDenied,
            404 => Code::NotFound,
            409 => Code::Aborted,
            _ => Code::Unavailable,
        },
        _ => Code::Unavailable,
    };
    Status::new(code, tranche_core::rollout::clipped(api_message(&error)))
}
