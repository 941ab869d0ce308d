//! Carries out the reaping of a Deployment and of its sets.

use std::time::Duration;

use futures::future::join_all;
use kube::{ResourceExt, api::ListParams};
use serde_json::{Value, json};
use tranche_core::drivers::{
    deployment::Deployment,
    reap::{Awaited, DeploymentAction, DeploymentReaper, SetAction, SetReaper, Step},
};
use tranche_resources::names::REAP_LABEL;
use tranche_runtime::{Key, delete_within, is_gone, only};

use super::doomed::{Changes, Doomed};
use crate::{
    cluster::{Cluster, DeploymentRecord, HasResource, Pod, Set, SetRecord, Watched},
    deployment::read_sets,
    error::{Error, Result},
};

pub(super) async fn reap(doomed: &Doomed<'_>) -> Result<()> {
    let key = Key::new(doomed.workload.namespace, &doomed.workload.reference.name);
    Reaping { cluster: doomed.workload.cluster, key, doomed }.run().await
}

struct Reaping<'a> {
    cluster: &'a Cluster,
    key: Key,
    doomed: &'a Doomed<'a>,
}

impl Reaping<'_> {
    async fn run(&self) -> Result<()> {
        let Doomed { uid, plan, .. } = self.doomed;
        let (mut reaper, mut changes) = (DeploymentReaper::new(uid), self.doomed.changes());
        loop {
            match reaper.next(self.look().as_ref()) {
                Step::Do(DeploymentAction::Stop) => {
                    let spec = json!({"paused": true, "replicas": 0});
                    let body = json!({"metadata": {"labels": {REAP_LABEL: plan}}, "spec": spec});
                    self.scale_down::<DeploymentRecord>(&self.key, uid, body).await?;
                }
                Step::Do(DeploymentAction::ReapSets) => self.reap_sets().await?,
                Step::Do(DeploymentAction::Delete) => self.delete::<DeploymentRecord>(&self.key, uid, None).await?,
                Step::Wait(awaited) => self.wait(&mut changes, awaited).await?,
                Step::Done => return Ok(()),
            }
        }
    }

    /// One set's failure does not stop the rest.
    async fn reap_sets(&self) -> Result<()> {
        read_sets(self.cluster, &self.key, ListParams::default()).await?;
        let sets: Vec<(Key, String)> = {
            let cache = self.cluster.cache();
            let is_own = |set: &Set| set.deployment.as_ref().is_some_and(|owner| owner.uid == self.doomed.uid);
            let own = cache.sets_of(&self.key).into_iter().filter(|set| is_own(set));
            own.map(|set| (self.key.sibling(&set.state.name), set.uid.clone())).collect()
        };
        let results = join_all(sets.iter().map(|(key, uid)| self.reap_set(key, uid))).await;
        Error::collect(results.into_iter().filter_map(Result::err))
    }

    async fn reap_set(&self, key: &Key, uid: &str) -> Result<()> {
        let mut reaper = SetReaper::new(self.doomed.uid, &key.name, self.doomed.grace);
        let mut changes = self.doomed.changes();
        loop {
            match reaper.next(self.look().as_ref()) {
                Step::Do(SetAction::ScaleToZero) => {
                    self.scale_down::<SetRecord>(key, uid, json!({"spec": {"replicas": 0}})).await?;
                }
                Step::Do(SetAction::DeletePods { grace }) => self.delete_pods(uid, grace).await?,
                Step::Do(SetAction::Delete) => self.delete::<SetRecord>(key, uid, None).await?,
                Step::Wait(awaited) => self.wait(&mut changes, awaited).await?,
                Step::Done => return Ok(()),
            }
        }
    }

    fn look(&self) -> Option<Deployment> {
        self.cluster.cache().deployment(&self.key)
    }

    async fn wait(&self, changes: &mut Changes, awaited: Awaited) -> Result<()> {
        changes.wait(awaited).await.map_err(|error| error.context(format!("Deployment {}", self.key.name)))
    }

    async fn delete_pods(&self, set_uid: &str, grace: Duration) -> Result<()> {
        let selector = self.cluster.cache().deployments.get(&self.key).map(|record| record.footprint.selector());
        let params = ListParams::default().labels_from(&selector.unwrap_or_default());
        for pod in self.cluster.pods(&self.key.namespace).list(&params).await? {
            if pod.owner_references().iter().any(|owner| owner.uid == set_uid) {
                let (key, uid) = (self.key.sibling(&pod.name_any()), pod.uid().unwrap_or_default());
                self.delete::<Pod>(&key, &uid, Some(grace)).await?;
            }
        }
        Ok(())
    }

    async fn scale_down<T: Watched + HasResource>(&self, key: &Key, uid: &str, mut body: Value) -> Result<()> {
        body["metadata"]["uid"] = uid.into();
        match self.cluster.patch::<T>(key, body).await {
            Err(error) if !error.is_not_found() => Err(failure::<T>("scale down", key, error)),
            _ => Ok(()),
        }
    }

    async fn delete<T: HasResource>(&self, key: &Key, uid: &str, grace: Option<Duration>) -> Result<()> {
        let params = delete_within(grace).preconditions(only(uid, None));
        match self.cluster.api::<T>(&key.namespace).delete(&key.name, &params).await {
            Err(error) if !is_gone(&error) => Err(failure::<T>("delete", key, error.into())),
            _ => Ok(()),
        }
    }
}

fn failure<T: HasResource>(verb: &str, key: &Key, error: Error) -> Error {
    error.context(format!("cannot {verb} {} {}", T::resource().kind, key.name))
}
