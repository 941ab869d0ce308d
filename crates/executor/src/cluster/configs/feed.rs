//! Keeps those digests current. The watches bring only metadata, and an object that is followed is then read by itself.

use std::{collections::BTreeSet, sync::Arc};

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::{
    Api, ResourceExt,
    api::{ApiResource, DynamicObject},
};
use tokio::sync::OnceCell;
use tranche_core::{
    fields::check_object_name,
    workload::{ConfigKind, ConfigRef, Content, WorkloadRef},
};
use tranche_resources::names::RELEASE_ANNOTATION;
use tranche_runtime::{Change, Event, Mirror, OnlyMetadata, Outcome, Tasks, WorkloadKey};

use super::{Configs, CopyRecord, ObjectKey, digests::DigestKey, of_config_map};
use crate::{cluster::Cluster, error::Result};

const READS_AT_ONCE: usize = 8;

fn resource_of(kind: ConfigKind) -> ApiResource {
    match kind {
        ConfigKind::ConfigMap => ApiResource::erase::<ConfigMap>(&()),
        ConfigKind::Secret => ApiResource::erase::<Secret>(&()),
    }
}

fn version_of(object: &DynamicObject) -> u64 {
    object.resource_version().and_then(|version| version.parse().ok()).unwrap_or_default()
}

impl Configs {
    /// Queues whatever an event shows to be out of date.
    fn note_event(&mut self, kind: ConfigKind, scope: &str, event: &Event) {
        let is_covered =
            |(namespace, object): &ObjectKey| object.kind == kind && (scope.is_empty() || namespace == scope);
        match event {
            Event::Init => {
                self.objects.iter_mut().filter(|(at, _)| is_covered(at)).for_each(|(_, it)| it.is_listed = false)
            }
            Event::InitDone(_) => {
                let unlisted = self.objects.iter().filter(|(place, it)| is_covered(place) && !it.is_listed);
                unlisted.for_each(|(place, _)| self.to_read.push(place.clone()));
            }
            Event::InitApply(object) | Event::Apply(object) | Event::Delete(object) => {
                let place = (object.namespace().unwrap_or_default(), ConfigRef { kind, name: object.name_any() });
                let Some(followed) = self.objects.get_mut(&place) else { return };
                followed.is_listed = followed.version == version_of(object) && !matches!(event, Event::Delete(_));
                if !followed.is_listed {
                    self.to_read.push(place);
                }
            }
        }
    }

    fn users(&self, is_meant: impl Fn(&ObjectKey) -> bool) -> BTreeSet<WorkloadKey> {
        let meant = self.objects.iter().filter(|(place, _)| is_meant(place));
        meant.flat_map(|((namespace, _), it)| it.users.iter().map(|user| (namespace.clone(), user.clone()))).collect()
    }
}

impl Cluster {
    /// `key_namespace` holds the key of the Secrets' digests.
    pub(crate) fn follow_config(self: &Arc<Self>, key_namespace: &str, tasks: &mut Tasks) {
        let secrets = self.cache().configs.watches_secrets.then_some(ConfigKind::Secret);
        for kind in secrets.into_iter().chain([ConfigKind::ConfigMap]) {
            self.cache().configs.outages[kind as usize].expect(&self.environment, &resource_of(kind).plural);
            tasks.spawn("configuration watch", self.clone().watch_config(kind));
        }
        let (cluster, keys) = (self.clone(), secrets.map(|_| Api::namespaced(self.client(), key_namespace)));
        tasks.spawn("configuration reads", async move {
            let (queue, key) = (cluster.cache().configs.to_read.clone(), OnceCell::new());
            queue.run(READS_AT_ONCE, |place| cluster.refresh(place, keys.as_ref(), &key)).await;
        });
    }

    pub(crate) fn config_objects(&self, kind: ConfigKind, namespace: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.client(), namespace, &resource_of(kind))
    }

    /// Its failure stops only the plans that have `config`.
    async fn watch_config(self: Arc<Self>, kind: ConfigKind) {
        let resource = resource_of(kind);
        let handle = |scope: &str, event: Result<Event, String>| {
            if let Ok(event) = &event {
                self.cache().configs.note_event(kind, scope, event);
                if kind == ConfigKind::ConfigMap {
                    self.update_copies(|copies| copies.apply(event));
                }
            }
            let cache = &mut *self.cache();
            if cache.configs.outages[kind as usize].note(scope, &resource.plural, &event) {
                self.announce_workloads(cache, cache.configs.users(|(_, object)| object.kind == kind));
            }
        };
        self.environment.watch_scopes::<OnlyMetadata>(&resource, handle).await;
    }

    pub(crate) fn update_copies(&self, edit: impl FnOnce(&mut Mirror<CopyRecord>) -> Vec<Change<CopyRecord>>) {
        let cache = &mut *self.cache();
        let changes = edit(&mut cache.configs.copies);
        let of_change = |change: &Change<CopyRecord>| {
            Vec::from_iter(change.records().map(|copy| (change.key.namespace.clone(), copy.workload.clone())))
        };
        self.announce_workloads(cache, changes.iter().flat_map(of_change).collect());
    }

    pub(crate) fn ask_about(&self, namespace: &str, workload: &WorkloadRef, objects: BTreeSet<ConfigRef>) {
        let (cache, key) = (&mut *self.cache(), (namespace.to_owned(), workload.clone()));
        cache.configs.change_wants(key.clone(), |wants| wants.asked = objects);
        self.announce_workloads(cache, [key].into());
    }

    async fn refresh(&self, place: ObjectKey, keys: Option<&Api<Secret>>, key: &OnceCell<DigestKey>) -> Outcome {
        let (namespace, ConfigRef { kind, name }) = &place;
        let keys = keys.filter(|_| *kind == ConfigKind::Secret);
        let known = self.cache().configs.objects.get(&place).map(|followed| followed.version);
        let Some(known) = known.filter(|_| *kind == ConfigKind::ConfigMap || keys.is_some()) else {
            return Outcome::Done;
        };
        let read = async {
            // A template can name anything, and the name goes into a URL.
            let found = match check_object_name("name", name) {
                Ok(()) => self.config_objects(*kind, namespace).get_opt(name).await?,
                Err(_) => None,
            };
            let Some(object) = found else { return Ok(None) };
            let digest = match keys {
                Some(api) => key.get_or_try_init(|| DigestKey::fetch(api)).await?.of_secret(&object),
                None => of_config_map(&object),
            };
            Result::<_>::Ok(Some((object, digest)))
        };
        match read.await {
            Ok(Some((object, digest))) => self.learn_config(&place, &object, digest),
            Ok(None) => self.store_content(&place, known, 0, Content::Missing),
            Err(error) => {
                self.store_content(&place, known, 0, Content::Unreadable(format!("{}: {error}", place.1)));
                return Outcome::Failed;
            }
        }
        Outcome::Done
    }

    /// Takes in what the API server returned for a write or a read.
    pub(crate) fn learn_config(&self, place: &ObjectKey, object: &DynamicObject, digest: String) {
        let (version, release_token) = (version_of(object), object.annotations().get(RELEASE_ANNOTATION).cloned());
        self.store_content(place, version, version, Content::Present { digest, release_token });
    }

    /// Does nothing if a version later than `as_of` has been read meanwhile.
    fn store_content(&self, place: &ObjectKey, as_of: u64, version: u64, content: Content) {
        let cache = &mut *self.cache();
        let Some(followed) = cache.configs.objects.get_mut(place).filter(|it| it.version <= as_of) else { return };
        followed.version = version;
        if std::mem::replace(&mut followed.content, content) != followed.content {
            let users = followed.users.iter().map(|user| (place.0.clone(), user.clone())).collect();
            self.announce_workloads(cache, users);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tranche_core::workload::Config;

    use super::*;

    #[test]
    fn only_what_a_planned_workload_uses_is_kept() {
        let (mut configs, web) = (Configs::default(), ("shop".to_owned(), WorkloadRef::deployment("web")));
        let template = json!({"spec": {"volumes": [{"configMap": {"name": "map-7"}}]}});
        configs.note_template(web.clone(), Some(&Config::of(&template)), true);
        for number in 1..1000 {
            let metadata = json!({"namespace": "shop", "name": format!("map-{number}"), "uid": "u", "resourceVersion": number.to_string()});
            let event = Event::Apply(serde_json::from_value(json!({"metadata": metadata})).unwrap());
            configs.note_event(ConfigKind::ConfigMap, "", &event);
            configs.copies.apply(&event);
        }
        let kept = |configs: &Configs| (configs.objects.len(), configs.wants.len(), configs.copies.records("").count());
        assert_eq!(kept(&configs), (1, 1, 0));

        configs.change_wants(web.clone(), |wants| wants.asked = [ConfigRef::config_map("earlier")].into());
        assert_eq!(kept(&configs), (2, 1, 0));
        configs.note_template(web, None, false);
        assert_eq!(kept(&configs), (0, 0, 0));
    }
}
