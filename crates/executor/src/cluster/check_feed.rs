//! Publishes the pods of gates and deployers, and remembers how deleted ones ended.

use std::{sync::Arc, time::Duration};

use tranche_core::checks::CheckPod;
use tranche_proto::v1;
use tranche_runtime::{Change, Event, Outcome, Record, Sighting};

use super::{CheckPodRecord, Cluster, Pod, Seen, Subject};

/// Long enough for a scheduler that was away to learn the result.
const REMEMBER_FOR: Duration = Duration::from_secs(600);

impl Cluster {
    pub(super) fn on_pod_event(&self, event: &Event<Pod>) {
        let mut cache = self.cache();
        match event {
            // A deletion carries the pod's last state, which no earlier event may have had.
            Event::Delete(pod) if CheckPodRecord::digest(pod).is_some() => {
                cache.check_pods.learn(Sighting::of(pod)).inspect(|change| self.publish_pod(change));
            }
            _ => {}
        }
        cache.check_pods.apply(event).iter().for_each(|change| self.publish_pod(change));
    }

    /// Takes in what the API server returned for a write or a read.
    pub(crate) fn learn_check_pod(&self, pod: &Pod) {
        self.cache().check_pods.learn(Sighting::of(pod)).inspect(|change| self.publish_pod(change));
    }

    fn publish_pod(&self, Change { key, before, after }: &Change<CheckPodRecord>) {
        let publish = |record: &CheckPodRecord, gone: bool| {
            let subject = Subject::Pod { namespace: key.namespace.clone(), uid: record.pod.id.uid.clone() };
            let earlier = match self.feed.get(&subject).as_deref() {
                Some(Seen::Pod(earlier)) => Some(earlier.as_ref().clone().into()),
                _ => None,
            };
            let pod = CheckPod { gone, alive: record.pod.alive && !gone, ..record.after(earlier) };
            self.feed.set(&subject, Some(Seen::Pod(v1::CheckPod::new(&key.namespace, &pod).into())));
            if gone {
                self.departed.push_after(subject, REMEMBER_FOR);
            }
        };
        let uid = after.as_ref().map(|record| &record.pod.id.uid);
        before.iter().filter(|before| Some(&before.pod.id.uid) != uid).for_each(|gone| publish(gone, true));
        after.iter().for_each(|record| publish(record, false));
    }

    pub(super) async fn forget_departed(self: Arc<Self>) {
        let forget = |subject: Subject| {
            if matches!(self.feed.get(&subject).as_deref(), Some(Seen::Pod(pod)) if pod.gone) {
                self.feed.set(&subject, None);
            }
            async { Outcome::Done }
        };
        self.departed.run(1, forget).await;
    }
}
