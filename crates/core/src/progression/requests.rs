//! The commands that start a rollout or end a plan, checked against the situation.

use super::{
    Context, Situation, Start, decide,
    in_place::{self, backup},
    pair,
};
use crate::{
    rollout::{Cause, Keep, Outcome, Phase, Refusal, Rollout},
    waiting::Waiting,
    workload::{Observation, WorkloadRef},
};

impl From<Waiting> for Refusal {
    fn from(waiting: Waiting) -> Self {
        Self::NotNow(waiting.to_string())
    }
}

/// The plan to go by, and its workload.
fn subject<'a>(situation: &'a Situation<'a>) -> Result<(Context<'a>, &'a Observation), Refusal> {
    let stored = situation.stored.ok_or_else(|| Refusal::NotNow("the plan has been deleted".to_owned()))?;
    let plan = stored.plan.map_err(|fault| Waiting::InvalidPlan(fault.to_owned()))?;
    let seen = situation.observation(&plan.workload()).ok_or_else(|| Waiting::WorkloadMissing(plan.workload()))?;
    Ok((Context::new(situation, plan, false), seen))
}

/// Whether `newest` ended without success, and put the stable template back in place of its own.
fn is_restored(seen: &Observation, newest: &Rollout, stable: &Rollout) -> bool {
    let is_by_it = seen.restored_by.as_ref() == Some(&newest.id.uid) && seen.template.is(stable.revision());
    is_by_it && newest.progress.is_finished() && !newest.has_succeeded()
}

/// A new rollout of the revision that `rollout`, the newest, failed on or left. After a restore there may be none.
pub fn retry(situation: &Situation, rollout: Option<&Rollout>) -> Result<Start, Refusal> {
    let history = situation.history;
    if let Some((rollout, newest)) = rollout.zip(history.newest()).filter(|(it, newest)| newest.number != it.number) {
        return Err(Refusal::NotNewest(rollout.id.name.clone(), newest.id.name.clone()));
    }
    let (context, seen) = subject(situation)?;
    if let Some(mismatch) = context.release_mismatch(seen) {
        return Err(mismatch.into());
    }
    if backup::awaits_choice(situation, seen) {
        return Ok(backup::go_on(context, seen));
    }
    let rollout = rollout.ok_or(Refusal::NothingToRetry)?;
    if let Some(stable) = history.stable(&seen.uid).filter(|stable| is_restored(seen, rollout, stable)) {
        return Ok(Start {
            revision: rollout.revision().clone(),
            template: Some(rollout.target.template.clone()),
            ..in_place::start(context, Cause::Retry, seen, stable)?
        });
    }
    if context.plan.pair().is_none() {
        history.barrier_of(seen).ok_or(Refusal::NothingToRetry)?;
        if history.stable(&seen.uid).is_none() {
            return Ok(context.start(Cause::Install, seen, seen.size));
        }
        let stable = history.stable(&seen.uid).filter(|stable| !stable.revision().is(&seen.template));
        return Ok(in_place::start(context, Cause::Retry, seen, stable.ok_or(Refusal::NothingToRetry)?)?);
    }
    let failed = pair::last_try(situation, seen)
        .filter(|last| last.progress.reason.is_some_and(|it| it.condemns() || it == Outcome::Tested));
    let progress = &failed.ok_or(Refusal::NothingToRetry)?.progress;
    if !rollout.progress.settled || progress.prepared && progress.batches_reverted <= progress.batches_done {
        return Err(Refusal::NotTakenBack(rollout.id.name.clone()));
    }
    Ok(pair::start(context, Cause::Retry)?)
}

#[derive(Debug)]
pub enum Undo {
    /// The workload already has that template.
    Unchanged,
    Start(Box<Start>),
}

/// A rollback to rollout `number`, or else to the previous successful revision.
pub fn undo(situation: &Situation, number: Option<u32>) -> Result<Undo, Refusal> {
    let (context, seen) = subject(situation)?;
    if context.plan.pair().is_some() {
        return Err(Refusal::IsPair);
    }
    if backup::awaits_choice(situation, seen) && number.is_none() {
        return Ok(Undo::Start(Box::new(backup::go_back(context, seen)?)));
    }
    let stable = situation.history.stable(&seen.uid).ok_or(Refusal::NothingToUndo)?;
    // What is undone is the release that someone made, even if its template has been replaced.
    let restorer = situation.history.newest().filter(|newest| is_restored(seen, newest, stable));
    let current = restorer.map_or(&seen.template, Rollout::revision);
    let wanted = situation.history.undo_target(&seen.uid, current, number)?;
    if wanted.revision().is(current) {
        return Ok(Undo::Unchanged);
    }
    let start = Start {
        revision: wanted.revision().clone(),
        template: Some(wanted.target.template.clone()),
        replaces: Some(if wanted.revision().is(&seen.template) { current } else { &seen.template }.clone()),
        ..context.start(Cause::Undo, seen, seen.size)
    };
    Ok(Undo::Start(Box::new(start)))
}

/// The version to record for a plan's deletion. Without a choice, there must be only one.
pub fn check_keep(situation: &Situation, keep: Option<Keep>) -> Result<Option<Keep>, Refusal> {
    if let Some((_, seen)) = subject(situation).ok().filter(|(_, seen)| backup::awaits_choice(situation, seen)) {
        return Err(backup::reason(situation, seen).into());
    }
    let Some(newest) = situation.history.newest() else { return Ok(None) };
    let progress = &newest.progress;
    let is_between = if newest.plan.pair().is_some() {
        if keep == Some(Keep::New) && progress.phase == Phase::Failed {
            return Err(Refusal::NotNow(format!(
                "{} failed; `tranche retry` it first, or keep the stable version",
                newest.id.name
            )));
        }
        progress.prepared && progress.phase != Phase::Complete && progress.batches_reverted <= progress.batches_done
    } else {
        let seen = situation.observation(&newest.plan.workload());
        let stable = seen.and_then(|seen| situation.history.stable(&seen.uid));
        seen.is_some_and(|seen| stable.map_or(newest.cause == Cause::Install, |it| !seen.template.is(it.revision())))
    };
    if is_between && keep.is_none() { Err(Refusal::KeepWhich) } else { Ok(keep) }
}

/// The workload whose images `start` may change.
pub fn check_start(situation: &Situation) -> Result<WorkloadRef, Refusal> {
    let (context, seen) = subject(situation)?;
    let is_held = context.plan.pair().is_some()
        || seen.plan.as_deref() == Some(situation.name)
            && situation.history.newest().is_some_and(|newest| newest.target.uid == seen.uid);
    let has_hold = context.plan.pair().is_some() || situation.hold_installed;
    // Otherwise the new images would go out with no batches at all.
    if !is_held || !has_hold || situation.rival.is_some() {
        return Err(decide(situation).waiting.unwrap_or(Waiting::HoldMissing).into());
    }
    if context.plan.pair().is_some() && !seen.paused && seen.size > 0 {
        let done = pair::last_try(situation, seen).filter(|last| last.progress.phase == Phase::Complete);
        return Err(Refusal::NotNow(match done {
            Some(done) => format!("{} has already rolled this pair out", done.id.name),
            None => {
                format!("{} is neither paused nor empty, so new images would go out with no batches", seen.workload)
            }
        }));
    }
    Ok(seen.workload.clone())
}
