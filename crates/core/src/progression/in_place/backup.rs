//! A held workload that was restored from a backup.
//!
//! Its UID is new and its rollouts may have lost their status, so nothing says whether its template had been approved,
//! or had failed. Nor does anything say that the restore is over. So nothing moves until a person chooses.

use super::InPlace;
use crate::{
    plan::BatchGoal,
    progression::{Context, Draft, Entrant, Situation, Start, admit::admit, end},
    rollout::{Cause, Entry, Found, Outcome, Refusal},
    waiting::Waiting,
    workload::{Observation, Revision, Version},
};

pub(in crate::progression) fn awaits_choice(situation: &Situation, seen: &Observation) -> bool {
    // Without the hold installed at the time, the workload has no mark.
    let has_earlier_life = situation.history.newest().zip(situation.stored).is_some_and(|(newest, stored)| {
        newest.plan_id.uid != stored.uid && !newest.is_of(&seen.uid) && seen.pods().desired > 0
    });
    let is_chosen = situation.history.stable(&seen.uid).is_some()
        || situation.history.of(&seen.uid).any(|entry| entry.member.found.is_some());
    seen.hold.is_some() && !is_chosen && (seen.from_backup || has_earlier_life)
}

pub(in crate::progression) fn reason(situation: &Situation, seen: &Observation) -> Waiting {
    Waiting::RestoredFromBackup { workload: seen.workload.clone(), has_stable: stable(situation, seen).is_some() }
}

pub(super) fn wait(situation: &Situation, seen: &Observation) -> Draft {
    match situation.history.newest().filter(|newest| !newest.progress.is_finished()) {
        Some(install) => end(install, situation.now, Outcome::Superseded, "the workload was restored from a backup"),
        None => Draft::waiting(reason(situation, seen)),
    }
}

/// The version to fall back on: by the restored rollouts, or else the one with the most pods.
pub(in crate::progression) fn stable(situation: &Situation, seen: &Observation) -> Option<Version> {
    let is_from_before = |entry: &Entry| entry.member.workload == seen.workload && entry.member.uid != seen.uid;
    let by_record = situation.history.entries().find(is_from_before).and_then(|last| {
        let runs_alone = seen.pods_besides(last.revision()).desired == 0 && seen.pods().desired >= seen.size.max(1);
        // Without a status, pods that a later template has found in place are the only sign of a success.
        let has_won = last.has_succeeded() || !last.is_gated() || runs_alone && !last.revision().is(&seen.template);
        if has_won { Some(last.revision()) } else { last.member.replaces.as_ref() }
    });
    let by_pods = || {
        let others = seen.revisions.iter().filter(|each| each.pods.desired > 0 && !each.revision.is(&seen.template));
        others.max_by_key(|each| each.pods.desired).map(|each| &each.revision)
    };
    let is_to_be_had = |revision: &&Revision| {
        situation.history.version_of(revision).template.is_some() || seen.pods_of(revision).desired > 0
    };
    by_record.filter(is_to_be_had).or_else(by_pods).map(|revision| situation.history.version_of(revision))
}

fn awaiting<'a>(context: Context<'a>) -> impl Iterator<Item = &'a Observation> {
    context.members_seen().filter(move |seen| awaits_choice(context.situation, seen))
}

/// Records the stable versions, and the pods that were found. The templates' own rollout follows from that.
pub(in crate::progression) fn go_on(context: Context) -> Result<Start, Waiting> {
    let (mut adopted, mut installed) = (Vec::new(), Vec::new());
    for seen in awaiting(context) {
        let found = Found { new: seen.pods_of(&seen.template).desired, old: seen.pods_besides(&seen.template).desired };
        let own = Entrant { found: Some(found), ..Entrant::of(seen) };
        match stable(context.situation, seen) {
            Some(version) => adopted.push(Entrant { version, ..own }.replacing(&seen.template)),
            None if found.new > 0 => adopted.push(own),
            None => installed.push(own),
        }
    }
    if adopted.is_empty() {
        admit(context, Cause::Install, &installed)
    } else {
        admit(context, Cause::Adoption, &adopted)
    }
}

pub(in crate::progression) fn go_back(context: Context) -> Result<Start, Refusal> {
    let entrant = |seen: &Observation| {
        let version = stable(context.situation, seen)?;
        let replaces = Some(seen.template.clone()).filter(|left| !left.is(&version.revision));
        Some(Entrant { version, replaces, ..Entrant::of(seen) })
    };
    let entrants: Vec<Entrant> = awaiting(context).filter_map(entrant).collect();
    if entrants.is_empty() { Err(Refusal::NothingToUndo) } else { Ok(admit(context, Cause::Undo, &entrants)?) }
}

impl InPlace<'_> {
    /// What was found running, if the template's rollout is the next after a restore.
    pub(super) fn found_for_next(self) -> Option<Found> {
        let is_next = self.newest.cause == Cause::Adoption
            && self.newest.member.replaces.as_ref().is_some_and(|next| self.has_template(next));
        self.newest.member.found.filter(|_| is_next)
    }

    /// A goal that stops none of the pods that were found, and starts no old ones where those had gone.
    pub(super) fn keeping_found(self, goal: BatchGoal) -> BatchGoal {
        let (Some(found), size) = (self.newest.member.found, self.seen.size) else { return goal };
        // Pods that were found on top go, since their traffic must begin again.
        if self.begins_on_top() {
            return goal;
        }
        if self.newest.part.recreates() {
            return if found.old == 0 {
                BatchGoal { new: goal.new.max(found.new.min(size)), old: 0, ..goal }
            } else {
                goal
            };
        }
        if found.old == 0 && found.new >= size.max(1) {
            return BatchGoal { new: size, old: 0, ..goal };
        }
        let most = size.saturating_sub(u32::from(self.seen.max_surge == 0));
        BatchGoal { new: goal.new.max(found.new.min(most)), ..goal }
    }
}
