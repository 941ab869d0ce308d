//! Webhook gates.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Verdict, pause_after, variables};
use crate::{
    checks::{Reply, Task},
    plan::{Check, Count, Gate, Place, WebhookSpec},
    progression::{clock::later, walk::Turn},
    rollout::{GateRecord, GateState, clipped},
    waiting::Waiting,
};

impl Turn<'_> {
    pub(super) fn call_webhook(&mut self, gate: &Gate, spec: &WebhookSpec, record: &mut GateRecord) -> Verdict {
        let is_due = record.next_at.is_none_or(|due| self.clock.has_reached(due));
        let reply = if is_due { self.call(&purpose(record), self.post(gate, spec)) } else { None };
        let trouble = match reply {
            Some(Reply::Status(code)) if is_expected(spec, *code) => return Verdict::Passed,
            Some(Reply::Status(code @ (408 | 429 | 500..))) => Some(format!("the webhook answered {code}")),
            Some(Reply::Status(code)) => return Verdict::Failed(format!("the webhook answered {code}")),
            Some(Reply::Refused(cause)) => return Verdict::Failed(cause.clone()),
            Some(Reply::Unanswered(cause) | Reply::Struggling { cause, .. }) => Some(cause.clone()),
            _ => None,
        };
        if let Some(cause) = trouble {
            record.next_at = Some(later(self.clock.now, pause_after(record.failures)));
            record.failures += 1;
            if record.failures > spec.retries().0 {
                return Verdict::Failed(cause);
            }
            record.message = Some(clipped(cause));
        }
        let attempts = spec.retries().0 + 1;
        let trouble =
            record.message.as_ref().map(|cause| format!("attempt {} of {attempts}: {cause}", record.failures));
        Verdict::Pending(Waiting::AwaitingWebhook { gate: gate.id.clone(), title: gate.title(), trouble })
    }

    /// Goes on asking for a call that has been made. Dropped during a pause, it would be made again afterwards.
    pub(super) fn keep_webhook_call(&mut self) {
        let is_due = |record: &&GateRecord| record.next_at.is_none_or(|due| due <= self.clock.now);
        let open =
            self.rollout.progress.gates.iter().filter(|record| record.state == GateState::Waiting).filter(is_due);
        for record in open.collect::<Vec<_>>() {
            let gate = self.rollout.gates().find(|gate| gate.id == record.id);
            if let Some(gate @ Gate { check: Check::Webhook(spec), .. }) = &gate {
                self.call(&purpose(record), self.post(gate, spec));
            }
        }
    }

    /// docs/checks.md describes the body.
    fn post(&self, gate: &Gate, spec: &WebhookSpec) -> Task {
        let (rollout, variables) = (self.rollout, variables(self.situation, self.rollout));
        let metadata: BTreeMap<&String, String> =
            spec.metadata.iter().map(|(key, value)| (key, variables.expand(value, Place::Text))).collect();
        let idempotency_key = format!("{}/{}", rollout.id.uid, gate.id);
        let body = json!({
            "namespace": variables.namespace,
            "plan": rollout.plan_id.name,
            "rollout": rollout.id.name,
            "workload": variables.workload,
            "revision": variables.new_hash,
            "images": rollout.target.template.images(),
            "batch": gate.batches_before,
            "gate": gate.id,
            "gateName": gate.name,
            "idempotencyKey": idempotency_key,
            "metadata": metadata,
        });
        let request = self.request((&spec.url, &spec.url_from), &spec.headers, &spec.ca_from, spec.timeout());
        Task::Post { request, idempotency_key, body: body.to_string() }
    }
}

fn purpose(record: &GateRecord) -> String {
    format!("{}/{}", record.id, record.failures)
}

fn is_expected(spec: &WebhookSpec, code: u16) -> bool {
    if spec.expected_status.is_empty() {
        (200..300).contains(&code)
    } else {
        spec.expected_status.contains(&Count(code.into()))
    }
}
