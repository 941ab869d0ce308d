//! Other admission controllers.

use kube::{
    Api,
    api::{ApiResource, DynamicObject, GroupVersionKind, PostParams},
};
use serde_json::{Value, json};

use crate::{
    harness::{App, Scope, eventually, in_namespace, same},
    in_place::{CANARY, adopt},
};

/// Has a policy change every write to one of the namespace's `apps` resources. It takes a moment to come into force.
pub(super) async fn mutate(scope: &Scope<'_>, resource: &str, expression: &str) {
    let create = async |kind: &str, spec: Value| {
        let kind = GroupVersionKind::gvk("admissionregistration.k8s.io", "v1beta1", kind);
        let resource = ApiResource::from_gvk(&kind);
        let object = DynamicObject::new(&scope.namespace, &resource).data(json!({"spec": spec}));
        Api::all_with(scope.world.client.clone(), &resource).create(&Default::default(), &object).await.unwrap();
    };
    let policy = json!({
        "matchConstraints": {
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": scope.namespace}},
            "resourceRules": [
                {"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": [resource], "operations": ["CREATE", "UPDATE"]},
            ],
        },
        "reinvocationPolicy": "Never",
        "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": expression}}],
    });
    create("MutatingAdmissionPolicy", policy).await;
    create("MutatingAdmissionPolicyBinding", json!({"policyName": scope.namespace})).await;
}

#[test]
fn a_policy_that_edits_the_templates_of_sets_is_named() {
    in_namespace(async |scope| {
        let app = App::new("web", 4);
        adopt(&scope, &app, CANARY).await;
        let edit = "!object.spec.template.spec.containers[0].image.endsWith('v2') ? Object{} : \
                    Object{spec: Object.spec{template: Object.spec.template{spec: \
                    Object.spec.template.spec{subdomain: 'edited'}}}}";
        mutate(&scope, "replicasets", edit).await;
        let mut probe = app.version("v2").with(&["kind"], "ReplicaSet").0;
        probe["spec"]["strategy"].take();
        let probe = serde_json::from_value(probe).unwrap();
        eventually("the policy", async || {
            let dry_run = PostParams { dry_run: true, ..Default::default() };
            let set = scope.api("ReplicaSet").create(&dry_run, &probe).await.unwrap();
            same(&set.data["spec"]["template"]["spec"]["subdomain"], &json!("edited"))
        })
        .await;

        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        let message = scope.until_waiting("web", "VerifyFailed").await;
        assert!(message.contains("admission changed the pod template of ReplicaSet web-"), "{message}");
        assert_eq!(pods.fewest_available().await, 4);
    });
}
