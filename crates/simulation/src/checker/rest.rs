//! Where the pods must be once nothing moves.

use std::sync::Arc;

use tranche_core::{
    rollout::{Phase, Rollout},
    waiting::Waiting,
    workload::Kind,
};

use super::Checker;
use crate::{
    model::{Cluster, Marks, Objects, Pod, Tag, Workload},
    tally::Promise,
};

impl Checker<'_> {
    /// Nothing can move until a timer fires or someone acts.
    pub(crate) fn on_quiet(
        &mut self,
        Cluster { objects, quota, now, .. }: &Cluster,
        rollouts: &[Arc<Rollout>],
        waiting: &Option<Waiting>,
    ) {
        self.start_window(objects, *now);
        self.edits.is_recent = false;
        // Under a quota, the pods that a rollout asked for may start when it or its workload is gone.
        self.carry_all(rollouts.iter(), objects);
        self.broken.retain(|_| waiting.is_some());
        let is_at_approval = waiting.as_ref().and_then(Waiting::gate).is_some_and(|wait| wait.is_for_approval());
        let Some(rollout) = rollouts.last().filter(|_| is_at_approval) else { return };
        if self.case.has_deployer
            || self.member_in(rollout).idle.is_some()
            || !objects.pods.iter().all(Pod::is_available)
        {
            return;
        }
        let (tag, goal) = (self.tag_in(rollout), self.allowance(rollout, self.size(objects)));
        let new = objects.count(|pod| pod.tag == tag);
        let is_full = quota.is_some_and(|quota| objects.pods.len() >= quota as usize);
        // Going back takes up to three changes of traffic, one after another.
        let age = now.saturating_sub(rollout.created.as_millisecond().unsigned_abs());
        let is_draining = goal == 0
            && self.case.traffic.is_some_and(|traffic| age < 3 * traffic.settle)
            && objects.count(|pod| pod.tag == tag && objects.traffic.wiring.reaches(pod, objects)) == 0;
        let excuses = [
            (
                new > goal && (objects.restarts_on(tag) || self.cannot_fall_back(objects, rollouts)),
                "pods could not be taken off the template",
            ),
            (is_full, "there was no room to move pods in"),
            (is_draining, "an earlier rollout's pods on top were waiting for routers to leave them"),
            (
                new < goal && self.member_in(rollout).found.is_some(),
                "the pods found after a restore no longer fit its size",
            ),
        ];
        self.judge(
            Promise::Gates,
            new == goal,
            &excuses,
            format_args!("{new} pods wait at a gate that is for {goal}: {objects}"),
        );
    }

    /// Whether it may never come to rest, whatever Tranche does.
    pub(crate) fn is_beyond_help(&self, objects: &Objects) -> bool {
        is_cornered(objects) || self.trusted.iter().any(|tag| !tag.is_healthy())
    }

    /// `waiting` is `None` if the plan is gone. `is_held_up` says that another member may never come to rest.
    pub(crate) fn on_end(
        &mut self,
        objects: &Objects,
        rollouts: &[Arc<Rollout>],
        waiting: Option<&Option<Waiting>>,
        is_held_up: bool,
    ) {
        let Workload { spec, marks, .. } = objects.lead();
        let is_borrowing = objects.sets.iter().any(|set| set.borrower.is_some() || set.is_disguised || set.is_hidden);
        if objects.workloads.iter().any(|workload| workload.marks.owns_spec || workload.marks.is_claimed) {
            self.fail("their fields stay theirs", format_args!("we still own a field of {objects}"));
        }
        self.check_wiring_at_end(objects, waiting.is_some());
        if is_cornered(objects) && (waiting.is_none() || self.cannot_fall_back(objects, rollouts)) {
            return;
        }
        let Some(waiting) = waiting else {
            // To let go of it would stop the only pods that serve.
            if self.has_adopted_broken {
                return;
            }
            // A workload that comes back from a backup with no plan to see it keeps its marks, as a first install does.
            let is_unseen = marks.is_from_backup && self.disaster.is_some();
            if !rollouts.is_empty() && !is_held_up || !is_unseen && (is_borrowing || marks != Marks::default()) {
                self.fail(
                    "safe to remove",
                    format_args!("{} rollouts and {marks:?} are left: {objects}", rollouts.len()),
                );
            }
            return;
        };

        // A first install that did not succeed has no pods.
        let size = if self.has_stable { self.size(objects) } else { 0 };
        let running = objects.pods.first().map_or(spec.template, |pod| pod.tag);
        let is_whole = objects.pods.len() == size as usize
            && objects.pods.iter().all(|pod| pod.is_ready() && pod.tag == running)
            && (self.trusted.contains(&running) || size == 0);
        let is_as_said = match waiting {
            None if self.case.is_test => true,
            // After an undo, it stays held for as long as its pods need a copy.
            None if objects.sets.iter().any(|set| set.tag == running && set.copy.is_some()) => running == spec.template,
            None => running == spec.template && marks.hold.is_none() && !is_borrowing,
            Some(Waiting::Reverted { .. } | Waiting::RevisionBarred { .. }) => true,
            Some(_) => is_held_up,
        };
        // A workload that was made again may have been running nothing better to adopt.
        let has_adopted_broken = self.trusted.iter().any(|tag| !tag.is_healthy())
            || self.disaster.is_some() && !spec.paused && !spec.template.is_healthy();
        if (!is_whole || !is_as_said) && !has_adopted_broken {
            self.fail("settles", format_args!("it ended with {waiting:?}: {objects}"));
        }
    }

    /// Whether it is a StatefulSet whose current revision is not the stable one. docs/kinds.md states its limits.
    fn cannot_fall_back(&self, objects: &Objects, rollouts: &[Arc<Rollout>]) -> bool {
        let Workload { shape, status, .. } = objects.lead();
        let stable = rollouts.last().map(|newest| {
            let is_stable = !newest.is_gated()
                || newest.progress.phase() == Phase::Complete && !newest.plan.spec().test.unwrap_or(false);
            let member = self.member_in(newest);
            Tag::of(member.replaces.as_ref().filter(|_| !is_stable).unwrap_or(&member.revision))
        });
        shape.kind == Kind::StatefulSet && stable.is_some_and(|stable| stable != status.current)
    }
}

/// Whether broken pods use up the budget, below one that would have to go first.
fn is_cornered(objects: &Objects) -> bool {
    let (Workload { shape, spec, .. }, pods) = (objects.lead(), &objects.pods);
    let is_in_the_way = |broken: &Pod| pods.iter().any(|pod| pod.place > broken.place && pod.tag != spec.template);
    let broken: Vec<&Pod> = pods.iter().filter(|pod| !pod.is_ready()).collect();
    shape.kind == Kind::StatefulSet
        && (shape.is_ordered || broken.len() as u32 >= shape.budget(spec.size).1)
        && broken.into_iter().any(is_in_the_way)
}
