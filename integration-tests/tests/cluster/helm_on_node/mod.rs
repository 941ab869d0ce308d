//! An installation's whole life on the real node, by the commands that the docs give.
//!
//! It is one test, on a node of its own, because a cluster has one installation.

mod traffic;

use std::{env, path::PathBuf, sync::LazyLock, time::Instant};

use serde_json::{Value, json};
use tokio::process::Command;
use tranche_sandbox::{Program, locate};

use crate::{
    configuration::{settings, using},
    docs::{ROOT, blocks},
    harness::{App, Ran, SYSTEM, Tinyproxy, binary, eventually, free_address, same, with_user},
    node::load_tranche,
};

/// The older cluster gets the older Helm.
static PATH: LazyLock<String> = LazyLock::new(|| {
    let helm = is_older().then(|| locate(Program::Helm3).unwrap().with_file_name(""));
    let own: String = helm.iter().chain([&binary("")]).map(|directory| format!("{}:", directory.display())).collect();
    own + &env::var("PATH").unwrap()
});

fn is_older() -> bool {
    env::var("CLUSTER_VERSION").is_ok_and(|version| version == "1.33")
}

async fn try_sh(script: &str) -> Ran {
    let mut command = Command::new("bash");
    command.args(["-euo", "pipefail", "-c", script]).current_dir(ROOT).env("PATH", &*PATH).env("HOME", state());
    command.env("REGISTRY", "localhost").env("TAG", "test");
    Ran::of(command, "").await
}

async fn sh(script: &str) -> String {
    try_sh(script).await.ok().trim().to_owned()
}

/// Waits until a script succeeds, and prints this.
async fn until(script: &str, wanted: &str) {
    eventually(script, async || {
        let ran = try_sh(script).await;
        same((ran.code, ran.stdout.trim()), (0, wanted)).map_err(|_| format!("{ran:?}"))
    })
    .await;
}

fn state() -> PathBuf {
    env::var_os("CLUSTER_DIR").unwrap().into()
}

async fn apply(object: &Value) {
    sh(&format!("kubectl apply -f - <<'END'\n{object}\nEND")).await;
}

async fn plan(spec: Value) {
    apply(&json!({"apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": {"name": "web"}, "spec": spec}))
        .await;
}

async fn gated_plan() {
    plan(json!({"workload": {"name": "web"}, "batches": [{"to": 1, "after": [{"name": "qa", "approval": {}}]}]})).await;
}

async fn hold(tag: &str) {
    until(&format!("tranche start web --image app=localhost/app:{tag} >/dev/null"), "").await;
    until("tranche status web -o json | jq -r .waiting.reason", "AwaitingApproval").await;
}

#[tokio::test]
#[ignore = "needs a real node to itself: scripts/test runs it"]
async fn tranche_is_installed_used_upgraded_and_removed() {
    assert!(env::var_os("TRANCHE_NODE").is_some(), "this test needs the real node");
    let [_demo, _cargo_install, helm_install, _release] = blocks("README.md");
    let [check, grpcurl, upgrade, uninstall, _way_out] = blocks("docs/install.md");
    install(&helm_install, &check).await;
    let releases = async {
        release_with_each_kind_of_credential().await;
        look_through_a_proxy().await;
        list_several_contexts().await;
        release_with_grpcurl(&grpcurl).await;
        release_with_the_stock_deployer().await;
    };
    let ((), shop) = tokio::join!(releases, traffic::Shop::open());
    shop.kill_each_service_in_mid_shift().await;
    lose_the_leader().await;
    upgrade_under_a_held_rollout(&upgrade).await;
    uninstall_under_it(&uninstall).await;
    shop.assert_restored_with_no_request_lost().await;
}

async fn install(steps: &str, check: &str) {
    load_tranche();
    assert!(sh("helm version --short").await.starts_with(if is_older() { "v3." } else { "v4." }));
    let began = Instant::now();
    sh(&steps.lines().filter(|line| !line.starts_with("docker")).collect::<Vec<_>>().join("\n")).await;
    println!("installed and checked in {:.1?}", began.elapsed());
    sh(check).await;
    let has_webhook = !sh("kubectl get mutatingwebhookconfigurations -o name").await.is_empty();
    assert_eq!(has_webhook, is_older());

    apply(&App::new("web", 3).with(&["spec", "template", "spec", "terminationGracePeriodSeconds"], 0).0).await;
    sh("kubectl rollout status deployment/web").await;
    gated_plan().await;
    sh("tranche wait web --timeout 2m").await;
}

async fn release_with_each_kind_of_credential() {
    let directory = state().display().to_string();
    sh(&format!(
        "cd {directory}; openssl req -x509 -new -newkey rsa:2048 -nodes -keyout user.key -out user.crt \
            -subj /O=release-team/CN=by-certificate -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE
        kubectl create serviceaccount ci
        kubectl create rolebinding team --clusterrole tranche-approver --group release-team --serviceaccount default:ci"
    ))
    .await;
    let status = json!({"token": sh("kubectl create token ci").await});
    let credential =
        json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
    let exec = json!({"apiVersion": credential["apiVersion"], "command": "echo", "args": [credential.to_string()], "interactiveMode": "Never"});
    let certificate =
        json!({"client-certificate": format!("{directory}/user.crt"), "client-key": format!("{directory}/user.key")});
    for (tag, user, name) in
        [("v2", certificate, "by-certificate"), ("v3", json!({"exec": exec}), "system:serviceaccount:default:ci")]
    {
        let own = format!("--kubeconfig {}", with_user(&state().join("kubeconfig"), tag, user).display());
        hold(tag).await;
        assert!(try_sh(&format!("tranche {own} pause web")).await.stderr.contains(&format!("{name} may not pause")));
        sh(&format!("tranche {own} approve web")).await;
        assert_eq!(sh(&format!("tranche {own} wait web -o json | jq -r '.gates[0].user'")).await, name);
    }
    // The right that every client has reaches no other pod.
    let executor =
        sh(&format!("kubectl -n {SYSTEM} get pods -l app.kubernetes.io/component=executor -o name | sed -n 1p")).await;
    let url = format!("/api/v1/namespaces/{SYSTEM}/pods/{}/portforward", executor.trim_start_matches("pod/"));
    let refusal = try_sh(&format!("kubectl --kubeconfig {directory}/v3.kubeconfig get --raw {url}")).await.stderr;
    assert!(refusal.contains("takes the right to exec"), "{refusal}");
}

/// The forwarded ports go through it too. The token is Tranche's alone, as behind Rancher.
async fn look_through_a_proxy() {
    let proxy = Tinyproxy::start().await;
    let script = format!(
        "cd {}; kubectl create token ci >ci.token
        export HTTPS_PROXY={} NO_PROXY= no_proxy= TRANCHE_TOKEN_FILE=ci.token
        sed s/127.0.0.1/10.200.0.1/ kubeconfig >proxied; tranche --kubeconfig proxied status web
        tranche --kubeconfig proxied undo web 2>&1 || true",
        state().display(),
        proxy.url
    );
    let said = sh(&script).await;
    assert!(said.contains("Rollout: web-3") && said.contains("default:ci may not undo"), "{said}");
    assert!(proxy.count("CONNECT 10.200.0.1:6443") >= 3);
}

/// Two of the contexts lead to this cluster, and one to no cluster.
async fn list_several_contexts() {
    let script = format!(
        r#"cd {}; kubectl config view --raw -o json | jq '.contexts[0] as $own
            | .clusters += [{{name: "gone", cluster: {{server: "https://{}"}}}}]
            | .contexts = [($own | .name = "eu"), ($own | .name = "ap" | .context.cluster = "gone"), ($own | .name = "us")]' >several
        tranche --kubeconfig several list --contexts eu,ap,us"#,
        state().display(),
        free_address()
    );
    let ran = try_sh(&script).await;
    let starts =
        Vec::from_iter(ran.stdout.lines().map(|line| Vec::from_iter(line.split_whitespace().take(3)).join(" ")));
    assert_eq!(starts, ["CONTEXT NAMESPACE NAME", "eu default web", "us default web"], "{ran:?}");
    assert!(ran.code == 1 && ran.stderr.starts_with("context ap: cannot look for Tranche"), "{ran:?}");
}

async fn release_with_grpcurl(steps: &str) {
    hold("v1").await;
    sh("kubectl create serviceaccount owner; kubectl create rolebinding owner --clusterrole admin --serviceaccount default:owner").await;
    let owner =
        with_user(&state().join("kubeconfig"), "owner", json!({"token": sh("kubectl create token owner").await}));
    let output = sh(&format!("cd {}; KUBECONFIG={}; ROLLOUT=web-4\n{steps}", state().display(), owner.display())).await;
    assert!(output.contains("PHASE_COMPLETE"), "{output}");
}

async fn release_with_the_stock_deployer() {
    plan(json!({"workload": {"name": "web"}, "deployer": {}})).await;
    sh("tranche start web --image app=localhost/app:v2 --wait --timeout 2m").await;
    until("tranche logs web | tail -n 1", "rollout web-5 has reached 100%").await;
}

/// The times are printed for docs/install.md, and not asserted.
async fn lose_the_leader() {
    let lease =
        format!("kubectl -n {SYSTEM} get lease tranche-scheduler -o 'jsonpath={{.spec.holderIdentity}}' | cut -d/ -f1");
    // With no Secret it calls nothing, and records a reading of no data every second.
    let metric = json!({"addressFrom": {"secretKeyRef": {"name": "absent", "key": "url"}}, "query": "up", "min": 1, "every": "1s", "noDataTimeout": "1h"});
    plan(json!({"workload": {"name": "web"}, "batches": [{"to": 1, "after": [{"metric": metric}]}]})).await;
    sh("tranche start web --image app=localhost/app:v1").await;
    until("tranche status web -o json | jq -r .waiting.reason", "AwaitingMetric").await;
    for how in ["stopped gracefully", "killed"] {
        let leader = sh(&lease).await;
        let container = sh(&format!("kubectl -n {SYSTEM} get pod {leader} -o 'jsonpath={{.status.containerStatuses[0].containerID}}' | cut -d/ -f3")).await;
        let began = Instant::now();
        // Frozen, it is as on a lost node. A killed container would be restarted, and take its Lease back sooner.
        let freeze = format!("ctr -n k8s.io task kill -s SIGSTOP {container}");
        sh(&if how == "killed" { freeze } else { format!("kubectl -n {SYSTEM} delete pod {leader} --wait=false") })
            .await;
        eventually("a new leader", async || same([leader.as_str(), ""].contains(&sh(&lease).await.as_str()), false))
            .await;
        let progress = "kubectl get rollout web-6 -o 'jsonpath={.metadata.resourceVersion}'";
        let before = sh(progress).await;
        eventually("progress", async || same(sh(progress).await == before, false)).await;
        println!("progress resumed {:.1?} after the leader was {how}", began.elapsed());
        if how == "killed" {
            sh(&format!("ctr -n k8s.io task kill -s SIGKILL {container}")).await;
        }
        until(&format!("kubectl -n {SYSTEM} get pods -l app.kubernetes.io/component=scheduler --no-headers | awk '{{print $2, $3}}' | xargs"), "1/1 Running 1/1 Running").await;
    }
    gated_plan().await;
    until("tranche abort web >/dev/null", "").await;
    hold("v3").await;
    until(
        "kubectl get pods -l app=web -o 'jsonpath={.items[*].spec.containers[0].image}' | grep -o ':v.' | sort | xargs",
        ":v2 :v2 :v2 :v3",
    )
    .await;
}

async fn upgrade_under_a_held_rollout(upgrade: &str) {
    apply(&settings("settings", "one")).await;
    apply(&using(&App::new("idle", 1), "settings").0).await;
    sh("kubectl rollout status deployment/idle").await;
    sh("echo '{apiVersion: tranche.dev/v1, kind: RolloutPlan, metadata: {name: idle}, spec: {workload: {name: idle}, config: {configMaps: Versioned}, gather: 0s}}' | tranche apply -f -").await;
    sh("tranche wait idle").await;
    let standing = "kubectl get pods,rollouts -o 'jsonpath={.items[*].metadata.uid}'";
    let authority = format!("kubectl -n {SYSTEM} get configmap tranche-ca -o 'jsonpath={{.data}}'");
    let before = (sh(standing).await, sh(&authority).await);
    sh(&format!("TAG=20261225; ctr -n k8s.io images tag localhost/tranche:test localhost/tranche:$TAG\n{upgrade}"))
        .await;
    assert_eq!(
        sh(&format!("kubectl -n {SYSTEM} get deployments -o 'jsonpath={{.items[*].metadata.generation}}'")).await,
        "2 2 2"
    );
    until("tranche status web -o json | jq -r '.waiting.reason, .stale' | xargs", "AwaitingApproval false").await;
    assert_eq!((sh(standing).await, sh(&authority).await), before);
}

async fn uninstall_under_it(uninstall: &str) {
    let running = "kubectl get pods -l app=web -o 'jsonpath={.items[*].metadata.uid}'";
    let before = sh(running).await;
    sh(uninstall).await;
    let marks = "kubectl get deployments -o json | jq -c '[.items[] | [.metadata.labels, .spec.paused]]'";
    assert_eq!((sh(marks).await.as_str(), sh(running).await), ("[[null,null],[null,true]]", before));
    assert_eq!(sh("kubectl get mutatingwebhookconfigurations,validatingadmissionpolicies -o name").await, "");

    let note = sh("kubectl get events --field-selector reason=LeftPaused -o 'jsonpath={.items[0].message}'").await;
    sh(&note.split('`').skip(1).step_by(2).collect::<Vec<_>>().join("\n")).await;
    until(
        "kubectl get pods -l app=web -o 'jsonpath={.items[*].spec.containers[0].image}'",
        &["localhost/app:v3"; 3].join(" "),
    )
    .await;
    assert_eq!(sh("kubectl get rolloutplans -o name | wc -l").await, "2");
    sh(&format!("kubectl delete namespace {SYSTEM} --timeout 2m")).await;
}
