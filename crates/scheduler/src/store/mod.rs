//! The scheduler's cache of plans, rollouts and workloads.

mod adoption;
mod calls;
mod governance;
mod opened;
mod plans;
mod pods;
mod rollouts;
mod routings;
mod rules;
mod snapshot;
mod unacknowledged;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use jiff::Timestamp;
use tonic::Status;
use tranche_core::{
    checks::DeployerDefaults,
    plan::{Part, Plan},
    policy::Queues,
    progression::{Sweep, sweep},
    rollout::{Act, Rollout},
    waiting::Waiting,
    workload::{Observation, Stillness, WorkloadRef},
};
use tranche_runtime::{Key, Mirror, Outages, WorkloadKey, Workloads};

pub(crate) use self::{
    adoption::Upkeep,
    calls::Launch,
    governance::{FreezesRecord, Governance},
    plans::PlanRecord,
    rollouts::RolloutRecord,
    snapshot::Snapshot,
};
use self::{calls::Calls, opened::Opened, pods::CheckPods, routings::Routings, unacknowledged::Unacknowledged};

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) plans: Mirror<PlanRecord>,
    pub(crate) rollouts: Mirror<RolloutRecord>,
    pub(crate) opened: Opened,
    /// The rollouts whose progress between ungated batches has yet to be stored.
    pub(crate) deferred: HashMap<Key, Arc<Rollout>>,
    /// By plan, the command that is changing a template, to be credited with the rollout that follows.
    pub(crate) commands: HashMap<Key, Act>,
    /// For the plans with `gather`.
    pub(crate) stillness: HashMap<Key, Stillness>,
    /// Of the watches of plans and rollouts.
    pub(crate) outages: Outages,
    pub(crate) governance: Governance,
    pub(crate) queues: Queues<Key>,
    pub(crate) unacknowledged: Unacknowledged,
    pub(crate) workloads: Workloads,
    pub(crate) pods: CheckPods,
    pub(crate) routings: Routings,
    pub(crate) calls: Calls,
    pub(crate) deployers: Arc<DeployerDefaults>,
}

impl Store {
    pub(crate) fn is_synced(&self) -> bool {
        self.plans.is_synced()
            && self.rollouts.is_synced()
            && self.outages.are_known()
            && self.governance.outages.are_known()
    }

    /// Why nothing in a namespace can be decided, if that is so. A plan that cannot be read might say `paused`.
    pub(crate) fn outage(&self, namespace: &str) -> Option<Waiting> {
        let own = self.outages.cause(namespace).map(|cause| Waiting::ReadFailed(cause.to_owned()));
        own.or_else(|| self.workloads.outage(namespace))
    }

    /// To be asked before saying that a plan or a rollout does not exist.
    pub(crate) fn check_readable(&self, namespace: &str) -> Result<(), Status> {
        let unavailable = |cause: &str| Status::unavailable(Waiting::ReadFailed(cause.to_owned()).to_string());
        self.outages.cause(namespace).map(unavailable).map_or(Ok(()), Err)
    }

    /// Has each workload that a plan or a rollout names read afresh before it is acted on, in
    /// one namespace or, if that is empty, in all.
    pub(crate) fn distrust_all(&mut self, namespace: &str) {
        for (key, record) in self.plans.range(namespace, None) {
            self.unacknowledged.add(record.workloads.iter().map(|it| (key.namespace.clone(), it.clone())));
        }
        for (key, record) in self.rollouts.range(namespace, None) {
            self.unacknowledged.add(record.workloads().into_iter().map(|it| (key.namespace.clone(), it.clone())));
        }
    }

    /// A stored rollout, with any progress that has been deferred.
    pub(crate) fn latest(&self, key: &Key, stored: &Arc<Rollout>) -> Arc<Rollout> {
        self.deferred.get(key).unwrap_or(stored).clone()
    }

    pub(crate) fn snapshot(&mut self, key: &Key) -> Snapshot {
        let (plan, mut rollouts, mut unreadable) = (self.opened.plan(&self.plans, key), Vec::new(), None);
        for (name, rollout) in self.opened.history(&self.rollouts, key, plan.as_ref()) {
            match rollout {
                Ok(rollout) => rollouts.push(self.latest(&key.sibling(name), &rollout)),
                Err(fault) => unreadable = Some(Waiting::InvalidRollout(name.to_owned(), fault)),
            }
        }
        rollouts.sort_by_key(|rollout| rollout.number);
        let valid = plan.as_ref().and_then(|plan| plan.read.as_deref().ok());
        let (rules, resolved) = self.rules_of(key, valid, rollouts.last().map(|newest| &newest.plan));
        let valid = resolved.as_ref().or(valid);
        let plans = valid.into_iter().chain(rollouts.last().map(|newest| &newest.plan));
        let routings = self.routings.of(key);
        let steered: Vec<WorkloadRef> = routings.iter().map(|routing| routing.steering.workload()).collect();
        let named: BTreeSet<&WorkloadRef> = plans.flat_map(Plan::workloads).chain(&steered).collect();
        let observe = |member: &&WorkloadRef| self.workloads.get(&key.namespace, member).map(Arc::new);
        let workloads: Vec<Arc<Observation>> = named.iter().filter_map(observe).collect();
        Snapshot {
            key: key.clone(),
            stillness: self.stillness_of(key, valid, &workloads),
            outage: unreadable.or_else(|| self.outage(&key.namespace)),
            executor: self.workloads.executor,
            may_be_behind: named.iter().any(|&it| self.unacknowledged.has(&(key.namespace.clone(), it.clone()))),
            workloads,
            rival: valid.and_then(|plan| self.rival_of(key, plan)),
            pods: self.pods.of(key),
            replies: self.calls.replies(key),
            deployers: self.deployers.clone(),
            hold_installed: self.workloads.hold_installed,
            observed_since: self.workloads.since(&key.namespace).max(self.outages.recovered(&key.namespace)),
            named: named.into_iter().cloned().collect(),
            plan,
            resolved,
            rules,
            rollouts,
            routings,
        }
    }

    fn stillness_of(&mut self, key: &Key, plan: Option<&Plan>, workloads: &[Arc<Observation>]) -> Stillness {
        let Some((record, plan)) = self.plans.get(key).zip(plan.filter(|plan| plan.gather.is_some())) else {
            self.stillness.remove(key);
            return Stillness::LONG;
        };
        let stillness = self.stillness.entry(key.clone()).or_default();
        let follows = |kind| plan.config.follows(kind);
        stillness.note(record.generation, follows, workloads.iter().map(AsRef::as_ref), Timestamp::now());
        // A command has made all its writes by the time that it is credited.
        if self.commands.contains_key(key) { Stillness::LONG } else { *stillness }
    }

    /// A member that another plan releases too, and that plan, if it goes first.
    pub(crate) fn rival_of(&self, key: &Key, plan: &Plan) -> Option<(WorkloadRef, String)> {
        plan.members.iter().find_map(|Part { workload: member, .. }| {
            let first = self.first_plan_for(&key.namespace, member).filter(|first| *first != key.name)?;
            Some((member.clone(), first))
        })
    }

    /// Of the plans that release a workload: the one whose label or claim it has, or else one that has released it
    /// before, or else the oldest.
    fn first_plan_for(&self, namespace: &str, workload: &WorkloadRef) -> Option<String> {
        let named = Key::new(namespace, &workload.name);
        let is_of_it = |plan: &Plan| plan.part_of(workload).is_some();
        let releases = |name: &str| {
            self.opened
                .plan(&self.plans, &named.sibling(name))
                .is_some_and(|plan| plan.read.is_ok_and(|plan| is_of_it(&plan)))
        };
        let plans = Vec::from_iter(self.plans.children(&named).filter(|(name, _)| releases(name)));
        if let [(only, _)] = plans[..] {
            return Some(only.to_owned());
        }
        let (label, claim) = self.workloads.get(namespace, workload).map(|it| (it.plan, it.claim)).unwrap_or_default();
        let rank = |(name, record): &(&str, &Arc<PlanRecord>)| {
            let has_marked = label.as_deref() == Some(name) || claim.as_ref() == Some(&record.uid);
            let plan = named.sibling(name);
            let mut past = self.rollouts.children(&plan).flat_map(|(_, record)| record.open());
            let has_released = past.any(|rollout| is_of_it(&rollout.plan));
            (!has_marked, !has_released, record.created, plan.name.clone())
        };
        plans.into_iter().min_by_key(rank).map(|(name, _)| name.to_owned())
    }

    /// The plans that name a workload, or whose rollouts or routings do.
    pub(crate) fn plans_of(&self, workload: &Key) -> BTreeSet<Key> {
        let index = workload.sibling(&RolloutRecord::of_workload(&workload.name));
        let past = self.rollouts.children(&index).map(|(_, record)| record.plan());
        let past = past.chain(self.routings.plans_of(workload));
        self.plans.children(workload).map(|(name, _)| name).chain(past).map(|name| workload.sibling(name)).collect()
    }

    /// Every plan that exists or has rollouts or routings, in one namespace or, if that is empty, in all.
    pub(crate) fn all_plans(&self, namespace: &str) -> BTreeSet<Key> {
        let past = self.rollouts.range(namespace, None).map(|(key, record)| key.sibling(record.plan()));
        let steering = self.routings.plans().filter(|key| namespace.is_empty() || key.namespace == namespace);
        self.plans.range(namespace, None).map(|(key, _)| key).chain(steering.cloned()).chain(past).collect()
    }

    /// What to do about marks of ours on a workload that no plan stands behind.
    pub(crate) fn sweep(&self, (namespace, workload): &WorkloadKey) -> Sweep {
        let Some(seen) = self.workloads.get(namespace, workload).filter(|_| self.outage(namespace).is_none()) else {
            return Sweep::default();
        };
        let plans = self.plans_of(&Key::new(namespace, &workload.name));
        // A plan or rollout that cannot be read may well be about this workload.
        let is_unreadable = |key: &Key| {
            self.plans.get(key).is_some_and(|record| !record.is_readable())
                || self.rollouts.children(key).any(|(_, record)| !record.is_readable())
        };
        let labelled = seen.plan.as_ref().map(|name| Key::new(namespace, name));
        // The index goes by name, which workloads of different kinds may share.
        let is_about_it = |key: &Key| {
            let planned = self.plans.get(key).into_iter().flat_map(|record| &record.workloads);
            let past = self.rollouts.children(key).flat_map(|(_, record)| record.workloads());
            planned.chain(past).any(|named| named == workload)
        };
        let is_label_in_use = match labelled {
            Some(key) => is_about_it(&key) || is_unreadable(&key),
            // The plan's label comes off first. Its rollouts see to the rest, since they know which version is stable.
            None => plans.iter().any(is_about_it),
        };
        let holds_claim = |record: &RolloutRecord| match record.unsettled() {
            Some(rollout) => !rollout.progress.is_settled() && seen.claim.as_ref() == Some(&rollout.plan_id.uid),
            None => !record.is_readable(),
        };
        let is_claim_in_use =
            plans.iter().any(|key| self.rollouts.children(key).any(|(_, record)| holds_claim(record)));
        sweep(&seen, is_label_in_use, is_claim_in_use)
    }
}
