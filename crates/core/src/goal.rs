//! What the scheduler asks of the executor. `proto/tranche/v1/goal.proto` describes each field.

use std::ops::RangeInclusive;

use crate::{
    plan::{Amount, CanaryOwner, Order},
    workload::{Revision, Template, WorkloadRef},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub plan: ObjectId,
    pub rollout: Option<ObjectId>,
    pub targets: Vec<Target>,
    pub max_unavailable: Option<Amount>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ObjectId {
    pub name: String,
    pub uid: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub workload: WorkloadRef,
    pub intent: Intent,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Manage,
    Split(Box<Split>),
    Release { version: Version, exclusive: bool, forget: bool, stable: Option<Revision> },
    Restore { from: Revision, to: Version },
    Detach { stable: Option<Revision>, exclusive: bool },
    Abandon { stable: Revision },
    Claim { empty: bool },
    Transfer(Transfer),
    Unclaim,
}

impl Intent {
    pub(crate) fn on(self, workload: &WorkloadRef) -> Target {
        Target { workload: workload.clone(), intent: self }
    }
}

/// A revision and, while it is on record, the template that starts its pods.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub revision: Revision,
    pub template: Option<Template>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub template: Revision,
    pub size: u32,
    pub stable: Version,
    pub candidate: Option<Version>,
    pub old: u32,
    /// A range lets a paused rollout stay wherever it stopped.
    pub new: RangeInclusive<u32>,
    pub exclusive: bool,
    pub overflow: bool,
    pub attempt: String,
    pub may_restore: bool,
    pub may_make_room: bool,
    pub canary_owner: Option<CanaryOwner>,
}

impl Split {
    /// Every pod on `stable`.
    pub(crate) fn all_on(stable: Version, template: &Revision, size: u32, exclusive: bool) -> Self {
        Self {
            template: template.clone(),
            size,
            stable,
            candidate: None,
            old: size,
            new: 0..=0,
            exclusive,
            overflow: false,
            attempt: String::new(),
            may_restore: false,
            may_make_room: false,
            canary_owner: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Transfer {
    pub source: WorkloadRef,
    pub old: u32,
    pub new: u32,
    pub order: Order,
    pub tolerated: u32,
    pub reverse: bool,
}
