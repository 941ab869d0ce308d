//! Batches with `traffic`, from start to end.

use serde_json::{Value, json};
use tranche_proto::v1::{self, Outcome};

use super::{
    APPROVAL, Manifests, ROUTED, adopt_routed, gate, hold_routed, in_short, route, service, shifting, standing,
    until_rules,
};
use crate::{
    harness::{App, in_namespace},
    in_place::adopt,
};

const HEADER: &str = "headers: [{name: X-Canary, value: 'yes'}]";

#[test]
fn headers_and_weights_come_first_and_then_it_rolls_in_place() {
    in_namespace(async |scope| {
        let batches = format!(
            "{{to: 1, traffic: {{{HEADER}}}, {APPROVAL}}}, {{to: 1, traffic: {{weight: 0.1%}}, {APPROVAL}}}, \
             {{to: 2, traffic: {{weight: 90%, {HEADER}}}, {APPROVAL}}}, {{to: 3, {APPROVAL}}}"
        );
        let app = App::new("web", 4);
        let manifests = adopt_routed(&scope, &app, &format!("{{{ROUTED}, batches: [{batches}]}}")).await;
        assert_eq!(standing(&scope).await, "all | all | web 1");
        let pods = scope.log_pods().await;

        scope.apply(&app.version("v2").0).await;
        for (batch, old, new, traffic, shown) in [
            (1, 4, 1, "v1 | v2 | web 1; X-Canary: web-preview 1", "the new pods get requests with X-Canary: yes"),
            (2, 4, 1, "v1 | v2 | web 999, web-preview 1", "the new pods get 0.1% of requests"),
            (
                3,
                4,
                2,
                "v1 | v2 | web 500, web-preview 500; X-Canary: web-preview 1",
                "the new pods get 50% of requests, and those",
            ),
            (4, 2, 3, "all | v2 | web 1", "Service web selects every pod"),
        ] {
            scope.until_gate("web-2", &gate(batch)).await;
            assert_eq!(standing(&scope).await, traffic);
            scope.until_replicas(&[("v1", old), ("v2", new)]).await;
            scope
                .until_shown("web", &[&format!("Traffic: {shown}"), "batch 3: 2 new pods on top, for 50% of requests"])
                .await;
            scope.approve("web-2", &gate(batch)).await.unwrap();
        }
        assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Released);
        manifests.assert_restored(&scope).await;
        assert_eq!((standing(&scope).await.as_str(), pods.fewest_available().await), ("all | all | web 1", 4));
        scope.until_event("TrafficShifted", "0.1% of requests").await;
    });
}

#[test]
fn with_a_weight_on_every_batch_the_service_switches_at_the_end() {
    in_namespace(async |scope| {
        let batches = format!(
            "{{to: 1, traffic: {{weight: 10%}}, {APPROVAL}}}, {{to: 100%, traffic: {{weight: 60%}}, {APPROVAL}}}"
        );
        let manifests =
            hold_routed(&scope, &App::new("web", 3), &format!("{{{ROUTED}, batches: [{batches}], {APPROVAL}}}")).await;
        let pods = scope.log_pods().await;
        scope.approve("web-2", &gate(1)).await.unwrap();
        let traffic = scope.until_gate("web-2", &gate(2)).await.traffic.remove(0);
        assert_eq!((traffic.shift.unwrap().permille, traffic.switched), (Some(600), false));
        scope.approve("web-2", &gate(2)).await.unwrap();

        assert!(scope.until_gate("web-2", "after-1").await.traffic.remove(0).switched);
        assert_eq!(standing(&scope).await, "v2 | v2 | web 1");
        scope.until_replicas(&[("v1", 3), ("v2", 3)]).await;
        scope.approve("web-2", "after-1").await.unwrap();
        scope.until_ready("web-2").await;
        manifests.assert_restored(&scope).await;
        scope.until_replicas(&[("v2", 3)]).await;
        assert_eq!((pods.created("v1").await, pods.created("v2").await), (0, 2));
    });
}

#[test]
fn a_third_revision_an_abort_and_deleting_the_plan_each_take_the_traffic_back() {
    in_namespace(async |scope| {
        let app = App::new("web", 4);
        let manifests = hold_routed(&scope, &app, &shifting("{weight: 10%}")).await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v3").0).await;
        scope.until_gate("web-3", &gate(1)).await;
        assert_eq!(standing(&scope).await, "v1 | v3 | web 900, web-preview 100");
        scope.until_replicas(&[("v1", 4), ("v3", 1)]).await;

        scope.abort("web-3").await.unwrap();
        scope.until_settled("web-3").await;
        manifests.assert_restored(&scope).await;
        assert_eq!(scope.replicas().await, [("v1".to_owned(), 4)].into());

        scope.retry("web-3").await.unwrap();
        scope.until_gate("web-4", &gate(1)).await;
        scope
            .delete_plan("web", v1::DeletePlanRequest { keep: v1::Keep::Stable.into(), ..Default::default() })
            .await
            .unwrap();
        manifests.assert_restored(&scope).await;
        assert_eq!((scope.get("Service", "web-preview").await, pods.created("v1").await), (Value::Null, 0));
        scope.until_replicas(&[("v1", 4)]).await;
    });
}

#[test]
fn the_preview_service_follows_the_service_and_lasts_as_long_as_the_plan_has_traffic() {
    in_namespace(async |scope| {
        let mut web = service("web");
        web["metadata"]["annotations"] = json!({"cloud.example/balancer": "public"});
        web["spec"]["type"] = json!("NodePort");
        scope.world.router().await;
        scope.apply(&web).await;
        adopt(&scope, &App::new("web", 1), "{traffic: {service: web}}").await;
        web["spec"]["ports"] =
            json!([{"name": "grpc", "port": 9000, "targetPort": 9001, "protocol": "TCP", "appProtocol": "grpc"}]);
        scope.apply(&web).await;
        let preview = scope.until("Service", "web-preview", |it| it["spec"]["ports"] == web["spec"]["ports"]).await;
        assert_eq!(
            (&preview["spec"]["type"], &preview["spec"]["selector"]),
            (&json!("ClusterIP"), &web["spec"]["selector"])
        );
        assert!(preview["metadata"]["annotations"]["cloud.example/balancer"].is_null());

        scope.delete("Service", "web-preview").await;
        scope
            .until("Service", "web-preview", |it| !it.is_null() && it["metadata"]["uid"] != preview["metadata"]["uid"])
            .await;
        scope.plan("web", "{}").await;
        scope.until("Service", "web-preview", Value::is_null).await;
    });
}

/// No mesh runs here, so the test reports on the mesh's route as Linkerd does, with no generation.
#[test]
fn a_grpc_route_and_a_mesh_route_shift_together_to_the_teams_own_preview() {
    in_namespace(async |scope| {
        let (mut grpc, mut mesh) = (route(&scope.namespace), route(&scope.namespace));
        grpc["kind"] = json!("GRPCRoute");
        let manifests = Manifests::apply(&scope, &grpc).await;
        mesh["spec"]["parentRefs"] = json!([{"group": "", "kind": "Service", "name": "web"}]);
        scope.apply(&mesh).await;
        let accepted = json!({"type": "Accepted", "status": "True", "reason": "Accepted", "message": "", "lastTransitionTime": "2030-01-01T00:00:00Z"});
        let report = json!({"controllerName": "mesh.example/controller", "parentRef": mesh["spec"]["parentRefs"][0], "conditions": [accepted]});
        let status = json!({"status": {"parents": [report]}}).to_string();
        scope.kubectl(&["patch", "httproute/web", "--subresource=status", "--type=merge", "-p", &status]).await;
        let own = super::essence(&scope.apply(&service("next")).await);

        let traffic =
            "{service: web, previewService: next, routes: [{name: web}, {kind: GRPCRoute, name: web}], settle: 0s}";
        let app = App::new("web", 4);
        adopt(
            &scope,
            &app,
            &format!("{{traffic: {traffic}, batches: [{{to: 1, traffic: {{weight: 5%, {HEADER}}}, {APPROVAL}}}]}}"),
        )
        .await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", &gate(1)).await;
        until_rules(&scope, "web 950, next 50; X-Canary: next 1").await;
        assert_eq!(in_short(&scope.get("GRPCRoute", "web").await), "web 950, next 50; X-Canary: next 1");

        scope.approve("web-2", &gate(1)).await.unwrap();
        scope.until_ready("web-2").await;
        manifests.assert_restored(&scope).await;
        assert_eq!(
            (super::essence(&scope.get("Service", "next").await), scope.get("Service", "web-preview").await),
            (own, Value::Null)
        );
    });
}
