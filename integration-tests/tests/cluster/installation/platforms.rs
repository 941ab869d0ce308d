//! What managed clusters and meshes need. Each is played by what it is documented to do.

use std::fs;

use serde_json::{Value, json};
use tranche_sandbox::{Program, Sandbox};

use super::{account, chart::objects, kubeconfig_with};
use crate::{
    cli::assert_exit,
    harness::{CHART, Ran, Scope, in_installation, in_namespace, run_tool},
};

async fn rendered(scope: &Scope<'_>, flags: &[&str], kind: &str, name: &str) -> Value {
    objects(scope, flags).await.into_iter().find(|it| it["kind"] == kind && it["metadata"]["name"] == name).unwrap()
}

async fn executor(scope: &Scope<'_>, flags: &[&str]) -> Value {
    rendered(scope, flags, "Deployment", "tranche-executor").await["spec"]["template"]["spec"].take()
}

#[test]
fn the_webhook_is_on_a_port_that_firewalls_pass_and_every_port_says_that_it_has_tls() {
    in_namespace(async |scope| {
        for (flags, port) in [(&[][..], 10250), (&["--set=webhook.port=9443"], 9443)] {
            let container = &executor(&scope, flags).await["containers"][0];
            assert!(container["args"].as_array().unwrap().contains(&json!(format!("--webhook=[::]:{port}"))));
            assert_eq!(container["ports"][2], json!({"name": "webhook", "containerPort": port}));
        }
        let services = objects(&scope, &[]).await.into_iter().filter(|it| it["kind"] == "Service");
        let ports: Vec<Value> = services.flat_map(|it| it["spec"]["ports"].as_array().unwrap().clone()).collect();
        assert_eq!(ports.iter().filter(|it| it["appProtocol"] == "tls" || it["appProtocol"] == "https").count(), 7);
    });
}

#[test]
fn gke_admits_no_stranger_and_openshift_assigns_the_user() {
    in_namespace(async |scope| {
        let gke = "--kube-version=v1.33.5-gke.1080000";
        for (flags, group) in [
            (&[][..], "system:authenticated"),
            (&[gke], "system:serviceaccounts"),
            (&[gke, "--set=rbac.clients[0].kind=Group,rbac.clients[0].name=team"], "team"),
        ] {
            for (kind, name) in [("RoleBinding", "tranche-client"), ("ClusterRoleBinding", "tranche-discovery")] {
                assert_eq!(
                    rendered(&scope, flags, kind, name).await["subjects"],
                    json!([{"kind": "Group", "name": group}])
                );
            }
        }
        let openshift = "--api-versions=security.openshift.io/v1";
        for (flags, user) in [
            (&[][..], json!(65532)),
            (&[openshift], json!(null)),
            (&[openshift, "--set=runAsUser=1000650000"], json!(1_000_650_000)),
        ] {
            assert_eq!(executor(&scope, flags).await["securityContext"]["runAsUser"], user);
        }
    });
}

#[test]
fn a_tag_that_is_a_number_stays_as_it_is_written() {
    in_namespace(async |scope| {
        let values = tempfile::NamedTempFile::new().unwrap();
        fs::write(&values, "image:\n  tag: 20261225\n").unwrap();
        let pod = executor(&scope, &["-f", values.path().to_str().unwrap()]).await;
        assert_eq!(pod["containers"][0]["image"], "tranche:20261225");
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_succeeds_beside_the_admissions_enforcer_of_aks() {
    let sandbox = Sandbox::start().await.unwrap();
    let run = async |program: Program, args: &[&str]| run_tool(program, sandbox.kubeconfig(), args).await;
    let upgrade = ["upgrade", "--install", "tranche", CHART, "--set=hold=webhook"];
    let enforce = async || {
        let name = "mutatingwebhookconfiguration/tranche-hold";
        let hold: Value = serde_json::from_str(&run(Program::Kubectl, &["get", name, "-ojson"]).await.ok()).unwrap();
        if hold["metadata"]["annotations"]["admissions.enforcer/disabled"] != "true" {
            let selector = json!({"matchExpressions": [{"key": "control-plane", "operator": "DoesNotExist"}]});
            let patch =
                json!([{"op": "replace", "path": "/webhooks/0/namespaceSelector", "value": selector}]).to_string();
            run(Program::Kubectl, &["patch", name, "--field-manager=admissionsenforcer", "--type=json", "-p", &patch])
                .await
                .ok();
        }
    };
    run(Program::Helm, &upgrade).await.ok();
    enforce().await;
    run(Program::Helm, &upgrade).await.ok();

    // Without the annotation, the same would fail.
    run(Program::Kubectl, &["annotate", "mutatingwebhookconfiguration/tranche-hold", "admissions.enforcer/disabled-"])
        .await
        .ok();
    enforce().await;
    assert_exit(&run(Program::Helm, &upgrade).await, 1, "conflict");
}

#[test]
fn a_token_that_only_a_proxy_knows_is_refused_with_the_way_out() {
    in_installation(async |scope| {
        let mut command = scope.tranche_command(&["list"]);
        let behind_rancher = kubeconfig_with(&scope, "rancher", "kubeconfig-u-abc:secret");
        command.env("KUBECONFIG", &behind_rancher).env("TRANCHE_CA", &scope.world.authority);
        assert_exit(&Ran::of(command, "").await, 1, "set TRANCHE_TOKEN_FILE");

        let token = tempfile::NamedTempFile::new().unwrap();
        fs::write(&token, account(&scope, "viewer", &["tranche-viewer"]).await + "\n").unwrap();
        let mut command = scope.tranche_command(&["list"]);
        command.env("KUBECONFIG", behind_rancher).env("TRANCHE_CA", &scope.world.authority);
        command.env("TRANCHE_TOKEN_FILE", token.path());
        assert_exit(&Ran::of(command, "").await, 0, "there is no plan");
    });
}
