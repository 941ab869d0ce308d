//! A plan whose traffic cannot be steered says why, before any pod changes.

use serde_json::{Value, json};
use tranche_sandbox::Program;

use super::{Manifests, adopt_routed, gate, hold_routed, route, service, shifting, standing, until_rules, with_rules};
use crate::{
    cli::{assert_exit, assert_has},
    harness::{App, Scope, eventually, in_namespace, in_own_cluster, run_tool, same},
};

async fn until_said(scope: &Scope<'_>, reason: &str, cause: &str) {
    let says_it = |status: &tranche_proto::v1::PlanStatus| {
        status.waiting.as_ref().is_some_and(|it| it.reason == reason && it.message.contains(cause))
    };
    scope.until_status("web", cause, says_it).await;
}

#[test]
fn a_route_that_cannot_be_shifted_is_named_by_status_and_by_doctor() {
    in_namespace(async |scope| {
        let (app, namespace) = (App::new("web", 2), &scope.namespace);
        adopt_routed(&scope, &app, &shifting("{weight: 10%, headers: [{name: X-Canary, value: 'yes'}]}")).await;
        let pods = scope.log_pods().await;
        let web = "{name: web, port: 8080}";
        let mut orphan = route(namespace);
        orphan["spec"]["parentRefs"][0]["name"] = json!("nowhere");
        let faults = [
            (format!("[{}]", format!("{{backendRefs: [{web}]}},").repeat(9)), "a route may have 16 rules"),
            ("[{backendRefs: [{name: web, port: 8080, weight: 1001}]}]".to_owned(), "has a weight above 1000"),
            (format!("[{{backendRefs: [{web}, {web}]}}]"), "names one port of web twice"),
            (format!("[{{backendRefs: [{web}, {{name: web-preview, port: 8080}}]}}]"), "already names web-preview"),
            (
                format!("[{{matches: [{{headers: [{{name: x-canary, value: a}}]}}], backendRefs: [{web}]}}]"),
                "already matches on the header",
            ),
            ("[{backendRefs: [{name: web-preview, port: 8080}]}]".to_owned(), "has no rule that leads to Service web"),
            (format!("[{{name: login, backendRefs: [{web}]}}]"), "its rule 1 has a name"),
        ];
        let unready = [
            (
                with_rules(namespace, &format!("[{{backendRefs: [{web}, {{name: gone, port: 80}}]}}]")),
                "has a backend that is unknown to Gateway edge",
            ),
            (orphan, "has not been accepted by Gateway nowhere"),
        ];
        let faults = faults.into_iter().map(|(rules, cause)| (with_rules(namespace, &rules), "VerifyFailed", cause));
        // Until the router reports on a route, its last verdict stands. After a fault, that would let the release start.
        let unready = unready.into_iter().map(|(route, cause)| (route, "TrafficNotReady", cause));
        for (route, reason, cause) in unready.chain(faults) {
            scope.apply(&route).await;
            until_said(&scope, reason, cause).await;
            scope.apply(&app.version("v2").0).await;
            assert_has(&scope.tranche(&["doctor", "web"]).await.stdout, cause);
        }
        assert_eq!((pods.created("v2").await, standing(&scope).await.as_str()), (0, "all | all | web 1"));
        scope.until_event("TrafficNotReady", "Gateway nowhere").await;
        scope.apply(&route(namespace)).await;
        scope.until_gate("web-2", &gate(1)).await;
    });
}

#[test]
fn a_service_that_cannot_be_pinned_is_named() {
    in_namespace(async |scope| {
        Manifests::apply(&scope, &route(&scope.namespace)).await;
        scope.deploy(&App::new("web", 1).with(&["spec", "template", "metadata", "labels", "tier"], "front")).await;
        scope.deploy(&App::new("other", 1).with(&["spec", "template", "metadata", "labels", "tier"], "front")).await;
        let with = |name: &str, field: &str, value: Value| {
            let mut service = service(name);
            service["spec"][field] = value;
            service
        };
        for (object, traffic, cause) in [
            (service("taken-preview"), "service: taken", "Service taken does not exist"),
            (service("taken"), "service: taken", "Service taken-preview exists, and is not Tranche's"),
            (with("bare", "selector", json!({})), "service: bare", "has no selector"),
            (
                with("wide", "selector", json!({"tier": "front"})),
                "service: wide",
                "also selects the pods of Deployment other",
            ),
            (
                with("hashed", "selector", json!({"pod-template-hash": "a"})),
                "service: hashed",
                "selects by pod-template-hash",
            ),
            (
                with("wrong", "selector", json!({"app": "db"})),
                "service: wrong",
                "selects app=db, which the stable pods do not have",
            ),
            (
                with("next", "ports", json!([{"port": 1}])),
                "service: web, previewService: next, routes: [{name: web}]",
                "lacks port 8080",
            ),
        ] {
            scope.apply(&object).await;
            scope.plan("web", &format!("{{traffic: {{{traffic}}}, strategy: {{blueGreen: {{}}}}}}")).await;
            until_said(&scope, if cause.ends_with("exist") { "TrafficNotReady" } else { "VerifyFailed" }, cause).await;
            assert_exit(&scope.tranche(&["doctor", "web"]).await, 3, "");
        }
        assert!(scope.get("Service", "taken-preview").await["metadata"]["labels"].is_null());
    });
}

#[test]
fn a_release_that_changes_the_selector_too_holds_and_says_which_side_would_be_empty() {
    in_namespace(async |scope| {
        let app = App::new("web", 2);
        hold_routed(&scope, &app, &shifting("{weight: 10%}")).await;
        let mut web = service("web");
        web["spec"]["selector"]["tier"] = json!("front");
        scope.apply(&web).await;
        scope.apply(&app.version("v3").with(&["spec", "template", "metadata", "labels", "tier"], "front").0).await;
        until_said(&scope, "VerifyFailed", "selects tier=front, which the stable pods do not have").await;
        until_rules(&scope, "web 1").await;
        scope.until_replicas(&[("v1", 2)]).await;

        // The way out that it names.
        scope.plan("web", "{}").await;
        scope.until_ready("web-3").await;
    });
}

#[test]
fn the_gateway_api_may_come_late_and_admission_is_needed_only_to_go_forward() {
    in_own_cluster(async |scope| {
        let app = App::new("web", 2);
        scope.apply(&service("web")).await;
        scope.deploy(&app).await;
        scope.plan("web", &shifting("{weight: 10%}")).await;
        until_said(&scope, "TrafficNotReady", "install the Gateway API").await;
        scope.apply(&app.version("v2").0).await;
        scope.world.router().await;
        scope.until_shown("web", &["the release cannot start: HTTPRoute web does not exist\n"]).await;
        scope.apply(&route(&scope.namespace)).await;
        scope.until_gate("web-2", &gate(1)).await;
        assert_eq!(standing(&scope).await, "v1 | v2 | web 900, web-preview 100");

        let (patch, marks) = (
            "patch service/web --field-manager=tranche --dry-run=server -o=jsonpath={.spec.selector} -p",
            r#"{"metadata": {"labels": {"tranche.dev/serve": "trial"}}}"#,
        );
        let try_it = async || scope.kubectl(&Vec::from_iter(patch.split(' ').chain([marks]))).await;
        assert_has(&try_it().await, "trial");
        let removal = ["delete", "mutatingadmissionpolicybindings", "tranche-routes", "tranche-services"];
        run_tool(Program::Kubectl, &scope.world.kubeconfig, &removal).await.ok();
        eventually("admission to go", async || same(try_it().await.contains("trial"), false)).await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        assert_eq!(standing(&scope).await, "all | all | web 1");
        // Neither meets a conflict.
        Manifests::apply(&scope, &route(&scope.namespace)).await;

        let pods = scope.log_pods().await;
        scope.retry("web-2").await.unwrap();
        until_said(&scope, "WriteFailed", "admission is not in force").await;
        assert_eq!(pods.created("v2").await, 0);
    });
}
