//! `tranche logs`.

use anyhow::{Context, Result};
use jiff::Timestamp;
use tranche_proto::{from_timestamp, v1};

use super::target::Target;
use crate::{client::Client, output};

/// A line is cut here, so that a log with no newline cannot fill memory.
const MAX_LINE_BYTES: usize = 64 * 1024;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    target: Target,
    /// A pod gate's id or name, `deployer` or `crash`. Left out: what failed, or else the latest pod
    gate: Option<String>,
}

pub(super) async fn run(client: &Client, args: Args) -> Result<()> {
    let rollout = args.target.find(client).await?;
    let wanted = args.gate.unwrap_or_default();
    if is_for_crash(&rollout, &wanted) {
        let crash = rollout.crash.with_context(|| format!("no pod of rollout {} was seen to crash", rollout.name))?;
        output::warn([format!("container {} of pod {}, when it last crashed:", crash.container, crash.pod)]);
        output::warn(crash.log_tail.is_empty().then(|| "(it logged nothing, or its log could not be read)".to_owned()));
        return output::stream(crash.log_tail.lines());
    }
    let gate = if wanted.is_empty() { latest(&rollout) } else { wanted };
    let request =
        v1::ReadLogRequest { namespace: rollout.namespace, rollout: rollout.name, rollout_uid: rollout.uid, gate };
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

/// The gates' ids, and `deployer`, each with its pod.
fn runs(rollout: &v1::Rollout) -> impl Iterator<Item = (&str, &v1::PodRun)> {
    let gates = rollout.gates.iter().filter_map(|gate| Some((gate.id.as_str(), gate.pod.as_ref()?)));
    gates.chain(rollout.deployer.iter().map(|pod| ("deployer", pod)))
}

fn is_for_crash(rollout: &v1::Rollout, wanted: &str) -> bool {
    let has_failed_gate = rollout.gates.iter().any(|gate| gate.state() == v1::GateState::Failed && gate.pod.is_some());
    let is_about_a_check = has_failed_gate
        || rollout.outcome() == v1::Outcome::DeployerFailed
        || runs(rollout).any(|(_, pod)| pod.phase() == v1::PodPhase::Running);
    match wanted {
        "" => rollout.crash.is_some() && rollout.phase() != v1::Phase::Complete && !is_about_a_check,
        "crash" => rollout.gates.iter().flat_map(|gate| &gate.gate).all(|gate| gate.name != wanted),
        _ => false,
    }
}

/// Says whose log follows, since the user did not choose.
fn latest(rollout: &v1::Rollout) -> String {
    let Some((id, pod)) = runs(rollout).max_by_key(|(_, pod)| pod.create_time.map_or(Timestamp::MAX, from_timestamp))
    else {
        return String::new();
    };
    output::warn([match pod.phase() {
        v1::PodPhase::Pending => format!("waiting for pod {} to start; `tranche status` says why it has not", pod.name),
        _ if id == "deployer" => format!("the deployer's pod, {}:", pod.name),
        _ => format!("pod {} of gate {id}:", pod.name),
    }]);
    id.to_owned()
}
