//! Between rollouts: starting the next one, or keeping a template from running.

use super::{Group, InPlace};
use crate::{
    progression::{Draft, Entrant, admit::admit},
    rollout::{Cause, Entry, History, Outcome},
    waiting::Waiting,
    workload::Version,
};

/// What one member needs between rollouts.
enum Stance {
    Own(Box<Draft>),
    /// Its template is not to run, and the plan says how the way back is going.
    TakeBack,
    /// The same, and the plan says this instead. `None` is ready.
    TakeBackSaying(Option<Waiting>),
}

impl From<Draft> for Stance {
    fn from(draft: Draft) -> Self {
        Self::Own(draft.into())
    }
}

impl Group<'_> {
    pub(super) fn stand_by(&self) -> Draft {
        let (mut own, mut members, mut instead) = (Draft::default(), Vec::new(), None);
        for member in &self.members {
            match member.stance() {
                Stance::Own(draft) => own = own.and(*draft),
                Stance::TakeBack => members.push(*member),
                Stance::TakeBackSaying(waiting) => {
                    members.push(*member);
                    instead.get_or_insert(waiting);
                }
            }
        }
        if members.is_empty() {
            return own;
        }
        let back = Self { members, ..*self }.keep_stable();
        own.and(Draft { waiting: instead.unwrap_or(back.waiting), ..back })
    }
}

impl InPlace<'_> {
    fn stance(self) -> Stance {
        let (context, seen) = (self.context, self.seen);
        let mismatch = context.token_mismatch(seen);
        let is_stable = self.has_template(self.stable.revision());
        let was_test = |entry: Entry| entry.progress.outcome() == Some(Outcome::Tested);
        if is_stable && self.newest.number == self.stable.number && self.newest.has_succeeded() {
            return self.rest(mismatch).into();
        }
        // It reads as it would with the failed template still there, until someone releases or undoes something.
        if self.is_restored() && context.plan.release_token == self.newest.plan.release_token {
            return if was_test(self.newest) { Stance::TakeBackSaying(None) } else { Stance::TakeBack };
        }
        if seen.hold.is_none() && !is_stable {
            return self.follow_kubernetes().into();
        }
        match (mismatch, context.situation.history.barrier_of(seen).filter(|_| !is_stable)) {
            // Taking the template's pods back would stop those that were found.
            (Some(mismatch), _) if self.found_for_next().is_some() => Draft::waiting(mismatch).into(),
            (Some(mismatch), _) => Stance::TakeBackSaying(Some(mismatch)),
            (None, Some(_)) if let Some(restart) = self.restart_wanted().filter(|_| self.is_taken_back()) => {
                Draft::starting(admit(context, Cause::Restart, &[restart])).into()
            }
            (None, Some(_)) if self.is_own_failure() => Stance::TakeBack,
            (None, Some(barrier)) if was_test(barrier) => Stance::TakeBackSaying(None),
            (None, Some(barrier)) => Stance::TakeBackSaying(Some(barred_by(barrier, self.context.situation.history))),
            (None, None) => {
                let entrant = Entrant { found: self.found_for_next(), ..Entrant::of(seen) };
                let cause = match &seen.restart {
                    _ if is_stable => Cause::Revert,
                    Some(restart) if restart.is_ordered_of(&self.stable.member.template) => Cause::Restart,
                    _ => Cause::Update,
                };
                match admit(context, cause, &[entrant.replacing(self.stable.revision())]) {
                    Ok(start) => Draft::starting(Ok(start)).into(),
                    Err(waiting) => Stance::TakeBackSaying(Some(waiting)),
                }
            }
        }
    }

    /// The template is the stable one. It may still be held, by a change that came to nothing.
    fn rest(self, mismatch: Option<Waiting>) -> Draft {
        let situation = self.context.situation;
        if self.seen.is_handed_back() {
            let waiting = mismatch.or((!situation.hold_installed).then_some(Waiting::HoldMissing));
            return Draft { waiting, ..Draft::default() };
        }
        match self.users_pause().filter(|_| !self.seen.runs_only_template()) {
            Some(waiting) => Draft::waiting(waiting),
            None => Draft {
                goals: situation.goals([self.hand_back(self.stable.version())]),
                ..Draft::waiting(Waiting::Preparing("handing the workload back to Kubernetes"))
            },
        }
    }

    /// A template went out without the hold. What it leads to is adopted.
    fn follow_kubernetes(self) -> Draft {
        let seen = self.seen;
        if seen.is_handed_back() && seen.runs_only_template() && seen.pods().available >= seen.size {
            return Draft::starting(admit(self.context, Cause::Adoption, &[Entrant::of(seen)]));
        }
        let hand_back = || self.hand_back(Version { revision: seen.template.clone(), template: None });
        let goals = self.context.situation.goals((!seen.is_handed_back()).then(hand_back));
        Draft { goals, ..Draft::waiting(Waiting::WorkloadRolling(seen.workload.clone())) }
    }
}

fn barred_by(barrier: Entry, history: History) -> Waiting {
    let is_undone = barrier.cause == Cause::Undo;
    let barred = if is_undone { history.replaced_by(barrier) } else { Some(barrier) };
    let images = barred.map(|barred| barred.member.template.images().into_values().collect()).unwrap_or_default();
    let failure = barrier.progress.ending().filter(|_| !is_undone).map(|ending| ending.message.clone());
    Waiting::RevisionBarred { images, rollout: barrier.id.name.clone(), is_undone, failure }
}
