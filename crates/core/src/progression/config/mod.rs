//! ConfigMaps and Secrets that go out, and come back, with the pods. docs/configuration.md explains the method.

mod copies;
mod leaving;
mod marks;
mod records;
mod warnings;

use std::collections::BTreeSet;

pub use self::leaving::{is_shedding_copies, may_put_back};
pub(super) use self::{
    copies::{is_pinned, needs_copies, pointings},
    leaving::{clear_away, put_back},
    records::{lacks_baseline, records},
    warnings::warning,
};
use super::{Context, Draft, Situation};
use crate::{
    clock::later,
    goal::{Change, Chore},
    rollout::{Cause, Entry},
    waiting::Waiting,
    workload::{ConfigRef, Content, Needs, Observation},
};

const READING: Waiting = Waiting::Preparing("reading ConfigMaps and Secrets");

/// The versions whose pods must be able to start without passing a gate: the stable one, and that of a rollback.
fn fallbacks<'a>(situation: &Situation<'a>, seen: &Observation) -> impl Iterator<Item = Entry<'a>> + use<'a> {
    let newest = situation.history.of(&seen.uid).next();
    let rollback = newest.filter(|it| it.cause.is_rollback() && !it.progress.is_finished());
    rollback.into_iter().chain(situation.history.stable(&seen.uid))
}

fn needs_of(seen: &Observation, entry: Entry) -> Needs {
    if seen.template.is(entry.revision()) { seen.config().needs.clone() } else { entry.member.template.needs() }
}

/// Has the executor report on what the fallbacks need, and on no more than that and what the template does.
fn follow(situation: &Situation, seen: &Observation) -> Option<Change> {
    let config = seen.config();
    let needs = fallbacks(situation, seen).flat_map(|entry| needs_of(seen, entry).into_keys());
    let further: BTreeSet<ConfigRef> = needs.filter(|object| !config.needs.contains_key(object)).collect();
    (!config.further().eq(&further)).then(|| Chore::Follow(further).on(&seen.workload))
}

/// What the members' configuration needs whatever else happens, as a goal for each chore.
pub(super) fn upkeep(context: Context) -> Draft {
    let situation = context.situation;
    let managed = || context.members_seen().filter(|it| it.plan.as_deref() == Some(situation.name) && !it.deleting);
    // Marks come first, since they bring the hold, and the hold lets stable pods be pointed at copies.
    let marks = managed().filter_map(|seen| Some(Chore::Mark(marks::wanted(context, seen)?).on(&seen.workload)));
    let urgent = managed().flat_map(|seen| follow(situation, seen).into_iter().chain(copies::repoint(situation, seen)));
    let rest = managed().flat_map(|seen| copies::stock(context, seen));
    Draft { goals: situation.goals(marks.chain(urgent).chain(rest).map(|change| vec![change])), ..Draft::default() }
}

/// Has every goal see to it first that no stable pod starts on other data, unless the goal already says which do.
pub(super) fn with_pointings(situation: &Situation, mut draft: Draft) -> Draft {
    for goal in draft.goals.iter_mut().filter(|goal| goal.pointings.is_none()) {
        goal.pointings =
            goal.changes.first().and_then(|change| pointings(situation, situation.observation(&change.workload())?));
    }
    draft
}

/// Why a member's pods may not be moved at all: it is not yet known whether they would need copies.
pub(super) fn unknown(situation: &Situation, seen: &Observation) -> Option<Waiting> {
    let matters = seen.hold.is_some() || situation.is_in_flight();
    let mut records = fallbacks(situation, seen).filter(|_| matters).flat_map(|entry| &entry.member.config);
    records.any(|record| *seen.config().content(&record.object()) == Content::Unread).then_some(READING)
}

/// What a member's template refers to, of the kinds that the plan follows.
fn followed<'a>(
    context: Context,
    seen: &'a Observation,
) -> impl Iterator<Item = (&'a ConfigRef, &'a Content)> + use<'a> {
    let (choice, config) = (context.plan.config, seen.config());
    config.needs.keys().filter(move |object| choice.follows(object.kind)).map(|object| (object, config.content(object)))
}

/// What is wrong with a member's configuration, even at rest.
fn fault(context: Context, seen: &Observation) -> Option<Waiting> {
    followed(context, seen).find_map(|(object, content)| match content {
        Content::Unreadable(cause) => Some(Waiting::ReadFailed(cause.clone())),
        Content::Unwatched => Some(Waiting::VerifyFailed(format!(
            "`config.secrets` needs Tranche to watch {object}; set the chart's `config.secrets`, or serve with --watch-secrets"
        ))),
        Content::Unread | Content::Missing | Content::Present { .. } => None,
    })
}

fn unmarked(context: Context, seen: &Observation) -> Option<Waiting> {
    marks::wanted(context, seen).map(|_| Waiting::Preparing("noting a change of configuration"))
}

fn unread(context: Context, seen: &Observation) -> Option<Waiting> {
    followed(context, seen).any(|(_, content)| *content == Content::Unread).then_some(READING)
}

/// An object need have no release token, but one that has is waited for as a workload is.
fn token_mismatch(context: Context, seen: &Observation) -> Option<Waiting> {
    let wanted = context.plan.release_token.as_ref()?;
    followed(context, seen).find_map(|(object, content)| match content {
        Content::Present { release_token: Some(found), .. } if found != wanted => Some(Waiting::ReleaseMismatch {
            wanted: wanted.clone(),
            member: Some(object.to_string()),
            found: found.clone(),
        }),
        _ => None,
    })
}

/// Why a rollout may not go forward: its new pods might start with other data than it has recorded.
pub(super) fn unsettled(context: Context, seen: &Observation) -> Option<Waiting> {
    fault(context, seen).or_else(|| unread(context, seen)).or_else(|| unmarked(context, seen))
}

/// Why a rollout may not start.
pub(super) fn obstacle(context: Context, cause: Cause, seen: &Observation) -> Option<Waiting> {
    let missing = || {
        let is_lacking =
            |(object, content): &(&ConfigRef, &Content)| **content == Content::Missing && seen.config().needs[object];
        let is_going_out =
            context.situation.history.stable(&seen.uid).is_none_or(|it| !seen.template.is(it.revision()));
        let (object, _) = followed(context, seen).filter(|_| is_going_out).find(is_lacking)?;
        Some(Waiting::ConfigMissing { object: object.clone(), workload: seen.workload.clone() })
    };
    match cause {
        Cause::Undo => None,
        Cause::Adoption | Cause::Revert | Cause::Restart => unread(context, seen).or_else(|| unmarked(context, seen)),
        Cause::Update | Cause::Retry | Cause::Install => {
            unsettled(context, seen).or_else(|| token_mismatch(context, seen)).or_else(missing)
        }
    }
}

/// Why a plan that has nothing else to wait for is not ready.
pub(super) fn at_rest(context: Context) -> Draft {
    let (situation, plan) = (context.situation, context.plan);
    let of_member = |seen: &Observation| {
        fault(context, seen).or_else(|| unmarked(context, seen)).or_else(|| token_mismatch(context, seen))
    };
    // Whoever changed the token takes Ready for success, and the release may be a ConfigMap that is yet to be seen.
    let has_new_token = plan.config.is_on()
        && plan.release_token.is_some()
        && situation.history.newest().is_some_and(|newest| newest.plan.release_token != plan.release_token);
    let due = plan.gather.zip(situation.stillness.plan_edited).map(|(gather, edited)| later(edited, gather.get()));
    let wake = due.filter(|due| has_new_token && *due > situation.now);
    let waiting = context.members_seen().find_map(of_member).or(wake.and(plan.gather).map(Waiting::Gathering));
    Draft { waiting, wake, ..Draft::default() }
}
