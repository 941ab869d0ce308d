//! `SchedulerService`. This file only routes; the work is in its siblings.

mod apply;
mod compare;
mod delete;
mod deploy;
mod diagnose;
mod follow;
mod freeze;
mod log;
mod read;
mod release;
mod session;
mod steer;

use std::sync::Arc;

use futures::{StreamExt, stream::BoxStream};
use tonic::{Request, Response, Status};
use tranche_core::{
    fields::{check_namespace, check_object_name},
    rollout::Command,
};
use tranche_proto::{
    invalid_field,
    v1::{self, scheduler_service_server::SchedulerService},
};
use tranche_runtime::{Caller, Key, plan_key};

use crate::leader::{Report, Scheduler, Ticket};

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Api(pub(crate) Arc<Scheduler>);

impl Api {
    fn leader(&self) -> Result<&Arc<Scheduler>, Status> {
        let is_ready = *self.0.ready.borrow() && !self.0.stopping.is_cancelled();
        is_ready.then_some(&self.0).ok_or_else(|| Status::unavailable("no scheduler is ready to lead yet"))
    }
}

fn rollout_key(namespace: &str, rollout: &str) -> Result<Key, Status> {
    check_namespace("namespace", namespace).and(check_object_name("rollout", rollout)).map_err(invalid_field)?;
    Ok(Key::new(namespace, rollout))
}

/// Names repeat once a plan is deleted and made again. An empty `wanted` stands for any rollout of the name.
fn check_uid(name: &str, uid: &str, wanted: &str) -> Result<(), Status> {
    if wanted.is_empty() || wanted == uid {
        return Ok(());
    }
    Err(Status::failed_precondition(format!(
        "rollout {name} is not the one meant, since it has another UID; its plan may have been deleted and made again"
    )))
}

fn no_plan(scheduler: &Scheduler, key: &Key) -> Status {
    if !scheduler.environment.covers(&key.namespace) {
        return Status::not_found(format!("this installation does not cover namespace {}", key.namespace));
    }
    Status::not_found(format!("there is no plan {} in namespace {}", key.name, key.namespace))
}

#[tonic::async_trait]
impl SchedulerService for Api {
    type WatchRolloutStream = BoxStream<'static, Result<v1::WatchRolloutResponse, Status>>;
    type DeployRolloutStream = BoxStream<'static, Result<v1::DeployRolloutResponse, Status>>;
    type ReadLogStream = BoxStream<'static, Result<v1::ReadLogResponse, Status>>;
    type WatchProgressStream = BoxStream<'static, Result<v1::WatchProgressResponse, Status>>;

    async fn apply_plans(&self, request: Request<v1::ApplyPlansRequest>) -> Reply<v1::ApplyPlansResponse> {
        let (caller, request) = Caller::with(request)?;
        apply::apply(self.leader()?, &caller, request).await.map(Response::new)
    }

    async fn get_plan(&self, request: Request<v1::GetPlanRequest>) -> Reply<v1::GetPlanResponse> {
        read::get_plan(self.leader()?, request.get_ref()).map(Response::new)
    }

    async fn list_plans(&self, request: Request<v1::ListPlansRequest>) -> Reply<v1::ListPlansResponse> {
        let (caller, request) = Caller::with(request)?;
        read::list_plans(self.leader()?, &caller, &request).await.map(Response::new)
    }

    async fn delete_plan(&self, request: Request<v1::DeletePlanRequest>) -> Reply<v1::DeletePlanResponse> {
        let (caller, request) = Caller::with(request)?;
        delete::delete(self.leader()?, &caller, request).await.map(Response::new)
    }

    async fn get_rollout(&self, request: Request<v1::GetRolloutRequest>) -> Reply<v1::GetRolloutResponse> {
        compare::get_rollout(self.leader()?, request.get_ref()).await.map(Response::new)
    }

    async fn list_rollouts(&self, request: Request<v1::ListRolloutsRequest>) -> Reply<v1::ListRolloutsResponse> {
        read::list_rollouts(self.leader()?, request.get_ref()).map(Response::new)
    }

    async fn watch_rollout(&self, request: Request<v1::WatchRolloutRequest>) -> Reply<Self::WatchRolloutStream> {
        Ok(Response::new(follow::follow(self.leader()?.clone(), request.into_inner()).await?.boxed()))
    }

    async fn start_rollout(&self, request: Request<v1::StartRolloutRequest>) -> Reply<v1::StartRolloutResponse> {
        let (caller, request) = Caller::with(request)?;
        release::start(self.leader()?, &caller, request).await.map(Response::new)
    }

    async fn pause_rollout(&self, request: Request<v1::PauseRolloutRequest>) -> Reply<v1::PauseRolloutResponse> {
        let (caller, v1::PauseRolloutRequest { namespace, rollout, rollout_uid, reason }) = Caller::with(request)?;
        let key = rollout_key(&namespace, &rollout)?;
        let rollout = steer::steer(self.leader()?, &caller, &key, &rollout_uid, Command::Pause, &reason).await?;
        Ok(Response::new(v1::PauseRolloutResponse { rollout: Some(rollout) }))
    }

    async fn resume_rollout(&self, request: Request<v1::ResumeRolloutRequest>) -> Reply<v1::ResumeRolloutResponse> {
        let (caller, v1::ResumeRolloutRequest { namespace, rollout, rollout_uid, reason }) = Caller::with(request)?;
        let key = rollout_key(&namespace, &rollout)?;
        let rollout = steer::steer(self.leader()?, &caller, &key, &rollout_uid, Command::Resume, &reason).await?;
        Ok(Response::new(v1::ResumeRolloutResponse { rollout: Some(rollout) }))
    }

    async fn approve_gate(&self, request: Request<v1::ApproveGateRequest>) -> Reply<v1::ApproveGateResponse> {
        let (caller, v1::ApproveGateRequest { namespace, rollout, rollout_uid, gate, reason }) = Caller::with(request)?;
        let key = rollout_key(&namespace, &rollout)?;
        let rollout =
            steer::steer(self.leader()?, &caller, &key, &rollout_uid, Command::Approve(gate), &reason).await?;
        Ok(Response::new(v1::ApproveGateResponse { rollout: Some(rollout) }))
    }

    async fn promote_rollout(&self, request: Request<v1::PromoteRolloutRequest>) -> Reply<v1::PromoteRolloutResponse> {
        let (caller, v1::PromoteRolloutRequest { namespace, rollout, rollout_uid, reason }) = Caller::with(request)?;
        let key = rollout_key(&namespace, &rollout)?;
        let rollout = steer::steer(self.leader()?, &caller, &key, &rollout_uid, Command::Promote, &reason).await?;
        Ok(Response::new(v1::PromoteRolloutResponse { rollout: Some(rollout) }))
    }

    async fn abort_rollout(&self, request: Request<v1::AbortRolloutRequest>) -> Reply<v1::AbortRolloutResponse> {
        let (caller, v1::AbortRolloutRequest { namespace, rollout, rollout_uid, reason }) = Caller::with(request)?;
        let key = rollout_key(&namespace, &rollout)?;
        let rollout = steer::steer(self.leader()?, &caller, &key, &rollout_uid, Command::Abort, &reason).await?;
        Ok(Response::new(v1::AbortRolloutResponse { rollout: Some(rollout) }))
    }

    async fn retry_rollout(&self, request: Request<v1::RetryRolloutRequest>) -> Reply<v1::RetryRolloutResponse> {
        let (caller, request) = Caller::with(request)?;
        release::retry(self.leader()?, &caller, &request).await.map(Response::new)
    }

    async fn undo_rollout(&self, request: Request<v1::UndoRolloutRequest>) -> Reply<v1::UndoRolloutResponse> {
        let (caller, request) = Caller::with(request)?;
        release::undo(self.leader()?, &caller, &request).await.map(Response::new)
    }

    async fn restart_rollout(&self, request: Request<v1::RestartRolloutRequest>) -> Reply<v1::RestartRolloutResponse> {
        let (caller, request) = Caller::with(request)?;
        release::restart(self.leader()?, &caller, &request).await.map(Response::new)
    }

    async fn freeze_rollouts(&self, request: Request<v1::FreezeRolloutsRequest>) -> Reply<v1::FreezeRolloutsResponse> {
        let (caller, request) = Caller::with(request)?;
        freeze::freeze(self.leader()?, &caller, &request).await.map(Response::new)
    }

    async fn unfreeze_rollouts(
        &self,
        request: Request<v1::UnfreezeRolloutsRequest>,
    ) -> Reply<v1::UnfreezeRolloutsResponse> {
        let (caller, request) = Caller::with(request)?;
        freeze::unfreeze(self.leader()?, &caller, &request).await.map(Response::new)
    }

    async fn deploy_rollout(&self, request: Request<v1::DeployRolloutRequest>) -> Reply<Self::DeployRolloutStream> {
        let (caller, request) = Caller::with(request)?;
        Ok(Response::new(deploy::deploy(self.leader()?.clone(), caller, request).await?.boxed()))
    }

    async fn read_log(&self, request: Request<v1::ReadLogRequest>) -> Reply<Self::ReadLogStream> {
        log::read(self.leader()?.clone(), request.into_inner()).map(Response::new)
    }

    async fn diagnose(&self, request: Request<v1::DiagnoseRequest>) -> Reply<v1::DiagnoseResponse> {
        Ok(Response::new(diagnose::diagnose(self.leader()?, request.get_ref()).await?))
    }

    async fn watch_progress(&self, request: Request<v1::WatchProgressRequest>) -> Reply<Self::WatchProgressStream> {
        let scheduler = self.leader()?;
        let ticket = request.get_ref().can_publish.then(|| Ticket::take(scheduler));
        let message = move |batch| v1::WatchProgressResponse {
            should_publish: ticket.as_ref().is_some_and(Ticket::is_first),
            ..Report::message(batch)
        };
        let stream = scheduler.feed.subscribe(|_| true).into_stream(scheduler.stopping.clone(), Report::size, message);
        Ok(Response::new(stream.boxed()))
    }
}
