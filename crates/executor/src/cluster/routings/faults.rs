//! What is wrong with a plan's two Services, whatever version is released.

use serde_json::Value;
use tranche_core::{traffic::Steering, workload::HASH_LABEL};
use tranche_runtime::Key;

use super::{Routings, ServiceRecord};
use crate::cluster::Cache;

fn unsteerable(record: &ServiceRecord, steering: &Steering) -> Option<String> {
    let selector = record.selector();
    match &record.marks {
        Some(marks) if !marks.steering.is(steering) => Some(format!("is in use by plan {}", marks.steering.plan)),
        _ if selector.is_empty() => Some("has no selector, so it cannot be pinned to some of the pods".to_owned()),
        _ => selector.contains_key(HASH_LABEL).then(|| format!("selects by {HASH_LABEL} already; take that out")),
    }
}

impl Cache {
    pub(super) fn service_fault(&self, namespace: &str, steering: &Steering) -> Option<String> {
        let traffic = &steering.traffic;
        let [service, preview] =
            [&traffic.service, &traffic.preview].map(|name| self.routings.services.get(&Key::new(namespace, name)));
        let service = service?;
        let shared = || {
            let other = self.running_under(namespace, &service.selector()).find(|name| *name != steering.deployment)?;
            Some(format!("also selects the pods of Deployment {other}, which a pin would cut off"))
        };
        if let Some(cause) = unsteerable(service, steering).or_else(shared) {
            return Some(format!("Service {} {cause}", traffic.service));
        }
        let preview = preview?;
        let lacking = || {
            let (own, wanted) = (preview.port_fields("port"), service.port_fields("port"));
            let port = wanted
                .iter()
                .find(|port| !own.contains(port) && !traffic.routes.is_empty() && !traffic.keeps_preview)?;
            Some(format!("lacks port {port}, which Service {} has", traffic.service))
        };
        let foreign = (traffic.keeps_preview && preview.marks.is_none())
            .then(|| "exists, and is not Tranche's; to use it, name it in `traffic.previewService`".to_owned());
        let cause = foreign.or_else(|| unsteerable(preview, steering)).or_else(lacking)?;
        Some(format!("Service {} {cause}", traffic.preview))
    }
}

impl Routings {
    /// The names of the Services that select pods with these labels.
    pub(crate) fn selecting(&self, namespace: &str, labels: &Value) -> Vec<String> {
        let selects = |record: &ServiceRecord| {
            let selector = record.selector();
            !selector.is_empty() && selector.iter().all(|(key, value)| labels[key] == **value)
        };
        self.services.range(namespace, None).filter(|(_, record)| selects(record)).map(|(key, _)| key.name).collect()
    }

    pub(super) fn is_preview_stale(&self, namespace: &str, steering: &Steering) -> bool {
        let traffic = &steering.traffic;
        let [service, preview] =
            [&traffic.service, &traffic.preview].map(|name| self.services.get(&Key::new(namespace, name)));
        let Some(service) = service.filter(|it| traffic.keeps_preview && unsteerable(it, steering).is_none()) else {
            return false;
        };
        preview.is_none_or(|preview| {
            let is_up_to_date = preview.marks.as_ref().is_some_and(|marks| marks.steering == *steering)
                && (preview.selector(), preview.ports()) == (service.selector(), service.ports());
            preview.is_marked_for(steering) && !is_up_to_date
        })
    }
}
