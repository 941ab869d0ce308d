//! Rollouts: what is stored about each release, and the commands that steer one.

mod changes;
mod history;
mod progress;
mod records;
mod spec;
mod steer;

use jiff::Timestamp;
use serde_json::Value;

pub use self::{
    changes::TemplateChange,
    history::History,
    progress::{Keep, Mark, Milestone, Outcome, Phase, PodCounts, Progress, clipped},
    records::{GateRecord, GateState, PodFailure, PodPhase, PodRun, Reading},
    spec::{Act, Cause, Found, PairStart, RolloutSpec, TargetSpec},
    steer::{Command, Refusal},
};
use crate::{
    goal::{ObjectId, Version},
    plan::{BatchGoal, Check, Gate, Plan, Step, Violation, decode},
    workload::Revision,
};

/// The reason of the milestone for a batch that is done.
pub(crate) const BATCH_AVAILABLE: &str = "BatchAvailable";

/// One release, read from the cluster and found to make sense.
#[derive(Clone, Debug, PartialEq)]
pub struct Rollout {
    pub id: ObjectId,
    pub created: Timestamp,
    pub plan_id: ObjectId,
    pub number: u32,
    pub cause: Cause,
    pub requested: Option<Act>,
    pub plan: Plan,
    pub target: TargetSpec,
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
        let [target] = <[TargetSpec; 1]>::try_from(spec.targets)
            .map_err(|_| vec![Violation::new("spec.targets", "this version releases exactly one workload")])?;
        Ok(Self {
            id: ObjectId { name: Self::name_of(&spec.plan_name, spec.number), uid },
            created,
            plan_id: ObjectId { name: spec.plan_name, uid: spec.plan_uid },
            number: spec.number,
            cause: spec.cause,
            requested: spec.requested,
            plan: Plan::of_rollout(spec.plan, &progress.asked)?,
            target,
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
        let Self { plan_id, number, cause, requested, plan, target, .. } = self.clone();
        let ObjectId { name: plan_name, uid: plan_uid } = plan_id;
        RolloutSpec { plan_name, plan_uid, number, cause, requested, plan: plan.written(), targets: vec![target] }
    }

    pub fn revision(&self) -> &Revision {
        &self.target.revision
    }

    pub(crate) fn version(&self) -> Version {
        Version { revision: self.revision().clone(), template: Some(self.target.template.clone()) }
    }

    /// Whether it walks the plan's batches and gates. An adoption and a rollback do not.
    pub fn is_gated(&self) -> bool {
        matches!(self.cause, Cause::Update | Cause::Retry | Cause::Install)
    }

    /// Whether `progress` may be acted on before it is stored. That is so between batches that no gate
    /// separates, since a scheduler that starts afresh reads the same off the workload's pods.
    pub fn can_defer(&self, progress: &Progress) -> bool {
        let known = &self.progress;
        let last = known.milestones.last().map_or(0, |milestone| milestone.sequence);
        let mut news = progress.milestones.iter().filter(|milestone| milestone.sequence > last);
        known.phase == Phase::Running
            && self.plan.pair().is_none()
            && news.all(|milestone| milestone.reason == BATCH_AVAILABLE)
            && matches!(self.next_step(progress), Some(Step::Batch(_)))
            && known.without_counts() == progress.without_counts()
    }

    /// Whether it may have come from a backup: its record is empty, or began before it was created.
    pub(crate) fn may_be_restored(&self) -> bool {
        let Progress { milestones, started_at, .. } = &self.progress;
        let earliest = milestones.first().map(|first| first.time).into_iter().chain(*started_at).min();
        // The two times come from different clocks.
        earliest.is_none_or(|earliest| self.created.duration_since(earliest).as_secs() > 60)
    }

    /// Whether its revision is one to stay on, or to return to.
    pub(crate) fn has_succeeded(&self) -> bool {
        self.progress.phase == Phase::Complete && self.progress.reason != Some(Outcome::Tested)
    }

    /// How it ends once it is past its last step.
    pub(crate) fn success(&self, progress: &Progress) -> (Outcome, &'static str) {
        if self.plan.is_test() {
            (Outcome::Tested, "every batch and gate is done, and the version is taken down again")
        } else if progress.aborted.is_some() {
            (Outcome::FailedCancellation, "the deployer succeeded before it could be cancelled")
        } else {
            (Outcome::Released, "every batch and gate is done")
        }
    }

    /// A first install has nothing to go slowly from, so it has one batch and only the pod gates.
    fn steps(&self) -> Vec<Step> {
        let is_for_install = |step: &Step| match step {
            Step::Gate(gate) => matches!(gate.check, Check::Pod(_)),
            Step::Prepare | Step::Batch(0) => true,
            Step::Batch(_) | Step::Deployer | Step::Verdict(_) => false,
        };
        let mut steps = if self.is_gated() { self.plan.steps() } else { Vec::new() };
        steps.retain(|step| self.cause != Cause::Install || is_for_install(step));
        steps
    }

    /// The gates that it runs, `during` checks included.
    pub fn gates(&self) -> impl Iterator<Item = Gate> + use<> {
        let most = if self.cause == Cause::Install { 1 } else { usize::MAX };
        let gates = self.steps().into_iter().filter_map(Step::into_gate);
        gates.map(move |gate| Gate { batches_before: gate.batches_before.min(most), ..gate })
    }

    pub(crate) fn during(&self) -> impl Iterator<Item = Gate> + use<> {
        self.steps().into_iter().filter(|step| matches!(step, Step::Verdict(_))).filter_map(Step::into_gate)
    }

    /// When it fails for lack of progress, while that clock runs.
    pub fn deadline(&self) -> Option<Timestamp> {
        let is_running = self.is_gated() && !self.progress.is_finished() && !self.lacks_data();
        let mark = self.progress.last_progress.filter(|_| is_running)?;
        mark.time.checked_add(self.plan.progress_deadline().get()).ok()
    }

    /// Whether the latest reading of a `during` check gave no number.
    fn lacks_data(&self) -> bool {
        let is_blank = |record: &GateRecord| record.state == GateState::Waiting && record.no_data_since.is_some();
        self.during().any(|gate| self.progress.gate(&gate.id).is_some_and(is_blank))
    }

    /// Its batches at the last recorded size.
    pub fn goals(&self) -> Vec<BatchGoal> {
        match self.progress.targets.first().filter(|_| self.is_gated()) {
            Some(counts) if self.cause == Cause::Install => vec![BatchGoal { new: counts.size, old: 0, tolerated: 0 }],
            Some(counts) => self.plan.goals(counts.size, counts.has_surge),
            None => Vec::new(),
        }
    }

    /// The first step that `progress` has not done. `None` past the last, which is to close the `during` checks.
    pub(crate) fn next_step(&self, progress: &Progress) -> Option<Step> {
        let is_shut = |gate: &Gate| progress.gate(&gate.id).is_none_or(|record| !record.state.is_open());
        let undone = self.steps().into_iter().find(|step| match step {
            Step::Gate(gate) => is_shut(gate),
            Step::Prepare => !progress.prepared,
            Step::Batch(index) => *index >= progress.batches_done as usize,
            Step::Deployer => progress.deployer.as_ref().is_none_or(|run| run.phase != PodPhase::Succeeded),
            Step::Verdict(gate) => progress.gate(&gate.id).is_none_or(|record| {
                !(record.state.is_open() || record.state == GateState::Waiting && record.has_enough(gate))
            }),
        });
        undone.or_else(|| self.during().find(is_shut).map(Step::Verdict))
    }
}
