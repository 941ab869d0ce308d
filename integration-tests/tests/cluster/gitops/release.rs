//! A plan's `release` ties it to one version of the workload's manifest.

use crate::{
    harness::{App, Scope, in_namespace},
    in_place::{GATE, adopt},
};

fn app(tag: &str) -> App {
    App::new("web", 4).version(tag).with(&["metadata", "annotations", "tranche.dev/release"], tag)
}

/// Only the second release's plan has a gate, which shows which plan a rollout has copied.
const FIRST_PLAN: &str = "release: v1";
const SECOND_PLAN: &str = "{release: v2, batches: [{to: 1, after: [{approval: {}}]}]}";

fn waits_for_both(first: impl AsyncFnOnce(&Scope<'_>), second: impl AsyncFnOnce(&Scope<'_>)) {
    in_namespace(async |scope| {
        adopt(&scope, &app("v1"), FIRST_PLAN).await;
        let pods = scope.log_pods().await;
        first(&scope).await;
        scope.until_waiting("web", "ReleaseMismatch").await;
        scope.kubectl(&["wait", "rolloutplan/web", "--for=condition=Ready=False"]).await;
        assert_eq!((scope.list("Rollout").await.len(), pods.created("v2").await), (1, 0));

        second(&scope).await;
        scope.pass("web-2", GATE).await;
        scope.until_ready("web-2").await;
        scope.until_replicas(&[("v2", 4)]).await;
    });
}

async fn apply_plan(scope: &Scope<'_>) {
    scope.plan("web", SECOND_PLAN).await;
}

async fn apply_workload(scope: &Scope<'_>) {
    scope.apply(&app("v2").0).await;
}

#[test]
fn the_plan_may_come_first() {
    waits_for_both(apply_plan, apply_workload);
}

#[test]
fn the_workload_may_come_first() {
    waits_for_both(apply_workload, apply_plan);
}

#[test]
fn kubectl_wait_never_returns_on_the_previous_release() {
    in_namespace(async |scope| {
        adopt(&scope, &app("v1"), FIRST_PLAN).await;
        for number in 2..=9 {
            let tag = format!("v{number}");
            let (workload, plan) = (app(&tag), format!("{{release: {tag}, after: [{{wait: 1s}}]}}"));
            if number % 2 == 0 {
                scope.apply(&workload.0).await;
            }
            scope.plan("web", &plan).await;
            let wait = [
                "wait",
                "rolloutplan/web",
                "--for=condition=Ready",
                "--timeout=2m",
                "-o=jsonpath={.status.rollout} {.status.phase}",
            ];
            let (seen, _) = tokio::join!(scope.kubectl(&wait), scope.apply(&workload.0));
            assert_eq!(seen, format!("web-{number} Complete"));
        }
    });
}
