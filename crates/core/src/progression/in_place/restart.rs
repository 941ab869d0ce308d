//! Restarting the stable version while the template is one that may not run.
//!
//! A reloader restarts pods by marking the template. The pods that it means are the stable ones, so they get the marker.

use super::InPlace;
use crate::{
    goal::Split,
    progression::{
        Decision, Start,
        walk::{Strategy, Turn},
    },
    rollout::{Cause, Outcome},
    waiting::Waiting,
};

impl InPlace<'_> {
    /// The restart that a barred template asks for, if it has a marker that the stable version lacks.
    pub(super) fn restart_wanted(self) -> Option<Start> {
        let (context, seen) = (self.context, self.seen);
        let restart = seen.restart.as_ref().filter(|_| !context.is_paused && self.users_pause().is_none())?;
        context.situation.history.look_alike(seen)?;
        let template = self.stable.target.template.with_markers(&restart.markers);
        (template != self.stable.target.template).then(|| Start {
            revision: template.revision(),
            template: Some(template),
            replaces: Some(self.stable.revision().clone()),
            ..context.start(Cause::Restart, seen, seen.size)
        })
    }

    /// The pods are stepped to the marked stable version as they are for an abort.
    pub(super) fn restart(self) -> Decision {
        let (this, seen) = (Self { stable: self.newest, ..self }, self.seen);
        let is_barred = self.context.situation.history.barrier_of(seen).is_some();
        if seen.hold.is_none() || !is_barred || this.restart_wanted().is_some() {
            return self.superseded();
        }
        let mut turn = this.turn();
        turn.progress.begin(turn.clock.now);
        turn.progress.targets = vec![this.counts()];
        let Some((ready, _)) = this.take_back(&mut turn) else { return this.restarted(turn) };
        let targets = this.targets(Split { may_restore: true, ..this.all_stable(&mut turn) });
        turn.decision(targets, Waiting::Restarting { ready, goal: seen.size, trouble: this.new_pods().trouble() })
    }

    pub(super) fn restarted(self, turn: Turn) -> Decision {
        turn.end(Outcome::Restarted, "the stable version's pods were restarted")
    }
}
