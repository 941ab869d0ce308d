//! One workload's part in a rollout.

use std::ops::Deref;

use super::{Annotated, ConfigRecord, Found, Idle, PairStart, Progress, Rollout, TargetSpec};
use crate::{
    plan::Part,
    workload::{ConfigRef, Revision, Template, Version, WorkloadRef},
};

/// [`TargetSpec`], which is how it is stored, describes the fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub workload: WorkloadRef,
    pub uid: String,
    pub idle: Option<Idle>,
    pub revision: Revision,
    pub template: Template,
    pub replaces: Option<Revision>,
    pub pair: Option<PairStart>,
    pub found: Option<Found>,
    pub has_stable_images: bool,
    pub annotated: Option<Annotated>,
    pub config: Vec<ConfigRecord>,
}

impl Member {
    pub(crate) fn record_of(&self, object: &ConfigRef) -> Option<&ConfigRecord> {
        self.config.iter().find(|record| record.kind == object.kind && record.name == object.name)
    }

    pub(super) fn read(workload: &WorkloadRef, stored: TargetSpec) -> Self {
        let TargetSpec {
            name: _,
            uid,
            idle,
            revision,
            template,
            replaces,
            pair,
            found,
            has_stable_images,
            annotated,
            config,
        } = stored;
        Self {
            workload: workload.clone(),
            uid,
            idle,
            revision,
            template,
            replaces,
            pair,
            found,
            has_stable_images,
            annotated,
            config,
        }
    }

    pub(super) fn spec(&self) -> TargetSpec {
        let Self {
            workload,
            uid,
            idle,
            revision,
            template,
            replaces,
            pair,
            found,
            has_stable_images,
            annotated,
            config,
        } = self.clone();
        TargetSpec {
            name: workload.name,
            uid,
            idle,
            revision,
            template,
            replaces,
            pair,
            found,
            has_stable_images,
            annotated,
            config,
        }
    }
}

/// A rollout, as it stands in the history of one of its members.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub rollout: &'a Rollout,
    pub member: &'a Member,
    pub part: &'a Part,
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

    pub fn moves(self) -> bool {
        self.member.idle.is_none()
    }

    pub(crate) fn is_unreleased(self) -> bool {
        self.member.idle == Some(Idle::Unreleased)
    }

    /// Whether it starts the member's first pods, and so has nothing to fall back on.
    pub(crate) fn installs(self) -> bool {
        self.is_gated() && self.moves() && self.member.replaces.is_none() && self.plan.pair().is_none()
    }

    /// The index among its own batches of one of the rollout's, if that is in its wave.
    pub(crate) fn own_batch(self, index: usize) -> Option<usize> {
        let (wave, own) = self.plan.place_of_batch(index);
        (self.part.waves_before == Some(wave)).then_some(own)
    }

    /// Whether its pods may have been started.
    pub(crate) fn is_prepared(self, progress: &Progress) -> bool {
        self.part.waves_before.is_some_and(|wave| progress.is_prepared(wave))
    }

    pub(crate) fn version(self) -> Version {
        Version { revision: self.revision().clone(), template: Some(self.member.template.clone()) }
    }
}
