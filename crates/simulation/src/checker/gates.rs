//! A gate opens only on evidence of its own, stays open, and runs once.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use tranche_core::{
    checks::CheckPod,
    rollout::{Command, GateRecord, GateState, Outcome, Phase, PodPhase, Rollout},
};

use super::Checker;
use crate::{
    case::{Check, GOOD_READINGS, Gate, Place, WAIT},
    model::{Millis, Tag},
    views::timestamp,
};

/// What has really happened. Each key begins with a rollout's UID.
#[derive(Default)]
pub(super) struct Evidence {
    /// Approvals, answers of 200, good readings and exits with 0, by gate.
    successes: BTreeMap<String, u32>,
    promoted: BTreeSet<String>,
    pods_started: BTreeSet<String>,
    /// The webhook calls that were answered, since an answer was last lost.
    answered: BTreeSet<String>,
}

impl Evidence {
    fn add(&mut self, key: String, is_success: bool) {
        *self.successes.entry(key).or_default() += u32::from(is_success);
    }
}

pub(super) fn is_open(gate: Gate, record: Option<&GateRecord>) -> bool {
    record.is_some_and(|record| {
        matches!(record.state, GateState::Passed | GateState::Skipped)
            || gate.place == Place::During && record.successes >= GOOD_READINGS
    })
}

fn pod_key(pod: &CheckPod) -> String {
    format!("{}/{}", pod.owners[0], &pod.id.name[pod.rollout.len() + 1..])
}

impl Checker<'_> {
    pub(crate) fn on_command(&mut self, rollout: &Rollout, command: &Command) {
        match command {
            Command::Approve(gate) => self.evidence.add(format!("{}/{gate}", rollout.id.uid), true),
            Command::Promote => drop(self.evidence.promoted.insert(rollout.id.uid.clone())),
            _ => {}
        }
    }

    pub(crate) fn on_post(&mut self, call: &str, idempotency_key: &str, is_success: bool) {
        if !call.starts_with(idempotency_key) || !self.evidence.answered.insert(idempotency_key.to_owned()) {
            self.fail("each gate runs once", format_args!("{call} was sent again, or as {idempotency_key}"));
        }
        self.evidence.add(idempotency_key.to_owned(), is_success);
    }

    /// A webhook is then called again, with the same key.
    pub(crate) fn on_forgotten_replies(&mut self) {
        self.evidence.answered.clear();
    }

    pub(crate) fn on_reading(&mut self, call: &str, is_good: bool) {
        self.evidence.add(call.rsplit_once('/').unwrap_or_default().0.to_owned(), is_good);
    }

    pub(crate) fn on_pod_start(&mut self, pod: &CheckPod, running: &[CheckPod], rollouts: &[Arc<Rollout>]) {
        let (name, key) = (&pod.id.name, pod_key(pod));
        let has_succeeded = self.evidence.successes.get(key.split("-try-").next().unwrap_or_default()) > Some(&0);
        let mut runs = rollouts.iter().flat_map(|rollout| rollout.progress.runs());
        if !runs.any(|run| run.uid.as_ref() == Some(&pod.id.uid)) {
            self.fail("recorded, then acted on", format_args!("{name} started without a record"));
        }
        // A success that nobody saw, in a pod that was then deleted, is retried like any pod that vanished.
        let may_repeat = self.case.script.iter().any(|(_, action)| *action == crate::case::Action::KillCheckPod);
        if !self.evidence.pods_started.insert(key) || has_succeeded && !may_repeat {
            self.fail("each gate runs once", format_args!("{name} ran again"));
        }
        if let Some(other) = running.iter().find(|other| other.owners != pod.owners) {
            self.fail("each gate runs once", format_args!("{name} started beside {}", other.id.name));
        }
    }

    pub(crate) fn on_pod_exit(&mut self, pod: &CheckPod) {
        let key = pod_key(pod);
        self.evidence.add(key.split("-try-").next().unwrap_or_default().to_owned(), pod.phase == PodPhase::Succeeded);
    }

    pub(crate) fn on_record(&mut self, before: &Rollout, after: &Rollout, now: Millis) {
        let (name, was, is) = (&after.id.name, &before.progress, &after.progress);
        if is.phase < was.phase || was.is_finished() && is.reason != was.reason {
            self.fail("recorded, then acted on", format_args!("{name} went from {} to {}", was.phase, is.phase));
        }
        self.carry(after);
        let is_success = is.phase == Phase::Complete;
        for gate in self.case.gates.iter().copied().filter(|_| after.is_gated()) {
            let id = gate.id();
            match (is_open(gate, was.gate(&id)), is.gate(&id).filter(|record| is_open(gate, Some(record)))) {
                (true, None) => self.fail("recorded, then acted on", format_args!("{id} of {name} shut again")),
                (false, Some(record)) if !self.is_earned(gate, after, record, now) => {
                    self.fail("unknown is not passed", format_args!("{id} of {name} opened without cause"));
                }
                (false, None) if is_success => {
                    self.fail("unknown is not passed", format_args!("{name} completed with {id} shut"));
                }
                _ => {}
            }
        }
        if is_success && after.is_gated() && is.reason != Some(Outcome::Tested) {
            self.trusted.push(Tag::of(after.revision()));
        }
    }

    fn is_earned(&self, gate: Gate, rollout: &Rollout, record: &GateRecord, now: Millis) -> bool {
        let successes = self.evidence.successes.get(&format!("{}/{}", rollout.id.uid, record.id)).copied().unwrap_or(0);
        match (record.state, gate.check) {
            (GateState::Skipped, Check::Approval | Check::Wait | Check::Metric) => {
                self.is_promoted || self.evidence.promoted.contains(&rollout.id.uid)
            }
            (_, Check::Wait) => record.started_at <= timestamp(now.saturating_sub(WAIT)),
            (_, Check::Metric) => successes >= GOOD_READINGS,
            _ => successes > 0,
        }
    }
}
