//! Going out together, and coming back together.

use serde_json::json;
use tranche_proto::v1::{Cause, Outcome};

use super::{adopt, member, ready_pods, release, until_on};
use crate::{
    harness::{eventually, in_namespace, same},
    in_place::GATE,
    traffic,
};

const HALF: &str = "batches: [{to: 50%, after: [{approval: {}}]}]";
const LATER_GATE: &str = "wave-2-batch-1-after-1";

#[test]
fn members_keep_step_waves_take_turns_and_none_is_handed_back_early() {
    in_namespace(async |scope| {
        adopt(&scope, HALF).await;
        let pods = scope.log_pods().await;
        scope.new_pods_of("worker-v2", "unready").await;
        release(&scope, &["cache", "worker", "api"], "v2").await;
        scope.until_shown("shop", &["batch 1 of 2: 0 of 1 new pods of worker ready", "wave 2, batch 1"]).await;
        eventually("the API's batch", async || same(ready_pods(&scope).await.get("api-v2").copied(), Some(2))).await;
        assert_eq!(scope.rollout("shop-2").await.batches.iter().filter(|batch| batch.done).count(), 0);

        scope.new_pods_of("worker-v2", "ready").await;
        scope.pass("shop-2", GATE).await;
        scope.until_gate("shop-2", LATER_GATE).await;
        assert_eq!(scope.get("Deployment", "api").await["spec"]["paused"], true);
        scope.approve("shop-2", LATER_GATE).await.unwrap();
        scope.until_ready("shop-2").await;
        until_on(&scope, ["v2"; 3]).await;
        for event in pods.events().await {
            let ready = |tag: &str| event.ready.get(tag).copied().unwrap_or(0);
            assert!(event.wanted_of("api-v2") <= 2 || ready("worker-v2") > 0, "{event:?}");
            assert!(event.wanted_of("cache-v2") == 0 || ready("api-v2") + ready("worker-v2") == 6, "{event:?}");
            assert!(ready("api-v1") + ready("api-v2") >= 4 && ready("cache-v1") + ready("cache-v2") >= 1, "{event:?}");
        }
    });
}

#[test]
fn a_failure_takes_the_last_wave_back_first_and_a_fix_to_one_member_releases_all() {
    in_namespace(async |scope| {
        adopt(&scope, "").await;
        let pods = scope.log_pods().await;
        scope.new_pods_of("cache-v2", "crashing").await;
        release(&scope, &["api", "worker", "cache"], "v2").await;
        let failed = scope.until_settled("shop-2").await;
        assert_eq!(failed.outcome(), Outcome::PodsFailing);
        assert!(failed.message.contains("new pods of cache kept failing"), "{}", failed.message);
        until_on(&scope, ["v1"; 3]).await;
        assert!(pods.events().await.iter().all(|it| it.wanted_of("cache-v2") == 0 || it.wanted_of("api-v2") == 4));

        release(&scope, &["cache"], "v3").await;
        scope.until_ready("shop-3").await;
        until_on(&scope, ["v2", "v2", "v3"]).await;
    });
}

#[test]
fn a_member_that_is_deleted_takes_the_others_back() {
    in_namespace(async |scope| {
        adopt(&scope, HALF).await;
        release(&scope, &["api", "worker"], "v2").await;
        scope.until_gate("shop-2", GATE).await;
        scope.delete("Deployment", "worker").await;
        assert_eq!(scope.until_settled("shop-2").await.message, "worker: the workload was deleted");
        let left = [("api-v1".to_owned(), 4), ("cache-v1".to_owned(), 2)].into();
        eventually("the others' pods", async || same(&ready_pods(&scope).await, &left)).await;
    });
}

#[test]
fn each_member_follows_its_own_strategy_and_one_that_sleeps_holds_up_none() {
    in_namespace(async |scope| {
        let worker =
            |version| member(&scope, "worker", version).with(&["spec", "strategy"], json!({"type": "Recreate"}));
        let sleeper = |version| member(&scope, "sleeper", version).with(&["spec", "replicas"], 0);
        for app in [member(&scope, "api", "v1"), worker("v1"), sleeper("v1")] {
            scope.deploy(&app).await;
        }
        scope.plan("shop", "{workloads: [{name: api}, {name: worker}, {name: sleeper}], gather: 2s}").await;
        scope.until_ready("shop-1").await;
        let pods = scope.log_pods().await;
        for app in [member(&scope, "api", "v2"), worker("v2"), sleeper("v2")] {
            scope.apply(&app.0).await;
        }
        assert_eq!(scope.until_ready("shop-2").await.cause(), Cause::Update);
        for event in pods.events().await {
            assert!(!(event.alive.contains_key("worker-v1") && event.alive.contains_key("worker-v2")), "{event:?}");
            assert!(event.ready.iter().filter(|(tag, _)| tag.starts_with("api")).map(|it| it.1).sum::<u32>() >= 4);
        }
    });
}

#[test]
fn two_members_switch_their_own_services_in_their_own_waves() {
    in_namespace(async |scope| {
        scope.world.router().await;
        for name in ["api", "worker"] {
            scope.deploy(&member(&scope, name, "v1")).await;
            let spec = json!({"selector": {"app": name}, "ports": [{"port": traffic::PORT}]});
            scope
                .apply(&json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec}))
                .await;
        }
        let steered =
            |name: &str, wave: u32| format!("{{name: {name}, wave: {wave}, traffic: {{service: {name}, settle: 1s}}}}");
        let gates = "batches: [{to: 100%, after: [{approval: {}}]}], after: [{approval: {}}]";
        let workloads = format!("workloads: [{}, {}]", steered("api", 1), steered("worker", 2));
        scope.plan("shop", &format!("{{{workloads}, gather: 2s, strategy: {{blueGreen: {{}}}}, {gates}}}")).await;
        scope.until_ready("shop-1").await;
        release(&scope, &["api", "worker"], "v2").await;
        for (gate, switched) in [(GATE, [false, false]), (LATER_GATE, [true, false]), ("after-1", [true, true])] {
            let status = scope.until_gate("shop-2", gate).await;
            assert_eq!(Vec::from_iter(status.traffic.iter().map(|it| it.switched)), switched, "at {gate}");
            if gate != "after-1" {
                scope.approve("shop-2", gate).await.unwrap();
            }
        }
        scope.abort("shop-2").await.unwrap();
        scope.until_settled("shop-2").await;
        scope.until_replicas(&[("api-v1", 4), ("worker-v1", 2)]).await;
        for name in ["api", "worker"] {
            assert_eq!(scope.get("Service", name).await["spec"]["selector"], json!({"app": name}));
        }
    });
}
