//! `tranche-status`.

use std::net::SocketAddr;

use clap::Parser;
use tranche_runtime::{Link, OutboundArgs, Process, ServiceArgs};

/// Says where each plan stands and why: over gRPC, in conditions and in events
#[derive(Parser)]
#[command(name = "tranche-status", version)]
struct Args {
    /// The address to serve gRPC on
    #[arg(long, default_value = "127.0.0.1:7472", value_name = "ADDRESS")]
    listen: SocketAddr,
    /// The scheduler's address
    #[arg(long, env = "TRANCHE_SCHEDULER", default_value = "http://127.0.0.1:7470", value_name = "URL")]
    scheduler: Link,
    /// The executor's address
    #[arg(long, env = "TRANCHE_EXECUTOR", default_value = "http://127.0.0.1:7471", value_name = "URL")]
    executor: Link,
    /// Give each plan a series, which shows its namespace and name to anyone who can reach --monitor
    #[arg(long)]
    plan_metrics: bool,
    #[command(flatten)]
    outbound: OutboundArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

// One thread keeps up with a large cluster, and waking a second costs more than the work does.
#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let mut process = Process::start(args.listen, &args.service).await?;
    let status = tranche_status::start(
        &process.environment,
        &args.scheduler,
        &args.executor,
        &args.outbound,
        args.plan_metrics,
        &mut process.tasks,
    );
    Ok(process.serve(vec![status]).await?)
}
