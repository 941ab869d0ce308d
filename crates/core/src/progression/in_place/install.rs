//! The first rollout of a workload that was held from its creation, and so has no revision to fall back on.

use super::Finding;
use crate::{
    goal::{Afterwards, Change, HandBack, Intent, Split},
    plan::Step,
    progression::{
        Context, Draft, Entrant,
        admit::admit,
        end,
        turn::{Moves, Turn},
        walk::{Mover, Work},
    },
    rollout::{Cause, Entry, Outcome, PodCounts, Progress, Rollout, Stage},
    waiting::Waiting,
    workload::{Hold, Observation, Pods, Revision, Version},
};

/// A member of a first install that is under way, or that has failed and stays down.
pub(super) struct Install<'a> {
    seen: &'a Observation,
    newest: Entry<'a>,
    /// The attempt that keeps its template from starting, which need not be the latest.
    barrier: Option<Entry<'a>>,
}

/// For a workload with no stable revision. `None` if it is not waiting for its first pods, and so is to be adopted.
pub(super) fn examine<'a>(context: Context<'a>, seen: &'a Observation) -> Option<Finding<'a>> {
    let situation = context.situation;
    let begin = || Draft::starting(admit(context, Cause::Install, &[Entrant::of(seen)])).into();
    let newest = situation.history.newest().and_then(|newest| newest.entry_for(&seen.workload));
    let Some(newest) = newest.filter(|newest| newest.cause == Cause::Install && newest.member.uid == seen.uid) else {
        return (seen.hold.is_some() && seen.revisions.is_empty()).then(begin);
    };
    let ending = |outcome: Outcome, message: &str| end(&newest, situation.now, outcome, message).into();
    if has_other_pods(context, seen) {
        let message = "the workload has pods from before, so this is no first install";
        return (!newest.progress.is_finished()).then(|| ending(Outcome::Superseded, message));
    }
    if newest.progress.is_finished() {
        seen.hold?;
        let barrier = situation.history.barrier_of(seen);
        return Some(if barrier.is_some() { Finding::Installing(Install { seen, newest, barrier }) } else { begin() });
    }
    let users_pause = (seen.hold == Some(Hold::User)).then(|| Waiting::WorkloadPaused(seen.workload.clone()));
    Some(if !seen.template.is(newest.revision()) {
        ending(Outcome::Superseded, "the template changed again")
    } else if seen.hold.is_none() && newest.next_step(&newest.progress).is_some() {
        ending(Outcome::HoldLifted, "the hold was lifted, and Kubernetes took over")
    } else if let Some(waiting) = context.obstacle(seen).or(users_pause) {
        Turn::new(situation, &newest).suspend(waiting).into()
    } else {
        Finding::Installing(Install { seen, newest, barrier: None })
    })
}

/// Whether it has pods that no install started, as when it adopts sets that were orphaned or restored. An install
/// would stop them.
fn has_other_pods(context: Context, seen: &Observation) -> bool {
    let has_started = |revision: &Revision| {
        context.situation.history.of(&seen.uid).any(|it| it.progress.prepared && it.revision().is(revision))
    };
    seen.revisions.iter().any(|each| each.pods.desired > 0 && !has_started(&each.revision))
}

pub(super) fn carry_on(context: Context, rollout: &Rollout, members: &[Install]) -> Draft {
    let mut turn = Turn::new(context.situation, rollout);
    let Some(barrier) = members.iter().find_map(|member| member.barrier) else {
        return turn.walk(&members, context.pause(&rollout.progress));
    };
    let cause = barrier.cause_of_failure();
    let is_held = barrier.number == rollout.number && rollout.stage() == Stage::Held;
    if let Some(step) = rollout.next_step(&barrier.progress).filter(|_| is_held) {
        turn.progress.settle();
        let moves = members.stand(step, &mut turn);
        return turn.conclude(moves, Waiting::FailureHeld { cause });
    }
    if members.iter().all(|member| member.seen.current && member.seen.pods().desired == 0) {
        turn.progress.settle();
    }
    let draft = turn.conclude(members.iter().map(|member| member.run(0)).collect(), Waiting::Reverted { cause });
    if barrier.progress.outcome() == Some(Outcome::Tested) { draft.saying(None) } else { draft }
}

impl Install<'_> {
    fn run(&self, pods: u32) -> Vec<Change> {
        // An empty set would be one for Kubernetes to wake, if this rollout were deleted.
        if pods == 0 && self.seen.revisions.is_empty() {
            return Vec::new();
        }
        let mut running = self.seen.revisions.iter().filter(|each| each.pods.desired > 0).map(|each| &each.revision);
        let earlier = running.find(|revision| !revision.is(self.newest.revision()));
        let to_stop = Version { revision: earlier.cloned().unwrap_or_default(), template: None };
        let split = Split {
            new_version: Some(self.newest.version()),
            old: 0,
            new: pods..=pods,
            ..Split::all_on(to_stop, &self.seen.template, self.seen.size, true)
        };
        vec![Intent::Split(Box::new(split)).on(&self.seen.workload)]
    }

    fn new_pods(&self) -> Pods {
        self.seen.pods_of(self.newest.revision())
    }

    fn batch(&self) -> Option<Work> {
        let (new, goal) = (self.new_pods(), self.seen.size);
        let (ready, trouble) = (new.available, new.trouble());
        (!self.seen.current || ready < goal).then(|| Work {
            moves: vec![self.run(goal)],
            waiting: Waiting::BatchInProgress { number: 1, batches: 1, ready, goal, trouble },
            score: Some(ready.into()),
        })
    }

    fn finish(&self) -> Option<Work> {
        if self.newest.plan.is_test {
            let left = self.seen.pods().desired;
            return (left > 0)
                .then(|| Work::untimed(vec![self.run(0)], Waiting::EndingTest { ready: 0, goal: 0, left }));
        }
        (!self.seen.is_handed_back()).then(|| {
            let hand_back = HandBack { version: self.newest.version(), exclusive: true, afterwards: Afterwards::Stay };
            let changes = vec![Intent::HandBack(hand_back).on(&self.seen.workload)];
            Work::untimed(vec![changes], Waiting::Preparing("handing the workload back to Kubernetes"))
        })
    }
}

impl Mover for &[Install<'_>] {
    fn counts(&self) -> Vec<PodCounts> {
        let counts = |member: &Install| {
            PodCounts::of(
                member.seen.size,
                &member.new_pods(),
                &member.seen.pods_besides(member.newest.revision()),
                false,
            )
        };
        self.iter().map(counts).collect()
    }

    fn batches(&self) -> usize {
        1
    }

    fn failing(&self, _: &Progress) -> Option<Pods> {
        self.iter().map(Install::new_pods).find(|pods| pods.failing > 0)
    }

    fn prepare(&self, _: &mut Turn) -> Option<Work> {
        None
    }

    fn batch(&self, _: usize, _: &mut Turn) -> Option<Work> {
        Work::together(self.iter().map(Install::batch))
    }

    fn finish(&self, _: &mut Turn) -> Option<Work> {
        Work::together(self.iter().map(Install::finish))
    }

    fn stand(&self, step: &Step, turn: &mut Turn) -> Moves {
        let pods = |member: &Install| if turn.progress.batches_done > 0 { member.seen.size } else { 0 };
        match step {
            Step::Batch(_) => Moves::new(),
            _ => self.iter().map(|member| member.run(pods(member))).collect(),
        }
    }
}
