//! One member of a release in place: its pods, and the changes that can be asked of it.

use crate::{
    goal::{Afterwards, Change, HandBack, Intent, Split},
    progression::{Context, Draft, end, turn::Turn},
    rollout::{Entry, Outcome},
    waiting::Waiting,
    workload::{Hold, Observation, Pods, Revision, Version},
};

/// A managed workload with a stable revision on record.
#[derive(Clone, Copy)]
pub(super) struct InPlace<'a> {
    pub(super) context: Context<'a>,
    pub(super) seen: &'a Observation,
    pub(super) newest: Entry<'a>,
    pub(super) stable: Entry<'a>,
}

impl<'a> InPlace<'a> {
    pub(super) fn turn(self) -> Turn<'a> {
        Turn::new(self.context.situation, self.newest.rollout)
    }

    pub(super) fn has_template(self, revision: &Revision) -> bool {
        self.seen.template.is(revision)
    }

    /// Whether the template is the stable one only because the newest rollout put it back, to take its own version down.
    pub(super) fn is_restored(self) -> bool {
        self.seen.restored_by.as_ref() == Some(&self.newest.id.uid) && self.has_template(self.stable.revision())
    }

    pub(super) fn superseded(self) -> Draft {
        let message = if self.has_template(self.stable.revision()) {
            "the template went back to the stable revision"
        } else {
            "the template changed again"
        };
        end_for(self.context, self.newest, Outcome::Superseded, message)
    }

    /// Whether two revisions must never run at once.
    pub(super) fn is_exclusive(self) -> bool {
        self.newest.part.recreates() || self.seen.recreates
    }

    /// A user's pause is never lifted, and no release goes forward under it. Backing out still works.
    pub(super) fn users_pause(self) -> Option<Waiting> {
        (self.seen.hold == Some(Hold::User)).then(|| Waiting::WorkloadPaused(self.seen.workload.clone()))
    }

    pub(super) fn new_pods(self) -> Pods {
        self.seen.pods_of(self.newest.revision())
    }

    pub(super) fn old_pods(self) -> Pods {
        self.seen.pods_besides(self.newest.revision())
    }

    pub(super) fn stable_pods(self) -> Pods {
        self.seen.pods_of(self.stable.revision())
    }

    /// Whether any of its Services or routes has yet to be put back as its manifest has it.
    pub(super) fn is_steered(self) -> bool {
        self.context.situation.is_steering(&self.seen.workload)
    }

    pub(super) fn change(self, intent: Intent) -> Vec<Change> {
        vec![intent.on(&self.seen.workload)]
    }

    pub(super) fn split(self, split: Split) -> Vec<Change> {
        self.change(Intent::Split(Box::new(split)))
    }

    pub(super) fn hand_back(self, version: Version) -> Vec<Change> {
        self.change(Intent::HandBack(HandBack {
            version,
            exclusive: self.is_exclusive(),
            afterwards: Afterwards::Stay,
        }))
    }

    /// The goal of having every pod on the stable revision.
    pub(super) fn all_stable(self, turn: &mut Turn) -> Split {
        let is_refused = self.seen.pods().refusal.is_some();
        Split {
            overflow: turn.progress.timers.overflow,
            attempt: if is_refused { turn.attempt() } else { String::new() },
            ..Split::all_on(self.stable.version(), &self.seen.template, self.seen.size, self.is_exclusive())
        }
    }
}

/// Ends a rollout for what has become of one member, and says which if it has several.
pub(super) fn end_for(context: Context, entry: Entry, outcome: Outcome, message: &str) -> Draft {
    let name = entry.plan.name_among_others(&entry.member.workload).map(|name| format!("{name}: ")).unwrap_or_default();
    end(&entry, context.situation.now, outcome, &format!("{name}{message}"))
}
