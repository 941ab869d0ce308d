//! Pauses, and what takes precedence over them.

use serde_json::json;
use tonic::Code;
use tranche_proto::v1::{ConditionStatus, Phase};

use super::{CANARY, GATE, adopt, condition, gate_at, hold_at_gate, let_time_pass, scale};
use crate::harness::{App, in_namespace};

#[test]
fn a_paused_rollout_stands_still_follows_scaling_and_keeps_its_status_current() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10), &gate_at("40%")).await;
        scope.pause("web-2").await.unwrap();
        scope.approve("web-2", GATE).await.unwrap();
        scale(&scope, 20).await;
        let edited = scope.patch("RolloutPlan", "web", json!({"spec": {"historyLimit": 5}})).await;
        let generation = &edited["metadata"]["generation"];
        scope.until("RolloutPlan", "web", |plan| plan["status"]["observedGeneration"] == *generation).await;
        scope.until("Rollout", "web-2", |rollout| rollout["status"]["targets"][0]["upgradedReady"] == 8).await;
        scope.until_replicas(&[("v1", 13), ("v2", 8)]).await;

        let status = scope.status("web").await.unwrap();
        assert_eq!(condition(&status, "Paused").status(), ConditionStatus::True);
        assert_eq!(condition(&status, "Progressing").status(), ConditionStatus::Unknown);
        assert_eq!(status.rollout.unwrap().paused.unwrap().user, "admin");
        scope.resume("web-2").await.unwrap();
        scope.until_ready("web-2").await;
    });
}

#[test]
fn a_pause_in_mid_batch_moves_no_further_pod() {
    in_namespace(async |scope| {
        let app = App::new("web", 6).budget(1, 1);
        adopt(&scope, &app, "{}").await;
        scope.new_pods_of("v2", "unready").await;
        scope.apply(&app.version("v2").0).await;
        scope.until_replicas(&[("v1", 5), ("v2", 2)]).await;
        scope.pause("web-2").await.unwrap();
        scope.new_pods_of("v2", "ready").await;
        scope.until("Rollout", "web-2", |rollout| rollout["status"]["targets"][0]["upgradedReady"] == 2).await;
        let_time_pass(&scope, "1s").await;
        assert_eq!(scope.replicas().await, [("v1".to_owned(), 5), ("v2".to_owned(), 2)].into());
    });
}

#[test]
fn a_paused_plan_holds_a_new_rollout() {
    in_namespace(async |scope| {
        let app = App::new("web", 3);
        adopt(&scope, &app, "paused: true").await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_waiting("web", "Paused").await;
        assert_eq!((scope.rollout("web-2").await.phase(), pods.created("v2").await), (Phase::Pending, 0));
        assert_eq!(scope.resume("web-2").await.unwrap_err().code(), Code::FailedPrecondition);
        scope.plan("web", "paused: false").await;
        scope.until_ready("web-2").await;
    });
}

#[test]
fn an_abort_and_an_undo_take_precedence_over_a_pause() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 5), &gate_at("3")).await;
        scope.pause("web-2").await.unwrap();
        scope.patch("RolloutPlan", "web", json!({"spec": {"paused": true}})).await;
        scope.abort("web-2").await.unwrap();
        scope.until_replicas(&[("v1", 5)]).await;
        scope.undo("web", 0).await.unwrap();
        scope.until_ready("web-3").await;
    });
}

#[test]
fn a_workload_that_is_being_deleted_gets_only_its_status() {
    in_namespace(async |scope| {
        hold_at_gate(
            &scope,
            &App::new("web", 5).with(&["metadata", "finalizers"], json!(["example.com/keep"])),
            CANARY,
        )
        .await;
        scope.delete("Deployment", "web").await;
        scope.until_waiting("web", "WorkloadDeleting").await;
        scope.abort("web-2").await.unwrap();
        scope.until_status("web", "aborted", |status| status.rollout.as_ref().unwrap().is_finished()).await;
        let_time_pass(&scope, "1s").await;
        assert_eq!(scope.replicas().await, [("v1".to_owned(), 5), ("v2".to_owned(), 1)].into());
        scope.until_waiting("web", "WorkloadDeleting").await;
    });
}

#[test]
fn an_abort_and_an_undo_outrank_a_pause_that_they_do_not_lift() {
    in_namespace(async |scope| {
        let app = App::new("web", 5);
        hold_at_gate(&scope, &app, CANARY).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v3").0).await;
        scope.until_gate("web-3", GATE).await;
        // As after a plan is deleted and applied again.
        scope.patch("Deployment", "web", json!({"metadata": {"labels": {"tranche.dev/hold": "detached"}}})).await;
        scope.until_waiting("web", "WorkloadPaused").await;

        scope.abort("web-3").await.unwrap();
        scope.until_replicas(&[("v2", 5)]).await;
        scope.undo("web", 1).await.unwrap();
        scope.until_ready("web-4").await;
        scope.until_replicas(&[("v1", 5)]).await;
        assert_eq!(
            (&scope.get("Deployment", "web").await["spec"]["paused"], pods.fewest_available().await),
            (&json!(true), 5)
        );
    });
}
