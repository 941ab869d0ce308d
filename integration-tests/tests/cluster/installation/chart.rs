//! What the chart renders.

use serde_json::Value;
use tranche_sandbox::Program;

use crate::harness::{CHART, Ran, Scope, in_namespace};

pub(super) async fn render(scope: &Scope<'_>, flags: &[&str]) -> Ran {
    scope.run(Program::Helm, &[&["template", "tranche", CHART], flags].concat(), "").await
}

pub(crate) async fn objects(scope: &Scope<'_>, flags: &[&str]) -> Vec<Value> {
    serde_saphyr::from_multiple(&render(scope, flags).await.ok()).unwrap()
}

#[test]
fn it_lints_and_renders_the_same_every_time() {
    in_namespace(async |scope| {
        let everything = "--set=serviceMonitor.enabled=true,tls.certManager.enabled=true,namespaces={one},\
            deployer.env.A=b,metrics.perPlan=true,alerts.enabled=true,grafana.enabled=true,proxy.secretName=proxy";
        for flags in [&[][..], &[everything]] {
            for helm in [Program::Helm, Program::Helm3] {
                scope.run(helm, &[&["lint", "--strict", CHART], flags].concat(), "").await.ok();
            }
            assert!(render(&scope, flags).await.ok() == render(&scope, flags).await.ok());
        }
        assert!(render(&scope, &["--set=sheduler.replicas=1"]).await.stderr.contains("sheduler"));
    });
}

#[test]
fn the_hold_is_the_newest_policy_served_or_else_the_webhook() {
    in_namespace(async |scope| {
        let served =
            |version: &str| format!("--api-versions=admissionregistration.k8s.io/{version}/MutatingAdmissionPolicy");
        for (flags, version, kind) in [
            (vec![], "v1", "MutatingWebhookConfiguration"),
            (vec![served("v1beta1")], "v1beta1", "MutatingAdmissionPolicy"),
            (vec![served("v1beta1"), served("v1")], "v1", "MutatingAdmissionPolicy"),
            (vec![served("v1"), "--set=hold=webhook".to_owned()], "v1", "MutatingWebhookConfiguration"),
        ] {
            let objects = objects(&scope, &flags.iter().map(String::as_str).collect::<Vec<_>>()).await;
            let holds = objects
                .iter()
                .filter(|it| it["metadata"]["name"] == "tranche-hold" && it["spec"]["policyName"].is_null());
            let holds: Vec<_> = holds
                .map(|it| format!("{} {}", it["apiVersion"].as_str().unwrap(), it["kind"].as_str().unwrap()))
                .collect();
            assert_eq!(holds, [format!("admissionregistration.k8s.io/{version} {kind}")]);
        }
    });
}

#[test]
fn its_pods_meet_the_restricted_standard_and_its_network_policies_are_valid() {
    in_namespace(async |scope| {
        scope.kubectl(&["label", "namespace", &scope.namespace, "pod-security.kubernetes.io/warn=restricted"]).await;
        let kinds = ["Deployment", "Job", "Pod", "NetworkPolicy"];
        let mut objects = objects(&scope, &[]).await;
        objects.retain(|it| kinds.iter().any(|kind| it["kind"] == *kind));
        assert_eq!(objects.len(), 8);
        let list = serde_json::json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
        scope.run(Program::Kubectl, &["create", "--dry-run=server", "--warnings-as-errors", "-f-"], &list).await.ok();
    });
}
