//! What a scheduler is started with.

use std::net::SocketAddr;

use tranche_runtime::Link;

use crate::deployers::DeployerArgs;

#[derive(Clone)]
pub struct Config {
    /// Where other schedulers reach this one. Its identity in the Lease ends with it.
    pub address: SocketAddr,
    /// What it listens on.
    pub socket: SocketAddr,
    pub executor: Link,
    pub lease_namespace: String,
    pub on_lost_lease: OnLostLease,
    pub deployers: DeployerArgs,
}

#[derive(Clone, Copy)]
pub enum OnLostLease {
    /// For a process that something will restart.
    Exit,
    /// Stands for the Lease again, as a new process would.
    StartOver,
}
