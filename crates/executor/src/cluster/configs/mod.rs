//! The ConfigMaps and Secrets that workloads with plans use. Nothing is kept of any other, and of these only a digest.

mod digests;
mod feed;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use kube::{ResourceExt, api::DynamicObject};
use serde_json::Value;
use tranche_core::workload::{Config, ConfigKind, ConfigRef, Content, WorkloadRef, copies_in};
use tranche_resources::names::{COPY_FOR_ANNOTATION, COPY_LABEL};
use tranche_runtime::{Key, Mirror, Outages, Queue, Record, WorkloadKey};

pub(crate) use self::digests::of_config_map;

/// An object, by namespace.
type ObjectKey = (String, ConfigRef);

/// What a workload's own template tells. What it needs is left out unless the workload is one of ours.
pub(super) fn of_template(template: &Value, is_ours: bool) -> Option<Box<Config>> {
    let unplanned = || Config { template_copies: copies_in(template), ..Config::default() };
    if is_ours { Config::of(template) } else { unplanned() }.boxed()
}

#[derive(PartialEq)]
pub(crate) struct CopyRecord {
    workload: WorkloadRef,
    pub(crate) uid: String,
}

fn parent(workload: &WorkloadRef) -> String {
    format!("{}/{}", workload.kind, workload.name)
}

impl Record for CopyRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let (kind, name) =
            (object.labels().get(COPY_LABEL)?.parse().ok()?, object.annotations().get(COPY_FOR_ANNOTATION)?);
        Some(Self { workload: WorkloadRef { kind, name: name.clone() }, uid: object.uid()? })
    }

    fn parents(&self) -> Vec<String> {
        vec![parent(&self.workload)]
    }
}

#[derive(Default)]
struct Followed {
    /// In order.
    users: Vec<WorkloadRef>,
    content: Content,
    /// The `resourceVersion` that was read, or 0 if it did not exist.
    version: u64,
    /// Whether the list in progress has shown that version.
    is_listed: bool,
}

/// The objects that are followed for one workload.
#[derive(Default)]
struct Wants {
    /// Without Secrets, unless they are watched.
    of_template: Box<[ConfigRef]>,
    /// The scheduler asks again after a restart.
    asked: BTreeSet<ConfigRef>,
}

impl Wants {
    fn all(&self) -> BTreeSet<ConfigRef> {
        self.of_template.iter().chain(&self.asked).cloned().collect()
    }
}

#[derive(Default)]
pub(crate) struct Configs {
    wants: HashMap<WorkloadKey, Wants>,
    objects: BTreeMap<ObjectKey, Followed>,
    pub(crate) copies: Mirror<CopyRecord>,
    /// Of each kind's watch.
    outages: [Outages; 2],
    watches_secrets: bool,
    to_read: Arc<Queue<ObjectKey>>,
}

impl Configs {
    pub(super) fn new(watches_secrets: bool) -> Self {
        Self { watches_secrets, ..Self::default() }
    }

    /// Takes in what a workload's template needs. A workload that is gone is not ours.
    pub(super) fn note_template(&mut self, workload: WorkloadKey, config: Option<&Config>, is_ours: bool) {
        let needs = config.into_iter().flat_map(|config| config.needs.keys());
        let followed = needs.filter(|object| self.is_watched(object.kind)).cloned().collect();
        self.change_wants(workload, |wants| {
            wants.of_template = followed;
            wants.asked.retain(|_| is_ours);
        });
    }

    fn change_wants(&mut self, key: WorkloadKey, edit: impl FnOnce(&mut Wants)) {
        let mut wants = self.wants.remove(&key).unwrap_or_default();
        let before = wants.all();
        edit(&mut wants);
        let ((namespace, workload), after) = (&key, wants.all());
        for object in before.symmetric_difference(&after) {
            let place = (namespace.clone(), object.clone());
            let followed = self.objects.entry(place.clone()).or_default();
            match followed.users.binary_search(workload) {
                Ok(index) => drop(followed.users.remove(index)),
                Err(index) => {
                    followed.users.reserve_exact(1);
                    followed.users.insert(index, workload.clone());
                }
            }
            if followed.users.is_empty() {
                self.objects.remove(&place);
            } else if after.contains(object) {
                self.to_read.push(place);
            }
        }
        self.wants.extend((!after.is_empty()).then_some((key, wants)));
    }

    fn is_watched(&self, kind: ConfigKind) -> bool {
        kind == ConfigKind::ConfigMap || self.watches_secrets
    }

    fn content(&self, place @ (namespace, object): &ObjectKey) -> Content {
        let outages = &self.outages[object.kind as usize];
        match outages.cause(namespace) {
            _ if !self.is_watched(object.kind) => Content::Unwatched,
            Some(cause) => Content::Unreadable(cause.to_owned()),
            // Until the first list is in, neither copies nor changes would be seen.
            None if !outages.are_known() => Content::Unread,
            None => self.objects.get(place).map(|followed| followed.content.clone()).unwrap_or_default(),
        }
    }

    pub(crate) fn copies_of(&self, namespace: &str, workload: &WorkloadRef) -> BTreeSet<String> {
        self.copies.children(&Key::new(namespace, &parent(workload))).map(|(name, _)| name.to_owned()).collect()
    }

    /// Adds the objects and the copies to what a workload and its pods tell.
    pub(super) fn complete(&self, namespace: &str, workload: &WorkloadRef, config: Config) -> Option<Box<Config>> {
        let wants = self.wants.get(&(namespace.to_owned(), workload.clone()));
        let wanted = config.needs.keys().chain(wants.into_iter().flat_map(|wants| &wants.asked));
        let objects = wanted.map(|object| (object.clone(), self.content(&(namespace.to_owned(), object.clone()))));
        Config { objects: objects.collect(), copies: self.copies_of(namespace, workload), ..config }.boxed()
    }
}
