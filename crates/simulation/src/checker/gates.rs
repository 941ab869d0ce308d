//! A gate opens only on evidence of its own, stays open, and runs once.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use tranche_core::{
    checks::{CheckPod, PodPhase},
    gates::{GateRecord, GateState},
    rollout::{Cause, Command, Outcome, Phase, Rollout},
    workload::Kind,
};

use super::Checker;
use crate::{
    case::{Action, Check, GOOD_READINGS, Gate, Place, READ_EVERY, WAIT},
    model::{Cluster, Millis, Tag},
    tally::Promise,
    views::timestamp,
};

/// How long a number may take to be asked for, to arrive and to be acted on, when services lag and crash.
const SLACK: Millis = 10_000;

/// What has really happened. Each key begins with a rollout's UID.
#[derive(Default)]
pub(super) struct Evidence {
    /// Approvals, answers of 200, good readings and exits with 0, by gate.
    successes: BTreeMap<String, u32>,
    /// When each metric last gave a number.
    last_read: BTreeMap<String, Millis>,
    pods_started: BTreeSet<String>,
    /// The webhook calls that were answered, since an answer was last lost.
    answered: BTreeSet<String>,
}

impl Evidence {
    fn add(&mut self, key: String, is_success: bool) {
        *self.successes.entry(key).or_default() += u32::from(is_success);
    }
}

fn is_passed(record: Option<&GateRecord>) -> bool {
    record.is_some_and(|record| matches!(record.state, GateState::Passed | GateState::Skipped))
}

fn breaks_a_pod((_, action): &(u32, Action)) -> bool {
    matches!(action, Action::BreakPod(_))
}

fn pod_key(pod: &CheckPod) -> String {
    format!("{}/{}", pod.owners[0], &pod.id.name[pod.rollout.len() + 1..])
}

impl Checker<'_> {
    pub(crate) fn on_command(&mut self, rollout: &Rollout, command: &Command) {
        match command {
            Command::Approve(gate) => self.evidence.add(format!("{}/{gate}", rollout.id.uid), true),
            _ => self.note_promotion(&rollout.id.uid, command),
        }
    }

    pub(crate) fn on_post(&mut self, call: &str, idempotency_key: &str, is_success: bool) {
        if !call.starts_with(idempotency_key) || !self.evidence.answered.insert(idempotency_key.to_owned()) {
            self.fail("each gate runs once", format_args!("{call} was sent again, or as {idempotency_key}"));
        }
        // A poll's key ends with the number of its call.
        self.evidence.add(idempotency_key.split('/').take(2).collect::<Vec<_>>().join("/"), is_success);
    }

    /// A webhook is then called again, with the same key.
    pub(crate) fn on_forgotten_replies(&mut self) {
        self.evidence.answered.clear();
    }

    pub(crate) fn on_reading(&mut self, call: &str, is_good: bool, now: Millis) {
        let key = call.rsplit_once('/').unwrap_or_default().0;
        self.evidence.add(key.to_owned(), is_good);
        self.evidence.last_read.insert(key.to_owned(), now);
    }

    pub(crate) fn on_pod_start(&mut self, pod: &CheckPod, running: &[CheckPod], rollouts: &[Arc<Rollout>]) {
        let (name, key) = (&pod.id.name, pod_key(pod));
        let has_succeeded = self.evidence.successes.get(key.split("-try-").next().unwrap_or_default()) > Some(&0);
        let mut runs = rollouts.iter().flat_map(|rollout| rollout.progress.runs());
        if !runs.any(|run| run.uid.as_ref() == Some(&pod.id.uid)) {
            self.fail("recorded, then acted on", format_args!("{name} started without a record"));
        }
        // A success that nobody saw, in a pod that was then deleted, is retried like any pod that vanished.
        let may_repeat = self.case.script.iter().any(|(_, action)| *action == Action::KillCheckPod);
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

    /// The gates that apply to a rollout. A first install has only those that run pods, or are required and read none.
    pub(super) fn gates_of(&self, rollout: &Rollout) -> Vec<Gate> {
        let applies = |gate: &Gate| {
            rollout.cause != Cause::Install
                || matches!(gate.check, Check::Pod | Check::RetriedPod)
                || gate.is_required && gate.check != Check::Metric
        };
        let gates = self.case.gates.iter().copied().filter(|_| rollout.is_gated()).filter(applies);
        gates.flat_map(|gate| self.in_waves(gate, rollout)).collect()
    }

    /// A check that runs all along lets the next batch out once its source has given enough good numbers.
    pub(super) fn lets_through(&self, gate: Gate, rollout: &Rollout) -> bool {
        is_passed(rollout.progress.gate(&gate.id()))
            || gate.place == Place::During && self.successes(gate, rollout) >= GOOD_READINGS
    }

    fn successes(&self, gate: Gate, rollout: &Rollout) -> u32 {
        self.evidence.successes.get(&format!("{}/{}", rollout.id.uid, gate.id())).copied().unwrap_or(0)
    }

    pub(crate) fn on_record(&mut self, before: &Rollout, after: &Rollout, cluster: &Cluster) {
        let (name, was, is, now) = (&after.id.name, &before.progress, &after.progress, cluster.now);
        if is.phase() < was.phase() || was.is_finished() && is.outcome() != was.outcome() {
            self.fail("recorded, then acted on", format_args!("{name} went from {} to {}", was.phase(), is.phase()));
        }
        // What a restored record says was earned in another life.
        if !self.made.contains(&after.id.uid) {
            return;
        }
        self.carry(after);
        let is_success = is.phase() == Phase::Complete;
        for gate in self.gates_of(after) {
            let id = gate.id();
            match (is_passed(was.gate(&id)), is.gate(&id).filter(|record| is_passed(Some(record)))) {
                (true, None) => self.fail("recorded, then acted on", format_args!("{id} of {name} shut again")),
                (false, Some(record)) => {
                    let is_earned = self.is_earned(gate, after, record, now);
                    self.judge(Promise::Gates, is_earned, &[], format_args!("{id} of {name} opened without cause"));
                }
                (false, None) if is_success => {
                    self.fail("unknown is not passed", format_args!("{name} completed with {id} shut"));
                }
                (false, None)
                    if gate.place == Place::During
                        && is.batches_done as usize
                            > self.batches_before(gate, after).max(was.batches_done as usize) =>
                {
                    let can_see = self.can_see(gate, after, now) || self.is_waved_through(after, gate.is_required);
                    self.judge(Promise::Gates, can_see, &[], format_args!("{name} went on while {id} was blind"));
                }
                _ => {}
            }
        }
        let tag = self.tag_in(after);
        let is_healthy = after.members.iter().all(|member| Tag::of(&member.revision).is_healthy());
        if after.is_gated() && is_healthy && is.is_finished() && !was.is_finished() {
            self.check_progress(after, cluster);
        }
        if is_success && after.is_gated() && is.outcome() != Some(Outcome::Tested) {
            self.trusted.push(tag);
            self.has_stable |= self.is_current(after, &cluster.objects);
        }
    }

    /// A good version is not failed for lack of progress.
    fn check_progress(&mut self, rollout: &Rollout, Cluster { objects, quota, .. }: &Cluster) {
        let tag = self.tag_in(rollout);
        let has_no_way =
            quota.is_some_and(|quota| self.window.sizes.contains(&quota) && self.case.shape.budget(quota).1 == 0);
        let is_ordered = self.case.shape.kind == Kind::StatefulSet && self.case.shape.is_ordered;
        let excuses = [
            (has_no_way, "there was no room, and no pod could be stopped"),
            (
                self.case.traffic.is_some()
                    && quota.is_some_and(|quota| {
                        objects.pods.len() as u32 + self.window.lost >= quota || self.window.sizes.len() > 1
                    }),
                "there was no room on top",
            ),
            (self.case.traffic.is_some() && !self.broken.is_empty(), "the pods to go back to first had broken"),
            (self.broken.contains(&tag), "one of its pods broke"),
            (self.case.has_members() && self.case.script.iter().any(breaks_a_pod), "another member's pod broke"),
            (
                is_ordered
                    && !self.broken.is_empty()
                    && self.window.sizes.iter().any(|size| objects.pods.len() < *size as usize),
                "an ordered StatefulSet made no pod above a broken one",
            ),
        ];
        let holds = rollout.progress.outcome() != Some(Outcome::ProgressDeadlineExceeded);
        self.judge(Promise::Progress, holds, &excuses, format_args!("{} ran out of time: {objects}", rollout.id.name));
    }

    fn can_see(&self, gate: Gate, rollout: &Rollout, now: Millis) -> bool {
        let last = self.evidence.last_read.get(&format!("{}/{}", rollout.id.uid, gate.id()));
        last.is_some_and(|last| now <= last + READ_EVERY + SLACK)
    }

    fn is_earned(&self, gate: Gate, rollout: &Rollout, record: &GateRecord, now: Millis) -> bool {
        let successes = self.successes(gate, rollout);
        let has_run_before = self.trusted.iter().any(|tag| tag.image() == self.tag_in(rollout).image());
        match (record.state, gate.check) {
            (GateState::Skipped, _) if self.case.gates_only_images && has_run_before => true,
            (GateState::Skipped, Check::Approval | Check::Wait | Check::Metric) => {
                self.is_waved_through(rollout, gate.is_required)
            }
            (GateState::Skipped, Check::Webhook | Check::PolledWebhook) => {
                gate.is_required && self.is_waved_through(rollout, true)
            }
            (_, Check::Wait) => record.started_at <= timestamp(now.saturating_sub(WAIT)),
            (_, Check::Metric) => successes >= GOOD_READINGS && self.can_see(gate, rollout, now),
            _ => successes > 0,
        }
    }
}
