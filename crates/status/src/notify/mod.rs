//! Sends notifications. They have a queue of their own, so that a slow receiver holds up no status.

mod message;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::future::join_all;
use jiff::Timestamp;
use kube::{
    Api,
    api::{Patch, PatchParams},
};
use serde_json::json;
use tranche_core::requests::{Request, Url};
use tranche_resources::names::MANAGER;
use tranche_runtime::{Key, Outbound, OutboundError, Outcome, Sighting, api_message};

use self::message::{Message, due, possible_ids};
use crate::{
    board::{Board, Job},
    stored::StoredPlan,
};

const CONCURRENCY: usize = 64;
const TIMEOUT: Duration = Duration::from_secs(10);

struct Owed {
    uid: String,
    messages: Vec<Message>,
    /// The marks in the plan's status.
    stored: BTreeSet<String>,
    /// Those, and the ones that have yet to be stored.
    done: BTreeSet<String>,
}

impl Board {
    pub(crate) async fn notify(self: Arc<Self>, outbound: Outbound) {
        self.notifications.run(CONCURRENCY, |key| self.notify_of(key, &outbound)).await;
    }

    async fn notify_of(&self, key: Key, outbound: &Outbound) -> Outcome {
        let Some(Owed { uid, messages, stored, mut done }) = self.owed(&key) else { return Outcome::Done };
        let unsent: Vec<&Message> = messages.iter().filter(|message| !done.contains(&message.id)).collect();
        let results = join_all(unsent.iter().map(|message| send(outbound, &key.namespace, message))).await;
        let mut outcome = Outcome::Done;
        for (message, result) in unsent.iter().zip(results) {
            match &result {
                Err(OutboundError::Unanswered(_)) => outcome = Outcome::Failed,
                _ => done.extend([message.id.clone()]),
            }
            if let Err(OutboundError::Refused(cause) | OutboundError::Unanswered(cause)) = result {
                let note = format!("cannot notify the URL in Secret {}: {cause}", message.url.name);
                self.state.lock().outbox.add_warning(&key, &uid, &message.id, "NotifyFailed", note);
                self.queue.push(Job::Events(key.clone()));
            }
        }
        self.remember(&key, &mut done);
        if done == stored || self.mark(&key, &uid, &done).await { outcome } else { Outcome::Failed }
    }

    fn owed(&self, key: &Key) -> Option<Owed> {
        let state = self.state.lock();
        let entry = state.entries.get(key).filter(|_| state.is_publishing())?;
        let progress = entry.progress.get();
        let stored = &state.plans.get(key).filter(|stored| stored.uid == progress.uid)?.notified;
        Some(Owed {
            uid: progress.uid.clone(),
            messages: due(&progress, Timestamp::now()),
            stored: stored.clone(),
            done: stored | &entry.notified,
        })
    }

    /// An approval is not due during a pause and is again afterwards, so a mark goes only with its rollout.
    fn remember(&self, key: &Key, done: &mut BTreeSet<String>) {
        let mut state = self.state.lock();
        let Some(entry) = state.entries.get_mut(key) else { return };
        let progress = entry.progress.get();
        let possible: BTreeSet<String> =
            progress.previous.iter().chain(&progress.rollout).flat_map(possible_ids).collect();
        done.retain(|id| possible.contains(id));
        entry.notified.clone_from(done);
    }

    async fn mark(&self, key: &Key, uid: &str, done: &BTreeSet<String>) -> bool {
        let api: Api<StoredPlan> = Api::namespaced(self.environment.client.clone(), &key.namespace);
        let params = PatchParams { field_manager: Some(MANAGER.to_owned()), ..PatchParams::default() };
        let patch = Patch::Merge(json!({"metadata": {"uid": uid}, "status": {"notified": done}}));
        match api.patch_status(&key.name, &params, &patch).await {
            Ok(plan) => drop(self.state.lock().plans.learn(Sighting::of(&plan))),
            Err(error) => {
                tracing::warn!(
                    namespace = key.namespace,
                    plan = key.name,
                    cause = api_message(&error),
                    "cannot record a notification"
                );
                return false;
            }
        }
        // The write moved the plan's version on, which a status in flight was conditional on.
        self.queue.push(Job::Status(key.clone()));
        true
    }
}

async fn send(outbound: &Outbound, namespace: &str, message: &Message) -> Result<(), OutboundError> {
    let request =
        Request { url: Url::Secret(message.url.clone().into()), headers: Vec::new(), ca: None, timeout: TIMEOUT };
    match outbound.prepare(namespace, &request).await?.post_json(message.body.clone(), &message.id).await? {
        200..300 => Ok(()),
        code @ (408 | 429 | 500..) => Err(OutboundError::Unanswered(format!("it answered {code}; trying again"))),
        code => Err(OutboundError::Refused(format!("it answered {code}"))),
    }
}
