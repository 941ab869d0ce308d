//! `tranche restart`.

use tranche_proto::v1::Outcome;

use super::{CANARY, GATE, adopt, hold_at_gate, pods_of};
use crate::{
    cli::assert_exit,
    harness::{App, Scope, in_namespace},
    kinds::{self, until_ready_pods},
};

async fn assert_restarts(scope: &Scope<'_>, rollout: &str, tag: &str, fewest: u32) {
    let uids =
        async || scope.list("Pod").await.into_iter().map(|pod| pod["metadata"]["uid"].clone()).collect::<Vec<_>>();
    until_ready_pods(scope, &[(tag, 3)]).await;
    let (before, pods) = (uids().await, scope.log_pods().await);
    scope.tranche(&["restart", "web", "--wait"]).await.ok();
    assert_eq!(scope.until_settled(rollout).await.outcome(), Outcome::Restarted);
    until_ready_pods(scope, &[(tag, 3)]).await;
    assert!(uids().await.iter().all(|uid| !before.contains(uid)));
    assert!(pods.fewest_available().await >= fewest);
}

#[test]
fn it_replaces_every_pod_within_the_budget_and_the_manifest_does_not_undo_it() {
    in_namespace(async |scope| {
        let app = App::new("web", 3);
        hold_at_gate(&scope, &app, &format!("{{historyLimit: 2, {CANARY}}}")).await;
        assert_exit(&scope.tranche(&["restart", "web"]).await, 1, "web-2 is under way");
        scope.pass("web-2", GATE).await;
        scope.until_ready("web-2").await;
        for rollout in ["web-3", "web-4", "web-5"] {
            assert_restarts(&scope, rollout, "v2", 3).await;
        }
        scope.until("Rollout", "web-3", |pruned| pruned.is_null()).await;

        let restarted = pods_of(&scope, "v2").await;
        scope.apply(&app.version("v2").0).await;
        // It goes back past every restart, which also shows that applying the manifest started no rollout.
        assert_eq!(pods_of(&scope, "v2").await, restarted);
        assert_exit(&scope.tranche(&["undo", "web"]).await, 0, "web-6 returns to app=localhost/app:v1");
        scope.until_ready("web-6").await;
        scope.apply(&app.version("v2").0).await;
        assert!(scope.until_waiting("web", "RevisionBarred").await.contains("was undone by web-6"));
        assert_exit(&scope.tranche(&["history", "web"]).await, 0, "Complete (Restarted), undone");
    });
}

#[test]
fn after_a_failure_it_restarts_the_stable_pods_and_starts_no_failed_one() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 3), "failEarly: {after: 1s}").await;
        scope.apply(&App::new("web", 3).version("v2").pods("state", "crashing").0).await;
        scope.until_settled("web-2").await;
        until_ready_pods(&scope, &[("v1", 3)]).await;
        let pods = scope.log_pods().await;
        assert_restarts(&scope, "web-3", "v1", 3).await;
        assert_restarts(&scope, "web-4", "v1", 3).await;
        scope.until_shown("web", &["failed in web-2 (1 of the new pods kept failing", "or tranche undo web"]).await;
        scope.tranche(&["undo", "web", "--wait"]).await.ok();
        assert_exit(&scope.tranche(&["diff", "web"]).await, 0, "from web-2 to web-5");
        assert_eq!(pods.created("v2").await, 0);
    });
}

#[test]
fn it_works_on_the_other_kinds_at_rest_and_after_an_abort() {
    for kind in [kinds::STATEFUL, kinds::DAEMON] {
        in_namespace(async |scope| {
            let app = kinds::adopt(&scope, kind, 3, "batches: [{to: 1, after: [{approval: {}}]}]").await;
            assert_restarts(&scope, "web-2", "v1", 2).await;
            scope.apply(&app.version("v2").0).await;
            scope.until_gate("web-3", GATE).await;
            scope.abort("web-3").await.unwrap();
            scope.until_settled("web-3").await;
            assert_restarts(&scope, "web-4", "v1", 2).await;
        });
    }
}
