//! `ExecutorService`.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Request, Response, Status};
use tranche_core::{drivers::Next, fields::check_namespace, goal::Goal, plan::Plan, workload::WorkloadRef};
use tranche_proto::{
    from_duration, invalid, invalid_field,
    v1::{self, executor_service_server::ExecutorService},
};
use tranche_runtime::{ApiFailure, Key, Outbound, plan_key};

use crate::{
    checks,
    cluster::{Cluster, Seen},
    deployment,
    error::Error,
    examine,
    lease::LeaseGuard,
    pod_set, reap,
    step::step,
    workload::Workload,
};

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Api {
    /// Tells this process from other executors.
    pub(crate) id: u64,
    pub(crate) cluster: Arc<Cluster>,
    pub(crate) lease: LeaseGuard,
    pub(crate) outbound: Outbound,
    pub(crate) stopping: CancellationToken,
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        match error {
            Error::InvalidField(violation) => invalid_field(violation),
            error => Self::new(code_of(&error), error.to_string()),
        }
    }
}

fn code_of(error: &Error) -> Code {
    match error {
        Error::Kubernetes(error) => ApiFailure::of(error).into(),
        Error::Context { cause, .. } | Error::Several { first: cause, .. } => code_of(cause),
        Error::NotLeader { .. } => Code::PermissionDenied,
        Error::InvalidField(_) | Error::MalformedPod(_) => Code::InvalidArgument,
        Error::StillListing | Error::Unreadable(_) | Error::DeletionNotSeen(_) => Code::Unavailable,
        Error::LogBroken(_) | Error::NodeSilent => Code::Unavailable,
        Error::TemplateChanged => Code::Aborted,
        Error::HoldNotInForce | Error::TrafficNotInForce | Error::WebhookBlocked(_) | Error::PodForbidden(_) => {
            Code::FailedPrecondition
        }
        Error::NameTaken(_) => Code::AlreadyExists,
        Error::PodGone(_) => Code::NotFound,
        Error::TimedOut(_) => Code::DeadlineExceeded,
        Error::NotCached | Error::NoRandomness | Error::MalformedWrite(_) | Error::TaskDied(_) => Code::Internal,
    }
}

fn reference(namespace: &str, workload: Option<v1::WorkloadRef>) -> Result<WorkloadRef, Status> {
    check_namespace("namespace", namespace)
        .and_then(|()| v1::WorkloadRef::read("workload", workload))
        .map_err(invalid_field)
}

#[tonic::async_trait]
impl ExecutorService for Api {
    type FollowLogStream = BoxStream<'static, Result<v1::FollowLogResponse, Status>>;
    type WatchWorkloadsStream = BoxStream<'static, Result<v1::WatchWorkloadsResponse, Status>>;

    async fn watch_workloads(&self, request: Request<v1::WatchWorkloadsRequest>) -> Reply<Self::WatchWorkloadsStream> {
        // Half a snapshot would show workloads without their pods, or leave some out as if deleted.
        if !self.cluster.has_news() {
            return Err(Error::StillListing.into());
        }
        let cluster = self.cluster.clone();
        let (subscription, is_complete) = (cluster.feed.subscribe(|_| true), *cluster.readiness().borrow());
        let (executor, by_namespace, mut told) = (self.id, request.get_ref().by_namespace, BTreeMap::new());
        let stream = subscription.into_stream(self.stopping.clone(), Seen::size, move |batch| {
            let (errors, hold_installed) = (cluster.read_errors(), cluster.is_hold_installed());
            // An outage is not over for the caller until it has been sent all that changed in it.
            if batch.sequence != 0 {
                told.clear();
            }
            told.extend(errors);
            let mut unreadable_namespaces = told.clone();
            let read_error =
                if by_namespace { unreadable_namespaces.remove("") } else { told.values().next().cloned() };
            v1::WatchWorkloadsResponse {
                synced: batch.synced && is_complete,
                read_error: read_error.unwrap_or_default(),
                unreadable_namespaces,
                hold_installed,
                executor,
                ..Seen::message(batch)
            }
        });
        // A stream that began during a failure ends with it, and the caller then gets a true snapshot.
        let mut ready = self.cluster.readiness();
        let outdated = async move { drop(ready.wait_for(|is_ready| *is_ready != is_complete).await) };
        Ok(Response::new(stream.take_until(outdated).boxed()))
    }

    async fn get_template(&self, request: Request<v1::GetTemplateRequest>) -> Reply<v1::GetTemplateResponse> {
        let request = request.into_inner();
        let (namespace, wanted) = (&request.namespace, request.revision.map(Into::into));
        let reference = &reference(namespace, request.workload)?;
        let workload = Workload { cluster: &self.cluster, namespace, reference };
        let version = match workload.read().await {
            Ok(object) if reference.kind.owns_pods() => pod_set::read_template(workload, &object, wanted).await?,
            Ok(object) => {
                deployment::read_template(&self.cluster, &Key::new(namespace, &reference.name), &object, wanted).await?
            }
            Err(error) if error.is_not_found() => None,
            Err(error) => return Err(error.into()),
        };
        Ok(Response::new(v1::GetTemplateResponse {
            version: version.as_ref().map(Into::into),
            sequence: self.cluster.feed.flush(),
        }))
    }

    async fn step(&self, request: Request<v1::StepRequest>) -> Reply<v1::StepResponse> {
        let request = request.into_inner();
        self.lease.check(&request.leader).await?;
        let wire = request.goal.unwrap_or_default();
        let namespace = wire.namespace.clone();
        check_namespace("goal.namespace", &namespace).map_err(invalid_field)?;
        let goal = Goal::try_from(wire).map_err(invalid_field)?;
        if ![0, self.id].contains(&request.executor) {
            return Err(Status::unavailable("the goal was decided from another executor's stream"));
        }
        self.cluster.check_readable(&namespace)?;
        for workload in request.reread {
            self.cluster.reread(&namespace, &reference(&namespace, Some(workload))?).await?;
        }
        let (result, sequence) = match step(&self.cluster, &namespace, &goal).await? {
            Next::Write(()) => (v1::StepResult::Wrote, self.cluster.feed.flush()),
            Next::Wait => (v1::StepResult::Waiting, self.cluster.feed.last_urgent()),
            Next::Arrived => (v1::StepResult::Arrived, self.cluster.feed.last_urgent()),
        };
        Ok(Response::new(v1::StepResponse { result: result.into(), sequence }))
    }

    async fn perform(&self, request: Request<v1::PerformRequest>) -> Reply<v1::PerformResponse> {
        let v1::PerformRequest { leader, namespace, task } = request.into_inner();
        self.lease.check(&leader).await?;
        check_namespace("namespace", &namespace).map_err(invalid_field)?;
        let task = task.unwrap_or_default().try_into().map_err(invalid_field)?;
        let reply = checks::perform(&self.cluster, &self.outbound, &namespace, task).await?;
        Ok(Response::new(v1::PerformResponse { result: Some(reply.into()), sequence: self.cluster.feed.flush() }))
    }

    async fn examine(&self, request: Request<v1::ExamineRequest>) -> Reply<v1::ExamineResponse> {
        let v1::ExamineRequest { namespace, plan: name, spec, policies } = request.into_inner();
        check_namespace("namespace", &namespace).map_err(invalid_field)?;
        self.cluster.check_readable(&namespace)?;
        let plan = spec
            .is_some()
            .then(|| v1::Resolution { spec, policies }.read())
            .transpose()
            .map_err(|found| invalid(&found))?;
        // A pair needs no hold.
        let mut findings = match plan.as_ref().and_then(Plan::pair) {
            Some(_) => Vec::new(),
            None => Vec::from_iter(examine::hold(&self.cluster, &namespace).await),
        };
        let examination = match plan {
            Some(plan) => examine::plan(&self.cluster, &self.outbound, &namespace, &name, &plan).await?,
            None => examine::Examination::default(),
        };
        findings.extend(examination.findings);
        Ok(Response::new(v1::ExamineResponse {
            findings: findings.into_iter().map(Into::into).collect(),
            readings: examination.readings.into_iter().map(Into::into).collect(),
        }))
    }

    async fn follow_log(&self, request: Request<v1::FollowLogRequest>) -> Reply<Self::FollowLogStream> {
        let v1::FollowLogRequest { namespace, pod } = request.into_inner();
        let chunks = checks::follow_log(&self.cluster, &namespace, &pod.unwrap_or_default().into()).await?;
        let messages = chunks.map_ok(|data| v1::FollowLogResponse { data }).map_err(Status::from);
        Ok(Response::new(messages.take_until(self.stopping.clone().cancelled_owned()).boxed()))
    }

    async fn set_images(&self, request: Request<v1::SetImagesRequest>) -> Reply<v1::SetImagesResponse> {
        let request = request.into_inner();
        self.lease.check(&request.leader).await?;
        let reference = &reference(&request.namespace, request.workload)?;
        let revision = Workload { cluster: &self.cluster, namespace: &request.namespace, reference }
            .set_images(&request.images, &request.user)
            .await?;
        Ok(Response::new(v1::SetImagesResponse {
            revision: Some((&revision).into()),
            sequence: self.cluster.feed.flush(),
        }))
    }

    async fn mark_for_restart(&self, request: Request<v1::MarkForRestartRequest>) -> Reply<v1::MarkForRestartResponse> {
        let v1::MarkForRestartRequest { leader, namespace, workload, revision, user } = request.into_inner();
        self.lease.check(&leader).await?;
        let reference = &reference(&namespace, workload)?;
        let revision = revision.unwrap_or_default().into();
        Workload { cluster: &self.cluster, namespace: &namespace, reference }
            .mark_for_restart(&revision, &user)
            .await?;
        Ok(Response::new(v1::MarkForRestartResponse { sequence: self.cluster.feed.flush() }))
    }

    async fn mark_for_reaping(&self, request: Request<v1::MarkForReapingRequest>) -> Reply<v1::MarkForReapingResponse> {
        let request = request.into_inner();
        self.lease.check(&request.leader).await?;
        let plan = plan_key(&request.namespace, &request.plan)?;
        for workload in request.workloads {
            let reference = &reference(&plan.namespace, Some(workload))?;
            reap::mark(Workload { cluster: &self.cluster, namespace: &plan.namespace, reference }, &plan.name).await?;
        }
        Ok(Response::new(v1::MarkForReapingResponse {}))
    }

    async fn reap(&self, request: Request<v1::ReapRequest>) -> Reply<v1::ReapResponse> {
        let request = request.into_inner();
        self.lease.check(&request.leader).await?;
        let plan = plan_key(&request.namespace, &request.plan)?;
        self.cluster.check_readable(&plan.namespace)?;
        let duration = |field: &str, value: Option<_>| {
            value.map(|value| from_duration(field, value)).transpose().map_err(invalid_field)
        };
        let timeout = duration("timeout", request.timeout)?.unwrap_or(Duration::ZERO);
        let reaped = reap::reap(&self.cluster, &plan, timeout, duration("grace_period", request.grace_period)?).await?;
        Ok(Response::new(v1::ReapResponse { workloads: reaped.iter().map(Into::into).collect() }))
    }
}

#[cfg(test)]
mod tests {
    use tranche_core::drivers::reap::Awaited;

    use super::*;

    fn refusal(code: u16) -> Error {
        kube::Error::Api(kube::core::Status::failure("no", "").with_code(code).boxed()).into()
    }

    #[test]
    fn an_error_keeps_the_code_of_its_first_cause() {
        let late = || Error::TimedOut(Awaited::PodsGone).context("DaemonSet/logs".to_owned());
        for (error, code, message) in [
            (refusal(409).context("cannot wake it".to_owned()), Code::Aborted, "cannot wake it: no"),
            (refusal(429), Code::Unavailable, "no"),
            (
                Error::collect([late(), refusal(403)]).unwrap_err(),
                Code::DeadlineExceeded,
                "DaemonSet/logs: timed out waiting for its pods to go; no",
            ),
        ] {
            let status = Status::from(error);
            assert_eq!((status.code(), status.message()), (code, message));
        }
    }
}
