//! Sends notifications. They have a queue of their own, so that a slow receiver holds up no status.

mod message;
mod steps;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::{FutureExt, future::join_all};
use jiff::Timestamp;
use kube::{Api, api::Patch};
use serde_json::json;
use tranche_core::requests::Request;
use tranche_proto::v1;
use tranche_resources::names::MANAGER;
use tranche_runtime::{Key, Outbound, OutboundError, Outcome, Sighting, api_message, patch_as};

use self::{
    message::{Message, due, possible_ids},
    steps::feeds,
};
use crate::{
    board::{Board, Job},
    stored::StoredPlan,
};

const CONCURRENCY: usize = 64;
const TIMEOUT: Duration = Duration::from_secs(10);

struct Owed {
    uid: String,
    progress: v1::PlanProgress,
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
        let Some(Owed { uid, progress, stored, mut done }) = self.owed(&key) else { return Outcome::Done };
        let (messages, feeds) = (due(&progress, Timestamp::now()), feeds(&progress));
        let deliver = |message| self.deliver(outbound, &key, &uid, message);
        let unsent = messages.iter().filter(|message| !done.contains(&message.id));
        let singly =
            join_all(unsent.map(|message| deliver(message).map(|is_done| is_done.then(|| message.id.clone()))));
        let in_order = join_all(feeds.iter().map(|feed| catch_up(feed, &done, deliver)));
        let (sent, fed) = tokio::join!(singly, in_order);
        let is_all_done = sent.iter().all(Option::is_some) && fed.iter().all(|(_, is_done)| *is_done);
        // An approval is not due during a pause and is again afterwards, so a mark goes only with its rollout.
        let possible: BTreeSet<String> =
            progress.previous.iter().chain(&progress.rollout).flat_map(possible_ids).collect();
        done.retain(|id| possible.contains(id));
        done.extend(sent.into_iter().flatten().chain(fed.into_iter().flat_map(|(marks, _)| marks)));
        if let Some(entry) = self.state.lock().entries.get_mut(&key) {
            entry.notified.clone_from(&done);
        }
        let is_stored = done == stored || self.mark(&key, &uid, &done).await;
        if is_stored && is_all_done { Outcome::Done } else { Outcome::Failed }
    }

    /// Says whether the message is dealt with, which one that was refused is too.
    async fn deliver(&self, outbound: &Outbound, key: &Key, uid: &str, message: &Message) -> bool {
        let result = send(outbound, &key.namespace, message).await;
        if let Err(cause) = &result {
            let note = format!("cannot notify the URL in Secret {}: {cause}", message.url.name);
            self.state.lock().outbox.add_warning(key, uid, &message.id, "NotifyFailed", note);
            self.queue.push(Job::Events(key.clone()));
        }
        matches!(result, Ok(()) | Err(OutboundError::Refused(_)))
    }

    fn owed(&self, key: &Key) -> Option<Owed> {
        let state = self.state.lock();
        let entry = state.entries.get(key).filter(|_| state.is_publishing())?;
        let progress = entry.progress.get();
        let stored = &state.plans.get(key).filter(|stored| stored.uid == progress.uid)?.notified;
        Some(Owed { uid: progress.uid.clone(), stored: stored.clone(), done: stored | &entry.notified, progress })
    }

    async fn mark(&self, key: &Key, uid: &str, done: &BTreeSet<String>) -> bool {
        let api: Api<StoredPlan> = Api::namespaced(self.environment.client.clone(), &key.namespace);
        let params = patch_as(MANAGER);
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

/// Sends one target the steps that it lacks, up to the first that gets no answer. Gives each rollout's mark, and
/// whether none is left.
async fn catch_up<'a, F: Future<Output = bool>>(
    feed: &'a [Vec<Message>],
    done: &BTreeSet<String>,
    deliver: impl Fn(&'a Message) -> F,
) -> (Vec<String>, bool) {
    let (mut marks, mut is_answered) = (Vec::new(), true);
    for steps in feed {
        let mut sent = steps.iter().rposition(|step| done.contains(&step.id)).map_or(0, |last| last + 1);
        while let Some(step) = steps.get(sent).filter(|_| is_answered) {
            is_answered = deliver(step).await;
            sent += usize::from(is_answered);
        }
        marks.extend(steps[..sent].last().map(|last| last.id.clone()));
    }
    (marks, is_answered)
}

async fn send(outbound: &Outbound, namespace: &str, message: &Message) -> Result<(), OutboundError> {
    let request = Request::notification(message.url.clone().into(), TIMEOUT, message.is_for_policy);
    match outbound.prepare(namespace, &request).await?.post_json(message.body.clone(), &message.id).await?.status() {
        200..300 => Ok(()),
        code @ (408 | 429 | 500..) => Err(OutboundError::Unanswered(format!("it answered {code}; trying again"))),
        code => Err(OutboundError::Refused(format!("it answered {code}"))),
    }
}
