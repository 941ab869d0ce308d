//! `tranche-executor`.

use std::net::SocketAddr;

use clap::Parser;
use tranche_runtime::{LeaseArgs, OutboundArgs, Process, ServiceArgs};

/// Watches workloads, and makes the writes that the scheduler asks for
#[derive(Parser)]
#[command(name = "tranche-executor", version)]
struct Args {
    /// The address to serve gRPC on
    #[arg(long, default_value = "127.0.0.1:7471", value_name = "ADDRESS")]
    listen: SocketAddr,
    /// Serve nothing: take Tranche's labels off every workload, lift no pause, and exit
    #[arg(long)]
    uninstall: bool,
    #[command(flatten)]
    upkeep: tranche_executor::UpkeepArgs,
    #[command(flatten)]
    outbound: OutboundArgs,
    #[command(flatten)]
    secrets: tranche_executor::SecretArgs,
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
    if args.uninstall {
        return tranche_executor::uninstall(&process.environment).await.map_err(anyhow::Error::from_boxed);
    }
    tranche_executor::start_upkeep(&process.environment, &args.upkeep, &mut process.tasks).await?;
    let executor = tranche_executor::start(
        &process.environment,
        &args.lease.lease_namespace,
        &args.outbound,
        &args.secrets,
        &mut process.tasks,
    );
    Ok(process.serve(vec![executor]).await?)
}
