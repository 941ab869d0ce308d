//! Keeps traffic safe, whatever else a plan is doing.
//!
//! While a rollout is in charge of the traffic, its steps move it forward, and all that happens here is that it follows
//! the pods down. At any other time, nothing is done to the pods until the traffic has been taken back.

mod back;
mod forward;
mod sides;

use std::sync::Arc;

pub(super) use self::sides::{Flow, Pending, Sides};
use super::{Action, Context, Draft, Situation, in_place::backup, waves::awaits_later_waves};
use crate::{
    clock::{Clock, later},
    goal::{Change, Goal, Intent, Steer},
    plan::{Part, Plan},
    rollout::{Cause, Entry, Keep, Rollout, Stage},
    traffic::{Routing, Steering, Uptake},
    waiting::{PlanState, Waiting},
    workload::{ObjectId, Observation, RevisionPods, Template, Version},
};

const READING: Waiting = Waiting::Preparing("reading the Service and its routes");

/// `draft` is what the plan would do if it had no traffic to mind.
pub(super) fn guard(situation: &Situation, draft: Draft) -> Draft {
    if draft.record.is_some() {
        return draft;
    }
    let parts = plan_to_follow(situation).into_iter().flat_map(|plan| plan.members.iter());
    let wanted: Vec<Steering> = parts.filter_map(|part| part.steering(situation.name)).collect();
    let unknown = wanted.iter().filter(|wanted| !situation.routings.iter().any(|known| known.steering.is(wanted)));
    let draft = unknown
        .clone()
        .fold(draft, |draft, steering| instead(situation, draft, steering, vec![Steer::Follow.on(steering)], READING));
    let can_be_tended =
        |routing: &&Arc<Routing>| unknown.clone().all(|it| it.deployment != routing.steering.deployment);
    situation.routings.iter().filter(can_be_tended).fold(draft, |draft, routing| {
        let wanted = wanted.iter().find(|wanted| wanted.is(&routing.steering));
        let mut draft = if wanted.is_some() || routing.is_steered() { tend(situation, routing, draft) } else { draft };
        // A preview Service that cannot be made must hold up no way back. So it comes last, or waits its turn.
        if wanted.is_none() || !draft.then.as_ref().is_some_and(needs_no_preview) {
            draft.goals.extend(situation.goals([upkeep(routing, wanted)]));
        }
        draft
    })
}

fn needs_no_preview(action: &Action) -> bool {
    match action {
        Action::Start(start) => start.cause == Cause::Revert,
        Action::Prune(_) => true,
    }
}

/// A rollout goes by its own copy. So does a plan that cannot be read, which may still have `traffic`.
fn plan_to_follow<'a>(situation: &Situation<'a>) -> Option<&'a Plan> {
    let (live, newest) = (situation.stored?.plan.ok(), situation.history.newest());
    let is_steering = situation.routings.iter().any(|routing| routing.is_steered());
    let is_under_way =
        |stage: Stage| matches!(stage, Stage::Walking | Stage::Cancelling) || stage == Stage::Held && is_steering;
    let own = newest.filter(|it| live.is_none() || it.plan.has_traffic() && is_under_way(it.stage()));
    own.map(|rollout| &rollout.plan).or(live)
}

fn upkeep(routing: &Routing, wanted: Option<&Steering>) -> Vec<Change> {
    let own = &routing.steering;
    Vec::from_iter(match wanted {
        _ if routing.unreadable.is_some() => None,
        Some(wanted) if wanted == own => routing.is_preview_stale.then(|| Steer::KeepPreview.on(own)),
        _ if routing.is_steered() => None,
        Some(wanted) if wanted.traffic.preview == own.traffic.preview => Some(Steer::Follow.on(wanted)),
        _ => Some(Steer::Forget.on(own)),
    })
}

fn tend(situation: &Situation, routing: &Routing, mut draft: Draft) -> Draft {
    if let Some(cause) = &routing.unreadable {
        return instead(situation, draft, &routing.steering, Vec::new(), Waiting::ReadFailed(cause.clone()));
    }
    if !routing.is_steered() && in_charge(situation, routing).is_none() {
        return draft;
    }
    let seen = situation.observation(&routing.steering.workload());
    let flow = match (seen, in_charge(situation, routing)) {
        (Some(seen), Some(entry)) => {
            let protection = Sides { seen, routing }.protect(situation, entry).err();
            draft.goals.splice(..0, situation.goals(protection.map(|pending| pending.changes)));
            return draft;
        }
        (Some(seen), None) if backup::awaits_choice(situation, seen) => return draft,
        (Some(seen), None) => match home(situation, Sides { seen, routing }) {
            Some(home) if waits_for(&home, seen, situation, &mut draft) => {
                Sides { seen, routing }.go_back(&home, situation.history.newest().is_some())
            }
            _ => back::open(routing),
        },
        (None, _) if may_yet_be_restored(routing, &draft) => return draft,
        (None, _) => back::open(routing),
    };
    match flow {
        Ok(()) => draft,
        Err(Pending { changes, detail }) => {
            // The next rollout need not wait to be recorded, since its first step does.
            let starts = matches!(draft.then, Some(Action::Start(_))) && draft.goals.is_empty();
            if starts && !changes.iter().any(|change| matches!(change, Change::Traffic(..))) {
                return draft;
            }
            let waiting = match draft.waiting.clone() {
                Some(Waiting::Reverting { cause, .. }) => Waiting::RevertingTraffic { cause, detail },
                Some(waiting) if waiting.state() != PlanState::Progressing || waiting.gate().is_some() => waiting,
                _ if situation.history.newest().is_some_and(is_finishing) => {
                    Waiting::ShiftingTraffic(format!("finishing: {detail}"))
                }
                _ => Waiting::ShiftingTraffic(format!("taking traffic back: {detail}")),
            };
            instead(situation, draft, &routing.steering, changes, waiting)
        }
    }
}

/// With the plan gone, pods that never come up must not keep the marks and the hold for ever.
fn waits_for(home: &Version, seen: &Observation, situation: &Situation, draft: &mut Draft) -> bool {
    let is_short = !seen.is_within_budget(&home.revision);
    let last = situation.history.newest().filter(|_| is_short && situation.stored.is_none());
    let Some(due) = last.and_then(|it| Some(later(it.progress.ending()?.time, it.plan.progress_deadline.get()))) else {
        return true;
    };
    let mut clock = Clock { now: situation.now, observed_since: situation.observed_since, wake: draft.wake };
    let is_due = clock.has_reached(due);
    draft.wake = clock.wake;
    !is_due
}

/// Puts `changes` in place of all that `draft` asks of the steered member's pods. The other members go on, and so does
/// what keeps stable pods on their configuration.
fn instead(situation: &Situation, draft: Draft, steering: &Steering, changes: Vec<Change>, waiting: Waiting) -> Draft {
    let goes_on = |change: &Change| {
        change.workload() != steering.workload()
            || matches!(change, Change::Config(..) | Change::Workload(_, Intent::Point))
    };
    let others = draft.goals.into_iter().filter(|goal| goal.changes.iter().all(goes_on));
    let goals = situation.goals([changes]).into_iter().chain(others).collect();
    Draft { goals, then: None, waiting: Some(waiting), ..draft }
}

/// A Service may come back from a backup before its Deployment does, and unpinned it would expose the pods on top.
fn may_yet_be_restored(routing: &Routing, draft: &Draft) -> bool {
    let is_in_use = routing
        .service
        .as_ref()
        .is_some_and(|service| service.hash().is_some() && (service.ready > 0 || service.uptake != Uptake::Settled));
    is_in_use && !matches!(draft.then, Some(Action::Prune(_)))
}

/// The rollout whose steps move this traffic, or that holds it as it stood at its failure.
fn in_charge<'a>(situation: &Situation<'a>, routing: &Routing) -> Option<Entry<'a>> {
    let workload = routing.steering.workload();
    let (newest, seen) = (situation.history.newest()?.entry_for(&workload)?, situation.observation(&workload)?);
    let is_planned =
        situation.stored?.plan.is_err() || situation.stored?.plan.is_ok_and(|it| it.has_members_of(&newest.plan));
    let is_standing = match newest.stage() {
        Stage::Walking => newest.next_step(&newest.progress).is_some(),
        Stage::Held => situation.is_holding_failure(),
        Stage::Reverting => seen.template.is(newest.revision()) && awaits_later_waves(situation, newest),
        _ => false,
    };
    let is_its_own = newest.part.traffic.as_deref() == Some(&routing.steering.traffic) && newest.member.uid == seen.uid;
    (is_planned && is_standing && is_its_own && newest.progress.traffic_of(&workload).is_some() && seen.hold.is_some())
        .then_some(newest)
}

/// The version that is to have every request. `None` if they are to follow the pods, whatever those are.
fn home(situation: &Situation, sides: Sides) -> Option<Version> {
    let (seen, history) = (sides.seen, situation.history);
    // Anyone who can create a Service can mark it, and that must stop no pod.
    let service = &sides.routing.steering.traffic.service;
    let steered_it = |it: Entry| it.part.traffic.as_ref().is_some_and(|traffic| traffic.service == *service);
    let is_known = history.newest().is_none() || history.entries().any(steered_it);
    seen.plan.as_ref().filter(|plan| *plan == situation.name && is_known)?;
    let Some(newest) = history.newest().filter(|newest| newest.is_of(&seen.uid)) else { return sides.underneath() };
    seen.hold?;
    if newest.progress.commands.keep == Some(Keep::New) && situation.stored.is_none() {
        let is_superseded = |each: &RevisionPods| {
            each.borrowed && each.pods.desired.max(each.pods.alive) > 0 && !each.revision.is(&seen.template)
        };
        if sides.is_serving(&seen.template) || !seen.revisions.iter().any(is_superseded) {
            return sides.is_serving(&seen.template).then(|| history.template_of(seen));
        }
    }
    let finishing = newest.entry_for(&seen.workload).filter(|_| is_finishing(newest));
    let running = || history.fallbacks(&seen.uid).find(|entry| seen.pods_of(entry.revision()).desired > 0);
    finishing.or_else(running).or_else(|| history.stable(&seen.uid)).map(Entry::version).or_else(|| sides.underneath())
}

fn is_finishing(rollout: &Rollout) -> bool {
    rollout.stage() == Stage::Walking && rollout.next_step(&rollout.progress).is_none() && !rollout.plan.is_test
}

/// Why a member's traffic cannot be steered, if it cannot. `new` is the template being released, once that is known.
pub(super) fn misfit(situation: &Situation, part: &Part, new: Option<&Template>) -> Option<Waiting> {
    let traffic = part.traffic.as_deref()?;
    let Some(routing) = situation.routing_of(part).filter(|routing| routing.steering.traffic == *traffic) else {
        return Some(READING);
    };
    let stable = situation.observation(&part.workload).and_then(|seen| situation.history.stable(&seen.uid));
    let stable = stable.filter(|_| part.begins_on_top()).map(|stable| ("stable", &stable.member.template));
    routing
        .misfit(&part.shifts(), &Vec::from_iter(stable.into_iter().chain(new.map(|new| ("new", new)))))
        .map(Into::into)
}

/// New settings are read only once the traffic is back, so until then they are left for the rollout's first step to check.
pub(super) fn misfit_at_start(situation: &Situation, part: &Part) -> Option<Waiting> {
    match misfit(situation, part, None)? {
        READING if situation.is_steering(&part.workload) => None,
        Waiting::TrafficNotReady(cause) => Some(Waiting::TrafficNotReady(format!("the release cannot start: {cause}"))),
        misfit => Some(misfit),
    }
}

/// A plan whose next release could not begin is not ready.
pub(super) fn misfit_at_rest(context: Context) -> Option<Waiting> {
    let size = context.members_seen().map(|seen| seen.size).max().filter(|_| context.plan.has_traffic())?;
    let copy = context.plan.for_rollout(size, |_| false).ok()?;
    copy.members.iter().filter(|part| part.traffic.is_some()).find_map(|part| {
        let seen = context.situation.observation(&part.workload)?;
        super::misfit(&copy, seen).or_else(|| misfit(context.situation, part, None))
    })
}

/// The next goal in taking a routing's traffic back, as Tranche is removed, or `None` once that is done.
/// With no `seen`, the pods are left as they are.
pub fn uninstall_traffic(routing: &Routing, seen: Option<&Observation>) -> Option<Goal> {
    let own = seen.filter(|seen| seen.plan.as_ref() == Some(&routing.steering.plan));
    let sides = own.map(|seen| Sides { seen, routing });
    let flow = match sides.and_then(|sides| Some((sides, sides.underneath()?))) {
        Some((sides, home)) => sides.go_back(&home, false),
        None => back::open(routing),
    };
    let plan = ObjectId { name: routing.steering.plan.clone(), uid: String::new() };
    flow.err().map(|Pending { changes, .. }| Goal {
        plan,
        rollout: None,
        changes,
        max_unavailable: None,
        pointings: None,
    })
}

impl Situation<'_> {
    /// Whether the Service selects only the new pods of a release that has yet to settle.
    pub fn has_switched(&self, routing: &Routing) -> bool {
        let workload = routing.steering.workload();
        let newest = self
            .history
            .newest()
            .filter(|newest| newest.progress.traffic_of(&workload).is_some() && self.is_in_flight());
        let new = newest.and_then(|newest| newest.entry_for(&workload)).zip(self.observation(&workload));
        new.is_some_and(|(new, seen)| Sides { seen, routing }.is_serving(new.revision()))
    }
}
