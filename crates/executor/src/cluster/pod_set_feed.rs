//! Keeps StatefulSets and DaemonSets current in the cache, and publishes what changes in them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use k8s_openapi::api::apps::v1::ControllerRevision;
use kube::{
    Api,
    api::{ApiResource, DynamicObject, ListParams},
};
use tranche_core::{
    clock::between,
    workload::{Kind, WorkloadRef},
};
use tranche_runtime::{Change, Key, Mirror, Outcome, Sighting, Whole};

use super::{
    Cache, Cluster, Pod, overlaps,
    pod_sets::{MemberRecord, PodSetRecord, RevisionRecord, resource_of},
    subjects::announce,
};
use crate::error::Result;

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

    /// Reads a workload's pods afresh.
    pub(crate) async fn read_members(&self, kind: Kind, key: &Key) -> Result<()> {
        let (selector, mut known) = {
            let sets = &self.cache().pod_sets;
            let Some(record) = sets.of_kind(kind).get(key) else { return Ok(()) };
            let owner = key.sibling(&record.state.uid);
            let known = sets.members.children(&owner).map(|(name, pod)| (pod.uid().to_owned(), key.sibling(name)));
            (serde_json::from_str(&record.selector).unwrap_or_default(), known.collect::<BTreeMap<_, _>>())
        };
        let params = ListParams::default().labels_from(&overlaps::parse(&selector));
        let pods = self.pods(&key.namespace).list(&params).await?;
        for uid in pods.iter().filter_map(|pod| pod.metadata.uid.as_ref()) {
            known.remove(uid);
        }
        self.update_members(|mirror| {
            let mut changes: Vec<_> = known.iter().filter_map(|(uid, gone)| mirror.forget(gone, uid)).collect();
            changes.extend(pods.iter().filter_map(|pod| mirror.learn(Sighting::of(pod))));
            changes
        });
        Ok(())
    }

    pub(crate) fn update_members(
        &self,
        edit: impl FnOnce(&mut Mirror<MemberRecord, Pod>) -> Vec<Change<MemberRecord>>,
    ) {
        self.update_pod_sets(|cache| edit(&mut cache.pod_sets.members), |pod| &pod.owner.workload);
    }

    pub(crate) fn learn_revision(&self, revision: &DynamicObject) {
        self.update_revisions(|mirror| mirror.learn(Sighting::of(revision)).into_iter().collect());
    }

    fn update_revisions(&self, edit: impl FnOnce(&mut Mirror<RevisionRecord>) -> Vec<Change<RevisionRecord>>) {
        self.update_pod_sets(|cache| edit(&mut cache.pod_sets.revisions), |revision| &revision.owner.workload);
    }

    fn update_sets(&self, kind: Kind, edit: impl FnOnce(&mut Mirror<PodSetRecord>) -> Vec<Change<PodSetRecord>>) {
        let edit_and_follow = |cache: &mut Cache| {
            let changes = edit(cache.pod_sets.of_kind_mut(kind));
            for Change { key, after, .. } in &changes {
                let workload = (key.namespace.clone(), WorkloadRef { kind, name: key.name.clone() });
                let is_ours = after.as_ref().is_some_and(|set| set.state.plan.is_some());
                cache.configs.note_template(workload, after.as_ref().and_then(|set| set.config.as_deref()), is_ours);
            }
            changes
        };
        self.update_pod_sets(edit_and_follow, |set| &set.state.workload);
    }

    fn update_pod_sets<T>(&self, edit: impl FnOnce(&mut Cache) -> Vec<Change<T>>, workload_of: fn(&T) -> &WorkloadRef) {
        let cache = &mut *self.cache();
        let changes = edit(cache);
        let affected = changes
            .iter()
            .flat_map(|change| change.records().map(|record| (&change.key.namespace, workload_of(record))));
        for (namespace, workload) in affected.collect::<BTreeSet<_>>() {
            self.announce_pod_set(cache, (namespace.clone(), workload.clone()));
        }
    }

    fn announce_pod_set(&self, cache: &Cache, key: (String, WorkloadRef)) {
        // Asked first, so that a moment that passes in between is not missed.
        if let Some(time) = cache.pod_sets.next_change(&key.0, &key.1) {
            self.ageing.push_after(key.clone(), between(Timestamp::now(), time));
        }
        let seen = cache.observe_workload(&key.0, &key.1);
        announce(&self.feed, key, seen);
    }

    pub(super) async fn follow_clock(self: Arc<Self>) {
        let look_again = |key: (String, WorkloadRef)| {
            self.announce_pod_set(&self.cache(), key);
            async { Outcome::Done }
        };
        self.ageing.run(1, look_again).await;
    }

    pub(super) async fn follow_pod_sets(self: Arc<Self>, kind: Kind) {
        self.follow_resource::<Whole>(resource_of(kind), |_, event| {
            self.update_sets(kind, |mirror| mirror.apply(event))
        })
        .await;
    }

    pub(super) async fn follow_revisions(self: Arc<Self>) {
        self.follow_resource::<Whole>(ApiResource::erase::<ControllerRevision>(&()), |_, event| {
            self.update_revisions(|mirror| mirror.apply(event));
        })
        .await;
    }
}
