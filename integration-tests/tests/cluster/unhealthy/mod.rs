//! Releases on a cluster that is short of room, has lost a node, or has other controllers at work.

mod admission;
mod backup;
mod neighbours;
mod nodes;
mod readiness;
mod restarts;
mod room;
mod stateful;

use k8s_openapi::api::core::v1::{Node, Pod};
use kube::{
    Api,
    api::{Patch, PatchParams},
};
use serde_json::json;

use crate::harness::Scope;

fn nodes(scope: &Scope<'_>) -> Api<Node> {
    Api::all(scope.world.client.clone())
}

fn node_name(scope: &Scope<'_>, index: u32) -> String {
    format!("{}-{index}", scope.namespace)
}

/// A node with room for so many pods, whose `pool` label is the namespace.
pub(crate) async fn add_node(scope: &Scope<'_>, index: u32, pods: u32) {
    let metadata = json!({"name": node_name(scope, index), "labels": {"pool": scope.namespace}});
    let node = json!({"metadata": metadata, "status": {"capacity": {"pods": pods.to_string()}}});
    nodes(scope).create(&Default::default(), &serde_json::from_value(node).unwrap()).await.unwrap();
}

/// Does what the node controller does when a node falls silent. Returns how many pods were on it.
pub(crate) async fn kill_node(scope: &Scope<'_>, index: u32) -> u32 {
    let taint = json!({"spec": {"taints": [{"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"}]}});
    nodes(scope).patch(&node_name(scope, index), &PatchParams::default(), &Patch::Merge(taint)).await.unwrap();
    lose_pods_on(scope, index).await
}

async fn lose_pods_on(scope: &Scope<'_>, index: u32) -> u32 {
    let mut lost = 0;
    for pod in scope.list("Pod").await.iter().filter(|pod| pod["spec"]["nodeName"] == node_name(scope, index)) {
        set_state(scope, pod["metadata"]["name"].as_str().unwrap(), "lost").await;
        lost += 1;
    }
    lost
}

/// Tells the simulated kubelet what becomes of a pod, unless it has gone.
pub(crate) async fn set_state(scope: &Scope<'_>, pod: &str, state: &str) {
    let patch = Patch::Merge(json!({"metadata": {"annotations": {"sandbox.tranche.dev/state": state}}}));
    if let Err(error) = scope.api("Pod").patch(pod, &PatchParams::default(), &patch).await {
        assert!(tranche_runtime::is_not_found(&error), "{error}");
    }
}

/// Limits the namespace's pods, and waits until that is in force.
pub(crate) async fn add_quota(scope: &Scope<'_>, pods: u32) {
    let spec = json!({"hard": {"pods": pods}});
    scope
        .apply(&json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "pods"}, "spec": spec}))
        .await;
    scope.until("ResourceQuota", "pods", |quota| quota["status"]["hard"] == quota["spec"]["hard"]).await;
}

/// A disruption budget for the pods of `web`.
pub(crate) async fn add_disruption_budget(scope: &Scope<'_>, max_unavailable: u32) {
    let spec = json!({"maxUnavailable": max_unavailable, "selector": {"matchLabels": {"app": "web"}}});
    let budget =
        json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "web"}, "spec": spec});
    scope.apply(&budget).await;
    scope.until("PodDisruptionBudget", "web", |budget| budget["status"]["conditions"].is_array()).await;
}

/// Whether the API server let the pod be evicted.
pub(crate) async fn evict(scope: &Scope<'_>, pod: &str) -> bool {
    // kube would take the refusal for a busy server, and keep asking.
    let mut config = scope.world.sandbox.as_ref().unwrap().config();
    config.default_retry = false;
    let client = kube::Client::try_from(config).unwrap();
    Api::<Pod>::namespaced(client, &scope.namespace).evict(pod, &Default::default()).await.is_ok()
}
