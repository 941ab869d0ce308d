//! A workload that is deleted and made again, and a cluster that is lost and restored.

use std::sync::Arc;

use rand::seq::SliceRandom;
use tranche_core::{
    rollout::{Progress, Rollout},
    workload::ObjectId,
};

use super::{World, scheduler::StoredPlan};
use crate::model::{Marks, Piece, Spec};

/// One thing in a backup.
pub(crate) enum Saved {
    /// With the member that it is of.
    Cluster(usize, Piece),
    Plan(Arc<StoredPlan>),
    Rollout(Arc<Rollout>),
}

impl World<'_> {
    pub(crate) fn delete_workload(&mut self, is_orphaning: bool) {
        self.tally.add("deleted workloads");
        self.operator.has_orphaned[self.case.company.own] = is_orphaning;
        self.checker.on_workload_deleted(is_orphaning);
        self.cluster.delete(is_orphaning);
    }

    /// With a version that is known to work, as its owner would.
    pub(crate) fn create_workload(&mut self, is_labelled: bool) {
        let spec = Spec { template: self.checker.last_trusted(), paused: false, ..self.cluster.objects.lead().spec };
        self.cluster.create(0, spec, Marks { is_planned: is_labelled, ..Marks::default() }, false);
    }

    pub(crate) fn lose_cluster(&mut self, has_statuses: bool) {
        self.tally.add("restores");
        let mut backup = Vec::new();
        self.at_each(|World { checker, cluster, rollouts, case, .. }| {
            checker.on_cluster_lost(&cluster.objects, rollouts);
            backup.extend(cluster.lose_all().into_iter().map(|piece| Saved::Cluster(case.company.own, piece)));
        });
        self.cluster.objects.traffic.is_lost = self.case.traffic.is_some();
        backup.extend(self.case.traffic.map(|_| Saved::Cluster(0, Piece::Traffic)));
        backup.extend(self.plan.take().map(Saved::Plan));
        for rollout in std::mem::take(&mut self.rollouts) {
            let progress = if has_statuses { rollout.progress.clone() } else { Progress::default() };
            let restored = Rollout::new(String::new(), self.now(), rollout.spec(), progress);
            backup.extend(restored.map(|rollout| Saved::Rollout(rollout.into())));
        }
        backup.shuffle(&mut self.rng);
        // A backup is restored some time after it was taken.
        self.cluster.now += 600_000;
        (self.operator.backup, self.check_pods, self.deposed) = (backup, Vec::new(), None);
        self.at_each(|world| world.standby = world.cluster.objects.clone());
        self.restart_executor();
        self.restart_scheduler();
    }

    /// Tranche is running all the while.
    pub(crate) fn restore_next(&mut self) -> bool {
        let Some(saved) = self.operator.backup.pop() else { return false };
        let uid = self.cluster.next_number().to_string();
        match saved {
            Saved::Cluster(member, piece) => self.at(member, |world| world.cluster.restore(piece)),
            Saved::Plan(old) => {
                self.tell(format_args!("restore the plan"));
                self.plan = Some(Arc::new(StoredPlan { uid, plan: old.plan.clone() }));
            }
            // One that Tranche has made meanwhile may have its name.
            Saved::Rollout(old) => {
                if let Err(at) = self.rollouts.binary_search_by_key(&old.number, |it| it.number) {
                    self.tell(format_args!("restore {}", old.id.name));
                    let id = ObjectId { uid, ..old.id.clone() };
                    self.rollouts.insert(at, Arc::new(Rollout { id, created: self.now(), ..Rollout::clone(&old) }));
                }
            }
        }
        true
    }

    /// With no room and no budget, nothing can replace a pod, with a plan or without. Says whether there was a quota.
    pub(crate) fn lift_quota(&mut self) -> bool {
        let workload = self.cluster.objects.lead();
        let is_hopeless = self.case.spare_room == Some(0) && workload.shape.budget(workload.spec.size).1 == 0;
        is_hopeless && self.cluster.quota.take().is_some()
    }
}
