//! Feeds the counts of ReplicaSets' pods.

use std::{
    collections::{HashMap, HashSet},
    mem::take,
};

use kube::{ResourceExt, api::ObjectMeta};
use parking_lot::Mutex;
use tranche_runtime::Event;

use super::{Cache, Cluster, Pod};

/// The counts take a list for the whole cluster's. That of one namespace is given to them as the changes it amounts to.
#[derive(Default)]
pub(super) struct Rosters(Mutex<HashMap<String, Roster>>);

/// The UIDs of a namespace's pods.
#[derive(Default)]
struct Roster {
    counted: HashSet<String>,
    listed: HashSet<String>,
}

impl Roster {
    fn changes(&mut self, event: &Event<Pod>) -> Vec<Event<Pod>> {
        match event {
            Event::Init => {
                self.listed.clear();
                Vec::new()
            }
            Event::InitApply(pod) => {
                self.listed.extend(pod.uid());
                self.changes(&Event::Apply(pod.clone()))
            }
            Event::InitDone(_) => {
                let listed = take(&mut self.listed);
                let deleted = |uid: String| {
                    let metadata = ObjectMeta { uid: Some(uid), ..ObjectMeta::default() };
                    Event::Delete(Pod { metadata, ..Pod::default() })
                };
                self.counted.extract_if(|uid| !listed.contains(uid)).map(deleted).collect()
            }
            Event::Apply(pod) => {
                self.counted.extend(pod.uid());
                vec![Event::Apply(pod.clone())]
            }
            Event::Delete(pod) => {
                self.counted.remove(&pod.uid().unwrap_or_default());
                vec![Event::Delete(pod.clone())]
            }
        }
    }
}

impl Cluster {
    pub(super) fn count_set_pods(&self, cache: &mut Cache, scope: &str, event: &Event<Pod>) {
        let affected = if scope.is_empty() {
            cache.absorb_pod_event(event)
        } else {
            cache.pods.is_synced |= matches!(event, Event::InitDone(_));
            let changes = self.rosters.0.lock().entry(scope.to_owned()).or_default().changes(event);
            changes.iter().flat_map(|change| cache.absorb_pod_event(change)).collect()
        };
        self.announce(cache, affected);
    }

    /// Takes in a pod that was read, unless the watch is past it and may have told of its deletion.
    pub(super) fn learn_set_pod(&self, pod: Pod) {
        let mut cache = self.cache();
        // The same watch feeds both, and only a mirror knows how far it has come.
        if cache.check_pods.is_behind(&pod) {
            let scope = self.environment.scopes().find(|scope| pod.metadata.namespace.as_deref() == Some(scope));
            self.count_set_pods(&mut cache, scope.unwrap_or_default(), &Event::Apply(pod));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_deletes_the_pods_that_it_lacks() {
        let pod = |uid: &str| serde_json::from_value(json!({"metadata": {"uid": uid}})).unwrap();
        let mut roster = Roster::default();
        let abandoned_list = [Event::Init, Event::InitApply(pod("gone"))];
        for event in abandoned_list.into_iter().chain([Event::Init, Event::InitApply(pod("kept"))]) {
            roster.changes(&event);
        }
        let changes = roster.changes(&Event::InitDone(Default::default()));
        assert!(matches!(&changes[..], [Event::Delete(pod)] if pod.uid().unwrap() == "gone"));
    }
}
