//! What is kept of each Service, and of the EndpointSlices of those that Tranche has marked.

use std::collections::BTreeMap;

use kube::{ResourceExt, api::DynamicObject};
use serde::Deserialize;
use serde_json::Value;
use tranche_core::{
    json::items,
    traffic::{Pin, Steering},
    workload::HASH_LABEL,
};
use tranche_resources::names::{SERVE_LABEL, TRAFFIC_ANNOTATION};
use tranche_runtime::Record;

#[derive(PartialEq)]
pub(crate) struct ServiceRecord {
    pub(crate) uid: Box<str>,
    /// As JSON, which takes less memory than any parsed form.
    selector: Box<str>,
    ports: Box<str>,
    pub(crate) marks: Option<Box<Marks>>,
}

#[derive(PartialEq)]
pub(crate) struct Marks {
    pub(crate) steering: Steering,
    /// What it is asked to select.
    pub(super) label: String,
}

impl Record for ServiceRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let spec = &object.data["spec"];
        let marks = || {
            let steering = serde_json::from_str(object.annotations().get(TRAFFIC_ANNOTATION)?).ok()?;
            let marks = Marks { steering, label: object.labels().get(SERVE_LABEL)?.clone() };
            // A copy of a Service has the marks of the original.
            let traffic = &marks.steering.traffic;
            [&traffic.service, &traffic.preview].contains(&&object.name_any()).then(|| marks.into())
        };
        let mut ports = spec["ports"].clone();
        for port in ports.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            port.remove("nodePort");
        }
        Some(Self {
            uid: object.uid()?.into(),
            selector: spec["selector"].to_string().into(),
            ports: ports.to_string().into(),
            marks: marks(),
        })
    }

    fn parents(&self) -> Vec<String> {
        self.marks.iter().map(|marks| marks.steering.traffic.service.clone()).collect()
    }
}

impl ServiceRecord {
    fn whole_selector(&self) -> BTreeMap<String, String> {
        serde_json::from_str(&self.selector).unwrap_or_default()
    }

    /// As its manifest has it.
    pub(crate) fn selector(&self) -> BTreeMap<String, String> {
        let mut selector = self.whole_selector();
        selector.retain(|key, _| key != HASH_LABEL || self.marks.is_none());
        selector
    }

    /// Without their node ports.
    pub(crate) fn ports(&self) -> Value {
        serde_json::from_str(&self.ports).unwrap_or_default()
    }

    pub(crate) fn is_marked_for(&self, steering: &Steering) -> bool {
        self.marks.as_ref().is_some_and(|marks| marks.steering.is(steering))
    }

    /// It goes by the selector, since admission may not have acted on the label.
    pub(crate) fn pin(&self) -> Option<Pin> {
        self.marks.as_ref().map(|_| self.whole_selector().remove(HASH_LABEL).map_or(Pin::Open, Pin::To))
    }

    pub(super) fn port_fields(&self, field: &str) -> Vec<String> {
        let text = |port: &Value| port[field].as_str().map_or_else(|| port[field].to_string(), str::to_owned);
        items(&self.ports()).map(text).collect()
    }
}

/// A slice inherits its Service's labels in the same write that gives it the endpoints of the new selector.
#[derive(PartialEq)]
pub(crate) struct SliceRecord {
    pub(super) service: String,
    pub(super) label: String,
    pub(super) ready: u32,
}

#[derive(Default, Deserialize)]
struct Conditions {
    ready: Option<bool>,
    terminating: Option<bool>,
}

impl Record for SliceRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let label = |name: &str| object.labels().get(name).cloned();
        label("endpointslice.kubernetes.io/managed-by").filter(|it| it == "endpointslice-controller.k8s.io")?;
        let is_ready = |endpoint: &&Value| {
            let Conditions { ready, terminating } =
                Conditions::deserialize(&endpoint["conditions"]).unwrap_or_default();
            ready != Some(false) && terminating != Some(true)
        };
        Some(Self {
            service: label("kubernetes.io/service-name")?,
            label: label(SERVE_LABEL)?,
            ready: items(&object.data["endpoints"]).filter(is_ready).count().try_into().ok()?,
        })
    }

    fn parents(&self) -> Vec<String> {
        vec![self.service.clone()]
    }
}
