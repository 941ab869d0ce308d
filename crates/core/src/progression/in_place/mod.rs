//! Releases in place: which of the workload's revisions should be running, and what to do about it.

pub(super) mod backup;
mod forward;
mod install;
mod restart;
mod rollback;
mod standby;

use super::{Context, Decision, Start, end, walk::Turn};
use crate::{
    goal::{Intent, Target, Version},
    rollout::{Cause, Outcome, Rollout},
    waiting::Waiting,
    workload::{Hold, Observation, Revision},
};

pub(super) fn decide(context: Context) -> Decision {
    let situation = context.situation;
    let workload = context.plan.workload();
    let observation = situation.observation(&workload);
    let newest = situation.history.newest();

    let mut chores = Vec::new();
    if let Some(newest) = newest.filter(|newest| observation.is_none_or(|seen| seen.uid != newest.target.uid)) {
        if !newest.progress.is_finished() {
            return end(newest, situation.now, Outcome::WorkloadDeleted, "the workload was deleted");
        }
        chores.push(abandon(context, newest));
    }
    let doing = |chores: Vec<Target>, decision: Decision| Decision { goal: situation.goal(chores), ..decision };
    let Some(seen) = observation else { return doing(chores, Decision::waiting(Waiting::WorkloadMissing(workload))) };

    if !seen.deleting && !seen.selects_all && (seen.plan.as_deref() != Some(situation.name) || seen.untidy) {
        let waiting = match &seen.plan {
            Some(other) if other != situation.name => Waiting::VerifyFailed(format!(
                "{workload} has the label tranche.dev/plan={other}, which names another plan"
            )),
            None if !situation.hold_installed => Waiting::HoldMissing,
            _ => {
                chores.push(Intent::Manage.on(&workload));
                Waiting::Preparing("labelling the workload")
            }
        };
        return doing(chores, Decision::waiting(waiting));
    }
    // After a restore, an undo may be all that is on record.
    let undoing = newest.filter(|newest| newest.cause == Cause::Undo && !newest.progress.is_finished());
    match newest.zip(situation.history.stable(&seen.uid).or(undoing)) {
        _ if let Some(adopting) =
            newest.filter(|newest| newest.cause == Cause::Adoption && !newest.progress.is_finished()) =>
        {
            end(adopting, situation.now, Outcome::Adopted, "")
        }
        Some((newest, stable)) => InPlace { context, seen, newest, stable }.decide(),
        None if seen.deleting || seen.selects_all => {
            Decision { waiting: context.obstacle(seen), ..Decision::default() }
        }
        None if backup::awaits_choice(situation, seen) => backup::wait(situation, seen),
        None => match install::decide(context, seen) {
            Some(decision) if chores.is_empty() => decision,
            decision => doing(chores, decision.unwrap_or_else(|| adopt(context, seen))),
        },
    }
}

pub(super) fn abandon(context: Context, newest: &Rollout) -> Target {
    let stable = context.situation.history.stable(&newest.target.uid).unwrap_or(newest);
    Intent::Abandon { stable: stable.revision().clone() }.on(&newest.plan.workload())
}

pub(super) fn take_back_without_room(
    context: Context,
    seen: &Observation,
    newest: &Rollout,
    stable: &Rollout,
) -> Option<Decision> {
    InPlace { context, seen, newest, stable }.take_back_without_room()
}

/// Records what is already running as the first rollout.
fn adopt(context: Context, seen: &Observation) -> Decision {
    let start = context.start(Cause::Adoption, seen, seen.size);
    if seen.runs_only_template() {
        return Decision::starting(start);
    }
    if !seen.paused || !seen.current {
        return Decision::waiting(Waiting::WorkloadRolling(seen.workload.clone()));
    }
    // A change is waiting behind a pause, so what runs is the stable version and the template comes next.
    let running = seen.revisions.iter().filter(|each| each.pods.desired > 0 && !each.revision.is(&seen.template));
    match running.max_by_key(|each| (each.pods.available, each.pods.desired)) {
        Some(stable) => Decision::starting(Start { revision: stable.revision.clone(), ..start }),
        None => Decision::waiting(Waiting::WorkloadPaused(seen.workload.clone())),
    }
}

/// A managed workload with a stable revision on record.
#[derive(Clone, Copy)]
struct InPlace<'a> {
    context: Context<'a>,
    seen: &'a Observation,
    newest: &'a Rollout,
    stable: &'a Rollout,
}

impl<'a> InPlace<'a> {
    fn decide(self) -> Decision {
        let is_finished = self.newest.progress.is_finished();
        if let Some(obstacle) = self.context.obstacle(self.seen) {
            return if is_finished { Decision::waiting(obstacle) } else { self.turn().suspend(Vec::new(), obstacle) };
        }
        if is_finished {
            self.stand_by()
        } else if self.newest.cause == Cause::Restart && !self.has_template(self.newest.revision()) {
            self.restart()
        } else if self.newest.cause.is_rollback() {
            self.roll_back()
        } else {
            self.go_forward()
        }
    }

    fn turn(self) -> Turn<'a> {
        Turn::new(self.context.situation, self.newest)
    }

    fn has_template(self, revision: &Revision) -> bool {
        self.seen.template.is(revision)
    }

    /// Whether the template is the stable one only because the newest rollout put it back, to take its own version down.
    fn is_restored(self) -> bool {
        self.seen.restored_by.as_ref() == Some(&self.newest.id.uid) && self.has_template(self.stable.revision())
    }

    fn superseded(self) -> Decision {
        let message = if self.has_template(self.stable.revision()) {
            "the template went back to the stable revision"
        } else {
            "the template changed again"
        };
        end(self.newest, self.context.situation.now, Outcome::Superseded, message)
    }

    /// Whether two revisions must never run at once.
    fn is_exclusive(self) -> bool {
        self.newest.plan.recreates() || self.seen.recreates
    }

    fn release(self, version: Version) -> Vec<Target> {
        let release = Intent::Release { version, exclusive: self.is_exclusive(), forget: false, stable: None };
        vec![release.on(&self.seen.workload)]
    }

    /// A user's pause is never lifted, and no release goes forward under it. Backing out still works.
    fn users_pause(self) -> Option<Waiting> {
        (self.seen.hold == Some(Hold::User)).then(|| Waiting::WorkloadPaused(self.seen.workload.clone()))
    }
}

/// A rollout of the workload's template that falls back on `stable`, unless the plan does not suit the workload.
pub(super) fn start(context: Context, cause: Cause, seen: &Observation, stable: &Rollout) -> Result<Start, Waiting> {
    let start = Start { replaces: Some(stable.revision().clone()), ..context.start(cause, seen, seen.size) };
    forward::misfit(&start.plan, seen).map_or(Ok(start), Err)
}
