//! What Tranche's own writes may never do. Nothing excuses these.

use std::sync::Arc;

use tranche_core::{
    drivers::deployment::HoldLabel,
    rollout::{Cause, Rollout},
};

use super::{Checker, Disaster};
use crate::{
    model::{Objects, Set, Workload},
    tally::Promise,
};

impl Checker<'_> {
    pub(crate) fn on_our_edit(&mut self, before: &Workload, after: &Workload) {
        if before.spec.template != after.spec.template {
            self.on_template_change();
        }
        if self.case.order().is_some() {
            return;
        }
        let is_owners_pause =
            before.spec.paused && before.marks.hold != Some(HoldLabel::Tranche) && !before.shape.kind.owns_pods();
        if before.spec.size != after.spec.size
            || before.spec.template != after.spec.template && !self.may_write_template
            || is_owners_pause && !after.spec.paused
        {
            self.fail("their fields stay theirs", format_args!("{:?} became {:?}", before.spec, after.spec));
        }
        if before.spec != after.spec {
            self.check_may_move();
        }
    }

    pub(crate) fn on_our_pod_deletion(&mut self) {
        self.check_may_move();
    }

    /// `None` is a set that does not exist.
    pub(crate) fn on_our_set_write(
        &mut self,
        before: Option<&Set>,
        after: Option<&Set>,
        objects: &Objects,
        rollouts: &[Arc<Rollout>],
    ) {
        let ([was, is], Some(set)) = ([before, after].map(|set| set.map_or(0, |set| set.replicas)), before.or(after))
        else {
            return;
        };
        if was != is {
            self.check_may_move();
        }
        let is_left_over = self.disaster.is_some_and(|disaster| disaster != Disaster::Deleted) && !self.has_stable;
        if is < was
            && is_left_over
            && self.trusted.contains(&set.tag)
            && objects.count(|pod| pod.place == set.uid && pod.has_served()) > is
            && self.is_installing_over(set, rollouts)
        {
            self.fail(
                "a restore moves nothing",
                format_args!("pods of {:?} were stopped with no stable version", set.tag),
            );
        }
        if is > was && !self.trusted.contains(&set.tag) && !self.is_taken_over {
            let allowed = self.allowed(set.tag, objects, rollouts);
            let detail = format_args!("we asked for {is} pods of {:?}, and its gates allow {allowed}", set.tag);
            self.judge(Promise::Gates, is <= allowed, &[], detail);
        }
        self.end_refilling(objects);
    }

    /// Whether a first install is on record that did not start this set's pods.
    fn is_installing_over(&self, set: &Set, rollouts: &[Arc<Rollout>]) -> bool {
        let installs = || {
            rollouts.iter().filter(|it| it.cause == Cause::Install && self.member_in(it).uid.parse().ok() == set.parent)
        };
        installs().next().is_some() && !installs().any(|it| it.progress.prepared && self.tag_in(it) == set.tag)
    }

    fn check_may_move(&mut self) {
        if self.disaster == Some(Disaster::RestoredHeld) && !self.is_plan_deleted {
            self.fail("a restore moves nothing", format_args!("a write came before anyone had chosen"));
        }
    }
}
