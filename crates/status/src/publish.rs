//! Writes plans' statuses and events to the cluster.

use std::{collections::HashMap, sync::Arc, time::Duration};

use k8s_openapi::api::events::v1::Event;
use kube::{
    Api,
    api::{DynamicObject, Patch, PatchParams, PostParams},
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;
use tranche_resources::{PlanStatus, names::MANAGER, plan_resource};
use tranche_runtime::{Key, Outcome, Sighting, api_message, is_conflict, is_not_found};

use crate::board::Board;

const CONCURRENCY: usize = 8;
/// Messages change with every pod, so a change to them alone waits this long for more.
const MESSAGE_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Job {
    Status(Key),
    /// Sends the events queued about one object, in order.
    Events(Key),
}

impl Board {
    pub(crate) async fn publish(self: Arc<Self>) {
        let delayed = Mutex::default();
        let work = async |job: Job| {
            let result = match &job {
                Job::Status(key) => self.write_status(key, &delayed).await,
                Job::Events(key) => self.send_events(key).await,
            };
            result.unwrap_or_else(|error| {
                if !is_conflict(&error) {
                    tracing::warn!(?job, cause = api_message(&error), "failed; trying again");
                }
                Outcome::Failed
            })
        };
        self.queue.run(CONCURRENCY, &work).await;
    }

    async fn write_status(&self, key: &Key, delayed: &Mutex<HashMap<Key, Instant>>) -> Result<Outcome, kube::Error> {
        let due = delayed.lock().remove(key).unwrap_or_else(|| Instant::now() + MESSAGE_DELAY);
        let (wanted, version) = {
            let state = self.state.lock();
            let entry = state.entries.get(key).filter(|_| state.is_publishing());
            let pair = entry.zip(state.plans.get(key)).filter(|(entry, stored)| entry.progress.uid == stored.uid);
            match pair.and_then(|(entry, stored)| entry.status.as_ref().map(|wanted| (wanted, &stored.status))) {
                Some((wanted, stored)) if wanted != stored => {
                    if without_messages(wanted) == without_messages(stored) && Instant::now() < due {
                        delayed.lock().insert(key.clone(), due);
                        return Ok(Outcome::After(due - Instant::now()));
                    }
                    (wanted.clone(), state.plans.version(key))
                }
                _ => return Ok(Outcome::Done),
            }
        };
        let api: Api<DynamicObject> =
            Api::namespaced_with(self.environment.client.clone(), &key.namespace, &plan_resource());
        let params = PatchParams { field_manager: Some(MANAGER.to_owned()), ..PatchParams::default() };
        let patch = Patch::Merge(json!({"metadata": {"resourceVersion": version}, "status": wanted}));
        match api.patch_status(&key.name, &params, &patch).await {
            Ok(plan) => drop(self.state.lock().plans.learn(Sighting::of(&plan))),
            Err(error) if is_not_found(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(Outcome::Done)
    }

    async fn send_events(&self, subject: &Key) -> Result<Outcome, kube::Error> {
        let api: Api<Event> = Api::namespaced(self.environment.client.clone(), &subject.namespace);
        let next = || self.state.lock().outbox.first(subject);
        while let Some(event) = next() {
            match api.create(&PostParams::default(), &event).await {
                // Its name is fixed, so one that was sent before a restart conflicts and is not repeated.
                Err(error) if is_conflict(&error) => {}
                Err(kube::Error::Api(refusal)) if (400..500).contains(&refusal.code) && refusal.code != 429 => {
                    tracing::warn!(?subject, cause = refusal.message, "an event was refused");
                }
                other => drop(other?),
            }
            self.state.lock().outbox.remove(subject, &event);
        }
        Ok(Outcome::Done)
    }
}

fn without_messages(status: &PlanStatus) -> PlanStatus {
    let mut status = status.clone();
    status.conditions.iter_mut().flatten().for_each(|condition| condition.message.clear());
    status
}
