//! DaemonSets.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use super::{DAEMON, add_node, adopt, adopt_with, until_ready_pods};
use crate::{
    harness::{App, in_namespace},
    in_place::{CANARY, GATE, pods_of},
};

#[test]
fn three_bad_updates_in_a_row_leave_two_of_three_pods_ready() {
    in_namespace(async |scope| {
        let app = adopt(&scope, DAEMON, 3, "onFailure: Hold").await;
        let pods = scope.log_pods().await;
        for tag in ["v2", "v3", "v4"] {
            scope.apply(&app.version(tag).pods("state", "unpullable").0).await;
            scope.until_shown("web", &[&format!("cannot pull localhost/app:{tag}")]).await;
        }
        scope.apply(&app.version("v5").0).await;
        scope.until_ready("web-5").await;
        until_ready_pods(&scope, &[("v5", 3)]).await;
        assert_eq!(pods.fewest_available().await, 2);
    });
}

#[test]
fn a_pod_that_starts_by_itself_counts_toward_the_batch_and_status_says_so() {
    in_namespace(async |scope| {
        let app =
            adopt(&scope, DAEMON, 5, "batches: [{to: 1, after: [{approval: {}}]}, {to: 3, after: [{approval: {}}]}]")
                .await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        add_node(&scope, 5).await;
        scope.until_shown("web", &["Note:    more pods are on the new version than its batches so far allow"]).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_gate("web-2", "batch-2-after-1").await;
        until_ready_pods(&scope, &[("v1", 3), ("v2", 3)]).await;
    });
}

#[test]
fn one_that_only_surges_needs_a_budget_to_stop_between_batches() {
    in_namespace(async |scope| {
        let surge = json!({"maxSurge": 1, "maxUnavailable": 0});
        let app =
            adopt_with(&scope, DAEMON, 2, CANARY, |app| app.with(&["spec", "updateStrategy", "rollingUpdate"], surge))
                .await;
        scope.apply(&app.version("v2").0).await;
        assert!(scope.until_waiting("web", "VerifyFailed").await.contains("set the plan's `budget`"));
        until_ready_pods(&scope, &[("v1", 2)]).await;
        scope.plan("web", "{workload: {kind: DaemonSet, name: web}, budget: {maxUnavailable: 1}}").await;
        scope.until_ready("web-2").await;
    });
}

#[test]
fn one_that_only_surges_is_rolled_by_its_own_controller_between_gates() {
    in_namespace(async |scope| {
        let surge = json!({"maxSurge": 1, "maxUnavailable": 0});
        let edit = |app: App| app.with(&["spec", "updateStrategy", "rollingUpdate"], surge);
        let app = adopt_with(&scope, DAEMON, 3, "before: [{approval: {}}], after: [{approval: {}}]", edit).await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", "before-1").await;
        assert_eq!(pods.created("v2").await, 0);
        scope.approve("web-2", "before-1").await.unwrap();
        scope.until_gate("web-2", "after-1").await;
        until_ready_pods(&scope, &[("v2", 3)]).await;
        scope.abort("web-2").await.unwrap();
        until_ready_pods(&scope, &[("v1", 3)]).await;
        assert_eq!(pods.fewest_available().await, 3);
    });
}

#[test]
fn one_that_surges_goes_on_when_its_controller_misses_that_a_pod_is_available() {
    in_namespace(async |scope| {
        let surge = json!({"maxSurge": 2, "maxUnavailable": 0});
        let edit = |app: App| app.with(&["spec", "updateStrategy", "rollingUpdate"], surge);
        let app = adopt_with(&scope, DAEMON, 2, "", edit).await.with(&["spec", "minReadySeconds"], 4);
        scope.new_pods_of("v2", "unready").await;
        scope.apply(&app.version("v2").0).await;
        until_ready_pods(&scope, &[("v1", 2), ("unready", 2)]).await;
        // The controller looks again 5 s after the first is ready, which is too soon for the second.
        let new = pods_of(&scope, "v2").await;
        scope.set_pod_state(&new[0], "ready").await;
        sleep(Duration::from_secs(3)).await;
        scope.set_pod_state(&new[1], "ready").await;
        scope.until_ready("web-2").await;
        until_ready_pods(&scope, &[("v2", 2)]).await;
    });
}
