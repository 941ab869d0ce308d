//! Makes the calls that checks ask for, in the background, so that a slow one holds up no rollout.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{
    sync::mpsc::{UnboundedReceiver, UnboundedSender},
    time::sleep,
};
use tokio_util::sync::{CancellationToken, DropGuard};
use tranche_core::checks::{Call, Reply, Task};
use tranche_runtime::{Key, backoff};

use crate::{
    reconcile::is_transient,
    scheduler::{Job, Scheduler},
};

/// What is done to a pod shows in its observation, which ends the call. If it does not, it is done again after this.
const REDO_AFTER: Duration = Duration::from_secs(5);

pub(crate) type Launch = (Key, Call, CancellationToken);

/// The calls that each plan's last decision asked for.
#[derive(Default)]
pub(crate) struct Calls(HashMap<Key, HashMap<String, Slot>>);

struct Slot {
    reply: Option<Reply>,
    _running: DropGuard,
}

impl Calls {
    pub(crate) fn replies(&self, plan: &Key) -> BTreeMap<String, Reply> {
        let slots = self.0.get(plan).into_iter().flatten();
        slots.filter_map(|(id, slot)| Some((id.clone(), slot.reply.clone()?))).collect()
    }

    /// Launches the calls that are new, and drops those no longer wanted.
    pub(crate) fn keep(&mut self, plan: &Key, wanted: &[Call], launcher: &UnboundedSender<Launch>) {
        let mut slots = self.0.remove(plan).unwrap_or_default();
        slots.retain(|id, _| wanted.iter().any(|call| call.id == *id));
        for call in wanted {
            slots.entry(call.id.clone()).or_insert_with(|| {
                let token = CancellationToken::new();
                launcher.send((plan.clone(), call.clone(), token.clone())).ok();
                Slot { reply: None, _running: token.drop_guard() }
            });
        }
        if !slots.is_empty() {
            self.0.insert(plan.clone(), slots);
        }
    }
}

impl Scheduler {
    pub(crate) async fn run_calls(&self, mut launches: UnboundedReceiver<Launch>) {
        let mut running = FuturesUnordered::new();
        loop {
            tokio::select! {
                Some((plan, call, token)) = launches.recv() => {
                    running.push(token.run_until_cancelled_owned(self.make_call(plan, call)));
                }
                Some(_) = running.next() => {}
                else => return,
            }
        }
    }

    async fn make_call(&self, plan: Key, Call { id, task }: Call) {
        let tell = |reply: Reply| {
            if let Some(slot) = self.store.lock().calls.0.get_mut(&plan).and_then(|slots| slots.get_mut(&id)) {
                slot.reply = Some(reply);
            }
            self.queue.push(Job::Plan(plan.clone()));
        };
        let (mut attempts, mut failures) = (0, 0);
        loop {
            attempts += 1;
            match self.executor.perform(&plan.namespace, &task).await {
                Ok(reply) => {
                    tell(reply);
                    if matches!(task, Task::Post { .. } | Task::Query { .. }) {
                        return;
                    }
                    sleep(REDO_AFTER).await;
                }
                Err(status) if is_transient(&status) => sleep(backoff(attempts).min(REDO_AFTER)).await,
                Err(status) => {
                    failures += 1;
                    tracing::warn!(
                        namespace = plan.namespace,
                        plan = plan.name,
                        cause = status.message(),
                        "a check's call failed"
                    );
                    tell(Reply::Struggling { cause: status.message().to_owned(), failures });
                    sleep(backoff(failures)).await;
                }
            }
        }
    }
}
