//! Claiming the members, and releasing them.

use serde_json::json;
use tranche_proto::v1;
use tranche_resources::names::CLAIM_ANNOTATION;

use super::{
    CLAIM_FIRST, CLAIMED, HALFWAY, HALVES, assert_released_at, catch_up, claims, deploy, hold_at, members,
    pause_member, plan, sizes, source, target,
};
use crate::harness::in_namespace;

#[test]
fn one_write_claims_unpauses_and_empties_the_target() {
    in_namespace(async |scope| {
        scope.deploy(&source(4)).await;
        pause_member(&scope, "old").await;
        scope.apply(&target(4).with(&["spec", "paused"], true).0).await;
        let pods = scope.log_pods().await;
        plan(&scope, "", CLAIM_FIRST).await;
        scope.until_gate("web-1", CLAIMED).await;

        let uid = &scope.get("RolloutPlan", "web").await["metadata"]["uid"];
        assert_eq!(claims(&scope).await, [uid.clone(), uid.clone()]);
        assert_eq!(sizes(&scope).await, [4, 0]);
        let [old, new] = members(&scope).await;
        assert!(old["spec"]["paused"] != true && new["spec"]["paused"] != true);
        assert_eq!(new["metadata"]["generation"], 2);
        assert_eq!(pods.created("v2").await, 0);
    });
}

#[test]
fn at_another_size_the_target_keeps_its_count() {
    in_namespace(async |scope| {
        scope.deploy(&source(4)).await;
        scope.deploy(&target(2)).await;
        pause_member(&scope, "new").await;
        let pods = scope.log_pods().await;
        plan(&scope, "replicas: 6", CLAIM_FIRST).await;
        scope.until_gate("web-1", CLAIMED).await;
        assert_eq!(sizes(&scope).await, [4, 2]);
        scope.approve("web-1", CLAIMED).await.unwrap();
        scope.until_ready("web-1").await;
        assert_released_at(&scope, [0, 6]).await;
        assert_eq!(pods.fewest_available().await, 6);
    });
}

#[test]
fn success_releases_both_and_leaves_no_field_ours() {
    in_namespace(async |scope| {
        hold_at(&scope, HALVES, HALFWAY).await;
        scope.approve("web-1", HALFWAY).await.unwrap();
        scope.until_ready("web-1").await;
        assert_released_at(&scope, [0, 4]).await;
        // These would conflict with a manager that still owned `replicas`.
        scope.apply(&source(1).0).await;
        scope.apply(&target(5).0).await;
    });
}

#[test]
fn failure_releases_both() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        scope.new_pods_of("v2", "crashing").await;
        plan(&scope, "", "failEarly: {after: 0s}").await;
        assert_eq!(scope.until_settled("web-1").await.outcome(), v1::Outcome::PodsFailing);
        assert_released_at(&scope, [4, 0]).await;
    });
}

#[test]
fn releasing_again_writes_nothing() {
    in_namespace(async |scope| {
        hold_at(&scope, HALVES, HALFWAY).await;
        scope.abort("web-1").await.unwrap();
        scope.until_settled("web-1").await;
        let generations = async || members(&scope).await.map(|member| member["metadata"]["generation"].clone());
        let before = generations().await;
        scope.abort("web-1").await.unwrap();
        catch_up(&scope).await;
        scope.delete_plan("web", Default::default()).await.unwrap();
        assert_eq!(generations().await, before);
        assert_released_at(&scope, [4, 0]).await;
    });
}

#[test]
fn a_claim_that_is_dropped_in_mid_rollout_is_made_again() {
    in_namespace(async |scope| {
        hold_at(&scope, HALVES, HALFWAY).await;
        scope.patch("Deployment", "new", json!({"metadata": {"annotations": {CLAIM_ANNOTATION: null}}})).await;
        scope.until("Deployment", "new", |new| new["metadata"]["annotations"][CLAIM_ANNOTATION].is_string()).await;
        assert_eq!(sizes(&scope).await, [2, 2]);
    });
}
