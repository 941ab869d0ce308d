//! Releases in place: which of each member's revisions should be running, and what to do about it.

pub(super) mod backup;
mod batch;
mod forward;
mod group;
mod install;
mod member;
mod restart;
mod revert;
mod rollback;
mod stance;
mod standby;
mod steered;

pub(super) use self::revert::take_back_without_room;
use self::{
    group::Group,
    install::Newcomer,
    member::{InPlace, end_for},
};
use super::{Context, Draft, Entrant, Situation, config, end};
use crate::{
    goal::{Change, Intent},
    rollout::{Cause, Entry, Outcome, Rollout, Stage},
    waiting::Waiting,
    workload::{Observation, Revision, Version, WorkloadRef},
};

/// What was found of one member.
enum Finding<'a> {
    /// It needs this before the members can go on together.
    NotReady(Box<Draft>),
    /// It runs a version that is yet to be adopted.
    Unrecorded(Box<Entrant>),
    New(Newcomer<'a>),
    Managed(InPlace<'a>),
}

impl From<Draft> for Finding<'_> {
    fn from(draft: Draft) -> Self {
        Self::NotReady(draft.into())
    }
}

/// A plan's members, by what was found of them.
#[derive(Default)]
struct Findings<'a> {
    not_ready: Vec<Draft>,
    unrecorded: Vec<Entrant>,
    newcomers: Vec<Newcomer<'a>>,
    managed: Vec<InPlace<'a>>,
}

pub(super) fn decide(context: Context) -> Draft {
    let (situation, newest) = (context.situation, context.situation.history.newest());
    let leavers = newest.into_iter().flat_map(Rollout::entries).filter(|entry| lingers(context, *entry));
    let (mut found, mut clean_up) = (Findings::default(), Vec::new());
    for workload in context.plan.workloads().chain(leavers.map(|entry| &entry.member.workload)) {
        let mut changes = Vec::new();
        match examine(context, workload, &mut changes) {
            Finding::NotReady(draft) => found.not_ready.push(*draft),
            Finding::Unrecorded(entrant) => found.unrecorded.push(*entrant),
            Finding::New(newcomer) => found.newcomers.push(newcomer),
            Finding::Managed(member) => found.managed.push(member),
        }
        clean_up.push(changes);
    }
    let draft = match newest.filter(|newest| !newest.progress.is_finished() && found.unrecorded.is_empty()) {
        None => standby::stand_by(context, found),
        Some(_) if !found.not_ready.is_empty() => found.not_ready.into_iter().fold(Draft::default(), Draft::and),
        Some(rollout) => carry_on(context, rollout, found),
    };
    Draft { goals: situation.goals(clean_up), ..Draft::default() }.and(draft)
}

/// For a rollout that has not ended.
fn carry_on<'a>(context: Context<'a>, rollout: &'a Rollout, found: Findings<'a>) -> Draft {
    if rollout.stage() == Stage::Adopting {
        return end(rollout, context.situation.now, Outcome::Adopted, "");
    }
    let (members, idle): (Vec<_>, Vec<_>) = found.managed.into_iter().partition(|member| member.newest.moves());
    let (newcomers, left_out): (Vec<_>, Vec<_>) = found.newcomers.into_iter().partition(|it| it.is_in(rollout));
    let staying_down = context.situation.goals(left_out.iter().map(|newcomer| newcomer.run(0)));
    let aside =
        idle.into_iter().map(InPlace::stand_aside).fold(Draft { goals: staying_down, ..Draft::default() }, Draft::and);
    if aside.record.is_some() { aside } else { Group { context, rollout, members, newcomers }.decide().and(aside) }
}

/// Whether the plan no longer names a member, and that has pods to be taken back before it is let go.
pub(super) fn lingers(context: Context, newest: Entry) -> bool {
    let (situation, workload) = (context.situation, &newest.member.workload);
    let seen = situation.observation(workload).filter(|_| context.plan.part_of(workload).is_none());
    let seen = seen.filter(|seen| seen.hold.is_some() && seen.plan.as_deref() == Some(situation.name));
    seen.and_then(|seen| Some((seen, situation.history.stable(&seen.uid)?.revision())))
        .is_some_and(|(seen, stable)| !seen.template.is(stable) && seen.pods_besides(stable).desired > 0)
}

/// `clean_up` gets what must be done to it, whatever else is.
fn examine<'a>(context: Context<'a>, workload: &WorkloadRef, clean_up: &mut Vec<Change>) -> Finding<'a> {
    let situation = context.situation;
    let observation = situation.observation(workload);
    let listed = situation.history.newest().and_then(|it| it.all_entries().find(|it| it.member.workload == *workload));
    let newest = listed.filter(|entry| !entry.is_unreleased());

    if let Some(newest) = listed.filter(|newest| observation.is_none_or(|seen| seen.uid != newest.member.uid)) {
        if !newest.progress.is_finished() && !newest.is_unreleased() {
            return end_for(context, newest, Outcome::WorkloadDeleted, "the workload was deleted").into();
        }
        clean_up.push(abandon(situation, newest).on(workload));
    }
    let Some(seen) = observation else { return Draft::waiting(Waiting::WorkloadMissing(workload.clone())).into() };

    if !seen.deleting && !seen.selects_all && !seen.is_managed_by(situation.name) {
        let waiting = match &seen.plan {
            Some(other) if other != situation.name => Waiting::VerifyFailed(format!(
                "{workload} has the label tranche.dev/plan={other}, which names another plan"
            )),
            None if !situation.hold_installed => Waiting::HoldMissing,
            _ => {
                clean_up.push(Intent::Manage.on(workload));
                Waiting::Preparing(if seen.plan.is_none() { "labelling the workload" } else { "tidying the workload" })
            }
        };
        return Draft::waiting(waiting).into();
    }
    if let Some(waiting) = config::unknown(situation, seen) {
        return Draft::waiting(waiting).into();
    }
    // After a restore, an undo may be all that is on record.
    let undoing = newest.filter(|newest| newest.cause == Cause::Undo && !newest.progress.is_finished());
    let adopting = newest.filter(|newest| newest.stage() == Stage::Adopting);
    match newest.zip(adopting.or(situation.history.stable(&seen.uid)).or(undoing)) {
        Some((newest, stable)) => Finding::Managed(InPlace { context, seen, newest, stable }),
        None if seen.deleting || seen.selects_all => Draft::default().saying(context.obstacle(seen)).into(),
        None if backup::awaits_choice(situation, seen) => backup::wait(situation, seen).into(),
        None => install::examine(context, seen).unwrap_or_else(|| adopt(seen)),
    }
}

/// For a member that has been deleted.
pub(super) fn abandon(situation: &Situation, newest: Entry) -> Intent {
    Intent::Abandon { stable: situation.history.stable(&newest.member.uid).unwrap_or(newest).revision().clone() }
}

/// What is already running, to be recorded as its stable version.
fn adopt<'a>(seen: &Observation) -> Finding<'a> {
    let adopting = |revision: &Revision| {
        let version = Version { revision: revision.clone(), template: None };
        Finding::Unrecorded(Entrant { version, ..Entrant::of(seen) }.into())
    };
    if seen.runs_only_template() {
        return adopting(&seen.template);
    }
    if !seen.paused || !seen.current {
        return Draft::waiting(Waiting::WorkloadRolling(seen.workload.clone())).into();
    }
    // A change is waiting behind a pause, so what runs is the stable version and the template comes next.
    let running = seen.revisions.iter().filter(|each| each.pods.desired > 0 && !each.revision.is(&seen.template));
    match running.max_by_key(|each| (each.pods.available, each.pods.desired)) {
        Some(stable) => adopting(&stable.revision),
        None => Draft::waiting(Waiting::WorkloadPaused(seen.workload.clone())).into(),
    }
}
