//! Failing early, on what a real kubelet reports.

use serde_json::json;
use tranche_proto::v1::Outcome;

use super::{in_container, on_node, server, starting_with};
use crate::{
    harness::{App, Scope, eventually, same},
    in_place::adopt,
};

fn fails_early(broken: &App, cause: &str, then: impl AsyncFnOnce(&Scope<'_>)) {
    on_node(async |scope| {
        adopt(&scope, &server("web", 2), "{failEarly: {after: 3s}, batches: [{to: 1}]}").await;
        let pods = scope.log_pods().await;
        scope.apply(&broken.0).await;

        let rollout = scope.until_settled("web-2").await;
        assert_eq!(rollout.outcome(), Outcome::PodsFailing);
        assert!(rollout.message.contains(cause), "{}", rollout.message);
        scope.until_waiting("web", "Reverted").await;
        scope.until_replicas(&[("v1", 2)]).await;
        assert_eq!((pods.fewest_available().await, pods.created("v1").await), (2, 0));
        then(&scope).await;
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_container_that_keeps_crashing_is_reverted() {
    let crashing = starting_with(&server("web", 2).version("v2"), "echo no such table; exit 3");
    fails_early(&crashing, "keeps crashing (container app, exit code 3)", async |scope| {
        eventually("the pod to go", async || same(scope.list("Pod").await.len(), 2)).await;
        let ran = scope.tranche(&["logs", "web"]).await;
        assert!(ran.stderr.starts_with("container app of pod web-"), "{ran:?}");
        assert_eq!(ran.ok(), "no such table\n");
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_image_that_cannot_be_had_is_reverted() {
    fails_early(&server("web", 2).version("missing"), "cannot pull localhost/app:missing", async |_| {});
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_container_that_crashes_once_is_released() {
    on_node(async |scope| {
        // The gate outlasts the patience, so a crash that was not forgotten would fail the rollout.
        adopt(&scope, &server("web", 1), "{failEarly: {after: 25s}, after: [{wait: 26s}]}").await;
        let app = server("web", 1).version("v2");
        let app = app.with(&["spec", "template", "spec", "volumes"], json!([{"name": "state", "emptyDir": {}}]));
        let app = in_container(&app, "volumeMounts", json!([{"name": "state", "mountPath": "/state"}]));
        scope.apply(&starting_with(&app, "mkdir /state/crashed && exit 3").0).await;

        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Released);
        let pods = scope.list("Pod").await;
        assert!(pods.iter().any(|pod| pod["status"]["containerStatuses"][0]["restartCount"] == 1), "{pods:?}");
    });
}
