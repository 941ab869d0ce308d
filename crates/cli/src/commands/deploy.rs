//! `tranche deploy`, for scripts inside a deployer pod.

use anyhow::Result;
use tonic::{Code, Status};
use tranche_core::fields::Amount;
use tranche_proto::v1;

use crate::{
    client::{Client, RECONNECT_PAUSE, is_transient},
    exit::Exit,
    output::{self, Format, data},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The running total of new pods to reach: a count or a percentage
    #[arg(long, value_name = "AMOUNT", default_value = "100%")]
    until: Amount,
    /// The rollout, which a deployer pod is told
    #[arg(long, env = "TRANCHE_ROLLOUT", value_name = "NAME")]
    rollout: String,
    /// The UID that the rollout must have, which a deployer pod is told too
    #[arg(long, env = "TRANCHE_ROLLOUT_UID", value_name = "UID")]
    rollout_uid: Option<String>,
}

/// Outlasts a restart of the scheduler, since giving up would fail the rollout. The pod's deadline bounds it.
pub(super) async fn run(client: &Client, args: Args, format: Option<Format>) -> Result<Exit> {
    let request = v1::DeployRolloutRequest {
        namespace: client.namespace.clone(),
        rollout: args.rollout,
        rollout_uid: args.rollout_uid.unwrap_or_default(),
        until: Some(args.until.into()),
    };
    let mut last = String::new();
    let mut tell = |line: String| {
        if format.is_none() && line != last {
            output::print([&line]).ok();
            last = line;
        }
    };
    loop {
        match follow(client, request.clone(), &mut tell).await {
            Ok(rollout) => {
                output::answer(
                    format,
                    &data::rollout(&rollout),
                    [format!("rollout {} has reached {}", rollout.name, args.until)],
                )?;
                return Ok(Exit::Success);
            }
            Err(status) if is_transient(&status) => {
                tell(format!("still trying: {}", client.scheduler.explain(&status)))
            }
            Err(status) if status.code() == Code::FailedPrecondition => {
                output::warn([format!("failed: {}", client.scheduler.explain(&status))]);
                return Ok(Exit::Failed);
            }
            Err(status) => return Err(client.scheduler.explain(&status)),
        }
        tokio::time::sleep(RECONNECT_PAUSE).await;
    }
}

async fn follow(
    client: &Client,
    request: v1::DeployRolloutRequest,
    tell: &mut impl FnMut(String),
) -> Result<v1::Rollout, Status> {
    let mut stream = client.scheduler.stub().deploy_rollout(request).await?.into_inner();
    while let Some(message) = stream.message().await? {
        if message.reached {
            return Ok(message.rollout.unwrap_or_default());
        }
        message.waiting.into_iter().for_each(|waiting| tell(waiting.message));
    }
    Err(Status::unavailable("the stream ended early"))
}
