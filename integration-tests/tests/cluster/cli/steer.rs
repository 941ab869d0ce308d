//! The commands that change a rollout, and `delete`.

use super::{CANARY, GATE, assert_exit, assert_has, json, web};
use crate::{
    harness::in_namespace,
    in_place::{adopt, hold_at_gate},
};

#[test]
fn commands_fill_in_the_current_rollout_and_gate() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &web(), CANARY).await;
        assert_eq!(scope.tranche(&["pause", "web"]).await.ok(), "rollout web-2 paused\n");
        scope.until_waiting("web", "Paused").await;
        assert!(json(&scope, &["resume", "web"]).await["paused"].is_null());
        assert_eq!(scope.tranche(&["abort", "web"]).await.ok(), "rollout web-2 aborted\n");
        scope.until_settled("web-2").await;
        assert_eq!(
            scope.tranche(&["retry", "web"]).await.ok(),
            "rollout web-2 retried as web-3, which releases app=localhost/app:v2\n"
        );
        scope.until_gate("web-3", GATE).await;

        assert_exit(
            &scope.tranche(&["approve", "web", "--rollout", "web-2", "--gate", GATE]).await,
            1,
            "already Failed",
        );
        assert_exit(&scope.tranche(&["abort", "api", "--rollout", "web-3"]).await, 1, "not a rollout of plan api");
        assert_exit(&scope.tranche(&["approve", "web", "--gate", "qa"]).await, 1, "has no gate \"qa\"");
        assert_eq!(scope.tranche(&["approve", "web"]).await.ok(), format!("rollout web-3 approved at gate {GATE}\n"));
        scope.until_ready("web-3").await;
        assert_exit(&scope.tranche(&["approve", "web"]).await, 1, "is not at a gate");
    });
}

#[test]
fn start_promote_and_undo() {
    in_namespace(async |scope| {
        adopt(&scope, &web(), CANARY).await;
        let start = ["start", "web", "--image", "app=localhost/app:v2"];
        assert_has(&scope.tranche(&start).await.ok(), "rollout web-2 releases app=localhost/app:v2");
        assert_eq!(json(&scope, &["promote", "web", "--reason", "hotfix"]).await["promoted"]["reason"], "hotfix");
        assert_eq!(json(&scope, &[&start[..], &["--wait"]].concat()).await["outcome"], "Released");

        assert_has(&scope.tranche(&["undo", "web", "--wait"]).await.ok(), "web-3 is Complete (RolledBack)");
        scope.until_replicas(&[("v1", 3)]).await;
        assert_has(&scope.tranche(&["undo", "web", "--to", "1", "--wait"]).await.ok(), "already has that revision");
    });
}

#[test]
fn delete_keeps_the_version_chosen() {
    for (keep, tag) in [("stable", "v1"), ("new", "v2")] {
        in_namespace(async |scope| {
            hold_at_gate(&scope, &web(), CANARY).await;
            assert_exit(&scope.tranche(&["delete", "web"]).await, 1, "say which to keep");
            assert_has(&scope.tranche(&["delete", "web", "--keep", keep]).await.ok(), "web deleted");
            scope.until_replicas(&[(tag, 3)]).await;
        });
    }
}

#[test]
fn delete_reaps() {
    in_namespace(async |scope| {
        adopt(&scope, &web(), CANARY).await;
        let reap = ["delete", "web", "--reap", "--grace-period", "1s", "--timeout", "2m"];
        assert_has(&scope.tranche(&reap).await.ok(), "Deployment web deleted");
        assert!(scope.list("Pod").await.is_empty());
    });
}
