//! Calls to the executor. Each returns only once our observations show what it did.

use std::{collections::BTreeMap, time::Duration};

use tokio::{sync::watch::Sender, time::timeout};
use tonic::{Response, Status, Streaming};
use tranche_core::{
    checks::{Reply, Task},
    goal::Goal,
    plan::Plan,
    workload::{ObjectId, Revision, Version, WorkloadRef},
};
use tranche_proto::{
    invalid_field, to_duration,
    v1::{self, executor_service_client::ExecutorServiceClient},
};
use tranche_runtime::{Connection, Key};

use crate::failure::Failure;

const CALL_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Executor {
    client: ExecutorServiceClient<Connection>,
    leader: String,
    /// How far the stream of observations has come. `None` while it is broken.
    sequence: Sender<Option<u64>>,
}

impl Executor {
    pub(crate) fn new(connection: Connection, leader: String) -> Self {
        Self { client: ExecutorServiceClient::new(connection), leader, sequence: Sender::new(None) }
    }

    pub(crate) async fn watch(&self) -> Result<Response<Streaming<v1::WatchWorkloadsResponse>>, Status> {
        self.client.clone().watch_workloads(v1::WatchWorkloadsRequest { by_namespace: true }).await
    }

    pub(crate) fn is_streaming(&self) -> bool {
        self.sequence.borrow().is_some()
    }

    pub(crate) fn note_sequence(&self, sequence: Option<u64>) {
        self.sequence.send_modify(|known| *known = sequence.map(|sequence| sequence.max(known.unwrap_or_default())));
    }

    /// Makes a call, and waits for the stream to reach the sequence in its reply.
    async fn call<T>(
        &self,
        call: impl Future<Output = Result<Response<T>, Status>>,
        sequence_of: fn(&T) -> u64,
    ) -> Result<T, Failure> {
        let caught_up = async {
            let reply = call.await?.into_inner();
            // With the stream broken nothing is decided until a fresh snapshot, which will include this.
            self.sequence
                .subscribe()
                .wait_for(|known| known.is_none_or(|known| known >= sequence_of(&reply)))
                .await
                .ok();
            Ok(reply)
        };
        timeout(CALL_TIMEOUT, caught_up)
            .await
            .map_err(|_| Failure::Unanswered(Status::unavailable("the executor did not answer in time")))?
    }

    /// `executor` is the one whose stream the goal was decided from. No other will take it.
    pub(crate) async fn step(&self, executor: u64, namespace: &str, goal: &Goal) -> Result<v1::StepResult, Failure> {
        let request = self.step_request(executor, v1::Goal::new(namespace, goal));
        Ok(self.call(self.client.clone().step(request), |reply| reply.sequence).await?.result())
    }

    /// Has `executor` read a plan's workloads afresh, in a step toward nothing.
    pub(crate) async fn reread(&self, executor: u64, plan: &Key, workloads: &[WorkloadRef]) -> Result<(), Failure> {
        let id = v1::ObjectId { name: plan.name.clone(), uid: String::new() };
        let nothing = v1::Goal { namespace: plan.namespace.clone(), plan: Some(id), ..v1::Goal::default() };
        let reread = workloads.iter().map(Into::into).collect();
        let request = v1::StepRequest { reread, ..self.step_request(executor, nothing) };
        self.call(self.client.clone().step(request), |reply| reply.sequence).await.map(drop)
    }

    fn step_request(&self, executor: u64, goal: v1::Goal) -> v1::StepRequest {
        v1::StepRequest { leader: self.leader.clone(), goal: Some(goal), reread: Vec::new(), executor }
    }

    pub(crate) async fn perform(&self, namespace: &str, task: &Task) -> Result<Reply, Failure> {
        let request = v1::PerformRequest {
            leader: self.leader.clone(),
            namespace: namespace.to_owned(),
            task: Some(task.into()),
        };
        let mut client = self.client.clone();
        // A question has a timeout of its own.
        let reply = if task.is_question() {
            client.perform(request).await?.into_inner()
        } else {
            self.call(client.perform(request), |reply| reply.sequence).await?
        };
        Ok(reply.result.unwrap_or_default().into())
    }

    /// Its trials have timeouts of their own.
    pub(crate) async fn examine(&self, key: &Key, plan: Option<&Plan>) -> Result<v1::ExamineResponse, Failure> {
        let spec = plan.map(|plan| plan.spec().into());
        let policies = plan.iter().flat_map(|plan| plan.policies.iter()).map(Into::into).collect();
        let request = v1::ExamineRequest { namespace: key.namespace.clone(), plan: key.name.clone(), spec, policies };
        Ok(self.client.clone().examine(request).await?.into_inner())
    }

    pub(crate) async fn follow_log(
        &self,
        namespace: &str,
        pod: &ObjectId,
    ) -> Result<Streaming<v1::FollowLogResponse>, Failure> {
        let request = v1::FollowLogRequest { namespace: namespace.to_owned(), pod: Some(pod.into()) };
        Ok(self.client.clone().follow_log(request).await?.into_inner())
    }

    /// Also brings the observation of the workload up to date with the API server.
    pub(crate) async fn template(
        &self,
        namespace: &str,
        workload: &WorkloadRef,
        revision: Option<&Revision>,
    ) -> Result<Option<Version>, Failure> {
        let request = v1::GetTemplateRequest {
            namespace: namespace.to_owned(),
            workload: Some(workload.into()),
            revision: revision.map(Into::into),
        };
        let reply = self.call(self.client.clone().get_template(request), |reply| reply.sequence).await?;
        reply.version.map(Version::try_from).transpose().map_err(|violation| Failure::Refused(invalid_field(violation)))
    }

    pub(crate) async fn set_images(
        &self,
        namespace: &str,
        workload: &WorkloadRef,
        images: BTreeMap<String, String>,
        user: &str,
    ) -> Result<Revision, Failure> {
        let request = v1::SetImagesRequest {
            leader: self.leader.clone(),
            namespace: namespace.to_owned(),
            workload: Some(workload.into()),
            images,
            user: user.to_owned(),
        };
        let reply = self.call(self.client.clone().set_images(request), |reply| reply.sequence).await?;
        Ok(reply.revision.unwrap_or_default().into())
    }

    pub(crate) async fn mark_for_restart(
        &self,
        namespace: &str,
        workload: &WorkloadRef,
        revision: &Revision,
        user: &str,
    ) -> Result<(), Failure> {
        let request = v1::MarkForRestartRequest {
            leader: self.leader.clone(),
            namespace: namespace.to_owned(),
            workload: Some(workload.into()),
            revision: Some(revision.into()),
            user: user.to_owned(),
        };
        self.call(self.client.clone().mark_for_restart(request), |reply| reply.sequence).await.map(drop)
    }

    pub(crate) async fn mark_for_reaping(&self, plan: &Key, workloads: &[WorkloadRef]) -> Result<(), Failure> {
        let request = v1::MarkForReapingRequest {
            leader: self.leader.clone(),
            namespace: plan.namespace.clone(),
            plan: plan.name.clone(),
            workloads: workloads.iter().map(Into::into).collect(),
        };
        self.call(self.client.clone().mark_for_reaping(request), |_| 0).await.map(drop)
    }

    pub(crate) async fn reap(
        &self,
        plan: &Key,
        timeout: Duration,
        grace: Option<Duration>,
    ) -> Result<Vec<v1::WorkloadRef>, Failure> {
        let request = v1::ReapRequest {
            leader: self.leader.clone(),
            namespace: plan.namespace.clone(),
            plan: plan.name.clone(),
            timeout: Some(to_duration(timeout)),
            grace_period: grace.map(to_duration),
        };
        Ok(self.client.clone().reap(request).await?.into_inner().workloads)
    }
}
