//! The commands.

pub(crate) mod apply;
mod check;
mod delete;
mod deploy;
mod diff;
mod doctor;
mod freeze;
mod history;
pub(crate) mod import;
pub(crate) mod init;
pub(crate) mod list;
mod logs;
pub(crate) mod preview;
mod reason;
mod release;
pub(crate) mod schema;
pub(crate) mod serve;
mod status;
mod steer;
mod target;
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
    List(list::Args),
    /// List a plan's rollouts, newest first
    History {
        /// The plan's name
        plan: String,
    },
    /// Show what a rollout changed in the pod template
    Diff(diff::Args),
    /// Show the log of a gate's or a deployer's pod, or of a new pod that crashed
    Logs(logs::Args),
    /// Inside a deployer pod: move its rollout forward, and wait until it is there
    Deploy(deploy::Args),
    /// Stop a rollout where it stands
    Pause(steer::Args),
    /// Let a paused rollout go on
    Resume(steer::Args),
    /// Pass an approval gate
    Approve {
        #[command(flatten)]
        args: steer::Args,
        /// The gate's id or name. Left out: the one that the rollout waits at
        #[arg(long)]
        gate: Option<String>,
    },
    /// Skip a rollout's remaining gates, windows and queue. Pod gates, the plan's own webhooks and the budget still hold
    Promote {
        #[command(flatten)]
        target: target::Target,
        /// Why, for the record
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Fail a rollout, and take its version back
    Abort(steer::Args),
    /// Release the workload's template again, if it has failed or been undone
    Retry(steer::Args),
    /// Return to an earlier successful revision, without gates
    Undo(release::UndoArgs),
    /// Replace the running version's pods, within the budget and without gates
    Restart(release::RestartArgs),
    /// Stop every rollout in the namespace from going forward, or with -A in the cluster
    Freeze {
        /// Why, for everyone who finds it frozen
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Lift the namespace's freeze, or with -A the cluster's
    Unfreeze(reason::Reason),
    /// Delete a plan, and hand its workload back or take it down
    Delete(delete::Args),
    /// Check that the services can be reached with your credentials
    Check,
    /// Look for what would keep the installation, or a plan, from working. Exits 3 on a problem
    Doctor {
        /// A plan's name. Left out: only the installation
        plan: Option<String>,
    },
}

pub(crate) async fn run(command: Remote, client: &Client, format: Option<Format>) -> Result<Exit> {
    let steer = async |args: steer::Args, action: Action| {
        steer::run(client, &args.target, action, args.reason.text(), format).await
    };
    match command {
        Remote::Start(args) => return release::start(client, args, format).await,
        Remote::Undo(args) => return release::undo(client, args, format).await,
        Remote::Restart(args) => return release::restart(client, args, format).await,
        Remote::Doctor { plan } => return doctor::run(client, plan, format).await,
        Remote::Diff(args) => diff::run(client, &args, format).await?,
        Remote::Wait(args) => return wait::run(client, args, format).await,
        Remote::Deploy(args) => return deploy::run(client, args, format).await,
        Remote::Logs(args) => logs::run(client, args).await?,
        Remote::Apply(args) => apply::run(client, &args, format).await?,
        Remote::Status(args) => status::run(client, &args, format).await?,
        Remote::Check => check::run(client).await?,
        Remote::List(args) => list::run(client, &args, format).await?,
        Remote::History { plan } => history::run(client, &plan, format).await?,
        Remote::Pause(args) => steer(args, Action::Pause).await?,
        Remote::Resume(args) => steer(args, Action::Resume).await?,
        Remote::Approve { args, gate } => steer(args, Action::Approve { gate }).await?,
        Remote::Promote { target, reason } => steer::run(client, &target, Action::Promote, reason, format).await?,
        Remote::Abort(args) => steer(args, Action::Abort).await?,
        Remote::Retry(args) => steer(args, Action::Retry).await?,
        Remote::Freeze { reason } => freeze::freeze(client, reason, format).await?,
        Remote::Unfreeze(reason) => freeze::unfreeze(client, reason.text(), format).await?,
        Remote::Delete(args) => delete::run(client, args, format).await?,
    }
    Ok(Exit::Success)
}
