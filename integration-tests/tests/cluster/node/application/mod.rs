//! A whole application from one chart: an API, a worker, a StatefulSet, a migration, a ConfigMap and a Secret.

use serde_json::{Value, json};
use tranche_proto::v1::{self, Cause, Outcome};
use tranche_sandbox::Program;

use super::on_node;
use crate::{
    configuration::until_copies,
    gitops::assert_no_drift,
    harness::{Ran, Scope, eventually, same},
    members::is_ready,
};

const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/node/application/chart");
const PODS: usize = 7;

async fn rotate(scope: &Scope<'_>, password: &str) {
    scope.apply(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"PASSWORD": password}})).await;
}

async fn install(scope: &Scope<'_>, values: &str) {
    rotate(scope, "first").await;
    scope.run(Program::Helm, &["install", "shop", CHART, "--wait", "--set", values], "").await.ok();
    scope.until_ready("shop-1").await;
}

async fn upgrade(scope: &Scope<'_>, values: &str, flags: &[&str]) -> Ran {
    scope
        .run(Program::Helm, &[&["upgrade", "shop", CHART, "--reuse-values", "--set", values], flags].concat(), "")
        .await
}

async fn manifest(scope: &Scope<'_>) -> String {
    scope.run(Program::Helm, &["get", "manifest", "shop"], "").await.ok()
}

async fn assert_as_in_chart(scope: &Scope<'_>) {
    assert_no_drift(scope, &["--server-side", "--field-manager=helm"], &manifest(scope).await).await;
}

async fn pods(scope: &Scope<'_>) -> Vec<Value> {
    scope.list("Pod").await.into_iter().filter(|pod| pod["metadata"]["labels"]["app"].is_string()).collect()
}

/// Waits until every pod is ready, and has said that it started on this image, mode and password.
async fn until_all_say(scope: &Scope<'_>, line: &str) {
    eventually(line, async || {
        let pods = pods(scope).await;
        same((pods.len(), pods.iter().all(is_ready)), (PODS, true))?;
        let logs = scope.run(Program::Kubectl, &["logs", "-l", "app", "--tail=1"], "").await.stdout;
        same(logs, format!("{line}\n").repeat(PODS))
    })
    .await;
}

fn batches_done(rollout: &v1::Rollout) -> usize {
    rollout.batches.iter().filter(|batch| batch.done).count()
}

async fn delete_all_pods(scope: &Scope<'_>) {
    let uids = async || scope.kubectl(&["get", "pods", "-l", "app", "-ojsonpath={.items[*].metadata.uid}"]).await;
    let before = uids().await;
    // kubectl's own wait may never end, since a StatefulSet's pod comes back under the same name.
    scope.kubectl(&["delete", "pods", "-l", "app", "--wait=false"]).await;
    eventually("the pods to go", async || same(uids().await.split_whitespace().any(|uid| before.contains(uid)), false))
        .await;
}

async fn assert_deleted_cleanly(scope: &Scope<'_>, line: &str) {
    scope.tranche(&["delete", "shop", "--keep", "stable"]).await.ok();
    let maps = scope.kubectl(&["get", "configmaps", "-l", "tranche.dev/copy", "-oname"]).await;
    assert_eq!((maps.as_str(), json!(pods(scope).await).to_string().contains("-tranche-")), ("", false));
    until_all_say(scope, line).await;
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_upgrade_is_one_rollout_and_a_crashing_worker_takes_all_back() {
    on_node(async |scope| {
        install(&scope, "tag=v1").await;
        upgrade(&scope, "tag=v2,mode=two", &["--wait"]).await.ok();
        assert_eq!(scope.status("shop").await.unwrap().rollout.unwrap().name, "shop-2");
        assert_eq!(scope.rollout("shop-2").await.outcome(), Outcome::Released);
        until_all_say(&scope, "v2 two first").await;
        // A pod that starts before the migration has passed exits.
        assert!(pods(&scope).await.iter().all(|pod| pod["status"]["containerStatuses"][0]["restartCount"] == 0));
        assert_as_in_chart(&scope).await;

        let failed = upgrade(&scope, "tag=v3,mode=three,fragileWorker=true", &["--wait"]).await;
        println!("{}", failed.stderr);
        assert!(failed.code != 0 && failed.stderr.contains("worker") && failed.stderr.contains("crash"), "{failed:?}");
        let rollout = scope.until_settled("shop-3").await;
        assert_eq!((rollout.outcome(), batches_done(&rollout)), (Outcome::PodsFailing, 1));
        until_all_say(&scope, "v2 two first").await;

        scope.tranche(&["undo", "shop", "--to", "1", "--wait"]).await.ok();
        until_all_say(&scope, "v1 one first").await;
        assert_deleted_cleanly(&scope, "v1 one first").await;
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_bad_config_map_is_caught_and_a_rotated_secret_reaches_the_stable_pods() {
    on_node(async |scope| {
        install(&scope, "tag=v1").await;
        rotate(&scope, "second").await;
        assert_eq!(scope.until_ready("shop-2").await.outcome(), Outcome::Released);
        until_all_say(&scope, "v1 one second").await;
        assert_as_in_chart(&scope).await;

        upgrade(&scope, "mode=bad", &[]).await.ok();
        assert_as_in_chart(&scope).await;
        let rollout = scope.until_settled("shop-3").await;
        assert_eq!((rollout.outcome(), batches_done(&rollout)), (Outcome::PodsFailing, 0));
        delete_all_pods(&scope).await;
        until_all_say(&scope, "v1 one second").await;
        assert_as_in_chart(&scope).await;

        rotate(&scope, "third").await;
        assert_eq!(scope.until_settled("shop-4").await.cause(), Cause::Restart);
        until_all_say(&scope, "v1 one third").await;
        assert_as_in_chart(&scope).await;
        assert_deleted_cleanly(&scope, "v1 one third").await;
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn with_hashed_config_maps_pruned_a_late_abort_and_an_undo_finish() {
    on_node(async |scope| {
        install(&scope, "hashed=true").await;
        // The same writes as an upgrade's, in the opposite order: the plan, the workloads, and then the ConfigMap.
        let rendered = upgrade(&scope, "mode=two", &["--dry-run=server", "-o", "json"]).await.ok();
        let rendered: Value = serde_json::from_str(&rendered).unwrap();
        for object in rendered["manifest"].as_str().unwrap().rsplit("---\n").filter(|it| it.contains("kind:")) {
            scope.run(Program::Kubectl, &["apply", "--server-side", "--field-manager=helm", "-f-"], object).await.ok();
            if object.contains("kind: RolloutPlan") {
                scope.until_waiting("shop", "ReleaseMismatch").await;
            }
        }
        upgrade(&scope, "mode=two", &["--wait"]).await.ok();
        scope.until_ready("shop-2").await;

        upgrade(&scope, "mode=three,approval=true", &[]).await.ok();
        scope.until_gate("shop-3", "after-1").await;
        until_all_say(&scope, "v1 three first").await;
        assert_as_in_chart(&scope).await;
        assert_eq!(
            scope.kubectl(&["get", "configmaps", "-l", "app.kubernetes.io/managed-by", "-oname"]).await.lines().count(),
            1
        );
        scope.abort("shop-3").await.unwrap();
        scope.until_settled("shop-3").await;
        until_all_say(&scope, "v1 two first").await;

        scope.tranche(&["undo", "shop", "--to", "1", "--wait"]).await.ok();
        until_all_say(&scope, "v1 one first").await;
        until_copies(&scope, &["one", "one", "one", "three", "three", "three", "two", "two", "two"]).await;
        assert_deleted_cleanly(&scope, "v1 one first").await;
    });
}
