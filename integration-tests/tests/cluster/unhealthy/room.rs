//! No room for the surge.

use serde_json::json;
use tranche_proto::v1::{DeletePlanRequest, Keep, Outcome};

use super::add_quota;
use crate::{
    harness::{App, Scope, eventually, in_namespace, same},
    in_place::{GATE, adopt},
    kinds::{ready_pods, until_ready_pods},
};

async fn fill_quota(scope: &Scope<'_>, plan: &str) -> App {
    let app = App::new("web", 4).budget("25%", "25%");
    adopt(scope, &app, plan).await;
    add_quota(scope, 4).await;
    app
}

#[test]
fn a_release_makes_room_in_a_full_quota() {
    in_namespace(async |scope| {
        let app = fill_quota(&scope, "progressDeadline: 30s").await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Released);
        until_ready_pods(&scope, &[("v2", 4)]).await;
        assert_eq!(pods.fewest_available().await, 3);
    });
}

#[test]
fn room_that_opens_at_a_gate_starts_no_new_pod_and_an_abort_makes_room_too() {
    in_namespace(async |scope| {
        let app = fill_quota(&scope, "{progressDeadline: 30s, batches: [{to: 2, after: [{approval: {}}]}]}").await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        // A quota that recounts from a lagging cache admits one pod too many, and here that is an old one.
        eventually("two new pods", async || {
            let ready = ready_pods(&scope).await;
            same(&ready, &[("v1".into(), ready.get("v1").map_or(2, |old| *old.clamp(&2, &3))), ("v2".into(), 2)].into())
        })
        .await;
        assert_eq!(scope.replicas().await["v2"], 2, "a pod that is only asked for would start once there is room");

        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        until_ready_pods(&scope, &[("v1", 4)]).await;
        assert_eq!((pods.fewest_available().await, pods.most_of("v2").await), (3, 2));
    });
}

#[test]
fn going_back_under_a_full_quota_ends_with_every_pod() {
    for is_deleted in [false, true] {
        in_namespace(async |scope| {
            let app = fill_quota(&scope, "batches: [{to: 2, after: [{approval: {}}]}]").await;
            let pods = scope.log_pods().await;
            scope.apply(&app.version("v2").pods("stop-after", "2s").0).await;
            scope.until_gate("web-2", GATE).await;
            // Each refusal doubles the time that Kubernetes waits before it asks for the pod again.
            let sets = scope.list("ReplicaSet").await;
            for (round, set) in (0..20).flat_map(|round| sets.iter().map(move |set| (round, set))) {
                let touch = json!({"metadata": {"annotations": {"round": round.to_string()}}});
                scope.patch("ReplicaSet", set["metadata"]["name"].as_str().unwrap(), touch).await;
            }

            if is_deleted {
                let request = DeletePlanRequest { keep: Keep::Stable.into(), ..Default::default() };
                scope.delete_plan("web", request).await.unwrap();
            } else {
                scope.undo("web", 1).await.unwrap();
            }
            until_ready_pods(&scope, &[("v1", 4)]).await;
            scope.until("Deployment", "web", |web| web["spec"]["paused"].is_null()).await;
            assert_eq!((pods.fewest_available().await, pods.most_of("v2").await), (3, 2));
        });
    }
}

#[test]
fn a_huge_size_under_a_quota_holds_up_nobody() {
    in_namespace(async |scope| {
        let app = App::new("web", 2).budget("200%", 0);
        adopt(&scope, &app, "batches: [{to: 50%}]").await;
        add_quota(&scope, 2).await;
        scope.patch("Deployment", "web", json!({"spec": {"replicas": 100_000_000}})).await;
        let template = &app.version("v2").0["spec"]["template"];
        scope.patch("Deployment", "web", json!({"spec": {"template": template}})).await;
        scope.until_shown("web", &["exceeded quota"]).await;
        scope.patch("RolloutPlan", "web", json!({"spec": {"batches": null}})).await;
        scope.abort("web-2").await.unwrap();
        scope.until_replicas(&[("v1", 100_000_000)]).await;
        scope.retry("web-2").await.unwrap();
        scope.until_shown("web", &["web-3", "exceeded quota"]).await;
        scope.delete("Deployment", "web").await;
        scope.until_waiting("web", "WorkloadMissing").await;
    });
}
