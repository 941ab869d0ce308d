//! Releases in place, on a stock Deployment.

mod adoption;
mod batches;
mod deadlines;
mod failure;
mod history;
mod overlap;
mod pausing;
mod reaping;
mod recreate;
mod removal;
mod restarting;
mod scaling;
mod seeded;

use crate::harness::{App, Scope, image};
use serde_json::Value;
use tranche_proto::v1;

/// One gate, at a fifth of the pods.
pub(crate) const CANARY: &str = "batches: [{to: 20%, after: [{approval: {}}]}]";
pub(crate) const GATE: &str = "batch-1-after-1";

/// Runs `app` as `web`, and has a plan adopt it as `web-1`.
pub(crate) async fn adopt(scope: &Scope<'_>, app: &App, plan: &str) {
    scope.deploy(app).await;
    scope.plan("web", plan).await;
    scope.until_ready("web-1").await;
}

/// The same, and then releases v2 as far as the first gate.
pub(crate) async fn hold_at_gate(scope: &Scope<'_>, app: &App, plan: &str) {
    adopt(scope, app, plan).await;
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", GATE).await;
}

/// A plan with one gate, at this amount.
pub(crate) fn gate_at(amount: &str) -> String {
    format!("batches: [{{to: {amount}, after: [{{approval: {{}}}}]}}]")
}

fn image_of(workload: &Value) -> &str {
    workload["spec"]["template"]["spec"]["containers"][0]["image"].as_str().unwrap()
}

fn condition<'a>(status: &'a v1::PlanStatus, name: &str) -> &'a v1::Condition {
    status.conditions.iter().find(|condition| condition.r#type == name).unwrap()
}

/// The names of a version's pods that have not been told to stop, sorted.
pub(crate) async fn pods_of(scope: &Scope<'_>, tag: &str) -> Vec<String> {
    let is_wanted = |pod: &&Value| {
        pod["spec"]["containers"][0]["image"] == image(tag) && pod["metadata"]["deletionTimestamp"].is_null()
    };
    let pods = scope.list("Pod").await;
    pods.iter().filter(is_wanted).map(|pod| pod["metadata"]["name"].as_str().unwrap().to_owned()).collect()
}

/// Scales as an autoscaler does.
pub(crate) async fn scale(scope: &Scope<'_>, replicas: u32) {
    let patch = kube::api::Patch::Merge(serde_json::json!({"spec": {"replicas": replicas}}));
    scope.api("Deployment").patch_scale("web", &Default::default(), &patch).await.unwrap();
}

/// Changes the template as `kubectl set image` does, leaving `replicas` to whoever has it.
async fn set_version(scope: &Scope<'_>, app: &App) {
    scope.patch("Deployment", "web", serde_json::json!({"spec": {"template": app.0["spec"]["template"]}})).await;
}

/// Lets this much time pass on the scheduler's own clock, by running a wait gate on another workload.
async fn let_time_pass(scope: &Scope<'_>, period: &str) {
    let timer = App::new("timer", 1).version("clock");
    scope.deploy(&timer).await;
    scope.plan("timer", &format!("before: [{{wait: {period}}}]")).await;
    scope.until_ready("timer-1").await;
    scope.apply(&timer.version("timer").0).await;
    scope.until_ready("timer-2").await;
    scope.delete_plan("timer", v1::DeletePlanRequest { reap: true, ..Default::default() }).await.unwrap();
}
