//! An abort that has to wait for a gate's pod ends, whatever has become of the workload.

use serde_json::json;
use tranche_proto::v1::Outcome;

use super::{TOOL, release, until_failed, until_running};
use crate::{
    harness::{App, in_namespace},
    pair,
};

fn pod_at_half() -> String {
    format!("batches: [{{to: 50%, after: [{{pod: {{{TOOL}}}}}]}}]")
}

#[test]
fn a_pair_whose_target_is_gone_or_going_returns_to_its_source() {
    for finalizers in [json!([]), json!(["example.com/keep"])] {
        in_namespace(async |scope| {
            scope.deploy(&App::new("old", 10)).await;
            scope.deploy(&App::new("new", 0).version("v2").with(&["metadata", "finalizers"], finalizers)).await;
            pair::plan(&scope, "", &pod_at_half()).await;
            until_running(&scope, "web-1-batch-1-after-1").await;
            scope.delete("Deployment", "new").await;
            let is_lost = |reason: &str| matches!(reason, "WorkloadMissing" | "WorkloadDeleting");
            scope.until_status("web", "without its target", |it| it.waiting.iter().any(|it| is_lost(&it.reason))).await;
            scope.abort("web-1").await.unwrap();
            assert_eq!(scope.until_settled("web-1").await.outcome(), Outcome::RolloutCancelled);
            assert_eq!(scope.get("Deployment", "old").await["spec"]["replicas"], 10);
        });
    }
}

#[test]
fn it_ends_under_an_overlap_and_the_pods_go_back_once_that_is_over() {
    in_namespace(async |scope| {
        let labels = ["spec", "template", "metadata", "labels"];
        let older = App::new("api", 0).with(&["spec", "selector", "matchLabels"], json!({"tier": "api"}));
        scope.deploy(&older.with(&labels, json!({"tier": "api"}))).await;
        release(&scope, &pod_at_half()).await;
        until_running(&scope, "web-2-batch-1-after-1").await;
        scope.apply(&older.with(&labels, json!({"tier": "api", "app": "web"})).0).await;
        scope.until_waiting("web", "SelectorOverlap").await;
        scope.abort("web-2").await.unwrap();
        scope.until("Rollout", "web-2", |rollout| rollout["status"]["phase"] == "Failed").await;
        scope.delete("Deployment", "api").await;
        until_failed(&scope, Outcome::RolloutCancelled, "aborted by").await;
    });
}
