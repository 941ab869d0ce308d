//! What stands before a Canary's pods: its Services, and its routes.

use serde_json::{Value, json};
use tranche_core::{
    json::items,
    traffic::{RouteSpec, TrafficSpec},
};

use super::{Canary, route};
use crate::{
    input::{Field, Source},
    output::Metadata,
};

/// Port discovery leaves out a mesh's sidecars.
const SIDECARS: [&str; 2] = ["istio-proxy", "envoy"];

pub(super) struct Front {
    pub(super) objects: Vec<Value>,
    /// `None` for a DaemonSet.
    pub(super) traffic: Option<TrafficSpec>,
}

pub(super) fn front(canary: &Canary, workload: &Source) -> Option<Front> {
    let settings = canary.spec.get("service");
    let selector = &workload.value["spec"]["selector"]["matchLabels"];
    if selector.as_object().is_none_or(|labels| labels.is_empty()) {
        return canary.spec.get("targetRef").fail("has no `spec.selector.matchLabels` for the Service to select by");
    }
    let port = settings.get("port").required()?.count()?;
    let mut spec = json!({"selector": selector, "ports": ports(&settings, port, workload)});
    if settings.get("headless").is_true() {
        spec["clusterIP"] = json!("None");
    }
    if let Some(distribution) = settings.get("trafficDistribution").text() {
        spec["trafficDistribution"] = json!(distribution);
    }
    settings.get("primary").drop_if_used("is left out, since there is no primary Service");
    settings.skip(&["unmanagedMetadata"]);

    let (is_steered, preview) = (workload.kind() == "Deployment", canary.preview());
    let services = [(canary.service, "apex"), (&preview, "canary")].map(|(name, key)| (name, settings.get(key)));
    let service = |(name, metadata): &(&str, Field)| json!({"apiVersion": "v1", "kind": "Service", "metadata": canary.metadata_for(name, Some(metadata)), "spec": spec});
    let mut objects = Vec::from_iter(services.iter().map(service));
    objects.extend(services.iter().filter_map(|(name, _)| destination_rule(canary, name)));
    let routes = route::routes(canary, port)?;
    let named = |route: &Value| RouteSpec {
        kind: None,
        name: route["metadata"]["name"].as_str().unwrap_or_default().to_owned(),
    };
    let traffic = is_steered.then(|| TrafficSpec {
        service: canary.service.to_owned(),
        routes: routes.iter().map(named).collect(),
        preview_service: Some(preview.clone()),
        settle: None,
    });
    objects.extend(routes);
    Some(Front { objects, traffic })
}

fn ports(settings: &Field, port: u32, workload: &Source) -> Vec<Value> {
    let target = settings.get("targetPort").scalar().filter(|target| target != "0");
    let target = target.map_or(json!(port), |text| text.parse::<u32>().map_or(json!(text), Value::from));
    let name = settings.get("portName").text().unwrap_or("http");
    let mut ports = vec![json!({"name": name, "port": port, "targetPort": target})];
    if let Some(protocol) = settings.get("appProtocol").text() {
        ports[0]["appProtocol"] = json!(protocol);
    }
    if !settings.get("portDiscovery").is_true() {
        return ports;
    }
    let containers = items(&workload.value["spec"]["template"]["spec"]["containers"]);
    for container in containers.filter(|container| !SIDECARS.iter().any(|name| container["name"] == *name)) {
        for (index, found) in items(&container["ports"]).enumerate() {
            let (number, unnamed) =
                (&found["containerPort"], format!("tcp-{}-{index}", container["name"].as_str().unwrap_or_default()));
            if ![number, &found["name"]].contains(&&target) && *number != port {
                ports.push(
                    json!({"name": found["name"].as_str().unwrap_or(&unnamed), "port": number, "targetPort": number}),
                );
            }
        }
    }
    ports
}

/// Istio applies it to requests that an HTTPRoute sends too.
fn destination_rule(canary: &Canary, service: &str) -> Option<Value> {
    let policy = canary.spec.get("service").get("trafficPolicy");
    (canary.provider == "istio" && policy.has_content()).then(|| {
        let (metadata, spec) = (canary.metadata_for(service, None), json!({"host": service, "trafficPolicy": policy.take()}));
        json!({"apiVersion": "networking.istio.io/v1beta1", "kind": "DestinationRule", "metadata": metadata, "spec": spec})
    })
}

impl Canary<'_> {
    /// `custom` has labels and annotations for it.
    pub(super) fn metadata_for(&self, name: &str, custom: Option<&Field>) -> Value {
        let [labels, annotations] =
            ["labels", "annotations"].map(|key| custom.map(|custom| custom.get(key).text_map()).unwrap_or_default());
        Metadata { name: name.to_owned(), namespace: self.metadata.namespace.clone(), labels, annotations }.to_json()
    }
}
