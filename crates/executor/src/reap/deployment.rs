//! Takes a Deployment down in order: pods, then sets, then the Deployment, so that a failure can be run again.

use std::time::Duration;

use futures::future::join_all;
use kube::{
    ResourceExt,
    api::{DeleteParams, ListParams, Patch, Preconditions},
};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use tonic::{Code, Status};
use tranche_core::{drivers::deployment::Deployment, workload::WorkloadRef};
use tranche_resources::names::{MANAGER, REAP_LABEL};
use tranche_runtime::{Key, is_conflict, is_not_found, kube_status};

use super::{patch, template::read_sets};
use crate::{
    cluster::{Cluster, DeploymentRecord, Kind, Pod, SetRecord, Subject, Watched},
    reap::Doomed,
};

/// Returns all that went wrong.
pub(crate) async fn reap(Doomed { workload, uid, plan, deadline, grace }: Doomed<'_>) -> Vec<Status> {
    let key = Key::new(workload.namespace, &workload.reference.name);
    Reaper { cluster: workload.cluster, key, uid, deadline, grace }.run(plan).await
}

struct Reaper<'a> {
    cluster: &'a Cluster,
    key: Key,
    /// Every write names a UID, so nothing remade under the same name is touched.
    uid: String,
    deadline: Instant,
    grace: Option<Duration>,
}

impl Reaper<'_> {
    /// Returns all that went wrong.
    async fn run(&self, plan: &str) -> Vec<Status> {
        let stopped = async {
            let body = json!({"metadata": {"labels": {REAP_LABEL: plan}}, "spec": {"paused": true, "replicas": 0}});
            self.scale_down::<DeploymentRecord>(&self.key, &self.uid, body).await?;
            self.wait("its controller to see it paused", |deployment| deployment.observed).await?;
            read_sets(self.cluster, &self.key, ListParams::default()).await
        };
        if let Err(status) = stopped.await {
            return vec![status];
        }
        let sets: Vec<(Key, String)> = {
            let picture = self.cluster.picture();
            let own = picture
                .sets
                .children(&self.key)
                .filter(|(_, set)| set.deployment.as_ref().is_some_and(|owner| owner.uid == self.uid));
            own.map(|(name, set)| (self.key.sibling(name), set.uid.clone())).collect()
        };
        let results = join_all(sets.iter().map(|(key, uid)| self.reap_set(key, uid))).await;
        let failures: Vec<Status> = results.into_iter().filter_map(Result::err).collect();
        if !failures.is_empty() {
            return failures;
        }
        self.delete::<DeploymentRecord>(&self.key, &self.uid, None).await.err().into_iter().collect()
    }

    async fn reap_set(&self, key: &Key, uid: &str) -> Result<(), Status> {
        self.scale_down::<SetRecord>(key, uid, json!({"spec": {"replicas": 0}})).await?;
        let holds = |test: fn(&tranche_core::drivers::deployment::ReplicaSet) -> bool| {
            move |deployment: &Deployment| deployment.sets.iter().filter(|set| set.name == key.name).all(test)
        };
        self.wait(&format!("ReplicaSet {} to stop its pods", key.name), holds(|set| set.observed)).await?;
        if let Some(grace) = self.grace {
            for (pod, uid) in self.pods_of(key, uid).await? {
                self.delete::<Pod>(&pod, &uid, Some(grace)).await?;
            }
        }
        // The set goes after its pods, since it is how a second run would find them.
        self.wait(&format!("the pods of ReplicaSet {} to go", key.name), holds(|set| set.pods.alive == 0)).await?;
        self.delete::<SetRecord>(key, uid, None).await
    }

    async fn pods_of(&self, set: &Key, uid: &str) -> Result<Vec<(Key, String)>, Status> {
        let selector = self.cluster.picture().deployments.get(&self.key).map(|record| record.footprint.selector());
        let params = ListParams::default().labels_from(&selector.unwrap_or_default());
        let pods = self.cluster.pods(&set.namespace).list(&params).await.map_err(kube_status)?;
        let own = pods.into_iter().filter(|pod| pod.owner_references().iter().any(|owner| owner.uid == uid));
        Ok(own.map(|pod| (set.sibling(&pod.name_any()), pod.uid().unwrap_or_default())).collect())
    }

    async fn scale_down<T: Watched + Kind>(&self, key: &Key, uid: &str, mut body: Value) -> Result<(), Status> {
        body["metadata"]["uid"] = uid.into();
        match patch::<T>(self.cluster, key, MANAGER, &Patch::Merge(body)).await {
            Err(status) if status.code() != Code::NotFound => Err(failure::<T>("scale down", key, &status)),
            _ => Ok(()),
        }
    }

    async fn delete<T: Kind>(&self, key: &Key, uid: &str, grace: Option<Duration>) -> Result<(), Status> {
        let params = DeleteParams {
            grace_period_seconds: grace.map(|grace| u32::try_from(grace.as_secs()).unwrap_or(u32::MAX)),
            preconditions: Some(Preconditions { uid: Some(uid.to_owned()), resource_version: None }),
            ..DeleteParams::background()
        };
        match self.cluster.api::<T>(&key.namespace).delete(&key.name, &params).await {
            // A conflict means another UID: ours is gone.
            Err(error) if !is_not_found(&error) && !is_conflict(&error) => {
                Err(failure::<T>("delete", key, &kube_status(error)))
            }
            _ => Ok(()),
        }
    }

    /// Waits until `holds`, or until the Deployment is gone.
    async fn wait(&self, what: &str, holds: impl Fn(&Deployment) -> bool) -> Result<(), Status> {
        let wanted = Subject::Workload((self.key.namespace.clone(), WorkloadRef::deployment(&self.key.name)));
        let mut changes = self.cluster.feed.subscribe(move |key| *key == wanted);
        let is_done = || {
            self.cluster
                .picture()
                .deployment(&self.key)
                .is_none_or(|deployment| deployment.uid != self.uid || holds(&deployment))
        };
        while !is_done() {
            timeout_at(self.deadline, changes.next(|_| 0)).await.map_err(|_| {
                Status::deadline_exceeded(format!("Deployment {}: timed out waiting for {what}", self.key.name))
            })?;
        }
        Ok(())
    }
}

fn failure<T: Kind>(verb: &str, key: &Key, status: &Status) -> Status {
    Status::new(status.code(), format!("cannot {verb} {} {}: {}", T::resource().kind, key.name, status.message()))
}
