//! Someone with every right in the namespace tries to put another name on a release.

use rustix::process::Signal;
use serde_json::{Value, json};
use tranche_sandbox::Program;

use super::{STAMP, credit, kubectl_as};
use crate::{
    cli::assert_exit,
    harness::{App, Scope, in_namespace, in_own_installation},
    in_place::adopt,
};

async fn patch(scope: &Scope<'_>, user: &str, patch: Value) {
    kubectl_as(scope, user, &["patch", "deployment/web", "--type=merge", "-p", &patch.to_string()], "").await;
}

fn template(tag: &str) -> Value {
    json!({"template": App::new("web", 2).version(tag).0["spec"]["template"]})
}

#[test]
fn a_name_that_comes_with_the_change_or_after_it_is_not_taken() {
    in_namespace(async |scope| {
        let app = App::new("web", 2).with(&["metadata", "annotations", "tranche.dev/release"], "1");
        adopt(&scope, &app, "release: '1'").await;
        // No rollout starts while the token differs, which leaves time to meddle.
        let annotations = json!({STAMP: "victim", "tranche.dev/release": "2"});
        patch(&scope, "forger", json!({"metadata": {"annotations": annotations}, "spec": template("v2")})).await;
        for forged in [json!({"annotations": {STAMP: "victim"}}), json!({"annotations": {STAMP: null}})] {
            patch(&scope, "accomplice", json!({"metadata": forged})).await;
        }
        scope.plan("web", "release: '2'").await;
        scope.until_ready("web-2").await;
        assert_eq!(credit(&scope, "web-2").await[0], "forger");
    });
}

#[test]
fn a_name_that_was_there_before_the_plan_is_not_taken() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 2).with(&["metadata", "annotations", STAMP], "victim"), "{}").await;
        assert_eq!(credit(&scope, "web-1").await[0], "");

        let labelled = App::new("api", 1).with(&["metadata", "labels", "tranche.dev/plan"], "api");
        let manifest = labelled.with(&["metadata", "annotations", STAMP], "victim").0.to_string();
        kubectl_as(&scope, "forger", &["create", "-f-"], &manifest).await;
        scope.plan("api", "{}").await;
        scope.until_ready("api-1").await;
        assert_eq!(credit(&scope, "api-1").await[0], "forger");
    });
}

#[test]
fn a_name_that_is_written_while_the_label_is_off_is_not_taken() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 2), "{}").await;
        let labels = json!({"tranche.dev/hold": "released", "tranche.dev/plan": null});
        patch(&scope, "forger", json!({"metadata": {"labels": labels, "annotations": {STAMP: "victim"}}})).await;
        patch(&scope, "forger", json!({"metadata": {"annotations": {STAMP: "victim"}}, "spec": template("v2")})).await;
        patch(&scope, "forger", json!({"metadata": {"labels": {"tranche.dev/plan": "web"}}})).await;
        scope.until_ready("web-2").await;
        assert_ne!(credit(&scope, "web-2").await[0], "victim");
    });
}

#[test]
fn neither_the_status_nor_a_webhook_that_is_down_lets_a_false_name_in() {
    in_own_installation(json!({"hold": "webhook"}), async |scope| {
        adopt(&scope, &App::new("web", 2), "{}").await;
        let forged = json!({"annotations": {STAMP: "victim"}});
        let patch = json!({"metadata": forged}).to_string();
        let ran =
            scope.run(Program::Kubectl, &["patch", "deployment/web", "--subresource=status", "-p", &patch], "").await;
        assert_exit(&ran, 1, "only the hold writes");

        let pair = |target: &str, mut metadata: Value| {
            metadata["name"] = json!("pair");
            let spec = json!({"workload": {"name": target}, "strategy": {"pair": {"source": "old"}}});
            json!({"apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": metadata, "spec": spec})
                .to_string()
        };
        kubectl_as(&scope, "victim", &["apply", "-f-"], &pair("one", json!({}))).await;
        scope.world.executor.lock().stop(Signal::KILL);
        let apply = async |manifest: String| scope.run(Program::Kubectl, &["apply", "-f-"], &manifest).await;
        assert_exit(&apply(pair("two", json!({}))).await, 1, "remove the plan's annotation");
        scope.kubectl(&["annotate", "rolloutplan/pair", &format!("{STAMP}-")]).await;
        assert_exit(&apply(pair("two", forged)).await, 1, "remove the plan's annotation");
        apply(pair("two", json!({}))).await.ok();
    });
}
