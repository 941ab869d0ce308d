//! Carries out the reaping of a StatefulSet or a DaemonSet. No claim is ever deleted.

use kube::{
    Api,
    api::{DeleteParams, DynamicObject, Patch},
};
use serde_json::{Value, json};
use tranche_core::{
    drivers::reap::{PodSetAction, PodSetReaper, Step},
    workload::ObjectId,
};
use tranche_resources::names::{MANAGER, REAP_LABEL};
use tranche_runtime::{Key, is_gone, only};

use super::doomed::Doomed;
use crate::{
    error::Result,
    pod_set::{delete_pod, look},
};

pub(super) async fn reap(doomed: &Doomed<'_>) -> Result<()> {
    run(doomed).await.map_err(|error| error.context(doomed.workload.reference.to_string()))
}

async fn run(doomed: &Doomed<'_>) -> Result<()> {
    let (mut reaper, mut changes) = (PodSetReaper::new(doomed.workload.reference.kind, doomed.uid), doomed.changes());
    loop {
        match reaper.next(look(doomed.workload).as_ref(), &revisions(doomed)) {
            Step::Do(action) => act(doomed, action).await?,
            Step::Wait(awaited) => changes.wait(awaited).await?,
            Step::Done => return Ok(()),
        }
    }
}

fn revisions(Doomed { workload, uid, .. }: &Doomed<'_>) -> Vec<ObjectId> {
    let (cache, owner) = (workload.cluster.cache(), Key::new(workload.namespace, uid));
    let revisions = cache.pod_sets.revisions.children(&owner);
    revisions.map(|(name, record)| ObjectId { name: name.to_owned(), uid: record.uid.clone() }).collect()
}

async fn act(doomed: &Doomed<'_>, action: PodSetAction) -> Result<()> {
    let workload = doomed.workload;
    match action {
        PodSetAction::ScaleToZero => {
            // Scaling down would otherwise delete the claims, where the workload's policy says so.
            let retain = json!({"whenDeleted": "Retain", "whenScaled": "Retain"});
            empty(doomed, json!({"replicas": 0, "persistentVolumeClaimRetentionPolicy": retain})).await
        }
        PodSetAction::SelectNoNode => {
            empty(doomed, json!({"template": {"spec": {"nodeSelector": {REAP_LABEL: "no-node"}}}})).await
        }
        PodSetAction::DeletePod(pod) => delete_pod(workload, &pod, None, doomed.grace).await,
        PodSetAction::DeleteWorkload => {
            let api = workload.cluster.workloads(workload.reference.kind, workload.namespace);
            // A claim may still name the workload as its owner, so nothing is left to the garbage collector.
            delete(api, &workload.reference.name, doomed.uid, DeleteParams::orphan()).await
        }
        PodSetAction::DeleteRevision(ObjectId { name, uid }) => {
            delete(workload.cluster.revisions(workload.namespace), &name, &uid, DeleteParams::default()).await
        }
    }
}

async fn empty(Doomed { workload, uid, plan, .. }: &Doomed<'_>, spec: Value) -> Result<()> {
    let body = json!({"metadata": {"uid": uid, "labels": {REAP_LABEL: plan}}, "spec": spec});
    workload.patch(MANAGER, &Patch::Merge(body)).await.map(drop)
}

async fn delete(api: Api<DynamicObject>, name: &str, uid: &str, params: DeleteParams) -> Result<()> {
    let params = params.preconditions(only(uid, None));
    match api.delete(name, &params).await {
        Err(error) if !is_gone(&error) => Err(error.into()),
        _ => Ok(()),
    }
}
