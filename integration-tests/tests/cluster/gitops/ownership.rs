//! Helm's fields stay Helm's: no upgrade meets a conflict, and its manifest shows no drift.

use tranche_proto::v1;

use super::{
    assert_no_drift,
    chart::{LAST_GATE, helm, install, pass_gates, upgrade},
    is_paused,
};
use crate::{
    harness::{Scope, image, in_namespace},
    in_place::GATE,
};

async fn assert_in_sync(scope: &Scope<'_>) {
    let manifest = helm(scope, &["get", "manifest", "web"]).await.ok();
    assert_no_drift(scope, &[], &manifest).await;
    assert_no_drift(scope, &["--server-side", "--field-manager=helm"], &manifest).await;
}

/// Helm applies on the server, and forces nothing.
async fn upgrade_to(scope: &Scope<'_>, tag: &str) {
    upgrade(scope, &format!("tag={tag}"), &["--server-side=true"]).await.ok();
}

fn shows_no_drift(explicit: bool) {
    in_namespace(async |scope| {
        install(&scope, explicit).await;
        assert_in_sync(&scope).await;
        upgrade_to(&scope, "v2").await;
        for gate in [GATE, LAST_GATE] {
            scope.until_gate("web-2", gate).await;
            assert_in_sync(&scope).await;
            upgrade_to(&scope, "v2").await;
            assert!(is_paused(&scope).await);
            scope.pass("web-2", gate).await;
        }
        scope.until_ready("web-2").await;
        assert_in_sync(&scope).await;
    });
}

#[test]
fn a_manifest_shows_no_drift_before_during_or_after() {
    shows_no_drift(false);
}

#[test]
fn nor_does_one_that_states_paused_and_replicas() {
    shows_no_drift(true);
}

/// Runs `command` on an installed chart, and then has Helm release v3 as `rollout`.
fn upgrades_after(rollout: &str, command: impl AsyncFnOnce(&Scope<'_>)) {
    in_namespace(async |scope| {
        install(&scope, true).await;
        command(&scope).await;
        upgrade_to(&scope, "v3").await;
        pass_gates(&scope, rollout).await;
        scope.until_replicas(&[("v3", 4)]).await;
        assert_in_sync(&scope).await;
    });
}

#[test]
fn an_upgrade_follows_a_start() {
    upgrades_after("web-3", async |scope| {
        let images = [("app".to_owned(), image("v2"))].into();
        let request = v1::StartRolloutRequest {
            namespace: scope.namespace.clone(),
            plan: "web".to_owned(),
            images,
            ..Default::default()
        };
        scope.world.commands().start_rollout(request).await.unwrap();
    });
}

#[test]
fn an_upgrade_follows_an_undo() {
    upgrades_after("web-4", async |scope| {
        upgrade_to(scope, "v2").await;
        pass_gates(scope, "web-2").await;
        scope.undo("web", 0).await.unwrap();
        scope.until_ready("web-3").await;
    });
}

#[test]
fn an_upgrade_follows_an_abort() {
    upgrades_after("web-3", async |scope| {
        upgrade_to(scope, "v2").await;
        scope.until_gate("web-2", GATE).await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        assert_in_sync(scope).await;
    });
}
