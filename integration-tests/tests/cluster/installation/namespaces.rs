//! A confined installation, one of whose namespaces is deleted.

use jiff::Timestamp;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::{process::Command, task::block_in_place};
use tonic::Code;
use tranche_proto::v1;
use tranche_sandbox::Program;

use crate::{
    harness::{App, CHART, Ran, SYSTEM, Scope, binary, eventually, in_own_installation, with_user},
    in_place::{CANARY, GATE, adopt, hold_at_gate},
    pair::assert_refused,
};

/// No Job runs here, so this does for the chart's hook what its controller and the kubelet would.
async fn run_uninstall_job(system: &Scope<'_>) {
    let job = eventually("the hook", async || {
        let ran = system.run(Program::Kubectl, &["get", "job/tranche-uninstall", "-o=json"], "").await;
        serde_json::from_str::<Value>(&ran.stdout).map_err(|_| ran.stderr)
    })
    .await;
    let args = job["spec"]["template"]["spec"]["containers"][0]["args"].as_array().unwrap();
    let token = system.kubectl(&["create", "token", "tranche-uninstall"]).await;
    let mut hook = Command::new(binary("tranche-executor"));
    hook.args(args.iter().filter_map(Value::as_str)).args(["--listen=127.0.0.1:0", "--kubeconfig"]);
    hook.arg(with_user(&system.world.kubeconfig, "uninstall", json!({"token": token.trim()})));
    Ran::of(hook, "").await.ok();

    let conditions = ["SuccessCriteriaMet", "Complete"].map(|name| json!({"type": name, "status": "True"}));
    let now = Timestamp::now();
    let done = json!({"status": {"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions}});
    let patch = format!("--patch={done}");
    system.kubectl(&["patch", "job/tranche-uninstall", "--subresource=status", "--type=merge", &patch]).await;
}

#[test]
fn the_others_go_on_it_can_come_back_and_the_chart_can_be_uninstalled() {
    in_own_installation(json!({"namespaces": ["a", "b"]}), async |Scope { world, .. }| {
        let [a, b, system] = ["a", "b", SYSTEM].map(|name| Scope { world, namespace: name.to_owned() });
        let (app, services) = (App::new("web", 5), [&world.executor, &world.scheduler, &world.status]);
        hold_at_gate(&a, &app, CANARY).await;
        a.kubectl(&["delete", "namespace", "b"]).await;
        // An open watch outlives its rights by up to a minute.
        services.iter().for_each(|service| block_in_place(|| service.lock().restart_with(&[])));
        world.until_serving().await;
        a.pass("web-2", GATE).await;
        a.until_ready("web-2").await;
        assert_refused(b.status("web").await, Code::Unavailable, "cannot read plans");
        let list = v1::ListPlansRequest { namespace: b.namespace.clone(), ..Default::default() };
        assert_refused(world.commands().list_plans(list).await, Code::Unavailable, "forbidden");

        a.kubectl(&["create", "namespace", "b"]).await;
        system.run(Program::Helm, &["upgrade", "tranche", CHART], "").await.ok();
        adopt(&b, &App::new("web", 1), CANARY).await;

        a.kubectl(&["delete", "namespace", "b"]).await;
        services.iter().for_each(|service| _ = block_in_place(|| service.lock().stop(Signal::TERM)));
        let uninstall = async { system.run(Program::Helm, &["uninstall", "tranche"], "").await.ok() };
        tokio::join!(uninstall, run_uninstall_job(&system));
        assert_eq!(a.get("Deployment", "web").await["metadata"]["labels"], json!(null));
        assert_eq!(a.list("RoleBinding").await, Vec::<Value>::new());
    });
}
