//! Taking over a Deployment that is already there.

use serde_json::json;
use tranche_proto::v1::Outcome;

use super::{CANARY, GATE, adopt, pods_of};
use crate::harness::{App, in_namespace, in_own_cluster};

#[test]
fn adoption_replaces_no_pod_and_changes_no_spec() {
    in_namespace(async |scope| {
        scope.deploy(&App::new("web", 3)).await;
        let (before, pods) = (scope.get("Deployment", "web").await, pods_of(&scope, "v1").await);
        scope.plan("web", CANARY).await;
        assert_eq!(scope.until_ready("web-1").await.outcome(), Outcome::Adopted);
        let after = scope.get("Deployment", "web").await;
        assert_eq!(after["metadata"]["generation"], before["metadata"]["generation"]);
        assert_eq!(after["metadata"]["labels"], json!({"tranche.dev/plan": "web"}));
        assert_eq!(pods_of(&scope, "v1").await, pods);
    });
}

#[test]
fn a_plan_waits_for_its_workload_which_then_starts_ungated() {
    in_namespace(async |scope| {
        scope.plan("web", CANARY).await;
        scope.until_waiting("web", "WorkloadMissing").await;
        scope.deploy(&App::new("web", 3)).await;
        assert_eq!(scope.until_ready("web-1").await.outcome(), Outcome::Adopted);
    });
}

#[test]
fn a_change_behind_a_users_pause_goes_out_in_batches_once_resumed() {
    in_namespace(async |scope| {
        let app = App::new("web", 5);
        scope.deploy(&app).await;
        scope.kubectl(&["rollout", "pause", "deployment/web"]).await;
        scope.apply(&app.version("v2").0).await;
        scope.plan("web", CANARY).await;
        scope.until_waiting("web", "WorkloadPaused").await;
        scope.until_replicas(&[("v1", 5)]).await;

        scope.kubectl(&["rollout", "resume", "deployment/web"]).await;
        scope.until_gate("web-2", GATE).await;
        scope.until_replicas(&[("v1", 5), ("v2", 1)]).await;
    });
}

#[test]
fn a_users_pause_is_never_lifted() {
    in_namespace(async |scope| {
        let app = App::new("web", 2);
        adopt(&scope, &app, CANARY).await;
        scope.kubectl(&["rollout", "pause", "deployment/web"]).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_waiting("web", "WorkloadPaused").await;
        scope.apply(&app.0).await;
        scope.until_ready("web-3").await;
        assert_eq!(scope.get("Deployment", "web").await["spec"]["paused"], true);
    });
}

#[test]
fn a_plan_is_not_ready_without_the_hold_policy() {
    in_own_cluster(async |scope| {
        adopt(&scope, &App::new("web", 2), CANARY).await;
        scope.kubectl(&["delete", "mutatingadmissionpolicybinding", "tranche-hold"]).await;
        scope.until_waiting("web", "HoldMissing").await;
        scope.deploy(&App::new("other", 1)).await;
        scope.plan("other", CANARY).await;
        scope.until_waiting("other", "HoldMissing").await;
        assert!(scope.get("Deployment", "other").await["metadata"]["labels"].is_null());

        tranche_resources::install(&scope.world.client, "tranche-system").await.unwrap();
        scope.until_ready("web-1").await;
        scope.until_ready("other-1").await;
    });
}
