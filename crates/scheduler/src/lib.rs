//! The scheduler owns plans and rollouts: it takes every command, and decides what happens next.

mod api;
mod calls;
mod deployers;
mod executor;
mod lease;
mod metrics;
mod pods;
mod publishers;
mod reconcile;
mod records;
mod report;
mod scheduler;
mod standby;
mod store;
mod writes;

use std::{net::SocketAddr, sync::Arc};

use axum::middleware::from_fn_with_state;
use tokio::sync::watch::{Receiver, Sender};
use tonic::service::Routes;
use tranche_proto::v1::scheduler_service_server::{SERVICE_NAME, SchedulerServiceServer};
use tranche_runtime::{Endpoint, Environment, Link, MAX_REQUEST_BYTES, Tasks};

pub use crate::deployers::DeployerArgs;
use crate::{api::Api, lease::Election, scheduler::Scheduler, standby::Standby};

pub struct Config {
    /// Where other schedulers reach this one. It is part of its identity in the Lease.
    pub address: SocketAddr,
    pub executor: Link,
    pub lease_namespace: String,
    pub deployers: DeployerArgs,
}

/// Starts a scheduler. It acts once it holds the Lease, and until then passes calls on to the one that does.
pub fn start(environment: &Environment, config: &Config, tasks: &mut Tasks) -> Endpoint {
    let election = Election::new(environment.client.clone(), &config.lease_namespace, config.address);
    let (scheduler, launches) = Scheduler::new(environment, config, election.identity(), tasks.stopping());
    let scheduler = Arc::new(scheduler);
    let (standby, ready) = (Standby::new(environment, election.other_leader()), Sender::new(false));
    let endpoint_ready = ready.subscribe();
    tasks.spawn("readiness", report_readiness(scheduler.ready.subscribe(), election.other_leader(), ready));
    let (leader, stopping) = (scheduler.clone(), tasks.stopping());
    tasks.spawn_graceful("scheduler", async move { election.lead(stopping, leader.run(launches)).await });

    let server = SchedulerServiceServer::new(Api(scheduler)).max_decoding_message_size(MAX_REQUEST_BYTES);
    let add_to = |routes: Routes| {
        routes.add_service(server).into_axum_router().layer(from_fn_with_state(standby, standby::forward)).into()
    };
    Endpoint { name: SERVICE_NAME, add_to: Box::new(add_to), ready: endpoint_ready }
}

async fn report_readiness(mut leads: Receiver<bool>, mut other: Receiver<Option<SocketAddr>>, ready: Sender<bool>) {
    loop {
        metrics::set_leading(*leads.borrow());
        ready.send_replace(*leads.borrow_and_update() || other.borrow_and_update().is_some());
        tokio::select! {
            Ok(()) = leads.changed() => {}
            Ok(()) = other.changed() => {}
            else => std::future::pending().await,
        }
    }
}
