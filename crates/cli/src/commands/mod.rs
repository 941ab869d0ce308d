//! The commands.

pub(crate) mod apply;
mod check;
mod delete;
mod deploy;
pub(crate) mod import;
pub(crate) mod init;
mod lists;
mod logs;
pub(crate) mod preview;
mod release;
pub(crate) mod serve;
mod status;
mod steer;
mod wait;

use anyhow::Result;

pub(crate) use self::check::check_status_service;
use self::steer::Action;
use crate::{client::Client, exit::Exit, output::Format};

// Those that call the services.
#[derive(clap::Parser)]
pub(crate) enum Remote {
    /// Store plans. If any is bad, none is stored
    Apply(apply::Args),
    /// Change a workload's images, which starts a rollout
    Start(release::StartArgs),
    /// Wait for a release. Exits 0 if it completes, 3 if it fails, 4 if superseded, 5 on timeout
    Wait(wait::Args),
    /// Show where a plan stands, and why
    Status(status::Args),
    /// List plans
    List(lists::Args),
    /// List a plan's rollouts, newest first
    History {
        /// The plan's name
        plan: String,
    },
    /// Follow a gate's or a deployer's running pod, or show the end of a finished one's log
    Logs(logs::Args),
    /// Inside a deployer pod: move its rollout forward, and wait until it is there
    Deploy(deploy::Args),
    /// Stop a rollout where it stands
    Pause(steer::Target),
    /// Let a paused rollout go on
    Resume(steer::Target),
    /// Pass an approval gate
    Approve {
        #[command(flatten)]
        target: steer::Target,
        /// The gate's id or name. Left out: the one that the rollout waits at
        #[arg(long)]
        gate: Option<String>,
    },
    /// Skip a rollout's remaining waits, metrics and approvals. Pods, webhooks and the budget still hold
    Promote {
        #[command(flatten)]
        target: steer::Target,
        /// Why, for the record
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Fail a rollout, and take its version back
    Abort(steer::Target),
    /// Start a failed or undone revision again, from the first gate
    Retry(steer::Target),
    /// Return to an earlier successful revision, without gates
    Undo(release::UndoArgs),
    /// Delete a plan, and hand its workload back or take it down
    Delete(delete::Args),
    /// Check that the services can be reached with your credentials
    Check,
}

pub(crate) async fn run(command: Remote, client: &Client, format: Option<Format>) -> Result<Exit> {
    let steer = async |target: steer::Target, action: Action| steer::run(client, &target, action, format).await;
    match command {
        Remote::Start(args) => return release::start(client, args, format).await,
        Remote::Undo(args) => return release::undo(client, args, format).await,
        Remote::Wait(args) => return wait::run(client, args, format).await,
        Remote::Deploy(args) => return deploy::run(client, args, format).await,
        Remote::Logs(args) => logs::run(client, args).await?,
        Remote::Apply(args) => apply::run(client, &args, format).await?,
        Remote::Status(args) => status::run(client, &args, format).await?,
        Remote::Check => check::run(client).await?,
        Remote::List(args) => lists::plans(client, args, format).await?,
        Remote::History { plan } => lists::history(client, &plan, format).await?,
        Remote::Pause(target) => steer(target, Action::Pause).await?,
        Remote::Resume(target) => steer(target, Action::Resume).await?,
        Remote::Approve { target, gate } => steer(target, Action::Approve { gate }).await?,
        Remote::Promote { target, reason } => steer(target, Action::Promote { reason }).await?,
        Remote::Abort(target) => steer(target, Action::Abort).await?,
        Remote::Retry(target) => steer(target, Action::Retry).await?,
        Remote::Delete(args) => delete::run(client, args, format).await?,
    }
    Ok(Exit::Success)
}
