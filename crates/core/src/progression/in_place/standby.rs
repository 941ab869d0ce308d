//! Between rollouts: starting the next one, or keeping templates from running.

use super::{Findings, Group, InPlace, Newcomer, stance::Stance};
use crate::{
    clock::{Clock, later},
    fields::Period,
    progression::{Context, Draft, Entrant, Start, admit::admit, config},
    rollout::{Cause, Entry},
    waiting::Waiting,
};

/// What the members need, taken together.
#[derive(Default)]
struct Needs<'a> {
    resting: Draft,
    /// Set while no rollout may start.
    busy: Option<Draft>,
    wanted: Vec<(Cause, Entrant)>,
    /// Those that are kept on their stable revisions, or down, until a rollout starts.
    members: Vec<InPlace<'a>>,
    newcomers: Vec<Newcomer<'a>>,
    /// What the plan says in place of how their way back is going.
    instead: Option<Option<Waiting>>,
}

pub(super) fn stand_by<'a>(context: Context<'a>, found: Findings<'a>) -> Draft {
    let mut needs = Needs::of(context, found);
    let mut own = needs.busy.take();
    if let Some((cause, entrants)) = needs.next_rollout(context).filter(|_| own.is_none()) {
        let mut clock =
            Clock { now: context.situation.now, observed_since: context.situation.observed_since, wake: None };
        match admit(context, cause, &entrants).and_then(|start| gathered(context, start, &mut clock)) {
            Ok(start) => return Draft::starting(Ok(start)),
            Err(waiting) => own = Some(Draft { wake: clock.wake, ..Draft::waiting(waiting) }),
        }
    }
    let Needs { resting, members, newcomers, instead, .. } = needs;
    let rollout = context.situation.history.newest().filter(|_| !members.is_empty() || !newcomers.is_empty());
    let back = rollout.map(|rollout| Group { context, rollout, members, newcomers }.keep_stable()).unwrap_or_default();
    own.unwrap_or_default().and(Draft { waiting: instead.unwrap_or(back.waiting), ..back }).and(resting)
}

/// The writes of one release arrive apart, and all of them belong in one rollout.
fn gathered(context: Context, start: Start, clock: &mut Clock) -> Result<Start, Waiting> {
    let is_early = |gather: &Period| !clock.has_reached(later(context.situation.stillness.since, gather.get()));
    context
        .plan
        .gather
        .filter(|_| start.cause != Cause::Adoption)
        .filter(is_early)
        .map(Waiting::Gathering)
        .map_or(Ok(start), Err)
}

impl<'a> Needs<'a> {
    fn of(context: Context, found: Findings<'a>) -> Self {
        let wanted = found.unrecorded.into_iter().map(|entrant| (Cause::Adoption, entrant)).collect();
        let mut needs = Self { busy: found.not_ready.into_iter().reduce(Draft::and), wanted, ..Self::default() };
        for member in found.managed {
            let stance = if context.plan.part_of(&member.seen.workload).is_some() {
                member.stance()
            } else {
                let waiting = Waiting::Preparing("taking back a workload that the plan no longer names");
                needs.add(Stance::Busy(Draft::waiting(waiting).into()));
                Stance::TakeBack
            };
            if needs.add(stance) {
                needs.members.push(member);
            }
        }
        for newcomer in found.newcomers {
            if needs.add(newcomer.stance(context)) && newcomer.last.is_some() {
                needs.newcomers.push(newcomer);
            }
        }
        needs
    }

    /// Says whether the member is to be kept from its template meanwhile.
    fn add(&mut self, stance: Stance) -> bool {
        match stance {
            Stance::Rests(draft) => self.resting = std::mem::take(&mut self.resting).and(*draft),
            Stance::Busy(draft) => self.busy = Some(self.busy.take().unwrap_or_default().and(*draft)),
            Stance::TakeBack => return true,
            Stance::TakeBackSaying(waiting) => {
                self.instead = Some(self.instead.take().flatten().or(waiting));
                return true;
            }
            Stance::Wants(cause, entrant) => {
                // The pods that were found after a restore stay.
                let is_kept_back = cause != Cause::Adoption && entrant.found.is_none();
                self.wanted.push((cause, *entrant));
                return is_kept_back;
            }
        }
        false
    }

    fn wanting(&self, wanted: Cause) -> Vec<Entrant> {
        self.wanted.iter().filter(|(cause, _)| *cause == wanted).map(|(_, entrant)| entrant.clone()).collect()
    }

    /// The first case that applies.
    fn next_rollout(&self, context: Context) -> Option<(Cause, Vec<Entrant>)> {
        let [adoptions, updates, restarts, reverts] =
            [Cause::Adoption, Cause::Update, Cause::Restart, Cause::Revert].map(|cause| self.wanting(cause));
        let of_newcomers = self.newcomers.iter().filter_map(|newcomer| newcomer.barrier);
        let barriers: Vec<Entry> =
            self.members.iter().filter_map(|member| member.barrier()).chain(of_newcomers).collect();
        // A release takes every template along, and a reloader's mark is no reason to try a barred one again.
        let is_release =
            !updates.is_empty() && (barriers.is_empty() || !updates.iter().all(|it| self.is_only_marked(it)));
        // Going back on the member that failed, and not on the others, is a release too if its token says so.
        let is_outdated =
            |barrier: &Entry| barrier.cause != Cause::Undo && barrier.plan.release_token != context.plan.release_token;
        let is_the_rest = !reverts.is_empty() && !barriers.is_empty() && barriers.iter().all(is_outdated);
        let has_other_members =
            context.situation.history.newest().is_some_and(|it| !it.plan.has_members_of(context.plan));
        if !adoptions.is_empty() {
            Some((Cause::Adoption, adoptions))
        } else if is_release || is_the_rest {
            Some((Cause::Update, updates))
        } else if !restarts.is_empty() || !updates.is_empty() {
            Some((Cause::Restart, [restarts, updates].concat()))
        } else if !reverts.is_empty() && barriers.is_empty() {
            Some((Cause::Revert, self.reverting(reverts)))
        } else {
            let lacks_baseline = || context.members_seen().any(|seen| config::lacks_baseline(context, seen));
            let is_at_rest = self.members.is_empty() && self.newcomers.is_empty();
            (has_other_members || is_at_rest && lacks_baseline()).then(|| (Cause::Adoption, Vec::new()))
        }
    }

    /// Whether an entrant's template is its stable one with other restart markers.
    fn is_only_marked(&self, entrant: &Entrant) -> bool {
        let member = self.members.iter().find(|member| member.seen.workload == entrant.workload);
        member
            .is_some_and(|it| it.seen.restart.as_ref().is_some_and(|restart| restart.is_of(&it.stable.member.template)))
    }

    /// Those whose templates we put back ourselves go along.
    fn reverting(&self, mut entrants: Vec<Entrant>) -> Vec<Entrant> {
        let restored = self.members.iter().filter(|member| member.is_restored());
        entrants.extend(restored.map(|member| Entrant::of(member.seen).replacing(member.stable.revision())));
        entrants
    }
}
