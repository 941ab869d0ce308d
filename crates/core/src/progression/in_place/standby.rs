//! Between rollouts: starting the next one, and looking after a failed one.

use super::{InPlace, start};
use crate::{
    goal::{Intent, Split, Version},
    plan::OnFailure,
    progression::{Decision, Start, cause_of_failure, checks::is_running, walk::Strategy},
    rollout::{Cause, Outcome},
    waiting::Waiting,
};

impl InPlace<'_> {
    pub(super) fn stand_by(self) -> Decision {
        let (context, seen) = (self.context, self.seen);
        let mismatch = context.release_mismatch(seen);
        let is_stable = self.has_template(self.stable.revision());
        if is_stable && self.newest.number == self.stable.number && self.newest.has_succeeded() {
            return self.rest(mismatch);
        }
        // It reads as it would with the failed template still there, until someone releases or undoes something.
        if self.is_restored() && context.plan.release() == self.newest.plan.release() {
            let decision = self.keep_stable();
            return Decision {
                waiting: decision.waiting.filter(|_| self.newest.progress.reason != Some(Outcome::Tested)),
                ..decision
            };
        }
        if seen.hold.is_none() && !is_stable {
            return self.follow_kubernetes();
        }
        let barrier = context.situation.history.barrier_of(seen).filter(|_| !is_stable);
        let cause = if is_stable { Cause::Revert } else { Cause::Update };
        match (mismatch, barrier) {
            // Taking the template's pods back would stop those that were found.
            (Some(mismatch), _) if self.found_for_next().is_some() => Decision::waiting(mismatch),
            (Some(mismatch), _) => Decision { waiting: Some(mismatch), ..self.keep_stable() },
            (None, Some(_)) if let Some(restart) = self.restart_wanted() => Decision::starting(restart),
            (None, Some(_)) if self.is_own_failure() => self.keep_stable(),
            (None, Some(barrier)) if barrier.progress.reason == Some(Outcome::Tested) => {
                Decision { waiting: None, ..self.keep_stable() }
            }
            (None, Some(barrier)) => {
                Decision { waiting: Some(Waiting::RevisionBarred(barrier.id.name.clone())), ..self.keep_stable() }
            }
            (None, None) => match start(context, cause, seen, self.stable) {
                Ok(start) => Decision::starting(Start { found: self.found_for_next(), ..start }),
                Err(waiting) => Decision { waiting: Some(waiting), ..self.keep_stable() },
            },
        }
    }

    /// The template is the stable one. It may still be held, by a change that came to nothing.
    fn rest(self, mismatch: Option<Waiting>) -> Decision {
        let situation = self.context.situation;
        if self.seen.is_released() {
            let waiting = mismatch.or((!situation.hold_installed).then_some(Waiting::HoldMissing));
            return Decision { waiting, ..Decision::default() };
        }
        match self.users_pause().filter(|_| !self.seen.runs_only_template()) {
            Some(waiting) => Decision::waiting(waiting),
            None => Decision {
                goal: situation.goal(self.release(self.stable.version())),
                ..Decision::waiting(Waiting::Preparing("handing the workload back to Kubernetes"))
            },
        }
    }

    /// A template went out without the hold. What it leads to is adopted.
    fn follow_kubernetes(self) -> Decision {
        let seen = self.seen;
        if seen.is_released() && seen.runs_only_template() && seen.pods().available >= seen.size {
            return Decision::starting(self.context.start(Cause::Adoption, seen, seen.size));
        }
        let version = Version { revision: seen.template.clone(), template: None };
        let targets = if seen.is_released() { Vec::new() } else { self.release(version) };
        let waiting = Waiting::WorkloadRolling(seen.workload.clone());
        Decision { goal: self.context.situation.goal(targets), ..Decision::waiting(waiting) }
    }

    fn is_own_failure(self) -> bool {
        self.has_template(self.newest.revision()) && self.newest.progress.reason.is_some_and(Outcome::condemns)
    }

    /// The template is not to run, so the stable revision does, unless the plan says to hold a failure.
    fn keep_stable(self) -> Decision {
        let (seen, rollout) = (self.seen, self.newest);
        let cause = cause_of_failure(rollout);
        let mut turn = self.turn();
        let is_held =
            self.is_own_failure() && rollout.plan.on_failure() == OnFailure::Hold && rollout.progress.aborted.is_none();
        if let Some(step) = rollout.next_step(&rollout.progress).filter(|_| is_held) {
            turn.progress.settled = true;
            let targets = self.stand(&step, &mut turn);
            return turn.decision(targets, Waiting::FailureHeld { cause });
        }
        let (stable, others) = (seen.pods_of(self.stable.revision()), seen.pods_besides(self.stable.revision()));
        if !turn.progress.settled {
            turn.progress.targets = vec![self.counts()];
            if self.take_back(&mut turn).is_none() {
                turn.progress.settled = true;
                turn.progress.stop_clocks();
                turn.note("Reverted", "every pod is back on the stable revision");
            }
        }
        let waiting = if turn.progress.settled {
            Waiting::Reverted { cause }
        } else {
            Waiting::Reverting {
                cause,
                ready: stable.available,
                goal: seen.size,
                left: others.desired,
                trouble: stable.trouble(),
            }
        };
        let may_restore = self.context.situation.history.barrier_of(seen).is_some();
        let split = Intent::Split(Box::new(Split { may_restore, ..self.all_stable(&mut turn) })).on(&seen.workload);
        // Old pods do not start beside a gate that may need them stopped.
        let is_exposed =
            self.is_exclusive() && rollout.progress.runs().any(|run| is_running(self.context.situation, run));
        turn.decision(if is_exposed { Vec::new() } else { vec![split] }, waiting)
    }
}
