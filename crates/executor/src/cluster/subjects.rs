//! What the executor's stream is about.

use std::hash::{DefaultHasher, Hash, Hasher};

use prost::Message;
use tranche_core::workload::Observation;
use tranche_proto::v1;
use tranche_runtime::{Batch, Feed, Key, Packed, Urgency, WorkloadKey};

use super::RoutingKey;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subject {
    Pod { namespace: String, uid: String },
    Routing(RoutingKey),
    Workload(WorkloadKey),
}

#[derive(PartialEq)]
pub(crate) enum Seen {
    Pod(Box<v1::CheckPod>),
    Routing(Packed<v1::Routing>),
    /// With a digest of the part that a rollout may be waiting on.
    Workload(Packed<v1::Observation>, u64),
}

impl Seen {
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Pod(pod) => pod.encoded_len(),
            Self::Routing(routing) => routing.size(),
            Self::Workload(workload, _) => workload.size(),
        }
    }

    pub(crate) fn message(batch: Batch<Subject, Self>) -> v1::WatchWorkloadsResponse {
        let mut message =
            v1::WatchWorkloadsResponse { synced: batch.synced, sequence: batch.sequence, ..Default::default() };
        for seen in &batch.changed {
            match seen.as_ref() {
                Self::Pod(pod) => message.pods.push(pod.as_ref().clone()),
                Self::Routing(routing) => message.routings.push(routing.get()),
                Self::Workload(workload, _) => message.workloads.push(workload.get()),
            }
        }
        for subject in batch.removed {
            match subject {
                Subject::Pod { namespace, uid } => message.removed_pods.push(v1::RemovedPod { namespace, uid }),
                Subject::Routing((Key { namespace, name: plan }, service)) => {
                    message.removed_routings.push(v1::RemovedRouting { namespace, plan, service });
                }
                Subject::Workload((namespace, workload)) => {
                    message.removed.push(v1::RemovedWorkload { namespace, workload: Some((&workload).into()) });
                }
            }
        }
        message
    }
}

/// Readers are told even if the observation is the same: a driver may be waiting on a detail that it leaves out.
pub(super) fn announce(feed: &Feed<Subject, Seen>, workload: WorkloadKey, seen: Option<Observation>) {
    let subject = Subject::Workload(workload);
    let Some(seen) = seen else { return feed.announce(&subject, None, Urgency::Now) };
    let outline = outline(&seen);
    let is_same = matches!(feed.get(&subject).as_deref(), Some(Seen::Workload(_, before)) if *before == outline);
    let is_ours = seen.is_marked();
    // Nothing moves until the counts of a held workload are current, and by then they have changed several times.
    let is_moving = seen.hold.is_some() && !seen.current;
    let urgency = if is_ours && !is_same && !is_moving { Urgency::Now } else { Urgency::Soon };
    feed.announce(&subject, Some(Seen::Workload(Packed::new(&(&seen).into()), outline)), urgency);
}

/// Leaves out the pods' troubles, and the count of those that are stopping unless something waits for it.
fn outline(seen: &Observation) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&seen.template.digest, seen.size, seen.current, seen.paused, seen.hold.is_some(), seen.needs_clean_up)
        .hash(&mut hasher);
    (&seen.plan, &seen.claim, &seen.release_token, seen.deleting).hash(&mut hasher);
    seen.config().objects.values().for_each(|content| content.digest().hash(&mut hasher));
    for each in &seen.revisions {
        let alive = seen.claim.as_ref().map(|_| each.pods.alive);
        (&each.revision.digest, each.borrowed, each.pods.desired, each.pods.available, alive).hash(&mut hasher);
    }
    hasher.finish()
}
