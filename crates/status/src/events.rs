//! Turns milestones and warnings into Kubernetes Events.
//!
//! kube's recorder would fold "batch 2" into "batch 1", so each event is made here, with a fixed name.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    hash::Hash,
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::{
    api::{core::v1::ObjectReference, events::v1::Event},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::api::ObjectMeta;
use tranche_core::milestones::{BATCH_AVAILABLE, clipped};
use tranche_proto::{from_timestamp, to_timestamp, v1};
use tranche_resources::names::{API_VERSION, PLAN_KIND};
use tranche_runtime::{Key, Urgency};

/// Kubernetes drops events after an hour. Ones older than this are not sent, or a restart would bring them back.
const MAX_AGE: SignedDuration = SignedDuration::from_mins(30);
/// The most events that wait for one object while the API server is away. The oldest are dropped.
const MAX_QUEUED: usize = 200;

#[derive(Default)]
pub(crate) struct Outbox {
    queued: HashMap<Key, VecDeque<Queued>>,
    due: BTreeMap<Key, Urgency>,
}

/// A tenth the size of an `Event`, since a restart may queue some for every plan.
struct Queued {
    name: String,
    regarding: Arc<ObjectReference>,
    milestone: v1::Milestone,
}

impl Queued {
    fn to_event(&self) -> Event {
        let v1::Milestone { time, reason, message, warning, .. } = self.milestone.clone();
        Event {
            metadata: ObjectMeta { name: Some(self.name.clone()), ..ObjectMeta::default() },
            event_time: time.map(from_timestamp).map(MicroTime),
            type_: Some(if warning { "Warning" } else { "Normal" }.to_owned()),
            reason: Some(reason),
            note: Some(clipped(message)),
            action: Some("Release".to_owned()),
            regarding: Some(ObjectReference::clone(&self.regarding)),
            reporting_controller: Some("tranche.dev/status".to_owned()),
            reporting_instance: Some("tranche-status".to_owned()),
            ..Event::default()
        }
    }
}

impl Outbox {
    /// Queues what `progress` has that `earlier` had not.
    pub(crate) fn add_progress(&mut self, progress: &v1::PlanProgress, earlier: Option<&v1::PlanProgress>) {
        let regarding = reference(API_VERSION, PLAN_KIND, &progress.namespace, &progress.name, &progress.uid);
        for rollout in progress.previous.iter().chain(&progress.rollout) {
            let mut known = earlier.into_iter().flat_map(|earlier| earlier.previous.iter().chain(&earlier.rollout));
            let known = known.find(|known| known.uid == rollout.uid).and_then(|known| known.milestones.last());
            for milestone in
                rollout.milestones.iter().filter(|it| known.is_none_or(|known| it.sequence > known.sequence))
            {
                // After a crash, another milestone may take the number of one that was never stored.
                let reason = milestone.reason.to_ascii_lowercase();
                let name =
                    format!("{}.{:08x}.{:04}.{reason}", rollout.name, fingerprint(&rollout.uid), milestone.sequence);
                let message = format!("{}: {}", rollout.name, milestone.message);
                self.add(name, &regarding, &v1::Milestone { message, ..milestone.clone() });
            }
        }
        let is_new = |warning: &&v1::Waiting| {
            earlier
                .is_none_or(|earlier| earlier.generation != progress.generation || !earlier.warnings.contains(warning))
        };
        for v1::Waiting { reason, message, .. } in progress.warnings.iter().filter(is_new).cloned() {
            let name = format!(
                "{}.{:08x}",
                progress.name,
                fingerprint((&progress.uid, progress.generation, &reason, &message))
            );
            let time = Some(to_timestamp(Timestamp::now()));
            self.add(
                name,
                &regarding,
                &v1::Milestone { sequence: 0, time, reason, message, warning: true, user: String::new() },
            );
        }
    }

    /// Queues one warning about a plan. Another with the same `id` and reason is not shown.
    pub(crate) fn add_warning(&mut self, plan: &Key, uid: &str, id: &str, reason: &str, message: String) {
        let regarding = reference(API_VERSION, PLAN_KIND, &plan.namespace, &plan.name, uid);
        let (name, time) =
            (format!("{}.{:08x}", plan.name, fingerprint((id, reason))), Some(to_timestamp(Timestamp::now())));
        self.add(
            name,
            &regarding,
            &v1::Milestone {
                sequence: 0,
                time,
                reason: reason.to_owned(),
                message,
                warning: true,
                user: String::new(),
            },
        );
    }

    pub(crate) fn add_notice(&mut self, notice: &v1::WorkloadNotice) {
        let Some((workload, milestone)) = notice.workload.as_ref().zip(notice.milestone.as_ref()) else { return };
        let regarding =
            reference(&workload.api_version, &workload.kind, &notice.namespace, &workload.name, &notice.uid);
        self.add(format!("tranche.{:08x}", fingerprint((&notice.uid, milestone.time))), &regarding, milestone);
    }

    fn add(&mut self, name: String, regarding: &Arc<ObjectReference>, milestone: &v1::Milestone) {
        let time = milestone.time.map(from_timestamp).unwrap_or_default();
        if Timestamp::now().duration_since(time) > MAX_AGE {
            return;
        }
        let subject = Key {
            namespace: regarding.namespace.clone().unwrap_or_default(),
            name: regarding.name.clone().unwrap_or_default(),
        };
        let queue = self.queued.entry(subject.clone()).or_insert_with(|| VecDeque::with_capacity(1));
        // A batch's event waits a moment, and the next batch's says all that it would have.
        let is_batch = milestone.reason == BATCH_AVAILABLE;
        queue.pop_back_if(|last| is_batch && last.milestone.reason == BATCH_AVAILABLE);
        if queue.len() == MAX_QUEUED {
            queue.pop_front();
        }
        queue.push_back(Queued { name, regarding: regarding.clone(), milestone: milestone.clone() });
        let urgency = self.due.entry(subject).or_insert(Urgency::Soon);
        if !is_batch {
            *urgency = Urgency::Now;
        }
    }

    /// The objects that have had events queued since the last call.
    pub(crate) fn due(&mut self) -> impl Iterator<Item = (Key, Urgency)> + use<> {
        std::mem::take(&mut self.due).into_iter()
    }

    pub(crate) fn has_urgent(&self, subject: &Key) -> bool {
        self.queued.get(subject).into_iter().flatten().any(|queued| queued.milestone.reason != BATCH_AVAILABLE)
    }

    pub(crate) fn first(&self, subject: &Key) -> Option<Event> {
        self.queued.get(subject)?.front().map(Queued::to_event)
    }

    pub(crate) fn remove(&mut self, subject: &Key, sent: &Event) {
        let Some(queue) = self.queued.get_mut(subject) else { return };
        queue.pop_front_if(|first| first.to_event() == *sent);
        if queue.is_empty() {
            self.queued.remove(subject);
        }
    }
}

fn reference(api_version: &str, kind: &str, namespace: &str, name: &str, uid: &str) -> Arc<ObjectReference> {
    let [api_version, kind, namespace, name, uid] =
        [api_version, kind, namespace, name, uid].map(|text| Some(text.to_owned()));
    Arc::new(ObjectReference { api_version, kind, namespace, name, uid, ..ObjectReference::default() })
}

/// Short enough for an event's name, which it keeps from being sent again after a restart.
fn fingerprint(value: impl Hash) -> u64 {
    tranche_runtime::fingerprint(value) >> 16
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How urgent these milestones' events are, and the numbers of those that are sent.
    fn sent(reasons: &[&str]) -> (Urgency, Vec<String>) {
        let milestone = |(sequence, reason): (u32, &&str)| v1::Milestone {
            sequence,
            time: Some(to_timestamp(Timestamp::now())),
            reason: (*reason).to_owned(),
            message: sequence.to_string(),
            ..Default::default()
        };
        let rollout = v1::Rollout { milestones: (1..).zip(reasons).map(milestone).collect(), ..Default::default() };
        let mut outbox = Outbox::default();
        outbox.add_progress(&v1::PlanProgress { rollout: Some(rollout), ..Default::default() }, None);
        let (subject, urgency) = outbox.due().next().unwrap();
        let next = || outbox.first(&subject).inspect(|event| outbox.remove(&subject, event));
        (urgency, std::iter::from_fn(next).map(|event| event.note.unwrap().replace(": ", "")).collect())
    }

    #[test]
    fn of_batches_that_wait_together_only_the_last_has_an_event() {
        const BATCH: &str = BATCH_AVAILABLE;
        for (reasons, urgency, numbers) in [
            (&[BATCH][..], Urgency::Soon, &["1"][..]),
            (&[BATCH, BATCH, BATCH], Urgency::Soon, &["3"]),
            (&[BATCH, BATCH, "Released"], Urgency::Now, &["2", "3"]),
            (&[BATCH, "GatePassed", "GatePassed", BATCH], Urgency::Now, &["1", "2", "3", "4"]),
        ] {
            assert_eq!(sent(reasons), (urgency, numbers.iter().map(ToString::to_string).collect()), "{reasons:?}");
        }
    }
}
