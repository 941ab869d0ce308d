//! ConfigMaps and Secrets that go out and come back with the pods, against the real controllers.

pub(crate) mod leaving;
mod secrets;
mod versioned;
mod watching;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    harness::{App, Scope, eventually, same},
    kinds::{DAEMON, add_node, as_kind},
    members::is_ready,
};

const DEPLOYMENT: &str = "Deployment";
pub(crate) const VERSIONED: &str = "config: {configMaps: Versioned}";
const SIZE: u32 = 3;

pub(crate) fn settings(name: &str, mode: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"MODE": mode}})
}

/// The same pods, with the variables of a ConfigMap.
pub(crate) fn using(app: &App, map: &str) -> App {
    app.with(&["spec", "template", "spec", "containers", "0", "envFrom"], json!([{"configMapRef": {"name": map}}]))
}

/// Runs `web` on the ConfigMap `settings`, which says `one`, and has a plan with one gated batch adopt it.
async fn adopt(scope: &Scope<'_>, kind: &str, plan: &str) -> App {
    for index in (0..SIZE).filter(|_| kind == DAEMON) {
        add_node(scope, index).await;
    }
    let app = using(&App::new("web", SIZE), "settings");
    let app = if kind == DEPLOYMENT { app } else { as_kind(&app, kind, scope) };
    scope.apply(&settings("settings", "one")).await;
    scope.apply(&app.0).await;
    until_modes(scope, &[("one", SIZE)]).await;
    let batches = "batches: [{to: 1, after: [{approval: {}}]}]";
    scope.plan("web", &format!("{{workload: {{kind: {kind}, name: web}}, gather: 1s, {batches}, {plan}}}")).await;
    scope.until_ready("web-1").await;
    app
}

pub(crate) fn map_of(pod: &Value) -> &str {
    pod["spec"]["containers"][0]["envFrom"][0]["configMapRef"]["name"].as_str().unwrap()
}

/// Waits until the pods are ready, and the ConfigMaps that they name say this. So it is what each would start on now.
pub(crate) async fn until_modes(scope: &Scope<'_>, wanted: &[(&str, u32)]) {
    let wanted: BTreeMap<String, u32> = wanted.iter().map(|(mode, count)| (mode.to_string(), *count)).collect();
    eventually("the pods' ConfigMaps", async || {
        let mut found = BTreeMap::new();
        for pod in scope.list("Pod").await {
            let map = scope.get("ConfigMap", map_of(&pod)).await;
            let mode = if is_ready(&pod) { map["data"]["MODE"].as_str().unwrap_or("gone") } else { "unready" };
            *found.entry(mode.to_owned()).or_default() += 1;
        }
        same(&found, &wanted)
    })
    .await;
}

async fn pod_uids(scope: &Scope<'_>) -> Vec<Value> {
    scope.list("Pod").await.iter().map(|pod| pod["metadata"]["uid"].clone()).collect()
}

async fn delete_pods(scope: &Scope<'_>) {
    scope.api("Pod").delete_collection(&Default::default(), &Default::default()).await.unwrap();
}

/// Waits until the copies are exactly those that say this, in alphabetical order.
pub(crate) async fn until_copies(scope: &Scope<'_>, wanted: &[&str]) {
    eventually("copies", async || {
        let maps = scope.list("ConfigMap").await;
        let copies = maps.iter().filter(|map| map["metadata"]["labels"]["tranche.dev/copy"].is_string());
        let mut modes: Vec<&str> = copies.map(|map| map["data"]["MODE"].as_str().unwrap()).collect();
        modes.sort_unstable();
        same(&modes[..], wanted)
    })
    .await;
}

async fn until_warned(scope: &Scope<'_>, reason: &str) -> String {
    let status = scope.until_status("web", reason, |status| status.warnings.iter().any(|it| it.reason == reason)).await;
    status.warnings[0].message.clone()
}
