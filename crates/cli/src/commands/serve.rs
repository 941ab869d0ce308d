//! `tranche serve`.

use std::net::SocketAddr;

use anyhow::{Context, Result, bail};
use kube::{
    Api,
    api::{DynamicObject, ListParams},
};
use tranche_resources::{install, plan_resource, rollout_resource};
use tranche_runtime::{ClusterArgs, LeaseArgs, LogArgs, Process, ServiceArgs, api_message, is_not_found, termination};

use crate::services;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// First apply the CRDs and the hold policy
    #[arg(long)]
    install: bool,
    /// The loopback address to serve gRPC on
    #[arg(long, default_value = "127.0.0.1:7470", value_name = "ADDRESS")]
    listen: SocketAddr,
    #[command(flatten)]
    checks: services::CheckArgs,
    #[command(flatten)]
    lease: LeaseArgs,
    #[command(flatten)]
    log: LogArgs,
}

pub(crate) async fn run(args: Args, cluster: ClusterArgs) -> Result<()> {
    anyhow::ensure!(
        args.listen.ip().is_loopback(),
        "{} is not a loopback address, and `serve` has neither TLS nor authentication",
        args.listen
    );
    let mut process =
        Process::start(args.listen, &ServiceArgs { cluster, log: args.log, hosting: Default::default() }).await?;
    let (client, lease_namespace) = (process.environment.client.clone(), args.lease.lease_namespace);
    // Signals are caught by now, and a cluster that does not answer must not outlast Ctrl-C.
    tokio::select! {
        prepared = prepare(&client, args.install, &lease_namespace) => prepared?,
        () = termination()? => return Ok(()),
    }
    let endpoints =
        services::start(&process.environment, process.address(), &lease_namespace, args.checks, &mut process.tasks)?;
    Ok(process.serve(endpoints).await?)
}

async fn prepare(client: &kube::Client, should_install: bool, lease_namespace: &str) -> Result<()> {
    if !should_install {
        return check_installed(client).await;
    }
    let has_hold = install(client, lease_namespace).await.context("cannot install the CRDs and the hold policy")?;
    if !has_hold {
        tracing::warn!(
            "this cluster serves no MutatingAdmissionPolicy, so only pairs will work; \
             releasing in place needs Kubernetes 1.36, or 1.34 with that feature turned on"
        );
    }
    Ok(())
}

async fn check_installed(client: &kube::Client) -> Result<()> {
    for resource in [plan_resource(), rollout_resource()] {
        let api = Api::<DynamicObject>::all_with(client.clone(), &resource);
        match api.list(&ListParams::default().limit(1)).await {
            Ok(_) => {}
            Err(error) if is_not_found(&error) => bail!("the cluster has no {} CRD; pass --install", resource.kind),
            Err(error) => bail!("cannot list {} in the cluster: {}", resource.plural, api_message(&error)),
        }
    }
    Ok(())
}
