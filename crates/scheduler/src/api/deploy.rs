//! A deployer's request to go further, and the wait until it has.

use std::sync::Arc;

use futures::{Stream, stream};
use tonic::Status;
use tranche_core::{plan::Amount, rollout::Command};
use tranche_proto::{invalid_field, v1};

use super::{follow::Changes, rollout_key, steer::steer};
use crate::scheduler::Scheduler;

pub(super) async fn deploy(
    scheduler: Arc<Scheduler>,
    request: v1::DeployRolloutRequest,
) -> Result<impl Stream<Item = Result<v1::DeployRolloutResponse, Status>>, Status> {
    let key = rollout_key(&request.namespace, &request.rollout)?;
    let until = request.until.map_or(Ok(Amount::ALL), |until| until.read("until")).map_err(invalid_field)?;
    let asked = steer(&scheduler, &key.namespace, &key.name, Command::Deploy(until), None).await?;
    let wanted = scheduler.rollout(&key)?.progress.asked.len();
    let changes = Changes::of(scheduler, key.sibling(&asked.plan));
    Ok(stream::try_unfold((changes, key, false), move |(mut changes, key, is_over)| async move {
        if is_over {
            return Ok(None);
        }
        changes.next().await?;
        let rollout = changes.scheduler.rollout(&key)?;
        let reached = rollout.has_paced(wanted);
        if !reached && rollout.progress.is_finished() {
            let cause = rollout.progress.message.as_deref().unwrap_or_default();
            return Err(Status::failed_precondition(format!("rollout {} has ended: {cause}", key.name)));
        }
        let rollout = Some(v1::Rollout::new(&key.namespace, &rollout));
        Ok(Some((v1::DeployRolloutResponse { rollout, waiting: changes.waiting(), reached }, (changes, key, reached))))
    }))
}
