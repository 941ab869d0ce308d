//! Carries out decisions: record first, then act, then decide again.

use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use tonic::{Code, Status};
use tranche_core::{
    goal::{Goal, Version},
    progression::{Action, Decision, Start},
    waiting::Waiting,
    workload::WorkloadRef,
};
use tranche_proto::v1::StepResult;
use tranche_runtime::{Key, Outcome, WorkloadKey};

use crate::{
    metrics::TURNS,
    scheduler::{Job, Scheduler},
    store::{Snapshot, Store},
};

/// A plan goes to the back of the queue after this many writes, so that it cannot starve the others.
const WRITES_PER_TURN: usize = 32;

/// A step that has had no answer. Dropped like that, as when a command's caller hangs up, it raises a doubt.
struct Unanswered<'a> {
    store: &'a Mutex<Store>,
    namespace: &'a str,
    workloads: &'a [WorkloadRef],
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        self.store.lock().doubts.raise(self.workloads.iter().map(|it| (self.namespace.to_owned(), it.clone())));
    }
}

impl Scheduler {
    pub(crate) async fn work(&self, job: Job) -> Outcome {
        let result = match &job {
            // A command that has the lock queues the plan again when it lets go.
            Job::Plan(key) => match self.lock_of(key).try_lock() {
                Ok(_guard) => self.reconcile(key).await,
                Err(_) => Ok(Outcome::Done),
            },
            Job::Sweep(key) => self.sweep(key).await,
            Job::Forget(key) => Ok(self.expire_notice(key)),
        };
        TURNS.get_or_create(&[("result", if result.is_ok() { "done" } else { "retried" })]).inc();
        result.unwrap_or_else(|status| {
            if is_transient(&status) {
                tracing::debug!(?job, cause = status.message(), "trying again");
            } else {
                tracing::warn!(?job, cause = status.message(), "failed; trying again");
            }
            Outcome::Failed
        })
    }

    /// Does all that can be done for a plan now. The caller holds its lock.
    pub(crate) async fn reconcile(&self, key: &Key) -> Result<Outcome, Status> {
        let mut fetched = None;
        for _ in 0..WRITES_PER_TURN {
            let snapshot = self.store.lock().snapshot(key);
            let decision = snapshot.decide();
            match self.act(&snapshot, &decision, &mut fetched).await {
                Ok(true) => {}
                Ok(false) => {
                    self.report(&snapshot, &decision);
                    let until = |wake: Timestamp| Timestamp::now().duration_until(wake).try_into().unwrap_or_default();
                    return Ok(decision.wake.map(until).map_or(Outcome::Done, Outcome::After));
                }
                Err(status) => {
                    self.report_failure(&snapshot, decision, &status).await;
                    return Err(status);
                }
            }
        }
        Ok(Outcome::After(Duration::ZERO))
    }

    async fn step(
        &self,
        executor: u64,
        namespace: &str,
        workloads: &[WorkloadRef],
        goal: &Goal,
    ) -> Result<StepResult, Status> {
        let mut unanswered = Unanswered { store: &self.store, namespace, workloads };
        let result = self.executor.step(executor, namespace, goal).await;
        if !result.as_ref().is_err_and(may_have_written) {
            unanswered.workloads = &[];
        }
        result
    }

    async fn reread(&self, executor: u64, plan: &Key, workloads: &[WorkloadRef]) -> Result<(), Status> {
        let began = self.store.lock().doubts.mark();
        self.executor.reread(executor, plan, workloads).await?;
        let doubts = &mut self.store.lock().doubts;
        workloads.iter().for_each(|workload| doubts.settle(&(plan.namespace.clone(), workload.clone()), began));
        Ok(())
    }

    /// Does the first thing that a decision asks for. Says whether there is then reason to decide again.
    async fn act(
        &self,
        snapshot: &Snapshot,
        decision: &Decision,
        fetched: &mut Option<Version>,
    ) -> Result<bool, Status> {
        let (key, namespace) = (&snapshot.key, &snapshot.key.namespace);
        if snapshot.must_reread(decision) {
            return self.reread(snapshot.executor, key, &snapshot.members).await.map(|()| true);
        }
        if let Some((number, progress)) = &decision.record {
            let rollout = snapshot.rollouts.iter().find(|rollout| rollout.number == *number);
            let rollout = rollout.ok_or_else(|| Status::internal("a decision names no known rollout"))?;
            if rollout.can_defer(progress) {
                self.defer(key, rollout, progress);
            } else {
                self.record(namespace, rollout, progress).await?;
            }
            return Ok(true);
        }
        // An outage says nothing of which calls are wanted, and a reply that is dropped would mean a second call.
        if snapshot.outage.is_none() {
            self.store.lock().calls.keep(key, &decision.calls, &self.launcher);
        }
        if let Some(notice) = &decision.notice {
            self.post_notice(namespace, notice);
        }
        if let Some(goal) = &decision.goal {
            match self.step(snapshot.executor, namespace, &snapshot.members, goal).await? {
                StepResult::Wrote => return Ok(true),
                StepResult::Arrived => {}
                StepResult::Waiting | StepResult::Unspecified => return Ok(false),
            }
        }
        match &decision.then {
            None => return Ok(false),
            Some(Action::Start(start)) => self.start(namespace, start, fetched).await?,
            Some(Action::Prune(names)) => {
                for name in names {
                    self.delete_rollout(&key.sibling(name)).await?;
                }
            }
        }
        Ok(true)
    }

    /// Fetching the template refreshes the observation, so the rollout is created only if it is still wanted after that.
    async fn start(&self, namespace: &str, start: &Start, fetched: &mut Option<Version>) -> Result<(), Status> {
        let fetched_template =
            fetched.take().filter(|version| version.revision == start.revision).and_then(|it| it.template);
        match start.template.clone().or(fetched_template) {
            Some(template) => drop(self.create_rollout(namespace, &start.clone().into_spec(template, None)).await?),
            None => {
                let version = self.executor.template(namespace, &start.workload, Some(&start.revision)).await?;
                *fetched = Some(version.ok_or_else(|| Status::aborted("the revision is gone"))?);
            }
        }
        Ok(())
    }

    async fn report_failure(&self, snapshot: &Snapshot, mut decision: Decision, status: &Status) {
        if is_transient(status) {
            // What a decision says holds only once its record is stored.
            if decision.record.is_none() {
                self.report(snapshot, &decision);
            }
            return;
        }
        let waiting = Waiting::WriteFailed(status.message().to_owned());
        match snapshot.history().newest().filter(|newest| !newest.progress.settled && decision.record.is_none()) {
            Some(newest) => {
                let mut progress = newest.progress.clone();
                progress.warn(Timestamp::now(), waiting.reason(), status.message());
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

    async fn sweep(&self, key: &WorkloadKey) -> Result<Outcome, Status> {
        let (namespace, workloads) = (&key.0, std::slice::from_ref(&key.1));
        let decide = || {
            let store = self.store.lock();
            (store.sweep(key), store.workloads.executor)
        };
        let (mut decision, executor) = decide();
        // No plan names the workload, so no doubt about it would have been raised. Sweeps are rare.
        if let Some(goal) = &decision.goal {
            self.reread(executor, &Key::new(namespace, &goal.plan.name), workloads).await?;
            (decision, _) = decide();
        }
        let result = match &decision.goal {
            Some(goal) => self.step(executor, namespace, workloads, goal).await?,
            None => StepResult::Arrived,
        };
        if let Some(notice) = &decision.notice {
            self.post_notice(&key.0, notice);
        }
        Ok(if result == StepResult::Wrote { Outcome::After(Duration::ZERO) } else { Outcome::Done })
    }
}

/// Whether it is only a race lost or a peer away, which nobody need be told of.
pub(crate) fn is_transient(status: &Status) -> bool {
    matches!(status.code(), Code::Aborted | Code::NotFound | Code::Unavailable | Code::Cancelled | Code::Unknown)
}

/// Whether a step that failed like this leaves it open what became of its write. The other codes are refusals.
fn may_have_written(status: &Status) -> bool {
    matches!(
        status.code(),
        Code::Unavailable | Code::Cancelled | Code::Unknown | Code::Internal | Code::DeadlineExceeded
    )
}
