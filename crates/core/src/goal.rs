//! What the scheduler asks of the executor. `proto/tranche/v1/goal.proto` describes each field.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use crate::{
    fields::Amount,
    plan::{CanaryOwner, Order},
    traffic::{Pin, Shift, Steering},
    workload::{ConfigRef, Copies, ObjectId, Pointing, Revision, Version, WorkloadRef},
};

/// What is wanted of one member, or of a pair. No goal waits for another.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub plan: ObjectId,
    pub rollout: Option<ObjectId>,
    /// Each is reached before the next is begun.
    pub changes: Vec<Change>,
    pub max_unavailable: Option<Amount>,
    /// The revisions whose pods are to start from copies, which is seen to before any intent. `None` changes nothing.
    pub pointings: Option<Vec<Pointing>>,
}

impl Goal {
    pub fn copies_for(&self, revision: &Revision) -> Copies {
        Pointing::find(self.pointings.as_deref().unwrap_or_default(), revision)
    }
}

/// What is wanted of one object. Each sort of object has its own intents, and its own drivers.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Workload(WorkloadRef, Intent),
    Traffic(Box<Steering>, Steer),
    Config(WorkloadRef, Chore),
}

impl Change {
    /// The member that it is for.
    pub fn workload(&self) -> WorkloadRef {
        match self {
            Self::Workload(workload, _) | Self::Config(workload, _) => workload.clone(),
            Self::Traffic(steering, _) => steering.workload(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Steer {
    Follow,
    KeepPreview,
    PinService(Option<Pin>),
    PinPreview(Option<Pin>),
    Shift(Shift),
    Lower(Shift),
    Forget,
}

impl Steer {
    pub(crate) fn on(self, steering: &Steering) -> Change {
        Change::Traffic(steering.clone().into(), self)
    }
}

/// What is to be done about a workload's configuration.
#[derive(Clone, Debug, PartialEq)]
pub enum Chore {
    Follow(BTreeSet<ConfigRef>),
    Mark(Mark),
    Copy { original: String, digest: String },
    DeleteCopy(String),
    RestoreOriginal { original: String, copy: String },
}

impl Chore {
    pub(crate) fn on(self, workload: &WorkloadRef) -> Change {
        Change::Config(workload.clone(), self)
    }
}

/// Annotations for a workload's pod template. An empty value removes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub template: Revision,
    pub annotations: BTreeMap<String, String>,
    pub credit: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    Manage,
    /// Nothing but the goal's pointings.
    Point,
    Split(Box<Split>),
    HandBack(HandBack),
    Restore {
        from: Revision,
        to: Version,
    },
    Detach {
        stable: Option<Revision>,
        exclusive: bool,
    },
    Abandon {
        stable: Revision,
    },
    Claim {
        empty: bool,
    },
    Transfer(Transfer),
    Unclaim,
    ClearTop {
        keep: Revision,
    },
}

impl Intent {
    pub(crate) fn on(self, workload: &WorkloadRef) -> Change {
        Change::Workload(workload.clone(), self)
    }
}

/// Gives every pod to the workload, and lifts the hold.
#[derive(Clone, Debug, PartialEq)]
pub struct HandBack {
    pub version: Version,
    pub exclusive: bool,
    pub afterwards: Afterwards,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Afterwards {
    /// The plan keeps the workload.
    Stay,
    /// The plan's label goes too. `stable` may have every pod until Kubernetes has taken over.
    Leave { stable: Option<Revision> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub template: Revision,
    pub size: u32,
    pub stable: Version,
    /// `None` while it is being taken back.
    pub new_version: Option<Version>,
    pub old: u32,
    /// A range lets a paused rollout stay wherever it stopped.
    pub new: RangeInclusive<u32>,
    pub exclusive: bool,
    pub overflow: bool,
    pub attempt: String,
    pub may_restore: bool,
    pub may_make_room: bool,
    pub canary_owner: Option<CanaryOwner>,
    pub on_top: bool,
}

impl Split {
    /// Every pod on `stable`.
    pub(crate) fn all_on(stable: Version, template: &Revision, size: u32, exclusive: bool) -> Self {
        Self {
            template: template.clone(),
            size,
            stable,
            new_version: None,
            old: size,
            new: 0..=0,
            exclusive,
            overflow: false,
            attempt: String::new(),
            may_restore: false,
            may_make_room: false,
            canary_owner: None,
            on_top: false,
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
