//! Writes that got no answer. Each may have landed, so its object is read again before anything else is written.
//!
//! A precondition guards only the object written. Without this, the next write could go to another object, and
//! count on a pod that the first had already stopped.

use std::collections::HashMap;

use parking_lot::Mutex;
use tranche_core::{traffic::Steering, workload::WorkloadRef};
use tranche_runtime::{Key, Sighting};

use super::{Cluster, SetRecord};
use crate::error::Result;

#[derive(Clone, PartialEq)]
pub(crate) enum Touched {
    Workload(WorkloadRef),
    Set(String),
    Pod(String),
    Routing(Box<Steering>),
}

/// What each plan's unacknowledged write touched.
#[derive(Default)]
pub(super) struct Writes(Mutex<HashMap<Key, Touched>>);

impl Cluster {
    /// The write is noted first, since the caller may be cancelled at any point.
    pub(crate) async fn write_for(
        &self,
        plan: &Key,
        touched: Touched,
        write: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        self.unacknowledged.0.lock().insert(plan.clone(), touched);
        let result = write.await;
        // After a conflict too, since a watch that lags would otherwise have the same write miss again and again.
        if !result.as_ref().is_err_and(|error| error.is_unanswered() || error.is_conflict()) {
            self.unacknowledged.0.lock().remove(plan);
        }
        result
    }

    pub(crate) async fn read_set(&self, key: &Key) -> Result<()> {
        let known = self.cache().sets.get(key).map(|set| set.open().uid.clone());
        match self.api::<SetRecord>(&key.namespace).get_opt(&key.name).await? {
            Some(set) => self.learn::<SetRecord>(&set),
            None => known.into_iter().for_each(|uid| self.forget::<SetRecord>(key, &uid)),
        }
        Ok(())
    }

    /// Reads a pod of a StatefulSet or a DaemonSet.
    async fn read_member(&self, key: &Key) -> Result<()> {
        let known = self.cache().pod_sets.members.get(key).map(|member| member.uid().to_owned());
        let found = self.pods(&key.namespace).get_opt(&key.name).await?;
        self.update_members(|mirror| {
            Vec::from_iter(match found {
                Some(pod) => mirror.learn(Sighting::of(&pod)),
                None => known.and_then(|uid| mirror.forget(key, &uid)),
            })
        });
        Ok(())
    }

    pub(crate) async fn reread_unacknowledged(&self, plan: &Key) -> Result<()> {
        let Some(touched) = self.unacknowledged.0.lock().get(plan).cloned() else { return Ok(()) };
        let namespace = &plan.namespace;
        match &touched {
            Touched::Workload(WorkloadRef { kind, name }) => {
                let found = self.workloads(*kind, namespace).get_opt(name).await?;
                found.inspect(|workload| self.learn_workload(*kind, workload));
            }
            Touched::Set(name) => self.read_set(&plan.sibling(name)).await?,
            Touched::Pod(name) => self.read_member(&plan.sibling(name)).await?,
            Touched::Routing(steering) => self.read_routing(namespace, steering).await?,
        }
        self.feed.flush();
        self.unacknowledged.0.lock().retain(|other, noted| other != plan || *noted != touched);
        Ok(())
    }
}
