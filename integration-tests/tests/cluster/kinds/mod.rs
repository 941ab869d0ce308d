//! StatefulSets and DaemonSets, against their real controllers.

mod both;
mod daemon_set;
mod stateful_set;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::harness::{App, Scope, eventually, same};

pub(crate) const STATEFUL: &str = "StatefulSet";
pub(crate) const DAEMON: &str = "DaemonSet";

/// The same pods under another kind. A DaemonSet runs on the nodes that are labelled for its namespace.
pub(crate) fn as_kind(app: &App, kind: &str, scope: &Scope<'_>) -> App {
    let mut app = app.with(&["kind"], kind);
    let spec = app.0["spec"].as_object_mut().unwrap();
    spec.remove("strategy");
    if kind == STATEFUL {
        return app;
    }
    spec.remove("replicas");
    spec.insert("updateStrategy".to_owned(), json!({"type": "RollingUpdate"}));
    app.with(&["spec", "template", "spec", "nodeSelector"], json!({"pool": scope.namespace}))
}

pub(crate) async fn add_node(scope: &Scope<'_>, index: u32) {
    let metadata = json!({"name": format!("{}-{index}", scope.namespace), "labels": {"pool": scope.namespace}});
    let nodes = kube::Api::<k8s_openapi::api::core::v1::Node>::all(scope.world.client.clone());
    nodes.create(&Default::default(), &serde_json::from_value(json!({"metadata": metadata})).unwrap()).await.unwrap();
}

/// Runs `size` pods of v1 as `web`, and has a plan adopt them. `plan` is the inside of a YAML map.
pub(crate) async fn adopt(scope: &Scope<'_>, kind: &str, size: u32, plan: &str) -> App {
    adopt_with(scope, kind, size, plan, |app| app).await
}

pub(crate) async fn adopt_with(
    scope: &Scope<'_>,
    kind: &str,
    size: u32,
    plan: &str,
    edit: impl FnOnce(App) -> App,
) -> App {
    for index in (0..size).filter(|_| kind == DAEMON) {
        add_node(scope, index).await;
    }
    let app = edit(as_kind(&App::new("web", size), kind, scope));
    scope.apply(&app.0).await;
    until_ready_pods(scope, &[("v1", size)]).await;
    scope.plan("web", &format!("{{workload: {{kind: {kind}, name: web}}, {plan}}}")).await;
    scope.until_ready("web-1").await;
    app
}

/// Waits until these are the workload's pods, by image tag, and all are ready.
pub(crate) async fn until_ready_pods(scope: &Scope<'_>, wanted: &[(&str, u32)]) {
    let wanted: BTreeMap<_, _> = wanted.iter().map(|(tag, count)| (tag.to_string(), *count)).collect();
    eventually("pods", async || same(&ready_pods(scope).await, &wanted)).await;
}

/// The number for each tag. Any other pods count as `unready`.
pub(crate) async fn ready_pods(scope: &Scope<'_>) -> BTreeMap<String, u32> {
    let mut found = BTreeMap::new();
    for pod in scope.list("Pod").await.iter().filter(|pod| pod["metadata"]["labels"]["app"] == "web") {
        let mut conditions = pod["status"]["conditions"].as_array().into_iter().flatten();
        let is_ready = conditions.any(|it| it["type"] == "Ready" && it["status"] == "True")
            && pod["metadata"]["deletionTimestamp"].is_null();
        *found.entry(if is_ready { tag_of(&pod["spec"]) } else { "unready" }.to_owned()).or_default() += 1;
    }
    found
}

fn tag_of(pod_spec: &Value) -> &str {
    pod_spec["containers"][0]["image"].as_str().unwrap().rsplit(':').next().unwrap()
}
