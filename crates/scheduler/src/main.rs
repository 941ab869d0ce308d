//! `tranche-scheduler`.

use std::net::{IpAddr, SocketAddr};

use clap::Parser;
use tranche_runtime::{LeaseArgs, Link, Process, ServiceArgs};
use tranche_scheduler::{Config, DeployerArgs, OnLostLease};

/// Stores plans, runs their rollouts, and takes every command
#[derive(Parser)]
#[command(name = "tranche-scheduler", version)]
struct Args {
    /// The address to serve gRPC on
    #[arg(long, default_value = "127.0.0.1:7470", value_name = "ADDRESS")]
    listen: SocketAddr,
    /// The IP address at which other schedulers reach this one. Left out: that of --listen
    #[arg(long, value_name = "IP")]
    advertise: Option<IpAddr>,
    /// The executor's address
    #[arg(long, env = "TRANCHE_EXECUTOR", default_value = "http://127.0.0.1:7471", value_name = "URL")]
    executor: Link,
    #[command(flatten)]
    deployers: DeployerArgs,
    #[command(flatten)]
    lease: LeaseArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

// One thread keeps up with a large cluster, and waking a second costs more than the work does.
#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let mut process = Process::start(args.listen, &args.service).await?;
    let address = SocketAddr::new(args.advertise.unwrap_or(args.listen.ip()), process.address().port());
    let config = Config {
        address,
        socket: process.address(),
        on_lost_lease: OnLostLease::Exit,
        executor: args.executor,
        deployers: args.deployers,
        lease_namespace: args.lease.lease_namespace,
    };
    let scheduler = tranche_scheduler::start(&process.environment, &config, &mut process.tasks);
    Ok(process.serve(vec![scheduler]).await?)
}
