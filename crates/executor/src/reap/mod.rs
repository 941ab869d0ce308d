//! Finds what is left of a plan, and has each workload taken down.

mod check_pods;
mod deployment;
mod doomed;
mod pod_set;

use std::{collections::BTreeMap, time::Duration};

use futures::future::{join_all, try_join_all};
use kube::{
    ResourceExt,
    api::{ListParams, Patch},
};
use serde_json::json;
use tokio::time::Instant;
use tranche_core::workload::{Kind, WorkloadRef};
use tranche_resources::names::{MANAGER, PLAN_LABEL, REAP_LABEL};
use tranche_runtime::Key;

use self::doomed::Doomed;
use crate::{
    cluster::Cluster,
    config,
    error::{Error, Result},
    workload::Workload,
};

const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

pub(crate) async fn mark(workload: Workload<'_>, plan: &str) -> Result<()> {
    match workload.patch(MANAGER, &Patch::Merge(json!({"metadata": {"labels": {REAP_LABEL: plan}}}))).await {
        Err(error) if !error.is_not_found() => Err(error),
        _ => Ok(()),
    }
}

/// Reaps every workload that is labelled for `plan`. One failure does not stop the rest.
pub(crate) async fn reap(
    cluster: &Cluster,
    plan: &Key,
    timeout: Duration,
    grace: Option<Duration>,
) -> Result<Vec<WorkloadRef>> {
    let mut found = BTreeMap::new();
    for (kind, label) in Kind::ALL.into_iter().flat_map(|kind| [(kind, PLAN_LABEL), (kind, REAP_LABEL)]) {
        let params = ListParams::default().labels(&format!("{label}={}", plan.name));
        for object in cluster.workloads(kind, &plan.namespace).list(&params).await? {
            cluster.learn_workload(kind, &object);
            found.insert(WorkloadRef { kind, name: object.name_any() }, object.uid().unwrap_or_default());
        }
    }
    let deadline = Instant::now() + timeout.min(MAX_TIMEOUT);
    let mut failures = check_pods::reap(cluster, plan, deadline, grace).await;
    let reapers = found.iter().map(|(reference, uid)| async move {
        let workload = Workload { cluster, namespace: &plan.namespace, reference };
        let doomed = Doomed { workload, uid, plan: &plan.name, deadline, grace };
        if reference.kind.owns_pods() {
            pod_set::reap(&doomed).await?
        } else {
            deployment::reap(&doomed).await?
        }
        let copies = cluster.cache().configs.copies_of(&plan.namespace, reference);
        try_join_all(copies.iter().map(|copy| config::delete_copy(workload, copy))).await.map(drop)
    });
    failures.extend(join_all(reapers).await.into_iter().filter_map(Result::err));
    Error::collect(failures)?;
    Ok(found.into_keys().collect())
}
