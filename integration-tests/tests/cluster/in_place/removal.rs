//! Deleting a plan, a rollout or a workload in mid-release.

use kube::api::DeleteParams;
use rustix::process::Signal;
use serde_json::{Value, json};
use tonic::Code;
use tranche_proto::v1::{DeletePlanRequest, Outcome};

use super::{CANARY, GATE, adopt, gate_at, hold_at_gate, pods_of};
use crate::harness::{App, Scope, eventually, in_namespace, same, with_own_services};

async fn until_none(scope: &Scope<'_>, kind: &str) {
    eventually(&format!("every {kind} to go"), async || same(scope.list(kind).await.len(), 0)).await;
}

fn is_unlabelled(deployment: &Value) -> bool {
    deployment["metadata"]["labels"].is_null()
}

#[test]
fn deleting_the_plan_at_a_gate_spreads_nothing_and_says_how_to_go_on() {
    for (size, surge, new) in [(10, 1, 2), (10, 3, 2), (1, 1, 1)] {
        in_namespace(async |scope| {
            hold_at_gate(&scope, &App::new("web", size).budget(surge, 0), CANARY).await;
            let pods = scope.log_pods().await;
            scope.delete("RolloutPlan", "web").await;
            let event = scope.until_event("LeftPaused", "kubectl rollout resume deployment/web").await;
            assert_eq!(event["involvedObject"]["kind"], "Deployment");
            assert_eq!(scope.until("Deployment", "web", is_unlabelled).await["spec"]["paused"], true);
            // A lone canary would win outright if it were handed back, so its rollout stays to hold it.
            if size > 1 {
                until_none(&scope, "Rollout").await;
            }
            super::let_time_pass(&scope, "1s").await;
            assert_eq!(pods.most_of("v2").await, new);
            assert!(!pods_of(&scope, "v1").await.is_empty());
            assert!(pods.fewest_available().await >= size);

            scope.kubectl(&["rollout", "resume", "deployment/web"]).await;
            scope.until_replicas(&[("v2", size)]).await;
            until_none(&scope, "Rollout").await;
        });
    }
}

#[test]
fn deleting_an_idle_plan_leaves_a_plain_deployment() {
    in_namespace(async |scope| {
        adopt(&scope, &App::new("web", 2), CANARY).await;
        scope.delete("RolloutPlan", "web").await;
        assert!(scope.until("Deployment", "web", is_unlabelled).await["spec"]["paused"].is_null());
        until_none(&scope, "Rollout").await;
    });
}

#[test]
fn a_plan_made_again_goes_on_in_batches() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10), CANARY).await;
        let pods = scope.log_pods().await;
        scope.delete("RolloutPlan", "web").await;
        until_none(&scope, "Rollout").await;
        scope.plan("web", CANARY).await;
        scope.until_waiting("web", "WorkloadPaused").await;
        scope.kubectl(&["rollout", "resume", "deployment/web"]).await;
        scope.until_gate("web-2", GATE).await;
        assert_eq!(pods.most_of("v2").await, 2);
    });
}

#[test]
fn deleting_between_versions_needs_a_choice() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 3), CANARY).await;
        let refusal = scope.delete_plan("web", DeletePlanRequest::default()).await.unwrap_err();
        assert_eq!(refusal.code(), Code::FailedPrecondition);
        assert!(!scope.get("RolloutPlan", "web").await.is_null());
    });
}

#[test]
fn borrowed_pods_go_with_their_deployment_and_a_new_one_is_adopted() {
    in_namespace(async |scope| {
        let app = App::new("web", 5);
        hold_at_gate(&scope, &app, CANARY).await;
        scope.delete("Deployment", "web").await;
        until_none(&scope, "Pod").await;
        assert_eq!(scope.rollout("web-2").await.outcome(), Outcome::WorkloadDeleted);
        scope.deploy(&app.version("v3")).await;
        assert_eq!(scope.until_ready("web-3").await.outcome(), Outcome::Adopted);
    });
}

async fn assert_orphans_outlive_the_plan(scope: &Scope<'_>) {
    eventually("the sets to be freed", async || {
        same(
            scope.list("ReplicaSet").await.iter().filter(|set| set["metadata"]["ownerReferences"].is_null()).count(),
            2,
        )
    })
    .await;
    scope.delete("RolloutPlan", "web").await;
    until_none(scope, "Rollout").await;
    assert_eq!((pods_of(scope, "v1").await.len(), pods_of(scope, "v2").await.len()), (5, 1));
}

#[test]
fn an_orphaning_delete_orphans_borrowed_pods_too() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        scope.api("Deployment").delete("web", &DeleteParams::orphan()).await.unwrap();
        assert_orphans_outlive_the_plan(&scope).await;
    });
}

#[test]
fn what_is_done_while_tranche_is_down_is_caught_up_with() {
    with_own_services(async |scope| {
        let world = scope.world;
        world
            .run(async |cascaded| {
                world
                    .run(async |orphaned| {
                        world
                            .run(async |forgotten| {
                                for each in [&scope, &cascaded, &orphaned, &forgotten] {
                                    hold_at_gate(each, &App::new("web", 5), &gate_at("1")).await;
                                }
                                world.scheduler.lock().stop(Signal::KILL);
                                world.executor.lock().stop(Signal::KILL);

                                // Getting a release out by hand, as the docs say.
                                scope.delete("Rollout", "web-2").await;
                                let is_home = |set: &Value| {
                                    set["metadata"]["ownerReferences"]
                                        .as_array()
                                        .unwrap()
                                        .iter()
                                        .all(|owner| owner["controller"] == true && owner["kind"] == "Deployment")
                                };
                                eventually("adoption", async || {
                                    same(scope.list("ReplicaSet").await.iter().all(is_home), true)
                                })
                                .await;
                                scope
                                    .patch(
                                        "Deployment",
                                        "web",
                                        json!({"metadata": {"labels": {"tranche.dev/hold": "released"}}, "spec": {"paused": false}}),
                                    )
                                    .await;
                                scope.until_replicas(&[("v2", 5)]).await;
                                assert_eq!(scope.list("ReplicaSet").await.len(), 2);

                                cascaded.delete("Deployment", "web").await;
                                cascaded.until_replicas(&[("v2", 1)]).await;
                                orphaned.api("Deployment").delete("web", &DeleteParams::orphan()).await.unwrap();
                                orphaned.until("Deployment", "web", Value::is_null).await;
                                forgotten.kubectl(&["delete", "rolloutplans,rollouts", "--all"]).await;

                                world.executor.lock().start_again();
                                world.scheduler.lock().start_again();
                                world.until_serving().await;
                                assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Adopted);
                                until_none(&cascaded, "Pod").await;
                                assert_orphans_outlive_the_plan(&orphaned).await;
                                assert_eq!(
                                    forgotten.until("Deployment", "web", is_unlabelled).await["spec"]["paused"],
                                    true
                                );
                                forgotten.until_event("LeftPaused", "kubectl rollout resume").await;
                            })
                            .await
                    })
                    .await
            })
            .await;
    });
}
