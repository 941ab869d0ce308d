//! `tranche demo`: a throwaway cluster, the services, and two releases to watch.

mod app;
mod story;
mod viewer;

use std::net::Ipv4Addr;

use anyhow::{Context, Error, Result};
use tranche_resources::{crds, install, names::DEFAULT_LEASE_NAMESPACE};
use tranche_runtime::{Environment, Listener, Tasks, termination};
use tranche_sandbox::Sandbox;

use crate::{
    client::{Client, DEFAULT_NAMESPACE},
    exit::Exit,
    locate::Route,
    output, services,
};

pub(crate) async fn run() -> Result<Exit> {
    output::print([
        "Starting a throwaway cluster: a real etcd, API server and Deployment controller.",
        "Its pods are simulated, so no container runs. Your own clusters are not touched.",
    ])?;
    let sandbox = Sandbox::start_with(&crds()).await.context("cannot start the cluster")?;
    // Until here a signal ends the process outright, which the sandbox cleans up after, so no download is awaited.
    let interrupted = termination()?;
    let cluster = sandbox.client();
    install(&cluster, DEFAULT_LEASE_NAMESPACE).await?;

    let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0).into()).await?;
    let link = services::link_to(listener.address())?;
    let mut tasks = Tasks::default();
    let environment = Environment::local(cluster.clone());
    let endpoints =
        services::start(&environment, listener.address(), DEFAULT_LEASE_NAMESPACE, Default::default(), &mut tasks)?;
    listener.serve(endpoints, &environment, &mut tasks).await;

    let mut ending = Ok(Exit::Interrupted);
    let show = async {
        let client = Client::new(&Route::plain(&link), DEFAULT_NAMESPACE);
        tokio::select! {
            told = story::tell(&client, cluster) => ending = told.map(|()| Exit::Success),
            () = interrupted => {}
        }
    };
    tasks.run_until(show).await.map_err(Error::from_boxed)?;
    ending
}
