//! Letting go of a workload whose plan is gone.
//!
//! Rollouts have no owner reference to their plan. If they had, deleting the plan would hand
//! borrowed pods to the workload at once, and Kubernetes could spread an unapproved version.

use std::time::Duration;

use super::{Action, Context, Draft, Situation, config, end, in_place, pair};
use crate::{
    clock::later,
    goal::{Afterwards, HandBack, Intent},
    notice::{Notice, Topic},
    plan::Strategy,
    rollout::{Act, Command, Entry, Keep, Member, Outcome, Rollout},
    waiting::Waiting,
    workload::Observation,
};

/// How long rollouts that come from a backup wait for their plan to follow.
const TIME_TO_RESTORE: Duration = Duration::from_secs(3600);

pub(super) fn retire(situation: &Situation) -> Draft {
    let Some(newest) = situation.history.newest() else { return Draft::default() };
    let context = Context::new(situation, &newest.plan, false);
    let due = later(newest.created, TIME_TO_RESTORE);
    if situation.stored.is_none() && awaits_plan(situation, newest) && situation.now < due {
        return Draft { wake: Some(due), ..Draft::default() };
    }
    let draft = match newest.plan.strategy {
        Strategy::Pair(_) => retire_pair(context, newest),
        _ if !newest.progress.is_finished() => plan_deleted(context, newest),
        Strategy::Inherited | Strategy::Rolling { .. } | Strategy::Recreate | Strategy::BlueGreen => {
            newest.all_entries().map(|entry| let_go(context, entry)).fold(Draft::default(), Draft::and)
        }
    };
    let is_busy = draft.record.is_some() || draft.waiting.is_some();
    // The newest goes last, so that it is still there to go by after a crash.
    let names = situation.history.0.iter().map(|rollout| rollout.id.name.clone());
    Draft { then: (!is_busy).then(|| Action::Prune(names.collect())), ..draft }
}

/// Whether a rollout comes from a backup, and has not been seen beside its plan since.
fn awaits_plan(situation: &Situation, rollout: &Rollout) -> bool {
    let is_from_backup = |member: &Member| {
        let seen = situation.observation(&member.workload);
        seen.is_none_or(|seen| seen.uid != member.uid)
            && (rollout.may_be_restored() || seen.is_some_and(|seen| seen.from_backup))
    };
    rollout.progress.restored_at.is_none() && rollout.members.iter().all(is_from_backup)
}

/// For a plan that exists: takes off its newest rollout whatever expects it not to.
pub(super) fn call_off(situation: &Situation, plan_uid: &str) -> Option<Draft> {
    let newest = situation.history.newest()?;
    let is_reunited =
        || newest.plan_id.uid != plan_uid && newest.progress.is_finished() && awaits_plan(situation, newest);
    (newest.progress.commands.keep.is_some() || is_reunited()).then(|| {
        let mut progress = newest.progress.clone();
        // Either the deletion that a choice was recorded for did not happen, or a restored rollout's plan is back.
        if progress.commands.keep.take().is_none() {
            let time = *progress.restored_at.insert(situation.now.max(newest.created));
            progress.milestones.note(time, "RestoredFromBackup", "it was restored from a backup");
        }
        Draft::recording(newest, progress)
    })
}

fn plan_deleted(context: Context, newest: &Rollout) -> Draft {
    end(newest, context.situation.now, Outcome::PlanDeleted, "the plan was deleted, or now names another workload")
}

fn retire_pair(context: Context, newest: &Rollout) -> Draft {
    let progress = &newest.progress;
    let command = match progress.commands.keep {
        Some(Keep::Stable) => Some(Command::Abort),
        Some(Keep::New) if progress.commands.paused.is_some() => Some(Command::Resume),
        // Under an enforced policy, making the choice took the verb.
        Some(Keep::New)
            if progress.commands.overridden.is_none() && context.situation.rules.can_be_overridden(newest) =>
        {
            Some(Command::Override)
        }
        Some(Keep::New) => Some(Command::Promote),
        None if !progress.is_finished() => return plan_deleted(context, newest),
        None => None,
    };
    let act = Act {
        user: "tranche delete".to_owned(),
        time: context.situation.now,
        reason: Some("the plan is being deleted".to_owned()),
    };
    let steered = command.and_then(|command| newest.steer(&command, act, false).ok());
    let has_both = newest.plan.workloads().all(|member| context.situation.observation(member).is_some());
    match steered.filter(|steered| steered != progress) {
        Some(steered) => Draft::recording(newest, steered),
        None if progress.is_settled() => Draft::default(),
        None if !progress.is_finished() && !has_both => plan_deleted(context, newest),
        None => pair::carry_on(context, newest),
    }
}

/// Lets go of the members that the plan no longer names, once they are back on their stable versions.
pub(super) fn let_leavers_go(context: Context, newest: &Rollout) -> Draft {
    let leave = |entry: Entry| match context.situation.observation(&entry.member.workload) {
        Some(seen) if seen.plan.as_deref() == Some(context.situation.name) => {
            let draft = let_go(context, entry);
            draft.saying(Some(Waiting::Preparing("letting go of a workload that the plan no longer names")))
        }
        Some(seen) if seen.plan.is_some() => Draft::default(),
        _ => let_go(context, entry),
    };
    let leavers = newest.all_entries().filter(|entry| context.plan.part_of(&entry.member.workload).is_none());
    leavers.filter(|entry| !in_place::lingers(context, *entry)).map(leave).fold(Draft::default(), Draft::and)
}

/// What becomes of one member in place, once the newest rollout has ended.
fn let_go(context: Context, newest: Entry) -> Draft {
    let (situation, workload) = (context.situation, &newest.member.workload);
    let doing = |intent: Intent| Draft { goals: situation.goals([vec![intent.on(workload)]]), ..Draft::default() };
    let left_paused = |seen: &Observation| Notice::new(seen, Topic::LeftPaused);
    let seen = match situation.observation(workload) {
        Some(seen) if seen.uid == newest.member.uid => seen,
        Some(seen) if seen.from_backup => {
            let stable = in_place::backup::stable(situation, seen).map(|stable| stable.revision);
            let detach = Intent::Detach { stable, exclusive: newest.part.recreates() };
            return Draft { notices: vec![left_paused(seen)], ..doing(detach) };
        }
        _ => return doing(in_place::abandon(situation, newest)),
    };
    let stable = situation.history.stable(&seen.uid).unwrap_or(newest);
    // A first install that has not succeeded has nothing stable, and must not be let go ungated.
    let has_stable = !stable.is_unreleased() && (!stable.installs() || stable.has_succeeded());
    let is_stable = has_stable && seen.template.is(stable.revision());
    let exclusive = newest.part.recreates() || seen.recreates;
    let fallback = has_stable.then(|| stable.revision().clone());
    let keep = newest.progress.commands.keep;
    // Once our label is off, the template is its owner's again.
    match (seen.plan.as_deref() == Some(situation.name), keep) {
        (true, _) if let Some(draft) = config::put_back(situation, seen, keep) => draft,
        (true, Some(Keep::Stable)) if !is_stable && has_stable => {
            doing(Intent::Restore { from: seen.template.clone(), to: stable.version() })
        }
        (true, _) if is_stable && let Some(draft) = in_place::take_back_without_room(context, seen, newest, stable) => {
            draft
        }
        (true, _) if keep == Some(Keep::New) || is_stable && (keep.is_some() || !config::is_pinned(seen, stable)) => {
            let (version, afterwards) = (situation.history.template_of(seen), Afterwards::Leave { stable: fallback });
            let mut draft = doing(Intent::HandBack(HandBack { version, exclusive, afterwards }));
            // The version that was chosen runs on the originals from now on.
            let mut pointings = config::pointings(situation, seen).filter(|_| keep.is_some());
            pointings.iter_mut().flatten().filter(|it| seen.template.is(&it.revision)).for_each(|it| it.copies.clear());
            draft.goals.iter_mut().for_each(|goal| goal.pointings.clone_from(&pointings));
            draft
        }
        _ => {
            let is_left_paused = seen.paused
                && seen.plan.is_none()
                && (!is_stable && (!newest.has_succeeded() || !newest.moves()) || !seen.config().pointed.is_empty());
            let notices = Vec::from_iter(is_left_paused.then(|| left_paused(seen)));
            Draft { notices, ..doing(Intent::Detach { stable: fallback, exclusive }) }
        }
    }
}
