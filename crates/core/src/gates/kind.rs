//! What every kind of gate must say.

use std::time::Duration;

use jiff::Timestamp;

use super::{GateRecord, GateState};
use crate::{
    checks::{Scope, Subject, Trial},
    fields::Violations,
    rights::AuthorRight,
};

/// Implemented by a kind's spec. Nothing that bears on safety has a default, so a new kind has to choose.
pub(crate) trait GateKind {
    /// Its field in a plan.
    const NAME: &'static str;
    /// The reason of a plan that waits for it, which is part of the API.
    const REASON: &'static str;
    const ON_PROMOTE: OnPromote;
    const ON_INSTALL: OnInstall;

    type Memory: Memory;

    fn validate(&self, path: &str, found: &mut Violations);

    /// Writes its defaults down, so that a later version cannot change what a rollout's copy means.
    fn spell_out(&mut self);

    /// What it takes to write such a gate. The chart's `tranche-authors` policy must ask the same.
    fn rights(&self) -> Vec<AuthorRight>;

    /// Does what it can, while the rollout stands at this gate and is free to go on.
    fn poll(&self, visit: &Visit, memory: &mut Self::Memory, scope: &mut Scope) -> Verdict;

    /// Keeps going what `poll` has begun, even if the rollout is paused or has ended.
    fn tend(&self, _: &Visit, _: &mut Self::Memory, _: &mut Scope) {}

    /// What follows its name where it is listed.
    fn summary(&self) -> Option<String> {
        None
    }

    /// What `tranche doctor` is to try, or why the gate cannot run at all.
    fn trials(&self, _: Subject) -> Result<Vec<Trial>, String> {
        Ok(Vec::new())
    }

    /// The least time that it takes. `None` if it waits for someone's word, and so may take any.
    fn least_time(&self) -> Option<Duration> {
        Some(Duration::ZERO)
    }

    /// For a kind that can also be a `during` check.
    fn monitor(&self) -> Option<&dyn Monitor> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnPromote {
    Skip,
    /// It may do work that the new version needs.
    Run,
}

/// A first install has no stable version to protect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnInstall {
    Skip,
    Run,
}

/// What a kind remembers between decisions: its own part of the stored record.
pub(crate) trait Memory {
    fn load(record: &GateRecord) -> Self;
    fn store(self, record: &mut GateRecord);
}

impl Memory for () {
    fn load(_: &GateRecord) -> Self {}
    fn store(self, _: &mut GateRecord) {}
}

/// A check that goes on reading beside the other steps.
pub(crate) trait Monitor {
    /// Takes a reading if one is due. It may fail, and it never passes.
    fn watch(&self, visit: &Visit, record: &mut GateRecord, scope: &mut Scope) -> Verdict;

    /// Whether it has read enough for the rollout to go on.
    fn has_enough(&self, record: &GateRecord) -> bool;

    /// Until when its latest reading speaks for the present.
    fn sight_ends(&self, record: &GateRecord) -> Option<Timestamp>;

    /// What to say while the rollout waits for it.
    fn describe(&self, title: &str, record: Option<&GateRecord>, trouble: Option<&str>) -> String;
}

/// A rollout's stay at one gate.
pub(crate) struct Visit<'a> {
    pub(crate) id: &'a str,
    pub(crate) name: Option<&'a str>,
    /// How messages refer to the gate.
    pub(crate) title: String,
    pub(crate) batches_before: usize,
    pub(crate) since: Timestamp,
    pub(crate) state: GateState,
    /// Nothing but this gate keeps the rollout from going on.
    pub(crate) is_awaited: bool,
}

pub(crate) enum Verdict {
    /// With what it waits for, and when that ends by itself.
    Pending(String, Option<Timestamp>),
    Passed,
    Failed(String),
    /// It failed, and the plan says to go on.
    Ignored(String),
}

/// Why a rollout stands at a gate.
#[derive(Clone, Debug, PartialEq)]
pub struct GateWait {
    pub gate: String,
    pub reason: &'static str,
    pub message: String,
    pub until: Option<Timestamp>,
    pub is_enforced: bool,
}

/// The pause before another pod or webhook call: 1 s, doubling to 64 s.
pub(super) fn pause_after(failures: u32) -> Duration {
    Duration::from_secs(1 << failures.min(6))
}

/// `message`, and what is in the way if anything is.
pub(super) fn with_trouble(message: String, trouble: Option<&str>) -> String {
    trouble.map(|trouble| format!("{message}; {trouble}")).unwrap_or(message)
}

/// A [`GateKind`] whose type is not known, with its memory in the stored record.
pub(crate) trait AnyKind {
    fn name(&self) -> &'static str;
    fn reason(&self) -> &'static str;
    fn on_promote(&self) -> OnPromote;
    fn on_install(&self) -> OnInstall;
    fn validate(&self, path: &str, found: &mut Violations);
    fn rights(&self) -> Vec<AuthorRight>;
    fn poll(&self, visit: &Visit, record: &mut GateRecord, scope: &mut Scope) -> Verdict;
    fn tend(&self, visit: &Visit, record: &mut GateRecord, scope: &mut Scope);
    fn summary(&self) -> Option<String>;
    fn trials(&self, subject: Subject) -> Result<Vec<Trial>, String>;
    fn least_time(&self) -> Option<Duration>;
    fn monitor(&self) -> Option<&dyn Monitor>;
}

impl<K: GateKind> AnyKind for K {
    fn name(&self) -> &'static str {
        K::NAME
    }

    fn reason(&self) -> &'static str {
        K::REASON
    }

    fn on_promote(&self) -> OnPromote {
        K::ON_PROMOTE
    }

    fn on_install(&self) -> OnInstall {
        K::ON_INSTALL
    }

    fn validate(&self, path: &str, found: &mut Violations) {
        K::validate(self, path, found);
    }

    fn rights(&self) -> Vec<AuthorRight> {
        K::rights(self)
    }

    fn poll(&self, visit: &Visit, record: &mut GateRecord, scope: &mut Scope) -> Verdict {
        remembering(record, |memory| K::poll(self, visit, memory, scope))
    }

    fn tend(&self, visit: &Visit, record: &mut GateRecord, scope: &mut Scope) {
        remembering(record, |memory| K::tend(self, visit, memory, scope));
    }

    fn summary(&self) -> Option<String> {
        K::summary(self)
    }

    fn trials(&self, subject: Subject) -> Result<Vec<Trial>, String> {
        K::trials(self, subject)
    }

    fn least_time(&self) -> Option<Duration> {
        K::least_time(self)
    }

    fn monitor(&self) -> Option<&dyn Monitor> {
        K::monitor(self)
    }
}

pub(super) fn remembering<M: Memory, T>(record: &mut GateRecord, work: impl FnOnce(&mut M) -> T) -> T {
    let mut memory = M::load(record);
    let result = work(&mut memory);
    memory.store(record);
    result
}
