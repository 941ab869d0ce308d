//! `tranche status`.

use std::{pin::pin, time::Duration};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde_json::Value;
use tokio::time::timeout;
use tonic::Code;
use tranche_proto::v1;

use super::target;
use crate::{
    client::Client,
    output::{self, Format, Live, data, screen},
    statuses::{STATUS_DOWN, StatusWatch},
};

/// How long the status service gets to hear of a plan that the scheduler has.
const CATCH_UP: Duration = Duration::from_secs(10);

const TICK: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plan's name
    plan: String,
    /// Keep showing changes, until interrupted or the plan is deleted
    #[arg(short, long)]
    watch: bool,
    /// Show this rollout instead, by name or number, with all that happened in it
    #[arg(long, value_name = "NAME", conflicts_with = "watch")]
    rollout: Option<String>,
}

pub(super) async fn run(client: &Client, args: &Args, format: Option<Format>) -> Result<()> {
    if let Some(given) = &args.rollout {
        let found = target::get(client, &target::name_of(&args.plan, given)?, String::new()).await?;
        let rollout = found.rollout.context("the server named no rollout")?;
        return show(format, &data::rollout(&rollout), &screen::rollout(&rollout, &found.changes));
    }
    let (status, mut changes) = (current(client, &args.plan).await?, Changes::default());
    let view = |status: &v1::PlanStatus, changes: &Changes| {
        screen::plan(status, &changes.list, output::is_terminal().then(Timestamp::now))
    };
    if !args.watch {
        changes.follow(client, &status, format).await;
        return show(format, &data::status(&status), &view(&status, &changes));
    }
    let (mut watch, mut live, mut latest) = (StatusWatch::new(client, &args.plan), Live::default(), None);
    loop {
        let mut next = pin!(watch.next());
        // A terminal's times count down between changes.
        let next = loop {
            match (timeout(TICK, &mut next).await, &latest) {
                (Ok(next), _) => break next?,
                (Err(_), Some(status)) if format.is_none() => live.show(&view(status, &changes))?,
                (Err(_), _) => {}
            }
        };
        let Some(status) = next else { break };
        changes.follow(client, &status, format).await;
        match format {
            Some(format) => format.stream(&data::status(&status))?,
            None => live.show(&view(&status, &changes))?,
        }
        latest = Some(status);
    }
    output::warn([format!("plan {} was deleted", args.plan)]);
    Ok(())
}

fn show(format: Option<Format>, data: &Value, lines: &[String]) -> Result<()> {
    if format.is_some() { output::answer(format, data, []) } else { output::show(lines) }
}

/// What the newest rollout changed, which only the scheduler knows. With that down, the rest is still worth showing.
#[derive(Default)]
struct Changes {
    rollout_uid: String,
    list: Vec<v1::TemplateChange>,
}

impl Changes {
    async fn follow(&mut self, client: &Client, status: &v1::PlanStatus, format: Option<Format>) {
        if let Some(rollout) = status.rollout.as_ref().filter(|it| format.is_none() && it.uid != self.rollout_uid) {
            let found = timeout(CATCH_UP, target::get(client, &rollout.name, String::new())).await;
            let list = found.ok().and_then(Result::ok).map(|found| found.changes).unwrap_or_default();
            *self = Self { rollout_uid: rollout.uid.clone(), list };
        }
    }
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
        return match caught_up {
            Err(error) => from_scheduler(client, stored).await.ok_or(error),
            status => status,
        };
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

/// As much as can be told without the status service.
async fn from_scheduler(client: &Client, plan: v1::RolloutPlan) -> Option<v1::PlanStatus> {
    let v1::RolloutPlan { namespace, name, uid, labels, .. } = plan;
    let request = v1::WatchRolloutRequest { namespace: namespace.clone(), plan: name.clone(), ..Default::default() };
    let mut stream = client.scheduler.stub().watch_rollout(request).await.ok()?.into_inner();
    let v1::WatchRolloutResponse { rollout, waiting } = stream.message().await.ok()??;
    let stale_reason = STATUS_DOWN.to_owned();
    Some(v1::PlanStatus {
        namespace,
        name,
        uid,
        labels,
        rollout,
        waiting,
        stale: true,
        stale_reason,
        ..Default::default()
    })
}
