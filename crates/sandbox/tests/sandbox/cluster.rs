//! What the control plane offers besides Deployments.

use k8s_openapi::api::{
    apps::v1::{DaemonSet, StatefulSet},
    authentication::v1::TokenRequest,
    core::v1::{ConfigMap, Pod, ServiceAccount},
};
use kube::{
    Api, Client, Resource, ResourceExt,
    api::{ApiResource, DynamicObject, GroupVersionKind},
};
use serde_json::json;

use crate::harness::{SANDBOX, eventually, in_namespace, workload_spec};

#[test]
fn stateful_sets_become_ready() {
    in_namespace("stateful", async |scope| {
        let mut spec = workload_spec();
        spec["replicas"] = 3.into();
        scope.apply::<StatefulSet>("app", json!({"spec": spec})).await;
        eventually("three ready replicas", async || {
            let status = scope.api::<StatefulSet>().get("app").await.unwrap().status?;
            status.ready_replicas.filter(|&ready| ready == 3)
        })
        .await;
    });
}

#[test]
fn daemon_sets_become_ready() {
    in_namespace("daemon", async |scope| {
        scope.apply::<DaemonSet>("app", json!({"spec": workload_spec()})).await;
        eventually("a ready pod", async || {
            let status = scope.api::<DaemonSet>().get("app").await.unwrap().status?;
            (status.number_ready == 1).then_some(())
        })
        .await;
    });
}

#[test]
fn service_accounts_get_tokens_and_rbac_applies() {
    in_namespace("tokens", async |scope| {
        scope.apply::<ServiceAccount>("robot", json!({})).await;
        let issued: TokenRequest = scope
            .api::<ServiceAccount>()
            .create_subresource("token", "robot", &Default::default(), &TokenRequest::default())
            .await
            .unwrap();
        let mut config = SANDBOX.config();
        config.auth_info.token = Some(issued.status.unwrap().token.into());

        let pods = Api::<Pod>::all(Client::try_from(config).unwrap());
        let outcome = pods.list(&Default::default()).await;
        assert!(matches!(outcome, Err(kube::Error::Api(status)) if status.is_forbidden()));
    });
}

#[test]
fn dependents_of_custom_resources_are_collected() {
    in_namespace("owners", async |scope| {
        let kind = ApiResource::from_gvk(&GroupVersionKind::gvk("example.com", "v1", "Widget"));
        let widgets = Api::namespaced_with(SANDBOX.client(), scope.0, &kind);
        let widget = DynamicObject::new("owner", &kind);
        let widget = widgets.create(&Default::default(), &widget).await.unwrap();
        let owned = json!({"metadata": {"ownerReferences": [widget.owner_ref(&kind)]}});
        scope.apply::<ConfigMap>("dependent", owned).await;

        widgets.delete(&widget.name_any(), &Default::default()).await.unwrap();
        eventually("the dependent to go", async || {
            let dependent = scope.api::<ConfigMap>().get_opt("dependent").await.unwrap();
            dependent.is_none().then_some(())
        })
        .await;
    });
}
