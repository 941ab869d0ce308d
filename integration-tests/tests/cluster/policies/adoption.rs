//! Workloads that name a policy, and have no plan file.

use serde_json::{Value, json};

use super::{annotated, govern, required_gate, until_no_plans};
use crate::{
    harness::{App, in_namespace},
    in_place::{GATE, pods_of},
    kinds::{STATEFUL, as_kind},
};

#[test]
fn an_annotation_gets_a_plan_that_comes_back_and_goes_with_it() {
    in_namespace(async |scope| {
        let policy = &scope.namespace;
        govern(&scope, "{planSelector: {matchLabels: {none: such}}, defaults: {batches: [{to: 1, after: [{approval: {}}]}]}, require: {before: [{wait: 1ms}]}}").await;
        let app = annotated(&App::new("web", 3), &scope);
        scope.deploy(&app).await;
        scope.until_ready("web-1").await;
        let (gives, gate) = (format!("Policy:  {policy}: gives batches; requires 1 gate"), required_gate(&scope));
        let required = format!("gate {gate}: wait 1ms, required by policy {policy}");
        scope.until_shown("web", &[&gives, &format!("Planned: {required}"), "batch 1: 1 new, 2 old"]).await;
        assert!(
            scope.tranche(&["delete", "web"]).await.stderr.contains("remove its annotation tranche.dev/policy first")
        );

        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        scope.until_shown("web", &[&required, &format!("gate {GATE}: approval, from policy {policy}")]).await;
        let (first, canary) = (scope.get("RolloutPlan", "web").await, pods_of(&scope, "v2").await);
        scope.delete("RolloutPlan", "web").await;
        scope
            .until("RolloutPlan", "web", |plan| !plan.is_null() && plan["metadata"]["uid"] != first["metadata"]["uid"])
            .await;
        scope.until_status("web", "made again", |status| status.uid != first["metadata"]["uid"]).await;
        assert_eq!(pods_of(&scope, "v2").await, canary);
        scope.pass("web-2", GATE).await;
        scope.until_ready("web-2").await;

        let running = pods_of(&scope, "v2").await;
        scope.apply(&App::new("web", 3).version("v2").0).await;
        until_no_plans(&scope).await;
        scope.until("Deployment", "web", |web| web["metadata"]["labels"].is_null()).await;
        assert_eq!(pods_of(&scope, "v2").await, running);
    });
}

#[test]
fn a_policy_that_is_missing_holds_releases_and_any_name_or_kind_gets_a_plan() {
    in_namespace(async |scope| {
        let app = annotated(&App::new("web", 1), &scope);
        scope.deploy(&app).await;
        scope.until_ready("web-1").await;
        scope.until_shown("web", &["Warning: there is no policy"]).await;
        scope.apply(&app.version("v2").0).await;
        assert!(scope.until_waiting("web", "InvalidPolicy").await.starts_with("there is no policy"));
        assert_eq!(scope.list("Rollout").await.len(), 1);
        govern(&scope, "{}").await;
        scope.until_ready("web-2").await;

        let namesake =
            as_kind(&annotated(&App::new("db", 1), &scope), STATEFUL, &scope).with(&["metadata", "name"], "web");
        scope.apply(&namesake.0).await;
        let label = |set: &Value| set["metadata"]["labels"]["tranche.dev/plan"].as_str().map(String::from);
        let plan = label(&scope.until(STATEFUL, "web", |set| label(set).is_some()).await).unwrap();
        scope.until_ready(&format!("{plan}-1")).await;
        scope.patch("RolloutPlan", "web", json!({"spec": {"historyLimit": 3}})).await;
        scope.until_status("web", "edited", |status| status.observed_generation == 2).await;
        scope.delete("Deployment", "web").await;
        scope.delete(STATEFUL, "web").await;
        scope.until("RolloutPlan", &plan, Value::is_null).await;
        // It has been edited, so it is no longer Tranche's to delete.
        scope.until_waiting("web", "WorkloadMissing").await;
    });
}
