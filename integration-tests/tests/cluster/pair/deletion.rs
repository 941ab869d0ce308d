//! Deleting a pair's plan in mid-rollout.

use serde_json::Value;
use tonic::Code;
use tranche_proto::v1;

use super::{HALFWAY, HALVES, assert_refused, assert_released_at, hold_at};
use crate::harness::in_namespace;

#[test]
fn the_version_to_keep_gets_every_replica_without_loss() {
    for (keep, replicas) in [(v1::Keep::Stable, [4, 0]), (v1::Keep::New, [0, 4])] {
        in_namespace(async |scope| {
            hold_at(&scope, HALVES, HALFWAY).await;
            let pods = scope.log_pods().await;
            assert_refused(
                scope.delete_plan("web", Default::default()).await,
                Code::FailedPrecondition,
                "which to keep",
            );
            scope.pause("web-1").await.unwrap();
            scope.delete_plan("web", v1::DeletePlanRequest { keep: keep.into(), ..Default::default() }).await.unwrap();
            assert_released_at(&scope, replicas).await;
            assert!(scope.list("RolloutPlan").await.is_empty() && scope.list("Rollout").await.is_empty());
            assert_eq!(pods.fewest_available().await, 4);
        });
    }
}

#[test]
fn deleting_with_kubectl_releases_both_where_they_stand() {
    in_namespace(async |scope| {
        hold_at(&scope, HALVES, HALFWAY).await;
        scope.delete("RolloutPlan", "web").await;
        scope.until("Rollout", "web-1", Value::is_null).await;
        assert_released_at(&scope, [2, 2]).await;
    });
}
