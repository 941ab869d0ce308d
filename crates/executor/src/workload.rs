//! What is done alike to every kind of workload, and which driver does the rest.

use std::{collections::BTreeMap, sync::LazyLock};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::{
    ResourceExt,
    api::{DynamicObject, Patch, PatchParams},
};
use serde_json::{Value, json};
use tonic::{Code, Status};
use tranche_core::{
    drivers::Next,
    goal::Goal,
    plan::Violation,
    workload::{Revision, Template, WorkloadRef},
};
use tranche_proto::invalid_field;
use tranche_resources::names::{GUEST_MANAGER, HOLD_LABEL, MANAGER, PLAN_LABEL};
use tranche_runtime::{
    Key, kube_status,
    metrics::{Counters, register},
};

use crate::{
    cluster::{Cluster, template_of},
    deployment, pod_set,
};

/// A controller writes status often, and each time makes a conditional write of ours miss.
const ATTEMPTS: usize = 10;

static WRITES: Counters<1> = LazyLock::new(|| register("workload_writes", "Writes toward a goal"));

/// A write in words, for logs and errors, and how it went.
pub(crate) type Attempt = (String, Result<(), Status>);

/// Makes the next write toward `goal`, if there is one.
pub(crate) async fn step(cluster: &Cluster, namespace: &str, goal: &Goal) -> Result<Next<()>, Status> {
    cluster.settle_doubt(&Key::new(namespace, &goal.plan.name)).await?;
    for target in &goal.targets {
        let workload = Workload { cluster, namespace, reference: &target.workload };
        let next = if target.workload.kind.owns_pods() {
            pod_set::step(workload, goal, &target.intent).await
        } else {
            deployment::step(workload, goal, target).await
        };
        let (write, result) = match next {
            Next::Arrived => continue,
            Next::Wait => return Ok(Next::Wait),
            Next::Write(attempt) => attempt,
        };
        WRITES.get_or_create(&[("result", if result.is_ok() { "written" } else { "refused" })]).inc();
        result.map_err(|status| Status::new(status.code(), format!("cannot {write}: {}", status.message())))?;
        tracing::info!(namespace, plan = goal.plan.name, write, "wrote");
        return Ok(Next::Write(()));
    }
    Ok(Next::Arrived)
}

/// One workload in the cluster. Whatever the API server returns for it goes into the picture.
#[derive(Clone, Copy)]
pub(crate) struct Workload<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) namespace: &'a str,
    pub(crate) reference: &'a WorkloadRef,
}

impl Workload<'_> {
    fn api(self) -> kube::Api<DynamicObject> {
        self.cluster.workloads(self.reference.kind, self.namespace)
    }

    pub(crate) async fn read(self) -> Result<DynamicObject, Status> {
        let object = self.api().get(&self.reference.name).await.map_err(kube_status)?;
        self.cluster.learn_workload(self.reference.kind, &object);
        Ok(object)
    }

    pub(crate) async fn patch(self, manager: &str, patch: &Patch<Value>) -> Result<DynamicObject, Status> {
        let params = PatchParams { field_manager: Some(manager.to_owned()), ..PatchParams::default() };
        let object = self.api().patch(&self.reference.name, &params, patch).await.map_err(kube_status)?;
        self.cluster.learn_workload(self.reference.kind, &object);
        Ok(object)
    }

    /// A merge would keep the fields that the new template lacks. `more` is further JSON Patch operations.
    pub(crate) async fn replace_template(
        self,
        version: &str,
        template: &Template,
        more: Vec<Value>,
    ) -> Result<(), Status> {
        let mut operations = vec![
            json!({"op": "replace", "path": "/metadata/resourceVersion", "value": version}),
            json!({"op": "replace", "path": "/spec/template", "value": template.to_json()}),
        ];
        operations.extend(more);
        let operations =
            serde_json::from_value(operations.into()).map_err(|error| Status::internal(error.to_string()))?;
        self.patch(GUEST_MANAGER, &Patch::Json(operations)).await.map(drop)
    }

    /// A hold takes a moment to come into force, and may be exempted. A dry run shows that it really holds.
    pub(crate) async fn prove_hold(self, plan: &str) -> Result<(), Status> {
        let trial = Patch::Merge(json!({
            "metadata": {"labels": {PLAN_LABEL: plan, HOLD_LABEL: null}},
            "spec": {"template": {"metadata": {"annotations": {"tranche.dev/trial": "true"}}}},
        }));
        let result = self.api().patch(&self.reference.name, &PatchParams::default().dry_run(), &trial).await;
        if !result.map_err(kube_status)?.labels().contains_key(HOLD_LABEL) {
            return Err(Status::failed_precondition("the hold policy is not in force for it"));
        }
        Ok(())
    }

    pub(crate) async fn set_images(self, images: &BTreeMap<String, String>) -> Result<Revision, Status> {
        let mut attempts = 1;
        let object = loop {
            let body = with_images(&self.read().await?, images)?;
            match self.patch(GUEST_MANAGER, &Patch::Strategic(body)).await {
                Err(status) if status.code() == Code::Aborted && attempts < ATTEMPTS => attempts += 1,
                other => break other?,
            }
        };
        // If this misses, the scheduler sees the leftover and has it removed.
        self.patch(MANAGER, &Patch::Merge(disowning(&object))).await.ok();
        Ok(template_of(&object).revision())
    }
}

/// A patch that drops our entries from `managedFields`, but for the one that covers our labels while they are there.
pub(crate) fn disowning(object: &DynamicObject) -> Value {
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

/// A strategic merge patch, which would add a container where it finds none of the name.
fn with_images(object: &DynamicObject, images: &BTreeMap<String, String>) -> Result<Value, Status> {
    let known = template_of(object).images();
    if let Some(name) = images.keys().find(|name| !known.contains_key(*name)) {
        let names: Vec<&str> = known.keys().map(String::as_str).collect();
        let cause = format!("the workload has no container {name:?}; it has: {}", names.join(", "));
        return Err(invalid_field(Violation::new("images", cause)));
    }
    let mut pod = json!({});
    for list in ["initContainers", "containers"] {
        let containers = object.data["spec"]["template"]["spec"][list].as_array().into_iter().flatten();
        let names = containers.filter_map(|container| container["name"].as_str());
        let changed: Vec<Value> =
            names.clone().filter_map(|name| Some(json!({"name": name, "image": images.get(name)?}))).collect();
        if !changed.is_empty() {
            pod[list] = changed.into();
            pod[format!("$setElementOrder/{list}")] = names.map(|name| json!({"name": name})).collect();
        }
    }
    Ok(json!({"metadata": {"resourceVersion": object.resource_version()}, "spec": {"template": {"spec": pod}}}))
}
