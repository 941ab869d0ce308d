//! Brings all of one workload up to date, whatever the watches have yet to deliver.
//!
//! Another executor may have written to it, and only the scheduler knows when that is so.

use std::collections::BTreeSet;

use kube::{ResourceExt, api::DynamicObject, core::Selector};
use tonic::Status;
use tranche_core::workload::WorkloadRef;
use tranche_runtime::{Key, Whole, kube_status, list_matching};

use super::{Cluster, Pod, SetRecord, overlaps};

impl Cluster {
    pub(crate) async fn reread(&self, namespace: &str, workload: &WorkloadRef) -> Result<(), Status> {
        let (kind, key) = (workload.kind, Key::new(namespace, &workload.name));
        match self.workloads(kind, namespace).get_opt(&key.name).await.map_err(kube_status)? {
            Some(object) => {
                self.learn_workload(kind, &object);
                let selector = overlaps::parse(&object.data["spec"]["selector"]);
                if kind.owns_pods() {
                    let learn = |revision| self.learn_revision(&revision);
                    list_matching::<Whole>(self.revisions(namespace), &selector, learn).await.map_err(kube_status)?;
                    self.read_members(kind, &key).await?;
                } else {
                    self.reread_sets(&key, &selector).await?;
                    // A pod that is gone stays counted until the watch says so, which can only make a write wait.
                    let learn = |pod| self.learn_set_pod(pod);
                    list_matching::<Pod>(self.api::<Pod>(namespace), &selector, learn).await.map_err(kube_status)?;
                }
            }
            // Only the watch tells how it was deleted, and so what is to become of its pods.
            None if self.is_pictured(&key, workload) => {
                return Err(Status::unavailable(format!("the deletion of {workload} has yet to be seen")));
            }
            None if kind.owns_pods() => {}
            // With no selector to go by, the sets that it left could be any.
            None => self.reread_sets(&key, &Selector::default()).await?,
        }
        self.feed.flush();
        Ok(())
    }

    fn is_pictured(&self, key: &Key, workload: &WorkloadRef) -> bool {
        let picture = self.picture();
        if workload.kind.owns_pods() {
            picture.pod_sets.of_kind(workload.kind).get(key).is_some()
        } else {
            picture.deployments.get(key).is_some()
        }
    }

    async fn reread_sets(&self, deployment: &Key, selector: &Selector) -> Result<(), Status> {
        let mut unlisted: BTreeSet<String> =
            self.picture().sets.children(deployment).map(|(name, _)| name.to_owned()).collect();
        let learn = |set: DynamicObject| {
            unlisted.remove(&set.name_any());
            self.learn::<SetRecord>(&set);
        };
        let api = self.api::<SetRecord>(&deployment.namespace);
        list_matching::<Whole>(api, selector, learn).await.map_err(kube_status)?;
        for name in unlisted {
            self.read_set(&deployment.sibling(&name)).await?;
        }
        Ok(())
    }
}
