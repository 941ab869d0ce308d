//! Weights, headers and blue-green, with a real Traefik reporting on the routes. `node::traffic` sends real requests.

mod admission;
mod blue_green;
mod canary;
pub(crate) mod gitops;
mod misfits;
mod unhealthy;

use serde_json::{Value, json};

use crate::{
    harness::{App, Scope, eventually, same},
    in_place::adopt,
};

pub(crate) const PORT: u16 = 8080;
/// Simulated pods get no requests, so there is nothing to wait for.
pub(crate) const ROUTED: &str = "traffic: {service: web, routes: [{name: web}], settle: 0s}";
pub(crate) const APPROVAL: &str = "after: [{approval: {}}]";

pub(crate) fn gate(batch: u32) -> String {
    format!("batch-{batch}-after-1")
}

/// A plan that waits at one new pod with this `traffic`.
pub(crate) fn shifting(traffic: &str) -> String {
    format!("{{{ROUTED}, batches: [{{to: 1, traffic: {traffic}, {APPROVAL}}}]}}")
}

pub(crate) fn service(name: &str) -> Value {
    let spec = json!({"selector": {"app": "web"}, "ports": [{"port": PORT}]});
    json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec})
}

/// The host that a namespace's route answers for.
pub(crate) fn host(namespace: &str) -> String {
    format!("{namespace}.test")
}

pub(crate) fn route(namespace: &str) -> Value {
    let spec = json!({
        "parentRefs": [{"name": "edge", "namespace": "gateway"}],
        "hostnames": [host(namespace)],
        "rules": [{"backendRefs": [{"name": "web", "port": PORT}]}],
    });
    json!({"apiVersion": "gateway.networking.k8s.io/v1", "kind": "HTTPRoute", "metadata": {"name": "web"}, "spec": spec})
}

pub(crate) fn with_rules(namespace: &str, rules: &str) -> Value {
    let mut route = route(namespace);
    route["spec"]["rules"] = serde_saphyr::from_str(rules).unwrap();
    route
}

/// All of an object that a manifest could differ from, and who has a hand in it besides its controller.
pub(crate) fn essence(object: &Value) -> Value {
    let metadata = &object["metadata"];
    let entries = metadata["managedFields"].as_array().unwrap().iter().filter(|entry| entry["subresource"].is_null());
    let managers: Vec<&Value> = entries.map(|entry| &entry["manager"]).collect();
    json!([metadata["labels"], metadata["annotations"], managers, object["spec"]])
}

/// The Service and the route, as they were applied.
pub(crate) struct Manifests([Value; 2]);

impl Manifests {
    pub(crate) async fn apply(scope: &Scope<'_>, route: &Value) -> Self {
        scope.world.router().await;
        Self([scope.apply(&service("web")).await, scope.apply(route).await])
    }

    pub(crate) async fn assert_restored(&self, scope: &Scope<'_>) {
        for applied in &self.0 {
            assert_eq!(essence(&scope.get(applied["kind"].as_str().unwrap(), "web").await), essence(applied));
        }
    }
}

/// Adopts an app that is behind a Service and a route.
pub(crate) async fn adopt_routed(scope: &Scope<'_>, app: &App, plan: &str) -> Manifests {
    let manifests = Manifests::apply(scope, &route(&scope.namespace)).await;
    adopt(scope, app, plan).await;
    manifests
}

/// The same, and then releases v2 as far as the first batch's gate.
pub(crate) async fn hold_routed(scope: &Scope<'_>, app: &App, plan: &str) -> Manifests {
    let manifests = adopt_routed(scope, app, plan).await;
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", &gate(1)).await;
    manifests
}

pub(crate) async fn selected(scope: &Scope<'_>, service: &str) -> String {
    selected_by(scope, &scope.get("Service", service).await).await
}

/// The tag of the only version that a Service selects, or `all`.
pub(crate) async fn selected_by(scope: &Scope<'_>, service: &Value) -> String {
    let hash = &service["spec"]["selector"]["pod-template-hash"];
    let sets = scope.list("ReplicaSet").await;
    match sets.iter().find(|set| set["metadata"]["labels"]["pod-template-hash"] == *hash) {
        Some(set) => set["spec"]["template"]["spec"]["containers"][0]["image"]
            .as_str()
            .unwrap()
            .rsplit(':')
            .next()
            .unwrap()
            .to_owned(),
        None => hash.as_str().unwrap_or("all").to_owned(),
    }
}

/// A route's rules in short, as in `web 900, web-preview 100; X-Canary: web-preview 1`.
pub(crate) fn in_short(route: &Value) -> String {
    let each = |list: &Value, describe: &dyn Fn(&Value) -> String| {
        Vec::from_iter(list.as_array().into_iter().flatten().map(describe))
    };
    let name = |it: &Value| it["name"].as_str().unwrap().to_owned();
    let rule = |rule: &Value| {
        let backends = each(&rule["backendRefs"], &|it| format!("{} {}", name(it), it["weight"])).join(", ");
        each(&rule["matches"][0]["headers"], &|it| name(it) + ": ").concat() + &backends
    };
    each(&route["spec"]["rules"], &rule).join("; ")
}

pub(crate) async fn rules(scope: &Scope<'_>) -> String {
    in_short(&scope.get("HTTPRoute", "web").await)
}

pub(crate) async fn until_rules(scope: &Scope<'_>, wanted: &str) {
    eventually("the route's rules", async || same(rules(scope).await.as_str(), wanted)).await;
}

/// What the Service and the preview Service select, and the route's rules.
pub(crate) async fn standing(scope: &Scope<'_>) -> String {
    format!("{} | {} | {}", selected(scope, "web").await, selected(scope, "web-preview").await, rules(scope).await)
}

pub(crate) async fn pods_of(scope: &Scope<'_>, tag: &str) -> Vec<String> {
    let is_of_it = |pod: &&Value| {
        pod["spec"]["containers"][0]["image"].as_str().unwrap().ends_with(tag)
            && pod["metadata"]["deletionTimestamp"].is_null()
    };
    scope
        .list("Pod")
        .await
        .iter()
        .filter(is_of_it)
        .map(|pod| pod["metadata"]["name"].as_str().unwrap().to_owned())
        .collect()
}
