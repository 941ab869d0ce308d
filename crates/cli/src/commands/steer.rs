//! `tranche pause`, `resume`, `approve`, `promote`, `abort` and `retry`.

use anyhow::{Context, Result};
use tranche_core::gates::Check;
use tranche_core::rollout::Rollout;
use tranche_proto::v1;

use super::{reason::Reason, target::Target};
use crate::{
    client::Client,
    output::{self, Format, data, text},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) target: Target,
    #[command(flatten)]
    pub(super) reason: Reason,
}

pub(super) enum Action {
    Pause,
    Resume,
    Approve { gate: Option<String> },
    Promote,
    Abort,
    Retry,
}

pub(super) async fn run(
    client: &Client,
    target: &Target,
    action: Action,
    reason: String,
    format: Option<Format>,
) -> Result<()> {
    let before = match (target.look_up(client).await?, &action) {
        // A plan may have been restored without its rollouts.
        (None, Action::Retry) => v1::Rollout {
            namespace: client.namespace.clone(),
            name: Rollout::name_of(&target.plan, 0),
            ..Default::default()
        },
        (found, _) => found.with_context(|| target.absence())?,
    };
    // The requests and responses are alike, but each has a type of its own.
    macro_rules! send {
        ($method:ident, $request:ident $(, $field:ident: $value:expr)?) => {{
            let (namespace, rollout, rollout_uid) = (before.namespace, before.name.clone(), before.uid);
            let request = v1::$request { namespace, rollout, rollout_uid, reason, $($field: $value)? };
            let response = client.scheduler.call(async |stub| stub.$method(request).await).await?;
            response.rollout.context("the server named no rollout")?
        }};
    }
    let (after, done) = match action {
        Action::Pause => (send!(pause_rollout, PauseRolloutRequest), "paused".to_owned()),
        Action::Resume => (send!(resume_rollout, ResumeRolloutRequest), "resumed".to_owned()),
        Action::Abort => (send!(abort_rollout, AbortRolloutRequest), "aborted".to_owned()),
        Action::Promote => {
            let after = send!(promote_rollout, PromoteRolloutRequest);
            let is_paced = after.spec.as_ref().is_some_and(|spec| spec.deployer.is_some());
            let notes = [
                Some("promoted"),
                text::left_after_promotion(&after),
                is_paced.then_some("its deployer still sets the pace"),
            ];
            (after, Vec::from_iter(notes.into_iter().flatten()).join("; "))
        }
        Action::Approve { gate } => {
            let gate = gate.map_or_else(|| awaited_gate(&before), Ok)?;
            let after = send!(approve_gate, ApproveGateRequest, gate: gate.clone());
            let lacks_more =
                after.gates.iter().any(|it| it.state() == v1::GateState::Waiting && !it.approvals.is_empty());
            (after, format!("approved at gate {gate}{}", if lacks_more { ", which needs more approvals" } else { "" }))
        }
        Action::Retry => {
            let after = send!(retry_rollout, RetryRolloutRequest);
            let done = format!("retried as {}, which releases {}", after.name, text::images(&after));
            (after, done)
        }
    };
    // After a restart or an undo, what is retried is not the newest rollout.
    let is_of_plan =
        before.number == 0 || after.number != before.number && before.phase == i32::from(v1::Phase::Complete);
    let subject = if is_of_plan { format!("plan {}", target.plan) } else { format!("rollout {}", before.name) };
    output::answer(format, &data::rollout(&after), [format!("{subject} {done}")])
}

fn awaited_gate(rollout: &v1::Rollout) -> Result<String> {
    let waiting = rollout.gates.iter().filter(|gate| gate.state() == v1::GateState::Waiting && !gate.during);
    // A server of release 0.1.0 does not say which are `during` checks.
    let is_approval =
        |gate: &&v1::GateStatus| matches!(gate.gate.as_ref().and_then(v1::Gate::check), Some(Check::Approval(_)));
    let awaited = waiting.max_by_key(is_approval);
    awaited.map(|gate| gate.id.clone()).with_context(|| {
        format!("rollout {} is not at a gate; `tranche status {}` shows where it is", rollout.name, rollout.plan)
    })
}
