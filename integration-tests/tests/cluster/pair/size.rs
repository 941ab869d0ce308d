//! How many replicas a pair ends with, and how its batches divide them.

use serde_json::{Value, json};

use super::{HALFWAY, HALVES, assert_released_at, deploy, hold_at, plan, source, target};
use crate::harness::in_namespace;

#[test]
fn replicas_sets_the_size_above_or_below_the_sources() {
    for size in [6, 2] {
        in_namespace(async |scope| {
            deploy(&scope).await;
            let pods = scope.log_pods().await;
            plan(&scope, &format!("replicas: {size}"), "batches: [{to: 1}]").await;
            scope.until_ready("web-1").await;
            assert_released_at(&scope, [0, size]).await;
            assert_eq!(pods.created("v1").await, 0);
            assert_eq!(u64::from(pods.fewest_available().await), size.min(4));
        });
    }
}

#[test]
fn a_source_without_replicas_has_one() {
    in_namespace(async |scope| {
        scope.deploy(&source(0).with(&["spec", "replicas"], Value::Null)).await;
        scope.deploy(&target(0)).await;
        let pods = scope.log_pods().await;
        plan(&scope, "", HALVES).await;
        scope.until_gate("web-1", HALFWAY).await;
        scope.until_replicas(&[("v1", 1), ("v2", 1)]).await;
        scope.approve("web-1", HALFWAY).await.unwrap();
        scope.until_ready("web-1").await;
        assert_released_at(&scope, [0, 1]).await;
        assert_eq!(pods.fewest_available().await, 1);
    });
}

#[test]
fn the_size_is_fixed_when_the_rollout_starts() {
    in_namespace(async |scope| {
        hold_at(&scope, HALVES, HALFWAY).await;
        plan(&scope, "replicas: 8", HALVES).await;
        scope.patch("Deployment", "old", json!({"spec": {"replicas": 7}})).await;
        scope.until("Deployment", "old", |old| old["spec"]["replicas"] == 2).await;
        scope.approve("web-1", HALFWAY).await.unwrap();
        scope.until_ready("web-1").await;
        assert_released_at(&scope, [0, 4]).await;
    });
}

#[test]
fn with_a_percentage_among_them_the_last_add_takes_what_is_left() {
    in_namespace(async |scope| {
        scope.deploy(&source(7)).await;
        scope.deploy(&target(0)).await;
        plan(&scope, "", "batches: [{add: 1}, {add: 20%, after: [{approval: {}}]}, {add: 1}]").await;
        scope.until_gate("web-1", "batch-2-after-1").await;
        scope.until_replicas(&[("v1", 4), ("v2", 3)]).await;
        scope.approve("web-1", "batch-2-after-1").await.unwrap();
        let rollout = scope.until_ready("web-1").await;
        assert_eq!(rollout.batches.iter().map(|batch| batch.goal).collect::<Vec<_>>(), [1, 3, 7]);
        assert_released_at(&scope, [0, 7]).await;
    });
}
