//! The scheduler's own writes: plans and rollouts. Each reply goes into the store at once.

use std::{sync::Arc, time::Duration};

use kube::{
    Api,
    api::{DeleteParams, DynamicObject, Patch},
};
use serde_json::json;
use tonic::Status;
use tranche_core::rollout::{Progress, Rollout, RolloutSpec};
use tranche_resources::{
    names::{MANAGER, PLAN_LABEL},
    plan_resource, rollout_resource,
};
use tranche_runtime::{Key, Outcome, Sighting, create_as, is_not_found, only, patch_as};

use super::{Job, Scheduler};
use crate::{failure::Failure, metrics::count_ending};

/// How long deferred progress waits for more. Under load it waits longer.
const FLUSH_AFTER: Duration = Duration::from_secs(1);

impl Scheduler {
    pub(crate) fn plans(&self, namespace: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.environment.client.clone(), namespace, &plan_resource())
    }

    fn rollouts(&self, namespace: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.environment.client.clone(), namespace, &rollout_resource())
    }

    pub(crate) fn learn_plan(&self, object: &DynamicObject) {
        let mut store = self.store.lock();
        if let Some(change) = store.plans.learn(Sighting::of(object)) {
            self.on_plan(&mut store, &change);
        }
    }

    pub(super) fn forget_plan(&self, key: &Key, uid: &str) {
        let mut store = self.store.lock();
        if let Some(change) = store.plans.forget(key, uid) {
            self.on_plan(&mut store, &change);
        }
    }

    fn learn_rollout(&self, object: &DynamicObject) {
        let mut store = self.store.lock();
        let sighting = store.rollouts.sight(object);
        store.rollouts.learn(sighting).inspect(|change| self.on_rollout(&mut store, change));
    }

    pub(crate) async fn delete_plan(&self, key: &Key, uid: &str) -> Result<(), Failure> {
        delete(&self.plans(&key.namespace), &key.name, uid).await?;
        self.forget_plan(key, uid);
        Ok(())
    }

    /// Its name is fixed, so creating it is the lock.
    pub(crate) async fn create_rollout(&self, namespace: &str, spec: &RolloutSpec) -> Result<(), Failure> {
        let key = Key::new(namespace, &Rollout::name_of(&spec.plan_name, spec.number));
        let mut object = DynamicObject::new(&key.name, &rollout_resource()).data(json!({"spec": spec}));
        object.metadata.labels = Some([(PLAN_LABEL.to_owned(), spec.plan_name.clone())].into());
        let params = create_as(MANAGER);
        self.absorb(&key, self.rollouts(namespace).create(&params, &object).await).await?;
        let (user, why) = spec.requested.as_ref().map(|act| (&act.user, &act.reason)).unzip();
        tracing::info!(namespace, rollout = key.name, cause = ?spec.cause, user, why, commit = spec.commit, "started");
        Ok(())
    }

    /// Takes `progress` as the rollout's, and stores it a little later.
    pub(crate) fn defer(&self, plan: &Key, rollout: &Rollout, progress: &Progress) {
        let (key, mut store) = (plan.sibling(&rollout.id.name), self.store.lock());
        let stored = store.rollouts.get(&key).and_then(|record| record.open().ok());
        if stored.is_some_and(|stored| *store.latest(&key, &stored) == *rollout) {
            store.deferred.insert(key, Arc::new(Rollout { progress: progress.clone(), ..rollout.clone() }));
            self.flushes.push_within(plan.clone(), FLUSH_AFTER);
        }
    }

    pub(crate) async fn flush(&self, plan: Key) -> Outcome {
        // A command may hold the lock for minutes.
        let Ok(guard) = self.locks.of(&plan).try_lock_owned() else { return Outcome::After(FLUSH_AFTER) };
        let ahead: Vec<Arc<Rollout>> = {
            let store = self.store.lock();
            let names = store.rollouts.children(&plan).map(|(name, _)| plan.sibling(name));
            names.filter_map(|key| store.deferred.get(&key).cloned()).collect()
        };
        let mut outcome = Outcome::Done;
        for rollout in &ahead {
            if self.record(&plan.namespace, rollout, &rollout.progress).await.is_err() {
                outcome = Outcome::Failed;
            }
        }
        drop(guard);
        // Its turn may have come while the lock was ours.
        if !ahead.is_empty() {
            self.queue.push(Job::Plan(plan));
        }
        outcome
    }

    /// Fails with `ABORTED` unless `rollout` is still as stored.
    pub(crate) async fn record(
        &self,
        namespace: &str,
        rollout: &Rollout,
        progress: &Progress,
    ) -> Result<Arc<Rollout>, Failure> {
        let key = Key::new(namespace, &rollout.id.name);
        let (stored, version) = {
            let store = self.store.lock();
            let stored = store.rollouts.get(&key).and_then(|record| record.open().ok());
            let stored = stored.filter(|stored| *store.latest(&key, stored) == *rollout);
            (
                stored.ok_or_else(|| Failure::Conflict("the rollout has changed".to_owned()))?,
                store.rollouts.version(&key),
            )
        };
        let operations = json!([
            {"op": "replace", "path": "/metadata/resourceVersion", "value": version},
            {"op": "add", "path": "/status", "value": progress},
        ]);
        let patch =
            Patch::<()>::Json(serde_json::from_value(operations).map_err(|error| Status::internal(error.to_string()))?);
        let params = patch_as(MANAGER);
        self.absorb(&key, self.rollouts(namespace).patch_status(&key.name, &params, &patch).await).await?;
        for milestone in progress.milestones.since(&stored.progress.milestones) {
            tracing::info!(namespace, rollout = key.name, reason = milestone.reason, "{}", milestone.message);
        }
        if let Some(ending) = progress.ending().filter(|_| !rollout.progress.is_finished()) {
            count_ending(rollout, ending);
        }
        self.store.lock().deferred.remove(&key);
        let written = self.rollout(&key)?;
        if written.progress != *progress {
            // Otherwise the same decision would be recorded again, without end.
            return Err(Failure::Refused(Status::failed_precondition(
                "the Rollout did not keep its status; its CRD may be older than this scheduler",
            )));
        }
        Ok(written)
    }

    pub(crate) async fn delete_rollout(&self, key: &Key) -> Result<(), Failure> {
        let Some(uid) = self.store.lock().rollouts.get(key).and_then(|record| record.uid()) else { return Ok(()) };
        delete(&self.rollouts(&key.namespace), &key.name, &uid).await?;
        let mut store = self.store.lock();
        store.rollouts.forget(key, &uid).inspect(|change| self.on_rollout(&mut store, change));
        Ok(())
    }

    pub(crate) fn rollout(&self, key: &Key) -> Result<Arc<Rollout>, Failure> {
        let store = self.store.lock();
        let missing = || Failure::Missing(format!("there is no rollout {} in namespace {}", key.name, key.namespace));
        let record = store
            .rollouts
            .get(key)
            .ok_or_else(|| store.check_readable(&key.namespace).err().map_or_else(missing, Failure::Unanswered))?;
        let stored = record.open().map(|stored| store.latest(key, &stored));
        stored.map_err(|fault| {
            Failure::Refused(Status::failed_precondition(format!("rollout {} cannot be read: {fault}", key.name)))
        })
    }

    /// Takes in a write's reply. After a conflict it reads the winner, so that a lagging watch cannot starve us.
    async fn absorb(&self, key: &Key, reply: Result<DynamicObject, kube::Error>) -> Result<(), Failure> {
        let result = reply.map(|object| self.learn_rollout(&object)).map_err(Failure::from);
        if matches!(result, Err(Failure::Conflict(_)))
            && let Ok(latest) = self.rollouts(&key.namespace).get(&key.name).await
        {
            self.learn_rollout(&latest);
        }
        result
    }
}

/// It is no failure if the object has gone already.
async fn delete(api: &Api<DynamicObject>, name: &str, uid: &str) -> kube::Result<()> {
    match api.delete(name, &DeleteParams::background().preconditions(only(uid, None))).await {
        Err(error) if !is_not_found(&error) => Err(error),
        _ => Ok(()),
    }
}
