//! The log of a gate's or a deployer's pod.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use tonic::Status;
use tranche_core::{checks::PodPhase, workload::ObjectId};
use tranche_proto::v1;

use super::{check_uid, follow::Changes, rollout_key, session::refused};
use crate::leader::Scheduler;

type Log = BoxStream<'static, Result<v1::ReadLogResponse, Status>>;

/// Answers at once, though the pod may be yet to start.
pub(super) fn read(scheduler: Arc<Scheduler>, request: v1::ReadLogRequest) -> Result<Log, Status> {
    let key = rollout_key(&request.namespace, &request.rollout)?;
    let rollout = scheduler.rollout(&key)?;
    check_uid(&key.name, &rollout.id.uid, &request.rollout_uid)?;
    rollout.find_run(&request.gate).map_err(refused)?;
    let mut changes = Changes::of(scheduler.clone(), key.sibling(&rollout.plan_id.name));
    let log = async move {
        loop {
            changes.next().await?;
            let run = changes.rollout(&rollout.id)?.find_run(&request.gate).map_err(refused)?.clone();
            if let Some(tail) = run.log_tail {
                return Ok::<Log, Status>(stream::iter([Ok(v1::ReadLogResponse { data: tail.into() })]).boxed());
            }
            if let Some(uid) = run.uid.filter(|_| run.phase == PodPhase::Running) {
                let chunks = scheduler.executor.follow_log(&key.namespace, &ObjectId { name: run.name, uid }).await?;
                let chunks = chunks.map_ok(|chunk| v1::ReadLogResponse { data: chunk.data });
                return Ok(chunks.take_until(scheduler.stopping.clone().cancelled_owned()).boxed());
            }
        }
    };
    Ok(stream::once(log).try_flatten().boxed())
}
