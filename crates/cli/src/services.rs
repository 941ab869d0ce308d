//! All three services in one process.

use std::net::SocketAddr;

use anyhow::{Error, Result};
use tranche_runtime::{Endpoint, Environment, Link, OutboundArgs, Tasks};
use tranche_scheduler::{DeployerArgs, OnLostLease};

#[derive(Default, clap::Args)]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    outbound: OutboundArgs,
    #[command(flatten)]
    secrets: tranche_executor::SecretArgs,
    #[command(flatten)]
    deployers: DeployerArgs,
}

pub(crate) fn link_to(address: SocketAddr) -> Result<Link> {
    address.to_string().parse().map_err(Error::msg)
}

/// Starts them for one listener on `address`. They call each other through it, just as when they run apart.
pub(crate) fn start(
    environment: &Environment,
    address: SocketAddr,
    lease_namespace: &str,
    checks: CheckArgs,
    tasks: &mut Tasks,
) -> Result<Vec<Endpoint>> {
    let link = link_to(address)?;
    let config = tranche_scheduler::Config {
        address,
        socket: address,
        on_lost_lease: OnLostLease::StartOver,
        executor: link.clone(),
        lease_namespace: lease_namespace.to_owned(),
        deployers: checks.deployers,
    };
    Ok(vec![
        tranche_executor::start(environment, lease_namespace, &checks.outbound, &checks.secrets, tasks),
        tranche_scheduler::start(environment, &config, tasks),
        tranche_status::start(environment, &link, &link, &checks.outbound, false, tasks),
    ])
}
