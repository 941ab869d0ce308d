//! Pod gates, deployers, webhooks and metrics.

mod aborts;
mod blind;
pub(crate) mod compare;
mod deployer;
mod install;
mod metric;
mod pod_faults;
mod pods;
mod sources;
mod vendors;
mod webhook;

use serde_json::{Value, json};
use tranche_proto::v1;

use crate::{
    harness::{App, Scope, eventually, same},
    in_place::adopt,
};

/// Another image than the application's, so that its pods are not counted as those.
const TOOL: &str = "image: 'localhost/tool:job'";
/// Has the simulated kubelet end the pod at once.
pub(crate) const SUCCEEDS: &str = "image: 'localhost/tool:job', labels: {sandbox.tranche.dev/state: exit-0}";
pub(crate) const FAILS: &str = "image: 'localhost/tool:job', labels: {sandbox.tranche.dev/state: exit-3}";

fn web() -> App {
    App::new("web", 4)
}

/// Adopts v1 and releases v2 as `web-2`.
async fn release(scope: &Scope<'_>, plan: &str) {
    adopt(scope, &web(), plan).await;
    scope.apply(&web().version("v2").0).await;
}

/// Waits until the pod runs and the rollout has recorded that.
async fn until_running(scope: &Scope<'_>, pod: &str) -> Value {
    let is_running = |run: &v1::PodRun| run.name == pod && run.phase() == v1::PodPhase::Running;
    let has_it = |status: &v1::PlanStatus| {
        status.rollout.iter().any(|it| it.gates.iter().flat_map(|gate| &gate.pod).chain(&it.deployer).any(is_running))
    };
    scope.until_status("web", &format!("running {pod}"), has_it).await;
    scope.get("Pod", pod).await
}

async fn exit(scope: &Scope<'_>, pod: &str, code: i32) {
    until_running(scope, pod).await;
    annotate(scope, pod, "state", &format!("exit-{code}")).await;
}

async fn annotate(scope: &Scope<'_>, pod: &str, behaviour: &str, value: &str) {
    scope
        .patch("Pod", pod, json!({"metadata": {"annotations": {format!("sandbox.tranche.dev/{behaviour}"): value}}}))
        .await;
}

/// Waits until these are all the pods of gates and deployers.
async fn until_check_pods(scope: &Scope<'_>, wanted: &[&str]) {
    eventually("the checks' pods", async || {
        let pods = scope.list("Pod").await;
        let checks = pods.iter().filter(|pod| pod["metadata"]["labels"]["tranche.dev/rollout"].is_string());
        same(checks.map(|pod| pod["metadata"]["name"].as_str().unwrap()).collect::<Vec<_>>().as_slice(), wanted)
    })
    .await;
}

fn bare_pod(name: &str, metadata: Value) -> Value {
    let spec = json!({"restartPolicy": "Never", "containers": [{"name": "main", "image": "localhost/tool:other"}]});
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec});
    pod["metadata"]["name"] = name.into();
    pod
}

pub(crate) async fn secret(scope: &Scope<'_>, name: &str, is_labelled: bool, data: Value) {
    let labels = if is_labelled { json!({"tranche.dev/secret": "true"}) } else { json!({}) };
    scope.apply(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "labels": labels}, "stringData": data})).await;
}

/// Refuses every further pod, and returns once that is in force.
pub(crate) async fn fill_quota(scope: &Scope<'_>) {
    let spec = json!({"hard": {"pods": scope.list("Pod").await.len()}});
    scope
        .apply(&json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "full"}, "spec": spec}))
        .await;
    scope.until("ResourceQuota", "full", |quota| quota["status"]["used"]["pods"].is_string()).await;
}

/// Waits until `web-2` has failed for this reason and been taken back.
async fn until_failed(scope: &Scope<'_>, outcome: v1::Outcome, text: &str) -> v1::Rollout {
    let rollout = scope.until_settled("web-2").await;
    assert!(
        rollout.outcome() == outcome && rollout.message.contains(text),
        "{:?}: {}",
        rollout.outcome(),
        rollout.message
    );
    scope.until_replicas(&[("v1", 4)]).await;
    rollout
}

/// Everything that Tranche has stored, sent or logged about the namespace.
pub(crate) async fn all_output(scope: &Scope<'_>) -> String {
    let objects = [scope.list("Rollout").await, scope.list("RolloutPlan").await, scope.list("Event").await];
    format!("{} {:?} {:?}", json!(objects), scope.status("web").await, scope.world.log_of(&scope.namespace))
}
