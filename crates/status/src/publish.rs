//! Writes plans' statuses and events to the cluster.

use std::sync::Arc;

use k8s_openapi::api::events::v1::Event;
use kube::{
    Api,
    api::{Patch, PostParams},
};
use serde_json::json;
use tranche_resources::names::MANAGER;
use tranche_runtime::{Key, Outcome, Sighting, Urgency, api_message, is_conflict, is_not_found, patch_as};

use crate::{
    board::{Board, Job},
    stored::StoredPlan,
};

const CONCURRENCY: usize = 8;

fn conclude(key: &Key, result: Result<Outcome, kube::Error>) -> Outcome {
    result.unwrap_or_else(|error| {
        if !is_conflict(&error) {
            tracing::warn!(
                namespace = key.namespace,
                name = key.name,
                cause = api_message(&error),
                "failed; trying again"
            );
        }
        Outcome::Failed
    })
}

impl Board {
    pub(crate) async fn publish(self: Arc<Self>) {
        let work = async |job: Job, are_details_due: bool| match job {
            Job::Status(key) => conclude(&key, self.write_status(&key, are_details_due).await),
            // Its turn at leisure has come just as something urgent is being sent.
            Job::Events(key) if are_details_due && self.state.lock().outbox.has_urgent(&key) => Outcome::Done,
            Job::Events(key) => conclude(&key, self.send_events(&key).await),
        };
        tokio::join!(
            self.queue.run(CONCURRENCY, |job| work(job, false)),
            self.details.run_gently(|job| work(job, true))
        );
    }

    async fn write_status(&self, key: &Key, are_details_due: bool) -> Result<Outcome, kube::Error> {
        let (wanted, precondition) = {
            let state = self.state.lock();
            let Some(status) = self.feed.get(key).map(|status| status.get()) else { return Ok(Outcome::Done) };
            let Some((wanted, urgency)) = state.unwritten(key, &status) else { return Ok(Outcome::Done) };
            if urgency == Urgency::Soon && !are_details_due {
                self.push(Job::Status(key.clone()), urgency);
                return Ok(Outcome::Done);
            }
            // Without the watch the latest version is never learnt, and the conditions would stay as they last were.
            let precondition = match state.outages.cause(&key.namespace) {
                Some(_) => json!({"uid": status.uid}),
                None => json!({"resourceVersion": state.plans.version(key)}),
            };
            (wanted.into_status(), precondition)
        };
        let api: Api<StoredPlan> = Api::namespaced(self.environment.client.clone(), &key.namespace);
        let params = patch_as(MANAGER);
        let patch = Patch::Merge(json!({"metadata": precondition, "status": wanted}));
        match api.patch_status(&key.name, &params, &patch).await {
            Ok(plan) => {
                self.state.lock().plans.learn(Sighting::of(&plan));
                // The status may have gone back meanwhile to what was stored before.
                self.queue.push(Job::Status(key.clone()));
            }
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
