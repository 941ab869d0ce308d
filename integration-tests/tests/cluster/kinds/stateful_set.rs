//! StatefulSets.

use serde_json::json;
use tranche_proto::v1::Cause;

use super::{STATEFUL, adopt, adopt_with, tag_of, until_ready_pods};
use crate::{
    harness::{App, eventually, in_namespace, same},
    in_place::{CANARY, GATE},
};

#[test]
fn a_bad_image_that_is_reverted_recovers_with_no_pod_deleted_by_hand() {
    for policy in ["OrderedReady", "Parallel"] {
        in_namespace(async |scope| {
            let app = adopt_with(&scope, STATEFUL, 3, "onFailure: Hold", |app| {
                app.with(&["spec", "podManagementPolicy"], policy)
            })
            .await;
            let pods = scope.log_pods().await;
            scope.apply(&app.version("v2").pods("state", "unpullable").0).await;
            scope.until_shown("web", &["web-2 cannot pull localhost/app:v2"]).await;
            scope.apply(&app.0).await;
            assert_eq!(scope.until_ready("web-3").await.cause(), Cause::Revert);
            until_ready_pods(&scope, &[("v1", 3)]).await;
            assert_eq!((pods.fewest_available().await, pods.created("v1").await), (2, 1));
        });
    }
}

#[test]
fn at_a_gate_a_pod_comes_back_on_its_own_version_and_scaling_keeps_the_share() {
    in_namespace(async |scope| {
        let app = adopt_with(&scope, STATEFUL, 5, CANARY, |app| app.with(&["spec", "ordinals", "start"], 10)).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        for (pod, tag) in [("web-10", "v1"), ("web-14", "v2")] {
            let uid = scope.get("Pod", pod).await["metadata"]["uid"].take();
            scope.delete("Pod", pod).await;
            let again = scope
                .until("Pod", pod, |pod| pod["metadata"]["uid"].is_string() && pod["metadata"]["uid"] != uid)
                .await;
            assert_eq!(tag_of(&again["spec"]), tag);
        }
        for (size, old, new) in [(10, 8, 2), (4, 3, 1)] {
            scope.kubectl(&["scale", "statefulset/web", &format!("--replicas={size}")]).await;
            until_ready_pods(&scope, &[("v1", old), ("v2", new)]).await;
        }
        scope.abort("web-2").await.unwrap();
        until_ready_pods(&scope, &[("v1", 4)]).await;
        assert_eq!(tag_of(&scope.get(STATEFUL, "web").await["spec"]["template"]["spec"]), "v2");
    });
}

#[test]
fn a_reap_keeps_the_claims_whatever_the_retention_policy() {
    in_namespace(async |scope| {
        let claim = json!([{"metadata": {"name": "data"}, "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}}]);
        let policy = json!({"whenDeleted": "Delete", "whenScaled": "Delete"});
        let with_claims = |app: App| {
            app.with(&["spec", "volumeClaimTemplates"], claim)
                .with(&["spec", "persistentVolumeClaimRetentionPolicy"], policy)
        };
        adopt_with(&scope, STATEFUL, 2, CANARY, with_claims).await;
        scope
            .until("PersistentVolumeClaim", "data-web-1", |claim| claim["metadata"]["ownerReferences"].is_array())
            .await;
        scope.tranche(&["delete", "web", "--reap"]).await.ok();
        // With no owner, the garbage collector has no reason to come for them later.
        let claims = scope.list("PersistentVolumeClaim").await;
        let marks: Vec<_> = claims
            .iter()
            .map(|it| (it["metadata"].get("ownerReferences"), it["metadata"].get("deletionTimestamp")))
            .collect();
        assert_eq!(marks, [(None, None); 2]);
    });
}

#[test]
fn a_deployment_of_the_same_name_has_a_plan_of_its_own() {
    in_namespace(async |scope| {
        adopt(&scope, STATEFUL, 1, CANARY).await;
        scope.deploy(&App::new("other", 1).with(&["metadata", "name"], "web")).await;
        scope.plan("other", "workload: {name: web}").await;
        scope.until_ready("other-1").await;
        let labels = async |kind: &str| scope.get(kind, "web").await["metadata"]["labels"]["tranche.dev/plan"].take();
        eventually("labels", async || {
            same(json!([labels(STATEFUL).await, labels("Deployment").await]), json!(["web", "other"]))
        })
        .await;
        assert!(scope.tranche(&["init", "sts/web"]).await.ok().contains("kind: StatefulSet"));
    });
}
