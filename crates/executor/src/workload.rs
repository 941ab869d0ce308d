//! What is done alike to every kind of workload.

use std::collections::BTreeMap;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::{
    ResourceExt,
    api::{DynamicObject, Patch, PatchParams},
};
use serde_json::{Value, json};
use tranche_core::{
    goal::Mark,
    json::items,
    workload::{CHANGED_BY_ANNOTATION, RESTART_ANNOTATION, Revision, WorkloadRef},
};
use tranche_resources::names::{GUEST_MANAGER, HOLD_LABEL, MANAGER, PLAN_LABEL};
use tranche_runtime::patch_as;

use crate::{
    cluster::{Cluster, template_of},
    error::{Error, Result},
};

/// A controller writes status often, and each time makes a conditional write of ours miss.
const ATTEMPTS: usize = 10;

/// A write in words, for logs and errors, and how it went.
pub(crate) type Attempt = (String, Result<()>);

/// One workload in the cluster. Whatever the API server returns for it goes into the cache.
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

    pub(crate) async fn read(self) -> Result<DynamicObject> {
        let object = self.api().get(&self.reference.name).await?;
        self.cluster.learn_workload(self.reference.kind, &object);
        Ok(object)
    }

    pub(crate) async fn patch(self, manager: &str, patch: &Patch<Value>) -> Result<DynamicObject> {
        let params = patch_as(manager);
        let object = self.api().patch(&self.reference.name, &params, patch).await?;
        self.cluster.learn_workload(self.reference.kind, &object);
        Ok(object)
    }

    pub(crate) async fn replace_template(self, version: &str, template: Value, more: Vec<Value>) -> Result<()> {
        self.patch(GUEST_MANAGER, &replacing_template(version, template, more)?).await.map(drop)
    }

    /// A hold takes a moment to come into force, and may be exempted. A dry run shows that it really holds.
    pub(crate) async fn prove_hold(self, plan: &str) -> Result<()> {
        let trial = Patch::Merge(json!({
            "metadata": {"labels": {PLAN_LABEL: plan, HOLD_LABEL: null}},
            "spec": {"template": {"metadata": {"annotations": {"tranche.dev/trial": "true"}}}},
        }));
        let result = self.api().patch(&self.reference.name, &PatchParams::default().dry_run(), &trial).await;
        let held = result.map_err(Error::of_hold_trial)?;
        held.labels().contains_key(HOLD_LABEL).then_some(()).ok_or(Error::HoldNotInForce)
    }

    pub(crate) async fn set_images(self, images: &BTreeMap<String, String>, user: &str) -> Result<Revision> {
        self.change_template(user, |object| with_images(object, images)).await
    }

    pub(crate) async fn mark_for_restart(self, revision: &Revision, user: &str) -> Result<()> {
        let annotations = [(RESTART_ANNOTATION.to_owned(), Timestamp::now().to_string())].into();
        self.mark(&Mark { template: revision.clone(), annotations, credit: user.to_owned() }).await
    }

    pub(crate) async fn mark(self, Mark { template, annotations, credit }: &Mark) -> Result<()> {
        let annotations = annotations.iter().map(|(name, value)| (name, Some(value).filter(|value| !value.is_empty())));
        let patch = json!({"metadata": {"annotations": BTreeMap::from_iter(annotations)}});
        let edit = |object: &DynamicObject| {
            template_of(object).revision().is(template).then(|| patch.clone()).ok_or(Error::TemplateChanged)
        };
        self.change_template(credit, edit).await.map(drop)
    }

    /// Makes a user's change for them. `edit` gives a strategic merge patch of the template.
    async fn change_template(self, user: &str, edit: impl Fn(&DynamicObject) -> Result<Value>) -> Result<Revision> {
        let mut attempts = 1;
        let object = loop {
            let object = self.read().await?;
            let mut body = json!({"metadata": {"resourceVersion": object.resource_version()}, "spec": {"template": edit(&object)?}});
            if object.labels().contains_key(PLAN_LABEL) && !user.is_empty() {
                body["metadata"]["annotations"][CHANGED_BY_ANNOTATION] = user.into();
            }
            match self.patch(GUEST_MANAGER, &Patch::Strategic(body)).await {
                Err(error) if error.is_conflict() && attempts < ATTEMPTS => attempts += 1,
                other => break other?,
            }
        };
        // If this misses, the scheduler sees the leftover and has it removed.
        self.patch(MANAGER, &Patch::Merge(disowning(&object))).await.ok();
        Ok(template_of(&object).revision())
    }
}

/// A merge would keep the fields that the new template lacks. `more` is further JSON Patch operations.
pub(crate) fn replacing_template(version: &str, template: Value, more: Vec<Value>) -> Result<Patch<Value>> {
    let mut operations = vec![
        json!({"op": "replace", "path": "/metadata/resourceVersion", "value": version}),
        json!({"op": "replace", "path": "/spec/template", "value": template}),
    ];
    operations.extend(more);
    serde_json::from_value(operations.into()).map(Patch::Json).map_err(Error::MalformedWrite)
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
fn with_images(object: &DynamicObject, images: &BTreeMap<String, String>) -> Result<Value> {
    template_of(object).check_containers(&object.name_any(), images.keys()).map_err(Error::InvalidField)?;
    let mut pod = json!({});
    for list in ["initContainers", "containers"] {
        let containers = items(&object.data["spec"]["template"]["spec"][list]);
        let names = containers.filter_map(|container| container["name"].as_str());
        let changed: Vec<Value> =
            names.clone().filter_map(|name| Some(json!({"name": name, "image": images.get(name)?}))).collect();
        if !changed.is_empty() {
            pod[list] = changed.into();
            pod[format!("$setElementOrder/{list}")] = names.map(|name| json!({"name": name})).collect();
        }
    }
    Ok(json!({"spec": pod}))
}
