//! Rollouts: what is stored about each release, and the commands that steer one.

mod history;
mod progress;
mod spec;
mod steer;

use jiff::Timestamp;
use serde_json::Value;

pub use self::{
    history::History,
    progress::{GateRecord, GateState, Keep, Mark, Milestone, Outcome, Phase, PodCounts, Progress, clipped},
    spec::{Act, Cause, PairStart, RolloutSpec, TargetSpec},
    steer::{Command, Refusal},
};
use crate::{
    goal::{ObjectId, Version},
    plan::{Plan, Step, Violation, decode},
    workload::Revision,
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
            plan: Plan::new(spec.plan)?,
            target,
            progress,
        })
    }

    /// Reads a stored rollout. One with anything in its spec that this version does not know is refused.
    pub fn from_json(uid: String, created: Timestamp, spec: &Value, status: &Value) -> Result<Self, Vec<Violation>> {
        let spec = decode("spec", spec).map_err(|violation| vec![violation])?;
        let progress: Option<Progress> = decode("status", status).map_err(|violation| vec![violation])?;
        Self::new(uid, created, spec, progress.unwrap_or_default())
    }

    pub fn revision(&self) -> &Revision {
        &self.target.revision
    }

    pub(crate) fn version(&self) -> Version {
        Version { revision: self.revision().clone(), template: Some(self.target.template.clone()) }
    }

    /// Whether it walks the plan's batches and gates. An adoption and a rollback do not.
    pub fn is_gated(&self) -> bool {
        matches!(self.cause, Cause::Update | Cause::Retry)
    }

    /// The first step that `progress` has not done. `None` past the last.
    pub(crate) fn next_step(&self, progress: &Progress) -> Option<Step> {
        self.plan.steps().into_iter().find(|step| match step {
            Step::Gate(gate) => progress.gate(&gate.id).is_none_or(|record| record.state == GateState::Waiting),
            Step::Prepare => !progress.prepared,
            Step::Batch(index) => *index >= progress.batches_done as usize,
        })
    }
}
