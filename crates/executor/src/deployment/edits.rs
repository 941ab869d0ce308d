//! Writes to a Deployment.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::{
    ResourceExt,
    api::{DynamicObject, Patch, PatchParams},
};
use serde_json::{Value, json};
use tonic::Status;
use tranche_core::drivers::deployment::{Edit, HoldLabel};
use tranche_resources::names::{CLAIM_ANNOTATION, GUEST_MANAGER, HOLD_LABEL, MANAGER, PLAN_LABEL};
use tranche_runtime::{Key, kube_status};

use super::patch;
use crate::cluster::{Cluster, DeploymentRecord};

pub(super) struct Request {
    pub(super) key: Key,
    pub(super) version: String,
    pub(super) edit: Edit,
}

impl Request {
    pub(super) async fn send(self, cluster: &Cluster) -> Result<(), Status> {
        let Self { key, version, edit } = self;
        let (manager, mut body) = match edit {
            Edit::Labels { plan, hold } => labels(cluster, &key, plan, hold).await?,
            Edit::Template(template) => {
                // A merge would keep the fields that the earlier template lacks.
                let operations = json!([
                    {"op": "replace", "path": "/metadata/resourceVersion", "value": version},
                    {"op": "replace", "path": "/spec/template", "value": template.to_json()},
                ]);
                let operations =
                    serde_json::from_value(operations).map_err(|error| Status::internal(error.to_string()))?;
                return patch::<DeploymentRecord>(cluster, &key, GUEST_MANAGER, &Patch::Json(operations))
                    .await
                    .map(drop);
            }
            Edit::Claim { plan_uid, empty } => {
                let mut body =
                    json!({"metadata": {"annotations": {CLAIM_ANNOTATION: plan_uid}}, "spec": {"paused": false}});
                if empty {
                    body["spec"]["replicas"] = 0.into();
                }
                (GUEST_MANAGER, body)
            }
            Edit::Scale(replicas) => (GUEST_MANAGER, json!({"spec": {"replicas": replicas}})),
            Edit::Disown => (MANAGER, disowning(&read(cluster, &key).await?)),
            Edit::Unclaim => {
                let mut body = disowning(&read(cluster, &key).await?);
                body["metadata"]["annotations"] = json!({CLAIM_ANNOTATION: null});
                (MANAGER, body)
            }
        };
        body["metadata"]["resourceVersion"] = version.into();
        patch::<DeploymentRecord>(cluster, &key, manager, &Patch::Merge(body)).await.map(drop)
    }
}

pub(super) async fn read(cluster: &Cluster, key: &Key) -> Result<DynamicObject, Status> {
    let object = cluster.api::<DeploymentRecord>(&key.namespace).get(&key.name).await.map_err(kube_status)?;
    cluster.learn::<DeploymentRecord>(&object);
    Ok(object)
}

async fn labels(
    cluster: &Cluster,
    key: &Key,
    plan: Option<String>,
    hold: Option<HoldLabel>,
) -> Result<(&'static str, Value), Status> {
    let was = cluster.picture().deployments.get(key).map(|record| (record.state.plan.clone(), record.state.hold));
    let (planned, held) = was.unwrap_or_default();
    if let Some(plan) = plan.as_ref().filter(|_| planned.is_none()) {
        prove_hold(cluster, key, plan).await?;
    }
    let mut body = json!({"metadata": {"labels": {PLAN_LABEL: plan, HOLD_LABEL: hold.map(<&str>::from)}}});
    // The webhook is not called for this write, and a policy that was removed under a rollout cannot act on it.
    if hold == Some(HoldLabel::Released) && held == Some(HoldLabel::Tranche) && !cluster.has_policy() {
        body["spec"] = json!({"paused": false});
        return Ok((GUEST_MANAGER, body));
    }
    Ok((MANAGER, body))
}

/// A policy takes a moment to come into force, and may be exempted. A dry run shows that it really holds.
async fn prove_hold(cluster: &Cluster, key: &Key, plan: &str) -> Result<(), Status> {
    let trial = json!({
        "metadata": {"labels": {PLAN_LABEL: plan}},
        "spec": {"template": {"metadata": {"annotations": {"tranche.dev/trial": "true"}}}},
    });
    let api = cluster.api::<DeploymentRecord>(&key.namespace);
    let result =
        api.patch(&key.name, &PatchParams::default().dry_run(), &Patch::Merge(trial)).await.map_err(kube_status)?;
    if result.data["spec"]["paused"] != true || !result.labels().contains_key(HOLD_LABEL) {
        return Err(Status::failed_precondition("the hold policy is not in force for it"));
    }
    Ok(())
}

/// A patch that drops our entries from `managedFields`, but for the one that covers our labels while they are there.
pub(super) fn disowning(object: &DynamicObject) -> Value {
    let is_labelled = [PLAN_LABEL, HOLD_LABEL].iter().any(|label| object.labels().contains_key(*label));
    let is_kept = |entry: &&ManagedFieldsEntry| match entry.manager.as_deref() {
        Some(GUEST_MANAGER) => false,
        Some(MANAGER) => is_labelled,
        _ => true,
    };
    let kept: Vec<&ManagedFieldsEntry> = object.managed_fields().iter().filter(is_kept).collect();
    // The API server takes an empty list for "no change", and one empty entry for "none".
    let entries = if kept.is_empty() { json!([{}]) } else { json!(kept) };
    json!({"metadata": {"resourceVersion": object.resource_version(), "managedFields": entries}})
}
