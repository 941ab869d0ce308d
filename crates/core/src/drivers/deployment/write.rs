//! The writes that the driver can ask for. Each is conditional on the object that it was computed from.

use super::{HoldLabel, Owner, ReplicaSet};
use crate::workload::{Copies, Template, Version};

#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Deployment {
        name: String,
        edit: Edit,
    },
    CreateSet {
        hash: String,
        template: Template,
        replicas: u32,
        owner: Owner,
        disguised: bool,
    },
    /// Also brings the set's size annotations up to date, and clears any nudge.
    UpdateSet {
        name: String,
        replicas: u32,
        owner: Owner,
        disguised: bool,
    },
    /// Touches a set, so that its controller tries again at once.
    NudgeSet {
        name: String,
        attempt: String,
    },
    /// Has its template name these copies, and no others.
    PointSet {
        name: String,
        copies: Copies,
    },
    DeleteSet {
        name: String,
    },
    /// Drops a rollout's reference from a set whose Deployment is gone.
    FreeSet {
        name: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Sets both labels. `None` removes one.
    Labels {
        plan: Option<String>,
        hold: Option<HoldLabel>,
    },
    Template(Template),
    /// Gives up the ownership of fields that earlier writes took, so that no manifest conflicts with us.
    Disown,
    Claim {
        plan_uid: String,
        empty: bool,
    },
    Scale(u32),
    /// Removes the claim, and disowns in the same write.
    Unclaim,
}

impl Write {
    pub(super) fn update(set: &ReplicaSet, replicas: u32, owner: &Owner) -> Self {
        Self::UpdateSet { name: set.name.clone(), replicas, owner: owner.clone(), disguised: false }
    }

    /// Changes a set's owner, and leaves its count.
    pub(super) fn give(set: &ReplicaSet, owner: &Owner) -> Self {
        Self::update(set, set.replicas(), owner)
    }

    pub(super) fn delete(set: &ReplicaSet) -> Self {
        Self::DeleteSet { name: set.name.clone() }
    }

    /// Makes a version's set be as given. `None` if it is already, or cannot be made.
    pub(super) fn ensure(set: Option<&ReplicaSet>, version: &Version, replicas: u32, owner: &Owner) -> Option<Self> {
        match set {
            Some(set) if set.replicas() == replicas && set.owner == *owner => None,
            Some(set) => Some(Self::update(set, replicas, owner)),
            None => Some(Self::CreateSet {
                hash: version.revision.hash.clone(),
                template: version.template.clone()?,
                replicas,
                owner: owner.clone(),
                disguised: false,
            }),
        }
    }
}

impl Edit {
    pub(super) fn of(self, deployment: &super::Deployment) -> Write {
        Write::Deployment { name: deployment.name.clone(), edit: self }
    }
}
