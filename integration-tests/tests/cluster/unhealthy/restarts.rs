//! A reloader marks a template that has failed.

use serde_json::json;
use tranche_proto::v1::Outcome;

use crate::{
    harness::{App, Scope, in_namespace},
    in_place::{CANARY, GATE, hold_at_gate, pods_of},
    kinds::until_ready_pods,
};

async fn reload(scope: &Scope<'_>, hash: &str) {
    let metadata = json!({"annotations": {"reloader.stakater.com/last-reloaded-from": hash}});
    scope.patch("Deployment", "web", json!({"spec": {"template": {"metadata": metadata}}})).await;
}

#[test]
fn the_stable_pods_restart_and_the_failed_version_stays_barred() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 3), CANARY).await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        until_ready_pods(&scope, &[("v1", 3)]).await;
        let pods = scope.log_pods().await;
        for (hash, rollout) in [("a", "web-3"), ("b", "web-4")] {
            let before = pods_of(&scope, "v1").await;
            reload(&scope, hash).await;
            assert_eq!(scope.until_settled(rollout).await.outcome(), Outcome::Restarted);
            until_ready_pods(&scope, &[("v1", 3)]).await;
            assert!(pods_of(&scope, "v1").await.iter().all(|pod| !before.contains(pod)));
            scope.until_waiting("web", "RevisionBarred").await;
        }
        assert_eq!((pods.created("v2").await, pods.fewest_available().await), (0, 3));

        scope.tranche(&["retry", "web"]).await.ok();
        scope.pass("web-5", GATE).await;
        until_ready_pods(&scope, &[("v2", 3)]).await;
    });
}

#[test]
fn a_release_that_is_marked_on_its_way_has_shipped() {
    in_namespace(async |scope| {
        let app = App::new("web", 3).with(&["metadata", "annotations", "tranche.dev/release"], "7");
        hold_at_gate(&scope, &app, &format!("{{release: '7', {CANARY}}}")).await;
        reload(&scope, "a").await;
        scope.pass("web-3", GATE).await;
        assert_eq!(scope.until_ready("web-3").await.outcome(), Outcome::Released);
    });
}
