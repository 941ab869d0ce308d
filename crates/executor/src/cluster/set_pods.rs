//! Counts each ReplicaSet's living pods, and notes what is wrong with any.
//!
//! Any Deployment may get a plan, so all are counted. A healthy pod costs two numbers.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

use kube::ResourceExt;
use tranche_core::workload::{COPIES_ANNOTATION, Copies, Pods, parse_copies};
use tranche_runtime::{Event, Key, fingerprint};

use super::{Pod, records::controller, trouble};

/// A digest of a UID.
type Id = u64;

#[derive(Default)]
pub(crate) struct SetPods {
    known: Census,
    /// A list in progress.
    listing: Census,
    pub(super) is_synced: bool,
}

#[derive(Default)]
struct Census {
    set_of: HashMap<Id, Id>,
    sets: HashMap<Id, Tally>,
}

#[derive(Default, PartialEq)]
struct Tally {
    set: Key,
    alive: u32,
    troubles: BTreeMap<Id, Trouble>,
}

#[derive(Clone, Default, PartialEq)]
struct Trouble {
    failure: Option<String>,
    /// Its name, if it keeps crashing.
    crashing: Option<String>,
    delay: Option<String>,
    is_unplaced: bool,
    /// How long it was given to stop, once it has been told to.
    grace: Duration,
    /// Its annotation, if it was started from copies of ConfigMaps.
    copies: Option<String>,
}

impl SetPods {
    /// Returns the sets whose pods have changed.
    pub(super) fn apply(&mut self, event: &Event<Pod>) -> Vec<Key> {
        match event {
            Event::Init => self.listing = Census::default(),
            Event::InitApply(pod) => drop(self.listing.update(pod, true)),
            Event::InitDone(_) => {
                let before = std::mem::replace(&mut self.known, std::mem::take(&mut self.listing));
                self.is_synced = true;
                let is_changed = |(set, _): &(&Id, &Tally)| before.sets.get(set) != self.known.sets.get(set);
                return before
                    .sets
                    .iter()
                    .chain(&self.known.sets)
                    .filter(is_changed)
                    .map(|(_, it)| it.set.clone())
                    .collect();
            }
            Event::Apply(pod) => return self.known.update(pod, true),
            Event::Delete(pod) => return self.known.update(pod, false),
        }
        Vec::new()
    }

    /// Each choice of copies that pods of the set with this UID were started with.
    pub(super) fn copies_in_use(&self, set: &str) -> impl Iterator<Item = Copies> {
        let troubles = self.known.sets.get(&fingerprint(set)).into_iter().flat_map(|tally| tally.troubles.values());
        BTreeSet::from_iter(troubles.filter_map(|trouble| trouble.copies.as_deref())).into_iter().map(parse_copies)
    }

    /// Adds what only its pods can tell to the counts of the set with this UID.
    pub(super) fn describe(&self, set: &str, pods: &mut Pods) {
        let Some(Tally { alive, troubles, .. }) = self.known.sets.get(&fingerprint(set)) else { return };
        let failures = || troubles.values().filter_map(|trouble| trouble.failure.as_ref());
        (pods.alive, pods.failing) = (*alive, failures().count().try_into().unwrap_or(u32::MAX));
        let unplaced = troubles.values().filter(|trouble| trouble.is_unplaced).count();
        pods.unplaced = pods.unplaced.saturating_add(unplaced.try_into().unwrap_or(u32::MAX)).min(pods.desired);
        pods.grace = troubles.values().map(|trouble| trouble.grace).max().unwrap_or_default();
        pods.failure = failures().next().cloned();
        pods.crashing_pod = troubles.values().find_map(|trouble| trouble.crashing.clone());
        pods.delay = troubles.values().find_map(|trouble| trouble.delay.clone());
    }
}

impl Census {
    fn update(&mut self, object: &Pod, exists: bool) -> Vec<Key> {
        let pod = fingerprint(object.metadata.uid.as_deref().unwrap_or_default());
        let is_alive = exists && !object.has_ended();
        let owner = controller(object).filter(|owner| is_alive && owner.kind == "ReplicaSet");
        let is_wanted = object.metadata.deletion_timestamp.is_none();
        let named = |trouble: Option<String>| Some(format!("{} {}", object.name_any(), trouble.filter(|_| is_wanted)?));
        let after = owner.map(|set| {
            let trouble = Trouble {
                failure: named(trouble::failure(object)),
                crashing: trouble::crashed(object).filter(|_| is_wanted).map(|_| object.name_any()),
                delay: named(trouble::delay(object)),
                is_unplaced: is_wanted && trouble::unschedulable(object).is_some(),
                grace: trouble::grace(object),
                copies: object.annotations().get(COPIES_ANNOTATION).cloned(),
            };
            (fingerprint(&set.uid), trouble)
        });
        let trouble_in = |set: &Id| self.sets.get(set).and_then(|tally| tally.troubles.get(&pod)).cloned();
        if self.set_of.get(&pod).map(|set| (*set, trouble_in(set).unwrap_or_default())) == after {
            return Vec::new();
        }

        let mut changed = Vec::from_iter(self.remove(pod));
        if let Some(((set, trouble), owner)) = after.zip(owner) {
            let key = Key::new(&object.namespace().unwrap_or_default(), &owner.name);
            let tally = self.sets.entry(set).or_insert_with(|| Tally { set: key.clone(), ..Tally::default() });
            tally.alive += 1;
            tally.troubles.extend((trouble != Trouble::default()).then_some((pod, trouble)));
            self.set_of.insert(pod, set);
            changed.push(key);
        }
        changed
    }

    fn remove(&mut self, pod: Id) -> Option<Key> {
        let set = self.set_of.remove(&pod)?;
        let tally = self.sets.get_mut(&set)?;
        tally.alive -= 1;
        if tally.troubles.remove(&pod).is_some() && tally.troubles.is_empty() {
            // An emptied map keeps its last node.
            tally.troubles = BTreeMap::new();
        }
        if tally.alive > 0 { Some(tally.set.clone()) } else { self.sets.remove(&set).map(|tally| tally.set) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pod(uid: &str, set: &str, waiting: &str) -> Pod {
        let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": set, "uid": set, "controller": true});
        let status = json!({"containerStatuses": [{"image": "app:1", "state": {"waiting": {"reason": waiting}}}]});
        let metadata = json!({"namespace": "shop", "name": uid, "uid": uid, "ownerReferences": [owner]});
        serde_json::from_value(json!({"metadata": metadata, "status": status})).unwrap()
    }

    #[test]
    fn counts_follow_changes_a_new_owner_and_a_fresh_list() {
        let mut pods = SetPods::default();
        let mut after = |event: Event<Pod>| {
            let changed: Vec<String> = pods.apply(&event).into_iter().map(|key| key.name).collect();
            let mut counts = Pods::default();
            pods.describe("web", &mut counts);
            format!("{changed:?}: {} alive, {:?}", counts.alive, counts.failure)
        };
        assert_eq!(after(Event::Apply(pod("a", "web", ""))), r#"["web"]: 1 alive, None"#);
        assert_eq!(after(Event::Apply(pod("a", "web", ""))), "[]: 1 alive, None");
        assert_eq!(
            after(Event::Apply(pod("b", "web", "ErrImagePull"))),
            r#"["web"]: 2 alive, Some("b cannot pull app:1")"#
        );
        assert_eq!(after(Event::Apply(pod("b", "db", ""))), r#"["web", "db"]: 1 alive, None"#);
        assert_eq!(after(Event::Delete(pod("b", "db", ""))), r#"["db"]: 1 alive, None"#);
        assert_eq!(after(Event::Init), "[]: 1 alive, None");
        assert_eq!(after(Event::InitDone(BTreeMap::new())), r#"["web"]: 0 alive, None"#);
    }
}
