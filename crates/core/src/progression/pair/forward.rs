//! The batches of a pair.

use super::{Crossing, backup::is_restored, is_at, verify};
use crate::{
    goal::Intent,
    plan::{Order, Step},
    progression::{
        turn::{Moves, Turn},
        walk::{Mover, Work},
    },
    rollout::{PodCounts, Progress},
    waiting::Waiting,
    workload::{Observation, Pods, WorkloadRef},
};

pub(super) struct Moving<'a> {
    pub(super) pair: Crossing<'a>,
    pub(super) source: &'a Observation,
    pub(super) target: &'a Observation,
}

impl Mover for Moving<'_> {
    fn counts(&self) -> Vec<PodCounts> {
        vec![PodCounts::of(self.pair.size, &self.target.pods(), &self.source.pods(), true)]
    }

    fn batches(&self) -> usize {
        self.pair.stops.len() - 1
    }

    fn failing(&self, progress: &Progress) -> Option<(&WorkloadRef, Pods)> {
        let done = progress.batches_done as usize;
        let tolerated = self.pair.stop(done).tolerated.max(self.pair.stop(done + 1).tolerated);
        Some((self.pair.target, self.target.pods())).filter(|(_, pods)| pods.failing > tolerated)
    }

    fn prepare(&self, _: usize, turn: &mut Turn) -> Option<Work> {
        let Self { pair, source, target } = self;
        match (pair.has_claim_on(source), pair.has_claim_on(target)) {
            (true, true) => {
                turn.note("Initialized", format!("claimed {} and {}", pair.source, pair.target));
                return None;
            }
            // Gates may have run since the rollout was started, and anything may have changed meanwhile.
            (false, false) => {
                if let Err(waiting) = verify::check(source, target, pair.rollout.cause) {
                    return Some(Work::untimed(Moves::new(), waiting));
                }
            }
            _ => {}
        }
        let message = format!("{} pods can move from {} to {}", pair.size, pair.source, pair.target);
        turn.progress.milestones.push_once(turn.clock.now, "Verified", message, false);
        let empty = pair.stop(0).new == 0;
        let claims = vec![Intent::Claim { empty: false }.on(pair.source), Intent::Claim { empty }.on(pair.target)];
        Some(Work { moves: vec![claims], waiting: Waiting::Preparing("claiming the pair"), score: Some(0) })
    }

    fn batch(&self, index: usize, turn: &mut Turn) -> Option<Work> {
        let Self { pair, source, target } = self;
        let (goal, new, number) = (pair.stop(index + 1), target.pods(), index + 1);
        let mut halves = [("TargetScaled", *target, goal.new), ("SourceScaled", *source, goal.old)];
        if pair.order == Order::DecreaseFirst {
            halves.reverse();
        }
        let note_half = |turn: &mut Turn, (reason, member, replicas): (&str, &Observation, u32)| {
            turn.note(reason, format!("batch {number}: {} is at {replicas} replicas", member.workload));
        };
        let [first, second] = halves;
        if !turn.progress.pair.is_half_done && first.1.size == first.2 {
            turn.progress.pair.is_half_done = true;
            note_half(turn, first);
        }
        if is_at(source, goal.old) && is_at(target, goal.new) && new.available + goal.tolerated >= goal.new {
            turn.progress.pair.is_half_done = false;
            note_half(turn, second);
            return None;
        }
        let waiting = Waiting::BatchInProgress {
            number,
            batches: self.batches(),
            member: None,
            ready: new.available.min(goal.new),
            goal: goal.new,
            trouble: new.trouble(),
        };
        let score = i64::from(new.available) - i64::from(source.pods().alive);
        Some(Work { moves: vec![pair.transfer(goal, false)], waiting, score: Some(score) })
    }

    fn finish(&self, turn: &mut Turn) -> Option<Work> {
        if self.pair.rollout.plan.is_test
            && let Some(changes) = self.pair.step_back(self.source, Some(self.target), turn)
        {
            let (ready, left) = (self.source.pods().available, self.target.pods().desired);
            let waiting = Waiting::EndingTest { ready, goal: self.pair.stop(0).old, left };
            return Some(Work::untimed(vec![changes], waiting));
        }
        let changes = self.pair.drop_claims([self.source, self.target]);
        if changes.is_empty() {
            turn.note("Finalized", "released both claims");
            return None;
        }
        Some(Work::untimed(vec![changes], Waiting::Preparing("releasing the pair")))
    }

    fn stand(&self, step: &Step, turn: &mut Turn) -> Moves {
        let stop = self.pair.stop(turn.progress.batches_done as usize);
        // A backup may have been taken in mid-batch, and the pods that were found stay.
        let is_found_ahead = is_restored(turn.situation, self.pair.rollout, self.target)
            && (self.target.size > stop.new || self.source.size < stop.old);
        match step {
            Step::Gate(_) | Step::Verdict(_) | Step::Deployer if turn.progress.prepared && !is_found_ahead => {
                vec![self.pair.transfer(stop, false)]
            }
            _ => Moves::new(),
        }
    }
}
