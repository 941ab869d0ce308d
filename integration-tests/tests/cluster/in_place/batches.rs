//! Moving forward, within the budget.

use serde_json::json;
use tranche_proto::v1::{GateState, Outcome};

use super::{CANARY, GATE, adopt, gate_at, hold_at_gate, pods_of};
use crate::harness::{App, in_namespace};

#[test]
fn slow_pods_roll_with_none_unavailable_and_no_old_pod_made() {
    in_namespace(async |scope| {
        let app = App::new("web", 10).budget(2, 0).pods("start-after", "200ms");
        adopt(&scope, &app, CANARY).await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        assert_eq!(pods.most_of("v2").await, 2);
        scope.approve("web-2", GATE).await.unwrap();
        assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Released);

        assert_eq!(pods.fewest_available().await, 10);
        assert_eq!((pods.created("v1").await, pods.created("v2").await), (0, 10));
        assert_eq!(scope.list("ReplicaSet").await.len(), 2, "releasing makes no set of its own");
        let deployment = scope.get("Deployment", "web").await;
        assert!(deployment["spec"]["paused"].is_null());
        assert_eq!(deployment["metadata"]["labels"], json!({"tranche.dev/plan": "web"}));
    });
}

#[test]
fn pods_that_never_come_up_use_the_surge_and_the_unavailability_and_no_more() {
    in_namespace(async |scope| {
        let app = App::new("web", 10).budget(2, 3);
        adopt(&scope, &app, "{}").await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").pods("state", "unready").0).await;
        scope.until_replicas(&[("v1", 7), ("v2", 5)]).await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        assert_eq!((pods.fewest_available().await, pods.most_of("v2").await), (7, 5));
    });
}

#[test]
fn old_pods_cover_for_new_ones_that_turn_unready_in_the_last_batch() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10).budget(2, 0), &gate_at("8")).await;
        let pods = scope.log_pods().await;
        let ailing = &pods_of(&scope, "v2").await[..2];
        for pod in ailing {
            scope.set_pod_state(pod, "unready").await;
        }
        scope.until_status("web", "short of two", |status| status.targets[0].pods.unwrap().upgraded_ready == 6).await;
        scope.approve("web-2", GATE).await.unwrap();
        assert!(scope.until_waiting("web", "BatchInProgress").await.contains("6 of 10"));
        scope.until_replicas(&[("v1", 4), ("v2", 8)]).await;

        for pod in ailing {
            scope.set_pod_state(pod, "ready").await;
        }
        scope.until_ready("web-2").await;
        assert_eq!(pods.fewest_available().await, 10);
    });
}

#[test]
fn a_healthy_version_completes_over_one_whose_every_pod_is_broken() {
    in_namespace(async |scope| {
        let app = App::new("web", 5);
        scope.apply(&app.pods("state", "crashing").0).await;
        scope.plan("web", CANARY).await;
        scope.until_ready("web-1").await;
        scope.apply(&app.version("v2").0).await;
        scope.pass("web-2", GATE).await;
        scope.until_ready("web-2").await;
        scope.until_replicas(&[("v2", 5)]).await;
    });
}

#[test]
fn without_surge_the_sets_total_the_size() {
    for (size, amount, old, new) in [(10, "15%", 8, 2), (3, "50%", 1, 2)] {
        in_namespace(async |scope| {
            hold_at_gate(&scope, &App::new("web", size).budget(0, 1), &gate_at(amount)).await;
            scope.until_replicas(&[("v1", old), ("v2", new)]).await;
        });
    }
}

#[test]
fn a_budget_that_rounds_to_nothing_still_lets_one_pod_go() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 3).budget(0, "20%"), CANARY).await;
        let pods = scope.log_pods().await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;
        assert_eq!(pods.fewest_available().await, 2);
    });
}

#[test]
fn a_surge_above_the_size_starts_no_more_pods_than_the_size() {
    in_namespace(async |scope| {
        let app = App::new("web", 2).budget(3, 0);
        adopt(&scope, &app, "{}").await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_ready("web-2").await;
        assert_eq!((pods.created("v1").await, pods.created("v2").await), (0, 2));
    });
}

#[test]
fn tolerated_pods_do_not_hold_a_batch_up() {
    in_namespace(async |scope| {
        let plan = "batches: [{to: 4, after: [{approval: {}}]}, {to: 6, tolerate: 1, after: [{approval: {}}]}]";
        hold_at_gate(&scope, &App::new("web", 10).budget(2, 0), plan).await;
        scope.set_pod_state(&pods_of(&scope, "v2").await[0], "unready").await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_gate("web-2", "batch-2-after-1").await;
        scope.until_status("web", "at 5 of 6", |status| status.targets[0].pods.unwrap().upgraded_ready == 5).await;
    });
}

#[test]
fn a_promotion_skips_the_gates_and_keeps_the_budget() {
    in_namespace(async |scope| {
        let plan = "{batches: [{to: 1, after: [{approval: {}}, {wait: 6h}]}], after: [{approval: {}}]}";
        hold_at_gate(&scope, &App::new("web", 4), plan).await;
        let pods = scope.log_pods().await;
        scope.promote("web-2").await.unwrap();
        let rollout = scope.until_ready("web-2").await;
        assert_eq!(rollout.gates.iter().map(|gate| gate.state()).collect::<Vec<_>>(), [GateState::Skipped; 3]);
        let promoted = rollout.promoted.unwrap();
        assert_eq!((promoted.user.as_str(), promoted.reason.as_str()), ("admin", "a hotfix"));
        assert_eq!(pods.fewest_available().await, 4);
    });
}

#[test]
fn a_release_and_an_abort_fit_a_quota_of_size_plus_surge() {
    in_namespace(async |scope| {
        let quota = json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "pods"}, "spec": {"hard": {"pods": 7}}});
        scope.apply(&quota).await;
        scope.until("ResourceQuota", "pods", |quota| !quota["status"]["used"].is_null()).await;
        hold_at_gate(&scope, &App::new("web", 6), &gate_at("5")).await;
        let pods = scope.log_pods().await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        scope.retry("web-2").await.unwrap();
        scope.pass("web-3", GATE).await;
        scope.until_ready("web-3").await;
        assert_eq!(pods.fewest_available().await, 6);
    });
}

#[test]
fn min_ready_seconds_is_waited_out_before_old_pods_go() {
    in_namespace(async |scope| {
        let app = App::new("web", 2);
        adopt(&scope, &app, "{}").await;
        scope.apply(&app.version("v2").with(&["spec", "minReadySeconds"], 500).0).await;
        let is_ready =
            |set: &serde_json::Value| set["spec"]["minReadySeconds"] == 500 && set["status"]["readyReplicas"] == 1;
        crate::harness::eventually("a ready pod", async || {
            crate::harness::same(scope.list("ReplicaSet").await.iter().any(is_ready), true)
        })
        .await;
        assert!(scope.until_waiting("web", "BatchInProgress").await.contains("0 of 2"));
        scope.until_replicas(&[("v1", 2), ("v2", 1)]).await;
    });
}
