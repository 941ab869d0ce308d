//! The first install of a workload whose manifest has the plan's label.

use serde_json::Value;
use tranche_proto::v1::{Cause, Outcome};

use super::{TOOL, exit, until_running};
use crate::harness::{App, eventually, in_namespace, same};

fn web() -> App {
    super::web().with(&["metadata", "labels", "tranche.dev/plan"], "web")
}

fn plan() -> String {
    let gates = format!("[{{approval: {{}}}}, {{pod: {{{TOOL}}}}}]");
    format!("{{before: {gates}, batches: [{{to: 1, after: [{{wait: 1h}}]}}], after: {gates}}}")
}

#[test]
fn no_pod_starts_before_the_first_migration_and_only_pod_gates_run() {
    in_namespace(async |scope| {
        let pods = scope.log_pods().await;
        scope.apply(&web().0).await;
        scope.until_event("AwaitingPlan", "held until that plan exists").await;
        scope.plan("web", &plan()).await;
        until_running(&scope, "web-1-before-2").await;
        assert_eq!(pods.created("v1").await, 0);
        exit(&scope, "web-1-before-2", 0).await;
        until_running(&scope, "web-1-after-2").await;
        scope.until_replicas(&[("v1", 4)]).await;
        exit(&scope, "web-1-after-2", 0).await;
        assert_eq!(scope.until_ready("web-1").await.cause(), Cause::Install);
        assert_ne!(scope.get("Deployment", "web").await["spec"]["paused"], true);
        assert_eq!(pods.created("v1").await, 4);

        scope.apply(&web().version("v2").0).await;
        scope.until_gate("web-2", "before-1").await;
    });
}

#[test]
fn a_workload_that_is_made_again_is_told_again_that_it_awaits_its_plan() {
    in_namespace(async |scope| {
        for _ in 0..2 {
            scope.apply(&web().0).await;
            let uid = scope.get("Deployment", "web").await["metadata"]["uid"].clone();
            eventually("an event about this Deployment", async || {
                let events = scope.list("Event").await;
                let is_it = |event: &Value| event["reason"] == "AwaitingPlan" && event["involvedObject"]["uid"] == uid;
                same(events.iter().any(is_it), true)
            })
            .await;
            scope.delete("Deployment", "web").await;
            scope.until("Deployment", "web", Value::is_null).await;
        }
    });
}

#[test]
fn a_failed_install_runs_nothing_until_it_is_retried_or_replaced() {
    in_namespace(async |scope| {
        let pods = scope.log_pods().await;
        scope.plan("web", &plan()).await;
        scope.apply(&web().0).await;
        exit(&scope, "web-1-before-2", 1).await;
        assert_eq!(scope.until_settled("web-1").await.outcome(), Outcome::GateFailed);
        assert!(scope.delete_plan("web", Default::default()).await.is_err());
        assert_eq!(pods.created("v1").await, 0);

        scope.retry("web-1").await.unwrap();
        exit(&scope, "web-2-before-2", 0).await;
        exit(&scope, "web-2-after-2", 1).await;
        scope.until_settled("web-2").await;
        scope.until_replicas(&[]).await;

        scope.apply(&web().version("v2").0).await;
        exit(&scope, "web-3-before-2", 0).await;
        exit(&scope, "web-3-after-2", 0).await;
        scope.until_ready("web-3").await;
        scope.until_replicas(&[("v2", 4)]).await;
    });
}

#[test]
fn deleting_the_plan_does_not_let_an_unmigrated_version_start() {
    in_namespace(async |scope| {
        let pods = scope.log_pods().await;
        scope.apply(&web().0).await;
        scope.plan("web", &plan()).await;
        until_running(&scope, "web-1-before-2").await;
        scope.delete("RolloutPlan", "web").await;
        scope.until("Rollout", "web-1", |rollout| rollout.is_null()).await;
        assert_eq!(scope.get("Deployment", "web").await["spec"]["paused"], true);

        // Nor does bringing the plan back, and doing as its status says.
        scope.plan("web", &plan()).await;
        scope.until("Rollout", "web-1", |rollout| rollout["spec"]["cause"] == "Install").await;
        scope.until_waiting("web", "WorkloadPaused").await;
        scope.kubectl(&["rollout", "resume", "deployment/web"]).await;
        until_running(&scope, "web-1-before-2").await;
        assert_eq!(pods.created("v1").await, 0);
    });
}
