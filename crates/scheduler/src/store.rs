//! The scheduler's picture of plans, rollouts and workloads.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use jiff::Timestamp;
use tranche_core::{
    checks::{CheckPod, DeployerDefaults, Reply},
    plan::Plan,
    progression::{Decision, Situation, Stored, decide, sweep},
    rollout::{History, Rollout},
    waiting::Waiting,
    workload::{Observation, WorkloadRef},
};
use tranche_runtime::{Key, Mirror, WorkloadKey, Workloads};

use crate::{
    calls::Calls,
    pods::CheckPods,
    records::{PlanRecord, RolloutRecord},
};

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) plans: Mirror<PlanRecord>,
    pub(crate) rollouts: Mirror<RolloutRecord>,
    /// The rollouts that are ahead of their stored records: see [`Rollout::can_defer`].
    pub(crate) deferred: HashMap<Key, Arc<Rollout>>,
    /// The plans for which a write may have landed that the observations do not show yet.
    pub(crate) unsure: HashSet<Key>,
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
}

impl Store {
    pub(crate) fn is_synced(&self) -> bool {
        self.plans.is_synced() && self.rollouts.is_synced()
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
            outage: unreadable.or_else(|| self.workloads.outage()),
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
            observed_since: self.workloads.since,
            plan,
            rollouts,
        }
    }

    /// Of the plans that release a workload, the one that has labelled it, or else the oldest.
    fn first_plan_for(&self, namespace: &str, workload: &WorkloadRef) -> Option<String> {
        let releases = |record: &PlanRecord| record.plan.as_ref().is_ok_and(|plan| plan.workload() == *workload);
        // Creation times are in whole seconds, and a tie must not unseat the plan that got there first.
        let labelled = self.workloads.get(namespace, workload).and_then(|seen| seen.plan);
        let named = Key::new(namespace, &workload.name);
        let plans = self.plans.children(&named).filter(|(_, record)| releases(record));
        plans
            .min_by_key(|(name, record)| (record.created, Some(*name) != labelled.as_deref(), *name))
            .map(|(name, _)| name.to_owned())
    }

    /// The plans that name a workload, or whose rollouts do.
    pub(crate) fn plans_of(&self, workload: &Key) -> BTreeSet<Key> {
        let index = workload.sibling(&RolloutRecord::of_workload(&workload.name));
        let past = self.rollouts.children(&index).map(|(_, record)| record.plan.as_str());
        self.plans.children(workload).map(|(name, _)| name).chain(past).map(|name| workload.sibling(name)).collect()
    }

    /// Every plan that exists or has rollouts.
    pub(crate) fn all_plans(&self) -> BTreeSet<Key> {
        let past = self.rollouts.range("", None).map(|(key, record)| key.sibling(&record.plan));
        self.plans.range("", None).map(|(key, _)| key.clone()).chain(past).collect()
    }

    /// What to do about marks of ours on a workload that no plan stands behind.
    pub(crate) fn sweep(&self, (namespace, workload): &WorkloadKey) -> Decision {
        let Some(seen) = self.workloads.get(namespace, workload).filter(|_| self.workloads.outage().is_none()) else {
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
