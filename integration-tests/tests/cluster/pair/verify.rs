//! What is refused before either member is touched. Each test then removes the cause, and the pair rolls.

use serde_json::json;
use tonic::Code;
use tranche_proto::v1;

use super::{
    CLAIM_FIRST, CLAIMED, MEMBERS, assert_refused, assert_released_at, catch_up, claims, deploy, hold_at, members,
    pause_member, plan, sizes, source, target,
};
use crate::harness::{App, Scope, image, in_namespace};

/// Applies the plan, and checks that it is refused for `cause` with nothing written.
async fn assert_not_verified(scope: &Scope<'_>, spec: &str, cause: &str) {
    let state = async || (members(scope).await.map(|member| member["spec"].clone()), claims(scope).await);
    let before = state().await;
    plan(scope, "", spec).await;
    let event = scope.until_event("VerifyFailed", cause).await;
    assert_eq!(event["type"], "Warning");
    assert_eq!(event["involvedObject"]["name"], "web");
    catch_up(scope).await;
    assert_eq!(scope.status("web").await.unwrap().state(), v1::PlanState::Stalled);
    assert!(scope.get("Rollout", "web-1").await.is_null());
    assert_eq!(state().await, before);
}

async fn assert_rolls(scope: &Scope<'_>) {
    scope.until_ready("web-1").await;
    assert_released_at(scope, [0, 4]).await;
}

#[test]
fn counts_that_do_not_sum_to_the_size_are_refused_until_the_plan_changes() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        assert_not_verified(&scope, "batches: [{add: 1}, {add: 2}]", "add up to 3 pods, but the pair's size is 4")
            .await;
        assert_not_verified(&scope, "batches: [{add: 1}, {add: 4}]", "add up to 5 pods").await;
        plan(&scope, "", "batches: [{add: 1}, {add: 3}]").await;
        assert_rolls(&scope).await;
    });
}

#[test]
fn a_source_that_is_still_rolling_is_refused_until_it_is_paused() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        scope.apply(&source(4).version("stuck").pods("state", "unready").0).await;
        scope.until_replicas(&[("v1", 4), ("stuck", 1)]).await;
        let spec = "batches: [{to: 50%}]";
        assert_not_verified(&scope, spec, "Deployment old is still rolling, and is not paused").await;
        pause_member(&scope, "old").await;
        assert_rolls(&scope).await;
    });
}

#[test]
fn a_running_target_is_refused_until_it_is_paused() {
    in_namespace(async |scope| {
        scope.deploy(&source(4)).await;
        scope.deploy(&target(1)).await;
        assert_not_verified(&scope, "", "Deployment new is neither paused nor empty").await;
        pause_member(&scope, "new").await;
        assert_rolls(&scope).await;
    });
}

#[test]
fn a_member_with_another_controller_is_refused() {
    for member in MEMBERS {
        in_namespace(async |scope| {
            let boss =
                scope.apply(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "boss"}})).await;
            let uid = &boss["metadata"]["uid"];
            let owner =
                json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "boss", "uid": uid, "controller": true});
            for app in [source(4), target(0)] {
                let is_owned = app.0["metadata"]["name"] == member;
                scope
                    .deploy(&if is_owned { app.with(&["metadata", "ownerReferences"], json!([owner])) } else { app })
                    .await;
            }
            assert_not_verified(&scope, "", &format!("Deployment {member} is controlled by ConfigMap/boss")).await;
            scope.patch("Deployment", member, json!({"metadata": {"ownerReferences": null}})).await;
            assert_rolls(&scope).await;
        });
    }
}

#[test]
fn a_member_that_another_pair_has_claimed_is_refused() {
    for member in MEMBERS {
        in_namespace(async |scope| {
            deploy(&scope).await;
            scope.deploy(&App::new("other", 0)).await;
            scope.plan("other", &format!("strategy: {{pair: {{source: {member}}}}}\n{CLAIM_FIRST}")).await;
            scope.until_gate("other-1", CLAIMED).await;
            assert_not_verified(&scope, "", &format!("Deployment {member} is claimed by another plan")).await;
            scope.delete("RolloutPlan", "other").await;
            assert_rolls(&scope).await;
        });
    }
}

#[test]
fn a_source_that_another_plan_releases_in_place_is_refused() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        scope.plan("old", "{}").await;
        scope.until_ready("old-1").await;
        assert_not_verified(&scope, "", "Deployment old is claimed by another plan, old").await;
        scope.delete_plan("old", Default::default()).await.unwrap();
        assert_rolls(&scope).await;
    });
}

async fn autoscale(scope: &Scope<'_>, member: &str) {
    let workload = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": member});
    let autoscaler = json!({
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "scaler"},
        "spec": {"scaleTargetRef": workload, "maxReplicas": 9},
    });
    scope.apply(&autoscaler).await;
}

#[test]
fn a_member_with_an_autoscaler_is_refused() {
    for member in MEMBERS {
        in_namespace(async |scope| {
            autoscale(&scope, member).await;
            deploy(&scope).await;
            assert_not_verified(&scope, "", &format!("Deployment {member} is targeted by the autoscaler scaler")).await;
            scope.delete("HorizontalPodAutoscaler", "scaler").await;
            assert_rolls(&scope).await;
        });
    }
}

#[test]
fn what_changed_during_the_first_gates_is_verified_before_the_claim() {
    in_namespace(async |scope| {
        hold_at(&scope, "before: [{approval: {}}]", "before-1").await;
        scope.deploy(&target(1)).await;
        catch_up(&scope).await;
        scope.approve("web-1", "before-1").await.unwrap();
        scope.until_event("VerifyFailed", "Deployment new is neither paused nor empty").await;
        assert_released_at(&scope, [4, 1]).await;
        scope.deploy(&target(0)).await;
        assert_rolls(&scope).await;
    });
}

#[test]
fn a_pair_that_was_rolled_out_is_ready_and_does_not_start_again() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        plan(&scope, "", "").await;
        assert_rolls(&scope).await;

        plan(&scope, "order: DecreaseFirst", "").await;
        let status = scope.until_status("web", "seen again", |status| status.observed_generation == 2).await;
        assert_eq!(status.state(), v1::PlanState::Ready);
        for tag in ["v2", "v3"] {
            let request = v1::StartRolloutRequest {
                reason: String::new(),
                namespace: scope.namespace.clone(),
                plan: "web".to_owned(),
                images: [("app".to_owned(), image(tag))].into(),
                return_failed: false,
            };
            let result = scope.world.commands().start_rollout(request).await;
            assert_refused(result, Code::FailedPrecondition, "web-1 has already rolled this pair out");
        }
        assert_refused(scope.retry("web-1").await, Code::FailedPrecondition, "nothing to retry");
        assert_eq!(scope.list("Rollout").await.len(), 1);
        assert_eq!(sizes(&scope).await, [0, 4]);
        scope.until_replicas(&[("v2", 4)]).await;
    });
}
