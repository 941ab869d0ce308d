//! The order within a batch, the bounds that it keeps, and when a batch is done.

use serde_json::json;
use tranche_proto::v1;

use super::{
    CLAIMED, HALFWAY, assert_released_at, catch_up, deploy, hold_at, plan, refusal, sizes, source, target, until_counts,
};
use crate::harness::{App, PodEvent, PodLog, Scope, in_namespace};

const LATE_GATE: &str = "batch-2-after-1";

/// Moves 4 of 6 pods, two at a time. They are slow to start and stop, so that a write made too early shows.
async fn move_two_thirds(scope: &Scope<'_>, order: &str) -> PodLog {
    let slow = |app: App| app.pods("start-after", "300ms").pods("stop-after", "300ms");
    scope.deploy(&slow(source(6))).await;
    scope.deploy(&slow(target(0))).await;
    let pods = scope.log_pods().await;
    plan(scope, &format!("order: {order}"), "batches: [{add: 2}, {add: 2, after: [{approval: {}}]}, {add: 2}]").await;
    scope.until_gate("web-1", LATE_GATE).await;
    assert_eq!(sizes(scope).await, [2, 4]);
    pods
}

async fn finish(scope: &Scope<'_>) {
    scope.approve("web-1", LATE_GATE).await.unwrap();
    scope.until_ready("web-1").await;
    assert_released_at(scope, [0, 6]).await;
}

async fn abort(scope: &Scope<'_>) {
    scope.abort("web-1").await.unwrap();
    assert_eq!(scope.until_settled("web-1").await.outcome(), v1::Outcome::Aborted);
    assert_released_at(scope, [6, 0]).await;
    scope.until("Deployment", "old", |old| old["status"]["availableReplicas"] == 6).await;
}

async fn most(pods: &PodLog, count: fn(&PodEvent) -> u32) -> u32 {
    pods.events().await.iter().map(count).max().unwrap()
}

async fn assert_increased_first(pods: &PodLog) {
    assert_eq!(pods.fewest_available().await, 6);
    assert_eq!(most(pods, |event| event.wanted.values().sum()).await, 8);
}

async fn assert_decreased_first(pods: &PodLog) {
    assert_eq!(pods.fewest_available().await, 4);
    assert_eq!(most(pods, |event| event.alive.values().sum()).await, 6);
}

#[test]
fn increase_first_loses_no_capacity_and_surges_by_one_batch() {
    in_namespace(async |scope| {
        let pods = move_two_thirds(&scope, "IncreaseFirst").await;
        finish(&scope).await;
        assert_increased_first(&pods).await;
    });
}

#[test]
fn decrease_first_never_surges_and_loses_one_batch() {
    in_namespace(async |scope| {
        let pods = move_two_thirds(&scope, "DecreaseFirst").await;
        finish(&scope).await;
        assert_decreased_first(&pods).await;
    });
}

#[test]
fn an_abort_keeps_the_bounds_of_increase_first() {
    in_namespace(async |scope| {
        let pods = move_two_thirds(&scope, "IncreaseFirst").await;
        abort(&scope).await;
        assert_increased_first(&pods).await;
    });
}

#[test]
fn an_abort_keeps_the_bounds_of_decrease_first() {
    in_namespace(async |scope| {
        let pods = move_two_thirds(&scope, "DecreaseFirst").await;
        abort(&scope).await;
        assert_decreased_first(&pods).await;
    });
}

#[test]
fn an_abort_in_mid_batch_does_not_wait_for_the_new_pods() {
    for (order, stuck, fewest) in [("IncreaseFirst", [2, 6, 4], 6), ("DecreaseFirst", [0, 6, 4], 4)] {
        in_namespace(async |scope| {
            let pods = move_two_thirds(&scope, order).await;
            scope.new_pods_of("v2", "unready").await;
            scope.approve("web-1", LATE_GATE).await.unwrap();
            until_counts(&scope, stuck).await;
            abort(&scope).await;
            assert_eq!(pods.fewest_available().await, fewest);
        });
    }
}

#[test]
fn tolerate_lets_that_many_new_pods_be_unready() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        scope.new_pods_of("v2", "unready").await;
        plan(&scope, "", "batches: [{to: 2, tolerate: 1%, after: [{approval: {}}]}]").await;
        until_counts(&scope, [4, 2, 0]).await;
        let new = scope.until("Deployment", "new", |new| new["status"]["replicas"] == 2).await;
        catch_up(&scope).await;
        assert_eq!(sizes(&scope).await, [4, 2]);

        let pods = scope.list("Pod").await;
        let pod = pods.iter().find(|pod| pod["metadata"]["labels"]["app"] == new["metadata"]["name"]).unwrap();
        scope.set_pod_state(pod["metadata"]["name"].as_str().unwrap(), "ready").await;
        scope.until_gate("web-1", HALFWAY).await;
        until_counts(&scope, [2, 2, 1]).await;
        let counts = &scope.get("Rollout", "web-1").await["status"]["targets"][0];
        assert_eq!((&counts["upgraded"], &counts["upgradedReady"]), (&json!(2), &json!(1)));
    });
}

#[test]
fn a_batch_is_not_done_by_a_status_that_is_out_of_date() {
    in_namespace(async |scope| {
        hold_at(&scope, "batches: [{to: 50%, before: [{approval: {}}], after: [{approval: {}}]}]", CLAIMED).await;
        scope
            .until("Deployment", "old", |old| old["status"]["observedGeneration"] == old["metadata"]["generation"])
            .await;
        refusal::freeze(&scope, "deployments/status", "old").await;
        scope.approve("web-1", CLAIMED).await.unwrap();
        until_counts(&scope, [2, 2, 2]).await;
        catch_up(&scope).await;
        assert!(!scope.rollout("web-1").await.batches[0].done);

        refusal::thaw(&scope).await;
        scope.until_gate("web-1", HALFWAY).await;
        assert!(scope.rollout("web-1").await.batches[0].done);
    });
}

#[test]
fn the_members_may_share_a_selector() {
    in_namespace(async |scope| {
        for app in [source(4), target(0)] {
            let app = app.with(&["spec", "selector", "matchLabels", "app"], "web");
            scope.deploy(&app.with(&["spec", "template", "metadata", "labels", "app"], "web")).await;
        }
        let pods = scope.log_pods().await;
        plan(&scope, "", "batches: [{to: 1}]").await;
        scope.until_ready("web-1").await;
        assert_released_at(&scope, [0, 4]).await;
        assert_eq!(pods.fewest_available().await, 4);
    });
}
