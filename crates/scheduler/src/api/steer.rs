//! Pause, resume, approve, promote and abort. Each is stored before the call returns, and works with the executor down.

use tonic::{Code, Status};
use tranche_core::rollout::{Command, Refusal, Rollout};
use tranche_proto::v1;
use tranche_runtime::{Caller, Key, Right};

use super::{
    check_uid,
    session::{ATTEMPTS, Session, check_given, refused},
};
use crate::{failure::Failure, leader::Scheduler, store::Snapshot};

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
        let command = cleared(scheduler, caller, &snapshot, &rollout, &command).await?;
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

/// The command as this caller may give it. RBAC has allowed its verb, and the rollout's gates and policies may ask more.
async fn cleared(
    scheduler: &Scheduler,
    caller: &Caller,
    snapshot: &Snapshot,
    rollout: &Rollout,
    command: &Command,
) -> Result<Command, Status> {
    match command {
        Command::Approve(gate) => {
            let (user, groups) = (scheduler.user(caller).await?, scheduler.groups(caller).await?);
            rollout.check_approver(gate, &user, &groups, &snapshot.situation().releasers(rollout)).map_err(refused)?;
        }
        Command::Promote if snapshot.rules.can_be_overridden(rollout) => {
            match caller.require(&Right::on_plan("override", &snapshot.key.namespace, &snapshot.key.name)).await {
                Ok(()) => return Ok(Command::Override),
                Err(refusal) if snapshot.decide().waiting.is_some_and(|waiting| waiting.is_enforced()) => {
                    return Err(refusal);
                }
                // It still skips the plan's own gates.
                Err(refusal) if refusal.code() == Code::PermissionDenied => {}
                Err(unanswered) => return Err(unanswered),
            }
        }
        _ => {}
    }
    Ok(command.clone())
}
