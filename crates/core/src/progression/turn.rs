//! One rollout's record and timers, during one decision.

use jiff::Timestamp;

use super::{Draft, Situation};
use crate::{
    checks::{Call, Scope, Subject},
    clock::Clock,
    gates::Gate,
    goal::Change,
    plan::Part,
    rollout::{Cause, Member, Outcome, Progress, Rollout, TrafficStage},
    traffic::Weight,
    waiting::Waiting,
};

/// For each member, or for a pair, the changes that are wanted, in order.
pub(super) type Moves = Vec<Vec<Change>>;

/// Why a rollout must end.
pub(super) struct Failure(pub(super) Outcome, pub(super) String);

pub(super) struct Turn<'a> {
    pub(super) situation: &'a Situation<'a>,
    pub(super) rollout: &'a Rollout,
    pub(super) progress: Progress,
    pub(super) clock: Clock,
    calls: Vec<Call>,
    /// The members as checks see them, once one has asked.
    subjects: Vec<Subject<'a>>,
}

impl<'a> Turn<'a> {
    pub(super) fn new(situation: &'a Situation<'a>, rollout: &'a Rollout) -> Self {
        let mut progress = rollout.progress.clone();
        progress.take_up();
        let clock = Clock { now: situation.now, observed_since: situation.observed_since, wake: None };
        Self { situation, rollout, progress, clock, calls: Vec::new(), subjects: Vec::new() }
    }

    pub(super) fn scope_of(&mut self, gate: &Gate) -> Scope<'_> {
        Scope { is_for_policy: gate.origin.is_some(), ..self.scope() }
    }

    /// What its checks work with.
    pub(super) fn scope(&mut self) -> Scope<'_> {
        let (situation, rollout, progress) = (self.situation, self.rollout, &self.progress);
        let subject = |(member, part): (&'a Member, &'a Part)| Subject {
            namespace: situation.namespace,
            plan: &rollout.plan_id.name,
            rollout: &rollout.id,
            workload: &member.workload,
            revision: &member.revision,
            template: &member.template,
            stable: member.replaces.as_ref(),
            source: rollout.plan.pair().and_then(|pair| situation.observation(&pair.source)),
            began: rollout.created,
            has_all_requests: match progress.traffic_of(&member.workload) {
                Some(TrafficStage::Switched) => true,
                Some(TrafficStage::OnTop) => {
                    let last = part.batches_among(progress.batches_done as usize).checked_sub(1);
                    last.and_then(|last| part.shift_of(last)).is_some_and(|shift| shift.weight == Weight::ALL)
                }
                Some(TrafficStage::InPlace) | None => false,
            },
            preview_service: part.traffic.as_ref().map(|traffic| traffic.preview.as_str()),
            running: situation.observation(&member.workload).map_or(&[], |seen| &seen.revisions),
            is_idle: member.idle.is_some(),
            members: &[],
        };
        if self.subjects.is_empty() {
            self.subjects.extend(rollout.members.iter().zip(rollout.plan.members.iter()).map(subject));
        }
        let lead = subject((rollout.members.lead(), rollout.plan.members.lead()));
        Scope {
            subject: Subject { members: &self.subjects, ..lead },
            need: self.progress.need_for_checks(),
            is_for_policy: false,
            is_releaser_known: rollout.is_releaser_known(),
            pods: situation.pods,
            replies: situation.replies,
            calls: &mut self.calls,
            clock: &mut self.clock,
            milestones: &mut self.progress.milestones,
        }
    }

    pub(super) fn note(&mut self, reason: &str, message: impl Into<String>) {
        self.progress.milestones.note(self.clock.now, reason, message);
    }

    pub(super) fn warn(&mut self, reason: &str, message: impl Into<String>) {
        self.progress.milestones.warn(self.clock.now, reason, message);
    }

    /// For what each decision finds again. Two members that took turns to say it would never let the record rest.
    pub(super) fn warn_once(&mut self, reason: &str, message: String) {
        if self.rollout.plan.has_several_members() {
            self.progress.milestones.push_once(self.clock.now, reason, message, true);
        } else {
            self.warn(reason, message);
        }
    }

    pub(super) fn conclude(self, moves: Moves, waiting: Waiting) -> Draft {
        Draft { goals: self.situation.goals(moves), waiting: Some(waiting), ..self.into_draft() }
    }

    /// A draft that says nothing of the workloads.
    pub(super) fn into_draft(self) -> Draft {
        Draft { calls: self.calls, wake: self.clock.wake, ..Draft::recording(self.rollout, self.progress) }
    }

    /// Touches no workload, and stops the timers so that they start afresh afterwards.
    pub(super) fn suspend(mut self, waiting: Waiting) -> Draft {
        self.progress.timers.stop();
        self.progress.queued_at = None;
        self.conclude(Moves::new(), waiting)
    }

    pub(super) fn end(mut self, outcome: Outcome, message: impl Into<String>) -> Draft {
        self.progress.finish(self.clock.now, outcome, message);
        Draft::recording(self.rollout, self.progress)
    }
}

/// Ends a rollout that events have overtaken. One that had passed its last gate has succeeded all the same.
pub(super) fn end(rollout: &Rollout, now: Timestamp, outcome: Outcome, message: &str) -> Draft {
    let mut progress = rollout.progress.clone();
    if rollout.cause == Cause::Adoption {
        progress.finish(now, Outcome::Adopted, "the workload was already running this revision");
    } else if rollout.is_past_its_last_gate() {
        let (outcome, message) = rollout.success(&progress);
        progress.finish(now, outcome, message);
    } else if let Some(act) = progress.commands.aborted.clone() {
        progress.finish(now, Outcome::RolloutCancelled, format!("aborted {}", act.credit()));
    } else {
        progress.finish(now, outcome, message);
    }
    Draft::recording(rollout, progress)
}
