//! Scaling at any moment.

use serde_json::json;

use super::{CANARY, GATE, adopt, gate_at, hold_at_gate, scale, set_version};
use crate::harness::{App, in_namespace};

#[test]
fn a_gate_at_a_percentage_follows_the_size() {
    for surge in [1, 5] {
        in_namespace(async |scope| {
            hold_at_gate(&scope, &App::new("web", 10).budget(surge, 0), CANARY).await;
            scale(&scope, 20).await;
            scope.until_replicas(&[("v1", (20 + surge - 4).min(20)), ("v2", 4)]).await;
            scope.until_gate("web-2", GATE).await;
        });
    }
}

#[test]
fn a_gate_at_a_count_is_returned_to_after_scaling_overshoots_it() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 5), &gate_at("2")).await;
        scale(&scope, 15).await;
        scope.until_replicas(&[("v1", 14), ("v2", 2)]).await;
    });
}

#[test]
fn the_old_version_is_brought_back_when_scaling_down_empties_it() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10), &gate_at("90%")).await;
        scale(&scope, 5).await;
        scope.until_replicas(&[("v1", 2), ("v2", 4)]).await;
        scope.until_gate("web-2", GATE).await;
    });
}

#[test]
fn at_zero_replicas_no_pod_starts_and_the_stable_version_wakes() {
    in_namespace(async |scope| {
        let app = App::new("web", 0);
        adopt(&scope, &app, &gate_at("1")).await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_waiting("web", "ScaledToZero").await;
        assert_eq!(pods.events().await.len(), 1);

        scale(&scope, 4).await;
        scope.until_gate("web-2", GATE).await;
        scope.until_replicas(&[("v1", 4), ("v2", 1)]).await;
        assert_eq!(pods.most_of("v2").await, 1);
    });
}

#[test]
fn after_a_failure_a_scale_to_zero_and_back_wakes_the_stable_version() {
    in_namespace(async |scope| {
        // The undo leaves v2's set behind: empty, and newer than the stable one.
        let app = App::new("web", 3);
        hold_at_gate(&scope, &app, &gate_at("2")).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;
        scope.undo("web", 0).await.unwrap();
        scope.until_ready("web-3").await;
        set_version(&scope, &app.version("v3")).await;
        scope.until_gate("web-4", GATE).await;
        scope.abort("web-4").await.unwrap();
        scope.until_settled("web-4").await;

        scale(&scope, 0).await;
        scope.until_replicas(&[]).await;
        let pods = scope.log_pods().await;
        scale(&scope, 3).await;
        scope.until_replicas(&[("v1", 3)]).await;
        assert_eq!((pods.created("v2").await, pods.created("v3").await), (0, 0));
    });
}

#[test]
fn borrowed_pods_follow_a_scale_to_zero() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        scale(&scope, 0).await;
        scope.until_replicas(&[]).await;
    });
}

#[test]
fn one_plan_serves_every_size() {
    in_namespace(async |scope| {
        let app = App::new("web", 7);
        adopt(&scope, &app, "batches: [{to: 1}, {to: 50%, after: [{approval: {}}]}]").await;
        let releases = [(2, 7, "v1", "v2", 4, 4), (3, 5, "v2", "v3", 3, 3), (4, 1, "v3", "v4", 1, 1)];
        for (number, size, from, to, old, new) in releases {
            let rollout = format!("web-{number}");
            scope.apply(&app.version(to).with(&["spec", "replicas"], size).0).await;
            scope.until_gate(&rollout, "batch-2-after-1").await;
            scope.until_replicas(&[(from, old), (to, new)]).await;
            scope.approve(&rollout, "batch-2-after-1").await.unwrap();
            scope.until_ready(&rollout).await;
            scope.until_replicas(&[(to, size)]).await;
        }
    });
}

#[test]
fn an_autoscaler_that_keeps_writing_ends_with_only_the_new_version() {
    in_namespace(async |scope| {
        let autoscaler = json!({
            "apiVersion": "autoscaling/v2",
            "kind": "HorizontalPodAutoscaler",
            "metadata": {"name": "web"},
            "spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 10},
        });
        scope.apply(&autoscaler).await;
        hold_at_gate(&scope, &App::new("web", 6), CANARY).await;
        scope.approve("web-2", GATE).await.unwrap();
        // It writes again as soon as its last write has been seen, through completion and once more.
        let mut last = 0;
        for size in [7, 8, 6].into_iter().cycle() {
            let was_complete = scope.rollout("web-2").await.is_finished();
            scale(&scope, size).await;
            last = size;
            scope
                .until_status("web", "scaled", |status| status.targets[0].pods.is_some_and(|pods| pods.size == size))
                .await;
            scope
                .until("Deployment", "web", |web| web["status"]["availableReplicas"].as_u64() >= Some(size.into()))
                .await;
            if was_complete {
                break;
            }
        }
        scope.until_ready("web-2").await;
        scope.until_replicas(&[("v2", last)]).await;
    });
}
