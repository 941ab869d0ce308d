//! A deployer's request to go further, and the wait until it has.

use std::sync::Arc;

use futures::{Stream, stream};
use tonic::Status;
use tranche_core::{
    fields::Amount,
    rollout::{Command, Rollout},
    workload::ObjectId,
};
use tranche_proto::{invalid_field, v1};
use tranche_runtime::{Caller, Key, Right};

use super::{follow::Changes, rollout_key, steer::steer};
use crate::leader::Scheduler;

pub(super) async fn deploy(
    scheduler: Arc<Scheduler>,
    caller: Caller,
    request: v1::DeployRolloutRequest,
) -> Result<impl Stream<Item = Result<v1::DeployRolloutResponse, Status>>, Status> {
    let key = rollout_key(&request.namespace, &request.rollout)?;
    let until = request.until.map_or(Ok(Amount::ALL), |until| until.read("until")).map_err(invalid_field)?;
    authorize(&scheduler, &caller, &key).await?;
    let asked = steer(&scheduler, &caller, &key, &request.rollout_uid, Command::Deploy(until), "").await?;
    let wanted = scheduler.rollout(&key)?.progress.asked.len();
    let changes = Changes::of(scheduler, key.sibling(&asked.plan));
    let id = ObjectId { name: asked.name, uid: asked.uid };
    Ok(stream::try_unfold((changes, id, false), move |(mut changes, id, is_over)| async move {
        if is_over {
            return Ok(None);
        }
        changes.next().await?;
        let rollout = changes.rollout(&id)?;
        let reached = rollout.has_paced(wanted);
        if !reached && rollout.progress.is_finished() {
            let cause = rollout.progress.message();
            return Err(Status::failed_precondition(format!("rollout {} has ended: {cause}", id.name)));
        }
        let rollout = Some(v1::Rollout::new(&changes.plan.namespace, &rollout));
        Ok(Some((v1::DeployRolloutResponse { rollout, waiting: changes.waiting(), reached }, (changes, id, reached))))
    }))
}

/// A deployer's own token is enough, for its own rollout.
async fn authorize(scheduler: &Scheduler, caller: &Caller, key: &Key) -> Result<(), Status> {
    let deployer = scheduler.rollout(key).ok().and_then(|rollout| rollout.progress.deployer.clone());
    match caller.pod().zip(deployer) {
        Some(((_, uid), run)) if run.uid.as_deref() == Some(uid) => Ok(()),
        // An external pod can call before it has been seen.
        Some(((name, _), run)) if run.name == name && run.uid.is_none() && !run.phase.is_finished() => {
            Err(Status::unavailable("the deployer's pod has not been recorded yet"))
        }
        _ => {
            caller
                .require(&Right::on_plan("deploy", &key.namespace, Rollout::plan_in(&key.name).unwrap_or_default()))
                .await
        }
    }
}
