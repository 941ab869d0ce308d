//! Taking a version back: every pod returns to the stable revision, and the template stays as it is.

use super::{Group, InPlace};
use crate::{
    goal::Split,
    progression::{
        Context, Draft,
        turn::{Moves, Turn},
        walk::Mover,
        waves::awaits_later_waves,
    },
    rollout::{Entry, Outcome, Progress},
    waiting::Waiting,
    workload::Observation,
};

/// The way back to the stable version, for a deleted plan, while it cannot be left to Kubernetes.
pub(in crate::progression) fn take_back_without_room(
    context: Context,
    seen: &Observation,
    newest: Entry,
    stable: Entry,
) -> Option<Draft> {
    let member = InPlace { context, seen, newest, stable };
    member.is_short_of_room(&newest.progress).then(|| {
        let group = Group { context, rollout: newest.rollout, members: vec![member], newcomers: Vec::new() };
        let mut turn = group.turn();
        group.way_back(&mut turn);
        let moves = group.all_stable(&mut turn, |_| false);
        turn.conclude(moves, Waiting::Preparing("making room for the stable version's pods"))
    })
}

impl Group<'_> {
    /// The templates are not to run, so the stable revisions do, unless the plan says to hold a failure.
    pub(super) fn keep_stable(&self) -> Draft {
        let (rollout, situation, cause) = (self.rollout, self.context.situation, self.rollout.cause_of_failure());
        let mut turn = self.turn();
        if let Some(step) = rollout.next_step(&rollout.progress).filter(|_| situation.is_holding_failure()) {
            turn.progress.settle();
            let moves = self.stand(step, &mut turn);
            return turn.conclude(moves, Waiting::FailureHeld { cause });
        }
        let waiting = match self.revert(&mut turn) {
            None => Waiting::Reverted { cause },
            Some((ready, left)) => {
                let trouble = self.members.iter().find_map(|member| member.stable_pods().trouble());
                Waiting::Reverting { cause, ready, goal: self.size(), left, trouble }
            }
        };
        let moves = self.all_stable(&mut turn, |member| situation.history.barrier_of(member.seen).is_some());
        // Old pods do not start beside a gate that may need them stopped.
        let is_exposed = self.members.iter().any(|member| member.is_exclusive())
            && rollout.progress.runs().any(|run| run.is_running(situation.pods));
        turn.conclude(if is_exposed { Moves::new() } else { moves }, waiting)
    }

    /// Like [`Self::way_back`], and settles the rollout at the end of it.
    fn revert(&self, turn: &mut Turn) -> Option<(u32, u32)> {
        if turn.progress.is_settled() {
            return None;
        }
        turn.progress.counts = self.all_counts();
        let way_back = self.way_back(turn);
        if way_back.is_none() {
            turn.progress.settle();
            turn.progress.timers.stop();
            turn.note("Reverted", "every pod is back on the stable revision");
        }
        way_back
    }

    /// The stable pods ready and the others left, until every member is back on its stable revision.
    pub(super) fn way_back(&self, turn: &mut Turn) -> Option<(u32, u32)> {
        let others = |member: InPlace| member.seen.pods_besides(member.stable.revision());
        let ready = self.sum(|member| member.stable_pods().available);
        let left = self.sum(|member| others(member).desired)
            + self.newcomers.iter().map(|it| it.seen.pods().desired).sum::<u32>();
        let alive = self.sum(|member| others(member).alive);
        // A revert has no deadline to miss, but being stuck lets it overflow.
        turn.is_stuck(i64::from(ready) - i64::from(left) - i64::from(alive), self.size());
        let is_back =
            self.members.iter().all(|member| member.is_back()) && self.newcomers.iter().all(|it| it.is_down());
        (!is_back).then_some((ready, left))
    }

    /// `may_restore` says whether a member's template may be replaced by the stable one.
    pub(super) fn all_stable(&self, turn: &mut Turn, may_restore: impl Fn(InPlace) -> bool) -> Moves {
        let each =
            |member: &InPlace| member.split(Split { may_restore: may_restore(*member), ..member.all_stable(turn) });
        let is_due = |entry: Entry| !awaits_later_waves(self.context.situation, entry);
        let newcomers = self.newcomers.iter().filter(|it| it.last.is_some_and(is_due)).map(|it| it.run(0));
        self.members.iter().filter(|member| is_due(member.newest)).map(each).chain(newcomers).collect()
    }
}

impl InPlace<'_> {
    pub(super) fn is_own_failure(self) -> bool {
        self.newest.moves()
            && self.has_template(self.newest.revision())
            && self.newest.progress.outcome().is_some_and(Outcome::condemns)
    }

    fn is_back(self) -> bool {
        let (seen, stable) = (self.seen, self.stable_pods());
        let is_alone = seen.pods_besides(self.stable.revision()).desired == 0 && stable.desired == seen.size;
        let is_whole = seen.controls_its_pods() && stable.available + seen.max_unavailable >= seen.size;
        seen.current && is_alone && is_whole && !self.is_steered()
    }

    /// Kubernetes waits up to 17 minutes before it asks again for a pod that was refused, and we ask as soon as there
    /// is room. So the workload stays in our hands meanwhile, unless that gets nowhere.
    pub(super) fn is_short_of_room(self, progress: &Progress) -> bool {
        self.seen.hold.is_some() && self.seen.pods().refusal.is_some() && !progress.timers.overflow
    }
}
