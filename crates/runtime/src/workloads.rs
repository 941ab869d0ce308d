//! The executor's observations, as the other two services keep them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use tranche_core::{
    waiting::Waiting,
    workload::{Observation, WorkloadRef},
};
use tranche_proto::v1;

use crate::Packed;

/// A namespace and a workload in it.
pub type WorkloadKey = (String, WorkloadRef);

#[derive(Default)]
pub struct Workloads {
    items: BTreeMap<WorkloadKey, Packed<v1::Observation>>,
    /// The keys that the current stream has given, until its snapshot is complete.
    snapshot: BTreeSet<WorkloadKey>,
    is_synced: bool,
    read_error: Option<String>,
    pub hold_installed: bool,
    /// When the observations last became trustworthy.
    pub since: Timestamp,
}

impl Workloads {
    pub fn get(&self, namespace: &str, workload: &WorkloadRef) -> Option<Observation> {
        self.items.get(&(namespace.to_owned(), workload.clone()))?.get().try_into().ok()
    }

    pub fn keys(&self) -> impl Iterator<Item = &WorkloadKey> {
        self.items.keys()
    }

    /// Whether there has ever been a whole picture.
    pub fn has_been_synced(&self) -> bool {
        self.since != Timestamp::default()
    }

    /// Why the observations cannot be trusted, if they cannot.
    pub fn outage(&self) -> Option<Waiting> {
        let unreadable = self.read_error.clone().map(Waiting::ReadFailed);
        unreadable.or((!self.is_synced).then_some(Waiting::ExecutorUnavailable))
    }

    /// Takes in a message of the stream, or its breaking. Returns the workloads affected, or `None` for all.
    pub fn apply(&mut self, message: Option<v1::WatchWorkloadsResponse>) -> Option<Vec<WorkloadKey>> {
        let before = (self.outage(), self.hold_installed);
        let affected = match message {
            Some(message) => self.absorb(message),
            None => {
                self.snapshot.clear();
                (self.is_synced, self.read_error) = (false, None);
                Vec::new()
            }
        };
        if before.0.is_some() && self.outage().is_none() {
            self.since = Timestamp::now();
        }
        (before == (self.outage(), self.hold_installed)).then_some(affected)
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
        self.hold_installed = message.hold_installed;
        affected
    }
}
