//! `tranche status`.

use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;
use tonic::Code;
use tranche_proto::v1;

use crate::{
    client::Client,
    output::{self, Format, Live, data, text},
    statuses::StatusWatch,
};

/// How long the status service gets to hear of a plan that the scheduler has.
const CATCH_UP: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plan's name
    plan: String,
    /// Keep showing changes, until interrupted or the plan is deleted
    #[arg(short, long)]
    watch: bool,
}

pub(super) async fn run(client: &Client, args: &Args, format: Option<Format>) -> Result<()> {
    let status = current(client, &args.plan).await?;
    if !args.watch {
        return output::answer(format, &data::status(&status), text::status(&status));
    }
    let (mut watch, mut live) = (StatusWatch::new(client, &args.plan), Live::default());
    while let Some(status) = watch.next().await? {
        match format {
            Some(format) => format.stream(&data::status(&status))?,
            None => live.show(&text::status(&status))?,
        }
    }
    output::warn([format!("plan {} was deleted", args.plan)]);
    Ok(())
}

/// The status of the plan as last applied, which the status service learns a moment after the scheduler.
async fn current(client: &Client, plan: &str) -> Result<v1::PlanStatus> {
    let request = v1::GetPlanRequest { namespace: client.namespace.clone(), plan: plan.to_owned() };
    let stored = match client.scheduler.stub().get_plan(request).await {
        Ok(response) => response.into_inner().plan,
        Err(status) if status.code() == Code::NotFound => return Err(client.scheduler.explain(&status)),
        // With the scheduler down, the status service still has its last word.
        Err(_) => None,
    };
    if let Some(stored) = stored
        && let Ok(caught_up) = timeout(CATCH_UP, status_of(client, &stored)).await
    {
        return caught_up;
    }
    let request = v1::GetStatusRequest { namespace: client.namespace.clone(), plan: plan.to_owned() };
    let response = client.status.call(async |stub| stub.get_status(request).await).await?;
    response.status.context("the server gave no status")
}

async fn status_of(client: &Client, plan: &v1::RolloutPlan) -> Result<v1::PlanStatus> {
    let mut watch = StatusWatch::new(client, &plan.name);
    let is_current = |status: &v1::PlanStatus| status.uid == plan.uid && status.observed_generation >= plan.generation;
    loop {
        if let Some(status) = watch.next().await?.filter(is_current) {
            return Ok(status);
        }
    }
}
