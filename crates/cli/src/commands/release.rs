//! `tranche start`, `undo` and `restart`.

use anyhow::{Context, Result};
use tranche_core::fields::Period;
use tranche_proto::v1;

use super::{
    reason::Reason,
    wait::{self, Image},
};
use crate::{
    client::Client,
    exit::Exit,
    output::{self, Format, data, text},
};

#[derive(clap::Args)]
pub(crate) struct StartArgs {
    /// The plan's name
    plan: String,
    /// A container's new image. Write WORKLOAD/CONTAINER for any workload but the plan's first. May be repeated
    #[arg(long = "image", required = true, value_name = "CONTAINER=IMAGE")]
    images: Vec<Image>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(crate) struct UndoArgs {
    /// The plan's name
    plan: String,
    /// The number of the rollout to return to. Left out: the previous successful one
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    to: Option<u32>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(crate) struct RestartArgs {
    /// The plan's name
    plan: String,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    reason: Reason,
    /// Wait for the rollout to end, and exit as `tranche wait` does
    #[arg(long)]
    wait: bool,
    /// Stop waiting after this long, such as 10m. The rollout goes on
    #[arg(long, requires = "wait", value_name = "DURATION")]
    timeout: Option<Period>,
}

pub(super) async fn start(client: &Client, args: StartArgs, format: Option<Format>) -> Result<Exit> {
    let images = wait::by_container(args.images)?;
    let request = v1::StartRolloutRequest {
        namespace: client.namespace.clone(),
        plan: args.plan,
        images,
        return_failed: args.common.wait,
        reason: args.common.reason.text(),
    };
    let response = client.scheduler.call(async |stub| stub.start_rollout(request).await).await?;
    let rollout = response.rollout.context("the server named no rollout")?;
    if rollout.phase() == v1::Phase::Failed {
        return wait::conclude(&rollout, format);
    }
    let verb = if rollout.is_finished() { "has already released" } else { "releases" };
    let summary = format!("rollout {} {verb} {}", rollout.name, text::images(&rollout));
    conclude(client, &rollout, summary, &args.common, format).await
}

pub(super) async fn undo(client: &Client, mut args: UndoArgs, format: Option<Format>) -> Result<Exit> {
    let request = v1::UndoRolloutRequest {
        namespace: client.namespace.clone(),
        plan: args.plan,
        to: args.to.unwrap_or_default(),
        newest_uid: String::new(),
        reason: args.common.reason.text(),
    };
    let response = client.scheduler.call(async |stub| stub.undo_rollout(request).await).await?;
    let rollout = response.rollout.context("the server named no rollout")?;
    let summary = if response.unchanged {
        // The newest rollout may be an old failure, which says nothing about this command.
        args.common.wait &= !rollout.is_finished();
        "the workload already has that revision".to_owned()
    } else {
        format!("rollout {} returns to {}", rollout.name, text::images(&rollout))
    };
    conclude(client, &rollout, summary, &args.common, format).await
}

pub(super) async fn restart(client: &Client, args: RestartArgs, format: Option<Format>) -> Result<Exit> {
    let request = v1::RestartRolloutRequest {
        namespace: client.namespace.clone(),
        plan: args.plan,
        reason: args.common.reason.text(),
    };
    let response = client.scheduler.call(async |stub| stub.restart_rollout(request).await).await?;
    let rollout = response.rollout.context("the server named no rollout")?;
    let summary = format!("rollout {} restarts {}", rollout.name, text::images(&rollout));
    conclude(client, &rollout, summary, &args.common, format).await
}

async fn conclude(
    client: &Client,
    rollout: &v1::Rollout,
    summary: String,
    common: &Common,
    format: Option<Format>,
) -> Result<Exit> {
    // As data, the answer is one document, so it is left to the wait.
    if !common.wait || format.is_none() {
        output::answer(format, &data::rollout(rollout), [summary])?;
    }
    if !common.wait {
        return Ok(Exit::Success);
    }
    // Its record may be gone by the time that a wait looks for it.
    if rollout.is_finished() {
        return wait::conclude(rollout, format);
    }
    wait::run(client, wait::Args::for_rollout(rollout, common.timeout), format).await
}
