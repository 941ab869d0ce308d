//! Joins the digests of Deployments, their sets, pods and autoscalers.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use kube::{ResourceExt, core::SelectorExt};
use tranche_core::{
    drivers::deployment::{Deletion, Deployment, ReplicaSet},
    workload::{Config, Kind, Observation, Pointing, WorkloadRef},
};
use tranche_runtime::{Change, Event, Key, Mirror, Record};

use super::{
    AutoscalerRecord, CheckPodRecord, DeploymentRecord, Pod, Set, SetRecord,
    configs::Configs,
    overlaps::{self, Footprint, Index},
    pod_sets::PodSets,
    records::BudgetRecord,
    routings::Routings,
    set_pods::SetPods,
};

#[derive(Default)]
pub(crate) struct Cache {
    pub(crate) deployments: Mirror<DeploymentRecord>,
    pub(crate) sets: Mirror<SetRecord>,
    pub(super) pods: SetPods,
    pub(crate) pod_sets: PodSets,
    pub(crate) check_pods: Mirror<CheckPodRecord, Pod>,
    pub(crate) routings: Routings,
    pub(crate) configs: Configs,
    autoscalers: Mirror<AutoscalerRecord>,
    budgets: Mirror<BudgetRecord>,
    footprints: Index,
    /// The older Deployments that each one overlaps.
    overlaps: HashMap<Key, Vec<String>>,
    /// The UIDs of held Deployments that were deleted, and how, until their borrowed sets have been seen to.
    pub(crate) deletions: HashMap<Key, (String, Deletion)>,
}

/// A kind of object that has a place in the cache.
pub(crate) trait Watched: Record {
    fn mirror(cache: &mut Cache) -> &mut Mirror<Self>;

    /// The Deployments whose observation a change bears on.
    fn absorb(_: &mut Cache, change: &Change<Self>) -> Vec<Key> {
        change.records().flat_map(Record::parents).map(|name| change.key.sibling(&name)).collect()
    }

    /// Whether a change may alter whose pods a Service selects.
    fn bears_on_services(_: &Change<Self>) -> bool {
        false
    }
}

impl Watched for SetRecord {
    fn mirror(cache: &mut Cache) -> &mut Mirror<Self> {
        &mut cache.sets
    }
}

impl Watched for AutoscalerRecord {
    fn mirror(cache: &mut Cache) -> &mut Mirror<Self> {
        &mut cache.autoscalers
    }
}

impl Watched for BudgetRecord {
    fn mirror(cache: &mut Cache) -> &mut Mirror<Self> {
        &mut cache.budgets
    }

    fn absorb(cache: &mut Cache, change: &Change<Self>) -> Vec<Key> {
        let held = cache.deployments.range(&change.key.namespace, None).filter(|(_, it)| it.state.hold.is_some());
        held.map(|(key, _)| key).collect()
    }
}

impl Watched for DeploymentRecord {
    fn mirror(cache: &mut Cache) -> &mut Mirror<Self> {
        &mut cache.deployments
    }

    fn absorb(cache: &mut Cache, change: &Change<Self>) -> Vec<Key> {
        let Change { key, before, after } = change;
        let uid = |record: &Option<Arc<Self>>| record.as_ref().map(|record| record.state.uid.clone());
        // How an earlier Deployment of this name went says nothing of this one.
        if let Some(gone) = uid(before).filter(|was| uid(after).as_ref() != Some(was)) {
            cache.deletions.retain(|other, (noted, _)| other != key || *noted == gone);
        }
        let (config, is_ours) = after.as_ref().map_or((None, false), |it| (Some(it.config()), it.state.plan.is_some()));
        cache.configs.note_template(
            (key.namespace.clone(), WorkloadRef::deployment(&key.name)),
            config.as_ref(),
            is_ours,
        );
        let mut affected = vec![key.clone()];
        if before.as_ref().map(|record| &record.footprint) != after.as_ref().map(|record| &record.footprint) {
            before.iter().for_each(|record| cache.footprints.remove(key, &record.footprint));
            after.iter().for_each(|record| cache.footprints.add(key, &record.footprint));
            affected.extend(change.records().flat_map(|record| cache.overlapping(key, record)).map(|(key, _)| key));
            affected.iter().for_each(|key| cache.refresh_overlaps(key));
        }
        affected
    }

    fn bears_on_services(Change { before, after, .. }: &Change<Self>) -> bool {
        let [before, after] =
            [before, after].map(|it| it.as_ref().filter(|it| it.state.size > 0).map(|it| &it.footprint));
        before != after
    }
}

impl Cache {
    pub(super) fn new(watches_secrets: bool) -> Self {
        Self { configs: Configs::new(watches_secrets), ..Self::default() }
    }

    pub(super) fn is_synced(&self) -> bool {
        self.deployments.is_synced()
            && self.sets.is_synced()
            && self.pods.is_synced
            && self.autoscalers.is_synced()
            && self.budgets.is_synced()
            && self.pod_sets.is_synced()
    }

    /// Only a watch that delivers a deletion has shown what led up to it. A list that lacks the Deployment has not.
    pub(super) fn note_deletion(&mut self, event: &Event) {
        let Event::Delete(object) = event else { return };
        let key = Key::new(&object.namespace().unwrap_or_default(), &object.name_any());
        let is_it = |record: &&Arc<DeploymentRecord>| object.metadata.uid.as_ref() == Some(&record.state.uid);
        if let Some(gone) = self.deployments.get(&key).filter(is_it).filter(|gone| gone.state.hold.is_some()) {
            let deletion = if gone.is_orphaning { Deletion::Orphaning } else { Deletion::Cascading };
            // An executor that stands by is never asked to see to them.
            let has_borrowed = |key: &Key| self.sets.records(&key.namespace).any(|set| set.is_borrowed());
            self.deletions.retain(|key, _| has_borrowed(key));
            self.deletions.insert(key, (gone.state.uid.clone(), deletion));
        }
    }

    pub(super) fn absorb<T: Watched>(&mut self, changes: &[Change<T>]) -> BTreeSet<Key> {
        changes.iter().flat_map(|change| T::absorb(self, change)).collect()
    }

    fn overlapping<'a>(
        &'a self,
        key: &'a Key,
        own: &'a DeploymentRecord,
    ) -> impl Iterator<Item = (Key, &'a Footprint)> {
        let neighbours = self.footprints.neighbours(key, &own.footprint).into_iter().map(|name| key.sibling(&name));
        let known =
            neighbours.filter_map(|other| self.deployments.get(&other).map(|record| (other, &record.footprint)));
        known.filter(|(_, theirs)| theirs.overlaps(&own.footprint))
    }

    /// The Deployments that have pods with these labels.
    pub(super) fn running_under(
        &self,
        namespace: &str,
        labels: &BTreeMap<String, String>,
    ) -> impl Iterator<Item = String> {
        let has_them = move |record: &Arc<DeploymentRecord>| {
            let own = record.footprint.labels();
            record.state.size > 0 && labels.iter().all(|(key, value)| own.get(key) == Some(value))
        };
        let names = self.footprints.candidates(namespace, labels).map(|name| name.to_string());
        names.filter(move |name| self.deployments.get(&Key::new(namespace, name)).is_some_and(has_them))
    }

    fn refresh_overlaps(&mut self, key: &Key) {
        self.overlaps.remove(key);
        let Some(own) = self.deployments.get(key) else { return };
        let is_ahead = |(other, theirs): &(Key, &Footprint)| {
            (theirs.created, &other.name) < (own.footprint.created, &key.name) && !theirs.is_deleting
        };
        let older: Vec<String> = self.overlapping(key, own).filter(is_ahead).map(|(key, _)| key.name).collect();
        if !older.is_empty() {
            self.overlaps.insert(key.clone(), older);
        }
    }

    /// A Deployment with its sets and their pods, as the driver wants it.
    pub(crate) fn deployment(&self, key: &Key) -> Option<Deployment> {
        self.deployment_with(key, self.sets_of(key))
    }

    /// Those that name a Deployment as their owner, be it an earlier one of that name.
    pub(crate) fn sets_of(&self, deployment: &Key) -> Vec<Cow<'_, Set>> {
        self.sets.children(deployment).map(|(_, set)| set.open()).collect()
    }

    fn deployment_with(&self, key: &Key, sets: Vec<Cow<Set>>) -> Option<Deployment> {
        let DeploymentRecord { state, footprint, .. } = &**self.deployments.get(key)?;
        let is_own = |set: &Cow<Set>| {
            set.hidden_labels.is_some() || set.deployment.as_ref().is_some_and(|it| it.uid == state.uid)
        };
        let selects = |budget: &BudgetRecord| overlaps::parse(&budget.selector).matches(&footprint.labels());
        Some(Deployment {
            sets: sets.into_iter().filter(is_own).map(|set| self.with_pods(set.into_owned())).collect(),
            // It matters only in a rollout.
            has_disruption_budget: state.hold.is_some() && self.budgets.records(&key.namespace).any(|it| selects(it)),
            ..state.clone()
        })
    }

    fn with_pods(&self, Set { mut state, uid, .. }: Set) -> ReplicaSet {
        self.pods.describe(&uid, &mut state.pods);
        state
    }

    /// Returns the Deployments whose observation the event bears on.
    pub(super) fn absorb_pod_event(&mut self, event: &Event<Pod>) -> BTreeSet<Key> {
        let parents = |set: Key| Some(set.sibling(&self.sets.get(&set)?.open().deployment.as_ref()?.name));
        self.pods.apply(event).into_iter().filter_map(parents).collect()
    }

    pub(crate) fn observe_all(&self) -> Vec<Observation> {
        let pod_sets = [Kind::StatefulSet, Kind::DaemonSet]
            .into_iter()
            .flat_map(|kind| self.pod_sets.of_kind(kind).range("", None));
        let pod_sets =
            pod_sets.filter_map(|(key, record)| self.observe_workload(&key.namespace, &record.state.workload));
        self.deployments.range("", None).filter_map(|(key, _)| self.observe(&key)).chain(pod_sets).collect()
    }

    pub(super) fn observe_workload(&self, namespace: &str, workload: &WorkloadRef) -> Option<Observation> {
        if !workload.kind.owns_pods() {
            return self.observe(&Key::new(namespace, &workload.name));
        }
        let seen = self.pod_sets.observe(namespace, workload)?;
        Some(Observation { config: self.configs.complete(namespace, workload, seen.config().clone()), ..seen })
    }

    fn config_of(&self, key: &Key, record: &DeploymentRecord, sets: &[Cow<Set>]) -> Option<Box<Config>> {
        let mut config = record.config();
        for set in sets {
            let pointing = |copies| Pointing { revision: set.state.revision.clone(), copies };
            config.pointed.extend((!set.state.copies.is_empty()).then(|| pointing(set.state.copies.clone())));
            config.in_pods.extend(self.pods.copies_in_use(&set.uid).map(pointing));
        }
        self.configs.complete(&key.namespace, &WorkloadRef::deployment(&key.name), config)
    }

    pub(super) fn observe(&self, key: &Key) -> Option<Observation> {
        let (record, sets) = (self.deployments.get(key)?, self.sets_of(key));
        Some(Observation {
            namespace: key.namespace.clone(),
            release_token: record.release_token.clone(),
            origin: record.origin.clone(),
            policy: record.policy.clone(),
            config: self.config_of(key, record, &sets),
            progress_deadline: Some(record.progress_deadline),
            restart: record.restart.as_deref().cloned(),
            from_backup: record.from_backup || sets.iter().any(|set| set.hidden_labels.is_some()),
            controller: record.controller.clone(),
            autoscaler: self.autoscalers.children(key).next().map(|(name, _)| name.to_owned()),
            selects_all: record.footprint.selects_all,
            overlaps: self.overlaps.get(key).cloned().unwrap_or_default(),
            ..self.deployment_with(key, sets)?.observe()
        })
    }
}
