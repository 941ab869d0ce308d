//! Takes down the pods of a plan's gates and deployers.

use std::time::Duration;

use tokio::time::Instant;
use tranche_core::{drivers::reap::Awaited, rollout::Rollout, workload::ObjectId};
use tranche_runtime::Key;

use super::doomed::Changes;
use crate::{
    checks::Pods,
    cluster::{Cluster, Subject},
    error::Error,
};

/// Deletes them and waits for them to go. Returns all that went wrong.
pub(super) async fn reap(cluster: &Cluster, plan: &Key, deadline: Instant, grace: Option<Duration>) -> Vec<Error> {
    let left = || -> Vec<ObjectId> {
        let cache = cluster.cache();
        let pods = cache.check_pods.records(&plan.namespace).map(|record| &record.pod);
        let own = pods.filter(|pod| pod.labelled || pod.rollout_uid.is_some());
        own.filter(|pod| Rollout::plan_in(&pod.rollout) == Some(&plan.name)).map(|pod| pod.id.clone()).collect()
    };
    let mut changes = Changes::new(cluster, deadline, |subject| matches!(subject, Subject::Pod { .. }));
    let (doomed, mut failures) = (left(), Vec::new());
    for pod in &doomed {
        let refusal = Pods::new(cluster, &plan.namespace).delete(pod, grace).await.err();
        failures.extend(refusal.map(|error| error.context(format!("cannot delete Pod {}", pod.name))));
    }
    while failures.is_empty()
        && let Some(pod) = left().into_iter().find(|pod| doomed.contains(pod))
    {
        failures.extend(changes.wait(Awaited::PodGone(pod.name)).await.err());
    }
    failures
}
