//! A cache of digests, fed by a watch and by the replies to our own writes.
//!
//! Taking in the replies means that no decision is made from before our last write, however far the watch lags.

use std::{
    collections::{BTreeMap, HashSet},
    hash::Hash,
    marker::PhantomData,
    ops::Bound,
    sync::Arc,
};

use kube::{Resource, ResourceExt, api::DynamicObject};

use super::watch::Event;
use crate::collections::fingerprint::fingerprint;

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

    fn path(&self) -> String {
        path(&self.namespace, &self.name)
    }

    fn at(path: &str) -> Self {
        let (namespace, name) = split(path);
        Self::new(namespace, name)
    }
}

/// A key in one allocation. Paths sort as keys do, since a space comes before any character of a name.
fn path(namespace: &str, name: &str) -> String {
    [namespace, name].join(" ")
}

fn split(path: &str) -> (&str, &str) {
    path.split_once(' ').unwrap_or_default()
}

/// What is kept of one kind of object, which is read as an `O`.
pub trait Record<O = DynamicObject>: PartialEq + Sized {
    /// `None` for an object that is of no interest.
    fn digest(object: &O) -> Option<Self>;

    /// The same, for a record that takes less memory beside those whose names sort next to its own.
    fn digest_beside(object: &O, _neighbours: &[&Self]) -> Option<Self> {
        Self::digest(object)
    }

    /// The names under which [`Mirror::children`] finds it.
    fn parents(&self) -> Vec<String> {
        Vec::new()
    }
}

/// One object at one version.
pub struct Sighting<T> {
    path: Arc<str>,
    entry: Entry<T>,
}

impl<T> Sighting<T> {
    pub fn of<O: Resource>(object: &O) -> Self
    where
        T: Record<O>,
    {
        Self::new(object, T::digest(object))
    }

    fn new(object: &impl Resource, record: Option<T>) -> Self {
        let (key, version) = identify(object);
        let uid = fingerprint(object.meta().uid.as_deref().unwrap_or_default());
        Self { path: key.path().into(), entry: Entry { uid, version, record: record.map(Arc::new) } }
    }
}

fn identify(object: &impl Resource) -> (Key, u64) {
    let version = object.meta().resource_version.as_ref().and_then(|version| version.parse().ok());
    (Key { namespace: object.namespace().unwrap_or_default(), name: object.name_any() }, version.unwrap_or_default())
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
    /// Its [`fingerprint`], which is enough to tell an object from the last that had its name.
    uid: u64,
    /// The `resourceVersion`. Within one resource, they can be compared as numbers.
    version: u64,
    /// `None` after we deleted it, until the watch catches up.
    record: Option<Arc<T>>,
}

pub struct Mirror<T, O = DynamicObject> {
    /// By [`path`].
    entries: BTreeMap<Arc<str>, Entry<T>>,
    /// The paths of each parent's children, in order.
    index: BTreeMap<Box<str>, Vec<Arc<str>>>,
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
            index: BTreeMap::new(),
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
        self.entry(key)?.record.as_ref()
    }

    /// The `resourceVersion` that a write computed from [`Self::get`] must be conditional on.
    pub fn version(&self, key: &Key) -> String {
        self.entry(key).map_or(1, |entry| entry.version).to_string()
    }

    /// The records in a namespace, or in all if it is empty.
    pub fn records<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a Arc<T>> {
        self.within(namespace, None).map(|(_, record)| record)
    }

    /// The same with their keys, from after `after`.
    pub fn range<'a>(
        &'a self,
        namespace: &'a str,
        after: Option<&Key>,
    ) -> impl Iterator<Item = (Key, &'a Arc<T>)> + use<'a, T, O> {
        self.within(namespace, after).map(|(path, record)| (Key::at(path), record))
    }

    pub fn children<'a>(&'a self, parent: &Key) -> impl Iterator<Item = (&'a str, &'a Arc<T>)> + use<'a, T, O> {
        let paths = self.index.get(&*parent.path()).into_iter().flatten();
        paths.filter_map(|path| Some((split(path).1, self.entries.get(path)?.record.as_ref()?)))
    }

    /// Like [`Sighting::of`], with [`Record::digest_beside`].
    pub fn sight(&self, object: &O) -> Sighting<T> {
        let own = identify(object).0.path();
        let before = self.entries.range::<str, _>((Bound::Unbounded, Bound::Excluded(&*own))).next_back();
        let after = self.entries.range::<str, _>((Bound::Excluded(&*own), Bound::Unbounded)).next();
        let listed = self.listing.iter().flat_map(|listed| listed.last()).map(|sighting| &sighting.entry);
        let entries = listed.chain(before.into_iter().chain(after).map(|(_, entry)| entry));
        let neighbours: Vec<&T> = entries.filter_map(|entry| entry.record.as_deref()).collect();
        Sighting::new(object, T::digest_beside(object, &neighbours))
    }

    /// Takes in a watch event.
    pub fn apply(&mut self, event: &Event<O>) -> Vec<Change<T>> {
        match event {
            Event::Init => self.listing = Some(Vec::new()),
            Event::InitApply(object) => {
                let sighting = Some(self.sight(object)).filter(|sighting| sighting.entry.record.is_some());
                self.listing.get_or_insert_default().extend(sighting);
            }
            Event::InitDone(versions) => return self.finish_listing(versions),
            Event::Apply(object) => {
                let (key, version) = self.note_delivery(object);
                // The reply to a write of ours has usually told the same already.
                let is_known = self.entry(&key).is_some_and(|entry| entry.version >= version);
                return if is_known { Vec::new() } else { self.store(self.sight(object)).into_iter().collect() };
            }
            Event::Delete(object) => {
                let (key, version) = self.note_delivery(object);
                let is_latest = self.entry(&key).is_some_and(|entry| entry.version <= version);
                return is_latest.then(|| self.replace(key.path().into(), None)).flatten().into_iter().collect();
            }
        }
        Vec::new()
    }

    /// Takes in what the API server returned for a write or a read.
    pub fn learn(&mut self, sighting: Sighting<T>) -> Option<Change<T>> {
        let (path, version) = (&sighting.path, sighting.entry.version);
        // If the watch is past this version, it has told the rest, perhaps the object's deletion too.
        let is_ahead = version > self.watched_in(split(path).0);
        // The same version reads differently after a Kubernetes upgrade that adds a default.
        let is_reread = self.entries.get(path).is_some_and(|entry| entry.version == version);
        (is_ahead || is_reread).then(|| self.store(sighting)).flatten()
    }

    /// Whether the watch has yet to deliver this version of an object.
    pub fn is_behind(&self, object: &O) -> bool {
        let (key, version) = identify(object);
        version > self.watched_in(&key.namespace)
    }

    /// Takes in that the object with this UID is gone.
    pub fn forget(&mut self, key: &Key, uid: &str) -> Option<Change<T>> {
        let entry = self.entry(key).filter(|entry| entry.uid == fingerprint(uid))?;
        self.replace(key.path().into(), Some(Entry { record: None, ..*entry }))
    }

    fn entry(&self, key: &Key) -> Option<&Entry<T>> {
        self.entries.get(&*key.path())
    }

    fn within<'a>(
        &'a self,
        namespace: &'a str,
        after: Option<&Key>,
    ) -> impl Iterator<Item = (&'a str, &'a Arc<T>)> + use<'a, T, O> {
        let start = path(namespace, "").max(after.map(Key::path).unwrap_or_default());
        let entries = self.entries.range::<str, _>((Bound::Excluded(&*start), Bound::Unbounded));
        let within = entries.take_while(move |(path, _)| namespace.is_empty() || split(path).0 == namespace);
        within.filter_map(|(path, entry)| Some((&**path, entry.record.as_ref()?)))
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
        let paths: HashSet<&Arc<str>> = listed.iter().map(|sighting| &sighting.path).collect();
        // The list says nothing of an object that we wrote after it was taken.
        let is_gone = |(path, entry): &(&Arc<str>, &Entry<T>)| {
            let listed_at = versions.get("").or(versions.get(split(path).0));
            !paths.contains(path) && listed_at.is_some_and(|version| entry.version <= *version)
        };
        let gone: Vec<Arc<str>> = self.entries.iter().filter(is_gone).map(|(path, _)| path.clone()).collect();
        let mut changes: Vec<Change<T>> = gone.into_iter().filter_map(|path| self.replace(path, None)).collect();
        changes.extend(listed.into_iter().filter_map(|sighting| self.store(sighting)));
        changes
    }

    fn store(&mut self, Sighting { path, entry }: Sighting<T>) -> Option<Change<T>> {
        let is_news =
            |known: &Entry<T>| entry.version >= known.version && (known.record.is_some() || known.uid != entry.uid);
        if !self.entries.get(&path).is_none_or(is_news) {
            return None;
        }
        self.replace(path, Some(entry).filter(|entry| entry.record.is_some()))
    }

    fn replace(&mut self, path: Arc<str>, entry: Option<Entry<T>>) -> Option<Change<T>> {
        // The index shares the entry's own copy.
        let path = self.entries.get_key_value(&path).map_or(&path, |(known, _)| known).clone();
        let after = entry.as_ref().and_then(|entry| entry.record.clone());
        let before = match entry {
            Some(entry) => self.entries.insert(path.clone(), entry),
            None => self.entries.remove(&path),
        };
        let before = before.and_then(|entry| entry.record);
        if before == after {
            return None;
        }
        let [old, new] = [&before, &after].map(|record| record.as_ref().map(|it| it.parents()).unwrap_or_default());
        if old != new {
            old.iter().for_each(|parent| self.unlink(parent, &path));
            new.iter().for_each(|parent| self.link(parent, &path));
        }
        Some(Change { key: Key::at(&path), before, after })
    }

    fn link(&mut self, parent: &str, child: &Arc<str>) {
        let children = self.index.entry(path(split(child).0, parent).into()).or_insert_with(|| Vec::with_capacity(1));
        if let Err(place) = children.binary_search(child) {
            children.insert(place, child.clone());
        }
    }

    fn unlink(&mut self, parent: &str, child: &Arc<str>) {
        let parent = path(split(child).0, parent);
        let Some(children) = self.index.get_mut(&*parent) else { return };
        if let Ok(place) = children.binary_search(child) {
            children.remove(place);
        }
        if children.is_empty() {
            self.index.remove(&*parent);
        }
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

        fn parents(&self) -> Vec<String> {
            self.0.split(' ').map(str::to_owned).collect()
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
    fn a_namespace_and_a_parent_have_only_their_own() {
        let mut mirror = Mirror::<Note>::default();
        let mut put = |namespace: &str, name: &str, version: u64, parents: &str| {
            let mut note = object(name, version, parents);
            (note.metadata.namespace, note.metadata.name) = (Some(namespace.to_owned()), Some(name.to_owned()));
            mirror.apply(&Event::Apply(note));
        };
        put("shop", "web-2", 1, "web web all");
        put("shop", "web-1", 2, "web all");
        put("shop-eu", "web-3", 3, "web");
        put("sho", "web-4", 4, "web");
        put("shop", "web-1", 5, "all");
        let children = |parent| Vec::from_iter(mirror.children(&Key::new("shop", parent)).map(|(name, _)| name));
        assert_eq!([children("web"), children("all"), children("we")], [&["web-2"][..], &["web-1", "web-2"], &[]]);
        let names = |namespace, after| Vec::from_iter(mirror.range(namespace, after).map(|(key, _)| key.name));
        assert_eq!(names("shop", None), ["web-1", "web-2"]);
        assert_eq!(names("", Some(&Key::new("shop", "web-1"))), ["web-2", "web-3"]);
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
