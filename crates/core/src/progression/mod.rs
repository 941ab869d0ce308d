//! Decides what a plan does next. It knows strategies, counts and revisions, and leaves each kind to its driver.

mod admit;
mod awaited;
mod cancel;
mod checks;
mod commands;
mod config;
mod context;
mod credit;
mod deadline;
mod decision;
mod images;
mod in_place;
mod misfit;
mod pair;
mod restraints;
mod retain;
mod retire;
mod situation;
mod sweep;
#[cfg(test)]
mod tests;
mod traffic;
mod turn;
mod walk;
mod waves;

pub(crate) use self::misfit::misfit;
pub use self::{
    admit::{Entrant, Start},
    awaited::{Awaited, find_awaited},
    commands::{Undo, check_keep, check_restart, check_start, retry, undo},
    config::{is_shedding_copies, may_put_back},
    decision::{Action, Actions, Course, Decision},
    images::{Images, images_by_member},
    situation::{Situation, Stored},
    sweep::{Sweep, sweep, uninstall},
    traffic::uninstall_traffic,
};
use self::{context::Context, decision::Draft, turn::end};
use crate::{
    plan::{OnOverlap, Plan, Strategy},
    policy::Rules,
    rollout::{Outcome, Rollout, Stage},
    waiting::Waiting,
};

pub fn decide(situation: &Situation) -> Decision {
    draft(situation).into()
}

fn draft(situation: &Situation) -> Draft {
    let upkeep = checks::tend(situation);
    if upkeep.record.is_some() {
        return upkeep;
    }
    let draft = match situation.history.newest() {
        Some(newest) if newest.stage() == Stage::Cancelling => {
            cancel::see_through(situation, newest, dispatch(situation))
        }
        _ => dispatch(situation),
    };
    config::with_pointings(situation, traffic::guard(situation, draft)).without_premature_goals(situation).and(upkeep)
}

/// The first case that applies has the plan.
fn dispatch(situation: &Situation) -> Draft {
    let history = situation.history;
    if let Some(overtaken) = history.newest_first().skip(1).find(|rollout| !rollout.progress.is_finished()) {
        return end(overtaken, situation.now, Outcome::Superseded, "a later rollout took its place");
    }
    if let Some(retain::Retention { newest, waiting, notice }) = retain::retention(situation) {
        return Draft { notices: Vec::from_iter(notice), ..stand_still(situation, Some(newest), waiting) };
    }
    let Some(stored) = situation.stored else { return retire::retire(situation) };
    if let Some(draft) = retire::call_off(situation, stored.uid) {
        return draft;
    }
    match (stored.plan, history.newest()) {
        (Ok(plan), Some(newest)) if !can_follow(plan, &newest.plan) => {
            retire::retire(situation).saying(Some(Waiting::Preparing("letting go of the plan's earlier workload")))
        }
        (Ok(plan), Some(newest)) if plan.pair().is_none() && !plan.has_members_of(&newest.plan) => {
            let context = Context::new(situation, plan, plan.is_paused);
            if !newest.progress.is_finished() {
                return end(newest, situation.now, Outcome::Superseded, "the plan's workloads changed");
            }
            retire::let_leavers_go(context, newest).and(carry_out(context))
        }
        (Ok(plan), _) => carry_out(Context::new(situation, plan, plan.is_paused)),
        // An unreadable plan might say `paused`.
        (Err(fault), newest) => stand_still(situation, newest, Waiting::InvalidPlan(fault.to_owned())),
    }
}

/// Nothing starts or goes forward. The newest rollout can still be aborted and taken back.
fn stand_still(situation: &Situation, newest: Option<&Rollout>, waiting: Waiting) -> Draft {
    let paused = newest.map(|newest| carry_out(Context::new(situation, &newest.plan, true)));
    Draft { then: None, waiting: Some(waiting), ..paused.unwrap_or_default() }
}

/// What is amiss with a plan's policies, unless it already waits for that.
fn policy_warning(rules: &Rules, waiting: Option<&Waiting>) -> Option<Waiting> {
    rules.coverage.fault.clone().filter(|fault| Some(fault) != waiting).or_else(|| rules.not_enforced())
}

/// Whether one history can hold rollouts of both plans. A pair's plan may move on to the next pair.
fn can_follow(plan: &Plan, earlier: &Plan) -> bool {
    match (plan.pair(), earlier.pair()) {
        (None, None) => plan.workloads().any(|member| earlier.part_of(member).is_some()),
        (now, then) => now.is_some() && then.is_some(),
    }
}

fn carry_out(context: Context) -> Draft {
    let Context { situation, plan, .. } = context;
    let is_in_flight = situation.is_in_flight();
    // A plan that has something under way sees it through. The other one finds the workload taken.
    if let Some((workload, other)) = situation.rival.filter(|_| !is_in_flight) {
        return Draft::waiting(Waiting::DuplicatePlan { workload: workload.clone(), other: other.to_owned() });
    }
    let mut draft = match &plan.strategy {
        Strategy::Inherited | Strategy::Rolling { .. } | Strategy::Recreate | Strategy::BlueGreen => {
            in_place::decide(context)
        }
        Strategy::Pair(pair) => pair::decide(context, pair),
    };
    if plan.on_overlap == OnOverlap::Warn {
        draft.warning = context.members_seen().find_map(|seen| context.overlap(seen));
    }
    draft.warning = config::warning(context).or(draft.warning);
    draft.waiting = draft.waiting.or_else(|| context.unshipped()).or_else(|| traffic::misfit_at_rest(context));
    draft.warning = draft.warning.or_else(|| policy_warning(situation.rules, draft.waiting.as_ref()));
    // Last, so that a copy which cannot be made holds up no abort.
    draft = draft.and(config::upkeep(context));
    if draft.waiting.is_none() {
        draft = draft.and(config::at_rest(context));
    }
    // A policy that cannot be read might keep more.
    if draft.then.is_none() && !is_in_flight && situation.rules.coverage.fault.is_none() {
        let pruning = situation.history.pruning(plan, situation.now, context.members_seen());
        draft.then = (!pruning.due.is_empty()).then_some(Action::Prune(pruning.due));
        draft.wake = draft.wake.into_iter().chain(pruning.next).min();
    }
    draft
}
