//! `tranche delete`.

use anyhow::Result;
use tranche_core::fields::Period;
use tranche_proto::{to_duration, v1};

use super::reason::Reason;
use crate::{
    client::Client,
    output::{self, Format, data},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plan's name
    plan: String,
    /// The version to leave the workload at. Needed only while it is between two
    #[arg(long, value_name = "VERSION", conflicts_with_all = ["reap", "grace_period"])]
    keep: Option<Keep>,
    /// Take the workload down in order, and delete it too
    #[arg(long)]
    reap: bool,
    /// How long to wait for the workload. Left out: 5m
    #[arg(long, value_name = "DURATION")]
    timeout: Option<Period>,
    /// With --reap, how long each pod gets to stop. Left out: the pod's own setting
    #[arg(long, requires = "reap", value_name = "DURATION")]
    grace_period: Option<Period>,
    #[command(flatten)]
    reason: Reason,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Keep {
    /// The last one that succeeded
    Stable,
    /// The one in the workload's template, without further gates
    New,
}

pub(super) async fn run(client: &Client, args: Args, format: Option<Format>) -> Result<()> {
    let keep = match args.keep {
        None => v1::Keep::Unspecified,
        Some(Keep::Stable) => v1::Keep::Stable,
        Some(Keep::New) => v1::Keep::New,
    };
    let request = v1::DeletePlanRequest {
        namespace: client.namespace.clone(),
        plan: args.plan.clone(),
        keep: keep.into(),
        reap: args.reap,
        reason: args.reason.text(),
        timeout: args.timeout.map(Period::get).map(to_duration),
        grace_period: args.grace_period.map(Period::get).map(to_duration),
    };
    let reaped = client.scheduler.call(async |stub| stub.delete_plan(request).await).await?.reaped;
    let workloads = reaped.iter().map(|workload| format!("{} {} deleted", workload.kind, workload.name));
    let lines = workloads.chain([format!("plan {}/{} deleted", client.namespace, args.plan)]);
    output::answer(format, &data::deleted(&client.namespace, &args.plan, &reaped), lines)
}
