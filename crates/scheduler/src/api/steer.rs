//! Pause, resume, approve, promote and abort. Each is stored before the call returns, and works with the executor down.

use tonic::Status;
use tranche_core::{
    fields::{Violation, check_text},
    rollout::{Command, Refusal},
};
use tranche_proto::{invalid_field, v1};
use tranche_runtime::{Caller, Key};

use super::{
    check_uid,
    session::{ATTEMPTS, MAX_TEXT, Session, refused},
};
use crate::{failure::Failure, leader::Scheduler};

fn check_given(field: &str, text: &str) -> Result<(), Status> {
    if text.trim().is_empty() {
        return Err(invalid_field(Violation::new(field, "is required")));
    }
    check_text(field, text, MAX_TEXT).map_err(invalid_field)
}

pub(super) async fn steer(
    scheduler: &Scheduler,
    caller: &Caller,
    key: &Key,
    uid: &str,
    command: Command,
    reason: &str,
) -> Result<v1::Rollout, Status> {
    let namespace = &key.namespace;
    match &command {
        Command::Approve(gate) => check_given("gate", gate)?,
        Command::Promote => check_given("reason", reason)?,
        _ => {}
    }
    let session = Session::open(scheduler, &key.sibling(&scheduler.rollout(key)?.plan_id.name)).await;
    let act = session.act(caller, reason).await?;
    let mut attempts = 1;
    loop {
        let (snapshot, rollout) = (session.snapshot(), scheduler.rollout(key)?);
        check_uid(&key.name, &rollout.id.uid, uid)?;
        let progress = rollout
            .steer(&command, act.clone(), snapshot.valid_plan().is_some_and(|plan| plan.is_paused))
            .map_err(refused)?;
        if progress == rollout.progress {
            return Ok(v1::Rollout::new(namespace, &rollout));
        }
        if let Some(newest) = snapshot.history().newest().filter(|newest| newest.number != rollout.number) {
            return Err(refused(Refusal::NotNewest(key.name.clone(), newest.id.name.clone())));
        }
        match scheduler.record(namespace, &rollout, &progress).await {
            Err(Failure::Conflict(_)) if attempts < ATTEMPTS => attempts += 1,
            result => {
                // Whoever asks for the status next should not be told to give this command again.
                let snapshot = session.snapshot();
                scheduler.report(&snapshot, &snapshot.decide());
                return Ok(v1::Rollout::new(namespace, &*result?));
            }
        }
    }
}
