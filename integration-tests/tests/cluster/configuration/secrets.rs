//! A Secret has no earlier version, so a new one goes to whichever pods run.

use tranche_proto::v1::{Cause, Outcome};

use super::*;
use crate::{
    harness::{in_installation, in_namespace},
    in_place::{CANARY, GATE},
    kinds::until_ready_pods,
};

const PLAN: &str = "config: {secrets: Restart}, gather: 1s";

pub(super) fn secret(password: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": password}})
}

pub(super) fn mounting_secret(app: &App) -> App {
    let volume = json!({"name": "db", "projected": {"sources": [{"secret": {"name": "db"}}]}});
    app.with(&["spec", "template", "spec", "volumes"], json!([volume]))
}

async fn start(scope: &Scope<'_>) -> App {
    let app = mounting_secret(&App::new("web", SIZE));
    scope.apply(&secret("first-password")).await;
    scope.deploy(&app).await;
    scope.plan("web", &format!("{{{PLAN}, {CANARY}}}")).await;
    app
}

async fn until_all_replaced(scope: &Scope<'_>, before: &[Value]) {
    eventually("new pods", async || same(pod_uids(scope).await.iter().any(|uid| before.contains(uid)), false)).await;
    until_ready_pods(scope, &[("v1", SIZE)]).await;
}

#[test]
fn a_rotation_is_gated_and_reaches_the_stable_pods_after_a_failure() {
    in_namespace(async |scope| {
        let app = start(&scope).await;
        scope.until_ready("web-1").await;
        scope.apply(&secret("second-password")).await;
        scope.pass("web-2", GATE).await;
        assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Released);
        let diff = scope.tranche(&["diff", "web"]).await.ok();
        assert_eq!(diff, "from web-1 to web-2:\nSecret db\n  - earlier data\n  + other data\n");

        // One rotation comes with the release that fails, and the next after it.
        until_ready_pods(&scope, &[("v1", SIZE)]).await;
        let mut before = pod_uids(&scope).await;
        scope.apply(&secret("third-password")).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-3", GATE).await;
        scope.abort("web-3").await.unwrap();
        for (rollout, next) in [("web-4", Some("fourth-password")), ("web-5", None)] {
            assert_eq!(scope.until_settled(rollout).await.cause(), Cause::Restart);
            until_all_replaced(&scope, &before).await;
            before = pod_uids(&scope).await;
            if let Some(password) = next {
                scope.apply(&secret(password)).await;
            }
        }
        scope.until_waiting("web", "RevisionBarred").await;

        let stored = scope.kubectl(&["get", "rolloutplans,rollouts,deployments,events,configmaps", "-oyaml"]).await;
        let all = stored + &scope.world.log_of(&scope.namespace).concat();
        assert!(!all.contains("-password") && !all.contains("LXBhc3N3b3Jk"), "{all}");
    });
}

#[test]
fn a_rotation_that_fails_by_itself_is_not_forced_on_the_stable_pods() {
    in_namespace(async |scope| {
        start(&scope).await;
        scope.until_ready("web-1").await;
        let before = pod_uids(&scope).await;
        scope.apply(&secret("wrong")).await;
        scope.until_gate("web-2", GATE).await;
        scope.abort("web-2").await.unwrap();
        scope.until_waiting("web", "Reverted").await;
        scope.apply(&secret("right")).await;
        scope.until_gate("web-3", GATE).await;
        let now = pod_uids(&scope).await;
        assert!(before.iter().all(|uid| now.contains(uid)));
    });
}

#[test]
fn by_default_an_installation_may_not_watch_secrets_and_a_plan_says_so() {
    in_installation(async |scope| {
        let as_executor = "--as=system:serviceaccount:tranche-system:tranche-executor";
        for verb in ["list", "watch"] {
            let ran = scope
                .run(tranche_sandbox::Program::Kubectl, &["auth", "can-i", verb, "secrets", as_executor], "")
                .await;
            assert_eq!(ran.stdout, "no\n");
        }
        start(&scope).await;
        assert!(scope.until_waiting("web", "VerifyFailed").await.contains("the chart's `config.secrets`"));
    });
}
