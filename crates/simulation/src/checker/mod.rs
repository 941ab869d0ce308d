//! Holds a run to the five rules. It goes by what really happened, and never by what Tranche reports.

mod gates;
mod pods;
mod rest;

use std::fmt;

use tranche_core::{
    drivers::deployment::HoldLabel,
    rollout::{Cause, Keep, Rollout},
};

use crate::{
    case::Case,
    model::{Tag, Workload},
};

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: &'static str,
    detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the rule \"{}\" is broken: {}", self.rule, self.detail)
    }
}

pub(crate) struct Checker<'a> {
    case: &'a Case,
    first: Option<Violation>,
    evidence: gates::Evidence,
    window: pods::Window,
    /// The versions that have succeeded, or that someone chose to keep. They may spread without gates.
    trusted: Vec<Tag>,
    /// Someone has asked for something that writes the template.
    may_write_template: bool,
    /// Pods may still be stopping from a scale to 0.
    has_slept: bool,
    is_plan_deleted: bool,
    /// The plan was deleted with the choice to skip what gates were left.
    is_promoted: bool,
    /// Its owner has resumed a workload whose plan is gone, so its pods are Kubernetes' affair.
    pub(crate) is_taken_over: bool,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(case: &'a Case) -> Self {
        Self {
            case,
            first: None,
            evidence: gates::Evidence::default(),
            window: pods::Window::at(case.size),
            trusted: vec![Tag(0)],
            may_write_template: case.shape.kind.owns_pods(),
            has_slept: false,
            is_plan_deleted: false,
            is_promoted: false,
            is_taken_over: false,
        }
    }

    pub(crate) fn fail(&mut self, rule: &'static str, detail: fmt::Arguments) {
        self.first.get_or_insert_with(|| Violation { rule, detail: detail.to_string() });
    }

    pub(crate) fn verdict(&self) -> Result<(), Violation> {
        self.first.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn is_plan_deleted(&self) -> bool {
        self.is_plan_deleted
    }

    pub(crate) fn on_plan_deleted(&mut self, keep: Option<Keep>, template: Tag) {
        self.is_plan_deleted = true;
        self.may_write_template |= keep == Some(Keep::Stable);
        self.is_promoted |= keep == Some(Keep::New);
        self.trusted.extend((keep == Some(Keep::New)).then_some(template));
    }

    pub(crate) fn on_create(&mut self, rollout: &Rollout) {
        self.may_write_template |= rollout.cause == Cause::Undo;
    }

    pub(crate) fn on_our_edit(&mut self, before: &Workload, after: &Workload) {
        if before.spec.template != after.spec.template {
            self.on_template_change();
        }
        if self.case.order().is_some() {
            return;
        }
        let is_owners_pause = before.spec.paused && before.marks.hold != Some(HoldLabel::Tranche);
        if before.spec.size != after.spec.size
            || before.spec.template != after.spec.template && !self.may_write_template
            || is_owners_pause && !after.spec.paused
        {
            self.fail("their fields stay theirs", format_args!("{:?} became {:?}", before.spec, after.spec));
        }
    }
}
