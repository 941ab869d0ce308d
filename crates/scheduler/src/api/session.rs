//! A command's exclusive turn with one plan.

use std::time::Duration;

use jiff::Timestamp;
use tokio::{sync::OwnedMutexGuard, time::sleep};
use tonic::{Code, Status};
use tranche_core::{
    fields::{Violation, check_text},
    rollout::{Act, Refusal},
    waiting::Waiting,
};
use tranche_proto::invalid_field;
use tranche_runtime::{Caller, Key, Outcome, kube_status};

use super::no_plan;
use crate::{
    failure::Failure,
    leader::{Job, Scheduler},
    store::Snapshot,
};

/// How often a command tries again when it loses a race for an object.
pub(super) const ATTEMPTS: usize = 10;
pub(super) const MAX_TEXT: usize = 512;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(300);

pub(super) struct Session<'a> {
    scheduler: &'a Scheduler,
    key: Key,
    guard: Option<OwnedMutexGuard<()>>,
}

impl<'a> Session<'a> {
    pub(super) async fn open(scheduler: &'a Scheduler, key: &Key) -> Self {
        Self { scheduler, key: key.clone(), guard: Some(scheduler.locks.of(key).lock_owned().await) }
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        self.scheduler.store.lock().snapshot(&self.key)
    }

    pub(super) async fn act(&self, caller: &Caller, reason: &str) -> Result<Act, Status> {
        act(self.scheduler, caller, reason).await
    }

    /// Credits `act` with the rollout that starts from now until the session ends.
    pub(super) fn credit(&self, act: Act) {
        self.scheduler.store.lock().commands.insert(self.key.clone(), act);
    }

    /// Reads the plan and its workload afresh and acts on them, so that a command which follows
    /// `kubectl apply` at once is about what was applied, however far the watches lag.
    pub(super) async fn catch_up(&self) -> Result<Snapshot, Status> {
        let (scheduler, key) = (self.scheduler, &self.key);
        if !scheduler.environment.covers(&key.namespace) {
            return Err(no_plan(scheduler, key));
        }
        let stored = scheduler.plans(&key.namespace).get_opt(&key.name).await.map_err(kube_status)?;
        scheduler.learn_plan(&stored.ok_or_else(|| no_plan(scheduler, key))?);
        for member in self.snapshot().valid_plan().iter().flat_map(|plan| plan.members.iter()) {
            match scheduler.executor.template(&key.namespace, &member.workload, None).await {
                Err(Failure::Conflict(cause)) => return Err(Status::unavailable(cause)),
                result => drop(result?),
            }
        }
        self.settle().await
    }

    /// Does all that can be done for the plan now. What cannot is left to the queue, which reports it.
    pub(super) async fn settle(&self) -> Result<Snapshot, Status> {
        for _ in 0..ATTEMPTS {
            match self.scheduler.reconcile(&self.key).await {
                Err(Failure::Conflict(_)) => {}
                Ok(Outcome::After(delay)) if delay.is_zero() => {}
                _ => break,
            }
        }
        let snapshot = self.snapshot();
        snapshot.outage.as_ref().map_or(Ok(()), |outage| Err(Status::unavailable(outage.to_string())))?;
        Ok(snapshot)
    }

    /// The same, after a write to the workload. Its controller answers that, and ours may lose races to it for a while.
    pub(super) async fn settle_after_write(&self) -> Result<Snapshot, Status> {
        for _ in 1..ATTEMPTS {
            let snapshot = self.settle().await?;
            if !matches!(snapshot.decide().waiting, Some(Waiting::Preparing(_))) {
                return Ok(snapshot);
            }
            sleep(BETWEEN_ATTEMPTS).await;
        }
        self.settle().await
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.scheduler.store.lock().commands.remove(&self.key);
        self.guard = None;
        self.scheduler.queue.push(Job::Plan(self.key.clone()));
    }
}

pub(super) fn check_given(field: &str, text: &str) -> Result<(), Status> {
    if text.trim().is_empty() {
        return Err(invalid_field(Violation::new(field, "is required")));
    }
    check_text(field, text, MAX_TEXT).map_err(invalid_field)
}

/// Who gives a command. An empty reason is none.
pub(super) async fn act(scheduler: &Scheduler, caller: &Caller, reason: &str) -> Result<Act, Status> {
    check_text("reason", reason.trim(), MAX_TEXT).map_err(invalid_field)?;
    let reason = Some(reason.trim().to_owned()).filter(|reason| !reason.is_empty());
    Ok(Act { user: scheduler.user(caller).await?, time: Timestamp::now(), reason })
}

pub(super) fn refused(refusal: Refusal) -> Status {
    let code = match refusal {
        Refusal::NoSuchGate { .. } | Refusal::NoSuchRevision(_) => Code::NotFound,
        Refusal::NotAnApprover(_) => Code::PermissionDenied,
        _ => Code::FailedPrecondition,
    };
    Status::new(code, tranche_core::milestones::clipped(refusal.to_string()))
}
