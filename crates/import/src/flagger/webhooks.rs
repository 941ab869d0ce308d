//! A Canary's webhooks as gates.

use tranche_core::{
    fields::{Count, Period},
    gates::{GateSpec, PollSpec, WebhookSpec},
};

use super::analysis::Patience;
use crate::{input::Field, output::plan};

const DEFAULT_TIMEOUT: Period = Period::from_secs(10);
/// The longest that a plan can wait. Flagger asks for ever.
const POLL_DEADLINE: Period = Period::from_secs(30 * 24 * 3600);
const MAX_RETRIES: u32 = 20;
const PASSING: [Count; 3] = [Count(200), Count(201), Count(202)];

/// By when they run.
#[derive(Default)]
pub(super) struct Hooks {
    pub(super) before_all: Vec<GateSpec>,
    /// Once the first new pods are ready.
    pub(super) before_requests: Vec<GateSpec>,
    pub(super) before_increase: Vec<GateSpec>,
    pub(super) each_round: Vec<GateSpec>,
    pub(super) before_promotion: Vec<GateSpec>,
}

impl Hooks {
    pub(super) fn read(list: &Field, patience: Patience) -> Self {
        let mut hooks = Self::default();
        for hook in list.items() {
            let kind = hook.get("type").text().unwrap_or("rollout");
            let gates = match kind {
                "confirm-rollout" => &mut hooks.before_all,
                "pre-rollout" => &mut hooks.before_requests,
                "confirm-traffic-increase" => &mut hooks.before_increase,
                "rollout" => &mut hooks.each_round,
                "confirm-promotion" => &mut hooks.before_promotion,
                _ => {
                    leave_out(&hook, kind);
                    continue;
                }
            };
            gates.extend(gate(&hook, kind.starts_with("confirm-"), patience));
        }
        hooks
    }
}

fn leave_out(hook: &Field, kind: &str) {
    match kind {
        "post-rollout" | "event" => hook.lose("is left out; the plan's `notify` can call it, with another body"),
        "rollback" => hook.lose("is left out, since nothing asks whether to abort; call `tranche abort` instead"),
        _ => hook.error(format!("{kind:?} is not a type of Flagger's webhooks")),
    }
}

/// A confirmation is asked for until it comes. Any other hook fails a round, and is called again in the next.
fn gate(hook: &Field, is_confirmation: bool, Patience { interval, threshold }: Patience) -> Option<GateSpec> {
    hook.get("disableTLS").lose_if_used("certificates are always verified; add `caFrom` to the gate");
    hook.skip(&["muteAlert"]);
    let retries = hook.get("retries").count().unwrap_or_default().max(threshold - 1).min(MAX_RETRIES);
    let poll = PollSpec { every: Some(interval), deadline: Some(POLL_DEADLINE), fail_status: Vec::new() };
    let metadata = hook.get("metadata").text_map().into_iter().map(|(key, value)| (key, plan::literal(&value)));
    let webhook = WebhookSpec {
        url: Some(plan::literal(hook.get("url").required()?.text()?)),
        metadata: metadata.collect(),
        expected_status: if is_confirmation { PASSING.to_vec() } else { Vec::new() },
        timeout: hook.get("timeout").period().or(Some(DEFAULT_TIMEOUT)),
        retries: (!is_confirmation).then_some(Count(retries)),
        poll: is_confirmation.then_some(poll),
        ..WebhookSpec::default()
    };
    Some(GateSpec { webhook: Some(webhook.into()), ..plan::named(hook.get("name").text().unwrap_or("webhook")) })
}
