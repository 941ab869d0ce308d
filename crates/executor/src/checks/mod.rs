//! Does what checks ask for.

mod logs;
mod pods;

use std::sync::Arc;

use tranche_core::{
    checks::{Reply, Task},
    sources::Question,
};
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
        Task::ReadLogTail(pod) => return logs::tail(cluster, namespace, &pod).await,
        Task::Post { request, idempotency_key, body } => {
            let post = async { outbound.prepare(namespace, &request).await?.post_json(body, &idempotency_key).await };
            post.await.map(Reply::Status)
        }
        Task::Query { request, query } => {
            let ask = async {
                let exchange = outbound.prepare(namespace, &request).await?;
                let (status, body) = match query.provider().question() {
                    Question::Form { path, fields } => exchange.post_form(path, &fields).await?,
                };
                query.provider().read(status, &body).map_err(|cause| OutboundError::Unanswered(exchange.redact(&cause)))
            };
            ask.await.map(Reply::Sample)
        }
    };
    Ok(answer.unwrap_or_else(|error| match error {
        OutboundError::Refused(cause) => Reply::Refused(cause),
        OutboundError::Unanswered(cause) => Reply::Unanswered(cause),
    }))
}
