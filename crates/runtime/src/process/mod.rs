//! The life of a service's process, from its flags to its exit.

pub(crate) mod logs;
mod monitor;

use std::{io, net::SocketAddr, path::PathBuf, pin::Pin, sync::Arc};

use futures::future::OptionFuture;
use tranche_resources::names::DEFAULT_LEASE_NAMESPACE;

use self::logs::LogArgs;
use crate::{
    environment::{Environment, Installation},
    grpc::server::{Endpoint, Listener, ServeError},
    kubernetes::{
        client::service_client,
        config::{ClusterArgs, ConnectError},
        reviews::Reviewer,
    },
    tasks::{Fault, Tasks, termination},
    tls::{Credentials, Keys},
};

/// The flags that every service binary takes.
#[derive(Clone, Debug, clap::Args)]
pub struct ServiceArgs {
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub log: LogArgs,
    #[command(flatten)]
    pub hosting: HostingArgs,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct HostingArgs {
    /// The installation's namespace. With it, every link has TLS and every caller is checked
    #[arg(long, value_name = "NAMESPACE")]
    installation: Option<String>,
    /// The token to show the other services. Left out: the kubeconfig's credentials
    #[arg(long, value_name = "FILE", requires = "installation")]
    token_file: Option<PathBuf>,
    /// Serve without TLS or authentication on an address that is not loopback
    #[arg(long, conflicts_with = "installation")]
    allow_insecure: bool,
    /// Work only in this namespace. May be repeated
    #[arg(long = "namespace", value_name = "NAMESPACE")]
    namespaces: Vec<String>,
    /// The address to serve /metrics, /livez and /readyz on
    #[arg(long, value_name = "ADDRESS")]
    monitor: Option<SocketAddr>,
}

#[derive(Clone, Debug, clap::Args)]
pub struct LeaseArgs {
    /// The namespace of the Lease that lets only one scheduler act on a cluster
    #[arg(long, env = "TRANCHE_LEASE_NAMESPACE", default_value = DEFAULT_LEASE_NAMESPACE, value_name = "NAMESPACE")]
    pub lease_namespace: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error("cannot make a Kubernetes client")]
    Client(#[from] kube::Error),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error("cannot catch signals")]
    Signals(#[from] io::Error),
    #[error("{0}")]
    Task(Fault),
}

pub struct Process {
    pub tasks: Tasks,
    pub environment: Environment,
    listener: Listener,
    monitor: Option<Listener>,
    termination: Pin<Box<dyn Future<Output = ()> + Send>>,
}

impl Process {
    pub async fn start(listen: SocketAddr, args: &ServiceArgs) -> Result<Self, ProcessError> {
        args.log.init();
        let (termination, hosting) = (Box::pin(termination()?), &args.hosting);
        if !listen.ip().is_loopback() && hosting.installation.is_none() && !hosting.allow_insecure {
            return Err(ServeError::NotLoopback(listen).into());
        }
        let listener = Listener::bind(listen).await?;
        let monitor = OptionFuture::from(hosting.monitor.map(Listener::bind)).await.transpose()?;
        let config = args.cluster.config().await?;
        let client = service_client(config.clone())?;
        let mut tasks = Tasks::default();
        let mut environment =
            Environment { namespaces: hosting.namespaces.clone(), ..Environment::local(client.clone()) };
        if let Some(namespace) = hosting.installation.clone() {
            let keys = Keys::follow(&client, &namespace, &mut tasks);
            environment.credentials = match &hosting.token_file {
                Some(path) => Credentials::from_token_file(path, keys.authority.clone())?,
                None => Credentials::of(&config, keys.authority.clone())?,
            };
            let reviewer = Arc::new(Reviewer::new(client, &namespace));
            environment.installation = Some(Installation { namespace, keys, reviewer });
        }
        Ok(Self { tasks, environment, listener, monitor, termination })
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// Serves until SIGINT or SIGTERM, or until a task dies.
    pub async fn serve(mut self, endpoints: Vec<Endpoint>) -> Result<(), ProcessError> {
        if let Some(listener) = self.monitor {
            listener.serve_http(monitor::routes(&endpoints, &mut self.tasks), &self.environment, &mut self.tasks);
        }
        self.listener.serve(endpoints, &self.environment, &mut self.tasks).await;
        self.tasks.run_until(self.termination).await.map_err(ProcessError::Task)
    }
}
