//! Pause, resume, retry, and what follows a failure.

use tonic::Code;
use tranche_proto::v1;

use super::{
    HALFWAY, HALVES, assert_refused, assert_released_at, catch_up, deploy, hold_at, plan, sizes, until_counts,
};
use crate::harness::in_namespace;

#[test]
fn a_pause_stops_a_batch_between_its_halves_until_it_is_resumed() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        scope.new_pods_of("v2", "unready").await;
        plan(&scope, "", "batches: [{to: 2}]").await;
        until_counts(&scope, [4, 2, 0]).await;
        scope.pause("web-1").await.unwrap();
        scope.new_pods_of("v2", "ready").await;
        until_counts(&scope, [4, 2, 2]).await;
        catch_up(&scope).await;
        assert_eq!(sizes(&scope).await, [4, 2]);
        assert_eq!(scope.status("web").await.unwrap().state(), v1::PlanState::Paused);

        scope.resume("web-1").await.unwrap();
        scope.until_ready("web-1").await;
        assert_released_at(&scope, [0, 4]).await;
    });
}

#[test]
fn a_paused_plan_moves_nothing_and_can_still_be_aborted() {
    in_namespace(async |scope| {
        hold_at(&scope, HALVES, HALFWAY).await;
        plan(&scope, "", &format!("{HALVES}\npaused: true")).await;
        scope.until_waiting("web", "Paused").await;
        scope.approve("web-1", HALFWAY).await.unwrap();
        assert_refused(scope.resume("web-1").await, Code::FailedPrecondition, "paused: true");
        catch_up(&scope).await;
        assert_eq!(sizes(&scope).await, [2, 2]);

        scope.abort("web-1").await.unwrap();
        scope.until_settled("web-1").await;
        assert_released_at(&scope, [4, 0]).await;
    });
}

#[test]
fn an_aborted_pair_starts_again_only_by_retry_and_from_the_first_gate() {
    in_namespace(async |scope| {
        let spec = "batches: [{to: 50%, after: [{approval: {}}, {approval: {}}]}]";
        hold_at(&scope, spec, HALFWAY).await;
        scope.approve("web-1", HALFWAY).await.unwrap();
        scope.abort("web-1").await.unwrap();
        scope.until_waiting("web", "Reverted").await;
        catch_up(&scope).await;
        assert_eq!(scope.list("Rollout").await.len(), 1);

        scope.retry("web-1").await.unwrap();
        scope.until_gate("web-2", HALFWAY).await;
        assert_refused(scope.approve("web-1", HALFWAY).await, Code::FailedPrecondition, "already Failed");
        scope.approve("web-2", HALFWAY).await.unwrap();
        scope.pass("web-2", "batch-1-after-2").await;
        assert_eq!(scope.until_ready("web-2").await.cause(), v1::Cause::Retry);
        assert_released_at(&scope, [0, 4]).await;
    });
}

#[test]
fn a_pair_that_makes_no_progress_is_taken_back() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        scope.new_pods_of("v2", "unready").await;
        let pods = scope.log_pods().await;
        plan(&scope, "", "progressDeadline: 2s").await;
        assert_eq!(scope.until_settled("web-1").await.outcome(), v1::Outcome::ProgressDeadlineExceeded);
        assert_released_at(&scope, [4, 0]).await;
        assert_eq!(pods.fewest_available().await, 4);
    });
}

#[test]
fn on_failure_hold_leaves_the_pods_until_an_abort() {
    in_namespace(async |scope| {
        hold_at(&scope, &format!("{HALVES}\nonFailure: Hold\nfailEarly: {{after: 0s}}"), HALFWAY).await;
        let pods = scope.log_pods().await;
        scope.new_pods_of("v2", "crashing").await;
        scope.approve("web-1", HALFWAY).await.unwrap();
        scope.until_waiting("web", "FailureHeld").await;
        assert_refused(scope.retry("web-1").await, Code::FailedPrecondition, "has not been taken back");
        assert_released_at(&scope, [2, 4]).await;

        scope.abort("web-1").await.unwrap();
        scope.until_waiting("web", "Reverted").await;
        assert_released_at(&scope, [4, 0]).await;
        assert_eq!(pods.fewest_available().await, 4);
    });
}

#[test]
fn an_abort_restores_the_source_when_the_target_is_gone() {
    in_namespace(async |scope| {
        hold_at(&scope, HALVES, HALFWAY).await;
        scope.delete("Deployment", "new").await;
        scope.until_waiting("web", "WorkloadMissing").await;
        scope.abort("web-1").await.unwrap();
        scope.until_settled("web-1").await;
        scope.until_replicas(&[("v1", 4)]).await;
    });
}
