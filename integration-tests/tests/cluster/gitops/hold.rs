//! kubectl commands that would lift an ordinary pause.

use tranche_proto::v1::Outcome;
use tranche_sandbox::Program;

use super::is_paused;
use crate::{
    harness::{App, Scope, eventually, in_namespace},
    in_place::{CANARY, GATE, adopt, hold_at_gate},
};

/// Asserts that `web-2` is held at its gate, and ends as usual once that is approved.
async fn assert_held(scope: &Scope<'_>) {
    assert!(is_paused(scope).await);
    scope.until_gate("web-2", GATE).await;
    scope.until_replicas(&[("v1", 9), ("v2", 2)]).await;
    scope.approve("web-2", GATE).await.unwrap();
    assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Released);
    assert!(!is_paused(scope).await);
}

/// kubectl reads the object first, and fails if the controller writes its status in between.
async fn replace(scope: &Scope<'_>, app: &App) {
    eventually("a replace", async || {
        let ran = scope.run(Program::Kubectl, &["replace", "-f-"], &app.0.to_string()).await;
        if ran.stderr.contains("the object has been modified") { Err(ran.stderr) } else { Ok(ran.ok()) }
    })
    .await;
}

#[test]
fn the_hold_survives_a_replace() {
    in_namespace(async |scope| {
        let app = App::new("web", 10);
        adopt(&scope, &app, CANARY).await;
        // The manifest has neither our labels nor `paused`.
        replace(&scope, &app.version("v2")).await;
        scope.until_gate("web-2", GATE).await;
        replace(&scope, &app.version("v2")).await;
        assert_held(&scope).await;
    });
}

#[test]
fn the_hold_survives_a_resume() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10), CANARY).await;
        scope.kubectl(&["rollout", "resume", "deployment/web"]).await;
        assert_held(&scope).await;
    });
}
