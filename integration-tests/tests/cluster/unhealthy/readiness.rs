//! Old pods that do not count as available just now, and a new version that never gets ready.

use serde_json::{Value, json};
use tranche_proto::v1::Outcome;

use super::{admission::mutate, set_state};
use crate::{
    harness::{App, Scope, eventually, in_namespace, same},
    in_place::{adopt, pods_of},
};

const PLAN: &str = "progressDeadline: 4s";

fn web() -> App {
    App::new("web", 10).budget(2, 0)
}

async fn assert_old_pods_outlast(scope: &Scope<'_>, app: &App) {
    let old = pods_of(scope, "v1").await;
    assert_eq!(old.len(), 10);
    scope.apply(&app.version("v2").pods("state", "unready").0).await;
    let has_failed = |rollout: &Value| rollout["status"]["phase"] == "Failed";
    assert_eq!(scope.until("Rollout", "web-2", has_failed).await["status"]["reason"], "ProgressDeadlineExceeded");
    assert_eq!(pods_of(scope, "v1").await, old);
}

#[test]
fn pods_too_young_to_count_are_kept() {
    in_namespace(async |scope| {
        let app = web().with(&["spec", "minReadySeconds"], 120);
        scope.apply(&app.0).await;
        scope.until("Deployment", "web", |web| web["status"]["readyReplicas"] == 10).await;
        scope.plan("web", "batches: [{to: 50%}]").await;
        scope.until_ready("web-1").await;
        let old = pods_of(&scope, "v1").await;

        scope.apply(&app.version("v2").pods("state", "unready").0).await;
        eventually("new pods", async || same(pods_of(&scope, "v2").await.len() >= 2, true)).await;
        scope.abort("web-2").await.unwrap();
        scope.until_replicas(&[("v1", 10)]).await;
        assert_eq!(pods_of(&scope, "v1").await, old);
    });
}

#[test]
fn pods_that_are_all_unready_for_a_while_are_kept() {
    in_namespace(async |scope| {
        adopt(&scope, &web(), PLAN).await;
        for pod in pods_of(&scope, "v1").await {
            set_state(&scope, &pod, "unready").await;
        }
        scope.until("Deployment", "web", |web| web["status"]["readyReplicas"].is_null()).await;
        assert_old_pods_outlast(&scope, &web()).await;
    });
}

#[test]
fn pods_missing_from_a_stale_status_are_kept() {
    in_namespace(async |scope| {
        adopt(&scope, &web(), PLAN).await;
        let none = "Object{status: Object.status{availableReplicas: 0, readyReplicas: 0}}";
        mutate(&scope, "replicasets/status", none).await;
        let set = scope.list("ReplicaSet").await.remove(0);
        eventually("a status with no pods available", async || {
            let touch = kube::api::Patch::Merge(json!({"status": {}}));
            let name = set["metadata"]["name"].as_str().unwrap();
            let set = scope.api("ReplicaSet").patch_status(name, &Default::default(), &touch).await.unwrap();
            same(&set.data["status"]["availableReplicas"], &Value::Null)
        })
        .await;
        assert_old_pods_outlast(&scope, &web()).await;
    });
}

#[test]
fn a_recreate_waits_for_pods_that_take_longer_to_stop_than_its_deadline() {
    in_namespace(async |scope| {
        let app = App::new("web", 2).with(&["spec", "strategy"], json!({"type": "Recreate"}));
        adopt(&scope, &app.pods("stop-after", "9s"), "{strategy: {recreate: {}}, progressDeadline: 5s}").await;
        scope.apply(&app.version("v2").0).await;
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Released);
    });
}
