//! `tranche logs`.

use anyhow::Result;
use tranche_proto::v1;

use super::steer::{Target, find};
use crate::{client::Client, output};

/// A line is cut here, so that a log with no newline cannot fill memory.
const MAX_LINE_BYTES: usize = 64 * 1024;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    target: Target,
    /// A pod gate's id or name, or `deployer`. Left out: the latest pod
    gate: Option<String>,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<()> {
    let v1::Rollout { namespace, name: rollout, uid: rollout_uid, gates, deployer, .. } =
        find(client, &args.target).await?;
    let pods = gates.iter().flat_map(|gate| &gate.pod).chain(&deployer);
    let unstarted = pods.filter(|pod| pod.phase() == v1::PodPhase::Pending && args.gate.is_none());
    output::warn(
        unstarted.map(|pod| format!("waiting for pod {} to start; `tranche status` says why it has not", pod.name)),
    );
    let request = v1::ReadLogRequest { namespace, rollout, rollout_uid, gate: args.gate.unwrap_or_default() };
    let mut stream = client.scheduler.call(async |stub| stub.read_log(request).await).await?;
    let mut pending = Vec::new();
    while let Some(chunk) = stream.message().await.map_err(|status| client.scheduler.explain(&status))? {
        pending.extend(chunk.data);
        let whole = pending.iter().rposition(|byte| *byte == b'\n').map(|end| end + 1);
        let end = whole.or((pending.len() > MAX_LINE_BYTES).then_some(pending.len())).unwrap_or(0);
        output::stream(String::from_utf8_lossy(pending.drain(..end).as_slice()).lines())?;
    }
    output::stream(String::from_utf8_lossy(&pending).lines())
}
