//! Gives each job in the queue its turn, and reports how that went.

use std::time::Duration;

use jiff::Timestamp;
use tranche_core::{
    clock::between,
    drivers::Next,
    progression::Decision,
    reconcile::{Port, Reconciler, Then},
    waiting::Waiting,
};
use tranche_runtime::{Key, Outcome, WorkloadKey};

use super::{Effects, Job, Scheduler};
use crate::{failure::Failure, metrics::TURNS, store::Snapshot};

/// A plan goes to the back of the queue after this many writes, so that it cannot starve the others.
const WRITES_PER_TURN: usize = 32;

impl Scheduler {
    pub(crate) async fn work(&self, job: Job) -> Outcome {
        let result = match &job {
            // A command that has the lock queues the plan again when it lets go.
            Job::Plan(key) => match self.locks.of(key).try_lock() {
                Ok(_guard) => self.reconcile(key).await,
                Err(_) => Ok(Outcome::Done),
            },
            Job::Sweep(key) => self.sweep(key).await,
            Job::Adopt(key) => self.adopt(key).await,
            Job::Places(policy) => Ok(self.renumber(policy)),
            Job::Enforce => self.enforce().await,
            Job::Notice(key) => Ok(self.expire_notice(key)),
        };
        TURNS.get_or_create(&[("result", if result.is_ok() { "done" } else { "retried" })]).inc();
        result.unwrap_or_else(|failure| {
            if failure.is_transient() {
                tracing::debug!(?job, cause = failure.message(), "trying again");
            } else {
                tracing::warn!(?job, cause = failure.message(), "failed; trying again");
            }
            Outcome::Failed
        })
    }

    /// Does all that can be done for a plan now. The caller holds its lock.
    pub(crate) async fn reconcile(&self, key: &Key) -> Result<Outcome, Failure> {
        let mut reconciler = Reconciler::default();
        for _ in 0..WRITES_PER_TURN {
            let snapshot = self.store.lock().snapshot(key);
            let view = snapshot.view();
            let decision = view.decide();
            match reconciler.act(&mut Effects::of(self, &snapshot), &view, &decision).await {
                Ok(Then::DecideAgain) => {}
                Ok(Then::Rest) => {
                    self.report(&snapshot, &decision);
                    let until = |wake: Timestamp| between(Timestamp::now(), wake);
                    return Ok(decision.wake.map(until).map_or(Outcome::Done, Outcome::After));
                }
                Err(failure) => {
                    self.report_failure(&snapshot, decision, &failure).await;
                    return Err(failure);
                }
            }
        }
        Ok(Outcome::After(Duration::ZERO))
    }

    async fn report_failure(&self, snapshot: &Snapshot, mut decision: Decision, failure: &Failure) {
        if failure.is_transient() {
            // What a decision says holds only once its record is stored.
            if !decision.records() {
                self.report(snapshot, &decision);
            }
            return;
        }
        let waiting = Waiting::WriteFailed(failure.message().to_owned());
        match snapshot.history().newest().filter(|newest| !newest.progress.is_settled() && !decision.records()) {
            Some(newest) => {
                let mut progress = newest.progress.clone();
                progress.milestones.warn(Timestamp::now(), waiting.reason(), failure.message());
                if progress != newest.progress {
                    self.record(&snapshot.key.namespace, newest, &progress).await.ok();
                }
            }
            None => decision.warning = Some(waiting.clone()),
        }
        // A failure that has a verdict keeps it.
        if decision.waiting.as_ref().is_none_or(|known| known.state() == waiting.state()) {
            decision.waiting = Some(waiting);
        }
        let snapshot = self.store.lock().snapshot(&snapshot.key);
        self.report(&snapshot, &decision);
    }

    async fn sweep(&self, key: &WorkloadKey) -> Result<Outcome, Failure> {
        let decide = || {
            let store = self.store.lock();
            (store.sweep(key), store.workloads.executor)
        };
        let (mut sweep, executor) = decide();
        let plan = Key::new(&key.0, sweep.goal.as_ref().map_or("", |goal| &goal.plan.name));
        let mut effects = Effects::new(self, &plan, executor, std::slice::from_ref(&key.1));
        // No plan names the workload, so nothing would have noted a write to it that went unanswered. Sweeps are rare.
        if sweep.goal.is_some() {
            effects.reread().await?;
            (sweep, _) = decide();
        }
        let next = match &sweep.goal {
            Some(goal) => effects.step(goal).await?,
            None => Next::Arrived,
        };
        sweep.notice.inspect(|notice| effects.post(notice));
        Ok(if next == Next::Write(()) { Outcome::After(Duration::ZERO) } else { Outcome::Done })
    }
}
