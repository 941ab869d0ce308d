//! The executor watches workloads and makes the next safe write toward a goal. It keeps no goal.

mod api;
mod checks;
mod cluster;
mod deployment;
mod lease;

use std::sync::Arc;

use kube::Client;
use tranche_proto::v1::executor_service_server::{ExecutorServiceServer, SERVICE_NAME};
use tranche_runtime::{Endpoint, MAX_REQUEST_BYTES, Outbound, OutboundArgs, Tasks};

use crate::{api::Api, cluster::Cluster, lease::LeaseGuard};

/// Starts watching the cluster. Only the holder of the Lease in `lease_namespace` may ask for writes.
pub fn start(client: Client, lease_namespace: &str, outbound: &OutboundArgs, tasks: &mut Tasks) -> Endpoint {
    let cluster = Cluster::start(client.clone(), tasks);
    let outbound = Outbound::new(client.clone(), outbound);
    let lease = LeaseGuard::start(client, lease_namespace, tasks);
    let ready = cluster.readiness();
    let api = Arc::new(Api { cluster, lease, outbound, stopping: tasks.stopping() });
    // A goal carries two pod templates, each of which etcd allows to be over 1 MiB.
    let server = ExecutorServiceServer::from_arc(api).max_decoding_message_size(4 * MAX_REQUEST_BYTES);
    Endpoint { name: SERVICE_NAME, add_to: Box::new(|routes| routes.add_service(server)), ready }
}
