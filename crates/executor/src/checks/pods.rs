//! Writes to the pods of gates and deployers. Each names a UID, so a pod remade under the same name is left alone.

use std::time::Duration;

use kube::{
    Api, ResourceExt,
    api::{DynamicObject, Patch},
    core::Request,
};
use serde_json::{Value, json};
use tranche_core::{
    checks::{ROLLOUT_UID_ANNOTATION, Reply, SCHEDULING_GATE},
    milestones::clipped,
    workload::ObjectId,
};
use tranche_resources::names::{API_VERSION, MANAGER, ROLLOUT_KIND};
use tranche_runtime::{create_as, delete_within, is_gone, only, patch_as};

use crate::{
    cluster::without_pod_name,
    cluster::{Cluster, Pod},
    error::{Error, Result},
};

pub(crate) struct Pods<'a> {
    cluster: &'a Cluster,
    api: Api<Pod>,
}

impl<'a> Pods<'a> {
    pub(crate) fn new(cluster: &'a Cluster, namespace: &str) -> Self {
        Self { cluster, api: cluster.pods(namespace) }
    }

    pub(super) async fn create(&self, manifest: Value) -> Result<Reply> {
        let pod: DynamicObject = serde_json::from_value(manifest).map_err(Error::MalformedPod)?;
        let found = match self.post(&pod).await {
            Ok(created) => created,
            Err(kube::Error::Api(refusal)) if refusal.reason == "AlreadyExists" => {
                self.api.get(&pod.name_any()).await?
            }
            // An admission policy's refusal is also Invalid, but only a malformed pod has a field at fault.
            Err(kube::Error::Api(refusal)) if refusal.code == 422 && !refusal.message.contains("is forbidden: ") => {
                return Ok(Reply::Refused(refusal.message));
            }
            Err(kube::Error::Api(refusal)) if !matches!(refusal.code, 409 | 429 | 502..) => {
                return Err(Error::PodForbidden(clipped(without_pod_name(&refusal.message))));
            }
            Err(error) => return Err(error.into()),
        };
        self.cluster.learn_check_pod(&found);
        let is_ours = found.annotations().get(ROLLOUT_UID_ANNOTATION) == pod.annotations().get(ROLLOUT_UID_ANNOTATION);
        Ok(if is_ours || found.metadata.deletion_timestamp.is_some() { Reply::Done } else { Reply::Taken })
    }

    /// `Api::create` would take and return the same type, and a `Pod` has too few fields to be sent.
    async fn post(&self, pod: &DynamicObject) -> kube::Result<Pod> {
        let params = create_as(MANAGER);
        let body = serde_json::to_vec(pod).map_err(kube::Error::SerdeError)?;
        let request = Request::new(self.api.resource_url()).create(&params, body).map_err(kube::Error::BuildRequest)?;
        self.cluster.client().request(request).await
    }

    pub(super) async fn find(&self, pod: &ObjectId) -> Result<Reply> {
        let found = self.api.get_opt(&pod.name).await?;
        let found = found.filter(|found| found.uid().as_ref() == Some(&pod.uid));
        Ok(found.inspect(|found| self.cluster.learn_check_pod(found)).map_or(Reply::Missing, |_| Reply::Done))
    }

    pub(super) async fn start(&self, pod: &ObjectId) -> Result<Reply> {
        let gates = json!([{"name": SCHEDULING_GATE, "$patch": "delete"}]);
        self.patch(pod, json!({"metadata": {"uid": pod.uid}, "spec": {"schedulingGates": gates}})).await
    }

    pub(super) async fn adopt(&self, pod: &ObjectId, rollout: &ObjectId) -> Result<Reply> {
        let owner = json!({"apiVersion": API_VERSION, "kind": ROLLOUT_KIND, "name": rollout.name, "uid": rollout.uid});
        self.patch(pod, json!({"metadata": {"uid": pod.uid, "ownerReferences": [owner]}})).await
    }

    async fn patch(&self, pod: &ObjectId, patch: Value) -> Result<Reply> {
        let params = patch_as(MANAGER);
        let patched = self.api.patch(&pod.name, &params, &Patch::Strategic(patch)).await?;
        self.cluster.learn_check_pod(&patched);
        Ok(Reply::Done)
    }

    pub(crate) async fn delete(&self, pod: &ObjectId, grace: Option<Duration>) -> Result<Reply> {
        let params = delete_within(grace).preconditions(only(&pod.uid, None));
        match self.api.delete(&pod.name, &params).await {
            Err(error) if !is_gone(&error) => Err(error.into()),
            _ => Ok(Reply::Done),
        }
    }
}
