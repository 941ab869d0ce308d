//! Publishes what changes in Services and routes, and reads them afresh when asked.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Service;
use kube::{
    Api,
    api::{ApiResource, DynamicObject},
};
use tranche_core::traffic::{RouteKind, RouteRef, Routing, Steering};
use tranche_runtime::{Change, Key, Mirror, Outcome, Packed, Sighting};

use super::{RouteRecord, RoutingKey, Routings, ServiceRecord, SliceRecord, key_of, watches::resource_of};
use crate::{
    cluster::{Cache, Cluster, Seen, Subject},
    error::Result,
};

impl Routings {
    /// The routings in a namespace, or in all if it is empty, of which `is_about` holds.
    pub(in crate::cluster) fn keys(&self, namespace: &str, is_about: impl Fn(&Steering) -> bool) -> Vec<RoutingKey> {
        let from = self.published.range((Key::new(namespace, ""), String::new())..);
        let within = from.take_while(|((plan, _), _)| namespace.is_empty() || plan.namespace == namespace);
        within.filter(|(_, (steering, _))| is_about(steering)).map(|(key, _)| key.clone()).collect()
    }

    fn keys_with_service(&self, namespace: &str, name: &str) -> Vec<RoutingKey> {
        self.keys(namespace, |Steering { traffic, .. }| traffic.service == name || traffic.preview == name)
    }
}

impl Cluster {
    pub(crate) fn services(&self, namespace: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.client(), namespace, &ApiResource::erase::<Service>(&()))
    }

    pub(crate) fn routes(&self, kind: RouteKind, namespace: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.client(), namespace, &resource_of(kind))
    }

    /// A routing as it was last published. The caller holds the cache, so that it is the cache's too.
    pub(crate) fn routing(&self, _: &Cache, key: &RoutingKey) -> Option<Routing> {
        match self.feed.get(&Subject::Routing(key.clone()))?.as_ref() {
            Seen::Routing(routing) => routing.get().try_into().ok(),
            Seen::Pod(_) | Seen::Workload(..) => None,
        }
    }

    pub(crate) fn routing_keys(&self) -> Vec<RoutingKey> {
        self.cache().routings.keys("", |_| true)
    }

    /// Publishes `steering`'s objects from now on.
    pub(crate) async fn follow_routing(&self, namespace: &str, steering: &Steering) -> Result<()> {
        self.read_routing(namespace, steering).await?;
        let (mut cache, key) = (self.cache(), key_of(namespace, steering));
        cache.routings.asked.insert(key.clone(), steering.clone());
        self.announce_routings(&mut cache, [key]);
        Ok(())
    }

    pub(crate) fn forget_routing(&self, key: RoutingKey) {
        let mut cache = self.cache();
        cache.routings.asked.remove(&key);
        self.announce_routings(&mut cache, [key]);
    }

    /// What they are like, for a plan that need not be stored.
    pub(crate) async fn examine_routing(&self, namespace: &str, steering: &Steering) -> Routing {
        let read = self.read_routing(namespace, steering).await;
        let routing = self.cache().observe_routing(namespace, steering);
        Routing { unreadable: read.err().map(|error| error.to_string()).or(routing.unreadable), ..routing }
    }

    /// Reads afresh those that lead to a Deployment.
    pub(in crate::cluster) async fn reread_routings(&self, deployment: &Key) -> Result<()> {
        let steerings: Vec<Steering> = {
            let routings = &self.cache().routings;
            let keys = routings.keys(&deployment.namespace, |steering| steering.deployment == deployment.name);
            keys.iter().filter_map(|key| routings.steering(key)).collect()
        };
        for steering in &steerings {
            self.read_routing(&deployment.namespace, steering).await?;
        }
        Ok(())
    }

    pub(in crate::cluster) async fn read_routing(
        &self,
        namespace: &str,
        Steering { traffic, .. }: &Steering,
    ) -> Result<()> {
        for key in [&traffic.service, &traffic.preview].map(|name| Key::new(namespace, name)) {
            let known = self.cache().routings.services.get(&key).map(|record| record.uid.clone());
            match self.services(namespace).get_opt(&key.name).await? {
                Some(service) => self.learn_service(&service),
                None => known.into_iter().for_each(|uid| self.forget_service(&key, &uid)),
            }
        }
        for RouteRef { kind, name } in &traffic.routes {
            self.route_watches.until_known(*kind).await;
            let key = Key::new(namespace, name);
            let known = self.cache().routings.routes(*kind).get(&key).map(|record| record.uid.clone());
            match self.routes(*kind, namespace).get_opt(name).await? {
                Some(route) => self.learn_route(*kind, &route),
                None => {
                    self.update_routes(*kind, |mirror| Vec::from_iter(known.and_then(|uid| mirror.forget(&key, &uid))))
                }
            }
        }
        Ok(())
    }

    /// Takes in what the API server returned for a write or a read.
    pub(crate) fn learn_service(&self, service: &DynamicObject) {
        self.update_services(|mirror| Vec::from_iter(mirror.learn(Sighting::of(service))));
    }

    pub(crate) fn learn_route(&self, kind: RouteKind, route: &DynamicObject) {
        self.update_routes(kind, |mirror| Vec::from_iter(mirror.learn(Sighting::of(route))));
    }

    pub(crate) fn forget_service(&self, key: &Key, uid: &str) {
        self.update_services(|mirror| Vec::from_iter(mirror.forget(key, uid)));
    }

    pub(super) fn update_services(&self, edit: impl FnOnce(&mut Mirror<ServiceRecord>) -> Vec<Change<ServiceRecord>>) {
        let mut cache = self.cache();
        let mut affected = BTreeSet::new();
        for change in edit(&mut cache.routings.services) {
            let (Key { namespace, name }, marks) = (&change.key, change.records().flat_map(|record| &record.marks));
            affected.extend(marks.map(|marks| key_of(namespace, &marks.steering)));
            affected.extend(cache.routings.keys_with_service(namespace, name));
        }
        // A routing that is known only by its marks must not be lost with them, since routers may still be behind.
        for key in &affected {
            let routings = &mut cache.routings;
            if let (None, Some((steering, _))) = (routings.steering(key), routings.published.get(key)) {
                routings.asked.insert(key.clone(), steering.clone());
            }
        }
        self.announce_routings(&mut cache, affected);
    }

    pub(super) fn update_slices(&self, edit: impl FnOnce(&mut Mirror<SliceRecord>) -> Vec<Change<SliceRecord>>) {
        let mut cache = self.cache();
        let changes = edit(&mut cache.routings.slices);
        let services =
            changes.iter().flat_map(|change| change.records().map(|it| (&change.key.namespace, &it.service)));
        let affected: BTreeSet<RoutingKey> =
            services.flat_map(|(namespace, name)| cache.routings.keys_with_service(namespace, name)).collect();
        self.announce_routings(&mut cache, affected);
    }

    pub(super) fn update_routes(
        &self,
        kind: RouteKind,
        edit: impl FnOnce(&mut Mirror<RouteRecord>) -> Vec<Change<RouteRecord>>,
    ) {
        let mut cache = self.cache();
        let changes = edit(&mut cache.routings.routes[kind as usize].mirror);
        let with_route = |Change { key, .. }: &Change<RouteRecord>| {
            let route = RouteRef { kind, name: key.name.clone() };
            cache.routings.keys(&key.namespace, |steering| steering.traffic.routes.contains(&route))
        };
        let affected: BTreeSet<RoutingKey> = changes.iter().flat_map(with_route).collect();
        self.announce_routings(&mut cache, affected);
    }

    pub(crate) fn announce_routings(&self, cache: &mut Cache, keys: impl IntoIterator<Item = RoutingKey>) {
        for key in keys {
            let mut settling = cache.routings.published.remove(&key).map(|(_, settling)| settling).unwrap_or_default();
            let routing = cache.routings.steering(&key).map(|steering| {
                steering.traffic.routes.iter().for_each(|route| self.route_watches.want(route.kind));
                let (mut routing, now) = (cache.observe_routing(&key.0.namespace, &steering), Timestamp::now());
                let settle = steering.traffic.settle.get();
                let settle = cache.routings.longest_settle.map_or(settle, |longest| longest.min(settle));
                if let Some(due) = settling.update(&mut routing, settle, now) {
                    self.settling.push_after(key.clone(), now.duration_until(due).unsigned_abs());
                }
                cache.routings.published.insert(key.clone(), (steering, settling));
                Seen::Routing(Packed::new(&routing.into()))
            });
            self.feed.set(&Subject::Routing(key), routing);
        }
    }

    pub(in crate::cluster) async fn follow_settling(self: Arc<Self>) {
        let look_again = |key: RoutingKey| {
            self.announce_routings(&mut self.cache(), [key]);
            async { Outcome::Done }
        };
        self.settling.run(1, look_again).await;
    }
}
