//! Reading a Deployment's pod templates.

use kube::{
    ResourceExt,
    api::{DynamicObject, ListParams},
};
use tranche_core::workload::{Revision, Version};
use tranche_runtime::Key;

use crate::{
    cluster::{Cluster, SetRecord, template_of},
    error::{Error, Result},
};

/// Reads the sets of a Deployment that has just been read. That also mends digests from before a Kubernetes upgrade,
/// whose new defaults would otherwise make an unchanged template look like a new revision.
pub(crate) async fn read_template(
    cluster: &Cluster,
    key: &Key,
    object: &DynamicObject,
    wanted: Option<Revision>,
) -> Result<Option<Version>> {
    // From the API server's cache, since otherwise etcd sends it every set in the namespace.
    let sets = read_sets(cluster, key, ListParams::default().match_any()).await?;
    let Some(deployment) = cluster.cache().deployment(key) else { return Ok(None) };
    let own = template_of(object);
    if own.revision() != deployment.template {
        return Err(Error::TemplateChanged);
    }
    let Some(wanted) = wanted.filter(|wanted| !wanted.is(deployment.revision())) else {
        return Ok(Some(Version { revision: deployment.revision().clone(), template: Some(own) }));
    };
    Ok(deployment.set_of(&wanted).and_then(|set| {
        let object = sets.iter().find(|object| object.name_any() == set.name)?;
        Some(Version { revision: set.revision.clone(), template: Some(template_of(object)) })
    }))
}

pub(crate) async fn read_sets(cluster: &Cluster, key: &Key, params: ListParams) -> Result<Vec<DynamicObject>> {
    let selector = cluster.cache().deployments.get(key).map(|record| record.footprint.selector());
    let Some(selector) = selector else { return Ok(Vec::new()) };
    let sets = cluster.api::<SetRecord>(&key.namespace).list(&params.labels_from(&selector)).await;
    let sets = sets?.items;
    sets.iter().for_each(|set| cluster.learn::<SetRecord>(set));
    Ok(sets)
}
