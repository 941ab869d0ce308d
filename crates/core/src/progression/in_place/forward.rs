//! The batches of a release in place.

use std::ops::RangeInclusive;

use super::InPlace;
use crate::{
    goal::{Intent, Split, Target},
    plan::{BatchGoal, Plan, Step},
    progression::{
        Decision, end,
        walk::{Strategy, Turn, Work, pod_counts},
    },
    rollout::{Cause, Outcome, PodCounts, Progress},
    waiting::Waiting,
    workload::{Observation, Pods},
};

/// Why a rollout's copy of the plan cannot be carried out on this workload, if it cannot.
pub(super) fn misfit(plan: &Plan, seen: &Observation) -> Option<Waiting> {
    let batches = plan.spec().batches.len();
    let stops_midway =
        || plan.spec().deployer.is_some() || plan.gates().any(|gate| (1..batches).contains(&gate.batches_before));
    if rolls_by_itself(plan, seen) && stops_midway() {
        let cause = "allows no unavailable pod, and cannot surge and stop at a gate; set the plan's `budget`";
        return Some(Waiting::VerifyFailed(format!("{} {cause}", seen.workload)));
    }
    if let Some(set) = &seen.altered_set {
        return Some(Waiting::VerifyFailed(format!(
            "admission changed the pod template of ReplicaSet {set}, so Kubernetes cannot match it to {}; have that \
             policy or webhook change Pods or Deployments instead, and then delete the ReplicaSet",
            seen.workload
        )));
    }
    (seen.recreates && !plan.recreates()).then(|| {
        let workload = &seen.workload;
        Waiting::VerifyFailed(format!(
            "the strategy of {workload} is Recreate, so it has no budget to roll within; use `recreate`"
        ))
    })
}

/// Whether its own controller must replace the pods, all in one batch.
fn rolls_by_itself(plan: &Plan, seen: &Observation) -> bool {
    seen.only_surges() && plan.spec().budget.is_none()
}

impl InPlace<'_> {
    pub(super) fn go_forward(self) -> Decision {
        let (seen, progress) = (self.seen, &self.newest.progress);
        if !self.has_template(self.newest.revision()) && !self.is_restored() {
            // A retry of a revision whose template an earlier rollout replaced.
            if self.newest.cause == Cause::Retry
                && seen.restored_by.is_some()
                && self.has_template(self.stable.revision())
            {
                let restore =
                    Intent::Restore { from: seen.template.clone(), to: self.newest.version() }.on(&seen.workload);
                return self.turn().decision(vec![restore], Waiting::Preparing("putting the revision's template back"));
            }
            return self.superseded();
        }
        if seen.hold.is_none() && self.newest.next_step(progress).is_some() {
            let message = "the hold was lifted, and Kubernetes took over";
            return end(self.newest, self.context.situation.now, Outcome::HoldLifted, message);
        }
        if let Some(waiting) = self.users_pause().or_else(|| misfit(&self.newest.plan, seen)) {
            return self.turn().suspend(Vec::new(), waiting);
        }
        let is_asleep = seen.size == 0 && progress.promoted.is_none();
        let asleep = is_asleep.then(|| Waiting::ScaledToZero(seen.workload.clone()));
        self.turn().walk(&self, self.context.pause(progress).or(asleep))
    }

    fn goals(self) -> Vec<BatchGoal> {
        let mut goals = self.newest.plan.goals(self.seen.size, self.seen.max_surge > 0);
        if rolls_by_itself(&self.newest.plan, self.seen) {
            goals.iter_mut().rev().skip(1).for_each(|goal| *goal = BatchGoal::start(self.seen.size));
        }
        goals
    }

    /// Where the pods are once `done` batches are.
    fn goal_after(self, done: usize) -> BatchGoal {
        let reached = done.checked_sub(1).and_then(|index| self.goals().get(index).copied());
        self.keeping_found(reached.unwrap_or(BatchGoal::start(self.seen.size)))
    }

    fn old_pods(self) -> Pods {
        self.seen.pods_besides(self.newest.revision())
    }

    fn split(self, old: u32, new: RangeInclusive<u32>, turn: &mut Turn) -> Vec<Target> {
        self.targets(self.dividing(old, new, turn))
    }

    fn dividing(self, old: u32, new: RangeInclusive<u32>, turn: &mut Turn) -> Split {
        let (candidate, canary_owner) = (Some(self.newest.version()), self.newest.plan.canary_owner());
        Split { candidate, old, new, canary_owner, ..self.all_stable(turn) }
    }

    pub(super) fn targets(self, split: Split) -> Vec<Target> {
        vec![Intent::Split(Box::new(split)).on(&self.seen.workload)]
    }

    /// The stable pods ready and the others left, until every pod is back on the stable revision.
    pub(super) fn take_back(self, turn: &mut Turn) -> Option<(u32, u32)> {
        let seen = self.seen;
        let (stable, others) = (seen.pods_of(self.stable.revision()), seen.pods_besides(self.stable.revision()));
        let is_lent = seen.revisions.iter().any(|each| each.borrowed && each.pods.desired > 0);
        let is_back = seen.current && others.desired == 0 && stable.desired == seen.size && !is_lent;
        // A revert has no deadline to miss, but being stuck lets it overflow.
        turn.is_stuck(i64::from(stable.available) - i64::from(others.desired) - i64::from(others.alive), seen.size);
        (!is_back || stable.available + seen.max_unavailable < seen.size).then_some((stable.available, others.desired))
    }

    /// The goal of having every pod on the stable revision.
    pub(super) fn all_stable(self, turn: &mut Turn) -> Split {
        let is_refused = self.seen.pods().refusal.is_some();
        Split {
            overflow: turn.progress.overflow,
            attempt: if is_refused { turn.clock.attempt(&turn.progress) } else { String::new() },
            ..Split::all_on(self.stable.version(), &self.seen.template, self.seen.size, self.is_exclusive())
        }
    }
}

impl Strategy for InPlace<'_> {
    fn counts(&self) -> PodCounts {
        pod_counts(self.seen.size, &self.new_pods(), &self.old_pods(), self.seen.max_surge > 0)
    }

    fn batches(&self) -> usize {
        self.newest.plan.spec().batches.len()
    }

    fn new_pods(&self) -> Pods {
        self.seen.pods_of(self.newest.revision())
    }

    fn tolerated(&self, progress: &Progress) -> u32 {
        let done = progress.batches_done as usize;
        self.goal_after(done).tolerated.max(self.goal_after(done + 1).tolerated)
    }

    fn prepare(&self, turn: &mut Turn) -> Option<Work> {
        let old = self.old_pods();
        if !self.newest.plan.recreates() {
            return None;
        }
        if self.seen.current && old.desired == 0 && old.alive == 0 {
            turn.note("OldPodsStopped", "every old pod has stopped");
            return None;
        }
        let score = -i64::from(old.alive);
        Some(Work {
            targets: self.split(0, 0..=0, turn),
            waiting: Waiting::StoppingOldPods(old.alive),
            score: Some(score),
        })
    }

    fn batch(&self, index: usize, turn: &mut Turn) -> Option<Work> {
        let (goal, new, old) = (self.goal_after(index + 1), self.new_pods(), self.old_pods());
        // While tolerated pods are unready, Kubernetes keeps some old ones to cover for them.
        let is_old_retired = goal.old > 0 || old.desired == 0 || new.available < goal.new;
        if self.seen.current && new.desired >= goal.new && new.available + goal.tolerated >= goal.new && is_old_retired
        {
            return None;
        }
        let strays = old.desired.saturating_sub(self.seen.pods_of(self.stable.revision()).desired);
        let (ready, in_the_way) = (new.available.min(goal.new), self.seen.lost.clone().or_else(|| old.trouble()));
        let waiting = Waiting::BatchInProgress {
            number: index + 1,
            batches: self.batches(),
            ready,
            goal: goal.new,
            trouble: new.trouble().or_else(|| in_the_way.filter(|_| strays > 0 || new.desired < goal.new)),
        };
        // A StatefulSet that has grown fills its lower places first, so each of those is a step forward too.
        let missing = old.desired.saturating_sub(old.alive);
        // Stored marks are compared with this, so a later version must never score the same state lower.
        let gone = self.seen.size.saturating_sub(old.alive);
        let score = i64::from(ready) + i64::from(gone) - i64::from(strays) - 2 * i64::from(missing);
        let split = Split { may_make_room: true, ..self.dividing(goal.old, goal.new..=goal.new, turn) };
        Some(Work { targets: self.targets(split), waiting, score: Some(score) })
    }

    fn finish(&self, turn: &mut Turn) -> Option<Work> {
        if self.newest.plan.is_test() {
            return self.take_back(turn).map(|(ready, left)| Work {
                targets: self.targets(Split { may_restore: true, ..self.all_stable(turn) }),
                waiting: Waiting::EndingTest { ready, goal: self.seen.size, left },
                score: None,
            });
        }
        if let Some(lost) = &self.seen.lost {
            turn.progress.warn(
                turn.clock.now,
                "NodeLeftOut",
                format!("{lost}; it gets the new version when it is back"),
            );
        }
        (!self.seen.is_released()).then(|| Work {
            targets: self.release(self.newest.version()),
            waiting: Waiting::Preparing("handing the workload back to Kubernetes"),
            score: None,
        })
    }

    fn stand(&self, step: &Step, turn: &mut Turn) -> Vec<Target> {
        let done = turn.progress.batches_done as usize;
        let reached = self.goal_after(done);
        let recreates = self.newest.plan.recreates();
        if self.seen.restarts_on_template && !matches!(step, Step::Batch(_)) && self.new_pods().desired > reached.new {
            let message = "more pods are on the new version than its batches so far allow, since any pod that ends comes back on it";
            turn.progress.warn(turn.clock.now, "AheadOfBatch", message);
        }
        match step {
            // Old pods may be stopping, and neither stopping nor restarting them is standing still.
            Step::Prepare if recreates && turn.progress.started_at.is_some() => Vec::new(),
            Step::Batch(_) => {
                let next = self.goal_after(done + 1);
                self.split(next.old, reached.new..=next.new, turn)
            }
            _ if recreates && turn.progress.prepared => self.split(0, reached.new..=reached.new, turn),
            _ => self.split(reached.old, reached.new..=reached.new, turn),
        }
    }
}
