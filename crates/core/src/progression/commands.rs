//! The commands that start a rollout or end a plan, checked against the situation.

use super::{Context, Entrant, Situation, Start, admit::admit, config, decide, in_place::backup, pair, retain};
use crate::{
    members::Members,
    plan::{Pair, Plan, Strategy},
    rollout::{Cause, Entry, Keep, Outcome, Phase, Refusal, Rollout, Stage},
    waiting::Waiting,
    workload::{Hold, Observation, Revision, WorkloadRef},
};

impl From<Waiting> for Refusal {
    fn from(waiting: Waiting) -> Self {
        Self::NotNow(waiting.to_string())
    }
}

/// The plan to go by, and its members.
fn subject<'a>(situation: &'a Situation<'a>) -> Result<(Context<'a>, Members<&'a Observation>), Refusal> {
    let stored = situation.stored.ok_or_else(|| Refusal::NotNow("the plan has been deleted".to_owned()))?;
    // A rollout without that workload would end the record of it.
    if let Some(retention) = retain::retention(situation) {
        return Err(retention.waiting.into());
    }
    let context = Context::new(situation, stored.plan.map_err(|fault| Waiting::InvalidPlan(fault.to_owned()))?, false);
    Ok((context, context.members()?))
}

/// The newest rollout, if it ended without success and put the stable template back in place of its own.
fn restorer<'a>(situation: &Situation<'a>, seen: &Observation) -> Option<Entry<'a>> {
    let (newest, stable) =
        (situation.history.newest()?.entry_for(&seen.workload)?, situation.history.stable(&seen.uid)?);
    let is_by_it = seen.restored_by.as_ref() == Some(&newest.id.uid) && seen.template.is(stable.revision());
    (is_by_it && newest.progress.is_finished() && !newest.has_succeeded()).then_some(newest)
}

/// A new rollout of the revision that `rollout`, the newest, failed on or left. After a restore there may be none.
pub fn retry(situation: &Situation, rollout: Option<&Rollout>) -> Result<Start, Refusal> {
    let history = situation.history;
    if let Some((rollout, newest)) = rollout.zip(history.newest()).filter(|(it, newest)| newest.number != it.number) {
        return Err(Refusal::NotNewest(rollout.id.name.clone(), newest.id.name.clone()));
    }
    let (context, members) = subject(situation)?;
    if let Some(mismatch) = members.iter().find_map(|seen| context.token_mismatch(seen)) {
        return Err(mismatch.into());
    }
    match (rollout, &context.plan.strategy) {
        _ if members.iter().any(|seen| backup::awaits_choice(situation, seen)) => Ok(backup::go_on(context)?),
        (None, _) => Err(Refusal::NothingToRetry),
        (Some(rollout), _) if rollout.stage() == Stage::Walking => Err(Refusal::UnderWay(rollout.id.name.clone())),
        (Some(rollout), Strategy::Pair(pair)) => retry_pair(context, pair, members.lead(), rollout),
        (Some(_), Strategy::Inherited | Strategy::Rolling { .. } | Strategy::Recreate | Strategy::BlueGreen) => {
            let entrants: Vec<Entrant> = members.iter().filter_map(|seen| second_try(situation, seen)).collect();
            entrants.first().ok_or(Refusal::NothingToRetry)?;
            check_recorded(situation, &members)?;
            Ok(admit(context, Cause::Retry, &entrants)?)
        }
    }
}

/// A member that has just joined, or been made again, has first to be recorded as it is.
fn check_recorded(situation: &Situation, members: &Members<&Observation>) -> Result<(), Refusal> {
    let unknown = members.iter().find(|seen| situation.history.newest().is_some_and(|newest| !newest.is_of(&seen.uid)));
    unknown.map_or(Ok(()), |seen| {
        Err(Refusal::NotNow(format!("{} is not on record yet; `tranche status` says why", seen.workload)))
    })
}

/// The version of a member that has failed or been undone, if it has one.
fn second_try(situation: &Situation, seen: &Observation) -> Option<Entrant> {
    let (history, own) = (situation.history, Entrant::of(seen));
    match (history.stable(&seen.uid), restorer(situation, seen)) {
        (Some(stable), Some(failed)) => Some(Entrant { version: failed.version(), ..own }.replacing(stable.revision())),
        _ if history.barrier_of(seen).is_none() => None,
        (None, _) => Some(own),
        (Some(stable), None) => (!stable.revision().is(&seen.template)).then(|| own.replacing(stable.revision())),
    }
}

fn retry_pair(context: Context, pair: &Pair, target: &Observation, newest: &Rollout) -> Result<Start, Refusal> {
    let failed =
        pair::last_try(context.situation, target).filter(|it| it.progress.outcome().is_some_and(Outcome::bars));
    if failed.ok_or(Refusal::NothingToRetry)?.progress.has_moved_pair() || !newest.progress.is_settled() {
        return Err(Refusal::NotTakenBack(newest.id.name.clone()));
    }
    Ok(pair::start(context, pair, Cause::Retry)?)
}

#[derive(Debug)]
pub enum Undo {
    /// The workload already has that template.
    Unchanged,
    Start(Box<Start>),
}

/// A rollback to rollout `number`, or else to the previous successful revision.
pub fn undo<'a>(situation: &'a Situation<'a>, number: Option<u32>) -> Result<Undo, Refusal> {
    let (context, members) = subject(situation)?;
    if context.plan.pair().is_some() {
        return Err(Refusal::IsPair);
    }
    if members.iter().any(|seen| backup::awaits_choice(situation, seen)) && number.is_none() {
        return Ok(Undo::Start(Box::new(backup::go_back(context)?)));
    }
    // What is undone is the release that someone made, even if its template has been replaced.
    let released = |seen: &'a Observation| restorer(situation, seen).map_or(&seen.template, Entry::revision);
    let known = || members.iter().filter_map(|seen| Some((*seen, situation.history.stable(&seen.uid)?)));
    known().next().ok_or(Refusal::NothingToUndo)?;
    check_recorded(situation, &members)?;
    let current = Vec::from_iter(known().map(|(seen, _)| (seen.uid.as_str(), released(seen))));
    let wanted = situation.history.undo_target(&current, number)?;
    // A member that has joined since stays on its stable version.
    let each = || known().map(|(seen, stable)| (seen, stable, wanted.entry_for(&seen.workload).unwrap_or(stable)));
    if each().all(|(seen, _, wanted)| wanted.revision().is(released(seen))) {
        return Ok(Undo::Unchanged);
    }
    let entrant = |(seen, stable, wanted): (&'a Observation, Entry<'a>, Entry)| {
        let candidates = [&seen.template, released(seen), stable.revision()];
        let left = candidates.into_iter().find(|left| !wanted.revision().is(left))?;
        Some(Entrant { version: wanted.version(), ..Entrant::of(seen) }.replacing(left))
    };
    Ok(Undo::Start(Box::new(admit(context, Cause::Undo, &Vec::from_iter(each().filter_map(entrant)))?)))
}

/// The version to record for a plan's deletion. Without a choice, there must be only one.
pub fn check_keep(situation: &Situation, keep: Option<Keep>) -> Result<Option<Keep>, Refusal> {
    if let Ok((_, members)) = subject(situation)
        && let Some(seen) = members.iter().find(|seen| backup::awaits_choice(situation, seen))
    {
        return Err(backup::reason(situation, seen).into());
    }
    let Some(newest) = situation.history.newest() else { return Ok(None) };
    let progress = &newest.progress;
    let is_between = if newest.plan.pair().is_some() {
        if keep == Some(Keep::New) && progress.phase() == Phase::Failed {
            return Err(Refusal::NotNow(format!(
                "{} failed; `tranche retry` it first, or keep the stable version",
                newest.id.name
            )));
        }
        progress.has_moved_pair() && progress.phase() != Phase::Complete
    } else {
        newest.plan.workloads().filter_map(|member| situation.observation(member)).any(|seen| {
            let stable = situation.history.stable(&seen.uid);
            let is_first = situation.history.of(&seen.uid).next().is_some_and(Entry::installs);
            stable.map_or(is_first, |stable| !seen.template.is(stable.revision()) || config::needs_copies(seen, stable))
        })
    };
    if is_between && keep.is_none() { Err(Refusal::KeepWhich) } else { Ok(keep) }
}

/// The plan, if `start` may change its members' images.
pub fn check_start<'a>(situation: &'a Situation<'a>) -> Result<&'a Plan, Refusal> {
    let (context, members) = subject(situation)?;
    let is_managed = |seen: &&Observation| {
        seen.plan.as_deref() == Some(situation.name) && situation.history.newest().is_some_and(|it| it.is_of(&seen.uid))
    };
    let is_held = context.plan.pair().is_some() || situation.hold_installed && members.iter().all(is_managed);
    // Otherwise the new images would go out with no batches at all.
    if !is_held || situation.rival.is_some() {
        return Err(decide(situation).waiting.unwrap_or(Waiting::HoldMissing).into());
    }
    let seen = members.lead();
    if context.plan.pair().is_some() && !seen.paused && seen.size > 0 {
        let done = pair::last_try(situation, seen).filter(|last| last.progress.phase() == Phase::Complete);
        return Err(Refusal::NotNow(match done {
            Some(done) => format!("{} has already rolled this pair out", done.id.name),
            None => {
                format!("{} is neither paused nor empty, so new images would go out with no batches", seen.workload)
            }
        }));
    }
    Ok(context.plan)
}

/// The workloads that `restart` may mark, each with the template that it must still have. The mark must lead to a
/// restart of the stable version, and to nothing else.
pub fn check_restart(situation: &Situation) -> Result<Vec<(WorkloadRef, Revision)>, Refusal> {
    let (context, members) = subject(situation)?;
    if context.plan.pair().is_some() {
        return Err(Refusal::NotNow(
            "a pair has no pods of its own to restart; use `kubectl rollout restart`".to_owned(),
        ));
    }
    check_start(situation)?;
    match situation.history.newest().map(|newest| (newest.id.name.clone(), newest.stage())) {
        Some((name, Stage::Adopting | Stage::Walking | Stage::Cancelling)) => return Err(Refusal::UnderWay(name)),
        Some((name, Stage::Held)) => return Err(Refusal::NotTakenBack(name)),
        // A restart that is stuck may be started over.
        Some((name, Stage::RollingBack | Stage::Reverting))
            if situation.history.newest().is_some_and(|it| it.cause != Cause::Restart) =>
        {
            return Err(Refusal::NotNow(format!("the pods of rollout {name} are still going back; wait for that")));
        }
        _ if context.plan.is_paused => return Err(Refusal::PlanPaused),
        _ => {}
    }
    let check = |seen: &&Observation| {
        let is_paused = seen.hold == Some(Hold::User) || seen.hold.is_none() && seen.paused;
        let pause = is_paused.then(|| Waiting::WorkloadPaused(seen.workload.clone()));
        context.obstacle(seen).or(context.token_mismatch(seen)).or(pause).map_or(Ok(()), Err)?;
        let is_barred = || seen.hold.is_some() && situation.history.barrier_of(seen).is_some();
        match situation.history.stable(&seen.uid) {
            Some(stable) if seen.template.is(stable.revision()) || is_barred() => {
                Ok((seen.workload.clone(), seen.template.clone()))
            }
            Some(_) => Err(Refusal::NotNow(format!("{} has a template that is yet to be released", seen.workload))),
            None => Err(Refusal::NotNow(format!("no version of {} has succeeded yet", seen.workload))),
        }
    };
    members.iter().map(check).collect()
}
