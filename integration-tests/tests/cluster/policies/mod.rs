//! Rules for many plans: policies, windows, freezes, approvals, and following another plan.

mod adoption;
mod approvals;
mod enforce;
mod fleet;
mod follows;
mod mistakes;
mod secrets;
mod windows;

use serde_json::{Value, json};

use crate::harness::{App, Scope, eventually, same};

pub(crate) fn manifest(name: &str, spec: &Value) -> String {
    json!({"apiVersion": "tranche.dev/v1", "kind": "ClusterRolloutPolicy", "metadata": {"name": name}, "spec": spec})
        .to_string()
}

/// Applies a policy whose `spec` is this YAML. It has the namespace's name, and covers no other.
pub(crate) async fn govern(scope: &Scope<'_>, spec: &str) {
    govern_as(scope, &scope.namespace, spec).await;
}

/// The same, under another name.
pub(crate) async fn govern_as(scope: &Scope<'_>, name: &str, spec: &str) {
    let mut spec: Value = serde_saphyr::from_str(spec).unwrap();
    spec["namespaceSelector"] = json!({"matchLabels": {"kubernetes.io/metadata.name": scope.namespace}});
    scope.kubectl_apply(&manifest(name, &spec)).await;
}

/// Waits until the namespace's policy covers a plan.
pub(crate) async fn until_governed(scope: &Scope<'_>, plan: &str) {
    scope
        .until_status(plan, "under a policy", |status| {
            status.resolution.as_ref().is_some_and(|it| !it.policies.is_empty())
        })
        .await;
}

/// The id of the first gate that the namespace's policy requires.
pub(crate) fn required_gate(scope: &Scope<'_>) -> String {
    format!("policy-{}-before-1", scope.namespace)
}

pub(crate) fn annotated(app: &App, scope: &Scope<'_>) -> App {
    app.with(&["metadata", "annotations", "tranche.dev/policy"], scope.namespace.as_str())
}

async fn until_no_plans(scope: &Scope<'_>) {
    eventually("no plan and no rollout", async || {
        same(scope.list("RolloutPlan").await.len() + scope.list("Rollout").await.len(), 0)
    })
    .await;
}
