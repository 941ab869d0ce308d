//! What a plan's rollouts say, taken together.

use std::sync::Arc;

use super::{Cause, Outcome, Phase, Refusal, Rollout};
use crate::{
    goal::Version,
    workload::{Observation, Revision},
};

/// A plan's rollouts, oldest first.
#[derive(Clone, Copy, Debug, Default)]
pub struct History<'a>(pub &'a [Arc<Rollout>]);

impl<'a> History<'a> {
    pub fn newest(self) -> Option<&'a Rollout> {
        self.newest_first().next()
    }

    pub fn newest_first(self) -> impl Iterator<Item = &'a Rollout> {
        self.0.iter().rev().map(Arc::as_ref)
    }

    pub(crate) fn next_number(self) -> u32 {
        self.newest().map_or(1, |newest| newest.number.saturating_add(1))
    }

    /// The rollouts of one workload, and not of an earlier one that had its name.
    fn of(self, uid: &str) -> impl Iterator<Item = &'a Rollout> {
        self.newest_first().filter(move |rollout| rollout.target.uid == uid)
    }

    /// The rollout whose revision is the one to fall back on. A rollback counts from when it
    /// starts, or a revision that arrived meanwhile would fall back on the one being left.
    pub(crate) fn stable(self, uid: &str) -> Option<&'a Rollout> {
        self.of(uid).find(|rollout| {
            rollout.has_succeeded() || rollout.cause.is_rollback() && rollout.progress.started_at.is_some()
        })
    }

    pub fn version_of(self, revision: &Revision) -> Version {
        let recorded = self.newest_first().find(|rollout| rollout.revision().is(revision));
        Version { revision: revision.clone(), template: recorded.map(|rollout| rollout.target.template.clone()) }
    }

    /// The rollout that keeps a workload's template from starting by itself, whatever restart markers it has gained.
    pub(crate) fn barrier_of(self, seen: &Observation) -> Option<&'a Rollout> {
        self.barrier_to(&seen.uid, self.look_alike(seen).map_or(&seen.template, Rollout::revision))
    }

    /// For a template that is not on record, the last rollout of one that differs from it only in restart markers.
    pub(crate) fn look_alike(self, seen: &Observation) -> Option<&'a Rollout> {
        let has_barrier = self.of(&seen.uid).any(|rollout| rollout.cause == Cause::Undo || is_barring(rollout));
        if !has_barrier || self.of(&seen.uid).any(|rollout| rollout.revision().is(&seen.template)) {
            return None;
        }
        let unmarked = seen.restart.as_ref().map_or(&seen.template.digest, |restart| &restart.unmarked_digest);
        let is_alike = |rollout: &&Rollout| rollout.target.template.with_markers(&[]).revision().digest == *unmarked;
        // A restart of the stable version that failed says nothing against the next.
        self.of(&seen.uid).find(is_alike).filter(|_| self.stable(&seen.uid).filter(is_alike).is_none())
    }

    /// The rollout that keeps a revision from starting by itself: its own failure or test, or the undo that left it.
    fn barrier_to(self, uid: &str, revision: &Revision) -> Option<&'a Rollout> {
        let undoes = |rollout: &Rollout| {
            rollout.cause == Cause::Undo && rollout.target.replaces.as_ref().is_some_and(|left| left.is(revision))
        };
        let last_word = self.of(uid).find(|rollout| rollout.revision().is(revision) || undoes(rollout))?;
        (undoes(last_word) || is_barring(last_word)).then_some(last_word)
    }

    /// The rollout that a plan's `release` began, if that version has not gone out since.
    pub(crate) fn unshipped(self, release: &str) -> Option<&'a Rollout> {
        let uid = &self.newest()?.target.uid;
        let own = || self.of(uid).filter(|rollout| rollout.plan.release() == Some(release));
        let first = own().filter(|rollout| rollout.is_gated()).last()?;
        // A reloader may have marked the template on its way.
        let unmarked = |rollout: &Rollout| rollout.target.template.with_markers(&[]);
        let is_same =
            |rollout: &Rollout| rollout.revision().is(first.revision()) || unmarked(rollout) == unmarked(first);
        let ships_it = |rollout: &Rollout| rollout.progress.phase == Phase::Complete && is_same(rollout);
        (!own().any(ships_it)).then_some(first)
    }

    /// Where `undo` leads: rollout `number`, or else the last success with another template than `current`.
    pub(crate) fn undo_target(
        self,
        uid: &str,
        current: &Revision,
        number: Option<u32>,
    ) -> Result<&'a Rollout, Refusal> {
        let Some(number) = number else {
            // Undoing twice goes further back, and not to the revision that the first undo left.
            let is_fit = |rollout: &&Rollout| {
                rollout.has_succeeded()
                    && !rollout.revision().is(current)
                    && self.barrier_to(uid, rollout.revision()).is_none()
            };
            return self.of(uid).find(is_fit).ok_or(Refusal::NothingToUndo);
        };
        let rollout =
            self.newest_first().find(|rollout| rollout.number == number).ok_or(Refusal::NoSuchRevision(number))?;
        if !rollout.has_succeeded() {
            return Err(Refusal::NeverSucceeded(rollout.id.name.clone()));
        }
        Ok(rollout)
    }

    /// The rollouts beyond `limit` that nothing depends on.
    pub(crate) fn prunable(self, limit: usize, seen: Option<&Observation>) -> Vec<String> {
        let Some(newest) = self.newest() else { return Vec::new() };
        let uid = &newest.target.uid;
        if self.0.len() <= limit {
            return Vec::new();
        }
        let needed = [
            Some(newest),
            self.stable(uid),
            seen.and_then(|seen| self.barrier_of(seen)),
            seen.and_then(|seen| self.look_alike(seen)),
            newest.plan.release().and_then(|release| self.unshipped(release)),
        ];
        let is_needed = |rollout: &Rollout| needed.iter().flatten().any(|needed| needed.number == rollout.number);
        // Its pods go with it, and one may be a migration.
        let has_pod = |rollout: &Rollout| rollout.progress.runs().any(|run| !run.phase.is_finished());
        let beyond = self.newest_first().skip(limit).filter(|rollout| !is_needed(rollout) && !has_pod(rollout));
        beyond.map(|rollout| rollout.id.name.clone()).collect()
    }
}

fn is_barring(rollout: &Rollout) -> bool {
    rollout.progress.reason.is_some_and(|outcome| outcome.condemns() || outcome == Outcome::Tested)
}
