//! What one member needs while no rollout moves it.

use super::{InPlace, Newcomer};
use crate::{
    progression::{Context, Draft, Entrant, config},
    rollout::{Cause, Entry, Outcome},
    waiting::Waiting,
    workload::Version,
};

pub(super) enum Stance {
    /// It has its stable template, and holds up no other member.
    Rests(Box<Draft>),
    /// No rollout starts until this is over.
    Busy(Box<Draft>),
    /// Its template is not to run, and the plan says how the way back is going.
    TakeBack,
    /// The same, and the plan says this instead. `None` is ready.
    TakeBackSaying(Option<Waiting>),
    Wants(Cause, Box<Entrant>),
}

fn was_test(entry: Entry) -> bool {
    entry.progress.outcome() == Some(Outcome::Tested)
}

impl Newcomer<'_> {
    pub(super) fn stance(self, context: Context) -> Stance {
        let newest = context.situation.history.newest().map(|newest| newest.number);
        match self.barrier {
            None => Stance::Wants(Cause::Update, Entrant::of(self.seen).into()),
            Some(barrier) if was_test(barrier) => Stance::TakeBackSaying(None),
            Some(barrier) if barrier.cause == Cause::Undo => Stance::TakeBackSaying(Some(barred_by(context, barrier))),
            Some(barrier) if Some(barrier.number) == newest => Stance::TakeBack,
            Some(barrier) => Stance::TakeBackSaying(Some(Waiting::Reverted { cause: barrier.cause_of_failure() })),
        }
    }
}

impl<'a> InPlace<'a> {
    /// Between rollouts.
    pub(super) fn stance(self) -> Stance {
        let (context, seen) = (self.context, self.seen);
        if let Some(obstacle) = context.obstacle(seen) {
            return Stance::Busy(Draft::waiting(obstacle).into());
        }
        let (mismatch, is_stable) = (context.token_mismatch(seen), self.has_template(self.stable.revision()));
        let was_left_stable = self.newest.has_succeeded() || !self.newest.moves();
        if is_stable && self.newest.number == self.stable.number && was_left_stable {
            return Stance::Rests(self.rest(mismatch).into());
        }
        // It reads as it would with the failed template still there, until someone releases or undoes something.
        if self.is_restored() && context.plan.release_token == self.newest.plan.release_token {
            return if was_test(self.newest) { Stance::TakeBackSaying(None) } else { Stance::TakeBack };
        }
        if seen.hold.is_none() && !is_stable {
            return self.follow_kubernetes();
        }
        match (mismatch, self.barrier()) {
            // Taking the template's pods back would stop those that were found.
            (Some(mismatch), _) if self.found_for_next().is_some() => Stance::Busy(Draft::waiting(mismatch).into()),
            (Some(mismatch), _) => Stance::TakeBackSaying(Some(mismatch)),
            (None, Some(_)) if let Some(restart) = self.restart_wanted().filter(|_| self.is_taken_back()) => {
                Stance::Wants(Cause::Restart, restart.into())
            }
            (None, Some(_)) if self.is_own_failure() => Stance::TakeBack,
            (None, Some(barrier)) if was_test(barrier) => Stance::TakeBackSaying(None),
            (None, Some(barrier)) => Stance::TakeBackSaying(Some(barred_by(context, barrier))),
            (None, None) => {
                let entrant = Entrant { found: self.found_for_next(), ..Entrant::of(seen) };
                let cause = match &seen.restart {
                    _ if is_stable => Cause::Revert,
                    Some(restart) if restart.is_ordered_of(&self.stable.member.template) => Cause::Restart,
                    _ => Cause::Update,
                };
                Stance::Wants(cause, entrant.replacing(self.stable.revision()).into())
            }
        }
    }

    /// While a rollout moves other members. The draft has only goals, or the rollout's end.
    pub(super) fn stand_aside(self) -> Draft {
        if self.has_template(self.stable.revision()) {
            let goals = self.context.obstacle(self.seen).map_or_else(|| self.rest(None).goals, |_| Vec::new());
            Draft { goals, ..Draft::default() }
        } else if !self.newest.is_gated() && self.barrier().is_some() {
            let back = self.split(self.all_stable(&mut self.turn()));
            Draft { goals: self.context.situation.goals([back]), ..Draft::default() }
        } else {
            self.stop_keeping_old().unwrap_or_else(|| self.superseded())
        }
    }

    /// The rollout that keeps its template from starting by itself.
    pub(super) fn barrier(self) -> Option<Entry<'a>> {
        self.context.situation.history.barrier_of(self.seen).filter(|_| !self.has_template(self.stable.revision()))
    }

    /// The template is the stable one. It may still be held, by a change that came to nothing.
    fn rest(self, mismatch: Option<Waiting>) -> Draft {
        let situation = self.context.situation;
        if self.seen.is_handed_back() {
            let waiting = mismatch.or((!situation.hold_installed).then_some(Waiting::HoldMissing));
            return Draft { waiting, ..Draft::default() };
        }
        if config::is_pinned(self.seen, self.stable) {
            let goals = situation.goals([self.split(self.all_stable(&mut self.turn()))]);
            return Draft { goals, waiting: mismatch, ..Draft::default() };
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
    fn follow_kubernetes(self) -> Stance {
        let seen = self.seen;
        if seen.is_handed_back() && seen.runs_only_template() && seen.pods().available >= seen.size {
            return Stance::Wants(Cause::Adoption, Entrant::of(seen).into());
        }
        let hand_back = || self.hand_back(Version { revision: seen.template.clone(), template: None });
        let goals = self.context.situation.goals((!seen.is_handed_back()).then(hand_back));
        Stance::Busy(Draft { goals, ..Draft::waiting(Waiting::WorkloadRolling(seen.workload.clone())) }.into())
    }
}

fn barred_by(context: Context, barrier: Entry) -> Waiting {
    let is_undone = barrier.cause == Cause::Undo;
    let barred =
        if is_undone && barrier.moves() { context.situation.history.replaced_by(barrier) } else { Some(barrier) };
    Waiting::RevisionBarred {
        member: context.plan.name_among_others(&barrier.member.workload),
        images: barred.map(|barred| barred.member.template.images().into_values().collect()).unwrap_or_default(),
        rollout: barrier.id.name.clone(),
        is_undone,
        failure: barrier.progress.ending().filter(|_| !is_undone).map(|ending| ending.message.clone()),
    }
}
