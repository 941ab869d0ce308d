//! Keeps StatefulSets and DaemonSets current in the picture, and publishes what changes in them.

use std::{collections::BTreeSet, sync::Arc};

use k8s_openapi::api::apps::v1::ControllerRevision;
use kube::{
    Api,
    api::{ApiResource, DynamicObject},
};
use tranche_core::workload::{Kind, WorkloadRef};
use tranche_runtime::{Change, Mirror, Sighting, Whole};

use super::{
    Cluster, Picture,
    pod_sets::{MemberRecord, PodSetRecord, PodSets, RevisionRecord, resource_of},
    subjects::announce,
};

impl Cluster {
    pub(crate) fn workloads(&self, kind: Kind, namespace: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.client(), namespace, &resource_of(kind))
    }

    pub(crate) fn revisions(&self, namespace: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.client(), namespace, &ApiResource::erase::<ControllerRevision>(&()))
    }

    /// Takes in what the API server returned for a write or a read.
    pub(crate) fn learn_workload(&self, kind: Kind, object: &DynamicObject) {
        if !kind.owns_pods() {
            return self.learn::<super::DeploymentRecord>(object);
        }
        self.update_sets(kind, |mirror| mirror.learn(Sighting::of(object)).into_iter().collect());
    }

    pub(crate) fn update_members(&self, edit: impl FnOnce(&mut Mirror<MemberRecord>) -> Vec<Change<MemberRecord>>) {
        self.update_pod_sets(|sets| edit(&mut sets.members), |pod| &pod.owner.workload);
    }

    fn update_sets(&self, kind: Kind, edit: impl FnOnce(&mut Mirror<PodSetRecord>) -> Vec<Change<PodSetRecord>>) {
        self.update_pod_sets(|sets| edit(sets.of_kind_mut(kind)), |set| &set.state.workload);
    }

    fn update_pod_sets<T>(
        &self,
        edit: impl FnOnce(&mut PodSets) -> Vec<Change<T>>,
        workload_of: fn(&T) -> &WorkloadRef,
    ) {
        let Picture { pod_sets, .. } = &mut *self.picture();
        let changes = edit(pod_sets);
        let affected = changes
            .iter()
            .flat_map(|change| change.records().map(|record| (&change.key.namespace, workload_of(record))));
        for (namespace, workload) in affected.collect::<BTreeSet<_>>() {
            announce(&self.feed, (namespace.clone(), workload.clone()), pod_sets.observe(namespace, workload));
        }
    }

    pub(super) async fn follow_pod_sets(self: Arc<Self>, kind: Kind) {
        self.follow_resource::<Whole>(resource_of(kind), |event| self.update_sets(kind, |mirror| mirror.apply(event)))
            .await;
    }

    pub(super) async fn follow_revisions(self: Arc<Self>) {
        self.follow_resource::<Whole>(ApiResource::erase::<ControllerRevision>(&()), |event| {
            self.update_pod_sets(
                |sets| sets.revisions.apply(event),
                |revision: &RevisionRecord| &revision.owner.workload,
            );
        })
        .await;
    }
}
