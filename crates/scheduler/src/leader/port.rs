//! What a plan's decisions do to the cluster.

use parking_lot::Mutex;
use tranche_core::{
    checks::Call,
    drivers::Next,
    goal::Goal,
    notice::Notice,
    reconcile::Port,
    rollout::{Act, Progress, Rollout, RolloutSpec},
    workload::{Revision, Version, WorkloadRef},
};
use tranche_proto::v1::StepResult;
use tranche_runtime::Key;

use super::Scheduler;
use crate::{
    failure::Failure,
    store::{Snapshot, Store},
};

/// For decisions that were made from one snapshot.
pub(crate) struct Effects<'a> {
    scheduler: &'a Scheduler,
    plan: &'a Key,
    /// The executor that observed `workloads`. No other will take a step.
    executor: u64,
    workloads: &'a [WorkloadRef],
    /// A sweep has none, and starts no rollout.
    snapshot: Option<&'a Snapshot>,
}

impl<'a> Effects<'a> {
    pub(crate) fn of(scheduler: &'a Scheduler, snapshot: &'a Snapshot) -> Self {
        Self { snapshot: Some(snapshot), ..Self::new(scheduler, &snapshot.key, snapshot.executor, &snapshot.named) }
    }

    pub(super) fn new(scheduler: &'a Scheduler, plan: &'a Key, executor: u64, workloads: &'a [WorkloadRef]) -> Self {
        Self { scheduler, plan, executor, workloads, snapshot: None }
    }

    /// A rollout keeps its copy of the gates, so one that a lagging watch has yet to deliver would never run.
    async fn confirm_gates(&self, snapshot: &Snapshot) -> Result<(), Failure> {
        let Self { scheduler, plan, .. } = *self;
        let plans = scheduler.plans(&plan.namespace);
        let (stored, ()) = tokio::try_join!(plans.get(&plan.name), scheduler.reread_policies(&plan.namespace))?;
        scheduler.learn_plan(&stored);
        let store = scheduler.store.lock();
        let is_same = store.plans.get(plan) == snapshot.plan.as_ref().map(|plan| &plan.record)
            && store.coverage(plan).policies == snapshot.rules.coverage.policies;
        is_same.then_some(()).ok_or_else(|| Failure::Conflict("the plan or its policies have just changed".to_owned()))
    }
}

/// A step that has had no answer. Dropped like that, as when a command's caller hangs up, it stays unacknowledged.
struct Unanswered<'a> {
    store: &'a Mutex<Store>,
    namespace: &'a str,
    workloads: &'a [WorkloadRef],
}

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        self.store.lock().unacknowledged.add(self.workloads.iter().map(|it| (self.namespace.to_owned(), it.clone())));
    }
}

impl Port for Effects<'_> {
    type Error = Failure;

    async fn reread(&mut self) -> Result<(), Failure> {
        let Self { scheduler, plan, executor, workloads, .. } = *self;
        let began = scheduler.store.lock().unacknowledged.mark();
        scheduler.executor.reread(executor, plan, workloads).await?;
        let unacknowledged = &mut scheduler.store.lock().unacknowledged;
        workloads.iter().for_each(|workload| unacknowledged.settle(&(plan.namespace.clone(), workload.clone()), began));
        Ok(())
    }

    async fn has_plan(&mut self, uid: &str) -> Result<bool, Failure> {
        let stored = self.scheduler.plans(&self.plan.namespace).get_opt(&self.plan.name).await?;
        let exists = stored.is_some_and(|stored| stored.metadata.uid.as_deref() == Some(uid));
        if !exists {
            self.scheduler.forget_plan(self.plan, uid);
        }
        Ok(exists)
    }

    async fn record(&mut self, rollout: &Rollout, progress: &Progress) -> Result<(), Failure> {
        self.scheduler.record(&self.plan.namespace, rollout, progress).await.map(drop)
    }

    fn defer(&mut self, rollout: &Rollout, progress: &Progress) {
        self.scheduler.defer(self.plan, rollout, progress);
    }

    fn keep_calls(&mut self, calls: &[Call]) {
        self.scheduler.store.lock().calls.keep(self.plan, calls, &self.scheduler.launcher);
    }

    fn post(&mut self, notice: &Notice) {
        self.scheduler.post_notice(notice);
    }

    async fn step(&mut self, goal: &Goal) -> Result<Next<()>, Failure> {
        let Self { scheduler, plan: Key { namespace, .. }, executor, workloads, .. } = *self;
        let mut unanswered = Unanswered { store: &scheduler.store, namespace, workloads };
        let result = scheduler.executor.step(executor, namespace, goal).await;
        if !result.as_ref().is_err_and(Failure::may_have_written) {
            unanswered.workloads = &[];
        }
        Ok(match result? {
            StepResult::Wrote => Next::Write(()),
            StepResult::Arrived => Next::Arrived,
            StepResult::Waiting | StepResult::Unspecified => Next::Wait,
        })
    }

    async fn read_version(&mut self, workload: &WorkloadRef, revision: &Revision) -> Result<Version, Failure> {
        let version = self.scheduler.executor.template(&self.plan.namespace, workload, Some(revision)).await?;
        version.ok_or_else(|| Failure::Conflict("the template has changed again".to_owned()))
    }

    async fn create(&mut self, mut spec: RolloutSpec) -> Result<(), Failure> {
        if let Some(snapshot) = self.snapshot.filter(|_| spec.cause.is_gated()) {
            self.confirm_gates(snapshot).await?;
        }
        let command = self.scheduler.store.lock().commands.get(self.plan).cloned();
        // If the hold names someone else, they changed the template again meanwhile.
        let is_its_own = |act: &Act| {
            spec.plan.strategy.as_ref().is_some_and(|strategy| strategy.pair.is_some())
                || spec.requested.as_ref().is_none_or(|seen| seen.user.is_empty() || seen.user == act.user)
        };
        if let Some(act) = command.filter(is_its_own) {
            let change_cause = spec.requested.and_then(|seen| seen.reason);
            spec.requested = Some(Act { reason: act.reason.or(change_cause), ..act });
        }
        self.scheduler.create_rollout(&self.plan.namespace, &spec).await
    }

    async fn prune(&mut self, rollout: &str) -> Result<(), Failure> {
        self.scheduler.delete_rollout(&self.plan.sibling(rollout)).await
    }
}
