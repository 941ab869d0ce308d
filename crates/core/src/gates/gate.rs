//! A gate of any kind, at its place in a plan.

use std::{fmt, sync::Arc};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Check, GateRecord, GateSpec, GateState, GateWait, Monitor, OnInstall, OnPromote, Visit};
use crate::fields::{Count, Violations, check_text, limits::MAX_GATE_NAME};

#[derive(Clone, Debug, PartialEq)]
pub struct Gate {
    /// Its position, such as `batch-2-after-1`. Names need not be unique, so they cannot serve.
    pub id: String,
    pub name: Option<String>,
    pub check: Check,
    pub place: Place,
    pub batches_before: usize,
    pub when: Option<When>,
    /// `None` if the plan's author wrote it.
    pub origin: Option<Arc<GateOrigin>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GateOrigin {
    pub policy: String,
    pub duty: Duty,
}

/// How much a policy means a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Duty {
    /// A plan may have its own instead.
    Default,
    Required,
    /// It is required, and only an override skips it.
    Enforced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum When {
    Always,
    ImageChanged,
}

/// The list that a gate is in. A batch is given by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Before,
    Between,
    BeforeBatch(usize),
    AfterBatch(usize),
    After,
    During,
    /// The time for which a blue-green keeps its old pods.
    KeepOld,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Before => f.write_str("before"),
            Self::Between => f.write_str("between"),
            Self::BeforeBatch(number) => write!(f, "batch-{number}-before"),
            Self::AfterBatch(number) => write!(f, "batch-{number}-after"),
            Self::After => f.write_str("after"),
            Self::During => f.write_str("during"),
            Self::KeepOld => f.write_str("keep-old"),
        }
    }
}

impl Gate {
    pub fn spec(&self) -> GateSpec {
        GateSpec { when: self.when, ..GateSpec::new(self.name.clone(), self.check.clone()) }
    }

    fn has_duty(&self, least: Duty) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.duty >= least)
    }

    pub(crate) fn is_enforced(&self) -> bool {
        self.has_duty(Duty::Enforced)
    }

    /// Whether it may do work that the new version needs, such as a migration.
    pub(crate) fn does_work(&self) -> bool {
        self.check.as_kind().on_install() == OnInstall::Run
    }

    /// A plan's author can take a webhook out to get past it, but not one that is required.
    pub(crate) fn can_be_skipped(&self) -> bool {
        self.check.as_kind().on_promote() == OnPromote::Skip || self.has_duty(Duty::Required) && !self.does_work()
    }

    /// What a policy requires holds for a first version too, unless it needs pods that have served.
    pub(crate) fn runs_in_install(&self) -> bool {
        self.does_work() || self.has_duty(Duty::Required) && self.monitor().is_none()
    }

    /// How messages refer to it.
    pub(crate) fn title(&self) -> String {
        match &self.name {
            Some(name) => format!("{} ({name})", self.id),
            None => self.id.clone(),
        }
    }

    pub(crate) fn visit(&self, record: &GateRecord) -> Visit<'_> {
        Visit {
            id: &self.id,
            name: self.name.as_deref(),
            title: self.title(),
            batches_before: self.batches_before,
            since: record.started_at,
            state: record.state,
            is_awaited: true,
        }
    }

    pub(crate) fn wait(&self, message: String, until: Option<Timestamp>) -> GateWait {
        let (reason, is_enforced) = (self.check.as_kind().reason(), self.is_enforced());
        GateWait { gate: self.id.clone(), reason, message, until, is_enforced }
    }

    pub(crate) fn monitor(&self) -> Option<&dyn Monitor> {
        self.check.as_kind().monitor()
    }

    /// Whether it is a `during` check that is still reading, and has read enough for the rollout to go on.
    pub(crate) fn is_satisfied(&self, record: &GateRecord) -> bool {
        record.state == GateState::Waiting && self.monitor().is_some_and(|monitor| monitor.has_enough(record))
    }
}

impl Check {
    /// Its field in a plan.
    pub fn kind(&self) -> &'static str {
        self.as_kind().name()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind())?;
        self.as_kind().summary().map_or(Ok(()), |summary| write!(f, " {summary}"))
    }
}

impl GateSpec {
    /// `None` unless exactly one kind is given.
    pub fn check(&self) -> Option<Check> {
        let mut checks = self.checks();
        checks.next().filter(|_| checks.next().is_none())
    }

    /// The batch from which it is to read in `during`, if it says.
    pub(crate) fn first_batch(&self) -> Option<Count> {
        self.metric.as_ref().and_then(|it| it.from_batch).or(self.compare.as_ref().and_then(|it| it.from_batch))
    }

    pub(crate) fn validate(&self, path: &str, found: &mut Violations) {
        if self.check().is_none() {
            found.add(path, format!("needs exactly one of: {}", Check::KINDS.join(", ")));
        }
        if let Some(name) = &self.name {
            found.check(check_text(&format!("{path}.name"), name, MAX_GATE_NAME));
        }
        for check in self.checks() {
            check.as_kind().validate(&format!("{path}.{}", check.kind()), found);
        }
    }
}
