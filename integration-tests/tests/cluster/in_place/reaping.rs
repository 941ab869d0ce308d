//! `delete --reap`.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use kube::api::{WatchEvent, WatchParams};
use serde_json::{Value, json};
use tonic::{Code, Status};
use tranche_proto::{to_duration, v1::DeletePlanRequest};

use super::{CANARY, adopt, hold_at_gate, pods_of};
use crate::harness::{App, Scope, in_namespace};

async fn reap(scope: &Scope<'_>, timeout: Option<u64>, grace: Option<u64>) -> Result<Vec<String>, Status> {
    let seconds = |seconds: Option<u64>| seconds.map(Duration::from_secs).map(to_duration);
    let request =
        DeletePlanRequest { reap: true, timeout: seconds(timeout), grace_period: seconds(grace), ..Default::default() };
    Ok(scope.delete_plan("web", request).await?.reaped.into_iter().map(|workload| workload.name).collect())
}

async fn assert_nothing_left(scope: &Scope<'_>) {
    for kind in ["RolloutPlan", "Rollout", "Deployment", "ReplicaSet", "Pod"] {
        assert_eq!(scope.list(kind).await, Vec::<Value>::new());
    }
}

/// Each change to objects of a kind after `since`, until `count` have been deleted, with its place among all changes.
async fn changes(scope: &Scope<'_>, kind: &str, since: &str, count: usize) -> Vec<(u64, bool, Value)> {
    let mut events = scope.api(kind).watch(&WatchParams::default(), since).await.unwrap().boxed();
    let mut changes: Vec<(u64, bool, Value)> = Vec::new();
    while changes.iter().filter(|(_, is_deletion, _)| *is_deletion).count() < count {
        let (is_deletion, object) = match events.try_next().await.unwrap().unwrap() {
            WatchEvent::Deleted(object) => (true, object),
            WatchEvent::Modified(object) => (false, object),
            _ => continue,
        };
        changes.push((object.metadata.resource_version.as_ref().unwrap().parse().unwrap(), is_deletion, json!(object)));
    }
    changes
}

#[test]
fn everything_goes_in_order() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 3).pods("stop-after", "300ms"), CANARY).await;
        let touched = scope.patch("RolloutPlan", "web", json!({"metadata": {"labels": {"going": "soon"}}})).await;
        let since = touched["metadata"]["resourceVersion"].as_str().unwrap();
        assert_eq!(reap(&scope, None, None).await.unwrap(), ["web"]);
        assert_nothing_left(&scope).await;

        let last = |changes: &[(u64, bool, Value)]| changes.last().unwrap().0;
        let (deployment, sets) =
            (changes(&scope, "Deployment", since, 1).await, changes(&scope, "ReplicaSet", since, 2).await);
        let (zeroed_at, _, zeroed) = deployment.iter().find(|(_, _, web)| web["spec"]["replicas"] == 0).unwrap();
        assert_eq!(zeroed["spec"]["paused"], true);
        let is_observed =
            |(_, _, web): &&(u64, bool, Value)| web["status"]["observedGeneration"] == zeroed["metadata"]["generation"];
        let is_borrowed_and_empty = |(_, _, set): &&(u64, bool, Value)| {
            set["metadata"]["ownerReferences"][0]["kind"] == "Rollout" && set["spec"]["replicas"] == 0
        };
        let order = [
            last(&changes(&scope, "RolloutPlan", since, 1).await),
            *zeroed_at,
            deployment.iter().find(is_observed).unwrap().0,
            sets.iter().find(is_borrowed_and_empty).unwrap().0,
            last(&changes(&scope, "Pod", since, 4).await),
            last(&sets),
            last(&deployment),
        ];
        assert!(order.is_sorted(), "{order:?}");
    });
}

#[test]
fn a_reap_that_times_out_says_all_that_is_left_and_can_be_run_again() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 2).pods("stop-after", "1h"), CANARY).await;
        let failure = reap(&scope, Some(3), None).await.unwrap_err();
        assert_eq!(failure.code(), Code::DeadlineExceeded);
        assert_eq!(failure.message().matches("ReplicaSet web-").count(), 2, "{}", failure.message());
        assert!(scope.get("RolloutPlan", "web").await.is_null());
        let left = scope.get("Deployment", "web").await;
        assert_eq!((&left["spec"]["replicas"], &left["spec"]["paused"]), (&json!(0), &json!(true)));

        // By now only its label says whose it was. A grace period of 0 ends the pods at once.
        scope.until("Deployment", "web", |web| web["metadata"]["labels"] == json!({"tranche.dev/reap": "web"})).await;
        scope.kubectl(&["delete", "rollouts", "--all"]).await;
        assert_eq!(reap(&scope, None, Some(0)).await.unwrap(), ["web"]);
        assert_nothing_left(&scope).await;
        assert_eq!(reap(&scope, None, None).await.unwrap_err().code(), Code::NotFound);
    });
}

#[test]
fn one_failure_does_not_stop_the_rest() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 2), CANARY).await;
        let stuck = &pods_of(&scope, "v2").await[0];
        scope.patch("Pod", stuck, json!({"metadata": {"annotations": {"sandbox.tranche.dev/stop-after": "1h"}}})).await;
        reap(&scope, Some(8), None).await.unwrap_err();
        let sets = scope.list("ReplicaSet").await;
        assert_eq!(sets.iter().map(super::image_of).collect::<Vec<_>>(), ["localhost/app:v2"]);
        assert!(!scope.get("Deployment", "web").await.is_null());
    });
}

#[test]
fn a_deployment_remade_under_the_same_name_is_left_alone() {
    in_namespace(async |scope| {
        let app = App::new("web", 2);
        adopt(&scope, &app.pods("stop-after", "1h"), "{}").await;
        let remake = async {
            scope.until("Deployment", "web", |web| web["status"]["replicas"].is_null()).await;
            scope.delete("Deployment", "web").await;
            scope.deploy(&app.version("v2")).await;
        };
        let (reaped, ()) = tokio::join!(reap(&scope, None, None), remake);
        reaped.unwrap();
        assert_eq!(scope.get("Deployment", "web").await["spec"]["replicas"], 2);
        assert_eq!(reap(&scope, None, None).await.unwrap_err().code(), Code::NotFound);
        assert_eq!(pods_of(&scope, "v2").await.len(), 2);
    });
}

#[test]
fn a_pairs_plan_reaps_both_members() {
    in_namespace(async |scope| {
        scope.deploy(&App::new("old", 4)).await;
        scope.deploy(&App::new("web", 0).version("v2")).await;
        scope.plan("web", &format!("{{{CANARY}, strategy: {{pair: {{source: old}}}}}}")).await;
        scope.until_gate("web-1", super::GATE).await;
        assert_eq!(reap(&scope, None, None).await.unwrap(), ["old", "web"]);
        assert_nothing_left(&scope).await;
    });
}
