//! Releases by moving replicas from one workload to another.

mod backup;
mod forward;
mod revert;
mod verify;

pub(super) use self::verify::start;
use super::{Context, Draft, Situation, end, turn::Turn};
use crate::{
    goal::{Change, Intent, Transfer},
    plan::{BatchGoal, Order, Pair},
    rollout::{Cause, Entry, Outcome, Phase, Rollout, Stage},
    waiting::Waiting,
    workload::{Observation, WorkloadRef},
};

pub(super) fn decide(context: Context, pair: &Pair) -> Draft {
    let situation = context.situation;
    if let Some(newest) = situation.history.newest().filter(|newest| !newest.progress.is_settled()) {
        // A rollout goes by its own copy of the plan, even if the plan has moved on to another pair.
        return carry_on(context, newest);
    }
    let target = match context.members() {
        Ok(members) => *members.lead(),
        Err(waiting) => return Draft::waiting(waiting),
    };
    if let Some(waiting) = context.token_mismatch(target) {
        return Draft::waiting(waiting);
    }
    match last_try(situation, target) {
        Some(done) if done.progress.phase() == Phase::Complete => Draft::default(),
        Some(failed) if failed.progress.outcome().is_some_and(Outcome::condemns) => {
            Draft::waiting(revert::standing(failed))
        }
        _ => Draft::starting(start(context, pair, Cause::Update)),
    }
}

/// The latest rollout of the target's template.
pub(super) fn last_try<'a>(situation: &Situation<'a>, target: &Observation) -> Option<&'a Rollout> {
    let is_of_target = |entry: Entry| entry.member.uid == target.uid || backup::is_restored(situation, &entry, target);
    let last = situation.history.entries().find(|entry| is_of_target(*entry) && entry.revision().is(&target.template));
    last.map(|entry| entry.rollout)
}

pub(super) fn carry_on(context: Context, rollout: &Rollout) -> Draft {
    let situation = context.situation;
    let Some(pair) = Crossing::of(rollout) else { return Draft::default() };
    let turn = Turn::new(situation, rollout);
    match rollout.stage() {
        Stage::Reverting | Stage::Held | Stage::Settled => pair.take_back(situation, turn),
        Stage::Adopting | Stage::Walking | Stage::Cancelling | Stage::RollingBack => go_forward(context, pair, turn),
    }
}

fn go_forward(context: Context, pair: Crossing, turn: Turn) -> Draft {
    let (situation, rollout) = (context.situation, pair.rollout);
    if pair.has_outlived_source(situation) {
        return turn.end(Outcome::Adopted, backup::ROLLED_OUT);
    }
    let (source, target) = match both(context, pair.source, pair.target) {
        Ok(members) => members,
        Err(waiting) => return turn.suspend(waiting),
    };
    if !target.template.is(&rollout.members.lead().revision) {
        return end(rollout, situation.now, Outcome::Superseded, "the template changed again");
    }
    if rollout.progress.started_at.is_none() && backup::is_restored(situation, rollout, target) {
        return pair.pick_up(source, target, turn);
    }
    turn.walk(&forward::Moving { pair, source, target }, context.pause(&rollout.progress))
}

/// The source and the target, if they are there to be worked on.
fn both<'a>(
    context: Context<'a>,
    source: &WorkloadRef,
    target: &WorkloadRef,
) -> Result<(&'a Observation, &'a Observation), Waiting> {
    let find = |workload: &WorkloadRef| match context.situation.observation(workload) {
        None => Err(Waiting::WorkloadMissing(workload.clone())),
        Some(member) if member.deleting => Err(Waiting::WorkloadDeleting(workload.clone())),
        Some(member) => Ok(member),
    };
    let (source, target) = (find(source)?, find(target)?);
    context.obstacle(target).map_or(Ok((source, target)), Err)
}

/// The fixed facts of one pair's rollout.
#[derive(Clone)]
struct Crossing<'a> {
    rollout: &'a Rollout,
    source: &'a WorkloadRef,
    target: &'a WorkloadRef,
    size: u32,
    order: Order,
    /// Where the members stand before the first batch, and after each.
    stops: Vec<BatchGoal>,
}

impl<'a> Crossing<'a> {
    /// `None` for a rollout in place.
    fn of(rollout: &'a Rollout) -> Option<Self> {
        let (pair, member) = (rollout.plan.pair()?, rollout.members.lead());
        let (start, size) = (member.pair.unwrap_or_default(), pair.replicas.unwrap_or_default());
        // The source never grows, and the target never falls below what it had, until the last batch makes it the size.
        let stop = |goal: BatchGoal| BatchGoal {
            new: goal.new.max(start.target).min(size),
            old: goal.old.min(start.source),
            ..goal
        };
        let first = BatchGoal { new: start.target, old: start.source, tolerated: 0 };
        let goals = rollout.plan.members.lead().goals(size, true);
        let stops = [first].into_iter().chain(goals.into_iter().map(stop)).collect();
        Some(Self { rollout, source: &pair.source, target: &member.workload, size, order: pair.order, stops })
    }

    /// Where the members stand once `done` batches are.
    fn stop(&self, done: usize) -> BatchGoal {
        self.stops.get(done).or(self.stops.last()).copied().unwrap_or(BatchGoal::start(self.size))
    }

    fn has_claim_on(&self, member: &Observation) -> bool {
        member.claim.as_ref() == Some(&self.rollout.plan_id.uid)
    }

    /// Moves to `goal`. The claims come first, since a `kubectl replace` or a held failure drops them.
    fn transfer(&self, goal: BatchGoal, reverse: bool) -> Vec<Change> {
        let BatchGoal { old, new, tolerated } = goal;
        let transfer = Transfer { source: self.source.clone(), old, new, order: self.order, tolerated, reverse };
        let claim = Intent::Claim { empty: false };
        vec![claim.clone().on(self.source), claim.on(self.target), Intent::Transfer(transfer).on(self.target)]
    }

    /// Drops the claims that we still have on `members`.
    fn drop_claims<'b>(&self, members: impl IntoIterator<Item = &'b Observation>) -> Vec<Change> {
        let claimed = members.into_iter().filter(|member| self.has_claim_on(member));
        claimed.map(|member| Intent::Unclaim.on(&member.workload)).collect()
    }
}

/// Whether a member has the given replicas, by counts that can be trusted.
fn is_at(member: &Observation, replicas: u32) -> bool {
    // In a roll of its own, which may never end, its total includes a surge that is the controller's to choose.
    let is_rolling = member.revisions.iter().filter(|each| each.pods.desired > 0).count() > 1;
    member.current && member.size == replicas && (member.pods().desired == replicas || is_rolling)
}
