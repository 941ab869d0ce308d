//! Which cluster to talk to.

use std::{path::PathBuf, time::Duration};

use kube::{
    Config,
    config::{Cluster, InferConfigError, KubeConfigOptions, Kubeconfig, KubeconfigError},
};

use crate::proxy;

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
        // A pod's own API server is never behind a proxy.
        if let Some(cluster) = self.cluster() {
            let proxy = cluster.proxy_url.filter(|url| !url.is_empty());
            let proxy = proxy.or_else(|| proxy::from_environment(&config.cluster_url));
            config.proxy_url = proxy.map(|url| url.parse()).transpose().map_err(KubeconfigError::ParseProxyUrl)?;
        }
        // A write that kube repeats minutes later would outlast the Lease that allowed it. Our queues retry instead.
        config.default_retry = false;
        config.read_timeout = Some(READ_TIMEOUT);
        Ok(config)
    }

    /// The kubeconfig's entry for the cluster. kube reads its proxy too, but by other rules than kubectl.
    fn cluster(&self) -> Option<Cluster> {
        let file = self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from).ok()?;
        let chosen = self.context.clone().or(file.current_context)?;
        let context = file.contexts.into_iter().find(|context| context.name == chosen)?.context?;
        file.clusters.into_iter().find(|cluster| cluster.name == context.cluster)?.cluster
    }
}
