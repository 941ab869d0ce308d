//! What runs have done, and what the checker has made of it.

use std::{collections::BTreeMap, fmt};

/// A promise that is checked many times in a run, and that things beyond Tranche's reach can break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Promise {
    Capacity,
    Gates,
    Progress,
    Requests,
    Lockstep,
    Config,
    Restraint,
}

impl Promise {
    pub const ALL: [Self; 7] =
        [Self::Capacity, Self::Gates, Self::Progress, Self::Requests, Self::Lockstep, Self::Config, Self::Restraint];
}

#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    events: BTreeMap<&'static str, u64>,
    /// By the excuse, for those that did not hold.
    checks: BTreeMap<(Promise, Option<&'static str>), u64>,
}

impl Tally {
    pub(crate) fn add(&mut self, what: &'static str) {
        *self.events.entry(what).or_default() += 1;
    }

    pub(crate) fn add_check(&mut self, promise: Promise, excuse: Option<&'static str>) {
        *self.checks.entry((promise, excuse)).or_default() += 1;
    }

    pub(crate) fn absorb_checks(&mut self, other: &Self) {
        other.checks.iter().for_each(|(key, count)| *self.checks.entry(*key).or_default() += count);
    }

    pub fn count(&self, what: &str) -> u64 {
        self.events.get(what).copied().unwrap_or(0)
    }

    /// How often a promise was checked, and how many of those checks failed and were excused.
    pub fn checks_of(&self, promise: Promise) -> (u64, u64) {
        let all: u64 = self.checks.iter().filter(|((of, _), _)| *of == promise).map(|(_, count)| count).sum();
        (all, all - self.checks.get(&(promise, None)).unwrap_or(&0))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.events.iter().try_for_each(|(what, count)| writeln!(f, "{count:>10} {what}"))?;
        for promise in Promise::ALL {
            let (all, excused) = self.checks_of(promise);
            writeln!(f, "{all:>10} checks of {promise:?}, {:.2}% excused", 100.0 * excused as f64 / all.max(1) as f64)?;
            for ((_, excuse), count) in self.checks.iter().filter(|((of, _), _)| *of == promise) {
                excuse.iter().try_for_each(|excuse| writeln!(f, "{count:>10}   {excuse}"))?;
            }
        }
        Ok(())
    }
}
