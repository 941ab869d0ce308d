//! Joins StatefulSets and DaemonSets with their revisions and their pods.

mod records;

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use tranche_core::{
    drivers::pod_set::{Member, PodSet},
    workload::{Kind, Observation, Pointing, WorkloadRef},
};
use tranche_runtime::{Key, Mirror};

pub(crate) use self::records::{MemberRecord, PodSetRecord, RevisionRecord, resource_of, template_in};
use super::Pod;

#[derive(Default)]
pub(crate) struct PodSets {
    stateful: Mirror<PodSetRecord>,
    daemon: Mirror<PodSetRecord>,
    pub(crate) revisions: Mirror<RevisionRecord>,
    pub(crate) members: Mirror<MemberRecord, Pod>,
}

impl PodSets {
    pub(crate) fn of_kind(&self, kind: Kind) -> &Mirror<PodSetRecord> {
        if kind == Kind::StatefulSet { &self.stateful } else { &self.daemon }
    }

    pub(super) fn of_kind_mut(&mut self, kind: Kind) -> &mut Mirror<PodSetRecord> {
        if kind == Kind::StatefulSet { &mut self.stateful } else { &mut self.daemon }
    }

    pub(super) fn is_synced(&self) -> bool {
        self.stateful.is_synced() && self.daemon.is_synced() && self.revisions.is_synced() && self.members.is_synced()
    }

    /// A workload with its pods, as the driver wants it.
    pub(crate) fn get(&self, namespace: &str, workload: &WorkloadRef) -> Option<PodSet> {
        let record = self.of_kind(workload.kind).get(&Key::new(namespace, &workload.name))?;
        let (mut set, owner) = (record.state.clone(), Key::new(namespace, &record.state.uid));
        let revisions: BTreeMap<&str, &RevisionRecord> =
            self.revisions.children(&owner).map(|(_, it)| (it.revision.hash.as_str(), it.as_ref())).collect();
        let known = |hash: &str| revisions.get(hash).map(|it| it.revision.clone());

        let recorded = self.hash_of_template(record, &owner);
        set.observed &= recorded.is_some();
        set.template.hash = recorded.unwrap_or(set.template.hash);
        if let Some(ordinals) = &mut set.ordinals {
            set.observed &= known(&record.fallback).is_some();
            ordinals.fallback = known(&record.fallback).unwrap_or_default();
            let fallback = self.revisions.get(&owner.sibling(&record.fallback));
            ordinals.fallback_copies = fallback.map(|revision| revision.copies.clone()).unwrap_or_default();
        }
        let now = Timestamp::now();
        let has_been_ready =
            |pod: &MemberRecord, period: Duration| pod.available_from(period).is_some_and(|time| time <= now);
        let member = |found @ MemberRecord { pod, overdue, .. }: &MemberRecord| Member {
            available: has_been_ready(found, record.state.min_ready),
            is_long_available: record.state.long_ready().is_some_and(|period| has_been_ready(found, period)),
            index: pod.index.wrapping_sub(record.first_ordinal),
            revision: known(&pod.revision.hash).unwrap_or_else(|| pod.revision.clone()),
            has_other_copies: revisions.get(&*pod.revision.hash).is_some_and(|it| it.copies != record.state.copies),
            lost: pod.lost || overdue.is_some_and(|time| time <= now),
            ..pod.clone()
        };
        Some(set.with_pods(self.members.children(&owner).map(|(_, record)| member(record)).collect()))
    }

    /// When a workload next reads differently with nothing having changed: a pod becomes available, or overdue.
    pub(super) fn next_change(&self, namespace: &str, workload: &WorkloadRef) -> Option<Timestamp> {
        let state = &self.of_kind(workload.kind).get(&Key::new(namespace, &workload.name))?.state;
        let (owner, now) = (Key::new(namespace, &state.uid), Timestamp::now());
        let times = self.members.children(&owner).flat_map(|(_, it)| {
            [
                it.overdue,
                it.available_from(state.min_ready),
                state.long_ready().and_then(|period| it.available_from(period)),
            ]
        });
        times.flatten().filter(|time| *time > now).min()
    }

    /// A revision keeps its template as the API server gave it then, and an upgrade can add defaults to the live one.
    /// So the controller's word counts as well as the digest.
    fn hash_of_template(&self, record: &PodSetRecord, owner: &Key) -> Option<String> {
        let (state, mark) = (&record.state, &record.template_mark);
        let marked_pod = self.members.children(owner).find(|(_, it)| it.generation.as_ref() == Some(mark));
        let marked = marked_pod.map_or(mark, |(_, it)| &it.pod.revision.hash);
        let revisions = || self.revisions.children(owner).map(|(_, it)| it);
        let same = revisions().filter(|it| [&it.revision.digest, &it.later_digest].contains(&&state.template.digest));
        // A DaemonSet that was made again counts from 1, so an old pod can have the mark by chance.
        let by_mark = || revisions().find(|it| state.observed && it.revision.hash == *marked);
        same.min_by_key(|it| it.created).or_else(by_mark).map(|it| it.revision.hash.clone())
    }

    pub(super) fn observe(&self, namespace: &str, workload: &WorkloadRef) -> Option<Observation> {
        let record = self.of_kind(workload.kind).get(&Key::new(namespace, &workload.name))?;
        let (set, owner) = (self.get(namespace, workload)?, Key::new(namespace, &record.state.uid));
        let mut config = record.config.as_deref().cloned().unwrap_or_default();
        let fallback = set.ordinals.iter().filter(|ordinals| !ordinals.fallback_copies.is_empty());
        config
            .pointed
            .extend(fallback.map(|it| Pointing { revision: it.fallback.clone(), copies: it.fallback_copies.clone() }));
        for (_, member) in self.members.children(&owner).filter(|(_, member)| !member.copies.is_empty()) {
            let pointing = Pointing { revision: member.pod.revision.clone(), copies: member.copies.clone() };
            config.in_pods.extend((!config.in_pods.contains(&pointing)).then_some(pointing));
        }
        Some(Observation {
            config: config.boxed(),
            namespace: namespace.to_owned(),
            release_token: record.release_token.clone(),
            policy: record.policy.clone(),
            restart: record.restart.as_deref().cloned(),
            origin: record.origin.clone(),
            from_backup: record.from_backup,
            ..set.observe()
        })
    }
}

#[cfg(test)]
mod tests;
