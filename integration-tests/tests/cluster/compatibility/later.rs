//! What a later version has stored, as after a downgrade.

use serde_json::json;
use tonic::Code;

use crate::{
    harness::{App, in_namespace},
    in_place::{CANARY, GATE, hold_at_gate},
    pair::assert_refused,
};

#[test]
fn a_status_field_that_is_not_known_stops_the_plan_and_is_kept() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 2), CANARY).await;
        scope.pause("web-2").await.unwrap();
        let patch = async |operation| {
            let patch = json!([operation]).to_string();
            scope.kubectl(&["patch", "rollouts/web-2", "--subresource=status", "--type=json", "-p", &patch]).await;
        };
        for place in ["", "/gates/0", "/targets/0", "/milestones/0", "/paused"] {
            let path = format!("/status{place}/veto");
            patch(json!({"op": "add", "path": path, "value": {"by": "security"}})).await;
            assert!(scope.until_waiting("web", "InvalidRollout").await.contains("unknown field `veto`"));
            assert_refused(scope.approve("web-2", GATE).await, Code::FailedPrecondition, "cannot be read");
            assert_eq!(scope.get("Rollout", "web-2").await.pointer(&path), Some(&json!({"by": "security"})));
            patch(json!({"op": "remove", "path": path})).await;
            scope.until_waiting("web", "Paused").await;
        }
    });
}
