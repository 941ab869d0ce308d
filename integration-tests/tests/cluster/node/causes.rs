//! `tranche status` names what a real kubelet and scheduler report.

use serde_json::json;

use super::{in_container, on_node, server, starting_with};
use crate::{harness::App, in_place::adopt};

fn names(cause: &str, break_it: impl FnOnce(App) -> App) {
    on_node(async |scope| {
        let app = in_container(&server("web", 1), "lifecycle", json!({}));
        adopt(&scope, &app, "failEarly: {enabled: false}").await;
        scope.apply(&break_it(app.version("v2")).0).await;
        scope.until_shown("web", &["Waiting: batch 1 of 1: 0 of 1 new pods ready; web-", cause]).await;
        scope.tranche(&["delete", "web", "--reap", "--grace-period=1s"]).await.ok();
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_image_that_cannot_be_pulled() {
    names("cannot pull localhost/app:v9", |app| app.version("v9"));
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_crash_loop_with_its_exit_code() {
    names("keeps crashing (container app, exit code 7)", |app| starting_with(&app, "exit 7"));
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn running_out_of_memory() {
    names("keeps running out of memory (container app, OOMKilled)", |app| {
        let hungry = starting_with(&app, "sleep 1; exec dd if=/dev/zero of=/dev/null bs=128M count=1");
        in_container(&hungry, "resources", json!({"limits": {"memory": "32Mi"}}))
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_failing_readiness_probe() {
    names("is not passing its readiness probe (container app)", |app| starting_with(&app, "exec sleep inf"));
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_failing_liveness_probe() {
    names("keeps being restarted, probably by its liveness probe", |app| {
        let probe = json!({"exec": {"command": ["false"]}, "periodSeconds": 1, "failureThreshold": 1, "terminationGracePeriodSeconds": 1});
        in_container(&starting_with(&app, "exec sleep inf"), "livenessProbe", probe)
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_pod_that_fits_no_node() {
    names("cannot be scheduled: 0/1 nodes are available: 1 Insufficient cpu", |app| {
        in_container(&app, "resources", json!({"requests": {"cpu": "4000"}}))
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_missing_secret() {
    names("cannot start: secret \"db\" not found", |app| {
        in_container(&app, "envFrom", json!([{"secretRef": {"name": "db"}}]))
    });
}
