//! One workload's part in a rollout.

use std::ops::Deref;

use super::{Annotated, Found, PairStart, Rollout, TargetSpec};
use crate::workload::{Revision, Template, Version, WorkloadRef};

/// [`TargetSpec`], which is how it is stored, describes the fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub workload: WorkloadRef,
    pub uid: String,
    pub revision: Revision,
    pub template: Template,
    pub replaces: Option<Revision>,
    pub pair: Option<PairStart>,
    pub found: Option<Found>,
    pub has_stable_images: bool,
    pub annotated: Option<Annotated>,
}

impl Member {
    pub(super) fn read(workload: &WorkloadRef, stored: TargetSpec) -> Self {
        let TargetSpec { name: _, uid, revision, template, replaces, pair, found, has_stable_images, annotated } =
            stored;
        Self {
            workload: workload.clone(),
            uid,
            revision,
            template,
            replaces,
            pair,
            found,
            has_stable_images,
            annotated,
        }
    }

    pub(super) fn spec(&self) -> TargetSpec {
        let Self { workload, uid, revision, template, replaces, pair, found, has_stable_images, annotated } =
            self.clone();
        TargetSpec { name: workload.name, uid, revision, template, replaces, pair, found, has_stable_images, annotated }
    }
}

/// A rollout, as it stands in the history of one of its members.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub rollout: &'a Rollout,
    pub member: &'a Member,
}

impl Deref for Entry<'_> {
    type Target = Rollout;

    fn deref(&self) -> &Rollout {
        self.rollout
    }
}

impl<'a> Entry<'a> {
    pub fn revision(self) -> &'a Revision {
        &self.member.revision
    }

    pub(crate) fn version(self) -> Version {
        Version { revision: self.revision().clone(), template: Some(self.member.template.clone()) }
    }
}
