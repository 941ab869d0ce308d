//! The messages that a plan's progress calls for.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tranche_core::plan::Field;
use tranche_proto::{from_timestamp, v1};

/// A result is tried for this long. An approval is tried for as long as it is needed.
const MAX_AGE: SignedDuration = SignedDuration::from_hours(1);

pub(super) struct Message {
    /// The same after a restart. It is also the idempotency key.
    pub(super) id: String,
    pub(super) url: v1::SecretKey,
    /// A policy gave the target, and has its Secret.
    pub(super) is_for_policy: bool,
    pub(super) body: String,
}

impl Message {
    /// `fields` are those of the JSON form that depend on the event.
    pub(super) fn new(
        id: String,
        target: &v1::Notify,
        rollout: &v1::Rollout,
        event: v1::NotifyEvent,
        mut fields: Value,
        text: &str,
    ) -> Self {
        let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        let requested = rollout.requested.clone().unwrap_or_default();
        let images: BTreeMap<_, _> = rollout.images().into_iter().collect();
        for (name, value) in [
            ("id", json!(id)),
            ("event", json!(event.label())),
            ("namespace", json!(rollout.namespace)),
            ("plan", json!(rollout.plan)),
            ("rollout", json!(rollout.name)),
            ("images", json!(images)),
            ("releasedBy", json!(given(&requested.user))),
            ("changeCause", json!(given(&requested.reason))),
            ("commit", json!(given(&rollout.commit))),
            ("text", json!(text)),
        ] {
            fields[name] = value;
        }
        let body = match target.format() {
            // Slack would take these three for a mention or a link.
            v1::NotifyFormat::Slack => {
                json!({"text": text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")})
            }
            v1::NotifyFormat::Json | v1::NotifyFormat::Unspecified => fields,
        };
        let is_for_policy = rollout.policies.iter().any(|policy| policy.gives(Field::Notify));
        Self { id, url: target.url_from.clone().unwrap_or_default(), is_for_policy, body: body.to_string() }
    }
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
            let fields = json!({
                "gate": gate,
                "reason": if gate.is_some() { "AwaitingApproval".to_owned() } else { rollout.outcome().label() },
                "message": cause,
            });
            messages.push(Message::new(id, target, rollout, event, fields, &text(rollout, event, gate, cause)));
        }
    }
    messages
}

/// `about` is a gate's id, or how the rollout ended.
pub(super) fn id(rollout: &v1::Rollout, target: usize, about: &str) -> String {
    format!("{}/{target}/{about}", rollout.uid)
}

/// The id of every message that a rollout may ever give.
pub(super) fn possible_ids(rollout: &v1::Rollout) -> impl Iterator<Item = String> {
    let endings = [v1::NotifyEvent::Complete, v1::NotifyEvent::Failed].map(|event| event.label());
    let targets = rollout.spec.as_ref().map_or(0, |spec| spec.notify.len());
    let subjects = rollout.gates.iter().map(|gate| gate.id.clone()).chain(endings);
    subjects.flat_map(move |about| (0..targets).map(move |target| id(rollout, target, &about)))
}

/// How a text names the rollout.
pub(super) fn subject(rollout: &v1::Rollout) -> String {
    let images = rollout.changed_targets().flat_map(|target| target.images.values());
    format!("{}/{} ({})", rollout.namespace, rollout.name, images.cloned().collect::<Vec<_>>().join(", "))
}

fn text(rollout: &v1::Rollout, event: v1::NotifyEvent, gate: Option<&String>, cause: &str) -> String {
    let v1::Rollout { namespace, plan, name, .. } = rollout;
    let subject = subject(rollout);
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
