//! What a plan's rollouts say, taken together.

use std::sync::Arc;

use super::{Cause, Entry, Outcome, Phase, Refusal, Rollout};
use crate::workload::{Observation, Revision, Version};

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

    /// Every member of every rollout, newest first.
    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        self.newest_first().flat_map(Rollout::entries)
    }

    /// The rollouts of one workload, and not of an earlier one that had its name.
    pub(crate) fn of(self, uid: &str) -> impl Iterator<Item = Entry<'a>> {
        self.entries().filter(move |entry| entry.member.uid == uid)
    }

    /// The rollout whose revision is the one to fall back on. A rollback counts from when it
    /// starts, or a revision that arrived meanwhile would fall back on the one being left.
    pub(crate) fn stable(self, uid: &str) -> Option<Entry<'a>> {
        self.fallbacks(uid).next()
    }

    /// The stable rollout, and those that were before it.
    pub(crate) fn fallbacks(self, uid: &str) -> impl Iterator<Item = Entry<'a>> {
        let has_begun_back = |it: &Entry| it.cause.is_rollback() && it.progress.started_at.is_some();
        self.of(uid).filter(move |it| it.has_succeeded() || !it.moves() || has_begun_back(it))
    }

    pub fn version_of(self, revision: &Revision) -> Version {
        let recorded = self.entries().find(|entry| entry.revision().is(revision));
        Version { revision: revision.clone(), template: recorded.map(|entry| entry.member.template.clone()) }
    }

    /// A workload's template, which may be one on record with other restart markers.
    pub(crate) fn template_of(self, seen: &Observation) -> Version {
        let markers = seen.restart.as_ref().map_or(&[][..], |restart| &restart.markers);
        let marked = self.look_alike(seen).map(|entry| entry.member.template.with_markers(markers));
        let known = self.version_of(&seen.template);
        Version { template: known.template.or(marked.filter(|it| it.revision().is(&seen.template))), ..known }
    }

    /// The rollout that keeps a workload's template from starting by itself, whatever restart markers it has gained.
    pub(crate) fn barrier_of(self, seen: &Observation) -> Option<Entry<'a>> {
        self.barrier_to(&seen.uid, self.look_alike(seen).map_or(&seen.template, Entry::revision))
    }

    /// For a template that is not on record, the last rollout of one that differs from it only in restart markers.
    pub(crate) fn look_alike(self, seen: &Observation) -> Option<Entry<'a>> {
        let has_barrier = self.of(&seen.uid).any(|entry| entry.cause == Cause::Undo || is_barring(entry));
        if !has_barrier || self.of(&seen.uid).any(|entry| entry.revision().is(&seen.template)) {
            return None;
        }
        let unmarked = seen.restart.as_ref().map_or(&seen.template.digest, |restart| &restart.unmarked_digest);
        let is_alike = |entry: &Entry| entry.member.template.with_markers(&[]).revision().digest == *unmarked;
        // A restart of the stable version that failed says nothing against the next.
        self.of(&seen.uid).find(is_alike).filter(|_| self.stable(&seen.uid).filter(is_alike).is_none())
    }

    /// The rollout that keeps a revision from starting by itself: its own failure or test, or the undo that left it.
    fn barrier_to(self, uid: &str, revision: &Revision) -> Option<Entry<'a>> {
        // An undo that leaves a restart also leaves the version that was restarted.
        let leaves_its_restart = |undo: Entry| {
            let own = self.of(uid).find(|entry| entry.revision().is(revision));
            let restart = self.restart_left_by(undo);
            own.zip(restart).is_some_and(|(own, restart)| are_alike(own, restart) && !are_alike(own, undo))
        };
        let undoes = |entry: Entry| {
            let leaves_it = || entry.member.replaces.as_ref().is_some_and(|left| left.is(revision));
            // A member that had no version to go back to stays down.
            let keeps_it_down = entry.is_unreleased() && entry.revision().is(revision);
            entry.cause == Cause::Undo && (keeps_it_down || entry.moves() && (leaves_it() || leaves_its_restart(entry)))
        };
        let mut all = self.newest_first().flat_map(Rollout::all_entries).filter(|entry| entry.member.uid == uid);
        let last_word = all.find(|entry| !entry.is_unreleased() && entry.revision().is(revision) || undoes(*entry))?;
        (undoes(last_word) || is_barring(last_word)).then_some(last_word)
    }

    pub(super) fn restart_left_by(self, undo: Entry) -> Option<Entry<'a>> {
        let left = undo.member.replaces.as_ref().filter(|_| undo.cause == Cause::Undo && undo.moves())?;
        self.of(&undo.member.uid).find(|entry| entry.cause == Cause::Restart && entry.revision().is(left))
    }

    /// The rollout that a release token began, if that version has not gone out since.
    pub(crate) fn unshipped(self, token: &str) -> Option<&'a Rollout> {
        self.newest()?.members.iter().find_map(|member| {
            let own = || self.of(&member.uid).filter(|entry| entry.plan.release_token.as_deref() == Some(token));
            let first = own().filter(|entry| entry.is_gated() && entry.moves()).last()?;
            // A reloader may have marked the template on its way.
            let is_same = |entry: Entry| entry.revision().is(first.revision()) || are_alike(entry, first);
            (!own().any(|entry| entry.progress.phase() == Phase::Complete && is_same(entry))).then_some(first.rollout)
        })
    }

    /// Where `undo` leads: rollout `number`, or else the last success with other templates than `current`, which has
    /// each member's UID and revision.
    pub(crate) fn undo_target(
        self,
        current: &[(&str, &Revision)],
        number: Option<u32>,
    ) -> Result<&'a Rollout, Refusal> {
        let Some(number) = number else {
            let is_fit = |rollout: &&'a Rollout| {
                let differs = |entry: &Entry| {
                    current.iter().any(|(uid, revision)| *uid == entry.member.uid && !entry.revision().is(revision))
                };
                let mut different = rollout.entries().filter(differs);
                // Undoing twice goes further back, and not to a revision that the first undo left.
                let is_left = |entry: Entry| self.barrier_to(&entry.member.uid, entry.revision()).is_some();
                rollout.has_succeeded()
                    && !different.clone().any(is_left)
                    && different.any(|it| !self.was_restarted(it))
            };
            return self.newest_first().find(is_fit).ok_or(Refusal::NothingToUndo);
        };
        let rollout =
            self.newest_first().find(|rollout| rollout.number == number).ok_or(Refusal::NoSuchRevision(number))?;
        if !rollout.has_succeeded() {
            return Err(Refusal::NeverSucceeded(rollout.id.name.clone()));
        }
        Ok(rollout)
    }

    /// Whether a later restart stands for the same version.
    fn was_restarted(self, entry: Entry) -> bool {
        let mut later = self.of(&entry.member.uid).take_while(|later| later.number > entry.number);
        later.any(|later| {
            later.cause == Cause::Restart && later.moves() && later.has_succeeded() && are_alike(later, entry)
        })
    }
}

/// Whether their templates differ in restart markers at most.
pub(crate) fn are_alike(one: Entry, other: Entry) -> bool {
    one.member.template.with_markers(&[]) == other.member.template.with_markers(&[])
}

fn is_barring(entry: Entry) -> bool {
    entry.moves() && entry.progress.outcome().is_some_and(Outcome::bars)
}
