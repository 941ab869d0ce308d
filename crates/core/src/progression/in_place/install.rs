//! A member that was held from its creation, and so has no revision to fall back on.

use super::{Finding, end_for};
use crate::{
    goal::{Afterwards, Change, HandBack, Intent, Split},
    plan::Step,
    progression::{Context, turn::Turn, walk::Work},
    rollout::{Cause, Entry, Outcome, Progress, Rollout},
    waiting::Waiting,
    workload::{Hold, Observation, Pods, Revision, Version},
};

#[derive(Clone, Copy)]
pub(super) struct Newcomer<'a> {
    pub(super) seen: &'a Observation,
    /// The latest attempt to start its pods.
    pub(super) last: Option<Entry<'a>>,
    /// The attempt that keeps its template from starting, which need not be the latest.
    pub(super) barrier: Option<Entry<'a>>,
}

/// For a workload with no stable revision. `None` if it is not waiting for its first pods, and so is to be adopted.
pub(super) fn examine<'a>(context: Context<'a>, seen: &'a Observation) -> Option<Finding<'a>> {
    let situation = context.situation;
    let last = situation.history.of(&seen.uid).next().filter(|last| last.installs());
    let newcomer = |barrier: Option<Entry<'a>>| Finding::New(Newcomer { seen, last, barrier });
    let Some(last) = last else { return (seen.hold.is_some() && seen.revisions.is_empty()).then(|| newcomer(None)) };
    let ending = |outcome: Outcome, message: &str| end_for(context, last, outcome, message).into();
    if has_other_pods(context, seen) {
        let message = "the workload has pods from before, so this is no first install";
        return (!last.progress.is_finished()).then(|| ending(Outcome::Superseded, message));
    }
    if last.progress.is_finished() {
        return seen.hold.map(|_| newcomer(situation.history.barrier_of(seen)));
    }
    let users_pause = (seen.hold == Some(Hold::User)).then(|| Waiting::WorkloadPaused(seen.workload.clone()));
    Some(if !seen.template.is(last.revision()) {
        ending(Outcome::Superseded, "the template changed again")
    } else if seen.hold.is_none() && last.next_step(&last.progress).is_some() {
        ending(Outcome::HoldLifted, &context.hold_lifted(seen))
    } else if let Some(waiting) = context.obstacle(seen).or(users_pause) {
        Turn::new(situation, &last).suspend(waiting).into()
    } else {
        newcomer(None)
    })
}

/// Whether it has pods that no install started, as when it adopts sets that were orphaned or restored. An install
/// would stop them.
fn has_other_pods(context: Context, seen: &Observation) -> bool {
    let has_started = |revision: &Revision| {
        context.situation.history.of(&seen.uid).any(|it| it.is_prepared(&it.progress) && it.revision().is(revision))
    };
    seen.revisions.iter().any(|each| each.pods.desired > 0 && !has_started(&each.revision))
}

impl Newcomer<'_> {
    pub(super) fn is_in(self, rollout: &Rollout) -> bool {
        self.last.is_some_and(|last| last.number == rollout.number)
    }

    pub(super) fn is_down(self) -> bool {
        self.seen.current && self.seen.pods().desired == 0
    }

    pub(super) fn run(self, pods: u32) -> Vec<Change> {
        // An empty set would be one for Kubernetes to wake, if this rollout were deleted.
        let Some(last) = self.last.filter(|_| pods > 0 || !self.seen.revisions.is_empty()) else { return Vec::new() };
        let mut running = self.seen.revisions.iter().filter(|each| each.pods.desired > 0).map(|each| &each.revision);
        let earlier = running.find(|revision| !revision.is(last.revision()));
        let to_stop = Version { revision: earlier.cloned().unwrap_or_default(), template: None };
        let split = Split {
            new_version: Some(last.version()),
            old: 0,
            new: pods..=pods,
            ..Split::all_on(to_stop, &self.seen.template, self.seen.size, true)
        };
        vec![Intent::Split(Box::new(split)).on(&self.seen.workload)]
    }

    pub(super) fn new_pods(self) -> Pods {
        self.last.map(|last| self.seen.pods_of(last.revision())).unwrap_or_default()
    }

    /// Its pods once this many of the rollout's batches are done. Beside members that have old pods, it keeps step.
    fn goal_after(self, done: usize) -> u32 {
        let Some((last, index)) = self.last.and_then(|it| Some((it, it.part.batches_among(done).checked_sub(1)?)))
        else {
            return 0;
        };
        if last.cause == Cause::Install { self.seen.size } else { last.part.goals(self.seen.size, true)[index].new }
    }

    /// `index` is among the batches of all waves, and `batches` is how many each wave has.
    pub(super) fn batch(self, index: usize, batches: usize) -> Option<Work> {
        let (last, new, goal) = (self.last?, self.new_pods(), self.goal_after(index + 1));
        let (ready, trouble, number) = (new.available, new.trouble(), last.part.batches_among(index + 1));
        let member = last.plan.name_among_others(&self.seen.workload);
        (!self.seen.current || ready < goal).then(|| Work {
            moves: vec![self.run(goal)],
            waiting: Waiting::BatchInProgress { number, batches, member, ready, goal, trouble },
            score: Some(ready.into()),
        })
    }

    pub(super) fn finish(self) -> Option<Work> {
        let version = self.last.filter(|_| !self.seen.is_handed_back())?.version();
        let hand_back = Intent::HandBack(HandBack { version, exclusive: true, afterwards: Afterwards::Stay });
        let waiting = Waiting::Preparing("handing the workload back to Kubernetes");
        Some(Work::untimed(vec![vec![hand_back.on(&self.seen.workload)]], waiting))
    }

    pub(super) fn stand(self, step: &Step, progress: &Progress) -> Vec<Change> {
        match step {
            Step::Batch(index) if self.last.is_some_and(|last| last.own_batch(*index).is_some()) => Vec::new(),
            _ => self.run(self.goal_after(progress.batches_done as usize)),
        }
    }
}
