//! The executor's observations, as the other two services keep them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use tranche_core::{
    waiting::Waiting,
    workload::{Observation, WorkloadRef},
};
use tranche_proto::v1;

use crate::collections::packed::Packed;

/// A namespace and a workload in it.
pub type WorkloadKey = (String, WorkloadRef);

#[derive(Default)]
pub struct Workloads {
    items: BTreeMap<WorkloadKey, Packed<v1::Observation>>,
    /// The keys that the current stream has given, until its snapshot is complete.
    snapshot: BTreeSet<WorkloadKey>,
    is_synced: bool,
    read_error: Option<String>,
    /// Why each of these namespaces cannot be read.
    unreadable: BTreeMap<String, String>,
    pub hold_installed: bool,
    /// Which executor the stream is from.
    pub executor: u64,
    /// When the observations last became trustworthy.
    since: Timestamp,
    /// The same, for the namespaces that have had an outage of their own.
    recovered: BTreeMap<String, Timestamp>,
}

impl Workloads {
    pub fn get(&self, namespace: &str, workload: &WorkloadRef) -> Option<Observation> {
        self.items.get(&(namespace.to_owned(), workload.clone()))?.get().try_into().ok()
    }

    pub fn keys(&self) -> impl Iterator<Item = &WorkloadKey> {
        self.items.keys()
    }

    /// Whether there has ever been a whole snapshot.
    pub fn has_been_synced(&self) -> bool {
        self.since != Timestamp::default()
    }

    /// Since when a namespace has been observed without a break.
    pub fn since(&self, namespace: &str) -> Timestamp {
        self.recovered.get(namespace).map_or(self.since, |recovered| self.since.max(*recovered))
    }

    /// Why the observations of a namespace cannot be trusted, if they cannot. An empty name asks what all have in common.
    pub fn outage(&self, namespace: &str) -> Option<Waiting> {
        let unreadable = self.read_error.as_ref().or(self.unreadable.get(namespace)).cloned().map(Waiting::ReadFailed);
        unreadable.or((!self.is_synced).then_some(Waiting::ExecutorUnavailable))
    }

    /// Takes in a message of the stream, or its breaking. Returns the workloads affected, or `None` for all.
    pub fn apply(&mut self, message: Option<v1::WatchWorkloadsResponse>) -> Option<Vec<WorkloadKey>> {
        let (outage, unreadable, hold_installed) = (self.outage(""), self.unreadable.clone(), self.hold_installed);
        let affected = match message {
            Some(message) => self.absorb(message),
            None => {
                self.snapshot.clear();
                self.unreadable.clear();
                (self.is_synced, self.read_error) = (false, None);
                Vec::new()
            }
        };
        if outage.is_some() && self.outage("").is_none() {
            self.since = Timestamp::now();
        }
        let recovered = unreadable.keys().filter(|namespace| !self.unreadable.contains_key(*namespace));
        self.recovered.extend(recovered.map(|namespace| (namespace.clone(), Timestamp::now())));
        (outage == self.outage("") && unreadable == self.unreadable && hold_installed == self.hold_installed)
            .then_some(affected)
    }

    fn absorb(&mut self, message: v1::WatchWorkloadsResponse) -> Vec<WorkloadKey> {
        let mut affected = Vec::new();
        // What a later executor reports of kinds unknown to this version concerns none of its plans.
        for seen in &message.workloads {
            let Ok(workload) = v1::WorkloadRef::read("workload", seen.workload.clone()) else { continue };
            let key = (seen.namespace.clone(), workload);
            self.items.insert(key.clone(), Packed::new(seen));
            affected.push(key);
        }
        if !self.is_synced {
            self.snapshot.extend(affected.iter().cloned());
        }
        for removed in message.removed {
            let key =
                v1::WorkloadRef::read("workload", removed.workload).ok().map(|workload| (removed.namespace, workload));
            affected.extend(key.filter(|key| self.items.remove(key).is_some()));
        }
        if message.synced && !self.is_synced {
            let snapshot = std::mem::take(&mut self.snapshot);
            self.items.retain(|key, _| snapshot.contains(key));
            self.is_synced = true;
        }
        self.read_error = Some(message.read_error).filter(|error| !error.is_empty());
        self.unreadable = message.unreadable_namespaces;
        (self.hold_installed, self.executor) = (message.hold_installed, message.executor);
        affected
    }
}
