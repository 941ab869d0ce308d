//! The scheduler owns plans and rollouts: it takes every command, and decides what happens next.

mod api;
mod calls;
mod deployers;
mod executor;
mod lease;
mod pods;
mod reconcile;
mod records;
mod report;
mod scheduler;
mod store;
mod writes;

use std::{net::SocketAddr, sync::Arc};

use kube::Client;
use tranche_proto::v1::scheduler_service_server::{SERVICE_NAME, SchedulerServiceServer};
use tranche_runtime::{Endpoint, Link, MAX_REQUEST_BYTES, Tasks};

pub use crate::deployers::DeployerArgs;
use crate::{api::Api, lease::Election, scheduler::Scheduler};

pub struct Config {
    /// Where this scheduler listens. It is part of its identity in the Lease.
    pub address: SocketAddr,
    pub executor: Link,
    pub lease_namespace: String,
    pub deployers: DeployerArgs,
}

/// Starts a scheduler, which acts and answers once it holds the Lease.
pub fn start(client: Client, config: &Config, tasks: &mut Tasks) -> Endpoint {
    let election = Election::new(client.clone(), &config.lease_namespace, config.address);
    let (scheduler, launches) = Scheduler::new(client, config, election.identity(), tasks.stopping());
    let scheduler = Arc::new(scheduler);
    let (leader, stopping) = (scheduler.clone(), tasks.stopping());
    tasks.spawn_graceful("scheduler", async move { election.lead(stopping, leader.run(launches)).await });
    let ready = scheduler.ready.subscribe();
    let server = SchedulerServiceServer::new(Api(scheduler)).max_decoding_message_size(MAX_REQUEST_BYTES);
    Endpoint { name: SERVICE_NAME, add_to: Box::new(|routes| routes.add_service(server)), ready }
}
