//! What the executor's stream is about.

use prost::Message;
use tranche_proto::v1;
use tranche_runtime::{Batch, WorkloadKey};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Subject {
    Pod { namespace: String, uid: String },
    Workload(WorkloadKey),
}

#[derive(PartialEq)]
pub(crate) enum Seen {
    Pod(v1::CheckPod),
    Workload(v1::Observation),
}

impl Seen {
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Pod(pod) => pod.encoded_len(),
            Self::Workload(workload) => workload.encoded_len(),
        }
    }

    pub(crate) fn message(batch: Batch<Subject, Self>) -> v1::WatchWorkloadsResponse {
        let mut message =
            v1::WatchWorkloadsResponse { synced: batch.synced, sequence: batch.sequence, ..Default::default() };
        for seen in &batch.changed {
            match seen.as_ref() {
                Self::Pod(pod) => message.pods.push(pod.clone()),
                Self::Workload(workload) => message.workloads.push(workload.clone()),
            }
        }
        for subject in batch.removed {
            match subject {
                Subject::Pod { namespace, uid } => message.removed_pods.push(v1::RemovedPod { namespace, uid }),
                Subject::Workload((namespace, workload)) => {
                    message.removed.push(v1::RemovedWorkload { namespace, workload: Some((&workload).into()) });
                }
            }
        }
        message
    }
}
