//! The logs of the pods of gates and deployers, and of new pods that crash.

use std::{collections::VecDeque, time::Duration};

use futures::{AsyncBufReadExt, Stream, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, api::LogParams};
use tranche_core::{checks::Reply, workload::ObjectId};
use tranche_runtime::Key;

use crate::{
    cluster::{Cluster, crashed},
    error::{Error, Result},
};

const TAIL_LINES: i64 = 50;
const TAIL_BYTES: usize = 4096;
/// A pod is not removed until its tail is recorded, so a node that does not answer must not be waited for.
const TAIL_TIMEOUT: Duration = Duration::from_secs(10);

/// Only a rollout's pod can be read this way, whatever the caller names.
fn container_of(cluster: &Cluster, namespace: &str, pod: &ObjectId) -> Result<Option<String>> {
    let record = cluster.cache().check_pods.get(&Key::new(namespace, &pod.name)).cloned();
    let record = record.filter(|record| record.pod.id == *pod);
    Ok(Some(record.ok_or_else(|| Error::PodGone(pod.name.clone()))?.container.clone()))
}

async fn open(
    cluster: &Cluster,
    namespace: &str,
    pod: &str,
    params: LogParams,
) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
    let reader = Api::<Pod>::namespaced(cluster.client(), namespace).log_stream(pod, &params).await;
    Ok(stream::try_unfold(Box::pin(reader?), async |mut reader| {
        let chunk = reader.fill_buf().await.map_err(Error::LogBroken)?.to_vec();
        reader.consume_unpin(chunk.len());
        Ok((!chunk.is_empty()).then_some((chunk, reader)))
    }))
}

pub(crate) async fn follow_log(
    cluster: &Cluster,
    namespace: &str,
    pod: &ObjectId,
) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
    let container = container_of(cluster, namespace, pod)?;
    open(cluster, namespace, &pod.name, LogParams { container, follow: true, ..LogParams::default() }).await
}

pub(super) async fn tail(cluster: &Cluster, namespace: &str, pod: &ObjectId) -> Reply {
    let read = async {
        let container = container_of(cluster, namespace, pod)?;
        read_end(cluster, namespace, &pod.name, LogParams { container, ..LogParams::default() }).await
    };
    Reply::Log(read.await.unwrap_or_else(|error| format!("(the log could not be read: {error})\n")))
}

pub(super) async fn crash(cluster: &Cluster, namespace: &str, name: &str) -> Result<Reply> {
    let pod = cluster.pods(namespace).get_opt(name).await?;
    let Some((container, previous)) = pod.as_ref().and_then(crashed) else { return Ok(Reply::Missing) };
    let params = LogParams { container: Some(container.to_owned()), previous, ..LogParams::default() };
    // An empty one is asked for again.
    let log_tail = read_end(cluster, namespace, name, params).await.unwrap_or_default();
    Ok(Reply::Crash { container: container.to_owned(), log_tail })
}

async fn read_end(cluster: &Cluster, namespace: &str, pod: &str, params: LogParams) -> Result<String> {
    let read = async {
        let chunks = open(cluster, namespace, pod, LogParams { tail_lines: Some(TAIL_LINES), ..params });
        let keep_end = async |mut tail: VecDeque<u8>, chunk: Vec<u8>| {
            tail.extend(chunk);
            tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
            Ok(tail)
        };
        chunks.await?.try_fold(VecDeque::new(), keep_end).await
    };
    let tail = tokio::time::timeout(TAIL_TIMEOUT, read).await.unwrap_or(Err(Error::NodeSilent))?;
    // As JSON, a control character would take six bytes.
    Ok(String::from_utf8_lossy(&Vec::from(tail)).replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), ""))
}
