//! Joins the digests of Services, their endpoints and routes, for each plan that steers some.

mod faults;
mod feed;
mod routes;
mod services;
mod watches;

use std::{collections::BTreeMap, time::Duration};

use tranche_core::traffic::{Route, RouteKind, RouteRef, Routing, Service, Settling, Steering, Uptake};
use tranche_runtime::{Key, Mirror, Outages};

pub(super) use self::watches::RouteWatches;
use self::{
    routes::RouteRecord,
    services::{ServiceRecord, SliceRecord},
};
use super::Cache;

/// A plan, and the name of a Service that it steers.
pub(crate) type RoutingKey = (Key, String);

pub(crate) fn key_of(namespace: &str, steering: &Steering) -> RoutingKey {
    (Key::new(namespace, &steering.plan), steering.traffic.service.clone())
}

#[derive(Default)]
pub(crate) struct Routings {
    pub(crate) services: Mirror<ServiceRecord>,
    slices: Mirror<SliceRecord>,
    /// Of the two watches above. They stop only the plans that have `traffic`.
    outages: Outages,
    routes: [Routes; 2],
    /// The settings that the scheduler has asked about. It asks again after a restart.
    asked: BTreeMap<RoutingKey, Steering>,
    /// Every routing in the feed.
    published: BTreeMap<RoutingKey, (Steering, Settling)>,
    /// Cuts each plan's `settle` short, for an uninstall that has little time.
    pub(crate) longest_settle: Option<Duration>,
}

/// Those of one kind.
#[derive(Default)]
struct Routes {
    mirror: Mirror<RouteRecord>,
    outages: Outages,
    /// The cluster does not serve the kind.
    is_absent: bool,
}

impl Routings {
    pub(crate) fn routes(&self, kind: RouteKind) -> &Mirror<RouteRecord> {
        &self.routes[kind as usize].mirror
    }

    fn outages_of(&mut self, kind: Option<RouteKind>) -> &mut Outages {
        kind.map_or(&mut self.outages, |kind| &mut self.routes[kind as usize].outages)
    }

    /// The settings that a routing goes by. Marks come off under those that they were made with.
    fn steering(&self, key: &RoutingKey) -> Option<Steering> {
        let (plan, service) = key;
        let marked =
            |record: &ServiceRecord| Some(record.marks.as_ref()?.steering.clone()).filter(|it| it.plan == plan.name);
        let service = plan.sibling(service);
        let on_service = self
            .services
            .get(&service)
            .and_then(|record| marked(record))
            .filter(|it| it.traffic.service == service.name);
        let on_preview = || self.services.children(&service).find_map(|(_, record)| marked(record));
        on_service.or_else(|| self.asked.get(key).cloned()).or_else(on_preview)
    }

    fn service(&self, key: &Key, steering: &Steering) -> Option<Service> {
        let record = self.services.get(key)?;
        let label = record.marks.as_ref().map(|marks| &marks.label);
        let slices: Vec<&SliceRecord> = self.slices.children(key).map(|(_, slice)| slice.as_ref()).collect();
        // The slices of a Service that has no mark are not watched.
        let is_seen = slices.iter().all(|slice| Some(&slice.label) == label) && slices.is_empty() == label.is_none();
        Some(Service {
            pin: record.pin().filter(|_| record.is_marked_for(steering)),
            selector: record.selector(),
            target_ports: record.port_fields("targetPort"),
            ready: slices.iter().filter(|slice| Some(&slice.label) == label).map(|slice| slice.ready).sum(),
            uptake: if is_seen || record.selector().is_empty() { Uptake::Seen } else { Uptake::Unseen },
        })
    }

    fn route(&self, namespace: &str, reference: &RouteRef, service: &str) -> Route {
        let routes = &self.routes[reference.kind as usize];
        if let Some(record) = routes.mirror.get(&Key::new(namespace, &reference.name)) {
            return record.observe(reference, service);
        }
        let obstacle = match routes.is_absent {
            true => format!(
                "does not exist, since the cluster does not serve {}/v1 of that kind; install the Gateway API",
                RouteKind::GROUP
            ),
            false => "does not exist".to_owned(),
        };
        Route {
            reference: reference.clone(),
            shift: None,
            rules: String::new(),
            other_shifts: BTreeMap::new(),
            obstacle: Some(obstacle),
            uptake: Uptake::Seen,
        }
    }

    fn unreadable(&self, namespace: &str, steering: &Steering) -> Option<String> {
        let of_kind = |route: &RouteRef| {
            let Routes { mirror, outages, is_absent } = &self.routes[route.kind as usize];
            let unlisted = (!mirror.is_synced() && !is_absent).then(|| format!("{route} has yet to be read"));
            outages.cause(namespace).map(str::to_owned).or(unlisted)
        };
        self.outages.cause(namespace).map(str::to_owned).or_else(|| steering.traffic.routes.iter().find_map(of_kind))
    }
}

impl Cache {
    /// What `steering`'s objects are like now. Nothing in it has settled.
    fn observe_routing(&self, namespace: &str, steering: &Steering) -> Routing {
        let (routings, traffic) = (&self.routings, &steering.traffic);
        let [service, preview] = [&traffic.service, &traffic.preview].map(|name| Key::new(namespace, name));
        let mut routes: Vec<Route> =
            traffic.routes.iter().map(|it| routings.route(namespace, it, &traffic.service)).collect();
        let rival = routings.services.get(&service).filter(|it| it.marks.is_some() && !it.is_marked_for(steering));
        // The shifts are then that plan's too.
        routes.iter_mut().filter(|_| rival.is_some()).for_each(|route| route.shift = None);
        Routing {
            namespace: namespace.to_owned(),
            steering: steering.clone(),
            unreadable: routings.unreadable(namespace, steering),
            service: routings.service(&service, steering),
            preview: routings.service(&preview, steering),
            routes,
            is_preview_stale: routings.is_preview_stale(namespace, steering),
            fault: self.service_fault(namespace, steering),
        }
    }
}
