//! What can be written to a Rollout.

use kube::api::{Patch, PatchParams};
use serde_json::json;

use crate::{harness::in_namespace, pair};

#[test]
fn a_rollouts_spec_is_immutable_while_its_labels_and_status_are_not() {
    in_namespace(async |scope| {
        pair::hold_at(&scope, "before: [{approval: {}}]", "before-1").await;
        let (api, params) = (scope.api("Rollout"), PatchParams::default());
        let mut targets = scope.get("Rollout", "web-1").await["spec"]["targets"].take();
        targets[0]["template"]["spec"]["containers"][0]["image"] = "localhost/app:other".into();
        for spec in [json!({"cause": "Retry"}), json!({"plan": {"before": null}}), json!({"targets": targets})] {
            let result = api.patch("web-1", &params, &Patch::Merge(json!({"spec": spec}))).await;
            assert!(result.is_err_and(|error| error.to_string().contains("spec is immutable")), "{spec}");
        }

        let labelled = scope.patch("Rollout", "web-1", json!({"metadata": {"labels": {"team": "shop"}}})).await;
        assert_eq!(labelled["metadata"]["labels"]["team"], "shop");
        scope.approve("web-1", "before-1").await.unwrap();
        scope.until("Rollout", "web-1", |rollout| rollout["status"]["phase"] == "Complete").await;
    });
}
