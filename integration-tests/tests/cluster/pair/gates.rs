//! Waits and approvals.

use tonic::Code;
use tranche_proto::{from_timestamp, v1};

use super::{HALFWAY, assert_refused, assert_released_at, catch_up, deploy, hold_at, plan, sizes};
use crate::harness::in_namespace;

const TWO_APPROVALS: &str = "batches: [{to: 1, after: [{name: qa, approval: {}}]}, {to: 2, after: [{approval: {}}]}]";
const SECOND: &str = "batch-2-after-1";

#[test]
fn gates_run_in_order_around_the_batches() {
    in_namespace(async |scope| {
        let spec = "before: [{approval: {}}]
batches: [{to: 1, before: [{approval: {}}], after: [{approval: {}}]}]
after: [{approval: {}}]";
        hold_at(&scope, spec, "before-1").await;
        assert_released_at(&scope, [4, 0]).await;
        for (gate, replicas) in
            [("before-1", [4, 0]), ("batch-1-before-1", [4, 0]), (HALFWAY, [3, 1]), ("after-1", [0, 4])]
        {
            scope.until_gate("web-1", gate).await;
            catch_up(&scope).await;
            assert_eq!(sizes(&scope).await, replicas, "at {gate}");
            scope.approve("web-1", gate).await.unwrap();
        }
        let rollout = scope.until_ready("web-1").await;
        assert!(rollout.gates.iter().all(|gate| gate.state() == v1::GateState::Passed && !gate.user.is_empty()));
    });
}

#[test]
fn a_wait_passes_by_itself_once_its_time_is_up() {
    in_namespace(async |scope| {
        deploy(&scope).await;
        plan(&scope, "", "batches: [{to: 1, after: [{wait: 2s}]}]").await;
        let gate = scope.until_ready("web-1").await.gates.remove(0);
        let [start, finish] = [gate.start_time, gate.finish_time].map(|time| from_timestamp(time.unwrap()));
        assert!(finish.duration_since(start).as_secs() >= 2, "{start} to {finish}");
    });
}

#[test]
fn a_wait_cannot_be_approved_but_a_promotion_skips_it() {
    in_namespace(async |scope| {
        hold_at(&scope, "batches: [{to: 1, after: [{wait: 1h}]}]", HALFWAY).await;
        assert_refused(scope.approve("web-1", HALFWAY).await, Code::FailedPrecondition, "is not an approval");
        scope.promote("web-1").await.unwrap();
        assert_eq!(scope.until_ready("web-1").await.gates[0].state(), v1::GateState::Skipped);
    });
}

#[test]
fn approving_twice_passes_only_the_gate_named() {
    in_namespace(async |scope| {
        hold_at(&scope, TWO_APPROVALS, HALFWAY).await;
        scope.approve("web-1", "qa").await.unwrap();
        scope.until_gate("web-1", SECOND).await;
        let before = scope.rollout("web-1").await.gates;
        scope.approve("web-1", HALFWAY).await.unwrap();
        catch_up(&scope).await;
        assert_eq!(scope.rollout("web-1").await.gates, before);
        assert_eq!(sizes(&scope).await, [2, 2]);
    });
}

#[test]
fn a_gate_that_is_not_reached_or_not_there_cannot_be_approved() {
    in_namespace(async |scope| {
        hold_at(&scope, TWO_APPROVALS, HALFWAY).await;
        assert_refused(scope.approve("web-1", SECOND).await, Code::FailedPrecondition, "has not reached");
        assert_refused(scope.approve("web-1", "nope").await, Code::NotFound, "batch-1-after-1 (qa), batch-2-after-1");
        assert_refused(scope.approve("web-2", HALFWAY).await, Code::NotFound, "no rollout web-2");
        scope.approve("web-1", HALFWAY).await.unwrap();
        scope.until_gate("web-1", SECOND).await;
    });
}
