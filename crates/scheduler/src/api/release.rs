//! The commands that lead to a new rollout: start, retry, undo and restart.

use std::{collections::BTreeMap, sync::Arc};

use tonic::Status;
use tranche_core::{
    fields::{MAX_IMAGE, Violation, check_text},
    progression::{self, Images, Start, Undo},
    reconcile::start_for,
    rollout::{Act, Cause, Phase, Refusal, Rollout},
    waiting::Waiting,
    workload::{Revision, WorkloadRef},
};
use tranche_proto::{invalid_field, v1};
use tranche_runtime::Caller;

use super::{
    check_uid, plan_key, rollout_key,
    session::{Session, refused},
};
use crate::{
    leader::{Effects, Scheduler},
    store::Snapshot,
};

pub(super) async fn start(
    scheduler: &Scheduler,
    caller: &Caller,
    request: v1::StartRolloutRequest,
) -> Result<v1::StartRolloutResponse, Status> {
    let key = plan_key(&request.namespace, &request.plan)?;
    check_images(&request)?;
    let session = Session::open(scheduler, &key).await;
    let act = session.act(caller, &request.reason).await?;
    let before = session.catch_up().await?;
    let situation = before.situation();
    let plan = progression::check_start(&situation).map_err(refused)?;
    let shares = progression::images_by_member(plan, &request.images).map_err(invalid_field)?;
    let revisions = set_images(scheduler, &key.namespace, shares, &act.user).await?;
    session.credit(act);

    let after = session.settle_after_write().await?;
    // One that ran during this call is its result, even if it has already failed or been overtaken.
    let was_over = |rollout: &Rollout| {
        before.history().newest_first().any(|known| known.id == rollout.id && known.progress.is_finished())
    };
    let has_images = |rollout: &&Rollout| {
        let is_in = |(workload, revision): &(WorkloadRef, Revision)| {
            rollout.members.iter().any(|it| it.workload == *workload && it.revision.is(revision))
        };
        revisions.iter().all(is_in)
    };
    let ours = after.history().newest_first().take_while(|rollout| !was_over(rollout)).find(has_images);
    let Some(rollout) = ours.or(after.history().newest().filter(has_images)) else {
        return Err(Status::failed_precondition(format!(
            "the images are set, but no rollout has started: {}",
            obstacle(&after)
        )));
    };
    match rollout.progress.phase() {
        Phase::Failed if ours.is_none() => Err(Status::failed_precondition(obstacle(&after))),
        Phase::Failed if !request.return_failed => Err(Status::failed_precondition(rollout.cause_of_failure())),
        Phase::Complete if ours.is_none() && rollout.plan.pair().is_some() => {
            Err(refused(Refusal::NotNow(format!("{} has already rolled this template out", rollout.id.name))))
        }
        _ => Ok(v1::StartRolloutResponse { rollout: Some(v1::Rollout::new(&key.namespace, rollout)) }),
    }
}

/// A mistake in one member's images must not leave the others' to go out alone, so all are checked first.
async fn set_images(
    scheduler: &Scheduler,
    namespace: &str,
    shares: BTreeMap<WorkloadRef, Images>,
    user: &str,
) -> Result<Vec<(WorkloadRef, Revision)>, Status> {
    for (workload, images) in shares.iter().skip(1) {
        let template = scheduler.executor.template(namespace, workload, None).await?.and_then(|it| it.template);
        template.iter().try_for_each(|it| it.check_containers(&workload.name, images.keys())).map_err(invalid_field)?;
    }
    let mut revisions = Vec::new();
    for (workload, images) in shares {
        let revision = scheduler.executor.set_images(namespace, &workload, images, user).await?;
        revisions.push((workload, revision));
    }
    Ok(revisions)
}

fn check_images(request: &v1::StartRolloutRequest) -> Result<(), Status> {
    if request.images.is_empty() {
        return Err(invalid_field(Violation::new("images", "needs at least one")));
    }
    for (container, image) in &request.images {
        check_text("images", container, MAX_IMAGE)
            .and(check_text("images", image, MAX_IMAGE))
            .map_err(invalid_field)?;
        if image.is_empty() || image.contains(char::is_whitespace) {
            return Err(invalid_field(Violation::new("images", format!("{image:?} is not an image name"))));
        }
    }
    Ok(())
}

fn obstacle(snapshot: &Snapshot) -> String {
    snapshot.decide().waiting.as_ref().map_or_else(|| "the template has changed again".to_owned(), Waiting::to_string)
}

pub(super) async fn retry(
    scheduler: &Scheduler,
    caller: &Caller,
    request: &v1::RetryRolloutRequest,
) -> Result<v1::RetryRolloutResponse, Status> {
    let key = rollout_key(&request.namespace, &request.rollout)?;
    // Number 0 stands for a plan that was restored without its rollouts.
    let named = || match Rollout::plan_in(&key.name).filter(|plan| Rollout::name_of(plan, 0) == key.name) {
        Some(plan) => Ok((key.sibling(plan), None)),
        None => scheduler.rollout(&key).map(|rollout| (key.sibling(&rollout.plan_id.name), Some(rollout))),
    };
    let session = Session::open(scheduler, &named()?.0).await;
    let snapshot = session.catch_up().await?;
    let (_, failed) = named()?;
    failed.iter().try_for_each(|failed| check_uid(&key.name, &failed.id.uid, &request.rollout_uid))?;
    let start = progression::retry(&snapshot.situation(), failed.as_deref()).map_err(refused)?;
    let created = create(scheduler, session.act(caller, &request.reason).await?, &snapshot, start).await?;
    let after = session.settle().await.unwrap_or_else(|_| session.snapshot());
    // After a restore, the first record is only of the stable version.
    let rollout = after.history().newest().filter(|_| !created.is_gated()).unwrap_or(&created);
    Ok(v1::RetryRolloutResponse { rollout: Some(v1::Rollout::new(&key.namespace, rollout)) })
}

async fn create(
    scheduler: &Scheduler,
    requested: Act,
    snapshot: &Snapshot,
    start: Start,
) -> Result<Arc<Rollout>, Status> {
    let key = snapshot.key.sibling(&start.name());
    if !start_for(&mut Effects::of(scheduler, snapshot), start, Some(requested)).await? {
        return Err(Status::aborted("the template has changed again"));
    }
    Ok(scheduler.rollout(&key)?)
}

pub(super) async fn undo(
    scheduler: &Scheduler,
    caller: &Caller,
    request: &v1::UndoRolloutRequest,
) -> Result<v1::UndoRolloutResponse, Status> {
    let key = plan_key(&request.namespace, &request.plan)?;
    let session = Session::open(scheduler, &key).await;
    let snapshot = session.catch_up().await?;
    if let Some(newest) = snapshot.history().newest().filter(|it| ![&it.id.uid, ""].contains(&&*request.newest_uid)) {
        return Err(Status::failed_precondition(format!("the plan has gone on to rollout {}", newest.id.name)));
    }
    let undo = progression::undo(&snapshot.situation(), (request.to > 0).then_some(request.to)).map_err(refused)?;
    let Undo::Start(start) = undo else {
        let rollout = snapshot.history().newest().map(|newest| v1::Rollout::new(&key.namespace, newest));
        return Ok(v1::UndoRolloutResponse { rollout, unchanged: true });
    };
    let rollout = create(scheduler, session.act(caller, &request.reason).await?, &snapshot, *start).await?;
    // The undo is on record now, whatever becomes of this first attempt at it.
    session.settle().await.ok();
    Ok(v1::UndoRolloutResponse { rollout: Some(v1::Rollout::new(&key.namespace, &rollout)), unchanged: false })
}

/// It marks the template, so a scheduler that takes over meanwhile finds the restart there.
pub(super) async fn restart(
    scheduler: &Scheduler,
    caller: &Caller,
    request: &v1::RestartRolloutRequest,
) -> Result<v1::RestartRolloutResponse, Status> {
    let key = plan_key(&request.namespace, &request.plan)?;
    let session = Session::open(scheduler, &key).await;
    let act = session.act(caller, &request.reason).await?;
    let before = session.catch_up().await?;
    for (workload, revision) in progression::check_restart(&before.situation()).map_err(refused)? {
        scheduler.executor.mark_for_restart(&key.namespace, &workload, &revision, &act.user).await?;
    }
    session.credit(act);
    let after = session.settle_after_write().await?;
    let number = |snapshot: &Snapshot| snapshot.history().newest().map(|newest| newest.number);
    let is_it = |newest: &&Rollout| newest.cause == Cause::Restart && number(&after) > number(&before);
    let rollout = after.history().newest().filter(is_it).ok_or_else(|| {
        Status::failed_precondition(format!("the template is marked, but no restart has begun: {}", obstacle(&after)))
    })?;
    Ok(v1::RestartRolloutResponse { rollout: Some(v1::Rollout::new(&key.namespace, rollout)) })
}
