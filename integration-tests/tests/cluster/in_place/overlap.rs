//! Workloads whose selectors overlap, and plans that share a workload.

use serde_json::{Value, json};

use super::{CANARY, GATE, adopt, hold_at_gate, let_time_pass, pods_of};
use crate::harness::{App, in_namespace};

/// A Deployment that selects by `selector`, and whose pods also have `more` labels.
fn labelled(name: &str, selector: Value, more: Value) -> App {
    let mut labels = selector.clone();
    labels.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    App::new(name, 2)
        .with(&["spec", "selector", "matchLabels"], selector)
        .with(&["spec", "template", "metadata", "labels"], labels)
}

/// Overlaps `web`. By its name, it counts as the older of the two if they are made in the same second.
fn neighbour() -> App {
    labelled("api", json!({"app": "web"}), json!({})).version("other")
}

#[test]
fn the_newer_of_two_is_held_until_the_overlap_ends() {
    in_namespace(async |scope| {
        scope.deploy(&neighbour().with(&["metadata", "finalizers"], json!(["example.com/keep"]))).await;
        let app = App::new("web", 5);
        scope.deploy(&app).await;
        scope.plan("web", CANARY).await;
        scope.until("Rollout", "web-1", |rollout| rollout["status"]["phase"] == "Complete").await;
        scope.apply(&app.version("v2").0).await;
        let message = scope.until_waiting("web", "SelectorOverlap").await;
        assert!(message.contains("Deployment api") && message.contains("onOverlap"), "{message}");
        assert_eq!(scope.until_event("SelectorOverlap", "Deployment api").await["type"], "Warning");
        assert!(pods_of(&scope, "v2").await.is_empty());

        // The finalizer keeps it there, but one that is being deleted yields.
        scope.delete("Deployment", "api").await;
        scope.until_gate("web-2", GATE).await;
    });
}

#[test]
fn the_older_of_two_keeps_going_and_counts_and_touches_only_its_own_pods() {
    in_namespace(async |scope| {
        let app = App::new("web", 5);
        adopt(&scope, &app, CANARY).await;
        scope.deploy(&labelled("younger", json!({"app": "web"}), json!({})).version("v2")).await;
        let theirs = pods_of(&scope, "v2").await;
        scope.apply(&app.version("v2").0).await;
        let pods = scope.until_gate("web-2", GATE).await.rollout.unwrap().targets[0].pods.unwrap();
        assert_eq!((pods.upgraded, pods.upgraded_ready), (1, 1));
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        scope.until_replicas(&[("v1", 5), ("v2", 2)]).await;
        crate::harness::eventually("only theirs", async || crate::harness::same(&pods_of(&scope, "v2").await, &theirs))
            .await;
    });
}

#[test]
fn on_overlap_warn_goes_on_and_an_overlap_outranks_an_abort() {
    in_namespace(async |scope| {
        scope.deploy(&neighbour()).await;
        hold_at_gate(&scope, &App::new("web", 5), &format!("{{{CANARY}, onOverlap: Warn}}")).await;
        scope.until_event("SelectorOverlap", "Deployment api").await;

        scope.plan("web", CANARY).await;
        scope.until_waiting("web", "SelectorOverlap").await;
        scope.abort("web-2").await.unwrap();
        let_time_pass(&scope, "1s").await;
        assert_eq!(pods_of(&scope, "v2").await.len(), 1);
        scope.delete("Deployment", "api").await;
        scope.until_replicas(&[("v1", 5)]).await;
    });
}

#[test]
fn a_chain_settles() {
    in_namespace(async |scope| {
        for (name, more) in [("a", json!({})), ("b", json!({"a": "yes"})), ("c", json!({"b": "yes"}))] {
            scope.deploy(&labelled(name, json!({name: "yes"}), more)).await;
            scope.plan(name, "{}").await;
        }
        scope.until_ready("a-1").await;
        for (name, older) in [("b", "Deployment a"), ("c", "Deployment b")] {
            let is_held = |plan: &Value| {
                plan["status"]["phase"] == "Complete" && plan["status"]["conditions"][0]["reason"] == "SelectorOverlap"
            };
            let plan = scope.until("RolloutPlan", name, is_held).await;
            assert!(plan["status"]["conditions"][0]["message"].as_str().unwrap().contains(older));
        }
        scope.until("RolloutPlan", "a", |plan| plan["status"]["conditions"][0]["status"] == "True").await;
        let everything =
            async || [scope.list("RolloutPlan").await, scope.list("Rollout").await, scope.list("Deployment").await];
        let before = everything().await;
        let_time_pass(&scope, "2s").await;
        assert_eq!(everything().await, before);
    });
}

#[test]
fn the_members_of_a_pair_may_overlap() {
    in_namespace(async |scope| {
        scope.deploy(&neighbour()).await;
        scope.deploy(&App::new("web", 0)).await;
        scope.plan("web", "strategy: {pair: {source: api}}").await;
        scope.until_ready("web-1").await;
        scope.until_replicas(&[("v1", 2)]).await;
    });
}

#[test]
fn of_two_plans_for_one_workload_the_older_wins() {
    in_namespace(async |scope| {
        let app = App::new("web", 5);
        adopt(&scope, &app, CANARY).await;
        scope.plan("another", "workload: {name: web}").await;
        assert!(scope.until_waiting("another", "SelectorOverlap").await.contains("plan web already releases"));
        scope.delete("RolloutPlan", "web").await;
        scope.until_ready("another-1").await;
        assert_eq!(scope.get("Deployment", "web").await["metadata"]["labels"]["tranche.dev/plan"], "another");
    });
}

#[test]
fn an_older_plan_that_is_pointed_at_a_managed_workload_yields_to_the_incumbent() {
    in_namespace(async |scope| {
        scope.plan("elder", "workload: {name: absent}").await;
        // Creation times are in whole seconds.
        let_time_pass(&scope, "1s").await;
        let app = App::new("web", 5);
        adopt(&scope, &app, CANARY).await;
        scope.plan("elder", "workload: {name: web}").await;
        let status = scope.until_status("elder", "at the new spec", |status| status.observed_generation == 2).await;
        let message = status.waiting.unwrap().message;
        assert!(message.contains("plan web already releases"), "{message}");

        scope.apply(&app.version("v2").0).await;
        scope.pass("web-2", GATE).await;
        scope.until_ready("web-2").await;
    });
}
