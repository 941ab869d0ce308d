//! After each sort of release, one screen says what runs, what happened, who did it and what to type next.

use serde_json::json;

use super::kubectl_as;
use crate::{
    checks::SUCCEEDS,
    harness::{Answer, App, Scope, Server, in_namespace},
    in_place::{GATE, adopt},
};

async fn release(scope: &Scope<'_>, app: &App, cause: &str) {
    let manifest = app.with(&["metadata", "annotations", "kubernetes.io/change-cause"], cause).0.to_string();
    kubectl_as(scope, "developer", &["apply", "-f-"], &manifest).await;
}

async fn assert_screen(scope: &Scope<'_>, texts: &[&str]) {
    let screen = scope.until_shown("web", &[texts, &["By:      developer, at "]].concat()).await;
    println!("{screen}");
    assert!(screen.lines().count() <= 24, "{screen}");
}

#[test]
fn five_releases() {
    in_namespace(async |scope| {
        let (metrics, app) = (Server::start(&[Answer::series(&["0.001"])]).await, App::new("web", 4));
        let plan = format!(
            "{{failEarly: {{after: 1s}}, before: [{{name: migrate, when: ImageChanged, pod: {{{SUCCEEDS}}}}}], \
             batches: [{{to: 1, after: [{{name: qa, approval: {{}}}}, \
             {{name: errors, metric: {{address: '{}', query: errors, max: '0.01'}}}}]}}]}}",
            metrics.url
        );
        adopt(&scope, &app, &plan).await;
        let [undo, retry, logs] =
            ["undo", "retry", "logs"].map(|it| format!("tranche {it} web -n {}", scope.namespace));
        let stable = "Running: app=localhost/app:v2 on 4 pods, from web-2\nRollout:";

        release(&scope, &app.version("v2"), "new cart").await;
        scope.pass("web-2", GATE).await;
        let change = "Change:  containers[app].image, from localhost/app:v1 to localhost/app:v2";
        let result = "Result:  every batch and gate is done";
        assert_screen(&scope, &[stable, change, "Reason:  new cart", result, "approval; approved by ", &undo]).await;

        release(&scope, &app.version("v3").pods("state", "crashing"), "faster search").await;
        let (problem, next) = ("Problem: web-3 failed: ", format!("Next:    {logs}; then release a fix, or {retry}"));
        let steps = "failed   batch 1: 1 new pod\n  not run  gate batch-1-after-1";
        assert_screen(&scope, &[stable, problem, "keeps crashing", steps, "Reason:  faster search", &next]).await;

        metrics.answer(&[Answer::series(&["0.30000000000000004"])]);
        release(&scope, &app.version("v4"), "faster search, mended").await;
        scope.pass("web-4", GATE).await;
        let (problem, next) = ("Problem: web-4 failed: ", format!("Next:    release a fix, or {retry}, or {undo}"));
        let step = "failed   gate batch-1-after-2 (errors): metric at most 0.01; 0.3 is above the maximum of 0.01";
        assert_screen(&scope, &[stable, problem, step, &next]).await;

        metrics.answer(&[Answer::series(&["0.001"])]);
        let env = json!([{"name": "CACHE", "value": "on"}]);
        let tuned = app.version("v2").with(&["spec", "template", "spec", "containers", "0", "env"], env);
        release(&scope, &tuned, "turn the cache on").await;
        scope.pass("web-5", GATE).await;
        let step = "skipped  gate before-1 (migrate): pod, if an image changed; no image has changed";
        let running = "Running: app=localhost/app:v2 on 4 pods, from web-5\nRollout:";
        assert_screen(&scope, &[running, "Change:  containers[app].env[CACHE].value, added", step, result, &undo])
            .await;

        release(&scope, &tuned.version("v6"), "checkout is down").await;
        scope.until_gate("web-6", GATE).await;
        scope.promote("web-6").await.unwrap();
        let by = format!("by {}: a hotfix", scope.rollout("web-6").await.promoted.unwrap().user);
        let result = format!("Result:  every batch is done; 2 gates were skipped {by}");
        let step = format!("skipped  gate batch-1-after-1 (qa): approval; promoted past {by}");
        assert_screen(&scope, &["Running: app=localhost/app:v6 on 4 pods", &result, &step, &undo]).await;

        scope.undo("web", 0).await.unwrap();
        scope.until_ready("web-7").await;
        release(&scope, &tuned.version("v6"), "checkout is down").await;
        scope.until_shown("web", &["Problem: the workload's template (localhost/app:v6) was undone by web-7"]).await;
    });
}
