//! KubeVela's webhooks as `webhook` gates.

use tranche_core::gates::{GateSpec, WebhookSpec};

use crate::{input::Field, output::plan};

#[derive(Default)]
pub(super) struct Webhooks {
    pub(super) first: Vec<GateSpec>,
    pub(super) before_batch: Vec<GateSpec>,
    pub(super) after_batch: Vec<GateSpec>,
    pub(super) last: Vec<GateSpec>,
}

impl Webhooks {
    pub(super) fn read(list: &Field) -> Self {
        let mut hooks = Self::default();
        for hook in list.items() {
            let gates = match hook.get("type").text() {
                Some("initialize-rollout") => &mut hooks.first,
                Some("pre-batch-rollout") => &mut hooks.before_batch,
                Some("post-batch-rollout") => &mut hooks.after_batch,
                Some("finalize-rollout") => &mut hooks.last,
                _ => {
                    hook.error("needs a `type` of initialize-, pre-batch-, post-batch- or finalize-rollout");
                    continue;
                }
            };
            gates.extend(gate(&hook));
        }
        if list.has_content() {
            list.note("are sent Tranche's request body, which is not KubeVela's");
        }
        hooks
    }

    pub(super) fn read_for_batch(list: &Field) -> Self {
        let hooks = Self::read(list);
        if !hooks.first.is_empty() || !hooks.last.is_empty() {
            list.approximate("a batch runs only pre-batch and post-batch hooks, so the others are left out");
        }
        hooks
    }
}

fn gate(hook: &Field) -> Option<GateSpec> {
    let method = hook.get("method");
    if method.text().is_some_and(|method| !method.eq_ignore_ascii_case("POST")) {
        method.lose("a webhook gate always sends POST");
    }
    let metadata = hook.get("metadata").text_map().into_iter();
    let webhook = WebhookSpec {
        metadata: metadata.map(|(key, value)| (key, plan::literal(&value))).collect(),
        expected_status: hook.get("expectedStatus").items().iter().filter_map(Field::parse).collect(),
        timeout: hook.get("timeout").period(),
        url: hook.get("url").text().map(plan::literal),
        ..WebhookSpec::default()
    };
    let gate = hook.get("name").text().map(plan::named).unwrap_or_default();
    hook.get("url").required()?;
    Some(GateSpec { webhook: Some(webhook.into()), ..gate })
}
