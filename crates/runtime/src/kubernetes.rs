//! Talking to the API server.

use std::{path::PathBuf, time::Duration};

use kube::{
    Config,
    config::{InferConfigError, KubeConfigOptions, Kubeconfig, KubeconfigError},
};
use tonic::{Code, Status};

use crate::watch::WATCH_SECONDS;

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
