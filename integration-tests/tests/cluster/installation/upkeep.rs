//! Certificates, confinement, metrics, and the webhook with Tranche down.

use rustix::process::Signal;
use serde_json::json;
use tranche_proto::v1;
use tranche_sandbox::Program;

use super::{plan, until_logged};
use crate::{
    docs::{Shell, blocks},
    harness::{
        App, CHART, Ran, SYSTEM, Scope, World, binary, eventually, free_address, in_own_installation, with_user,
    },
    in_place::{CANARY, GATE, adopt, hold_at_gate},
    kinds,
};

#[test]
fn a_certificate_is_renewed_with_no_restart() {
    in_own_installation(json!({"hold": "webhook", "tls": {"lifetime": "10s"}}), async |scope| {
        // By the third, the first has expired. Each command makes a new connection.
        until_logged(&scope.world.executor, "issued a certificate", 3).await;
        scope.tranche(&["check"]).await.ok();
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;

        // A CA that is lost is replaced, and everything follows.
        let system = Scope { world: scope.world, namespace: SYSTEM.to_owned() };
        system.patch("Secret", "tranche-authority", json!({"data": null})).await;
        system.until("ConfigMap", "tranche-ca", |map| map["data"]["ca.crt"] != *scope.world.authority).await;
        eventually("an approval", async || {
            let ran = scope.tranche(&["approve", "web", "--gate", GATE]).await;
            if ran.code == 0 { Ok(()) } else { Err(ran.stderr) }
        })
        .await;
        scope.until_ready("web-2").await;
    });
}

#[test]
fn a_confined_installation_works_in_its_namespaces_and_holds_nothing_elsewhere() {
    in_own_installation(json!({"namespaces": ["one", "two"]}), async |outside| {
        for namespace in ["one", "two"] {
            let scope = Scope { world: outside.world, namespace: namespace.to_owned() };
            hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
            scope.approve("web-2", GATE).await.unwrap();
            scope.until_ready("web-2").await;
        }
        outside.deploy(&App::new("web", 1).with(&["metadata", "labels", "tranche.dev/plan"], "web")).await;
        let manifest = plan(&outside, json!({"workload": {"name": "web"}}));
        let ran = Ran::of(outside.tranche_command(&["apply", "-f-"]), &manifest).await;
        for ran in [
            ran,
            outside.tranche(&["status", "web"]).await,
            outside.run(Program::Kubectl, &["apply", "-f-"], &manifest).await,
        ] {
            assert!(ran.stderr.contains("does not cover namespace"), "{ran:?}");
        }
        let as_executor = format!("--as=system:serviceaccount:{SYSTEM}:tranche-executor");
        assert_eq!(
            outside.run(Program::Kubectl, &["auth", "can-i", "get", "secrets", &as_executor], "").await.stdout,
            "no\n"
        );
    });
}

#[test]
fn with_tranche_down_the_webhook_fails_closed_and_the_documented_way_out_works() {
    in_own_installation(json!({"hold": "webhook"}), async |scope| {
        let (app, other) = (App::new("web", 5), App::new("other", 1).version("x"));
        scope.deploy(&other).await;
        hold_at_gate(&scope, &app, CANARY).await;
        scope.world.scheduler.lock().stop(Signal::KILL);
        scope.world.executor.lock().stop(Signal::KILL);

        scope.deploy(&other.version("y")).await;
        scope.kubectl(&["scale", "deployment/web", "--replicas=6"]).await;
        let resumed = scope.run(Program::Kubectl, &["rollout", "resume", "deployment/web"], "").await;
        assert!(resumed.stderr.contains("failed calling webhook"), "{resumed:?}");

        let [_check, _grpcurl, _upgrade, _uninstall, way_out] = blocks("docs/install.md");
        Shell::of(&scope, "developer", &["edit"]).await.run(&way_out).await;
        scope.until_replicas(&[("v2", 6), ("y", 1)]).await;
        scope.apply(&app.version("v3").with(&["spec", "replicas"], 6).0).await;
        scope.until_replicas(&[("v3", 6), ("y", 1)]).await;

        scope.world.executor.lock().start_again();
        scope.world.scheduler.lock().start_again();
        assert_eq!(scope.until_ready("web-3").await.outcome(), v1::Outcome::Adopted);
        scope.until_replicas(&[("v3", 6), ("y", 1)]).await;
    });
}

/// No Job runs here, so this runs what the chart's hook does, with the hook's rights.
async fn uninstall(world: &World) {
    let system = Scope { world, namespace: SYSTEM.to_owned() };
    world.scheduler.lock().stop(Signal::TERM);
    world.executor.lock().stop(Signal::TERM);
    system.run(Program::Helm, &["uninstall", "tranche", "--no-hooks"], "").await.ok();
    let render = ["template", "tranche", CHART, "--show-only=templates/uninstall.yaml"];
    system.kubectl_apply(&system.run(Program::Helm, &render, "").await.ok()).await;
    let token = system.kubectl(&["create", "token", "tranche-uninstall"]).await;
    let mut hook = tokio::process::Command::new(binary("tranche-executor"));
    hook.args(["--uninstall", "--listen=127.0.0.1:0", "--kubeconfig"]);
    hook.arg(with_user(&world.kubeconfig, "uninstall", json!({"token": token.trim()})));
    Ran::of(hook, "").await.ok();
}

#[test]
fn uninstalling_lifts_no_pause_and_a_namespace_in_mid_rollout_can_be_deleted() {
    in_own_installation(json!({"hold": "webhook"}), async |scope| {
        hold_at_gate(&scope, &App::new("web", 10), CANARY).await;
        let pods = scope.log_pods().await;
        let mut pod_sets = Vec::new();
        for kind in [kinds::STATEFUL, kinds::DAEMON] {
            let own = Scope::create(scope.world, &kind.to_lowercase()).await;
            let app = kinds::adopt(&own, kind, 2, "batches: [{to: 1, after: [{approval: {}}]}]").await;
            own.apply(&app.version("v2").0).await;
            own.until_waiting("web", "AwaitingApproval").await;
            pod_sets.push((own, kind));
        }
        uninstall(scope.world).await;

        for (own, kind) in pod_sets {
            assert_eq!(own.get(kind, "web").await["metadata"]["labels"], json!(null), "{kind}");
            kinds::until_ready_pods(&own, &[("v1", 1), ("v2", 1)]).await;
        }
        let deployment = scope.get("Deployment", "web").await;
        assert_eq!((&deployment["metadata"]["labels"], &deployment["spec"]["paused"]), (&json!(null), &json!(true)));
        assert!(pods.most_of("v2").await == 2 && pods.fewest_available().await >= 10);
        scope.kubectl(&["delete", "namespace", &scope.namespace, "--timeout=2m"]).await;
    });
}

#[test]
fn each_service_has_metrics_whose_labels_name_no_object() {
    in_own_installation(json!({}), async |scope| {
        let world = scope.world;
        let addresses = [&world.executor, &world.scheduler, &world.status].map(|service| {
            let address = free_address();
            service.lock().restart_with(&[&format!("--monitor={address}")]);
            address
        });
        world.until_serving().await;
        adopt(&scope, &App::new("web", 1), CANARY).await;
        let request = v1::GetPlanRequest { namespace: scope.namespace.clone(), plan: "absent".to_owned() };
        world.commands().get_plan(request).await.unwrap_err();

        let roots = reqwest::Certificate::from_pem_bundle(world.authority.as_bytes()).unwrap();
        let client = reqwest::Client::builder().no_proxy().tls_certs_only(roots).build().unwrap();
        let expected: [&[&str]; 3] = [
            &[
                r#"tranche_workload_writes_total{result="written"}"#,
                r#"tranche_kubernetes_requests_total{method="PATCH"}"#,
            ],
            &[
                r#"tranche_scheduler_role{role="leader"} 1"#,
                r#"tranche_rollouts_finished_total{outcome="Adopted"} 1"#,
                r#"tranche_grpc_calls_total{method="GetPlan",code="NotFound"} 1"#,
            ],
            &[r#"tranche_plans{state="Ready"} 1"#],
        ];
        for (address, lines) in addresses.iter().zip(expected) {
            let text = client.get(format!("https://{address}/metrics")).send().await.unwrap().text().await.unwrap();
            assert!(
                lines.iter().all(|line| text.contains(line))
                    && !text.contains("web")
                    && !text.contains(&scope.namespace),
                "{text}"
            );
        }
    });
}
