//! The scheduler's picture of plans, rollouts and workloads.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use jiff::Timestamp;
use tonic::Status;
use tranche_core::{
    checks::{CheckPod, DeployerDefaults, Reply},
    plan::Plan,
    progression::{Decision, Situation, Stored, decide, sweep},
    rollout::{History, Rollout},
    waiting::Waiting,
    workload::{Observation, WorkloadRef},
};
use tranche_runtime::{Key, Mirror, Outages, WorkloadKey, Workloads};

use crate::{
    calls::Calls,
    doubts::Doubts,
    pods::CheckPods,
    records::{PlanRecord, RolloutRecord},
};

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) plans: Mirror<PlanRecord>,
    pub(crate) rollouts: Mirror<RolloutRecord>,
    /// The rollouts that are ahead of their stored records: see [`Rollout::can_defer`].
    pub(crate) deferred: HashMap<Key, Arc<Rollout>>,
    /// Of the watches of plans and rollouts.
    pub(crate) outages: Outages,
    pub(crate) doubts: Doubts,
    pub(crate) workloads: Workloads,
    pub(crate) pods: CheckPods,
    pub(crate) calls: Calls,
    pub(crate) deployers: Arc<DeployerDefaults>,
}

/// All that bears on one plan, at one moment.
pub(crate) struct Snapshot {
    pub(crate) key: Key,
    pub(crate) plan: Option<Arc<PlanRecord>>,
    pub(crate) rollouts: Vec<Arc<Rollout>>,
    /// Why nothing can be decided, if that is so.
    pub(crate) outage: Option<Waiting>,
    /// The workloads that the plan and its newest rollout name.
    pub(crate) members: Vec<WorkloadRef>,
    /// The executor that observed them.
    pub(crate) executor: u64,
    is_in_doubt: bool,
    workloads: Vec<Arc<Observation>>,
    pods: Vec<Arc<CheckPod>>,
    replies: BTreeMap<String, Reply>,
    deployers: Arc<DeployerDefaults>,
    rival: Option<String>,
    hold_installed: bool,
    observed_since: Timestamp,
}

impl Snapshot {
    pub(crate) fn history(&self) -> History<'_> {
        History(&self.rollouts)
    }

    pub(crate) fn valid_plan(&self) -> Option<&Plan> {
        self.plan.as_ref()?.plan.as_ref().ok()
    }

    pub(crate) fn situation(&self) -> Situation<'_> {
        Situation {
            namespace: &self.key.namespace,
            name: &self.key.name,
            pods: &self.pods,
            replies: &self.replies,
            deployers: &self.deployers,
            stored: self
                .plan
                .as_ref()
                .map(|record| Stored { uid: &record.uid, plan: record.plan.as_ref().map_err(String::as_str) }),
            history: self.history(),
            workloads: &self.workloads,
            rival: self.rival.as_deref(),
            hold_installed: self.hold_installed,
            observed_since: self.observed_since,
            now: Timestamp::now(),
        }
    }

    pub(crate) fn decide(&self) -> Decision {
        match &self.outage {
            Some(outage) => Decision { waiting: Some(outage.clone()), ..Decision::default() },
            None => decide(&self.situation()),
        }
    }

    /// Whether the workloads must be read afresh, and `decision` made again. A plan at rest costs no read.
    pub(crate) fn must_reread(&self, decision: &Decision) -> bool {
        let Decision { record, calls, goal, then, .. } = decision;
        let acts = record.is_some() || !calls.is_empty() || goal.is_some() || then.is_some();
        let is_in_flight = self.history().newest().is_some_and(|newest| !newest.progress.settled);
        self.is_in_doubt && self.outage.is_none() && (acts || is_in_flight)
    }
}

impl Store {
    pub(crate) fn is_synced(&self) -> bool {
        self.plans.is_synced() && self.rollouts.is_synced() && self.outages.are_known()
    }

    /// Why nothing in a namespace can be decided, if that is so. A plan that cannot be read might say `paused`.
    fn outage(&self, namespace: &str) -> Option<Waiting> {
        let own = self.outages.cause(namespace).map(|cause| Waiting::ReadFailed(cause.to_owned()));
        own.or_else(|| self.workloads.outage(namespace))
    }

    /// To be asked before saying that a plan or a rollout does not exist.
    pub(crate) fn check_readable(&self, namespace: &str) -> Result<(), Status> {
        let unavailable = |cause: &str| Status::unavailable(Waiting::ReadFailed(cause.to_owned()).to_string());
        self.outages.cause(namespace).map(unavailable).map_or(Ok(()), Err)
    }

    /// Doubts each workload that a plan or a rollout names, in one namespace or, if that is empty, in all.
    pub(crate) fn doubt_all(&mut self, namespace: &str) {
        let planned = self.plans.range(namespace, None).filter_map(|(key, it)| Some((key, it.plan.as_ref().ok()?)));
        let past = self.rollouts.range(namespace, None);
        let past = past.filter_map(|(key, it)| Some((key, &it.rollout.as_ref().ok()?.plan)));
        let members = |(key, plan): (&Key, &Plan)| {
            let namespace = key.namespace.clone();
            plan.members().into_iter().map(move |member| (namespace.clone(), member))
        };
        self.doubts.raise(planned.chain(past).flat_map(members));
    }

    /// A stored rollout, with any progress that has been deferred.
    pub(crate) fn latest(&self, key: &Key, stored: &Arc<Rollout>) -> Arc<Rollout> {
        self.deferred.get(key).unwrap_or(stored).clone()
    }

    pub(crate) fn snapshot(&self, key: &Key) -> Snapshot {
        let (mut rollouts, mut unreadable) = (Vec::new(), None);
        for (name, record) in self.rollouts.children(key) {
            match &record.rollout {
                Ok(rollout) => rollouts.push(self.latest(&key.sibling(name), rollout)),
                Err(fault) => unreadable = Some(Waiting::InvalidRollout(name.to_owned(), fault.clone())),
            }
        }
        rollouts.sort_by_key(|rollout| rollout.number);
        let plan = self.plans.get(key).cloned();
        let valid = plan.as_ref().and_then(|record| record.plan.as_ref().ok());
        let plans = valid.into_iter().chain(rollouts.last().map(|newest| &newest.plan));
        let members: BTreeSet<WorkloadRef> = plans.flat_map(Plan::members).collect();
        Snapshot {
            key: key.clone(),
            outage: unreadable.or_else(|| self.outage(&key.namespace)),
            executor: self.workloads.executor,
            is_in_doubt: members.iter().any(|member| self.doubts.has(&(key.namespace.clone(), member.clone()))),
            workloads: members
                .iter()
                .filter_map(|member| self.workloads.get(&key.namespace, member).map(Arc::new))
                .collect(),
            rival: valid
                .and_then(|valid| self.first_plan_for(&key.namespace, &valid.workload()))
                .filter(|first| *first != key.name),
            pods: self.pods.of(key),
            replies: self.calls.replies(key),
            deployers: self.deployers.clone(),
            hold_installed: self.workloads.hold_installed,
            observed_since: self.workloads.since(&key.namespace).max(self.outages.recovered(&key.namespace)),
            members: members.into_iter().collect(),
            plan,
            rollouts,
        }
    }

    /// Of the plans that release a workload: the one whose label or claim it has, or else one that has released it
    /// before, or else the oldest.
    fn first_plan_for(&self, namespace: &str, workload: &WorkloadRef) -> Option<String> {
        let releases = |record: &PlanRecord| record.plan.as_ref().is_ok_and(|plan| plan.workload() == *workload);
        let named = Key::new(namespace, &workload.name);
        let (label, claim) = self.workloads.get(namespace, workload).map(|it| (it.plan, it.claim)).unwrap_or_default();
        let rank = |(name, record): &(&str, &Arc<PlanRecord>)| {
            let has_marked = label.as_deref() == Some(name) || claim.as_ref() == Some(&record.uid);
            let plan = named.sibling(name);
            let mut past = self.rollouts.children(&plan).flat_map(|(_, record)| &record.rollout);
            let has_released = past.any(|rollout| rollout.plan.workload() == *workload);
            (!has_marked, !has_released, record.created, plan.name.clone())
        };
        let plans = self.plans.children(&named).filter(|(_, record)| releases(record));
        plans.min_by_key(rank).map(|(name, _)| name.to_owned())
    }

    /// The plans that name a workload, or whose rollouts do.
    pub(crate) fn plans_of(&self, workload: &Key) -> BTreeSet<Key> {
        let index = workload.sibling(&RolloutRecord::of_workload(&workload.name));
        let past = self.rollouts.children(&index).map(|(_, record)| record.plan.as_str());
        self.plans.children(workload).map(|(name, _)| name).chain(past).map(|name| workload.sibling(name)).collect()
    }

    /// Every plan that exists or has rollouts, in one namespace or, if that is empty, in all.
    pub(crate) fn all_plans(&self, namespace: &str) -> BTreeSet<Key> {
        let past = self.rollouts.range(namespace, None).map(|(key, record)| key.sibling(&record.plan));
        self.plans.range(namespace, None).map(|(key, _)| key.clone()).chain(past).collect()
    }

    /// What to do about marks of ours on a workload that no plan stands behind.
    pub(crate) fn sweep(&self, (namespace, workload): &WorkloadKey) -> Decision {
        let Some(seen) = self.workloads.get(namespace, workload).filter(|_| self.outage(namespace).is_none()) else {
            return Decision::default();
        };
        let plans = self.plans_of(&Key::new(namespace, &workload.name));
        // A plan or rollout that cannot be read may well be about this workload.
        let is_unreadable = |key: &Key| {
            self.plans.get(key).is_some_and(|record| record.plan.is_err())
                || self.rollouts.children(key).any(|(_, record)| record.rollout.is_err())
        };
        let labelled = seen.plan.as_ref().map(|name| Key::new(namespace, name));
        // The index goes by name, which workloads of different kinds may share.
        let is_about_it = |key: &Key| {
            let planned = self.plans.get(key).into_iter().flat_map(|record| &record.plan);
            let past = self.rollouts.children(key).flat_map(|(_, record)| &record.rollout).map(|rollout| &rollout.plan);
            planned.chain(past).any(|plan| plan.members().contains(workload))
        };
        let is_label_in_use = labelled.is_some_and(|key| is_about_it(&key) || is_unreadable(&key));
        let holds_claim = |record: &RolloutRecord| match &record.rollout {
            Ok(rollout) => !rollout.progress.settled && seen.claim.as_ref() == Some(&rollout.plan_id.uid),
            Err(_) => true,
        };
        let is_claim_in_use =
            plans.iter().any(|key| self.rollouts.children(key).any(|(_, record)| holds_claim(record)));
        sweep(&seen, is_label_in_use, is_claim_in_use)
    }
}
