//! Keeps the cache of the cluster current, and publishes what changes in it.

mod cache;
mod check_feed;
mod check_pods;
mod configs;
mod hold;
mod marks;
mod overlaps;
mod pod;
mod pod_set_feed;
mod pod_sets;
mod records;
mod reread;
mod routings;
mod set_pod_feed;
mod set_pods;
mod sets;
mod subjects;
mod trouble;
mod unacknowledged;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use k8s_openapi::api::{
    apps::v1::{Deployment, ReplicaSet},
    autoscaling::v2::HorizontalPodAutoscaler,
    policy::v1::PodDisruptionBudget,
};
use kube::{
    Api, Client,
    api::{ApiResource, DynamicObject, Patch},
};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio::sync::watch::{Receiver, Sender};
use tranche_core::workload::{Kind, Observation, WorkloadRef};
use tranche_resources::names::MANAGER;
use tranche_runtime::{
    Environment, Event, Feed, Key, Mirror, Outages, Projection, Queue, Sighting, Tasks, Whole, WorkloadKey, patch_as,
};

pub(crate) use self::{
    cache::{Cache, Watched},
    check_pods::CheckPodRecord,
    configs::{CopyRecord, of_config_map},
    marks::has_manager,
    pod::Pod,
    pod_sets::template_in,
    records::{AutoscalerRecord, DeploymentRecord, template_of},
    routings::{RoutingKey, key_of},
    sets::{Set, SetRecord, without_pod_name},
    subjects::{Seen, Subject},
    trouble::crashed,
    unacknowledged::Touched,
};
use crate::error::{Error, Result};

pub(crate) struct Cluster {
    environment: Environment,
    cache: Mutex<Cache>,
    health: Mutex<Health>,
    /// True once every resource has been listed, in each namespace that can be read.
    ready: Sender<bool>,
    pub(crate) feed: Feed<Subject, Seen>,
    unacknowledged: unacknowledged::Writes,
    rosters: set_pod_feed::Rosters,
    /// Deleted pods that are still in the feed.
    departed: Queue<Subject>,
    /// StatefulSets and DaemonSets, by namespace, that time alone will change.
    ageing: Queue<(String, WorkloadRef)>,
    route_watches: routings::RouteWatches,
    /// Routings in which something has yet to settle.
    settling: Queue<RoutingKey>,
}

#[derive(Clone, Default, PartialEq)]
struct Health {
    outages: Outages,
    /// Why it is not known which kinds of hold the cluster serves.
    discovery_error: Option<String>,
    hold: hold::HoldParts,
}

/// The API resource that a record digests.
pub(crate) trait HasResource {
    fn resource() -> ApiResource;
}

macro_rules! kinds {
    ($($record:ty: $kind:ty),*) => {$(
        impl HasResource for $record {
            fn resource() -> ApiResource {
                ApiResource::erase::<$kind>(&())
            }
        }
    )*};
}

kinds!(
    DeploymentRecord: Deployment,
    SetRecord: ReplicaSet,
    Pod: Pod,
    AutoscalerRecord: HorizontalPodAutoscaler,
    records::BudgetRecord: PodDisruptionBudget
);

impl Cluster {
    pub(crate) fn start(environment: Environment, watches_secrets: bool, tasks: &mut Tasks) -> Arc<Self> {
        // Numbered from the time, changes keep rising across a restart.
        let feed = Feed::new(Timestamp::now().as_microsecond().unsigned_abs());
        let cluster = Arc::new(Self {
            environment,
            cache: Cache::new(watches_secrets).into(),
            health: Mutex::default(),
            ready: Sender::new(false),
            feed,
            departed: Queue::default(),
            ageing: Queue::default(),
            route_watches: routings::RouteWatches::default(),
            settling: Queue::default(),
            unacknowledged: unacknowledged::Writes::default(),
            rosters: set_pod_feed::Rosters::default(),
        });
        tasks.spawn("deployment watch", cluster.clone().follow_deployments());
        tasks.spawn("replica set watch", cluster.clone().follow::<SetRecord>());
        tasks.spawn("pod watch", cluster.clone().follow_pods());
        tasks.spawn("stateful set watch", cluster.clone().follow_pod_sets(Kind::StatefulSet));
        tasks.spawn("daemon set watch", cluster.clone().follow_pod_sets(Kind::DaemonSet));
        tasks.spawn("revision watch", cluster.clone().follow_revisions());
        tasks.spawn("autoscaler watch", cluster.clone().follow::<AutoscalerRecord>());
        tasks.spawn("disruption budget watch", cluster.clone().follow::<records::BudgetRecord>());
        tasks.spawn("ageing pods", cluster.clone().follow_clock());
        tasks.spawn("departed pods", cluster.clone().forget_departed());
        tasks.spawn("hold policy watch", cluster.clone().follow_hold());
        cluster.follow_traffic(tasks);
        cluster
    }

    pub(crate) fn api<T: HasResource>(&self, namespace: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.environment.client.clone(), namespace, &T::resource())
    }

    pub(crate) fn pods(&self, namespace: &str) -> Api<Pod> {
        Api::namespaced(self.client(), namespace)
    }

    pub(crate) fn client(&self) -> Client {
        self.environment.client.clone()
    }

    pub(crate) fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock()
    }

    pub(crate) fn observation(&self, namespace: &str, workload: &WorkloadRef) -> Option<Observation> {
        self.cache().observe_workload(namespace, workload)
    }

    pub(crate) fn readiness(&self) -> Receiver<bool> {
        self.ready.subscribe()
    }

    /// Why each namespace that cannot be read cannot. An empty name stands for all.
    pub(crate) fn read_errors(&self) -> BTreeMap<String, String> {
        let health = self.health.lock();
        let mut errors = health.outages.causes();
        errors.extend(health.discovery_error.clone().map(|cause| (String::new(), cause)));
        errors
    }

    pub(crate) fn is_hold_installed(&self) -> bool {
        self.health.lock().hold.is_installed()
    }

    /// Whether there is a snapshot to give, or else a reason why not.
    pub(crate) fn has_news(&self) -> bool {
        *self.ready.borrow() || !self.read_errors().is_empty()
    }

    pub(crate) fn check_readable(&self, namespace: &str) -> Result<()> {
        let errors = self.read_errors();
        match errors.get("").or(errors.get(namespace)) {
            Some(error) => Err(Error::Unreadable(error.clone())),
            None if *self.ready.borrow() => Ok(()),
            None => Err(Error::StillListing),
        }
    }

    /// Takes in what the API server returned for a write or a read.
    pub(crate) fn learn<T: Watched>(&self, object: &DynamicObject) {
        let sighting = Sighting::of(object);
        self.update::<T>(|mirror| mirror.learn(sighting).into_iter().collect());
    }

    /// Sends a merge patch, and takes the reply into the cache.
    pub(crate) async fn patch<T: Watched + HasResource>(&self, key: &Key, body: Value) -> Result<()> {
        let params = patch_as(MANAGER);
        self.learn::<T>(&self.api::<T>(&key.namespace).patch(&key.name, &params, &Patch::Merge(body)).await?);
        Ok(())
    }

    pub(crate) fn forget<T: Watched>(&self, key: &Key, uid: &str) {
        self.update::<T>(|mirror| mirror.forget(key, uid).into_iter().collect());
    }

    fn update<T: Watched>(&self, edit: impl FnOnce(&mut Mirror<T>) -> Vec<tranche_runtime::Change<T>>) {
        let mut cache = self.cache.lock();
        let changes = edit(T::mirror(&mut cache));
        let affected = cache.absorb(&changes);
        self.announce(&cache, affected);
        let namespaces =
            BTreeSet::from_iter(changes.iter().filter(|it| T::bears_on_services(it)).map(|it| &it.key.namespace));
        let routings: Vec<RoutingKey> =
            namespaces.into_iter().flat_map(|it| cache.routings.keys(it, |_| true)).collect();
        self.announce_routings(&mut cache, routings);
    }

    fn announce(&self, cache: &Cache, deployments: BTreeSet<Key>) {
        let workload = |key: Key| (key.namespace, WorkloadRef::deployment(&key.name));
        self.announce_workloads(cache, deployments.into_iter().map(workload).collect());
    }

    fn announce_workloads(&self, cache: &Cache, workloads: BTreeSet<WorkloadKey>) {
        for (namespace, workload) in workloads {
            let seen = cache.observe_workload(&namespace, &workload);
            subjects::announce(&self.feed, (namespace, workload), seen);
        }
    }

    fn update_health(&self, edit: impl FnOnce(&mut Health)) {
        let is_listed = self.are_routings_known() && self.cache.lock().is_synced();
        let mut health = self.health.lock();
        let before = health.clone();
        edit(&mut health);
        if is_listed && health.outages.are_known() && health.hold.are_known() {
            self.ready.send_if_modified(|ready| !std::mem::replace(ready, true));
        }
        if *health != before {
            drop(health);
            self.feed.touch();
        }
    }

    async fn follow<T: Watched + HasResource>(self: Arc<Self>) {
        self.follow_resource::<Whole>(T::resource(), |_, event| self.update::<T>(|mirror| mirror.apply(event))).await;
    }

    async fn follow_deployments(self: Arc<Self>) {
        self.follow_resource::<Whole>(DeploymentRecord::resource(), |_, event| {
            self.cache().note_deletion(event);
            self.update::<DeploymentRecord>(|mirror| mirror.apply(event));
        })
        .await;
    }

    /// One watch feeds the three kinds of pod that are kept.
    async fn follow_pods(self: Arc<Self>) {
        self.follow_resource::<Pod>(Pod::resource(), |scope, event| {
            self.on_pod_event(event);
            self.update_members(|mirror| mirror.apply(event));
            self.count_set_pods(&mut self.cache(), scope, event);
        })
        .await;
    }

    async fn follow_resource<P: Projection>(&self, resource: ApiResource, apply: impl Fn(&str, &Event<P::Object>)) {
        self.health.lock().outages.expect(&self.environment, &resource.plural);
        let handle = |scope: &str, event: Result<Event<P::Object>, String>| {
            event.iter().for_each(|event| apply(scope, event));
            if matches!(event, Ok(Event::InitDone(_)) | Err(_)) {
                self.update_health(|health| _ = health.outages.note(scope, &resource.plural, &event));
            }
        };
        self.environment.watch_scopes::<P>(&resource, handle).await;
    }
}
