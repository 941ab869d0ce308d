//! Stable pods start on the data that their version went out with, and no copy goes too soon or stays for ever.

use std::{collections::BTreeMap, sync::Arc};

use tranche_core::rollout::{Cause, Outcome, Phase, Rollout};

use super::Checker;
use crate::{
    model::{Data, Objects, Tag},
    tally::Promise,
};

#[derive(Default)]
pub(super) struct Edits {
    /// What the ConfigMap said as each version's rollout began.
    data_of: BTreeMap<u8, Data>,
    /// The ConfigMap has been edited since everything last stood still, so Tranche may not know yet.
    pub(super) is_recent: bool,
    /// The workload has been made again or restored, so a version may have been adopted with other data.
    pub(super) was_remade: bool,
}

impl Checker<'_> {
    pub(crate) fn on_config_edit(&mut self) {
        self.edits.is_recent = true;
    }

    pub(crate) fn on_original_restored(&mut self) {
        if !self.is_plan_deleted {
            self.fail("their fields stay theirs", format_args!("the ConfigMap was written under a plan"));
        }
    }

    pub(super) fn note_data(&mut self, rollout: &Rollout, objects: &Objects) {
        let (image, moves) = (self.tag_in(rollout).image(), self.member_in(rollout).idle.is_none());
        // A version that is adopted or tried again may have gone out before.
        let is_known =
            matches!(rollout.cause, Cause::Adoption | Cause::Retry) && self.edits.data_of.contains_key(&image);
        if (rollout.is_gated() && moves || rollout.cause == Cause::Adoption) && !is_known {
            self.edits.data_of.extend(objects.settings.data.map(|data| (image, data)));
        }
    }

    pub(super) fn stable_tag(&self, rollouts: &[Arc<Rollout>]) -> Tag {
        let stands = |it: &&Arc<Rollout>| {
            it.cause.is_rollback()
                || it.progress.phase() == Phase::Complete && it.progress.outcome() != Some(Outcome::Tested)
        };
        rollouts.iter().rfind(stands).map_or(self.case.first_tag(), |last| self.tag_in(last))
    }

    pub(crate) fn stable_data(&self, rollouts: &[Arc<Rollout>]) -> Data {
        self.edits.data_of.get(&self.stable_tag(rollouts).image()).copied().unwrap_or_default()
    }

    pub(super) fn check_data(&mut self, (tag, data): (Tag, Data), objects: &Objects, rollouts: &[Arc<Rollout>]) {
        if tag.image() != self.stable_tag(rollouts).image() || self.is_plan_deleted {
            return;
        }
        let wanted = self.stable_data(rollouts);
        let excuses = [
            (self.edits.is_recent, "the ConfigMap had only just been edited"),
            (self.edits.was_remade, "the workload had been deleted or restored"),
        ];
        let detail = format_args!("a pod of {tag:?} starts on {data}, and it went out with {wanted}: {objects}");
        self.judge(Promise::Config, data == wanted, &excuses, detail);
    }

    pub(crate) fn on_copy_deleted(&mut self, copy: Option<Data>, objects: &Objects) {
        let workload = objects.lead();
        let pods = objects.pods.iter().map(|pod| pod.copy);
        let sets = objects.sets.iter().filter(|set| set.replicas > 0).map(|set| set.copy);
        let is_needed = pods.chain(sets).chain([workload.spec.copy]).any(|it| it == copy);
        let excuses = [(self.disaster.is_some(), "the workload had been deleted or restored")];
        self.judge(Promise::Config, !is_needed, &excuses, format_args!("the copy of {copy:?} is gone: {objects}"));
    }

    /// With a plan, there is at most one for each rollout and one of the ConfigMap as it is.
    pub(crate) fn check_copies_at_end(&mut self, objects: &Objects, rollouts: &[Arc<Rollout>], has_plan: bool) {
        let is_used = |copy: &Data| {
            objects.pods.iter().any(|pod| pod.copy == Some(*copy)) || objects.lead().spec.copy == Some(*copy)
        };
        let spare = objects.settings.copies.iter().filter(|copy| !is_used(copy)).count();
        let is_stuck = self.is_beyond_help(objects) || objects.pods.iter().any(|pod| !pod.is_ready());
        let is_clean = match has_plan {
            true => spare <= rollouts.len() + 1,
            // A plan that is deleted with no choice leaves a template that names a copy as it is.
            false => objects.settings.copies.iter().all(|copy| objects.lead().spec.copy == Some(*copy)),
        };
        if !is_clean && !is_stuck && !objects.lead().marks.is_from_backup {
            self.fail("safe to remove", format_args!("copies are left: {objects}"));
        }
    }
}
