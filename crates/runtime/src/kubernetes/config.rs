//! Which cluster to talk to.

use std::{path::PathBuf, time::Duration};

use kube::{
    Config,
    config::{InferConfigError, KubeConfigOptions, Kubeconfig, KubeconfigError},
};

/// This clock also runs while a connection is idle in the pool, which keeps it for 90 s. Any shorter, and it could run
/// out just after a request has been sent.
const READ_TIMEOUT: Duration = Duration::from_secs(120);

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
        config.read_timeout = Some(READ_TIMEOUT);
        Ok(config)
    }
}
