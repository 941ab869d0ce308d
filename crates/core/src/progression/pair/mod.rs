//! Releases by moving replicas from one workload to another.

mod backup;
mod forward;
mod revert;
mod verify;

pub(super) use self::verify::start;
use super::{Context, Decision, Situation, end, walk::Turn};
use crate::{
    goal::{Intent, Target, Transfer},
    plan::BatchGoal,
    rollout::{Cause, Outcome, Phase, Rollout},
    waiting::Waiting,
    workload::{Observation, WorkloadRef},
};

pub(super) fn decide(context: Context) -> Decision {
    let situation = context.situation;
    if let Some(newest) = situation.history.newest().filter(|newest| !newest.progress.settled) {
        // A rollout goes by its own copy of the plan, even if the plan has moved on to another pair.
        return carry_on(context, newest);
    }
    let workload = context.plan.workload();
    let Some(target) = situation.observation(&workload) else {
        return Decision::waiting(Waiting::WorkloadMissing(workload));
    };
    if let Some(waiting) = context.release_mismatch(target) {
        return Decision::waiting(waiting);
    }
    match last_try(situation, target) {
        Some(done) if done.progress.phase == Phase::Complete => Decision::default(),
        Some(failed) if failed.progress.reason.is_some_and(Outcome::condemns) => {
            Decision::waiting(revert::standing(failed))
        }
        _ => start(context, Cause::Update).map_or_else(Decision::waiting, Decision::starting),
    }
}

/// The latest rollout of the target's template.
pub(super) fn last_try<'a>(situation: &Situation<'a>, target: &Observation) -> Option<&'a Rollout> {
    let mut rollouts = situation.history.newest_first();
    let is_of_target =
        |rollout: &Rollout| rollout.target.uid == target.uid || backup::is_restored(situation, rollout, target);
    rollouts.find(|rollout| is_of_target(rollout) && rollout.revision().is(&target.template))
}

pub(super) fn carry_on(context: Context, rollout: &Rollout) -> Decision {
    let situation = context.situation;
    let pair = Pair::new(rollout);
    let turn = Turn::new(situation, rollout);
    if rollout.progress.is_finished() {
        return pair.take_back(situation, turn);
    }
    if pair.has_outlived_source(situation) {
        return turn.end(Outcome::Adopted, backup::ROLLED_OUT);
    }
    let (source, target) = match members(context, &pair.source, &pair.target) {
        Ok(members) => members,
        Err(waiting) => return turn.suspend(Vec::new(), waiting),
    };
    if !target.template.is(rollout.revision()) {
        return end(rollout, situation.now, Outcome::Superseded, "the template changed again");
    }
    if rollout.progress.started_at.is_none() && backup::is_restored(situation, rollout, target) {
        return pair.pick_up(source, target, turn);
    }
    turn.walk(&forward::Moving { pair, source, target }, context.pause(&rollout.progress))
}

/// Both members, if they are there to be worked on.
fn members<'a>(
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
struct Pair<'a> {
    rollout: &'a Rollout,
    source: WorkloadRef,
    target: WorkloadRef,
    size: u32,
    /// Where the members stand before the first batch, and after each.
    stages: Vec<BatchGoal>,
}

impl<'a> Pair<'a> {
    fn new(rollout: &'a Rollout) -> Self {
        let start = rollout.target.pair.unwrap_or_default();
        let size = rollout.plan.pair().and_then(|pair| pair.replicas).map_or(0, |size| size.0);
        // The source never grows, and the target never falls below what it had, until the last batch makes it the size.
        let stage = |goal: BatchGoal| BatchGoal {
            new: goal.new.max(start.target).min(size),
            old: goal.old.min(start.source),
            ..goal
        };
        let first = BatchGoal { new: start.target, old: start.source, tolerated: 0 };
        Self {
            rollout,
            source: rollout.plan.source().unwrap_or_default(),
            target: rollout.plan.workload(),
            size,
            stages: [first].into_iter().chain(rollout.plan.goals(size, true).into_iter().map(stage)).collect(),
        }
    }

    /// Where the members stand once `done` batches are.
    fn stage(&self, done: usize) -> BatchGoal {
        self.stages.get(done).or(self.stages.last()).copied().unwrap_or(BatchGoal::start(self.size))
    }

    fn has_claim_on(&self, member: &Observation) -> bool {
        member.claim.as_ref() == Some(&self.rollout.plan_id.uid)
    }

    /// Moves to `goal`. The claims come first, since a `kubectl replace` or a held failure drops them.
    fn transfer(&self, goal: BatchGoal, reverse: bool) -> Vec<Target> {
        let order = self.rollout.plan.pair().and_then(|pair| pair.order).unwrap_or_default();
        let BatchGoal { old, new, tolerated } = goal;
        let transfer = Transfer { source: self.source.clone(), old, new, order, tolerated, reverse };
        let claim = Intent::Claim { empty: false };
        vec![claim.clone().on(&self.source), claim.on(&self.target), Intent::Transfer(transfer).on(&self.target)]
    }

    /// Releases the claims that we still have on `members`.
    fn unclaim<'b>(&self, members: impl IntoIterator<Item = &'b Observation>) -> Vec<Target> {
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
