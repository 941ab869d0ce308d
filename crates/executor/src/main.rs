//! `tranche-executor`.

use std::net::SocketAddr;

use clap::Parser;
use tranche_runtime::{LeaseArgs, OutboundArgs, Process, ServiceArgs};

/// Watches workloads, and makes the writes that the scheduler asks for
#[derive(Parser)]
#[command(name = "tranche-executor", version)]
struct Args {
    /// The loopback address to serve gRPC on
    #[arg(long, default_value = "127.0.0.1:7471", value_name = "ADDRESS")]
    listen: SocketAddr,
    #[command(flatten)]
    outbound: OutboundArgs,
    #[command(flatten)]
    lease: LeaseArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let mut process = Process::start(args.listen, &args.service).await?;
    let executor =
        tranche_executor::start(process.client(), &args.lease.lease_namespace, &args.outbound, &mut process.tasks);
    Ok(process.serve(vec![executor]).await?)
}
