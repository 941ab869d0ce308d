//! Rollouts, as the API shows them.

use tranche_core::{
    plan::{BatchGoal, Check, Gate},
    rollout::{Act, Cause, GateState, Milestone, Outcome, Phase, PodCounts, Rollout},
};

use crate::{plan::write_gate, to_timestamp, v1};

impl v1::Rollout {
    pub fn new(namespace: &str, rollout: &Rollout) -> Self {
        let (progress, plan) = (&rollout.progress, &rollout.plan);
        let counts = progress.targets.first();
        let goals = counts.filter(|_| rollout.is_gated()).map(|counts| plan.goals(counts.size, counts.has_surge));
        let batch = |(number, goal): (u32, BatchGoal)| v1::BatchStatus {
            number,
            goal: goal.new,
            done: number <= progress.batches_done,
        };
        Self {
            namespace: namespace.to_owned(),
            name: rollout.id.name.clone(),
            uid: rollout.id.uid.clone(),
            plan: rollout.plan_id.name.clone(),
            number: rollout.number,
            cause: cause(rollout.cause).into(),
            spec: Some(plan.spec().into()),
            targets: vec![v1::RolloutTarget {
                workload: Some((&plan.workload()).into()),
                revision: Some(rollout.revision().into()),
                images: rollout.target.template.images(),
                pods: counts.map(Into::into),
            }],
            phase: phase(progress.phase).into(),
            outcome: progress.reason.map_or(v1::Outcome::Unspecified, outcome).into(),
            message: progress.message.clone().unwrap_or_default(),
            settled: progress.settled,
            batches: (1..).zip(goals.unwrap_or_default()).map(batch).collect(),
            gates: plan.gates().filter(|_| rollout.is_gated()).map(|gate| gate_status(rollout, gate)).collect(),
            requested: rollout.requested.as_ref().map(Into::into),
            paused: progress.paused.as_ref().map(Into::into),
            promoted: progress.promoted.as_ref().map(Into::into),
            aborted: progress.aborted.as_ref().map(Into::into),
            create_time: Some(to_timestamp(rollout.created)),
            finish_time: progress.finished_at.map(to_timestamp),
            milestones: progress.milestones.iter().map(Into::into).collect(),
        }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.phase(), v1::Phase::Complete | v1::Phase::Failed)
    }
}

fn gate_status(rollout: &Rollout, gate: Gate) -> v1::GateStatus {
    let record = rollout.progress.gate(&gate.id);
    let state = record.map_or(v1::GateState::Pending, |record| match record.state {
        GateState::Waiting => v1::GateState::Waiting,
        GateState::Passed => v1::GateState::Passed,
        GateState::Skipped => v1::GateState::Skipped,
    });
    let wait = match gate.check {
        Check::Approval => None,
        Check::Wait(period) => Some(period),
    };
    v1::GateStatus {
        gate: Some(write_gate(gate.name.as_deref(), wait)),
        id: gate.id,
        batches_before: u32::try_from(gate.batches_before).unwrap_or(u32::MAX),
        state: state.into(),
        start_time: record.map(|record| to_timestamp(record.started_at)),
        finish_time: record.and_then(|record| record.finished_at).map(to_timestamp),
        user: record.and_then(|record| record.user.clone()).unwrap_or_default(),
    }
}

fn cause(cause: Cause) -> v1::Cause {
    match cause {
        Cause::Adoption => v1::Cause::Adoption,
        Cause::Update => v1::Cause::Update,
        Cause::Retry => v1::Cause::Retry,
        Cause::Revert => v1::Cause::Revert,
        Cause::Undo => v1::Cause::Undo,
    }
}

fn phase(phase: Phase) -> v1::Phase {
    match phase {
        Phase::New => v1::Phase::New,
        Phase::Pending => v1::Phase::Pending,
        Phase::Running => v1::Phase::Running,
        Phase::Complete => v1::Phase::Complete,
        Phase::Failed => v1::Phase::Failed,
    }
}

fn outcome(outcome: Outcome) -> v1::Outcome {
    match outcome {
        Outcome::Released => v1::Outcome::Released,
        Outcome::Adopted => v1::Outcome::Adopted,
        Outcome::RolledBack => v1::Outcome::RolledBack,
        Outcome::Aborted => v1::Outcome::Aborted,
        Outcome::Superseded => v1::Outcome::Superseded,
        Outcome::ProgressDeadlineExceeded => v1::Outcome::ProgressDeadlineExceeded,
        Outcome::PodsFailing => v1::Outcome::PodsFailing,
        Outcome::HoldLifted => v1::Outcome::HoldLifted,
        Outcome::WorkloadDeleted => v1::Outcome::WorkloadDeleted,
        Outcome::PlanDeleted => v1::Outcome::PlanDeleted,
    }
}

impl From<&PodCounts> for v1::PodCounts {
    fn from(&PodCounts { size, upgraded, upgraded_ready, old, old_ready, .. }: &PodCounts) -> Self {
        Self { size, upgraded, upgraded_ready, old, old_ready }
    }
}

impl From<&Act> for v1::Act {
    fn from(act: &Act) -> Self {
        Self {
            user: act.user.clone(),
            time: Some(to_timestamp(act.time)),
            reason: act.reason.clone().unwrap_or_default(),
        }
    }
}

impl From<&Milestone> for v1::Milestone {
    fn from(milestone: &Milestone) -> Self {
        let Milestone { sequence, time, reason, message, warning } = milestone.clone();
        Self { sequence, time: Some(to_timestamp(time)), reason, message, warning }
    }
}
