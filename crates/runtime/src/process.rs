//! The life of a service's process, from its flags to its exit.

use std::{io, net::SocketAddr, pin::Pin};

use kube::Client;
use tranche_resources::names::DEFAULT_LEASE_NAMESPACE;

use crate::{ClusterArgs, ConnectError, Endpoint, Fault, Listener, LogArgs, ServeError, Tasks, termination};

/// The flags that every service binary takes.
#[derive(Clone, Debug, clap::Args)]
pub struct ServiceArgs {
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub log: LogArgs,
    /// Serve without TLS or authentication on an address that is not loopback
    #[arg(long)]
    pub allow_insecure: bool,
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
    client: Client,
    listener: Listener,
    termination: Pin<Box<dyn Future<Output = ()> + Send>>,
}

impl Process {
    pub async fn start(listen: SocketAddr, args: &ServiceArgs) -> Result<Self, ProcessError> {
        args.log.init();
        let termination = Box::pin(termination()?);
        if !listen.ip().is_loopback() && !args.allow_insecure {
            return Err(ServeError::NotLoopback(listen).into());
        }
        let listener = Listener::bind(listen).await?;
        let client = Client::try_from(args.cluster.config().await?)?;
        Ok(Self { tasks: Tasks::default(), client, listener, termination })
    }

    pub fn client(&self) -> Client {
        self.client.clone()
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// Serves until SIGINT or SIGTERM, or until a task dies.
    pub async fn serve(mut self, endpoints: Vec<Endpoint>) -> Result<(), ProcessError> {
        self.listener.serve(endpoints, &mut self.tasks).await?;
        self.tasks.run_until(self.termination).await.map_err(ProcessError::Task)
    }
}
