//! The first rollout of a workload that was held from its creation, and so has no revision to fall back on.

use crate::{
    goal::{Intent, Split, Target, Version},
    plan::{OnFailure, Step},
    progression::{
        Context, Decision, cause_of_failure, end,
        walk::{Strategy, Turn, Work, pod_counts},
    },
    rollout::{Cause, Outcome, PodCounts, Progress, Rollout},
    waiting::Waiting,
    workload::{Hold, Observation, Pods, Revision},
};

/// The workload's latest attempt at a first install, given that it has no stable revision.
fn attempt<'a>(context: Context<'a>, seen: &Observation) -> Option<&'a Rollout> {
    context.situation.history.newest().filter(|newest| newest.cause == Cause::Install && newest.target.uid == seen.uid)
}

/// `None` for a workload that is not waiting for its first pods, and so is to be adopted.
pub(super) fn decide(context: Context, seen: &Observation) -> Option<Decision> {
    let situation = context.situation;
    let Some(rollout) = attempt(context, seen) else {
        return (seen.hold.is_some() && seen.revisions.is_empty()).then(|| begin(context, seen));
    };
    if has_other_pods(context, seen) {
        let message = "the workload has pods from before, so this is no first install";
        return (!rollout.progress.is_finished()).then(|| end(rollout, situation.now, Outcome::Superseded, message));
    }
    let (install, is_current) = (Install { seen, rollout }, seen.template.is(rollout.revision()));
    let turn = Turn::new(situation, rollout);
    if rollout.progress.is_finished() {
        seen.hold?;
        let barrier = situation.history.barrier_of(seen);
        return Some(barrier.map_or_else(|| begin(context, seen), |barrier| install.stay_down(turn, barrier)));
    }
    let users_pause = (seen.hold == Some(Hold::User)).then(|| Waiting::WorkloadPaused(seen.workload.clone()));
    Some(if !is_current {
        end(rollout, situation.now, Outcome::Superseded, "the template changed again")
    } else if seen.hold.is_none() && rollout.next_step(&rollout.progress).is_some() {
        end(rollout, situation.now, Outcome::HoldLifted, "the hold was lifted, and Kubernetes took over")
    } else if let Some(waiting) = context.obstacle(seen).or(users_pause) {
        turn.suspend(Vec::new(), waiting)
    } else {
        turn.walk(&install, context.pause(&rollout.progress))
    })
}

/// Whether it has pods that no install started, as when it adopts sets that were orphaned or restored. An install
/// would stop them.
fn has_other_pods(context: Context, seen: &Observation) -> bool {
    let has_started = |revision: &Revision| {
        let mut rollouts = context.situation.history.newest_first();
        rollouts.any(|it| it.target.uid == seen.uid && it.progress.prepared && it.revision().is(revision))
    };
    seen.revisions.iter().any(|each| each.pods.desired > 0 && !has_started(&each.revision))
}

fn begin(context: Context, seen: &Observation) -> Decision {
    let start = || Decision::starting(context.start(Cause::Install, seen, seen.size));
    context.release_mismatch(seen).map_or_else(start, Decision::waiting)
}

struct Install<'a> {
    seen: &'a Observation,
    rollout: &'a Rollout,
}

impl Install<'_> {
    fn run(&self, pods: u32) -> Vec<Target> {
        // An empty set would be one for Kubernetes to wake, if this rollout were deleted.
        if pods == 0 && self.seen.revisions.is_empty() {
            return Vec::new();
        }
        let mut running = self.seen.revisions.iter().filter(|each| each.pods.desired > 0).map(|each| &each.revision);
        let earlier = running.find(|revision| !revision.is(self.rollout.revision()));
        let to_stop = Version { revision: earlier.cloned().unwrap_or_default(), template: None };
        let split = Split {
            candidate: Some(self.rollout.version()),
            old: 0,
            new: pods..=pods,
            ..Split::all_on(to_stop, &self.seen.template, self.seen.size, true)
        };
        vec![Intent::Split(Box::new(split)).on(&self.seen.workload)]
    }

    /// `barrier` is the attempt at this template, which need not be the latest.
    fn stay_down(&self, mut turn: Turn, barrier: &Rollout) -> Decision {
        let (progress, cause) = (&barrier.progress, cause_of_failure(barrier));
        let is_held = barrier.number == self.rollout.number
            && barrier.plan.on_failure() == OnFailure::Hold
            && progress.aborted.is_none();
        if let Some(step) = self.rollout.next_step(progress).filter(|_| is_held) {
            turn.progress.settled = true;
            let targets = self.stand(&step, &mut turn);
            return turn.decision(targets, Waiting::FailureHeld { cause });
        }
        turn.progress.settled |= self.seen.current && self.seen.pods().desired == 0;
        let decision = turn.decision(self.run(0), Waiting::Reverted { cause });
        Decision { waiting: decision.waiting.filter(|_| progress.reason != Some(Outcome::Tested)), ..decision }
    }
}

impl Strategy for Install<'_> {
    fn counts(&self) -> PodCounts {
        pod_counts(self.seen.size, &self.new_pods(), &self.seen.pods_besides(self.rollout.revision()), false)
    }

    fn batches(&self) -> usize {
        1
    }

    fn new_pods(&self) -> Pods {
        self.seen.pods_of(self.rollout.revision())
    }

    fn tolerated(&self, _: &Progress) -> u32 {
        0
    }

    fn prepare(&self, _: &mut Turn) -> Option<Work> {
        None
    }

    fn batch(&self, _: usize, _: &mut Turn) -> Option<Work> {
        let (new, goal) = (self.new_pods(), self.seen.size);
        (!self.seen.current || new.available < goal).then(|| Work {
            targets: self.run(goal),
            waiting: Waiting::BatchInProgress {
                number: 1,
                batches: 1,
                ready: new.available,
                goal,
                trouble: new.trouble(),
            },
            score: Some(new.available.into()),
        })
    }

    fn finish(&self, _: &mut Turn) -> Option<Work> {
        if self.rollout.plan.is_test() {
            let left = self.seen.pods().desired;
            let waiting = Waiting::EndingTest { ready: 0, goal: 0, left };
            return (left > 0).then(|| Work { targets: self.run(0), waiting, score: None });
        }
        let release = Intent::Release { version: self.rollout.version(), exclusive: true, forget: false, stable: None };
        (!self.seen.is_released()).then(|| Work {
            targets: vec![release.on(&self.seen.workload)],
            waiting: Waiting::Preparing("handing the workload back to Kubernetes"),
            score: None,
        })
    }

    fn stand(&self, step: &Step, turn: &mut Turn) -> Vec<Target> {
        match step {
            Step::Batch(_) => Vec::new(),
            _ => self.run(if turn.progress.batches_done > 0 { self.seen.size } else { 0 }),
        }
    }
}
