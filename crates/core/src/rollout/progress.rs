//! How far a rollout has come. The doc comments of the parts with a schema become the CRD's descriptions.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Act, Ending, Life, Outcome, Phase, RolloutStatus};
use crate::{
    checks::{Need, PodRun},
    fields::Amount,
    gates::{Gate, GateRecord},
    milestones::{Milestones, clipped},
    workload::{Pods, WorkloadRef},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "RolloutStatus", into = "RolloutStatus")]
pub struct Progress {
    pub life: Life,
    pub started_at: Option<Timestamp>,
    /// It is past its first wave's [`Step::Prepare`].
    pub prepared: bool,
    /// When it joined the queue under a policy's cap, until it goes on.
    pub queued_at: Option<Timestamp>,
    /// The step under way began while the windows were open, and so may end.
    pub is_let_in: bool,
    pub later_waves_prepared: u32,
    pub batches_done: u32,
    pub gates: Vec<GateRecord>,
    pub deployer: Option<PodRun>,
    /// How far the deployer has asked to go, each time.
    pub asked: Vec<Amount>,
    /// One for each member, once its pods have been looked at.
    pub counts: Vec<PodCounts>,
    pub commands: Commands,
    pub timers: Timers,
    pub pair: PairProgress,
    /// By name, the members whose traffic it has taken charge of.
    pub traffic: BTreeMap<String, TrafficStage>,
    pub restored_at: Option<Timestamp>,
    pub crash: Option<Crash>,
    pub milestones: Milestones,
}

/// The first container of the new version that was seen to keep crashing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Crash {
    pub pod: String,
    pub container: String,
    /// The end of its log when it last exited. It is empty if that could not be read.
    pub log_tail: String,
}

/// What people have asked of it, while that stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Commands {
    pub paused: Option<Act>,
    pub promoted: Option<Act>,
    /// The latest promotion by someone who may override what is enforced.
    pub overridden: Option<Act>,
    pub aborted: Option<Act>,
    pub keep: Option<Keep>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timers {
    pub last_progress: Option<Mark>,
    pub failing_since: Option<Timestamp>,
    /// Progress stalled, so the surge may be passed to get around pods that do not come up.
    pub overflow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum TrafficStage {
    OnTop,
    Switched,
    InPlace,
}

/// What only a pair has to remember.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PairProgress {
    /// One of the two has been scaled for the current batch.
    pub is_half_done: bool,
    pub way_back: WayBack,
}

/// How far a failed or tested pair has been moved back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayBack {
    /// This many moves back are done. The first undoes the batch that was under way.
    Undone(u32),
    /// The pair is where it began.
    Complete,
}

impl Default for WayBack {
    fn default() -> Self {
        Self::Undone(0)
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
    #[serde(rename = "upgraded")]
    pub new: u32,
    /// New pods available.
    #[serde(rename = "upgradedReady")]
    pub new_ready: u32,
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

impl PodCounts {
    pub(crate) fn of(size: u32, new: &Pods, old: &Pods, has_surge: bool) -> Self {
        Self { size, new: new.desired, new_ready: new.available, old: old.desired, old_ready: old.available, has_surge }
    }
}

impl Commands {
    /// The promotion that skips something, if there is one.
    pub(crate) fn promotion_past(&self, is_enforced: bool) -> Option<&Act> {
        if is_enforced { self.overridden.as_ref() } else { self.promoted.as_ref() }
    }
}

impl Timers {
    /// They start afresh when they are next read.
    pub(crate) fn stop(&mut self) {
        (self.last_progress, self.failing_since) = (None, None);
    }
}

impl Progress {
    pub fn phase(&self) -> Phase {
        match &self.life {
            Life::New => Phase::New,
            Life::Pending => Phase::Pending,
            Life::Running => Phase::Running,
            Life::Ended(ending) => ending.outcome.phase(),
        }
    }

    pub fn ending(&self) -> Option<&Ending> {
        match &self.life {
            Life::Ended(ending) => Some(ending),
            Life::New | Life::Pending | Life::Running => None,
        }
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.ending().map(|ending| ending.outcome)
    }

    /// Why it ended, in words. Empty until it has.
    pub fn message(&self) -> &str {
        self.ending().map_or("", |ending| &ending.message)
    }

    pub fn is_finished(&self) -> bool {
        self.ending().is_some()
    }

    pub fn is_settled(&self) -> bool {
        self.ending().is_some_and(|ending| ending.is_settled)
    }

    /// Someone has aborted it, and the pods of its checks must go before it ends.
    pub(crate) fn is_cancelling(&self) -> bool {
        self.commands.aborted.is_some() && !self.is_finished()
    }

    /// Whether it has begun to move pods, or has a deployer that may.
    pub(crate) fn has_set_out(&self) -> bool {
        self.started_at.is_some() || self.deployer.is_some()
    }

    pub(crate) fn is_prepared(&self, wave: usize) -> bool {
        self.prepared && self.later_waves_prepared as usize >= wave
    }

    pub fn traffic_of(&self, member: &WorkloadRef) -> Option<TrafficStage> {
        self.traffic.get(&member.name).copied()
    }

    /// Whether a pair has left where it began, and has not come back.
    pub(crate) fn has_moved_pair(&self) -> bool {
        self.prepared && self.pair.way_back != WayBack::Complete
    }

    pub(crate) fn need_for_checks(&self) -> Need {
        match self.outcome() {
            None if self.is_cancelling() => Need::Cancelling,
            None => Need::Wanted,
            Some(Outcome::RolloutCancelled) => Need::Cancelled,
            Some(_) => Need::Over,
        }
    }

    pub fn gate(&self, id: &str) -> Option<&GateRecord> {
        self.gates.iter().find(|gate| gate.id == id)
    }

    pub(crate) fn is_past(&self, gate: &Gate) -> bool {
        self.gate(&gate.id).is_some_and(|record| record.state.lets_through())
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

    /// The earliest time on record.
    pub(super) fn earliest(&self) -> Option<Timestamp> {
        let Commands { paused, promoted, aborted, .. } = &self.commands;
        let commands = [paused, promoted, aborted].into_iter().flatten().map(|act| act.time);
        let checks = self.gates.iter().map(|gate| gate.started_at).chain(self.runs().map(|run| run.requested_at));
        commands.chain(checks).chain(self.started_at).chain(self.ending().map(|ending| ending.time)).min()
    }

    /// Without what follows from the workloads' pods.
    pub(super) fn without_counts(&self) -> Self {
        let timers = Timers { last_progress: None, ..self.timers };
        Self { counts: Vec::new(), milestones: Milestones::default(), batches_done: 0, timers, ..self.clone() }
    }

    /// Logs a command, as in "paused by alice: lunch".
    pub(crate) fn note_act(&mut self, act: &Act, reason: &str, deed: &str) {
        self.milestones.push(act.time, reason, format!("{deed} {}", act.credit()), false, Some(&act.user));
    }

    pub(crate) fn take_up(&mut self) {
        if self.life == Life::New {
            self.life = Life::Pending;
        }
    }

    pub(crate) fn begin(&mut self, now: Timestamp) {
        if !self.is_finished() {
            self.life = Life::Running;
        }
        self.started_at.get_or_insert(now);
        self.queued_at = None;
    }

    pub(crate) fn finish(&mut self, now: Timestamp, outcome: Outcome, message: impl Into<String>) {
        let (message, is_settled) = (clipped(message.into()), outcome.phase() == Phase::Complete);
        let aborter = self.commands.aborted.as_ref().filter(|_| outcome == Outcome::Aborted);
        self.milestones.push(now, outcome.into(), message.clone(), outcome.condemns(), aborter.map(|act| &*act.user));
        self.life = Life::Ended(Ending { outcome, message, time: now, is_settled });
        (self.commands.paused, self.timers) = (None, Timers::default());
        (self.queued_at, self.is_let_in) = (None, false);
    }

    pub(crate) fn settle(&mut self) {
        self.set_settled(true);
    }

    pub(super) fn set_settled(&mut self, is_settled: bool) {
        if let Life::Ended(ending) = &mut self.life {
            ending.is_settled = is_settled;
        }
    }
}
