//! Restarting the stable version while the template is one that may not run.
//!
//! `tranche restart` and reloaders both mark the template. The pods that they mean are the stable ones, so they get the marker.

use super::{Group, InPlace};
use crate::{
    progression::{Draft, Entrant, turn::Turn},
    rollout::{Cause, Outcome, Stage},
    waiting::Waiting,
    workload::Version,
};

impl InPlace<'_> {
    /// A restart borrows the stable set, and Kubernetes would then give its pods to what is left of a failed one.
    pub(super) fn is_taken_back(self) -> bool {
        self.newest.cause == Cause::Restart || self.newest.stage() == Stage::Settled
    }

    /// The restart that a barred template asks for, if it has a marker that the stable version lacks.
    pub(super) fn restart_wanted(self) -> Option<Entrant> {
        let (context, seen) = (self.context, self.seen);
        let restart = seen.restart.as_ref().filter(|_| !context.is_paused && self.users_pause().is_none())?;
        context.situation.history.look_alike(seen)?;
        let template = self.stable.member.template.with_markers(&restart.markers);
        (template != self.stable.member.template).then(|| {
            let version = Version { revision: template.revision(), template: Some(template) };
            Entrant { version, ..Entrant::of(seen) }.replacing(self.stable.revision())
        })
    }
}

impl<'a> Group<'a> {
    /// Once a template is the marked stable version itself, a restart is a rollback like any other.
    pub(super) fn is_restarting(&self) -> bool {
        self.rollout.cause == Cause::Restart && self.members.iter().any(|it| !it.has_template(it.newest.revision()))
    }

    /// The pods are stepped to the marked stable version as they are for an abort.
    pub(super) fn restart(&self) -> Draft {
        let marked = |member: &InPlace<'a>| InPlace { stable: member.newest, ..*member };
        let is_overtaken = |member: &&InPlace<'a>| {
            let is_barred = self.context.situation.history.barrier_of(member.seen).is_some();
            let is_still_meant = is_barred && marked(member).restart_wanted().is_none();
            member.seen.hold.is_none() || !is_still_meant && !member.has_template(member.newest.revision())
        };
        if let Some(member) = self.members.iter().find(is_overtaken) {
            return member.superseded();
        }
        let group = Self { members: self.members.iter().map(marked).collect(), newcomers: Vec::new(), ..*self };
        let mut turn = group.turn();
        turn.progress.begin(turn.clock.now);
        turn.progress.counts = group.all_counts();
        let Some((ready, _)) = group.way_back(&mut turn) else { return restarted(turn) };
        let (moves, trouble) =
            (group.all_stable(&mut turn, |_| true), group.members.iter().find_map(|it| it.new_pods().trouble()));
        turn.conclude(moves, Waiting::Restarting { ready, goal: group.size(), trouble })
    }
}

pub(super) fn restarted(turn: Turn) -> Draft {
    turn.end(Outcome::Restarted, "the stable version's pods were restarted")
}
