//! Where the pods must be once nothing moves.

use std::sync::Arc;

use tranche_core::{
    rollout::{Phase, Rollout},
    waiting::Waiting,
    workload::Kind,
};

use super::{Checker, pods::allowance};
use crate::model::{Marks, Objects, Pod, Tag, Workload};

impl Checker<'_> {
    /// Nothing can move until a timer fires or someone acts.
    pub(crate) fn on_quiet(&mut self, objects: &Objects, rollouts: &[Arc<Rollout>], waiting: &Option<Waiting>) {
        self.start_window(objects);
        let (Some(Waiting::AwaitingApproval { .. }), Some(rollout)) = (waiting, rollouts.last()) else { return };
        let size = if self.case.order().is_some() { self.case.size } else { objects.workloads[0].spec.size };
        let (tag, goal) = (Tag::of(rollout.revision()), allowance(self.case, rollout, size));
        let new = objects.pods.iter().filter(|pod| pod.tag == tag).count() as u32;
        let may_be_ahead = new > goal && (objects.restarts_on(tag) || cannot_fall_back(objects, rollouts));
        if new != goal && !may_be_ahead && !self.case.has_deployer && objects.pods.iter().all(Pod::is_ready) {
            self.fail("settles", format_args!("{new} pods wait at a gate that is for {goal}"));
        }
    }

    /// `waiting` is `None` if the plan is gone.
    pub(crate) fn on_end(&mut self, objects: &Objects, rollouts: &[Arc<Rollout>], waiting: Option<&Option<Waiting>>) {
        let Workload { spec, marks, .. } = objects.workloads[0];
        let is_borrowing = objects.sets.iter().any(|set| set.borrower.is_some());
        if objects.workloads.iter().any(|workload| workload.marks.owns_spec || workload.marks.is_claimed) {
            self.fail("their fields stay theirs", format_args!("we still own a field of {objects}"));
        }
        if is_cornered(objects) && (waiting.is_none() || cannot_fall_back(objects, rollouts)) {
            return;
        }
        let Some(waiting) = waiting else {
            if is_borrowing || !rollouts.is_empty() || marks != Marks::default() {
                self.fail(
                    "safe to remove",
                    format_args!("{} rollouts and {marks:?} are left: {objects}", rollouts.len()),
                );
            }
            return;
        };

        let is_pair = self.case.order().is_some();
        let size = if is_pair { self.case.size } else { spec.size };
        let running = objects.pods.first().map_or(spec.template, |pod| pod.tag);
        let is_whole = objects.pods.len() == size as usize
            && objects.pods.iter().all(|pod| pod.is_ready() && pod.tag == running)
            && self.trusted.contains(&running);
        let is_as_said = match waiting {
            None if self.case.is_test => true,
            None => running == spec.template && marks.hold.is_none() && !is_borrowing,
            Some(Waiting::Reverted { .. } | Waiting::RevisionBarred(_)) => true,
            Some(_) => false,
        };
        if !is_whole || !is_as_said {
            self.fail("settles", format_args!("it ended with {waiting:?}: {objects}"));
        }
    }
}

/// Whether it is a StatefulSet whose current revision is not the stable one. docs/kinds.md states its limits.
fn cannot_fall_back(objects: &Objects, rollouts: &[Arc<Rollout>]) -> bool {
    let Workload { shape, status, .. } = objects.workloads[0];
    let stable = rollouts.last().map(|newest| {
        let is_stable =
            !newest.is_gated() || newest.progress.phase == Phase::Complete && !newest.plan.spec().test.unwrap_or(false);
        Tag::of(newest.target.replaces.as_ref().filter(|_| !is_stable).unwrap_or(newest.revision()))
    });
    shape.kind == Kind::StatefulSet && stable.is_some_and(|stable| stable != status.current)
}

/// Whether broken pods use up the budget, below one that would have to go first.
fn is_cornered(Objects { workloads, pods, .. }: &Objects) -> bool {
    let Workload { shape, spec, .. } = workloads[0];
    let is_in_the_way = |broken: &Pod| pods.iter().any(|pod| pod.place > broken.place && pod.tag != spec.template);
    let broken: Vec<&Pod> = pods.iter().filter(|pod| !pod.is_ready()).collect();
    shape.kind == Kind::StatefulSet
        && (shape.is_ordered || broken.len() as u32 >= shape.budget(spec.size).1)
        && broken.into_iter().any(is_in_the_way)
}
