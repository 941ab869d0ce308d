//! The executor watches workloads and makes the next safe write toward a goal. It keeps no goal.

mod annotations;
mod api;
mod certificates;
mod checks;
mod cluster;
mod config;
mod deployment;
mod error;
mod examine;
mod lease;
mod pod_set;
mod reap;
mod step;
mod traffic;
mod uninstall;
mod webhook;
mod workload;

use std::{
    hash::{BuildHasher, RandomState},
    net::SocketAddr,
    sync::Arc,
};

use tranche_core::fields::Period;
use tranche_proto::v1::executor_service_server::{ExecutorServiceServer, SERVICE_NAME};
use tranche_runtime::{Endpoint, Environment, Listener, MAX_REQUEST_BYTES, Outbound, OutboundArgs, ServeError, Tasks};

pub use crate::uninstall::uninstall;
use crate::{api::Api, certificates::Certificates, cluster::Cluster, lease::LeaseGuard};

#[derive(Default, clap::Args)]
pub struct SecretArgs {
    /// Watch the Secrets that workloads with plans use, which a plan's `config.secrets` needs
    #[arg(long)]
    watch_secrets: bool,
}

/// Starts watching the cluster. Only the holder of the Lease in `lease_namespace` may ask for writes.
pub fn start(
    environment: &Environment,
    lease_namespace: &str,
    outbound: &OutboundArgs,
    secrets: &SecretArgs,
    tasks: &mut Tasks,
) -> Endpoint {
    let cluster = Cluster::start(environment.clone(), secrets.watch_secrets, tasks);
    cluster.follow_config(lease_namespace, tasks);
    let lease = LeaseGuard::start(environment.client.clone(), lease_namespace, tasks);
    let (ready, outbound) = (cluster.readiness(), Outbound::start(environment, outbound, tasks));
    let api =
        Arc::new(Api { id: RandomState::new().hash_one(()), cluster, lease, outbound, stopping: tasks.stopping() });
    // A goal carries two pod templates, each of which etcd allows to be over 1 MiB.
    let server = ExecutorServiceServer::from_arc(api).max_decoding_message_size(4 * MAX_REQUEST_BYTES);
    Endpoint { name: SERVICE_NAME, add_to: Box::new(|routes| routes.add_service(server)), ready }
}

/// What the executor does for its installation.
#[derive(clap::Args)]
pub struct UpkeepArgs {
    /// The address to serve the hold's admission webhook on
    #[arg(long, value_name = "ADDRESS", requires = "installation")]
    webhook: Option<SocketAddr>,
    /// How long a certificate lasts. It is renewed when a third of that is left
    #[arg(long, value_name = "DURATION", default_value = "720h", value_parser = lifetime)]
    certificate_lifetime: Period,
    /// A further name or address for the certificate, by which other clusters call this one
    #[arg(long = "certificate-name", value_name = "NAME")]
    certificate_names: Vec<String>,
    /// Something else, such as cert-manager, keeps the certificate in its Secret
    #[arg(long)]
    external_certificates: bool,
}

fn lifetime(text: &str) -> Result<Period, String> {
    Some(text.parse::<Period>()?)
        .filter(|period| period.get().as_secs() >= 10)
        .ok_or_else(|| "must be at least 10s".to_owned())
}

pub async fn start_upkeep(environment: &Environment, args: &UpkeepArgs, tasks: &mut Tasks) -> Result<(), ServeError> {
    if let Some(installation) = &environment.installation {
        let lifetime = (!args.external_certificates).then_some(args.certificate_lifetime.get());
        let certificates =
            Certificates::new(&environment.client, &installation.namespace, lifetime, &args.certificate_names);
        tasks.spawn("certificates", certificates.keep());
    }
    if let Some((address, installation)) = args.webhook.zip(environment.installation.as_ref()) {
        Listener::bind(address).await?.serve_http(webhook::routes(&installation.namespace), environment, tasks);
    }
    Ok(())
}
