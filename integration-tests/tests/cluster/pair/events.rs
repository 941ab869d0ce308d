//! The events of a pair's rollout.

use super::{CLAIM_FIRST, CLAIMED, assert_released_at, deploy, hold_at, plan, refusal, sizes};
use crate::harness::in_namespace;

#[test]
fn each_step_has_an_event_in_the_order_of_the_pair() {
    let orders =
        [("IncreaseFirst", ["TargetScaled", "SourceScaled"]), ("DecreaseFirst", ["SourceScaled", "TargetScaled"])];
    for (order, [first, second]) in orders {
        in_namespace(async |scope| {
            deploy(&scope).await;
            plan(&scope, &format!("order: {order}"), "batches: [{to: 1}]").await;
            scope.until_event("Released", "web-1").await;
            // They are listed by name, which ends in their sequence number.
            let mut events = scope.list("Event").await;
            events.retain(|event| event["involvedObject"]["kind"] == "RolloutPlan");
            let reasons: Vec<&str> = events.iter().map(|event| event["reason"].as_str().unwrap()).collect();
            let batch = [first, second, "BatchAvailable"];
            assert_eq!(
                reasons,
                [&["Verified", "Initialized"][..], &batch, &batch, &["Finalized", "Released"]].concat()
            );
            scope.until_event("SourceScaled", "batch 1: Deployment old is at 3 replicas").await;
            scope.until_event("TargetScaled", "batch 2: Deployment new is at 4 replicas").await;
        });
    }
}

#[test]
fn a_failed_write_has_a_warning_and_is_tried_again() {
    in_namespace(async |scope| {
        hold_at(&scope, CLAIM_FIRST, CLAIMED).await;
        refusal::freeze(&scope, "deployments", "new").await;
        scope.approve("web-1", CLAIMED).await.unwrap();
        let event = scope.until_event("WriteFailed", "cannot scale Deployment new to 2").await;
        assert_eq!(event["type"], "Warning");
        assert!(scope.until_waiting("web", "WriteFailed").await.contains(refusal::CAUSE));
        assert_eq!(sizes(&scope).await, [4, 0]);

        refusal::thaw(&scope).await;
        scope.until_ready("web-1").await;
        assert_released_at(&scope, [0, 4]).await;
    });
}
