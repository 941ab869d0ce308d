//! `helm --wait` follows the rollout.

use std::pin::pin;

use serde_json::Value;
use tranche_proto::v1::Outcome;

use super::{
    chart::{LAST_GATE, helm, install, upgrade},
    is_paused,
};
use crate::{
    harness::{Ran, Scope, in_namespace},
    in_place::GATE,
};

/// Asserts that `command` runs for as long as `rollout` has gates, and then succeeds.
async fn assert_waits_for(scope: &Scope<'_>, rollout: &str, command: impl Future<Output = Ran>) {
    let mut command = pin!(command);
    let gates = async {
        scope.pass(rollout, GATE).await;
        scope.until_gate(rollout, LAST_GATE).await;
    };
    tokio::select! {
        biased;
        ran = &mut command => panic!("Helm did not wait: {ran:?}"),
        () = gates => {}
    }
    scope.approve(rollout, LAST_GATE).await.unwrap();
    command.await.ok();
    assert_eq!(scope.rollout(rollout).await.outcome(), Outcome::Released);
    assert!(!is_paused(scope).await);
}

/// Asserts that Helm gave up because of the rollout, and not because its own time ran out.
fn assert_failed_with(ran: &Ran, cause: &str) {
    assert_ne!(ran.code, 0);
    assert!(ran.stderr.contains("web-2 failed") && ran.stderr.contains(cause), "{ran:?}");
    assert!(!ran.stderr.contains("deadline exceeded"), "{ran:?}");
}

#[test]
fn an_install_returns_with_the_workload_under_the_hold() {
    in_namespace(async |scope| {
        install(&scope, true).await;
        assert_eq!(scope.rollout("web-1").await.outcome(), Outcome::Adopted);
        let deployment = scope.get("Deployment", "web").await;
        assert_eq!(deployment["metadata"]["labels"]["tranche.dev/plan"], "web");
        assert_eq!(deployment["status"]["availableReplicas"], 4);
    });
}

#[test]
fn an_upgrade_and_a_rollback_wait_for_their_gates() {
    in_namespace(async |scope| {
        install(&scope, true).await;
        assert_waits_for(&scope, "web-2", upgrade(&scope, "tag=v2", &["--wait"])).await;
        scope.until_replicas(&[("v2", 4)]).await;
        assert_waits_for(&scope, "web-3", helm(&scope, &["rollback", "web", "--wait"])).await;
        scope.until_replicas(&[("v1", 4)]).await;
    });
}

#[test]
fn an_upgrade_that_keeps_the_template_starts_no_rollout() {
    in_namespace(async |scope| {
        install(&scope, true).await;
        upgrade(&scope, "tag=v1", &["--wait"]).await.ok();
        assert_eq!(scope.list("Rollout").await.len(), 1);
    });
}

#[test]
fn an_upgrade_fails_with_its_rollout_and_is_rolled_back_without_gates() {
    in_namespace(async |scope| {
        install(&scope, true).await;
        let pods = scope.log_pods().await;
        let ran = upgrade(&scope, "tag=v2,state=crashing", &["--wait"]).await;
        assert_failed_with(&ran, "keeps crashing");
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::PodsFailing);
        let status: Value = serde_json::from_str(&helm(&scope, &["status", "web", "-ojson"]).await.ok()).unwrap();
        assert_eq!(status["info"]["status"], "failed");

        helm(&scope, &["rollback", "web", "--wait"]).await.ok();
        assert_eq!(scope.rollout("web-3").await.outcome(), Outcome::RolledBack);
        assert!(!is_paused(&scope).await);
        assert_eq!((pods.fewest_available().await, pods.created("v1").await), (4, 0));
    });
}

#[test]
fn an_upgrade_fails_when_its_rollout_is_aborted() {
    in_namespace(async |scope| {
        install(&scope, true).await;
        let abort = async {
            scope.until_gate("web-2", GATE).await;
            scope.abort("web-2").await.unwrap();
        };
        let (ran, ()) = tokio::join!(upgrade(&scope, "tag=v2", &["--wait"]), abort);
        assert_failed_with(&ran, "aborted");
    });
}

#[test]
fn an_upgrade_fails_if_something_else_ships_in_its_place() {
    for command in [&["undo", "web"][..], &["start", "web", "--image", "app=localhost/app:v3"]] {
        in_namespace(async |scope| {
            install(&scope, true).await;
            let meddle = async {
                scope.until_gate("web-2", GATE).await;
                scope.tranche(command).await.ok();
                if command[0] == "start" {
                    scope.pass("web-3", GATE).await;
                    scope.pass("web-3", LAST_GATE).await;
                }
            };
            let (ran, ()) = tokio::join!(upgrade(&scope, "tag=v2", &["--wait"]), meddle);
            assert_ne!(ran.code, 0);
            assert!(!ran.stderr.contains("deadline exceeded"), "{ran:?}");
            assert!(scope.until_waiting("web", "ReleaseNotShipped").await.contains("web-2 did not complete"));
            assert_waits_for(&scope, "web-4", upgrade(&scope, "tag=v4", &["--wait", "--force-conflicts"])).await;
        });
    }
}
