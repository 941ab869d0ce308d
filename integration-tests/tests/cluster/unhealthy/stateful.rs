//! StatefulSets with broken pods, or with revisions from an older Kubernetes.

use serde_json::{Value, json};
use tranche_proto::v1::Outcome;

use super::set_state;
use crate::{
    harness::{App, in_namespace},
    in_place::{GATE, pods_of},
    kinds::{STATEFUL, adopt_with, as_kind, until_ready_pods},
};

fn parallel(app: App) -> App {
    app.with(&["spec", "podManagementPolicy"], "Parallel")
}

#[test]
fn a_broken_pod_at_the_bottom_is_replaced_first() {
    in_namespace(async |scope| {
        let plan = "progressDeadline: 20s, batches: [{to: 1, after: [{approval: {}}]}]";
        let app = adopt_with(&scope, STATEFUL, 3, plan, parallel).await;
        set_state(&scope, "web-0", "crashing").await;
        scope.until(STATEFUL, "web", |set| set["status"]["readyReplicas"] == 2).await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        assert_eq!(pods_of(&scope, "v2").await, ["web-0"]);
        scope.approve("web-2", GATE).await.unwrap();
        assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Released);
        assert_eq!(pods.fewest_available().await, 2);
        assert_eq!(scope.get(STATEFUL, "web").await["spec"]["updateStrategy"]["type"], "RollingUpdate");
    });
}

/// Kubernetes 1.33 wrote an empty `creationTimestamp` into every `metadata`, and a revision is never rewritten.
#[test]
fn one_whose_revision_was_made_by_an_older_kubernetes_is_adopted() {
    in_namespace(async |scope| {
        let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}});
        let volumes = json!([{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim}}}]);
        let app =
            as_kind(&App::new("web", 0), STATEFUL, &scope).with(&["spec", "template", "spec", "volumes"], volumes);
        scope.apply(&app.0).await;
        scope.until(STATEFUL, "web", |set| set["status"]["updateRevision"].is_string()).await;
        let mut revision = scope.list("ControllerRevision").await.remove(0);
        scope.api(STATEFUL).delete("web", &kube::api::DeleteParams::orphan()).await.unwrap();
        scope.until(STATEFUL, "web", Value::is_null).await;
        scope.delete("ControllerRevision", revision["metadata"]["name"].as_str().unwrap()).await;

        let (template, empty) = (&mut revision["data"]["spec"]["template"], Value::Null);
        template["metadata"]["creationTimestamp"] = empty.clone();
        template["spec"]["volumes"][0]["ephemeral"]["volumeClaimTemplate"]["metadata"]["creationTimestamp"] = empty;
        revision["metadata"] = json!({"name": revision["metadata"]["name"], "labels": revision["metadata"]["labels"]});
        (revision["apiVersion"], revision["kind"]) = ("apps/v1".into(), "ControllerRevision".into());
        let revision = serde_json::from_value(revision).unwrap();
        scope.api("ControllerRevision").create(&Default::default(), &revision).await.unwrap();
        scope.apply(&app.with(&["spec", "replicas"], 2).0).await;
        until_ready_pods(&scope, &[("v1", 2)]).await;
        assert_eq!(scope.list("ControllerRevision").await.len(), 1, "the controller should go on using the old one");

        scope.plan("web", "workload: {kind: StatefulSet, name: web}").await;
        assert_eq!(scope.until_ready("web-1").await.outcome(), Outcome::Adopted);
    });
}
