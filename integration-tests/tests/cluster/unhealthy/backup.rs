//! A namespace is restored from a backup, with new UIDs and no owners or statuses, while Tranche runs.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tranche_proto::v1;

use crate::{
    checks::FAILS,
    docs::{Shell, blocks},
    harness::{App, Scope, eventually, in_namespace, same},
    in_place::{GATE, adopt, gate_at, hold_at_gate, pods_of},
    kinds::{self, DAEMON, STATEFUL, until_ready_pods},
    pair::{self, HALFWAY, HALVES},
};

/// Velero's comes first.
const ORDERS: [[&str; 5]; 4] = [
    ["Pod", "ReplicaSet", "Deployment", "RolloutPlan", "Rollout"],
    ["RolloutPlan", "Rollout", "Pod", "ReplicaSet", "Deployment"],
    ["Rollout", "Pod", "RolloutPlan", "ReplicaSet", "Deployment"],
    ["RolloutPlan", "Pod", "Deployment", "ReplicaSet", "Rollout"],
];

type Backup = BTreeMap<&'static str, Vec<Value>>;

async fn back_up(scope: &Scope<'_>, kinds: &[&'static str]) -> Backup {
    let mut backup = Backup::new();
    for kind in kinds {
        for mut object in scope.list(kind).await.into_iter().filter(|it| it["metadata"]["deletionTimestamp"].is_null())
        {
            let old = object["metadata"].take();
            object["metadata"] =
                json!({"name": old["name"], "labels": old["labels"], "annotations": old["annotations"]});
            object["status"].take();
            backup.entry(kind).or_default().push(object);
        }
    }
    backup
}

/// As a restore does, it leaves an object alone if its name is taken.
async fn restore(scope: &Scope<'_>, backup: &Backup, order: &[&str]) {
    for kind in order {
        for object in backup.get(kind).into_iter().flatten() {
            let object = serde_json::from_value(object.clone()).unwrap();
            if let Err(error) = scope.api(kind).create(&Default::default(), &object).await {
                assert!(error.to_string().contains("already exists"), "{error}");
            }
        }
        if *kind == "Pod" {
            until_all_ready(scope).await;
        }
        // A restore can be slow, so Tranche has time to judge the workload by what is back so far.
        if *kind == "Deployment" && !scope.get("RolloutPlan", "web").await.is_null() {
            let is_judged = |status: &v1::PlanStatus| {
                let reason = status.waiting.as_ref().map(|waiting| waiting.reason.as_str());
                !matches!(reason, Some("WorkloadMissing" | "WorkloadRolling" | "Preparing"))
            };
            scope.until_status("web", "a view of the workload", is_judged).await;
        }
    }
}

async fn pods_by_version(scope: &Scope<'_>) -> [Vec<String>; 2] {
    [pods_of(scope, "v1").await, pods_of(scope, "v2").await]
}

/// Restores `scope` in each order, and checks that the same pods still run once the plan says what it has found.
async fn restore_in_each_order(scope: &Scope<'_>, is_held: bool, then: impl AsyncFn(&Scope<'_>, usize)) {
    let (backup, before) = (back_up(scope, &ORDERS[0]).await, pods_by_version(scope).await);
    for (nth, order) in ORDERS.iter().enumerate() {
        let story = async |restored: Scope<'_>| {
            let pods = restored.log_pods().await;
            restore(&restored, &backup, order).await;
            if is_held {
                restored.until_waiting("web", "RestoredFromBackup").await;
            } else {
                restored.kubectl(&["wait", "rolloutplan/web", "--for=condition=Ready", "--timeout=1m"]).await;
            }
            // Kubernetes may add stable pods, since it does not see the new ones.
            let [old, new] = pods_by_version(&restored).await;
            assert!(before[0].iter().all(|pod| old.contains(pod)) && new == before[1], "{order:?}: {old:?}, {new:?}");
            assert_eq!(pods.most_of("v2").await as usize, before[1].len(), "{order:?}");
            then(&restored, nth).await;
        };
        scope.world.run(story).await;
    }
}

/// Half the orders go on through the gate, and half go back.
async fn choose(scope: &Scope<'_>, nth: usize) {
    until_all_ready(scope).await;
    let pods = scope.log_pods().await;
    let ([block], operator) = (blocks("docs/backups.md"), Shell::of(scope, "operator", &["tranche-operator"]).await);
    let [status, retry, undo] = block.lines().collect::<Vec<_>>().try_into().unwrap();
    assert!(operator.run(status).await.contains("was restored from a backup in mid-rollout or after a failure"));
    if nth.is_multiple_of(2) {
        operator.run(retry).await;
        scope.until_waiting("web", "AwaitingApproval").await;
        assert!(!pods_of(scope, "v1").await.is_empty());
        scope.tranche(&["approve", "web"]).await.ok();
    } else {
        operator.run(undo).await;
    }
    until_ready_pods(scope, &[(if nth.is_multiple_of(2) { "v2" } else { "v1" }, 4)]).await;
    scope.kubectl(&["wait", "rolloutplan/web", "--for=condition=Ready", "--timeout=1m"]).await;
    assert!(pods.fewest_available().await >= 3 + u32::from(!scope.get("Deployment", "web").await.is_null()));
}

async fn until_all_ready(scope: &Scope<'_>) {
    let is_ready = |pod: &Value| {
        let mut conditions = pod["status"]["conditions"].as_array().into_iter().flatten();
        conditions.any(|it| it["type"] == "Ready" && it["status"] == "True")
    };
    eventually("every pod to be ready", async || same(scope.list("Pod").await.iter().all(is_ready), true)).await;
}

#[test]
fn an_idle_workload_is_not_taken_for_a_first_install() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 4), &format!("before: [{{pod: {{{FAILS}}}}}]")).await;
        restore_in_each_order(&scope, false, async |restored, _| {
            assert!(restored.get("Deployment", "web").await["spec"]["paused"].is_null());
        })
        .await;
    });
}

#[test]
fn at_a_gate_nothing_moves_until_someone_chooses() {
    for new in ["1", "3"] {
        in_namespace(async |scope| {
            hold_at_gate(&scope, &App::new("web", 4), &gate_at(new)).await;
            eventually("5 pods", async || same(scope.list("Pod").await.len(), 5)).await;
            restore_in_each_order(&scope, true, choose).await;
        });
    }
}

#[test]
fn a_version_that_was_aborted_does_not_start() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 4), &gate_at("1")).await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        restore_in_each_order(&scope, true, choose).await;
    });
}

#[test]
fn a_version_that_waits_before_its_first_batch_does_not_start() {
    in_namespace(async |scope| {
        let app = App::new("web", 4);
        adopt(&scope, &app, "before: [{approval: {}}]").await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", "before-1").await;
        restore_in_each_order(&scope, true, choose).await;
    });
}

#[test]
fn a_stateful_set_and_a_daemon_set_keep_their_pods() {
    for (kind, nth) in [(STATEFUL, 0), (STATEFUL, 1), (DAEMON, 0), (DAEMON, 1)] {
        in_namespace(async |scope| {
            let app = kinds::adopt(&scope, kind, 4, &gate_at("1")).await;
            scope.apply(&app.version("v2").0).await;
            scope.until_gate("web-2", GATE).await;
            let order = ["Pod", "ControllerRevision", kind, "RolloutPlan", "Rollout"];
            let (backup, before) = (back_up(&scope, &order).await, pods_by_version(&scope).await);
            let story = async |restored: Scope<'_>| {
                restore(&restored, &backup, &order).await;
                restored.until_waiting("web", "RestoredFromBackup").await;
                assert_eq!(pods_by_version(&restored).await, before);
                choose(&restored, nth).await;
            };
            scope.world.run(story).await;
        });
    }
}

#[test]
fn a_pair_waits_where_it_was() {
    in_namespace(async |scope| {
        pair::hold_at(&scope, HALVES, HALFWAY).await;
        let order = ["Pod", "ReplicaSet", "Deployment", "Rollout", "RolloutPlan"];
        let (backup, before) = (back_up(&scope, &order).await, pods_by_version(&scope).await);
        let story = async |restored: Scope<'_>| {
            restore(&restored, &backup, &order).await;
            assert!(restored.until_waiting("web", "Paused").await.contains("a restore from a backup"));
            assert_eq!(pods_by_version(&restored).await, before);
            restored.tranche(&["resume", "web"]).await.ok();
            restored.pass("web-1", HALFWAY).await;
            restored.until_ready("web-1").await;
            restored.until_replicas(&[("v2", 4)]).await;
        };
        scope.world.run(story).await;
    });
}

#[test]
fn a_finished_pair_stays_as_it_is_at_any_size_and_without_its_source() {
    for (size, has_source) in [(2, true), (4, false)] {
        in_namespace(async |scope| {
            pair::hold_at(&scope, HALVES, HALFWAY).await;
            scope.approve("web-1", HALFWAY).await.unwrap();
            scope.until_ready("web-1").await;
            scope.patch("Deployment", "new", json!({"spec": {"replicas": size}})).await;
            if !has_source {
                scope.delete("Deployment", "old").await;
            }
            eventually("its pods", async || same(scope.list("Pod").await.len(), size)).await;
            let order = ["Pod", "ReplicaSet", "Deployment", "Rollout", "RolloutPlan"];
            let (backup, before) = (back_up(&scope, &order).await, pods_by_version(&scope).await);
            let story = async |restored: Scope<'_>| {
                restore(&restored, &backup, &order).await;
                restored.until_ready("web-1").await;
                assert_eq!(pods_by_version(&restored).await, before);
            };
            scope.world.run(story).await;
        });
    }
}
