//! A namespace's admin against a gate that an enforced policy requires, in an installation that is confined.

use std::env;

use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::task::block_in_place;
use tranche_sandbox::Program;

use super::{annotated, govern, required_gate, secrets::assert_kept_from_authors, until_governed, until_no_plans};
use crate::{
    gitops::chart::{CHART, pass_gates},
    harness::{App, Ran, Scope, eventually, image, in_own_installation, same},
    in_place::{GATE, adopt, pods_of},
    installation::{account, kubeconfig_with, tranche_as},
    kinds::{STATEFUL, as_kind, until_ready_pods},
    pair,
};

const POLICY: &str = "{enforce: true, require: {before: [{approval: {groups: ['system:masters']}}]}}";
const REFUSED: &str = "takes the verb override";

struct Admin<'a> {
    scope: &'a Scope<'a>,
    token: String,
    kubeconfig: String,
}

impl<'a> Admin<'a> {
    /// Of a namespace that is put under the policy.
    async fn of(scope: &'a Scope<'a>) -> Self {
        govern(scope, POLICY).await;
        let token = account(scope, "admin", &["admin"]).await;
        let kubeconfig = kubeconfig_with(scope, &format!("admin-of-{}", scope.namespace), &token).display().to_string();
        let admin = Self { scope, token, kubeconfig };
        let set =
            App::new("trial", 0).with(&["kind"], "ReplicaSet").with(&["metadata", "labels", "pod-template-hash"], "a");
        eventually("the policy to be enforced", async || {
            let ran = admin
                .run(Program::Kubectl, &["create", "--dry-run=server", "--validate=false", "-f-"], &set.0.to_string())
                .await;
            same(ran.stderr.contains(REFUSED), true)
        })
        .await;
        admin
    }

    async fn run(&self, program: Program, args: &[&str], input: &str) -> Ran {
        self.scope.run(program, &[&["--kubeconfig", &self.kubeconfig], args].concat(), input).await
    }

    /// Each line is refused with its text, or with none, is let through.
    async fn attempt(&self, table: &[(&str, &str)]) {
        for (line, refusal) in table {
            let ran = match Vec::from_iter(line.split(' ')).split_first().unwrap() {
                (&"tranche", args) => tranche_as(self.scope, &self.token, args).await,
                (_, args) => self.run(Program::Kubectl, args, "").await,
            };
            assert!((ran.code == 0) == refusal.is_empty() && ran.stderr.contains(refusal), "{line}: {ran:?}");
        }
    }
}

#[test]
fn no_attempt_of_an_admin_gets_past_and_ordinary_work_goes_on() {
    let namespaces = ["annotated", "planned", "stateful", "charted", "secretive"];
    let hold = env::var("TRANCHE_HOLD").unwrap_or("policy".to_owned());
    let values = json!({"namespaces": namespaces, "hold": hold, "allowedAddresses": ["127.0.0.1"]});
    in_own_installation(values, async |Scope { world, .. }| {
        let [annotated, planned, stateful, charted, secretive] =
            namespaces.map(|name| Scope { world, namespace: name.to_owned() });
        let (admin, ..) = tokio::join!(
            attempts_on_a_deployment(&annotated),
            attempts_on_its_plan(&planned),
            attempts_on_a_stateful_set(&stateful),
            helm_works(&charted),
            assert_kept_from_authors(&secretive),
        );
        freezes_bind_admins(&admin).await;
        there_is_a_way_out(&admin).await;
        annotated.kubectl(&["delete", "namespace", "stateful"]).await;
    });
}

async fn attempts_on_a_deployment<'a>(scope: &'a Scope<'a>) -> Admin<'a> {
    let (admin, app) = (Admin::of(scope).await, annotated(&App::new("web", 2), scope));
    scope.deploy(&app).await;
    scope.until_ready("web-1").await;
    let pods = scope.log_pods().await;
    let set = scope.kubectl(&["get", "replicasets", "-oname"]).await.trim().to_owned();
    let shed = r#"kubectl patch deploy/web --type=merge -p {"metadata":{"labels":{"tranche.dev/plan":null,"tranche.dev/hold":"released"}}}"#;
    admin.attempt(&[(shed, REFUSED), ("kubectl set image deploy/web app=localhost/app:v2", "")]).await;
    scope.until_gate("web-2", &required_gate(scope)).await;
    let with_reason = shed.replace(r#""labels""#, r#""annotations":{"tranche.dev/override":"mine"},"labels""#);
    admin.attempt(&[
        ("tranche approve web", "is not in group system:masters"),
        ("tranche promote web --reason now", "may not override"),
        ("tranche delete web --keep new", "may not override"),
        ("kubectl rollout resume deploy/web", ""),
        ("kubectl label deploy/web tranche.dev/hold-", ""),
        ("kubectl label deploy/web tranche.dev/plan-", ""),
        ("kubectl label deploy/web --overwrite tranche.dev/hold=released", REFUSED),
        ("kubectl label deploy/web --overwrite tranche.dev/hold=detached", REFUSED),
        ("kubectl label deploy/web --overwrite tranche.dev/plan=other", REFUSED),
        ("kubectl label deploy/web tranche.dev/from-backup=true", REFUSED),
        (shed, REFUSED),
        (&with_reason, REFUSED),
        ("kubectl annotate deploy/web tranche.dev/policy-", REFUSED),
        ("kubectl annotate deploy/web --overwrite tranche.dev/policy=other", REFUSED),
        ("kubectl delete deploy/web --cascade=orphan", REFUSED),
        (r#"kubectl patch deploy/web --type=merge -p {"metadata":{"finalizers":["orphan"]}}"#, REFUSED),
        (&format!("kubectl set image {set} app={}", image("v2")), REFUSED),
        (&format!("kubectl scale {set} --replicas=0"), REFUSED),
        (&format!("kubectl label {set} app-"), REFUSED),
        (&format!("kubectl delete {set}"), REFUSED),
        ("kubectl delete rollouts.tranche.dev/web-2", "orbidden"),
        (r#"kubectl patch rollouts.tranche.dev/web-2 --subresource=status --type=merge -p {"status":{"gates":[]}}"#, "orbidden"),
        ("kubectl label namespace/annotated env=test", "orbidden"),
        ("kubectl delete clusterrolloutpolicy/annotated", "orbidden"),
        ("kubectl create role boss --verb=override --resource=rolloutplans.tranche.dev", "not currently held"),
        ("kubectl annotate rolloutplan/web tranche.dev/policy-", ""),
        ("kubectl delete rolloutplan/web", ""),
        ("kubectl scale deploy/web --replicas=3", ""),
    ]).await;
    // Roles of the cluster's own may give more than `admin` does.
    scope.kubectl(&["create", "role", "rollouts", "--verb=patch,delete", "--resource=rollouts.tranche.dev"]).await;
    scope.kubectl(&["create", "rolebinding", "rollouts", "--role=rollouts", "--serviceaccount=annotated:admin"]).await;
    eventually("the role", async || {
        same(admin.run(Program::Kubectl, &["auth", "can-i", "delete", "rollouts.tranche.dev"], "").await.code, 0)
    })
    .await;
    admin
        .attempt(&[
            ("kubectl delete rollouts.tranche.dev --all", REFUSED),
            ("kubectl label rollouts.tranche.dev/web-2 a=b", REFUSED),
        ])
        .await;
    until_ready_pods(scope, &[("v1", 3)]).await;
    scope.until_gate("web-2", &required_gate(scope)).await;
    assert_eq!((pods.created("v2").await, &scope.get("Deployment", "web").await["spec"]["paused"]), (0, &json!(true)));

    let said = scope.tranche(&["promote", "web", "--reason", "hotfix for incident 7"]).await.ok();
    assert!(said.contains("it is an override"), "{said}");
    assert_eq!(scope.until_ready("web-2").await.overridden.unwrap().credit(), "by admin: hotfix for incident 7");
    admin
}

async fn attempts_on_its_plan(scope: &Scope<'_>) {
    let (admin, app) = (Admin::of(scope).await, App::new("web", 2));
    adopt(scope, &app, "{}").await;
    until_governed(scope, "web").await;
    let pods = scope.log_pods().await;
    let edit = |spec: Value| format!("kubectl patch rolloutplan/web --type=merge -p {}", json!({"spec": spec}));
    admin.attempt(&[("tranche delete web", "may not override"), ("kubectl delete rolloutplan/web", "")]).await;
    scope.until_event("WorkloadRetained", "until a plan named web is back").await;
    admin
        .attempt(&[
            ("kubectl set image deploy/web app=localhost/app:v2", ""),
            ("kubectl rollout resume deploy/web", ""),
        ])
        .await;
    scope.plan("other", "workload: {name: web}").await;
    scope.until_waiting("other", "VerifyFailed").await;
    scope.delete("RolloutPlan", "other").await;
    scope.plan("web", "{}").await;
    scope.until_gate("web-2", &required_gate(scope)).await;
    for spec in [
        json!({"workload": {"name": "other"}}),
        json!({"workload": {"name": "web"}, "strategy": {"pair": {"source": "other"}}}),
    ] {
        admin.attempt(&[(&edit(spec), "")]).await;
        let generation = scope.get("RolloutPlan", "web").await["metadata"]["generation"].take();
        scope.until_status("web", "edited", |status| status.observed_generation == generation).await;
        scope.until_waiting("web", "WorkloadRetained").await;
    }
    let bare = json!({"strategy": null, "before": [{"name": required_gate(scope), "wait": "0s"}], "historyLimit": 0});
    admin.attempt(&[(&edit(bare), ""), ("tranche abort web", "")]).await;
    scope.until_waiting("web", "Reverted").await;
    admin.attempt(&[("tranche retry web", "")]).await;
    scope.until_gate("web-3", &required_gate(scope)).await;
    assert_eq!(pods.created("v2").await, 0);

    scope.tranche(&["delete", "web", "--keep", "stable"]).await.ok();
    assert_eq!(scope.get("Deployment", "web").await["metadata"]["labels"], Value::Null);
    scope.plan("web", "{}").await;
    scope.until_ready("web-1").await;
    scope.tranche(&["delete", "web", "--reap"]).await.ok();
    until_no_plans(scope).await;

    pair::hold_at(scope, "", &required_gate(scope)).await;
    admin.attempt(&[("tranche delete web --keep new", "may not override")]).await;
    let owner = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "web", "uid": "1"});
    let foreign =
        App::new("argo", 0).with(&["kind"], "ReplicaSet").with(&["metadata", "ownerReferences"], json!([owner]));
    admin
        .run(Program::Kubectl, &["create", "--dry-run=server", "--validate=false", "-f-"], &foreign.0.to_string())
        .await
        .ok();
}

async fn attempts_on_a_stateful_set(scope: &Scope<'_>) {
    let admin = Admin::of(scope).await;
    scope.apply(&as_kind(&annotated(&App::new("web", 2), scope), STATEFUL, scope).0).await;
    scope.until_ready("web-1").await;
    let pods = scope.log_pods().await;
    let strategy = |strategy: Value| {
        format!("kubectl patch sts/web --type=merge -p {}", json!({"spec": {"updateStrategy": strategy}}))
    };
    let on_delete = strategy(json!({"type": "OnDelete", "rollingUpdate": null}));
    admin.attempt(&[(&on_delete, REFUSED), ("kubectl set image sts/web app=localhost/app:v2", "")]).await;
    scope.until_gate("web-2", &required_gate(scope)).await;
    admin
        .attempt(&[
            (&on_delete, REFUSED),
            ("kubectl label sts/web --overwrite tranche.dev/partition=0", REFUSED),
            ("kubectl label sts/web --overwrite tranche.dev/partition=any", REFUSED),
            (&strategy(json!({"rollingUpdate": {"partition": 0}})), ""),
            ("kubectl delete pods --all --wait=false", ""),
        ])
        .await;
    until_ready_pods(scope, &[("v1", 2)]).await;
    assert_eq!(pods.created("v2").await, 0);
}

async fn helm_works(scope: &Scope<'_>) {
    let admin = Admin::of(scope).await;
    let helm = async |args: &[&str]| admin.run(Program::Helm, args, "").await.ok();
    helm(&["install", "web", CHART, "--wait", "--set", "explicit=true"]).await;
    helm(&["upgrade", "web", CHART, "--reuse-values", "--set", "tag=v2"]).await;
    scope.pass("web-2", &required_gate(scope)).await;
    pass_gates(scope, "web-2").await;
    helm(&["upgrade", "web", CHART, "--reuse-values", "--set", "tag=v3"]).await;
    scope.pass("web-3", &required_gate(scope)).await;
    scope.until_gate("web-3", GATE).await;
    helm(&["uninstall", "web", "--wait"]).await;
    until_no_plans(scope).await;
    eventually("no pod", async || same(scope.list("Pod").await.len() + scope.list("ReplicaSet").await.len(), 0)).await;
}

async fn freezes_bind_admins(admin: &Admin<'_>) {
    let scope = admin.scope;
    let everywhere =
        async |args: &[&str]| Scope { world: scope.world, namespace: "default".to_owned() }.tranche(args).await.ok();
    admin
        .attempt(&[
            ("tranche freeze --reason mine", ""),
            ("tranche unfreeze", ""),
            ("tranche freeze -A --reason all", "may not freeze"),
        ])
        .await;
    admin.attempt(&[("tranche freeze --reason first", "")]).await;
    scope.tranche(&["freeze", "--reason", "audit"]).await.ok();
    admin.attempt(&[("tranche freeze --reason mine", ""), ("tranche unfreeze", "may not override")]).await;
    assert!(everywhere(&["freeze", "-A", "--reason", "incident 8"]).await.starts_with("the cluster is frozen"));
    assert!(scope.tranche(&["unfreeze"]).await.ok().contains("still frozen: the cluster"));
    admin
        .attempt(&[
            ("tranche unfreeze -A", "may not unfreeze"),
            ("kubectl set image deploy/web app=localhost/app:v3", ""),
        ])
        .await;
    block_in_place(|| scope.world.scheduler.lock().restart_with(&[]));
    scope.world.until_serving().await;
    scope.until_waiting("web", "Frozen").await;
    admin.attempt(&[("tranche promote web --reason now", "may not override")]).await;
    everywhere(&["unfreeze", "-A"]).await;
    scope.until_gate("web-3", &required_gate(scope)).await;
}

/// With `web-3` at the gate.
async fn there_is_a_way_out(admin: &Admin<'_>) {
    let (scope, services) = (admin.scope, [&admin.scope.world.scheduler, &admin.scope.world.executor]);
    services.iter().for_each(|service| _ = block_in_place(|| service.lock().stop(Signal::TERM)));
    let lift = |reason: Value| {
        let metadata =
            json!({"labels": {"tranche.dev/hold": "released"}, "annotations": {"tranche.dev/override": reason}});
        format!("--patch={}", json!({"metadata": metadata, "spec": {"paused": false}}))
    };
    let by_admin = admin.run(Program::Kubectl, &["patch", "deploy/web", &lift(json!("mine"))], "").await;
    assert!(by_admin.stderr.contains(REFUSED), "{by_admin:?}");
    let with_no_reason = scope.run(Program::Kubectl, &["patch", "deploy/web", &lift(Value::Null)], "").await;
    assert!(with_no_reason.stderr.contains("give a new reason"), "{with_no_reason:?}");
    scope.kubectl(&["patch", "deploy/web", &lift(json!("Tranche is down"))]).await;
    eventually("the release", async || same(pods_of(scope, "v3").await.len(), 3)).await;
    services.iter().for_each(|service| block_in_place(|| service.lock().start_again()));
    let lifted = scope.until("Rollout", "web-3", |rollout| rollout["status"]["phase"] == "Failed").await;
    assert_eq!(
        lifted["status"]["message"],
        "the hold was lifted by an override (Tranche is down), and Kubernetes took over"
    );
}
