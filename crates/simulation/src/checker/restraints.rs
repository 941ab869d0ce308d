//! Nothing goes forward while it is frozen, no batch begins in a closed minute, and none sets out ahead of its turn.

use std::collections::{BTreeMap, BTreeSet};

use tranche_core::rollout::{Command, Progress, Rollout};

use super::Checker;
use crate::{model::Millis, tally::Promise};

#[derive(Default)]
pub(super) struct Restraints {
    is_frozen: bool,
    is_crowded: bool,
    /// Of the rollouts with these UIDs.
    promoted: BTreeSet<String>,
    overridden: BTreeSet<String>,
    overridden_in_freeze: BTreeSet<String>,
    /// The most batches that each has had done, and the closed minute in which the last of them was.
    reached: BTreeMap<String, (u32, Option<Millis>)>,
}

impl Checker<'_> {
    pub(crate) fn on_freeze(&mut self, is_frozen: bool) {
        self.restraints.is_frozen = is_frozen;
        self.restraints.overridden_in_freeze.clear();
    }

    pub(crate) fn on_crowd(&mut self, is_crowded: bool) {
        self.restraints.is_crowded = is_crowded;
    }

    pub(super) fn note_promotion(&mut self, uid: &str, command: &Command) {
        let Restraints { promoted, overridden, overridden_in_freeze, .. } = &mut self.restraints;
        let sets = match command {
            Command::Promote => vec![promoted],
            Command::Override => vec![promoted, overridden, overridden_in_freeze],
            _ => Vec::new(),
        };
        sets.into_iter().for_each(|set| _ = set.insert(uid.to_owned()));
    }

    /// Whether someone has had the rollout skip the plan's own gates, or else what the policy requires.
    pub(super) fn is_waved_through(&self, rollout: &Rollout, is_required: bool) -> bool {
        let Restraints { promoted, overridden, .. } = &self.restraints;
        self.is_promoted
            || if is_required && self.case.is_enforced() { overridden } else { promoted }.contains(&rollout.id.uid)
    }

    /// The other promises hold pods to the batches that are done, so it is enough to look at those.
    pub(crate) fn on_progress(&mut self, rollout: &Rollout, progress: &Progress, now: Millis) {
        if !self.case.has_policy || !rollout.is_gated() || !self.made.contains(&rollout.id.uid) {
            return;
        }
        let (uid, is_free) = (&rollout.id.uid, self.is_waved_through(rollout, true));
        let closure = self.case.closure_at(now).filter(|_| !is_free);
        let is_frozen =
            self.restraints.is_frozen && !self.is_promoted && !self.restraints.overridden_in_freeze.contains(uid);
        if rollout.progress.started_at.is_none() && progress.started_at.is_some() && !self.case.has_deployer {
            let may = closure.is_none() && !is_frozen && (is_free || !self.restraints.is_crowded);
            self.judge(Promise::Restraint, may, &[], format_args!("{} set out", rollout.id.name));
        }
        let (most, last_closure) = self.restraints.reached.get(uid).copied().unwrap_or_default();
        if progress.batches_done > most {
            self.restraints.reached.insert(uid.clone(), (progress.batches_done, closure));
            let is_first = progress.batches_done == most + 1 && last_closure != closure;
            let excuses = [(rollout.plan.recreates(), "its old pods had been stopped")];
            let holds = !is_frozen && (closure.is_none() || is_first);
            self.judge(
                Promise::Restraint,
                holds,
                &excuses,
                format_args!("{} did batch {}", rollout.id.name, progress.batches_done),
            );
        }
    }
}
