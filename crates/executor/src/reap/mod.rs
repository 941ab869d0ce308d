//! Finds what is left of a plan, and has each workload taken down.

use std::{collections::BTreeMap, time::Duration};

use futures::future::join_all;
use kube::{
    ResourceExt,
    api::{ListParams, Patch},
};
use serde_json::json;
use tokio::time::Instant;
use tonic::{Code, Status};
use tranche_core::{
    rollout::clipped,
    workload::{Kind, WorkloadRef},
};
use tranche_resources::names::{MANAGER, PLAN_LABEL, REAP_LABEL};
use tranche_runtime::{Key, kube_status};

use crate::{checks::reap_pods, cluster::Cluster, deployment, pod_set, workloads::Workload};

const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct Doomed<'a> {
    pub(crate) workload: Workload<'a>,
    /// Every write names it, so nothing remade under the same name is touched.
    pub(crate) uid: String,
    pub(crate) plan: &'a str,
    pub(crate) deadline: Instant,
    pub(crate) grace: Option<Duration>,
}

pub(crate) async fn mark(workload: Workload<'_>, plan: &str) -> Result<(), Status> {
    match workload.patch(MANAGER, &Patch::Merge(json!({"metadata": {"labels": {REAP_LABEL: plan}}}))).await {
        Err(status) if status.code() != Code::NotFound => Err(status),
        _ => Ok(()),
    }
}

/// Reaps every workload that is labelled for `plan`. One failure does not stop the rest.
pub(crate) async fn reap(
    cluster: &Cluster,
    plan: &Key,
    timeout: Duration,
    grace: Option<Duration>,
) -> Result<Vec<WorkloadRef>, Status> {
    let mut found = BTreeMap::new();
    for (kind, label) in Kind::ALL.into_iter().flat_map(|kind| [(kind, PLAN_LABEL), (kind, REAP_LABEL)]) {
        let params = ListParams::default().labels(&format!("{label}={}", plan.name));
        for object in cluster.workloads(kind, &plan.namespace).list(&params).await.map_err(kube_status)? {
            cluster.learn_workload(kind, &object);
            found.insert(WorkloadRef { kind, name: object.name_any() }, object.uid().unwrap_or_default());
        }
    }
    let deadline = Instant::now() + timeout.min(MAX_TIMEOUT);
    let mut failures = reap_pods(cluster, plan, deadline, grace).await;
    let reapers = found.iter().map(|(reference, uid)| async move {
        let workload = Workload { cluster, namespace: &plan.namespace, reference };
        let doomed = Doomed { workload, uid: uid.clone(), plan: &plan.name, deadline, grace };
        if reference.kind.owns_pods() { pod_set::reap(doomed).await } else { deployment::reap(doomed).await }
    });
    failures.extend(join_all(reapers).await.into_iter().flatten());
    if let Some(first) = failures.first() {
        let messages: Vec<&str> = failures.iter().map(Status::message).collect();
        return Err(Status::new(first.code(), clipped(messages.join("; "))));
    }
    Ok(found.into_keys().collect())
}
