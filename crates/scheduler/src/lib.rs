//! The scheduler owns plans and rollouts: it takes every command, and decides what happens next.

mod api;
mod config;
mod deployers;
mod election;
mod executor;
mod failure;
mod leader;
mod metrics;
mod store;
mod terms;

use std::net::SocketAddr;

use axum::{middleware::from_fn_with_state, routing::any};
use tokio::sync::watch::{Receiver, Sender};
use tonic::service::Routes;
use tranche_proto::v1::scheduler_service_server::SERVICE_NAME;
use tranche_runtime::{Endpoint, Environment, Tasks};

pub use crate::{
    config::{Config, OnLostLease},
    deployers::DeployerArgs,
};
use crate::{
    election::{Election, Standby, forward, identity},
    terms::Terms,
};

/// Starts a scheduler. It acts once it holds the Lease, and until then passes calls on to the one that does.
pub fn start(environment: &Environment, config: &Config, tasks: &mut Tasks) -> Endpoint {
    let identity = identity(config.address, config.socket);
    let election = Election::new(environment.client.clone(), &config.lease_namespace, identity);
    let (standby, ready) = (Standby::new(environment, election.other_leader()), Sender::new(false));
    let (endpoint_ready, leads, current) = (ready.subscribe(), Sender::new(false), Sender::new(None));
    tasks.spawn("readiness", report_readiness(leads.subscribe(), election.other_leader(), ready));
    let calls = any(terms::answer).with_state(current.subscribe());
    let terms = Terms { environment: environment.clone(), config: config.clone(), election, current, leads };
    tasks.spawn_graceful("scheduler", terms.run(tasks.stopping()));

    let add_to = |routes: Routes| {
        let router = routes.into_axum_router().route(&format!("/{SERVICE_NAME}/{{*method}}"), calls);
        router.layer(from_fn_with_state(standby, forward)).into()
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
