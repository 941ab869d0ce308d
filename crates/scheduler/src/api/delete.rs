//! Deleting a plan, and handing its workload back or taking it down.

use std::time::Duration;

use tokio::time::{sleep, timeout};
use tonic::{Code, Status};
use tranche_core::{
    fields::Violation,
    plan::Plan,
    progression::{check_keep, is_shedding_copies, may_put_back},
    rights::AuthorRight,
    rollout::{Act, Keep},
    workload::{POLICY_ANNOTATION, WorkloadRef},
};
use tranche_proto::{from_duration, invalid_field, v1};
use tranche_runtime::{Caller, Key, Right};

use super::{
    apply::right_in,
    no_plan, plan_key,
    session::{Session, act, refused},
};
use crate::{
    leader::{Job, Scheduler},
    store::Snapshot,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const COPIES_INTERVAL: Duration = Duration::from_millis(200);

pub(super) async fn delete(
    scheduler: &Scheduler,
    caller: &Caller,
    request: v1::DeletePlanRequest,
) -> Result<v1::DeletePlanResponse, Status> {
    let key = plan_key(&request.namespace, &request.plan)?;
    let invalid = |field: &str, cause: &str| invalid_field(Violation::new(field, cause));
    let duration = |field: &str, value: Option<_>| {
        value.map(|value| from_duration(field, value)).transpose().map_err(invalid_field)
    };
    let patience = duration("timeout", request.timeout)?.unwrap_or(DEFAULT_TIMEOUT);
    let grace = duration("grace_period", request.grace_period)?;
    let keep = match v1::Keep::try_from(request.keep)
        .map_err(|_| invalid("keep", "is not a value that this version knows"))?
    {
        v1::Keep::Unspecified => None,
        v1::Keep::Stable => Some(Keep::Stable),
        v1::Keep::New => Some(Keep::New),
    };
    // Each of these does more than delete the plan: keeping the new version skips its gates.
    for (verb, is_needed) in
        [("reap", request.reap), ("promote", keep == Some(Keep::New)), ("abort", keep == Some(Keep::Stable))]
    {
        if is_needed {
            caller.require(&Right::on_plan(verb, &key.namespace, &key.name)).await?;
        }
    }
    let Act { user, reason, .. } = act(scheduler, caller, &request.reason).await?;
    let snapshot = scheduler.store.lock().snapshot(&key);
    let reaped = match (request.reap, keep, grace) {
        (true, Some(_), _) => return Err(invalid("keep", "cannot be combined with reap, which keeps nothing")),
        (false, _, Some(_)) => return Err(invalid("grace_period", "applies only to reap")),
        (true, None, _) => reap(scheduler, caller, &key, patience, grace).await?,
        (false, keep, None) => hand_back(scheduler, caller, &key, keep).await.map(|()| Vec::new())?,
    };
    // The plan's history goes with it, so this is the only record.
    tracing::info!(namespace = key.namespace, plan = key.name, user, why = reason, "plan deleted");
    let handed_back = async {
        history_gone(scheduler, &key).await;
        copies_gone(scheduler, &key.namespace, &snapshot.named).await;
    };
    timeout(patience, handed_back).await.map_err(|_| {
        Status::deadline_exceeded(
            "the plan is deleted, and its workload is still being handed back; that goes on by itself",
        )
    })?;
    Ok(v1::DeletePlanResponse { reaped })
}

/// Letting a workload out from under an enforced policy takes the verb. Says whether this is such a case.
async fn check_override(caller: &Caller, snapshot: &Snapshot) -> Result<bool, Status> {
    let (Key { namespace, name }, workloads) = (&snapshot.key, snapshot.situation().workloads);
    let has_workload = workloads.iter().any(|seen| seen.plan.as_ref() == Some(name) || seen.claim.is_some());
    if !has_workload || !snapshot.rules.coverage.may_be_enforced() {
        return Ok(false);
    }
    caller.require(&Right::on_plan("override", namespace, name)).await.map(|()| true)
}

/// Records the choice on the newest rollout, which outlives the plan and sees it through.
async fn hand_back(scheduler: &Scheduler, caller: &Caller, key: &Key, keep: Option<Keep>) -> Result<(), Status> {
    let session = Session::open(scheduler, key).await;
    let snapshot = session.catch_up().await?;
    let record = &snapshot.plan.as_ref().ok_or_else(|| no_plan(scheduler, key))?.record;
    let is_overridden = check_override(caller, &snapshot).await?;
    if keep == Some(Keep::New) && snapshot.history().newest().is_some_and(|it| snapshot.rules.can_be_overridden(it)) {
        caller.require(&Right::on_plan("override", &key.namespace, &key.name)).await?;
    }
    let keep = check_keep(&snapshot.situation(), keep).map_err(refused)?;
    let members = snapshot.valid_plan().into_iter().flat_map(Plan::workloads);
    if let Some(seen) = members.filter_map(|it| snapshot.situation().observation(it)).find(|it| it.policy.is_some()) {
        let cause =
            format!("{} would get a plan again; remove its annotation {POLICY_ANNOTATION} first", seen.workload);
        return Err(Status::failed_precondition(cause));
    }
    for right in
        AuthorRight::COPY_CONFIG_MAPS.into_iter().filter(|_| keep.is_some() && may_put_back(&snapshot.situation()))
    {
        caller.require(&right_in(&key.namespace, right)).await?;
    }
    // Without a choice on record, a workload under an enforced policy stays held.
    let is_in_place = snapshot.history().newest().is_some_and(|newest| newest.plan.pair().is_none());
    let keep = keep.or((is_overridden && is_in_place).then_some(Keep::Stable));
    if let Some(newest) = snapshot.history().newest().filter(|_| keep.is_some()) {
        let mut progress = newest.progress.clone();
        progress.commands.keep = keep;
        scheduler.record(&key.namespace, newest, &progress).await?;
    }
    Ok(scheduler.delete_plan(key, &record.uid).await?)
}

async fn reap(
    scheduler: &Scheduler,
    caller: &Caller,
    key: &Key,
    patience: Duration,
    grace: Option<Duration>,
) -> Result<Vec<v1::WorkloadRef>, Status> {
    let session = Session::open(scheduler, key).await;
    let snapshot = match session.catch_up().await {
        Err(status) if status.code() == Code::NotFound => session.snapshot(),
        other => other?,
    };
    check_override(caller, &snapshot).await?;
    // A plan that lost its workload to another has no rollouts, and reaps nothing.
    let situation = snapshot.situation();
    let planned = snapshot.valid_plan().filter(|_| situation.rival.is_none());
    let recorded = snapshot.history().newest().filter(|newest| {
        newest
            .members
            .iter()
            .all(|member| situation.observation(&member.workload).is_none_or(|seen| seen.uid == member.uid))
    });
    let plan = planned.or(recorded.map(|newest| &newest.plan));
    let workloads: Vec<_> = plan.into_iter().flat_map(Plan::workloads).cloned().collect();
    scheduler.executor.mark_for_reaping(key, &workloads).await?;
    if let Some(plan) = &snapshot.plan {
        scheduler.delete_plan(key, &plan.record.uid).await?;
    }
    let reaped = scheduler.executor.reap(key, patience, grace).await?;
    if reaped.is_empty() && snapshot.plan.is_none() && snapshot.rollouts.is_empty() {
        return Err(Status::not_found(format!("nothing is left of plan {} in namespace {}", key.name, key.namespace)));
    }
    Ok(reaped)
}

async fn history_gone(scheduler: &Scheduler, key: &Key) {
    let job = Job::Plan(key.clone());
    let mut changes = scheduler.feed.subscribe(move |other| *other == job);
    loop {
        changes.next(|_| 0).await;
        let snapshot = scheduler.store.lock().snapshot(key);
        if snapshot.rollouts.is_empty() || snapshot.plan.is_some() {
            return;
        }
    }
}

/// Sweeps see to them, and those tell nobody.
async fn copies_gone(scheduler: &Scheduler, namespace: &str, workloads: &[WorkloadRef]) {
    let is_shedding =
        |workload| scheduler.store.lock().workloads.get(namespace, workload).is_some_and(|it| is_shedding_copies(&it));
    while workloads.iter().any(is_shedding) {
        sleep(COPIES_INTERVAL).await;
    }
}
