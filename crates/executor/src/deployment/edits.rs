//! Writes to a Deployment.

use kube::api::Patch;
use serde_json::{Value, json};
use tranche_core::{
    drivers::deployment::{Edit, HoldLabel},
    workload::{CHANGED_BY_ANNOTATION, WorkloadRef},
};
use tranche_resources::names::{BACKUP_LABEL, CLAIM_ANNOTATION, GUEST_MANAGER, HOLD_LABEL, MANAGER, PLAN_LABEL};
use tranche_runtime::Key;

use crate::{
    cluster::Cluster,
    error::Result,
    workload::{Workload, disowning},
};

pub(super) struct Request {
    pub(super) key: Key,
    pub(super) version: String,
    pub(super) edit: Edit,
}

impl Request {
    pub(super) async fn send(self, cluster: &Cluster) -> Result<()> {
        let Self { key, version, edit } = self;
        let workload = Workload { cluster, namespace: &key.namespace, reference: &WorkloadRef::deployment(&key.name) };
        let (manager, mut body) = match edit {
            Edit::Labels { plan, hold } => labels(workload, &key, plan, hold).await?,
            Edit::Template(template) => {
                return workload.replace_template(&version, template.to_json(), Vec::new()).await;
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
            Edit::Disown => (MANAGER, disowning(&workload.read().await?)),
            Edit::Unclaim => {
                let mut body = disowning(&workload.read().await?);
                body["metadata"]["annotations"] = json!({CLAIM_ANNOTATION: null});
                (MANAGER, body)
            }
        };
        body["metadata"]["resourceVersion"] = version.into();
        workload.patch(manager, &Patch::Merge(body)).await.map(drop)
    }
}

async fn labels(
    workload: Workload<'_>,
    key: &Key,
    plan: Option<String>,
    hold: Option<HoldLabel>,
) -> Result<(&'static str, Value)> {
    let was =
        workload.cluster.cache().deployments.get(key).map(|record| (record.state.plan.clone(), record.state.hold));
    let (planned, held) = was.unwrap_or_default();
    if let Some(plan) = plan.as_ref().filter(|_| planned.is_none()) {
        workload.prove_hold(plan).await?;
    }
    let mut body = json!({"metadata": {"labels": {PLAN_LABEL: plan, HOLD_LABEL: hold.map(<&str>::from)}}});
    if plan.is_none() || planned.is_none() {
        body["metadata"]["annotations"][CHANGED_BY_ANNOTATION] = Value::Null;
    }
    if hold != Some(HoldLabel::User) {
        body["metadata"]["labels"][BACKUP_LABEL] = Value::Null;
    }
    // The webhook is not called for this write, and a policy that was removed under a rollout cannot act on it.
    if hold == Some(HoldLabel::Released) && held == Some(HoldLabel::Tranche) && !workload.cluster.has_policy() {
        body["spec"] = json!({"paused": false});
        return Ok((GUEST_MANAGER, body));
    }
    Ok((MANAGER, body))
}
