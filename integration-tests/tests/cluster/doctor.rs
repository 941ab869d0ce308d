//! `tranche doctor`, and the warnings of `apply --dry-run`.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::{
    checks::{fill_quota, secret},
    cli::{assert_exit, assert_has},
    harness::{Answer, App, Ran, Scope, Server, eventually, in_installation, in_namespace, in_own_installation, same},
    in_place::{CANARY, adopt},
    installation::{account, tranche_as},
    policies::govern,
};

/// The exit code, and the findings' reasons.
async fn findings(scope: &Scope<'_>, plan: &[&str]) -> (i32, Vec<String>) {
    let ran = scope.tranche(&[&["doctor", "-o=json"], plan].concat()).await;
    let found: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    let reason = |finding: &Value| {
        assert!(finding["advice"].as_str().unwrap().ends_with('.'), "{finding}");
        finding["reason"].as_str().unwrap().to_owned()
    };
    (ran.code, found["items"].as_array().unwrap().iter().map(reason).collect())
}

async fn until_found(scope: &Scope<'_>, plan: &[&str], code: i32, reasons: &[&str]) {
    let wanted = (code, reasons.iter().map(|reason| reason.to_string()).collect());
    eventually("findings", async || same(&findings(scope, plan).await, &wanted)).await;
}

#[test]
fn a_missing_plan_to_follow_is_a_problem_and_a_freeze_or_a_closed_window_is_a_warning() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 1), "{}").await;
        let required = "require: {before: [{follows: {plan: canary}}]}";
        govern(&scope, required).await;
        until_found(&scope, &["web"], 3, &["FollowedPlanMissing"]).await;
        let both = ["canary", "web"].map(|name| {
            json!({"apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": {"name": name}, "spec": {"workload": {"name": name}}})
        });
        let file = format!("{}\n---\n{}", both[0], both[1]);
        let trial = Ran::of(scope.tranche_command(&["apply", "--dry-run", "-f-"]), &file).await;
        assert!(trial.code == 0 && !format!("{trial:?}").contains("no such plan"), "{trial:?}");
        scope.plan("canary", "{}").await;
        until_found(&scope, &["web"], 0, &[]).await;

        govern(&scope, "windows: {timeZone: UTC, deny: [{start: '2020-01-01T00:00', end: '2099-01-01T00:00'}]}").await;
        scope.tranche(&["freeze", "--reason", "incident"]).await.ok();
        until_found(&scope, &["web"], 0, &["Frozen", "OutsideWindow"]).await;
        let plan = scope.kubectl(&["get", "rolloutplan/web", "-o=yaml"]).await;
        let trial = Ran::of(scope.tranche_command(&["apply", "--dry-run", "-f-"]), &plan).await;
        assert_exit(&trial, 0, "is frozen by admin: incident");
    });
}

#[test]
fn each_fault_of_a_plan_is_found_before_and_after_it_is_stored() {
    in_namespace(async |scope| {
        let parse_error = json!({"status": "error", "error": "parse error: unclosed left parenthesis"}).to_string();
        let (good, empty) =
            (Server::start(&[Answer::series(&["0"])]).await, Server::start(&[Answer::series(&[])]).await);
        let (broken, hook) =
            (Server::start(&[Answer::Body(400, parse_error)]).await, Server::start(&[Answer::Silence]).await);
        let metric = |server: &Server| json!({"metric": {"address": server.url, "query": "errors", "max": 1}});
        // Bound and not listening, so that no other server can take the port.
        let closed = tokio::net::TcpSocket::new_v4().unwrap();
        closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let from = |name: &str| json!({"secretKeyRef": {"name": name, "key": "url"}});
        secret(&scope, "unlabelled", false, json!({"url": hook.url})).await;
        adopt(&scope, &App::new("web", 2), "{}").await;

        for (gate, reason, cause) in [
            (metric(&good), "", ""),
            (json!({"webhook": {"url": hook.url}}), "", ""),
            (json!({"pod": {"envFrom": [{"secretRef": {"name": "unlabelled"}}]}}), "", ""),
            (metric(&empty), "QueryFailed", "matched no series"),
            (metric(&broken), "QueryFailed", "unclosed left parenthesis"),
            (json!({"webhook": {"url": format!("http://{}", closed.local_addr().unwrap())}}), "Unreachable", "refused"),
            (json!({"webhook": {"urlFrom": from("unlabelled")}}), "SecretMissing", "with the label tranche.dev/secret"),
            (json!({"pod": {"envFrom": [{"secretRef": {"name": "db"}}]}}), "SecretMissing", "there is no Secret db"),
            (json!({"pod": {"container": "db"}}), "TemplateMismatch", "no container \"db\""),
        ] {
            let spec = json!({"workload": {"name": "web"}, "before": [gate]});
            let plan = json!({"apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": {"name": "web"}, "spec": spec});
            let trial = Ran::of(scope.tranche_command(&["apply", "--dry-run", "-f-"]), &plan.to_string()).await;
            assert_exit(&trial, 0, cause);
            assert_eq!(trial.stderr.is_empty(), reason.is_empty(), "{trial:?}");
            scope.apply(&plan).await;
            let wanted = if reason.is_empty() { (0, vec![]) } else { (3, vec![reason.to_owned()]) };
            assert_eq!(findings(&scope, &["web"]).await, wanted, "{gate}");
        }
        assert_eq!(hook.received().len(), 0);
    });
}

#[test]
fn a_missing_workload_a_second_plan_and_a_full_quota_are_found() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 2), CANARY).await;
        assert_exit(&scope.tranche(&["doctor", "api"]).await, 1, "there is no plan api");
        scope.plan("api", "{}").await;
        until_found(&scope, &["api"], 3, &["WorkloadMissing"]).await;
        scope.plan("api", "workload: {name: web}").await;
        until_found(&scope, &["api"], 3, &["SecondPlan"]).await;

        until_found(&scope, &["web"], 0, &[]).await;
        fill_quota(&scope).await;
        until_found(&scope, &["web"], 3, &["NoRoomToSurge"]).await;
        scope.apply(&App::new("web", 2).budget(1, 1).0).await;
        until_found(&scope, &["web"], 0, &["NoRoomToSurge"]).await;
        assert_eq!(scope.list("Pod").await.len(), 2);
    });
}

/// Serves another project's kind, with any fields.
pub(crate) async fn define(scope: &Scope<'_>, group: &str, version: &str, kind: &str, short_names: &[&str]) {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let metadata =
        json!({"name": format!("{plural}.{group}"), "annotations": {"api-approved.kubernetes.io": "unapproved"}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata,
        "spec": {
            "group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural, "shortNames": short_names},
            "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
        },
    });
    scope.kubectl_apply(&crd.to_string()).await;
    scope.kubectl(&["wait", "--for=condition=Established", &format!("crd/{plural}.{group}")]).await;
}

#[test]
fn an_autoscaler_a_mesh_and_a_short_timeout_are_warned_of_with_the_charts_rights() {
    in_installation(async |scope| {
        let apply = async |api_version: &str, kind: &str, spec: Value| {
            let object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "web"}, "spec": spec});
            scope.kubectl_apply(&object.to_string()).await;
        };
        define(&scope, "autoscaling.k8s.io", "v1", "VerticalPodAutoscaler", &[]).await;
        define(&scope, "helm.toolkit.fluxcd.io", "v2", "HelmRelease", &[]).await;
        let target = json!({"targetRef": {"kind": "Deployment", "name": "web"}});
        apply("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", target).await;
        apply("helm.toolkit.fluxcd.io/v2", "HelmRelease", json!({})).await;
        let labels = json!({"helm.toolkit.fluxcd.io/name": "web", "helm.toolkit.fluxcd.io/namespace": scope.namespace});
        let app = App::new("web", 2).with(&["metadata", "labels"], labels);
        let app = app.with(&["spec", "template", "metadata", "annotations", "linkerd.io/inject"], "enabled");
        adopt(&scope, &app, "before: [{wait: 10m}]").await;
        until_found(&scope, &["web"], 0, &["VerticalAutoscaler", "Linkerd", "GitOpsTimeout"]).await;
        let viewer = account(&scope, "viewer", &["tranche-viewer"]).await;
        let said = tranche_as(&scope, &viewer, &["doctor", "web"]).await.ok();
        assert_has(&said, "web stops waiting after 5m, and the gates take at least 10m");

        apply("helm.toolkit.fluxcd.io/v2", "HelmRelease", json!({"timeout": "1h"})).await;
        scope.plan("web", "{before: [{wait: 10m}], strategy: {rolling: {canaryOwner: Deployment}}}").await;
        until_found(&scope, &["web"], 0, &[]).await;
        let own = Server::start(&[Answer::Status(200)]).await;
        scope
            .plan("web", &format!("{{before: [{{webhook: {{url: '{}'}}}}], strategy: {{recreate: {{}}}}}}", own.url))
            .await;
        until_found(&scope, &["web"], 3, &["AddressRefused"]).await;
    });
}

#[test]
fn a_blocked_webhook_is_named_by_doctor_and_by_status() {
    in_own_installation(json!({"hold": "webhook", "namespaces": ["one"]}), async |outside| {
        let scope = Scope { world: outside.world, namespace: "one".to_owned() };
        until_found(&outside, &[], 3, &["NamespaceNotCovered"]).await;
        until_found(&scope, &[], 0, &[]).await;

        // As behind a firewall, nothing answers.
        let silent = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/hold", silent.local_addr().unwrap());
        let patch = json!([
            {"op": "replace", "path": "/webhooks/0/clientConfig/url", "value": url},
            {"op": "replace", "path": "/webhooks/0/timeoutSeconds", "value": 1},
        ]);
        scope
            .kubectl(&["patch", "mutatingwebhookconfiguration/tranche-hold", "--type=json", "-p", &patch.to_string()])
            .await;
        until_found(&scope, &[], 3, &["WebhookBlocked"]).await;
        scope.deploy(&App::new("web", 1)).await;
        scope.plan("web", "{}").await;
        scope.until_shown("web", &["set the chart's webhook.port", "Next:    tranche doctor web"]).await;

        scope.kubectl(&["delete", "mutatingwebhookconfiguration/tranche-hold"]).await;
        until_found(&scope, &[], 3, &["HoldMissing"]).await;
    });
}
