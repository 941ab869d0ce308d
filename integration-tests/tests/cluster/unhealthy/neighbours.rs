//! Controllers that read a Deployment's pods and sets: disruption budgets, autoscalers, and those that follow owners.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::{
    Api,
    api::{ApiResource, DynamicObject, GroupVersionKind},
};
use serde_json::{Value, json};

use super::{add_disruption_budget, evict};
use crate::{
    harness::{App, Scope, eventually, in_namespace, in_own_cluster, same},
    in_place::{CANARY, GATE, adopt, gate_at, hold_at_gate, pods_of, scale},
};

#[test]
fn a_node_can_be_drained_beside_a_canary_that_is_not_ready() {
    in_namespace(async |scope| {
        let app = App::new("web", 5);
        add_disruption_budget(&scope, 1).await;
        adopt(&scope, &app, CANARY).await;
        scope.apply(&app.version("v2").pods("state", "unready").0).await;
        eventually("the canary", async || same(pods_of(&scope, "v2").await.len(), 1)).await;
        // A change of its own makes the controller count afresh, and shows when it has.
        let patch = json!({"spec": {"unhealthyPodEvictionPolicy": "IfHealthyBudget"}});
        scope.patch("PodDisruptionBudget", "web", patch).await;
        scope.until("PodDisruptionBudget", "web", |budget| budget["status"]["observedGeneration"] == 2).await;
        assert!(evict(&scope, &pods_of(&scope, "v1").await[0]).await);
    });
}

#[test]
fn the_deployment_can_be_the_canarys_only_owner() {
    in_namespace(async |scope| {
        let plan = format!("{{strategy: {{rolling: {{canaryOwner: Deployment}}}}, {CANARY}}}");
        let pods = scope.log_pods().await;
        hold_at_gate(&scope, &App::new("web", 5).budget(2, 0), &plan).await;
        scope.until_replicas(&[("v1", 6), ("v2", 1)]).await;
        for set in scope.list("ReplicaSet").await {
            let owners = set["metadata"]["ownerReferences"].as_array().unwrap();
            assert_eq!(
                (owners.len(), &owners[0]["kind"], &owners[0]["controller"]),
                (1, &json!("Deployment"), &json!(true))
            );
        }
        assert_eq!(pods.most_of("v2").await, 1);
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;
        scope.until_replicas(&[("v2", 5)]).await;
    });
}

#[test]
fn an_old_pod_keeps_serving_through_a_scale_to_one_and_back() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10).budget(2, 0), &gate_at("50%")).await;
        let pods = scope.log_pods().await;
        scale(&scope, 1).await;
        scope.until_replicas(&[("v1", 1), ("v2", 1)]).await;
        scale(&scope, 10).await;
        scope.until_replicas(&[("v1", 7), ("v2", 5)]).await;
        assert!(pods.events().await.iter().all(|event| event.ready.get("v1") >= Some(&1)));
    });
}

/// A custom resource's list has the path and the shape of the external metrics API's answer.
async fn serve_queue_length(scope: &Scope<'_>, length: u32) {
    let (group, client) = ("external.metrics.k8s.io", &scope.world.client);
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let definition = json!({
        "metadata": {"name": format!("queue.{group}"), "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"plural": "queue", "kind": "ExternalMetricValue"},
            "versions": [{"name": "v1beta1", "served": true, "storage": true, "schema": schema}],
        },
    });
    let definition: CustomResourceDefinition = serde_json::from_value(definition).unwrap();
    Api::all(client.clone()).create(&Default::default(), &definition).await.unwrap();
    let kind =
        ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, "v1beta1", "ExternalMetricValue"), "queue");
    let value = DynamicObject::new("jobs", &kind).data(json!({"metricName": "queue", "value": length.to_string()}));
    let values = Api::namespaced_with(client.clone(), &scope.namespace, &kind);
    eventually("the metric", async || values.create(&Default::default(), &value).await.map_err(|it| it.to_string()))
        .await;
}

/// Within its tolerance of a tenth, an autoscaler on an average value asks for as many pods as it finds.
#[test]
fn an_autoscaler_on_an_external_average_takes_the_surge_for_the_size_only_within_its_tolerance() {
    in_own_cluster(async |scope| {
        scope.world.sandbox.as_ref().unwrap().start_autoscaler().await.unwrap();
        serve_queue_length(&scope, 30).await;
        hold_at_gate(&scope, &App::new("web", 30), &gate_at("50%")).await;
        let metric = json!({"metric": {"name": "queue"}, "target": {"type": "AverageValue", "averageValue": "1"}});
        let spec = json!({
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
            "maxReplicas": 100,
            "metrics": [{"type": "External", "external": metric}],
        });
        let kind = "HorizontalPodAutoscaler";
        scope
            .apply(&json!({"apiVersion": "autoscaling/v2", "kind": kind, "metadata": {"name": "web"}, "spec": spec}))
            .await;
        let wants_fewer = |autoscaler: &Value| {
            let mut conditions = autoscaler["status"]["conditions"].as_array().into_iter().flatten();
            conditions.any(|it| it["reason"] == "ScaleDownStabilized") && autoscaler["status"]["currentReplicas"] != 30
        };
        scope.until(kind, "web", wants_fewer).await;
        let size = scope.get("Deployment", "web").await["spec"]["replicas"].as_u64().unwrap();
        assert!((31..=33).contains(&size), "{size}");
    });
}

/// As kustomize's `commonLabels` makes it.
#[test]
fn a_selector_may_have_the_plans_label() {
    in_namespace(async |scope| {
        let labels = json!({"app": "web", "tranche.dev/plan": "web"});
        let app = App::new("web", 4).with(&["spec", "selector", "matchLabels"], labels.clone());
        hold_at_gate(&scope, &app.with(&["spec", "template", "metadata", "labels"], labels), &gate_at("3")).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;
        scope.until_replicas(&[("v2", 4)]).await;
        assert!(scope.list("ReplicaSet").await.iter().all(|set| set["metadata"]["ownerReferences"].is_array()));
    });
}
