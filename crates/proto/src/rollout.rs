//! Rollouts, as the API shows them.

use tranche_core::{
    checks::{Fate, Occasion, PodRun, Release},
    gates::{Duty, Gate, GateState, Place, Reading},
    milestones::Milestone,
    plan::Part,
    rollout::{Act, Cause, Crash, Entry, Member, Outcome, Phase, PodCounts, Rollout, TrafficStage},
    traffic::Weight,
};

use crate::{from_timestamp, to_timestamp, v1};

impl v1::Rollout {
    pub fn new(namespace: &str, rollout: &Rollout) -> Self {
        let (progress, plan) = (&rollout.progress, &rollout.plan);
        let target = |(index, (member, part)): (usize, (&Member, &Part))| v1::RolloutTarget {
            workload: Some((&member.workload).into()),
            revision: Some((&member.revision).into()),
            images: member.template.images(),
            pods: progress.counts.get(index).map(Into::into),
            replaces: member.replaces.as_ref().map(Into::into),
            idle: member.idle.is_some(),
            wave: part.wave,
        };
        let switch = |(part, batches_before): (&Part, usize)| {
            Some(v1::SwitchStatus {
                service: part.traffic.as_ref()?.service.clone(),
                done: progress.traffic_of(&part.workload) == Some(TrafficStage::Switched),
                batches_before: u32::try_from(batches_before).ok()?,
            })
        };
        Self {
            namespace: namespace.to_owned(),
            name: rollout.id.name.clone(),
            uid: rollout.id.uid.clone(),
            plan: rollout.plan_id.name.clone(),
            number: rollout.number,
            cause: cause(rollout.cause).into(),
            spec: Some(plan.spec().into()),
            targets: rollout.members.iter().zip(plan.members.iter()).enumerate().map(target).collect(),
            phase: phase(progress.phase()).into(),
            outcome: progress.outcome().map_or(v1::Outcome::Unspecified, outcome).into(),
            message: progress.message().to_owned(),
            settled: progress.is_settled(),
            batches: (1..)
                .zip(rollout.batch_totals())
                .map(|(number, goal)| batch_status(rollout, number, goal))
                .collect(),
            switches: rollout.switches().filter_map(switch).collect(),
            gates: rollout.gates().map(|gate| gate_status(rollout, gate)).collect(),
            requested: rollout.requested.as_ref().map(Into::into),
            commit: rollout.commit.clone().unwrap_or_default(),
            crash: progress.crash.clone().map(|Crash { pod, container, log_tail }| v1::Crash {
                pod,
                container,
                log_tail,
            }),
            paused: progress.commands.paused.as_ref().map(Into::into),
            promoted: progress.commands.promoted.as_ref().map(Into::into),
            overridden: progress.commands.overridden.as_ref().map(Into::into),
            policies: plan.policies.iter().map(Into::into).collect(),
            aborted: progress.commands.aborted.as_ref().map(Into::into),
            create_time: Some(to_timestamp(rollout.created)),
            finish_time: progress.ending().map(|ending| to_timestamp(ending.time)),
            deadline: rollout.deadline().map(to_timestamp),
            deployer: progress.deployer.as_ref().map(Into::into),
            milestones: progress.milestones.iter().map(Into::into).collect(),
        }
    }

    /// The targets that it changes. In a rollout that changes none, it is all of them.
    pub fn changed_targets(&self) -> impl Iterator<Item = &v1::RolloutTarget> {
        let changes_none = self.targets.iter().all(|target| target.idle);
        self.targets.iter().filter(move |target| !target.idle || changes_none)
    }

    /// Those targets' images, by `CONTAINER`, or by `WORKLOAD/CONTAINER` if it has several.
    pub fn images(&self) -> Vec<(String, &str)> {
        let each = self.changed_targets().flat_map(|target| target.images.iter().map(move |image| (target, image)));
        let keyed = each.map(|(target, (container, image))| match &target.workload {
            Some(workload) if self.targets.len() > 1 => (format!("{}/{container}", workload.name), image.as_str()),
            _ => (container.clone(), image.as_str()),
        });
        keyed.collect()
    }

    /// Without what makes it large.
    pub fn brief(self) -> Self {
        Self {
            spec: None,
            policies: Vec::new(),
            gates: Vec::new(),
            deployer: None,
            crash: None,
            milestones: Vec::new(),
            ..self
        }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.phase(), v1::Phase::Complete | v1::Phase::Failed)
    }
}

impl From<&v1::Rollout> for Release {
    fn from(rollout: &v1::Rollout) -> Self {
        use v1::Outcome::{HoldLifted, PlanDeleted, Superseded, Tested, WorkloadDeleted};
        Self {
            name: rollout.name.clone(),
            images: rollout.targets.iter().flat_map(|target| target.images.values().cloned()).collect(),
            occasion: match rollout.cause() {
                v1::Cause::Update | v1::Cause::Retry | v1::Cause::Install => Occasion::Gated,
                v1::Cause::Adoption => Occasion::Adoption,
                v1::Cause::Undo => Occasion::Undo,
                v1::Cause::Revert | v1::Cause::Restart | v1::Cause::Unspecified => Occasion::Upkeep,
            },
            fate: match (rollout.phase(), rollout.outcome(), rollout.finish_time) {
                // Its version was taken down again.
                (v1::Phase::Complete, Tested, _) => Fate::Overtaken,
                (v1::Phase::Complete, _, Some(time)) => Fate::Completed(from_timestamp(time)),
                (v1::Phase::Failed, Superseded | HoldLifted | WorkloadDeleted | PlanDeleted, _) => Fate::Overtaken,
                (v1::Phase::Failed, ..) => Fate::Failed(rollout.message.clone()),
                _ => Fate::UnderWay,
            },
        }
    }
}

impl From<Entry<'_>> for v1::RecordedVersion {
    fn from(entry: Entry) -> Self {
        let images = entry.member.template.images();
        Self { rollout: entry.id.name.clone(), revision: Some(entry.revision().into()), images }
    }
}

impl v1::Act {
    /// As in "by alice: the errors were expected". A user or a reason that is not known is left out.
    pub fn credit(&self) -> String {
        match (self.user.as_str(), self.reason.as_str()) {
            ("", reason) => reason.to_owned(),
            (user, "") => format!("by {user}"),
            (user, reason) => format!("by {user}: {reason}"),
        }
    }
}

fn batch_status(rollout: &Rollout, number: u32, goal: u32) -> v1::BatchStatus {
    let (plan, is_install) = (&rollout.plan, rollout.cause == Cause::Install);
    let (wave, own) = plan.place_of_batch(number as usize - 1);
    let shift = |(part, counts): (&Part, &PodCounts)| {
        let asked = part.shift_of(own).filter(|_| part.waves_before == Some(wave) && !is_install)?;
        Some(asked.at_most(Weight::of(part.goals(counts.size, counts.has_surge).get(own)?.new, counts.size)))
    };
    let least = plan.members.iter().zip(&rollout.progress.counts).filter_map(shift).min_by_key(|shift| shift.weight);
    v1::BatchStatus {
        number,
        goal,
        done: number <= rollout.progress.batches_done,
        traffic: least.as_ref().map(Into::into),
        wave: plan.number_of_wave(wave).filter(|_| !is_install).unwrap_or_default(),
        number_in_wave: u32::try_from(own + 1).unwrap_or(number),
    }
}

fn gate_status(rollout: &Rollout, gate: &Gate) -> v1::GateStatus {
    let record = rollout.progress.gate(&gate.id);
    let state = record.map_or(v1::GateState::Pending, |record| match record.state {
        GateState::Waiting => v1::GateState::Waiting,
        GateState::Passed => v1::GateState::Passed,
        GateState::Skipped => v1::GateState::Skipped,
        GateState::Failed => v1::GateState::Failed,
        GateState::Ignored => v1::GateState::Ignored,
    });
    let reading = |reading: &Reading| v1::Reading {
        time: Some(to_timestamp(reading.time)),
        value: reading.value.as_ref().and_then(|text| text.parse().ok()),
        stable: reading.stable.as_ref().and_then(|text| text.parse().ok()),
        good: reading.good,
    };
    v1::GateStatus {
        gate: Some(v1::Gate::from(&gate.spec())),
        id: gate.id.clone(),
        policy: gate.origin.as_ref().map(|origin| origin.policy.clone()).unwrap_or_default(),
        required: gate.origin.as_ref().is_some_and(|origin| origin.duty != Duty::Default),
        approvals: record.iter().flat_map(|record| &record.approvals).map(Into::into).collect(),
        during: gate.place == Place::During,
        after_switch: rollout.follows_switch(gate),
        batches_before: u32::try_from(rollout.batches_before(gate)).unwrap_or(u32::MAX),
        state: state.into(),
        start_time: record.map(|record| to_timestamp(record.started_at)),
        finish_time: record.and_then(|record| record.finished_at).map(to_timestamp),
        user: record.and_then(|record| record.user.clone()).unwrap_or_default(),
        message: record.and_then(|record| record.message.clone()).unwrap_or_default(),
        reason: record.and_then(|record| record.reason.clone()).unwrap_or_default(),
        answer: record.and_then(|record| record.answer.clone()).unwrap_or_default(),
        pod: record.and_then(|record| record.pod.as_ref()).map(Into::into),
        failures: record.map_or(0, |record| record.failures),
        successes: record.map_or(0, |record| record.successes),
        readings: record.iter().flat_map(|record| &record.readings).map(reading).collect(),
        comparison: record.and_then(|record| record.comparison.as_deref()).map(Into::into),
    }
}

impl From<&PodRun> for v1::PodRun {
    fn from(run: &PodRun) -> Self {
        Self {
            name: run.name.clone(),
            uid: run.uid.clone().unwrap_or_default(),
            phase: v1::PodPhase::from(run.phase).into(),
            create_time: run.created_at.map(to_timestamp),
            start_time: run.started_at.map(to_timestamp),
            finish_time: run.completed_at.map(to_timestamp),
            exit_code: run.exit_code,
            message: run.message.clone().unwrap_or_default(),
            log_tail: run.log_tail.clone().unwrap_or_default(),
        }
    }
}

fn cause(cause: Cause) -> v1::Cause {
    match cause {
        Cause::Adoption => v1::Cause::Adoption,
        Cause::Update => v1::Cause::Update,
        Cause::Retry => v1::Cause::Retry,
        Cause::Revert => v1::Cause::Revert,
        Cause::Undo => v1::Cause::Undo,
        Cause::Install => v1::Cause::Install,
        Cause::Restart => v1::Cause::Restart,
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
        Outcome::Restarted => v1::Outcome::Restarted,
        Outcome::Aborted => v1::Outcome::Aborted,
        Outcome::Superseded => v1::Outcome::Superseded,
        Outcome::ProgressDeadlineExceeded => v1::Outcome::ProgressDeadlineExceeded,
        Outcome::PodsFailing => v1::Outcome::PodsFailing,
        Outcome::HoldLifted => v1::Outcome::HoldLifted,
        Outcome::WorkloadDeleted => v1::Outcome::WorkloadDeleted,
        Outcome::PlanDeleted => v1::Outcome::PlanDeleted,
        Outcome::Tested => v1::Outcome::Tested,
        Outcome::FailedCancellation => v1::Outcome::FailedCancellation,
        Outcome::GateFailed => v1::Outcome::GateFailed,
        Outcome::DeployerFailed => v1::Outcome::DeployerFailed,
        Outcome::RolloutTimeout => v1::Outcome::RolloutTimeout,
        Outcome::RolloutCancelled => v1::Outcome::RolloutCancelled,
    }
}

impl From<&PodCounts> for v1::PodCounts {
    fn from(&PodCounts { size, new, new_ready, old, old_ready, .. }: &PodCounts) -> Self {
        Self { size, upgraded: new, upgraded_ready: new_ready, old, old_ready }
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
        let Milestone { sequence, time, reason, message, warning, user } = milestone.clone();
        Self { sequence, time: Some(to_timestamp(time)), reason, message, warning, user: user.unwrap_or_default() }
    }
}
