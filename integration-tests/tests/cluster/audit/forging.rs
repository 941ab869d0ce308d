//! Someone with every right in the namespace tries to put another name on a release.

use serde_json::{Value, json};

use super::{STAMP, credit, kubectl_as};
use crate::{
    harness::{App, Scope, in_namespace},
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
