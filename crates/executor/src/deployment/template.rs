//! Reading and changing a Deployment's pod template.

use std::collections::BTreeMap;

use kube::{
    ResourceExt,
    api::{DynamicObject, ListParams, Patch},
};
use serde_json::{Value, json};
use tonic::{Code, Status};
use tranche_core::{goal::Version, plan::Violation, workload::Revision};
use tranche_proto::invalid_field;
use tranche_resources::names::{GUEST_MANAGER, MANAGER};
use tranche_runtime::{Key, kube_status};

use super::{
    edits::{disowning, read},
    patch,
};
use crate::cluster::{Cluster, DeploymentRecord, SetRecord, template_of};

/// The controller writes status often, and each time makes a conditional write of ours miss.
const ATTEMPTS: usize = 10;

/// Reads a Deployment and its sets afresh. That also mends digests from before a Kubernetes upgrade,
/// whose new defaults would otherwise make an unchanged template look like a new revision.
pub(crate) async fn read_template(
    cluster: &Cluster,
    key: &Key,
    wanted: Option<Revision>,
) -> Result<Option<Version>, Status> {
    let object = match read(cluster, key).await {
        Err(status) if status.code() == Code::NotFound => return Ok(None),
        other => other?,
    };
    let sets = read_sets(cluster, key).await?;
    let Some(deployment) = cluster.picture().deployment(key) else { return Ok(None) };
    let own = template_of(&object);
    if own.revision() != deployment.template {
        return Err(Status::aborted("the template changed while it was being read"));
    }
    let Some(wanted) = wanted.filter(|wanted| !wanted.is(deployment.revision())) else {
        return Ok(Some(Version { revision: deployment.revision().clone(), template: Some(own) }));
    };
    Ok(deployment.set_of(&wanted).and_then(|set| {
        let object = sets.iter().find(|object| object.name_any() == set.name)?;
        Some(Version { revision: set.revision.clone(), template: Some(template_of(object)) })
    }))
}

pub(super) async fn read_sets(cluster: &Cluster, key: &Key) -> Result<Vec<DynamicObject>, Status> {
    let selector = cluster.picture().deployments.get(key).map(|record| record.footprint.selector.clone());
    let Some(selector) = selector else { return Ok(Vec::new()) };
    let sets = cluster.api::<SetRecord>(&key.namespace).list(&ListParams::default().labels_from(&selector)).await;
    let sets = sets.map_err(kube_status)?.items;
    sets.iter().for_each(|set| cluster.learn::<SetRecord>(set));
    Ok(sets)
}

pub(crate) async fn set_images(
    cluster: &Cluster,
    key: &Key,
    images: &BTreeMap<String, String>,
) -> Result<Revision, Status> {
    let mut attempts = 1;
    let object = loop {
        let body = with_images(&read(cluster, key).await?, images)?;
        match patch::<DeploymentRecord>(cluster, key, GUEST_MANAGER, &Patch::Strategic(body)).await {
            Err(status) if status.code() == Code::Aborted && attempts < ATTEMPTS => attempts += 1,
            other => break other?,
        }
    };
    // If this misses, the scheduler sees the leftover and has it removed.
    patch::<DeploymentRecord>(cluster, key, MANAGER, &Patch::Merge(disowning(&object))).await.ok();
    Ok(template_of(&object).revision())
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
