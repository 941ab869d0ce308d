//! A cache of digests, fed by a watch and by the replies to our own writes.
//!
//! Taking in the replies means that no decision is made from before our last write, however far the watch lags.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    marker::PhantomData,
    ops::Bound,
    sync::Arc,
};

use kube::{Resource, ResourceExt, api::DynamicObject};

use super::watch::Event;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.to_owned(), name: name.to_owned() }
    }

    /// Another object in the same namespace.
    pub fn sibling(&self, name: &str) -> Self {
        Self::new(&self.namespace, name)
    }
}

/// What is kept of one kind of object, which is read as an `O`.
pub trait Record<O = DynamicObject>: PartialEq + Sized {
    /// `None` for an object that is of no interest.
    fn digest(object: &O) -> Option<Self>;

    /// The names under which [`Mirror::children`] finds it.
    fn parents(&self) -> Vec<String> {
        Vec::new()
    }
}

/// One object at one version.
pub struct Sighting<T> {
    key: Key,
    uid: Box<str>,
    /// The `resourceVersion`. Within one resource, they can be compared as numbers.
    version: u64,
    record: Option<Arc<T>>,
}

impl<T> Sighting<T> {
    pub fn of<O: Resource>(object: &O) -> Self
    where
        T: Record<O>,
    {
        let (key, version) = identify(object);
        Self { key, version, uid: object.uid().unwrap_or_default().into(), record: T::digest(object).map(Arc::new) }
    }
}

fn identify(object: &impl Resource) -> (Key, u64) {
    let version = object.meta().resource_version.as_ref().and_then(|version| version.parse().ok());
    (Key { namespace: object.namespace().unwrap_or_default(), name: object.name_any() }, version.unwrap_or_default())
}

/// No name has a space in it.
fn index_entry(namespace: &str, parent: &str, child: &str) -> Box<str> {
    [namespace, parent, child].join(" ").into()
}

pub struct Change<T> {
    pub key: Key,
    pub before: Option<Arc<T>>,
    pub after: Option<Arc<T>>,
}

impl<T> Change<T> {
    /// The record as it was and as it is.
    pub fn records(&self) -> impl Iterator<Item = &T> {
        self.before.iter().chain(&self.after).map(Arc::as_ref)
    }
}

struct Entry<T> {
    uid: Box<str>,
    version: u64,
    /// `None` after we deleted it, until the watch catches up.
    record: Option<Arc<T>>,
}

pub struct Mirror<T, O = DynamicObject> {
    entries: BTreeMap<Key, Entry<T>>,
    /// One entry for each child of each parent, as `namespace parent child`.
    index: BTreeSet<Box<str>>,
    /// A list in progress. It is applied whole, or readers could see a mix that never existed.
    listing: Option<Vec<Sighting<T>>>,
    /// The last version that the watch has delivered in each namespace, since each may have a watch of its own.
    /// An empty name stands for all.
    watched: BTreeMap<String, u64>,
    is_synced: bool,
    object: PhantomData<fn(&O)>,
}

impl<T, O> Default for Mirror<T, O> {
    fn default() -> Self {
        Self {
            entries: BTreeMap::new(),
            index: BTreeSet::new(),
            listing: None,
            watched: BTreeMap::new(),
            is_synced: false,
            object: PhantomData,
        }
    }
}

impl<T: Record<O>, O: Resource> Mirror<T, O> {
    pub fn is_synced(&self) -> bool {
        self.is_synced
    }

    pub fn get(&self, key: &Key) -> Option<&Arc<T>> {
        self.entries.get(key)?.record.as_ref()
    }

    /// The `resourceVersion` that a write computed from [`Self::get`] must be conditional on.
    pub fn version(&self, key: &Key) -> String {
        self.entries.get(key).map_or(1, |entry| entry.version).to_string()
    }

    /// The records in a namespace, or in all if it is empty, from after `after`.
    pub fn range<'a>(
        &'a self,
        namespace: &'a str,
        after: Option<&Key>,
    ) -> impl Iterator<Item = (&'a Key, &'a Arc<T>)> + use<'a, T, O> {
        let start = Key::new(namespace, "").max(after.cloned().unwrap_or_default());
        let entries = self.entries.range((Bound::Excluded(start), Bound::Unbounded));
        let within = entries.take_while(move |(key, _)| namespace.is_empty() || key.namespace == namespace);
        within.filter_map(|(key, entry)| Some((key, entry.record.as_ref()?)))
    }

    pub fn children<'a>(&'a self, parent: &'a Key) -> impl Iterator<Item = (&'a str, &'a Arc<T>)> {
        let prefix = index_entry(&parent.namespace, &parent.name, "");
        let entries = self.index.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        let names = entries.map_while(move |entry| entry.strip_prefix(&*prefix));
        names.filter_map(|name| Some((name, self.get(&parent.sibling(name))?)))
    }

    /// Takes in a watch event.
    pub fn apply(&mut self, event: &Event<O>) -> Vec<Change<T>> {
        match event {
            Event::Init => self.listing = Some(Vec::new()),
            Event::InitApply(object) => {
                let sighting = Some(Sighting::of(object)).filter(|sighting| sighting.record.is_some());
                self.listing.get_or_insert_default().extend(sighting);
            }
            Event::InitDone(versions) => return self.finish_listing(versions),
            Event::Apply(object) => {
                let (key, version) = self.note_delivery(object);
                // The reply to a write of ours has usually told the same already.
                let is_known = self.entries.get(&key).is_some_and(|entry| entry.version >= version);
                return if is_known { Vec::new() } else { self.store(Sighting::of(object)).into_iter().collect() };
            }
            Event::Delete(object) => {
                let (key, version) = self.note_delivery(object);
                let is_latest = self.entries.get(&key).is_some_and(|entry| entry.version <= version);
                return is_latest.then(|| self.replace(key, None)).flatten().into_iter().collect();
            }
        }
        Vec::new()
    }

    /// Takes in what the API server returned for a write or a read.
    pub fn learn(&mut self, sighting: Sighting<T>) -> Option<Change<T>> {
        // If the watch is past this version, it has told the rest, perhaps the object's deletion too.
        let is_ahead = sighting.version > self.watched_in(&sighting.key.namespace);
        // The same version reads differently after a Kubernetes upgrade that adds a default.
        let is_reread = self.entries.get(&sighting.key).is_some_and(|entry| entry.version == sighting.version);
        (is_ahead || is_reread).then(|| self.store(sighting)).flatten()
    }

    /// Whether the watch has yet to deliver this version of an object.
    pub fn is_behind(&self, object: &O) -> bool {
        let (key, version) = identify(object);
        version > self.watched_in(&key.namespace)
    }

    /// Takes in that the object with this UID is gone.
    pub fn forget(&mut self, key: &Key, uid: &str) -> Option<Change<T>> {
        let entry = self.entries.get(key).filter(|entry| *entry.uid == *uid)?;
        self.replace(key.clone(), Some(Entry { uid: uid.into(), version: entry.version, record: None }))
    }

    fn watched_in(&self, namespace: &str) -> u64 {
        self.watched.get("").or(self.watched.get(namespace)).copied().unwrap_or_default()
    }

    fn note_delivery(&mut self, object: &O) -> (Key, u64) {
        let (key, version) = identify(object);
        let scope = if self.watched.contains_key("") { "" } else { &key.namespace };
        self.watched.insert(scope.to_owned(), version);
        (key, version)
    }

    fn finish_listing(&mut self, versions: &BTreeMap<String, u64>) -> Vec<Change<T>> {
        let listed = self.listing.take().unwrap_or_default();
        self.watched.extend(versions.clone());
        self.is_synced = true;
        let keys: HashSet<&Key> = listed.iter().map(|sighting| &sighting.key).collect();
        // The list says nothing of an object that we wrote after it was taken.
        let is_gone = |(key, entry): &(&Key, &Entry<T>)| {
            let listed_at = versions.get("").or(versions.get(&key.namespace));
            !keys.contains(key) && listed_at.is_some_and(|version| entry.version <= *version)
        };
        let gone: Vec<Key> = self.entries.iter().filter(is_gone).map(|(key, _)| key.clone()).collect();
        let mut changes: Vec<Change<T>> = gone.into_iter().filter_map(|key| self.replace(key, None)).collect();
        changes.extend(listed.into_iter().filter_map(|sighting| self.store(sighting)));
        changes
    }

    fn store(&mut self, Sighting { key, uid, version, record }: Sighting<T>) -> Option<Change<T>> {
        let is_news = |known: &Entry<T>| version >= known.version && (known.record.is_some() || known.uid != uid);
        if !self.entries.get(&key).is_none_or(is_news) {
            return None;
        }
        self.replace(key, record.map(|record| Entry { uid, version, record: Some(record) }))
    }

    fn replace(&mut self, key: Key, entry: Option<Entry<T>>) -> Option<Change<T>> {
        let after = entry.as_ref().and_then(|entry| entry.record.clone());
        let before = match entry {
            Some(entry) => self.entries.insert(key.clone(), entry),
            None => self.entries.remove(&key),
        };
        let before = before.and_then(|entry| entry.record);
        if before == after {
            return None;
        }
        let pairs = |record: &Option<Arc<T>>| -> Vec<Box<str>> {
            let parents = record.iter().flat_map(|record| record.parents());
            parents.map(|parent| index_entry(&key.namespace, &parent, &key.name)).collect()
        };
        for pair in pairs(&before) {
            self.index.remove(&pair);
        }
        self.index.extend(pairs(&after));
        Some(Change { key, before, after })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq)]
    struct Note(String);

    impl Record for Note {
        fn digest(object: &DynamicObject) -> Option<Self> {
            Some(Self(object.data["text"].as_str()?.to_owned()))
        }
    }

    fn object(uid: &str, version: u64, text: &str) -> DynamicObject {
        let metadata = json!({"namespace": "shop", "name": "web", "uid": uid, "resourceVersion": version.to_string()});
        serde_json::from_value(json!({"metadata": metadata, "text": text})).unwrap()
    }

    fn text(mirror: &Mirror<Note>) -> Option<&str> {
        mirror.get(&Key::new("shop", "web")).map(|note| note.0.as_str())
    }

    #[test]
    fn a_lagging_watch_does_not_undo_our_write() {
        let mut mirror = Mirror::default();
        mirror.learn(Sighting::of(&object("a", 10, "written")));
        assert!(mirror.apply(&Event::Apply(object("a", 9, "older"))).is_empty());
        assert_eq!(text(&mirror), Some("written"));
    }

    #[test]
    fn a_lagging_watch_does_not_undo_our_deletion() {
        let mut mirror = Mirror::default();
        mirror.apply(&Event::Apply(object("a", 1, "first")));
        mirror.forget(&Key::new("shop", "web"), "a");
        mirror.apply(&Event::Apply(object("a", 2, "edited before the deletion")));
        assert_eq!(text(&mirror), None);
        mirror.learn(Sighting::of(&object("b", 4, "remade")));
        mirror.apply(&Event::Delete(object("a", 3, "")));
        assert_eq!(text(&mirror), Some("remade"));
    }

    #[test]
    fn a_slow_reply_does_not_bring_back_what_the_watch_saw_deleted() {
        let mut mirror = Mirror::default();
        mirror.apply(&Event::Delete(object("a", 5, "")));
        mirror.learn(Sighting::of(&object("a", 4, "written")));
        assert_eq!(text(&mirror), None);
    }

    #[test]
    fn a_list_drops_what_it_lacks_unless_that_was_written_after_it() {
        for (listed_at, wanted) in [(6, Some("written")), (8, None)] {
            let mut mirror = Mirror::default();
            mirror.apply(&Event::Init);
            mirror.learn(Sighting::of(&object("a", 7, "written")));
            mirror.apply(&Event::InitDone([(String::new(), listed_at)].into()));
            assert_eq!(text(&mirror), wanted);
            // A slow reply does not bring it back either.
            mirror.learn(Sighting::of(&object("a", 7, "written")));
            assert_eq!(text(&mirror), wanted);
        }
    }

    #[test]
    fn a_list_of_one_namespace_says_nothing_of_another() {
        let mut mirror = Mirror::default();
        mirror.apply(&Event::Apply(object("a", 3, "watched")));
        for (namespace, wanted) in [("bank", Some("watched")), ("shop", None)] {
            mirror.apply(&Event::Init);
            mirror.apply(&Event::InitDone([(namespace.to_owned(), 9)].into()));
            assert_eq!(text(&mirror), wanted);
        }
    }

    #[test]
    fn reading_a_version_again_takes_in_new_defaults() {
        let mut mirror = Mirror::default();
        mirror.apply(&Event::Apply(object("a", 3, "before an upgrade")));
        mirror.learn(Sighting::of(&object("a", 3, "after it")));
        assert_eq!(text(&mirror), Some("after it"));
    }
}
