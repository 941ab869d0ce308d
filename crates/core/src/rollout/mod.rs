//! Rollouts: what is stored about each release, and the commands that steer one.

mod approvals;
mod changes;
mod course;
mod history;
mod life;
mod member;
mod progress;
mod pruning;
mod spec;
mod status;
mod steer;

use jiff::Timestamp;
use serde_json::Value;

pub(crate) use self::history::are_alike;
pub use self::{
    changes::{TemplateChange, changes_between},
    history::History,
    life::{Ending, Life, Outcome, Phase, Stage},
    member::{Entry, Member},
    progress::{Commands, Crash, Keep, Mark, PairProgress, PodCounts, Progress, Timers, TrafficStage, WayBack},
    spec::{Annotated, Cause, ConfigRecord, Found, Idle, PairStart, RolloutSpec, TargetSpec},
    status::RolloutStatus,
    steer::{Command, Refusal},
};
pub use crate::act::Act;
use crate::{
    fields::{Violation, decode},
    gates::GateState,
    members::Members,
    plan::{OnFailure, Plan, Step},
    workload::{ObjectId, WorkloadRef},
};

/// One release, read from the cluster and found to make sense.
#[derive(Clone, Debug, PartialEq)]
pub struct Rollout {
    pub id: ObjectId,
    pub created: Timestamp,
    pub plan_id: ObjectId,
    pub number: u32,
    pub cause: Cause,
    pub requested: Option<Act>,
    pub commit: Option<String>,
    pub plan: Plan,
    pub members: Members<Member>,
    pub progress: Progress,
}

impl Rollout {
    pub fn name_of(plan: &str, number: u32) -> String {
        format!("{plan}-{number}")
    }

    /// The plan's name in a rollout's.
    pub fn plan_in(name: &str) -> Option<&str> {
        let (plan, number) = name.rsplit_once('-')?;
        number.parse::<u32>().is_ok().then_some(plan)
    }

    pub fn new(uid: String, created: Timestamp, spec: RolloutSpec, progress: Progress) -> Result<Self, Vec<Violation>> {
        let idle: Vec<usize> = spec.targets.iter().enumerate().filter_map(|(at, it)| it.idle.map(|_| at)).collect();
        let plan =
            Plan::of_rollout(spec.plan, spec.policies.into(), &progress.asked, &idle, spec.cause != Cause::Install)?;
        let mut targets = spec.targets.into_iter();
        let members = plan.members.try_map(|part| targets.next().map(|it| Member::read(&part.workload, it)).ok_or(()));
        let members = members.ok().filter(|_| targets.next().is_none());
        Ok(Self {
            id: ObjectId { name: Self::name_of(&spec.plan_name, spec.number), uid },
            created,
            plan_id: ObjectId { name: spec.plan_name, uid: spec.plan_uid },
            number: spec.number,
            cause: spec.cause,
            requested: spec.requested,
            commit: spec.commit,
            plan,
            members: members.ok_or_else(|| {
                vec![Violation::new("spec.targets", "must have one for each of the plan's workloads")]
            })?,
            progress,
        })
    }

    /// Reads a stored rollout. One with anything in it that this version does not know is refused, and so never rewritten.
    pub fn from_json(uid: String, created: Timestamp, spec: &Value, status: &Value) -> Result<Self, Vec<Violation>> {
        let spec = decode("spec", spec).map_err(|violation| vec![violation])?;
        let progress: Option<Progress> = decode("status", status).map_err(|violation| vec![violation])?;
        Self::new(uid, created, spec, progress.unwrap_or_default())
    }

    /// Its spec, as that is stored.
    pub fn spec(&self) -> RolloutSpec {
        RolloutSpec {
            plan_name: self.plan_id.name.clone(),
            plan_uid: self.plan_id.uid.clone(),
            number: self.number,
            cause: self.cause,
            requested: self.requested.clone(),
            commit: self.commit.clone(),
            plan: self.plan.spec().clone(),
            policies: self.plan.policies.to_vec(),
            targets: self.members.iter().map(Member::spec).collect(),
        }
    }

    /// For each member that it records a version of.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> + Clone {
        self.all_entries().filter(|entry| !entry.is_unreleased())
    }

    pub(crate) fn all_entries(&self) -> impl Iterator<Item = Entry<'_>> + Clone {
        self.members.iter().zip(self.plan.members.iter()).map(|(member, part)| Entry { rollout: self, member, part })
    }

    /// Its entry for a workload of this name, which may since have been deleted and made again.
    pub(crate) fn entry_for(&self, workload: &WorkloadRef) -> Option<Entry<'_>> {
        self.entries().find(|entry| entry.member.workload == *workload)
    }

    /// Whether the workload with this UID is one of its members.
    pub(crate) fn is_of(&self, uid: &str) -> bool {
        self.members.iter().any(|member| member.uid == uid)
    }

    pub fn stage(&self) -> Stage {
        let is_aborted = self.progress.commands.aborted.is_some();
        match self.progress.ending() {
            None if self.cause == Cause::Adoption => Stage::Adopting,
            None if self.cause.is_rollback() => Stage::RollingBack,
            None if is_aborted => Stage::Cancelling,
            None => Stage::Walking,
            Some(ending) if ending.outcome.condemns() && self.plan.on_failure == OnFailure::Hold && !is_aborted => {
                Stage::Held
            }
            Some(ending) if ending.is_settled => Stage::Settled,
            Some(_) => Stage::Reverting,
        }
    }

    pub fn is_gated(&self) -> bool {
        self.cause.is_gated()
    }

    /// Whether `progress` may be acted on before it is stored. That is so between batches that no gate
    /// separates, since a scheduler that starts afresh reads the same off the workload's pods.
    pub(crate) fn can_defer(&self, progress: &Progress) -> bool {
        let known = &self.progress;
        known.life == Life::Running
            && self.plan.pair().is_none()
            && !self.plan.has_traffic()
            && !self.plan.has_several_members()
            && matches!(self.next_step(progress), Some(Step::Batch(_)))
            && known.without_counts() == progress.without_counts()
    }

    /// Whether it may have come from a backup: its record is empty, or began before it was created.
    pub(crate) fn may_be_restored(&self) -> bool {
        // The two times come from different clocks.
        self.progress.earliest().is_none_or(|earliest| self.created.duration_since(earliest).as_secs() > 60)
    }

    /// Whether its revision is one to stay on, or to return to.
    pub(crate) fn has_succeeded(&self) -> bool {
        self.progress.phase() == Phase::Complete && self.progress.outcome() != Some(Outcome::Tested)
    }

    pub(crate) fn is_past_its_last_gate(&self) -> bool {
        self.is_gated() && self.next_step(&self.progress).is_none()
    }

    /// Whether it has only to hand its workloads back, and succeeds even if it is overtaken or aborted.
    pub(crate) fn is_sure_to_succeed(&self) -> bool {
        self.is_past_its_last_gate() && !self.progress.is_finished() && !self.plan.is_test
    }

    /// How it ends once it is past its last step.
    pub(crate) fn success(&self, progress: &Progress) -> (Outcome, String) {
        let skipped = progress.gates.iter().filter(|gate| gate.state == GateState::Skipped && gate.user.is_some());
        let Commands { promoted, overridden, .. } = &progress.commands;
        let done = match (skipped.count(), overridden.as_ref().or(promoted.as_ref())) {
            (1, Some(act)) => format!("every batch is done; 1 gate was skipped {}", act.credit()),
            (count @ 2.., Some(act)) => format!("every batch is done; {count} gates were skipped {}", act.credit()),
            _ => "every batch and gate is done".to_owned(),
        };
        if self.plan.is_test {
            (Outcome::Tested, format!("{done}, and the version is taken down again"))
        } else if progress.commands.aborted.is_some() {
            (Outcome::FailedCancellation, "the deployer succeeded before it could be cancelled".to_owned())
        } else {
            (Outcome::Released, done)
        }
    }

    /// How messages about its failure begin.
    pub fn cause_of_failure(&self) -> String {
        format!("{} failed: {}", self.id.name, self.progress.message())
    }
}
