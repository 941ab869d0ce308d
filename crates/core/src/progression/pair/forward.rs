//! The batches of a pair.

use super::{Pair, backup::is_restored, is_at, verify};
use crate::{
    goal::{Intent, Target},
    plan::{Order, Step},
    progression::walk::{Strategy, Turn, Work, pod_counts},
    rollout::{PodCounts, Progress},
    waiting::Waiting,
    workload::{Observation, Pods},
};

pub(super) struct Moving<'a> {
    pub(super) pair: Pair<'a>,
    pub(super) source: &'a Observation,
    pub(super) target: &'a Observation,
}

impl Strategy for Moving<'_> {
    fn counts(&self) -> PodCounts {
        pod_counts(self.pair.size, &self.target.pods(), &self.source.pods(), true)
    }

    fn batches(&self) -> usize {
        self.pair.stages.len() - 1
    }

    fn new_pods(&self) -> Pods {
        self.target.pods()
    }

    fn tolerated(&self, progress: &Progress) -> u32 {
        let done = progress.batches_done as usize;
        self.pair.stage(done).tolerated.max(self.pair.stage(done + 1).tolerated)
    }

    fn prepare(&self, turn: &mut Turn) -> Option<Work> {
        let Self { pair, source, target } = self;
        match (pair.has_claim_on(source), pair.has_claim_on(target)) {
            (true, true) => {
                turn.note("Initialized", format!("claimed {} and {}", pair.source, pair.target));
                return None;
            }
            // Gates may have run since the rollout was started, and anything may have changed meanwhile.
            (false, false) => {
                if let Err(waiting) = verify::check(source, target, pair.rollout.cause) {
                    return Some(Work { targets: Vec::new(), waiting, score: None });
                }
            }
            _ => {}
        }
        if !turn.progress.milestones.iter().any(|milestone| milestone.reason == "Verified") {
            turn.note("Verified", format!("{} pods can move from {} to {}", pair.size, pair.source, pair.target));
        }
        let empty = pair.stage(0).new == 0;
        let targets = vec![Intent::Claim { empty: false }.on(&pair.source), Intent::Claim { empty }.on(&pair.target)];
        Some(Work { targets, waiting: Waiting::Preparing("claiming the pair"), score: Some(0) })
    }

    fn batch(&self, index: usize, turn: &mut Turn) -> Option<Work> {
        let Self { pair, source, target } = self;
        let (goal, new, number) = (pair.stage(index + 1), target.pods(), index + 1);
        let mut halves = [("TargetScaled", *target, goal.new), ("SourceScaled", *source, goal.old)];
        if pair.rollout.plan.pair().and_then(|pair| pair.order) == Some(Order::DecreaseFirst) {
            halves.reverse();
        }
        let note_half = |turn: &mut Turn, (reason, member, replicas): (&str, &Observation, u32)| {
            turn.note(reason, format!("batch {number}: {} is at {replicas} replicas", member.workload));
        };
        let [first, second] = halves;
        if !turn.progress.half_done && first.1.size == first.2 {
            turn.progress.half_done = true;
            note_half(turn, first);
        }
        if is_at(source, goal.old) && is_at(target, goal.new) && new.available + goal.tolerated >= goal.new {
            turn.progress.half_done = false;
            note_half(turn, second);
            return None;
        }
        let waiting = Waiting::BatchInProgress {
            number,
            batches: self.batches(),
            ready: new.available.min(goal.new),
            goal: goal.new,
            trouble: new.trouble(),
        };
        let score = i64::from(new.available) - i64::from(source.pods().alive);
        Some(Work { targets: pair.transfer(goal, false), waiting, score: Some(score) })
    }

    fn finish(&self, turn: &mut Turn) -> Option<Work> {
        if self.pair.rollout.plan.is_test()
            && let Some(targets) = self.pair.step_back(self.source, Some(self.target), turn)
        {
            let (ready, left) = (self.source.pods().available, self.target.pods().desired);
            let waiting = Waiting::EndingTest { ready, goal: self.pair.stage(0).old, left };
            return Some(Work { targets, waiting, score: None });
        }
        let targets = self.pair.unclaim([self.source, self.target]);
        if targets.is_empty() {
            turn.note("Finalized", "released both claims");
            return None;
        }
        Some(Work { targets, waiting: Waiting::Preparing("releasing the pair"), score: None })
    }

    fn stand(&self, step: &Step, turn: &mut Turn) -> Vec<Target> {
        let stage = self.pair.stage(turn.progress.batches_done as usize);
        // A backup may have been taken in mid-batch, and the pods that were found stay.
        let is_found_ahead = is_restored(turn.situation, self.pair.rollout, self.target)
            && (self.target.size > stage.new || self.source.size < stage.old);
        match step {
            Step::Gate(_) | Step::Verdict(_) | Step::Deployer if turn.progress.prepared && !is_found_ahead => {
                self.pair.transfer(stage, false)
            }
            _ => Vec::new(),
        }
    }
}
