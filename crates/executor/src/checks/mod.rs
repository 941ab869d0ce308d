//! Does what checks ask for.

mod logs;
mod pods;

use std::sync::Arc;

use tranche_core::checks::{Inquiry, Release, Reply, Task};
use tranche_runtime::{Outbound, OutboundError};

pub(crate) use self::{logs::follow_log, pods::Pods};
use crate::{
    cluster::Cluster,
    error::{Error, Result},
};

pub(crate) async fn perform(cluster: &Arc<Cluster>, outbound: &Outbound, namespace: &str, task: Task) -> Result<Reply> {
    let pods = Pods::new(cluster, namespace);
    let answer = match task {
        Task::CreatePod(manifest) => return pods.create(manifest).await,
        Task::StartPod(pod) => return pods.start(&pod).await,
        Task::FindPod(pod) => return pods.find(&pod).await,
        Task::DeletePod(pod) => {
            // The caller hangs up once it sees the pod marked, and the API server would then leave it half deleted.
            let (cluster, namespace) = (cluster.clone(), namespace.to_owned());
            let deletion = tokio::spawn(async move { Pods::new(&cluster, &namespace).delete(&pod, None).await });
            return deletion.await.map_err(Error::TaskDied)?;
        }
        Task::AdoptPod { pod, rollout } => return pods.adopt(&pod, &rollout).await,
        Task::ReadLogTail(pod) => return Ok(logs::tail(cluster, namespace, &pod).await),
        Task::ReadCrashLog(pod) => return logs::crash(cluster, namespace, &pod).await,
        Task::Post { request, idempotency_key, body } => {
            let post = async {
                let exchange = outbound.prepare(namespace, &request).await?;
                let answer = exchange.post_json(body, &idempotency_key).await?;
                Ok(Reply::Status(answer.status(), answer.text(&exchange).await))
            };
            post.await
        }
        Task::Query { request, query } => outbound.measure(namespace, &request, &query).await.map(Reply::from),
        Task::Inquire(inquiry) => inquire(outbound, namespace, &inquiry).await,
    };
    Ok(answer.unwrap_or_else(|error| match error {
        OutboundError::Refused(cause) => Reply::Refused(cause),
        OutboundError::Throttled(cause, wait) => Reply::Throttled { cause, wait },
        OutboundError::Unanswered(cause) | OutboundError::SecretMissing(cause) => Reply::Unanswered(cause),
    }))
}

async fn inquire(outbound: &Outbound, namespace: &str, inquiry: &Inquiry) -> Result<Reply, OutboundError> {
    let server = inquiry.server.as_ref().ok_or_else(|| OutboundError::Refused("it names no server".to_owned()))?;
    let rollouts = outbound.list_rollouts(namespace, server, inquiry).await?;
    Ok(inquiry.answer(&Vec::from_iter(rollouts.iter().map(Release::from))))
}
