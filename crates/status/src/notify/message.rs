//! The messages that a plan's progress calls for.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tranche_proto::{from_timestamp, v1};

/// A result is tried for this long. An approval is tried for as long as it is needed.
const MAX_AGE: SignedDuration = SignedDuration::from_hours(1);

pub(super) struct Message {
    /// The same after a restart. It is also the idempotency key.
    pub(super) id: String,
    pub(super) url: v1::SecretKey,
    pub(super) body: String,
}

/// They follow from the state alone, so a status service that was away finds what it missed.
pub(super) fn due(progress: &v1::PlanProgress, now: Timestamp) -> Vec<Message> {
    let mut messages = Vec::new();
    let awaited = progress.waiting.as_ref().filter(|waiting| waiting.is_for_approval());
    for rollout in progress.previous.iter().chain(&progress.rollout) {
        let is_recent = rollout.finish_time.is_some_and(|time| now.duration_since(from_timestamp(time)) < MAX_AGE);
        let (event, gate, cause) = match (rollout.phase(), rollout.outcome(), awaited) {
            (_, v1::Outcome::Adopted | v1::Outcome::Superseded, _) => continue,
            (v1::Phase::Complete, ..) if is_recent => (v1::NotifyEvent::Complete, None, &rollout.message),
            (v1::Phase::Failed, ..) if is_recent => (v1::NotifyEvent::Failed, None, &rollout.message),
            (v1::Phase::Pending | v1::Phase::Running, _, Some(it)) => {
                (v1::NotifyEvent::ApprovalNeeded, Some(&it.gate), &it.message)
            }
            _ => continue,
        };
        let targets = rollout.spec.iter().flat_map(|spec| &spec.notify).enumerate();
        for (index, target) in targets.filter(|(_, it)| it.events.is_empty() || it.events.contains(&event.into())) {
            let id = id(rollout, index, &gate.cloned().unwrap_or_else(|| event.label()));
            let text = text(rollout, event, gate, cause);
            let body = match target.format() {
                // Slack would take these three for a mention or a link.
                v1::NotifyFormat::Slack => {
                    json!({"text": text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")})
                }
                v1::NotifyFormat::Json | v1::NotifyFormat::Unspecified => json!({
                    "id": id,
                    "event": event.label(),
                    "namespace": rollout.namespace,
                    "plan": rollout.plan,
                    "rollout": rollout.name,
                    "images": rollout.targets.iter().flat_map(|target| &target.images).collect::<BTreeMap<_, _>>(),
                    "gate": gate,
                    "reason": if gate.is_some() { "AwaitingApproval".to_owned() } else { rollout.outcome().label() },
                    "message": cause,
                    "text": text,
                }),
            };
            messages.push(Message { id, url: target.url_from.clone().unwrap_or_default(), body: body.to_string() });
        }
    }
    messages
}

/// `about` is a gate's id, or how the rollout ended.
fn id(rollout: &v1::Rollout, target: usize, about: &str) -> String {
    format!("{}/{target}/{about}", rollout.uid)
}

/// The id of every message that a rollout may ever give.
pub(super) fn possible_ids(rollout: &v1::Rollout) -> impl Iterator<Item = String> {
    let endings = [v1::NotifyEvent::Complete, v1::NotifyEvent::Failed].map(|event| event.label());
    let targets = rollout.spec.as_ref().map_or(0, |spec| spec.notify.len());
    let subjects = rollout.gates.iter().map(|gate| gate.id.clone()).chain(endings);
    subjects.flat_map(move |about| (0..targets).map(move |target| id(rollout, target, &about)))
}

fn text(rollout: &v1::Rollout, event: v1::NotifyEvent, gate: Option<&String>, cause: &str) -> String {
    let v1::Rollout { namespace, plan, name, .. } = rollout;
    let images: Vec<&str> =
        rollout.targets.iter().flat_map(|target| target.images.values()).map(String::as_str).collect();
    let subject = format!("{namespace}/{name} ({})", images.join(", "));
    match (gate, event) {
        (Some(gate), _) => {
            format!("{subject}: {cause}. Run `tranche approve {plan} -n {namespace} --rollout {name} --gate {gate}`")
        }
        (None, v1::NotifyEvent::Failed) => {
            format!("{subject} failed: {cause}. See `tranche status {plan} -n {namespace}`")
        }
        (None, _) => format!("{subject} is complete: {cause}"),
    }
}
