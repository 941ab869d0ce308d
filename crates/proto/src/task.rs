//! What checks ask of the executor and what it sees of their pods, both ways.

use jiff::Timestamp;
use tranche_core::{
    checks::{CheckPod, Inquiry, PodPhase, Reply, Task},
    fields::Violation,
    requests::{Request, Url},
    sources::{Counts, Datadog, Json, Method, Prometheus, Query, Sides, Tally},
};

use crate::{
    from_duration, from_timestamp,
    metric::{read_auth, read_json},
    scalar::{non_empty, required},
    to_duration, to_timestamp,
    v1::{self, http_target::Address, source_query, task, task_result},
};

impl From<&Task> for v1::Task {
    fn from(task: &Task) -> Self {
        let kind = match task {
            Task::CreatePod(manifest) => task::Kind::CreatePod(manifest.to_string()),
            Task::StartPod(pod) => task::Kind::StartPod(pod.into()),
            Task::FindPod(pod) => task::Kind::FindPod(pod.into()),
            Task::DeletePod(pod) => task::Kind::DeletePod(pod.into()),
            Task::ReadLogTail(pod) => task::Kind::ReadLogTail(pod.into()),
            Task::ReadCrashLog(pod) => task::Kind::ReadCrashLog(pod.clone()),
            Task::AdoptPod { pod, rollout } => {
                task::Kind::AdoptPod(v1::AdoptPod { pod: Some(pod.into()), rollout: Some(rollout.into()) })
            }
            Task::Post { request, idempotency_key, body } => task::Kind::Post(v1::Post {
                target: Some(request.into()),
                idempotency_key: idempotency_key.clone(),
                body: body.clone(),
            }),
            Task::Query { request, query: Query::Prometheus(Prometheus(query)) } if request.auth.is_none() => {
                task::Kind::Query(v1::Query { target: Some(request.into()), query: query.clone() })
            }
            Task::Query { request, query } => task::Kind::QuerySource(v1::SourceQuery {
                target: Some(request.into()),
                auth: request.auth.as_deref().map(Into::into),
                kind: Some(query.into()),
            }),
            Task::Inquire(inquiry) => task::Kind::Inquire(v1::Inquiry {
                target: inquiry.server.as_ref().map(Into::into),
                token_from: inquiry.token.as_ref().map(Into::into),
                namespace: inquiry.namespace.clone(),
                plan: inquiry.plan.clone(),
                images: inquiry.images.iter().cloned().collect(),
            }),
        };
        Self { kind: Some(kind), for_policy: task.request().is_some_and(|request| request.is_for_policy) }
    }
}

impl TryFrom<v1::Task> for Task {
    type Error = Violation;

    fn try_from(task: v1::Task) -> Result<Self, Violation> {
        let read_request = |target| read_request(target, task.for_policy);
        Ok(match required("task", task.kind)? {
            task::Kind::CreatePod(json) => Self::CreatePod(
                serde_json::from_str(&json).map_err(|error| Violation::new("task.create_pod", error.to_string()))?,
            ),
            task::Kind::StartPod(pod) => Self::StartPod(pod.into()),
            task::Kind::FindPod(pod) => Self::FindPod(pod.into()),
            task::Kind::DeletePod(pod) => Self::DeletePod(pod.into()),
            task::Kind::ReadLogTail(pod) => Self::ReadLogTail(pod.into()),
            task::Kind::ReadCrashLog(pod) => Self::ReadCrashLog(pod),
            task::Kind::AdoptPod(v1::AdoptPod { pod, rollout }) => Self::AdoptPod {
                pod: required("task.adopt_pod.pod", pod)?.into(),
                rollout: required("task.adopt_pod.rollout", rollout)?.into(),
            },
            task::Kind::Post(v1::Post { target, idempotency_key, body }) => {
                Self::Post { request: read_request(target)?, idempotency_key, body }
            }
            task::Kind::Query(v1::Query { target, query }) => {
                Self::Query { request: read_request(target)?, query: Query::Prometheus(Prometheus(query)) }
            }
            task::Kind::QuerySource(v1::SourceQuery { target, auth, kind }) => Self::Query {
                request: Request { auth: auth.map(read_auth), ..read_request(target)? },
                query: read_query(required("task.query_source", kind)?)?,
            },
            task::Kind::Inquire(v1::Inquiry { target, token_from, namespace, plan, images }) => {
                let (server, token) = (Some(read_request(target)?), token_from.map(Into::into));
                Self::Inquire(Inquiry { namespace, plan, images: images.into_iter().collect(), server, token }.into())
            }
        })
    }
}

impl From<&Query> for source_query::Kind {
    fn from(query: &Query) -> Self {
        match query.clone() {
            Query::Prometheus(Prometheus(query)) => Self::Promql(query),
            Query::Counts(Counts { query, time, counts_good }) => {
                Self::Counts(v1::CountsQuery { query, time: Some(to_timestamp(time)), counts_good })
            }
            Query::Json(Json { method, body, path }) => Self::Json(v1::JsonSource {
                path,
                method: method.to_string(),
                body: body.unwrap_or_default(),
                ..Default::default()
            }),
            Query::Datadog(Datadog(body)) => Self::Datadog(body),
        }
    }
}

fn read_query(wire: source_query::Kind) -> Result<Query, Violation> {
    Ok(match wire {
        source_query::Kind::Promql(query) => Query::Prometheus(Prometheus(query)),
        source_query::Kind::Counts(v1::CountsQuery { query, time, counts_good }) => Query::Counts(Counts {
            query,
            time: from_timestamp(required("task.query_source.time", time)?),
            counts_good,
        }),
        source_query::Kind::Json(json) => {
            let spec = read_json("task.query_source.json", json)?;
            Query::Json(Json { method: spec.method.unwrap_or(Method::Get), body: spec.body, path: spec.path })
        }
        source_query::Kind::Datadog(body) => Query::Datadog(Datadog(body)),
    })
}

impl From<&Request> for v1::HttpTarget {
    fn from(request: &Request) -> Self {
        Self {
            address: Some(match &request.url {
                Url::Plain(url) => Address::Url(url.clone()),
                Url::Secret(secret) => Address::UrlFrom(secret.into()),
            }),
            headers: request.headers.iter().map(Into::into).collect(),
            ca_from: request.ca.as_ref().map(Into::into),
            timeout: Some(to_duration(request.timeout)),
        }
    }
}

fn read_request(target: Option<v1::HttpTarget>, is_for_policy: bool) -> Result<Request, Violation> {
    let target = required("task.target", target)?;
    Ok(Request {
        url: match required("task.target.address", target.address)? {
            Address::Url(url) => Url::Plain(url),
            Address::UrlFrom(secret) => Url::Secret(secret.into()),
        },
        headers: target.headers.into_iter().map(Into::into).collect(),
        is_for_policy,
        ca: target.ca_from.map(Into::into),
        auth: None,
        timeout: from_duration("task.target.timeout", required("task.target.timeout", target.timeout)?)?,
    })
}

impl From<Reply> for v1::TaskResult {
    fn from(reply: Reply) -> Self {
        let (mut answer, mut retry_after) = (String::new(), None);
        let kind = match reply {
            Reply::Done => task_result::Kind::Done(true),
            Reply::Missing => task_result::Kind::Missing(true),
            Reply::Taken => task_result::Kind::Taken(true),
            Reply::Log(tail) => task_result::Kind::Log(tail),
            Reply::Crash { container, log_tail } => {
                task_result::Kind::Crash(v1::Crash { container, log_tail, ..Default::default() })
            }
            Reply::Status(code, text) => {
                answer = text;
                task_result::Kind::Status(code.into())
            }
            Reply::Sample(value) => task_result::Kind::Sample(value),
            Reply::Counts(Sides { new, stable }) => task_result::Kind::Counts(v1::Counts {
                requests: new.requests,
                bad: new.bad,
                stable_requests: stable.requests,
                stable_bad: stable.bad,
            }),
            Reply::Throttled { cause, wait } => {
                retry_after = Some(to_duration(wait));
                task_result::Kind::Unanswered(cause)
            }
            Reply::Completed { rollout, time } => {
                task_result::Kind::Completed(v1::CompletedRelease { rollout, time: Some(to_timestamp(time)) })
            }
            Reply::Unanswered(cause) | Reply::Struggling { cause, .. } => task_result::Kind::Unanswered(cause),
            Reply::Refused(cause) => task_result::Kind::Refused(cause),
        };
        Self { kind: Some(kind), answer, retry_after }
    }
}

impl From<v1::TaskResult> for Reply {
    fn from(result: v1::TaskResult) -> Self {
        match result.kind {
            Some(task_result::Kind::Done(_)) => Self::Done,
            Some(task_result::Kind::Missing(_)) => Self::Missing,
            Some(task_result::Kind::Taken(_)) => Self::Taken,
            Some(task_result::Kind::Log(tail)) => Self::Log(tail),
            Some(task_result::Kind::Status(code)) => Self::Status(code.try_into().unwrap_or(u16::MAX), result.answer),
            Some(task_result::Kind::Crash(v1::Crash { container, log_tail, .. })) => {
                Self::Crash { container, log_tail }
            }
            Some(task_result::Kind::Sample(value)) => Self::Sample(value),
            Some(task_result::Kind::Completed(v1::CompletedRelease { rollout, time })) => {
                Self::Completed { rollout, time: time.map_or(Timestamp::MAX, from_timestamp) }
            }
            Some(task_result::Kind::Counts(v1::Counts { requests, bad, stable_requests, stable_bad })) => {
                let stable = Tally { requests: stable_requests, bad: stable_bad };
                Self::Counts(Sides { new: Tally { requests, bad }, stable })
            }
            Some(task_result::Kind::Unanswered(cause)) => match result.retry_after {
                Some(wait) => Self::Throttled { cause, wait: wait.try_into().unwrap_or_default() },
                None => Self::Unanswered(cause),
            },
            Some(task_result::Kind::Refused(cause)) => Self::Refused(cause),
            None => Self::Unanswered("the executor's answer is not one that this version knows".to_owned()),
        }
    }
}

impl From<PodPhase> for v1::PodPhase {
    fn from(phase: PodPhase) -> Self {
        match phase {
            PodPhase::Pending => Self::Pending,
            PodPhase::Running => Self::Running,
            PodPhase::Succeeded => Self::Succeeded,
            PodPhase::Failed => Self::Failed,
        }
    }
}

impl v1::CheckPod {
    pub fn new(namespace: &str, pod: &CheckPod) -> Self {
        Self {
            namespace: namespace.to_owned(),
            id: Some((&pod.id).into()),
            rollout: pod.rollout.clone(),
            rollout_uid: pod.rollout_uid.clone().unwrap_or_default(),
            labelled: pod.labelled,
            owners: pod.owners.clone(),
            gated: pod.gated,
            phase: v1::PodPhase::from(pod.phase).into(),
            deleting: pod.deleting,
            gone: pod.gone,
            alive: pod.alive,
            create_time: Some(to_timestamp(pod.created)),
            start_time: pod.started.map(to_timestamp),
            finish_time: pod.completed.map(to_timestamp),
            exit_code: pod.exit_code,
            trouble: pod.trouble.clone().unwrap_or_default(),
        }
    }
}

impl From<v1::CheckPod> for CheckPod {
    fn from(pod: v1::CheckPod) -> Self {
        Self {
            phase: match pod.phase() {
                v1::PodPhase::Pending | v1::PodPhase::Unspecified => PodPhase::Pending,
                v1::PodPhase::Running => PodPhase::Running,
                v1::PodPhase::Succeeded => PodPhase::Succeeded,
                v1::PodPhase::Failed => PodPhase::Failed,
            },
            id: pod.id.unwrap_or_default().into(),
            rollout: pod.rollout,
            rollout_uid: non_empty(pod.rollout_uid),
            labelled: pod.labelled,
            owners: pod.owners,
            gated: pod.gated,
            deleting: pod.deleting,
            gone: pod.gone,
            alive: pod.alive,
            created: pod.create_time.map(from_timestamp).unwrap_or_default(),
            started: pod.start_time.map(from_timestamp),
            completed: pod.finish_time.map(from_timestamp),
            exit_code: pod.exit_code,
            trouble: non_empty(pod.trouble),
        }
    }
}
