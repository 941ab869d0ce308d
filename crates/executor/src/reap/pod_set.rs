//! Takes a StatefulSet or a DaemonSet down: its pods first, and the workload last. No claim is ever deleted.

use kube::api::{DeleteParams, Patch};
use serde_json::json;
use tokio::time::timeout_at;
use tonic::Status;
use tranche_core::{drivers::pod_set::PodSet, workload::Kind};
use tranche_resources::names::{MANAGER, REAP_LABEL};
use tranche_runtime::{Key, is_conflict, is_not_found, kube_status};

use super::{delete_pod, look, only};
use crate::{cluster::Subject, reap::Doomed};

/// Returns all that went wrong.
pub(crate) async fn reap(doomed: Doomed<'_>) -> Vec<Status> {
    let named =
        |status: Status| Status::new(status.code(), format!("{}: {}", doomed.workload.reference, status.message()));
    Vec::from_iter(run(&doomed).await.err().map(named))
}

async fn run(doomed: &Doomed<'_>) -> Result<(), Status> {
    let Doomed { workload, uid, plan, grace, .. } = doomed;
    let is_stateful = workload.reference.kind == Kind::StatefulSet;
    let spec = if is_stateful {
        // Scaling down would otherwise delete the claims, where the workload's policy says so.
        json!({"replicas": 0, "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"}})
    } else {
        json!({"template": {"spec": {"nodeSelector": {REAP_LABEL: "no-node"}}}})
    };
    workload
        .patch(MANAGER, &Patch::Merge(json!({"metadata": {"uid": uid, "labels": {REAP_LABEL: plan}}, "spec": spec})))
        .await?;
    let Some(mut set) = wait(doomed, "its controller to see it emptied", |set| set.observed).await? else {
        return Ok(());
    };

    // A StatefulSet's go one at a time, from the last. Its own controller would stop at a broken one.
    set.pods.sort_by_key(|pod| std::cmp::Reverse(pod.index));
    for pod in &set.pods {
        delete_pod(*workload, &pod.id, None, *grace).await?;
        if is_stateful {
            wait(doomed, &format!("Pod {} to go", pod.id.name), |set| set.pods.iter().all(|other| other.id != pod.id))
                .await?;
        }
    }
    wait(doomed, "its pods to go", |set| set.pods.is_empty()).await?;

    let revisions: Vec<(String, String)> = {
        let (picture, owner) = (workload.cluster.picture(), Key::new(workload.namespace, uid));
        picture
            .pod_sets
            .revisions
            .children(&owner)
            .map(|(name, record)| (name.to_owned(), record.uid.clone()))
            .collect()
    };
    let unless_gone =
        |error: kube::Error| if is_not_found(&error) || is_conflict(&error) { Ok(()) } else { Err(kube_status(error)) };
    // A claim may still name the workload as its owner, so nothing is left to the garbage collector.
    let api = workload.cluster.workloads(workload.reference.kind, workload.namespace);
    api.delete(&workload.reference.name, &only(uid, DeleteParams::orphan())).await.map(drop).or_else(unless_gone)?;
    wait(doomed, "it to go", |_| false).await?;
    let api = workload.cluster.revisions(workload.namespace);
    for (name, uid) in revisions {
        api.delete(&name, &only(&uid, DeleteParams::default())).await.map(drop).or_else(unless_gone)?;
    }
    Ok(())
}

/// Waits until `holds`. `None` once the workload is gone.
async fn wait(doomed: &Doomed<'_>, what: &str, holds: impl Fn(&PodSet) -> bool) -> Result<Option<PodSet>, Status> {
    let workload = doomed.workload;
    let wanted = Subject::Workload((workload.namespace.to_owned(), workload.reference.clone()));
    let mut changes = workload.cluster.feed.subscribe(move |subject| *subject == wanted);
    loop {
        let set = look(workload).filter(|set| set.uid == doomed.uid);
        if set.as_ref().is_none_or(&holds) {
            return Ok(set);
        }
        let change = timeout_at(doomed.deadline, changes.next(|_| 0)).await;
        change.map_err(|_| Status::deadline_exceeded(format!("timed out waiting for {what}")))?;
    }
}
