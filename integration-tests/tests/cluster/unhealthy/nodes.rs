//! A DaemonSet with a node that has died.

use serde_json::json;
use tranche_proto::v1::Outcome;

use super::{kill_node, lose_pods_on, node_name};
use crate::{
    harness::{App, Scope, in_namespace},
    in_place::{GATE, pods_of},
    kinds::{DAEMON, adopt_with},
};

const PLAN: &str = "progressDeadline: 20s, batches: [{to: 1, after: [{approval: {}}]}]";

async fn four_nodes(scope: &Scope<'_>, plan: &str) -> App {
    let budget = |app: App| app.with(&["spec", "updateStrategy", "rollingUpdate"], json!({"maxUnavailable": 2}));
    adopt_with(scope, DAEMON, 4, plan, budget).await
}

async fn assert_live_nodes_get_it(scope: &Scope<'_>, app: &App) {
    scope.until(DAEMON, "web", |set| set["status"]["numberReady"] == 3).await;
    let pods = scope.log_pods().await;
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", GATE).await;
    assert_eq!(pods_of(scope, "v2").await.len(), 1);
    scope.approve("web-2", GATE).await.unwrap();
    assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Released);
    assert_eq!(pods_of(scope, "v2").await.len(), 3);
    assert_eq!(pods.fewest_available().await, 2);
    scope.until_event("NodeLeftOut", &node_name(scope, 0)).await;
}

#[test]
fn the_live_nodes_get_the_new_version() {
    in_namespace(async |scope| {
        let app = four_nodes(&scope, PLAN).await;
        assert_eq!(kill_node(&scope, 0).await, 1);
        assert_live_nodes_get_it(&scope, &app).await;
    });
}

#[test]
fn a_daemon_set_that_still_wants_the_dead_node_is_released_too() {
    in_namespace(async |scope| {
        let app = four_nodes(&scope, PLAN).await;
        assert_eq!(lose_pods_on(&scope, 0).await, 1);
        assert_live_nodes_get_it(&scope, &app).await;
    });
}

#[test]
fn after_a_failure_the_stable_pods_are_not_counted_as_new() {
    in_namespace(async |scope| {
        let app = four_nodes(&scope, PLAN).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        scope
            .until_status("web", "4 old pods", |status| {
                status
                    .targets
                    .first()
                    .and_then(|it| it.pods)
                    .is_some_and(|pods| (pods.upgraded, pods.old_ready) == (0, 4))
            })
            .await;
    });
}
