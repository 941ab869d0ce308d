//! The recreate strategy.

use serde_json::json;

use super::{GATE, adopt, pods_of};
use crate::harness::{App, PodLog, in_namespace};

const PLAN: &str = "{strategy: {recreate: {between: [{approval: {}}]}}, batches: [{to: 2, after: [{approval: {}}]}]}";

fn recreating(app: &App) -> App {
    app.with(&["spec", "strategy"], json!({"type": "Recreate"}))
}

async fn assert_never_together(pods: &PodLog) {
    let together = pods.events().await.into_iter().find(|event| event.alive.len() > 1);
    assert!(together.is_none(), "{together:?}");
}

#[test]
fn no_pod_runs_between_the_versions() {
    let app = App::new("web", 4).pods("stop-after", "500ms");
    for app in [recreating(&app), app] {
        in_namespace(async |scope| {
            adopt(&scope, &app, PLAN).await;
            let pods = scope.log_pods().await;
            scope.apply(&app.version("v2").0).await;
            scope.until_gate("web-2", "between-1").await;
            assert!(scope.list("Pod").await.is_empty());
            scope.approve("web-2", "between-1").await.unwrap();
            scope.until_gate("web-2", GATE).await;
            assert_eq!(pods_of(&scope, "v2").await.len(), 2);
            scope.approve("web-2", GATE).await.unwrap();
            scope.until_ready("web-2").await;
            assert_eq!((pods.created("v1").await, pods.created("v2").await), (0, 4));

            scope.undo("web", 0).await.unwrap();
            scope.until_ready("web-3").await;
            scope.until_replicas(&[("v1", 4)]).await;
            assert_never_together(&pods).await;
        });
    }
}

#[test]
fn it_is_the_default_for_a_recreate_deployment_and_an_abort_keeps_the_versions_apart() {
    in_namespace(async |scope| {
        let app = recreating(&App::new("web", 4).pods("stop-after", "500ms"));
        adopt(&scope, &app, super::CANARY).await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        scope.until_replicas(&[("v2", 1)]).await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        scope.until_replicas(&[("v1", 4)]).await;
        assert_never_together(&pods).await;
    });
}

#[test]
fn rolling_is_refused_for_a_recreate_deployment() {
    in_namespace(async |scope| {
        let app = recreating(&App::new("web", 2));
        adopt(&scope, &app, "strategy: {rolling: {}}").await;
        scope.apply(&app.version("v2").0).await;
        assert!(scope.until_waiting("web", "VerifyFailed").await.contains("Recreate"));
        scope.plan("web", "strategy: {recreate: {}}").await;
        scope.until_ready("web-2").await;
    });
}
