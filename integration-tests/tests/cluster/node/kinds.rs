//! A StatefulSet with real pods.

use serde_json::json;
use tranche_proto::v1::Outcome;

use super::{in_container, on_node, server, starting_with};
use crate::{
    in_place::{CANARY, GATE},
    kinds::{as_kind, until_ready_pods},
};

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_stateful_set_rolls_in_gated_batches_and_reverts_a_crash() {
    on_node(async |scope| {
        let app = as_kind(&in_container(&server("web", 3), "lifecycle", json!({})), "StatefulSet", &scope);
        scope.apply(&app.0).await;
        until_ready_pods(&scope, &[("v1", 3)]).await;
        scope
            .plan("web", &format!("{{workload: {{kind: StatefulSet, name: web}}, failEarly: {{after: 1s}}, {CANARY}}}"))
            .await;
        scope.until_ready("web-1").await;
        let pods = scope.log_pods().await;

        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        until_ready_pods(&scope, &[("v1", 2), ("v2", 1)]).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;

        scope.apply(&starting_with(&app.version("v3"), "exit 1").0).await;
        assert_eq!(scope.until_settled("web-3").await.outcome(), Outcome::PodsFailing);
        until_ready_pods(&scope, &[("v2", 3)]).await;
        assert_eq!((pods.fewest_available().await, pods.created("v3").await), (2, 1));
    });
}
