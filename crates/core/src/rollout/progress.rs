//! How far a rollout has come. The doc comments here become the CRD's descriptions.

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, transform::RecursiveTransform};
use serde::{Deserialize, Serialize};

use super::{Act, GateRecord, PodRun};
use crate::plan::Amount;

const MAX_MILESTONES: usize = 100;
/// What Kubernetes allows an Event's note.
const MAX_MESSAGE_BYTES: usize = 1024;

/// How far the rollout has come. Only the scheduler writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(transform = RecursiveTransform(keep_unknown_fields))]
pub struct Progress {
    /// It only moves forward.
    pub phase: Phase,
    /// Why it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Outcome>,
    /// Why it ended, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// When it left Pending.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    /// When it became Complete or Failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished_at: Option<Timestamp>,
    /// It has ended, and its pods have stopped moving.
    pub settled: bool,
    /// A pair is claimed, or a recreate's old pods have stopped.
    pub prepared: bool,
    /// How many batches have been available.
    pub batches_done: u32,
    /// The first half of a pair's current batch is done.
    pub half_done: bool,
    /// How many of a failed pair's batches have been moved back.
    pub batches_reverted: u32,
    /// The gates reached so far.
    pub gates: Vec<GateRecord>,
    /// The deployer's pod, once the rollout has reached it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deployer: Option<PodRun>,
    /// How far the deployer has asked to go, each time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub asked: Vec<Amount>,
    /// Each workload's pods, until the rollout has settled.
    pub targets: Vec<PodCounts>,
    /// Who paused it, while it is paused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paused: Option<Act>,
    /// Who promoted it, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promoted: Option<Act>,
    /// Who aborted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aborted: Option<Act>,
    /// The plan is being deleted, and the workload is to be left at this version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep: Option<Keep>,
    /// The progress deadline's clock, while it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_progress: Option<Mark>,
    /// Since when new pods have been crashing or unable to pull their image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failing_since: Option<Timestamp>,
    /// Progress stalled, so the surge may be passed to get around pods that do not come up.
    pub overflow: bool,
    /// The last 100 things that happened.
    pub milestones: Vec<Milestone>,
}

/// A downgrade puts this CRD back too. The API server would then hide what a later version
/// stored, and the rollout would go on without it.
fn keep_unknown_fields(schema: &mut Schema) {
    if schema.get("properties").is_some() {
        schema.remove("additionalProperties");
        schema.insert("x-kubernetes-preserve-unknown-fields".to_owned(), true.into());
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display,
)]
pub enum Phase {
    #[default]
    New,
    Pending,
    Running,
    Complete,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
pub enum Outcome {
    Released,
    Adopted,
    RolledBack,
    Aborted,
    Superseded,
    ProgressDeadlineExceeded,
    PodsFailing,
    HoldLifted,
    WorkloadDeleted,
    PlanDeleted,
    Tested,
    FailedCancellation,
    GateFailed,
    DeployerFailed,
    RolloutTimeout,
    RolloutCancelled,
    Restarted,
}

impl Outcome {
    fn phase(self) -> Phase {
        match self {
            Self::Released
            | Self::Adopted
            | Self::RolledBack
            | Self::Tested
            | Self::FailedCancellation
            | Self::Restarted => Phase::Complete,
            _ => Phase::Failed,
        }
    }

    /// Whether the revision itself was found wanting, rather than overtaken by events.
    pub(crate) fn condemns(self) -> bool {
        let is_overtaken =
            matches!(self, Self::Superseded | Self::HoldLifted | Self::WorkloadDeleted | Self::PlanDeleted);
        self.phase() == Phase::Failed && !is_overtaken
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Keep {
    Stable,
    New,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PodCounts {
    /// How many pods there will be in the end.
    pub size: u32,
    /// New pods asked for.
    pub upgraded: u32,
    /// New pods available.
    pub upgraded_ready: u32,
    /// Old pods asked for.
    pub old: u32,
    /// Old pods available.
    pub old_ready: u32,
    /// The workload may run more pods than its size.
    pub has_surge: bool,
}

/// The best that the current step has done, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    pub time: Timestamp,
    /// Available pods of the wanted version, less the pods that still have to go.
    pub score: i64,
    /// The workload's size then. Scores at different sizes cannot be compared.
    pub size: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Milestone {
    pub sequence: u32,
    pub time: Timestamp,
    pub reason: String,
    pub message: String,
    pub warning: bool,
}

impl Progress {
    pub fn is_finished(&self) -> bool {
        self.phase >= Phase::Complete
    }

    pub fn gate(&self, id: &str) -> Option<&GateRecord> {
        self.gates.iter().find(|gate| gate.id == id)
    }

    /// Without what follows from the workload's pods.
    pub(super) fn without_counts(&self) -> Self {
        let (targets, milestones) = (Vec::new(), Vec::new());
        Self { targets, milestones, batches_done: 0, last_progress: None, ..self.clone() }
    }

    pub(crate) fn set_gate(&mut self, record: GateRecord) {
        match self.gates.iter_mut().find(|known| known.id == record.id) {
            Some(known) => *known = record,
            None => self.gates.push(record),
        }
    }

    /// The latest pod of each gate, and the deployer's.
    pub fn runs(&self) -> impl Iterator<Item = &PodRun> {
        self.gates.iter().filter_map(|gate| gate.pod.as_ref()).chain(&self.deployer)
    }

    /// Someone has aborted it, and its pods must go before it ends.
    pub(crate) fn is_cancelling(&self) -> bool {
        self.aborted.is_some() && !self.is_finished()
    }

    pub(crate) fn note(&mut self, now: Timestamp, reason: &str, message: impl Into<String>) {
        self.push(now, reason, message.into(), false);
    }

    /// Records bad news, unless it only repeats the last thing recorded.
    pub fn warn(&mut self, now: Timestamp, reason: &str, message: impl Into<String>) {
        let message = clipped(message.into());
        if self.milestones.last().is_none_or(|last| last.reason != reason || last.message != message) {
            self.push(now, reason, message, true);
        }
    }

    fn push(&mut self, time: Timestamp, reason: &str, message: String, warning: bool) {
        let sequence = self.milestones.last().map_or(1, |last| last.sequence.saturating_add(1));
        let message = clipped(message);
        self.milestones.push(Milestone { sequence, time, reason: reason.to_owned(), message, warning });
        let excess = self.milestones.len().saturating_sub(MAX_MILESTONES);
        self.milestones.drain(..excess);
    }

    pub(crate) fn begin(&mut self, now: Timestamp) {
        self.phase = self.phase.max(Phase::Running);
        self.started_at.get_or_insert(now);
    }

    pub(crate) fn finish(&mut self, now: Timestamp, outcome: Outcome, message: impl Into<String>) {
        let message = message.into();
        self.phase = outcome.phase();
        self.settled = self.phase == Phase::Complete;
        self.reason = Some(outcome);
        self.finished_at = Some(now);
        self.paused = None;
        self.stop_clocks();
        self.overflow = false;
        self.push(now, outcome.into(), message.clone(), outcome.condemns());
        self.message = Some(clipped(message));
    }

    pub(crate) fn stop_clocks(&mut self) {
        self.last_progress = None;
        self.failing_since = None;
    }
}

/// A message, cut to what an Event can carry.
pub fn clipped(mut message: String) -> String {
    message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    message
}
