//! Makes the calls that checks ask for, in the background, so that a slow one holds up no rollout.

use std::time::Duration;

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::{sync::mpsc::UnboundedReceiver, time::sleep};
use tranche_core::checks::{Call, Inquiry, Release, Reply, Task};
use tranche_proto::v1;
use tranche_runtime::{Key, backoff};

use super::{Job, Scheduler};
use crate::store::Launch;

/// What is done to a pod shows in its observation, which ends the call. If it does not, it is done again after this.
const REDO_AFTER: Duration = Duration::from_secs(5);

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

    /// For a plan of this cluster.
    fn answer(&self, inquiry: &Inquiry) -> Reply {
        let key = Key::new(&inquiry.namespace, &inquiry.plan);
        let snapshot = self.store.lock().snapshot(&key);
        match (&snapshot.outage, &snapshot.plan) {
            (Some(outage), _) => Reply::Unanswered(outage.to_string()),
            (None, None) => Reply::Unanswered("there is no such plan".to_owned()),
            (None, Some(_)) => {
                let rollouts = snapshot.history().newest_first().map(|it| v1::Rollout::new(&key.namespace, it));
                inquiry.answer(&Vec::from_iter(rollouts.map(|rollout| Release::from(&rollout))))
            }
        }
    }

    async fn make_call(&self, plan: Key, Call { id, task }: Call) {
        let tell = |reply: Reply| {
            self.store.lock().calls.answer(&plan, &id, reply);
            self.queue.push(Job::Plan(plan.clone()));
        };
        if let Task::Inquire(inquiry) = &task
            && inquiry.server.is_none()
        {
            return tell(self.answer(inquiry));
        }
        let (mut attempts, mut failures) = (0, 0);
        loop {
            attempts += 1;
            match self.executor.perform(&plan.namespace, &task).await {
                Ok(reply) => {
                    tell(reply);
                    if task.is_question() {
                        return;
                    }
                    sleep(REDO_AFTER).await;
                }
                Err(failure) if failure.is_transient() => sleep(backoff(attempts).min(REDO_AFTER)).await,
                Err(failure) => {
                    failures += 1;
                    tracing::warn!(
                        namespace = plan.namespace,
                        plan = plan.name,
                        cause = failure.message(),
                        "a check's call failed"
                    );
                    tell(Reply::Struggling { cause: failure.message().to_owned(), failures });
                    sleep(backoff(failures)).await;
                }
            }
        }
    }
}
