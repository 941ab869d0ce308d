//! A rollout's progress as it is stored. The doc comments here become the CRD's descriptions.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, transform::RecursiveTransform};
use serde::{Deserialize, Serialize};

use super::{
    Act, Commands, Crash, Ending, Keep, Life, Mark, Outcome, PairProgress, Phase, PodCounts, Progress, Timers,
    TrafficStage, WayBack,
};
use crate::{checks::PodRun, fields::Amount, gates::GateRecord, milestones::Milestones};

/// How far the rollout has come. Only the scheduler writes it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(transform = RecursiveTransform(keep_unknown_fields))]
pub struct RolloutStatus {
    /// It only moves forward.
    phase: Phase,
    /// Why it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Outcome>,
    /// Why it ended, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    /// When it left Pending.
    #[serde(skip_serializing_if = "Option::is_none")]
    started_at: Option<Timestamp>,
    /// When it became Complete or Failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    finished_at: Option<Timestamp>,
    /// It has ended, and its pods have stopped moving.
    settled: bool,
    /// A pair is claimed, or a recreate's old pods have stopped.
    prepared: bool,
    /// When it joined the queue under a policy's maxConcurrent, until it goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    queued_at: Option<Timestamp>,
    /// The step under way began while the windows were open, and so may end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    let_in: bool,
    /// How many waves after the first have been prepared too.
    #[serde(skip_serializing_if = "Option::is_none")]
    later_waves_prepared: Option<u32>,
    /// How many batches have been available, over all waves.
    batches_done: u32,
    /// The first half of a pair's current batch is done.
    half_done: bool,
    /// How many of a failed pair's batches have been moved back.
    batches_reverted: u32,
    /// By workload, whether its new pods run on top, have been switched to, or get requests like any other.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    traffic: BTreeMap<String, TrafficStage>,
    /// The gates reached so far.
    gates: Vec<GateRecord>,
    /// The deployer's pod, once the rollout has reached it.
    #[serde(skip_serializing_if = "Option::is_none")]
    deployer: Option<PodRun>,
    /// How far the deployer has asked to go, each time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    asked: Vec<Amount>,
    /// Each workload's pods, until the rollout has settled.
    targets: Vec<PodCounts>,
    /// Who paused it, while it is paused.
    #[serde(skip_serializing_if = "Option::is_none")]
    paused: Option<Act>,
    /// Who promoted it, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    promoted: Option<Act>,
    /// Who last promoted it past what is enforced, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    overridden: Option<Act>,
    /// Who aborted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    aborted: Option<Act>,
    /// The plan is being deleted, and the workload is to be left at this version.
    #[serde(skip_serializing_if = "Option::is_none")]
    keep: Option<Keep>,
    /// The progress deadline's clock, while it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_progress: Option<Mark>,
    /// Since when new pods have been crashing or unable to pull their image.
    #[serde(skip_serializing_if = "Option::is_none")]
    failing_since: Option<Timestamp>,
    /// Progress stalled, so the surge may be passed to get around pods that do not come up.
    overflow: bool,
    /// When it was first seen beside its plan, after a restore from a backup.
    #[serde(skip_serializing_if = "Option::is_none")]
    restored_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crash: Option<Crash>,
    /// The last 100 things that happened.
    milestones: Milestones,
}

/// A downgrade puts this CRD back too. The API server would then hide what a later version
/// stored, and the rollout would go on without it.
fn keep_unknown_fields(schema: &mut Schema) {
    if schema.get("properties").is_some() {
        schema.remove("additionalProperties");
        schema.insert("x-kubernetes-preserve-unknown-fields".to_owned(), true.into());
    }
}

impl TryFrom<RolloutStatus> for Progress {
    type Error = String;

    fn try_from(status: RolloutStatus) -> Result<Self, String> {
        let life = match (status.phase, status.reason, status.finished_at, status.settled) {
            (Phase::New, None, None, false) => Life::New,
            (Phase::Pending, None, None, false) => Life::Pending,
            (Phase::Running, None, None, false) => Life::Running,
            (phase, Some(outcome), Some(time), is_settled) if phase == outcome.phase() => {
                Life::Ended(Ending { outcome, message: status.message.unwrap_or_default(), time, is_settled })
            }
            (phase, ..) => return Err(format!("its reason, finishedAt and settled do not fit the phase {phase}")),
        };
        let way_back = match status.batches_reverted {
            undone if undone > status.batches_done => WayBack::Complete,
            undone => WayBack::Undone(undone),
        };
        // Release 0.1.0 stored this time only in the log.
        let logged = status.milestones.iter().find(|milestone| milestone.reason == "RestoredFromBackup");
        let restored_at = status.restored_at.or(logged.map(|milestone| milestone.time));
        let RolloutStatus { paused, promoted, aborted, keep, last_progress, failing_since, overflow, .. } = status;
        Ok(Self {
            life,
            started_at: status.started_at,
            prepared: status.prepared,
            queued_at: status.queued_at,
            is_let_in: status.let_in,
            later_waves_prepared: status.later_waves_prepared.unwrap_or_default(),
            batches_done: status.batches_done,
            gates: status.gates,
            deployer: status.deployer,
            asked: status.asked,
            counts: status.targets,
            commands: Commands { paused, promoted, overridden: status.overridden, aborted, keep },
            timers: Timers { last_progress, failing_since, overflow },
            pair: PairProgress { is_half_done: status.half_done, way_back },
            traffic: status.traffic,
            restored_at,
            crash: status.crash,
            milestones: status.milestones,
        })
    }
}

impl From<Progress> for RolloutStatus {
    fn from(progress: Progress) -> Self {
        let (phase, ending) = (progress.phase(), progress.ending().cloned());
        let Commands { paused, promoted, overridden, aborted, keep } = progress.commands;
        let Timers { last_progress, failing_since, overflow } = progress.timers;
        Self {
            phase,
            reason: ending.as_ref().map(|ending| ending.outcome),
            finished_at: ending.as_ref().map(|ending| ending.time),
            settled: ending.as_ref().is_some_and(|ending| ending.is_settled),
            message: ending.map(|ending| ending.message),
            started_at: progress.started_at,
            prepared: progress.prepared,
            queued_at: progress.queued_at,
            let_in: progress.is_let_in,
            later_waves_prepared: Some(progress.later_waves_prepared).filter(|waves| *waves > 0),
            batches_done: progress.batches_done,
            half_done: progress.pair.is_half_done,
            batches_reverted: match progress.pair.way_back {
                WayBack::Undone(batches) => batches,
                WayBack::Complete => progress.batches_done.saturating_add(1),
            },
            traffic: progress.traffic,
            gates: progress.gates,
            deployer: progress.deployer,
            asked: progress.asked,
            targets: progress.counts,
            paused,
            promoted,
            overridden,
            aborted,
            keep,
            last_progress,
            failing_since,
            overflow,
            restored_at: progress.restored_at,
            crash: progress.crash,
            milestones: progress.milestones,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const TIME: &str = "2026-01-01T00:00:00Z";

    fn stored(fields: &Value) -> Value {
        let mut status = json!(Progress::default());
        status.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        status
    }

    #[test]
    fn what_is_read_is_written_back_the_same() {
        let act = json!({"user": "ci", "time": TIME});
        for fields in [
            json!({"phase": "Pending", "keep": "Stable", "restoredAt": TIME}),
            json!({"phase": "Running", "startedAt": TIME, "paused": act, "promoted": act, "asked": [2, "50%"]}),
            json!({"phase": "Running", "halfDone": true, "prepared": true, "overflow": true, "failingSince": TIME}),
            json!({"phase": "Complete", "reason": "Released", "message": "done", "finishedAt": TIME, "settled": true}),
            json!({"phase": "Failed", "reason": "Aborted", "message": "no", "finishedAt": TIME, "aborted": act}),
            json!({"phase": "Pending", "queuedAt": TIME, "letIn": true, "promoted": act, "overridden": act}),
            json!({"batchesDone": 2, "batchesReverted": 2}),
            json!({"batchesDone": 2, "batchesReverted": 3}),
        ] {
            assert_eq!(json!(Progress::deserialize(stored(&fields)).unwrap()), stored(&fields));
        }
    }

    #[test]
    fn the_time_of_a_restore_is_carried_over_from_an_older_release() {
        let logged =
            json!({"sequence": 1, "time": TIME, "reason": "RestoredFromBackup", "message": "", "warning": true});
        let progress = Progress::deserialize(stored(&json!({"milestones": [logged]}))).unwrap();
        assert_eq!(json!(progress)["restoredAt"], TIME);
    }

    #[test]
    fn a_status_that_contradicts_itself_is_refused() {
        for fields in [
            json!({"phase": "Complete"}),
            json!({"phase": "Complete", "reason": "Aborted", "finishedAt": TIME}),
            json!({"phase": "Failed", "reason": "Aborted"}),
            json!({"phase": "Running", "reason": "Released", "finishedAt": TIME}),
            json!({"phase": "Running", "settled": true}),
        ] {
            let error = Progress::deserialize(stored(&fields)).unwrap_err().to_string();
            assert!(error.contains("do not fit the phase"), "{fields}: {error}");
        }
    }
}
