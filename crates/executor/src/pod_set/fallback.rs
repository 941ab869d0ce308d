//! Having a StatefulSet's stable pods come back from copies of ConfigMaps.
//!
//! A pod below the partition is made from the revision that the status calls current. A revision cannot be changed, so
//! this makes a twin that names the copies, and has the status call that one current. No pod is replaced.

use kube::api::{DynamicObject, Patch};
use serde_json::json;
use tranche_core::{
    drivers::pod_set::PodSet,
    workload::{Copies, Template},
};
use tranche_resources::names::{GUEST_MANAGER, MANAGER};
use tranche_runtime::{create_as, is_conflict, patch_as};

use crate::{
    cluster::template_in,
    error::{Error, Result},
    workload::Workload,
};

const CONTROLLER_HASH_LABEL: &str = "controller.kubernetes.io/hash";

pub(super) async fn change(
    workload: Workload<'_>,
    set: &PodSet,
    version: &str,
    template: Option<Template>,
    copies: &Copies,
) -> Result<()> {
    let Workload { cluster, namespace, reference } = workload;
    let current = &set.ordinals.as_ref().ok_or(Error::NotCached)?.fallback.hash;
    let current = cluster.revisions(namespace).get(current).await?;
    let mut template = template.unwrap_or_else(|| template_in(&current)).pointed_at(copies);
    template["$patch"] = "replace".into();
    let DynamicObject { metadata, mut data, .. } = current;
    data["data"]["spec"]["template"] = template;

    // It is as long as a hash of Kubernetes' own, since the name becomes a label of pods.
    let hash = Template::new(data["data"].clone()).revision().hash;
    let (name, mut labels) = (format!("{}-{hash}", reference.name), metadata.labels.unwrap_or_default());
    labels.insert(CONTROLLER_HASH_LABEL.to_owned(), hash);
    let twin = json!({
        "apiVersion": "apps/v1", "kind": "ControllerRevision", "data": data["data"], "revision": data["revision"],
        "metadata": {"name": name, "labels": labels, "ownerReferences": metadata.owner_references},
    });
    let twin: DynamicObject = serde_json::from_value(twin).map_err(Error::MalformedWrite)?;
    let params = create_as(MANAGER);
    let made = match cluster.revisions(namespace).create(&params, &twin).await {
        Err(error) if is_conflict(&error) => cluster.revisions(namespace).get(&name).await?,
        other => other?,
    };
    if template_in(&made) != template_in(&twin) {
        return Err(Error::NameTaken(format!("another ControllerRevision is named {name}")));
    }
    cluster.learn_revision(&made);

    let patch = Patch::Merge(json!({"metadata": {"resourceVersion": version}, "status": {"currentRevision": name}}));
    let params = patch_as(GUEST_MANAGER);
    let object = cluster.workloads(reference.kind, namespace).patch_status(&reference.name, &params, &patch).await?;
    cluster.learn_workload(reference.kind, &object);
    Ok(())
}
