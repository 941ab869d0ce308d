//! A Deployment is deleted while the executor's watches deliver nothing, and then they start again from a list.

use std::time::Duration;

use kube::api::DeleteParams;
use serde_json::{Value, json};

use super::{Links, proxy::Fault};
use crate::{
    harness::{App, Scope, eventually, same, with_own_services},
    in_place::{GATE, adopt, pods_of},
};

const GATED: &str = "batches: [{to: 1, after: [{approval: {}}]}]";

async fn until_nothing_is_borrowed(scope: &Scope<'_>) {
    let is_borrowed = |set: &&Value| set["metadata"]["ownerReferences"].to_string().contains("Rollout");
    let borrowed = async || scope.list("ReplicaSet").await.iter().filter(is_borrowed).count();
    eventually("no set to be borrowed", async || same(borrowed().await, 0)).await;
}

async fn delete_in_a_gap(scope: &Scope<'_>, links: &Links, how: &DeleteParams) {
    links.executor.set_lag(Duration::MAX);
    scope.api("Deployment").delete("web", how).await.unwrap();
    scope.until("Deployment", "web", Value::is_null).await;
    links.executor.set_lag(Duration::ZERO);
    links.executor.end_watches(Fault::ExpiredWatch);
    scope.until("Rollout", "web-2", |rollout| rollout["status"]["reason"] == "WorkloadDeleted").await;
}

#[test]
fn how_an_earlier_deployment_of_that_name_was_deleted_is_forgotten() {
    with_own_services(async |scope| {
        let (links, app) = (Links::install(scope.world).await, App::new("web", 3));
        // It is held from its creation, and has no plan that would have the executor see to its deletion.
        scope.apply(&app.with(&["metadata", "labels", "tranche.dev/plan"], "web").0).await;
        scope.until_event("AwaitingPlan", "web").await;
        scope.delete("Deployment", "web").await;
        scope.until("Deployment", "web", Value::is_null).await;

        adopt(&scope, &app, GATED).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        delete_in_a_gap(&scope, &links, &DeleteParams::orphan()).await;
        until_nothing_is_borrowed(&scope).await;
        assert_eq!(scope.replicas().await.get("v2"), Some(&1));
    });
}

#[test]
fn borrowed_pods_share_the_fate_of_the_others() {
    with_own_services(async |scope| {
        let links = Links::install(scope.world).await;
        let rolling = (App::new("web", 3), GATED.to_owned());
        let recreate = (
            rolling.0.with(&["spec", "strategy"], json!({"type": "Recreate"})),
            format!("{{strategy: {{recreate: {{}}}}, {GATED}}}"),
        );
        for ((app, plan), how, left) in [
            (&rolling, DeleteParams::orphan(), (3, 1)),
            (&recreate, DeleteParams::orphan(), (0, 1)),
            (&rolling, DeleteParams::background(), (0, 0)),
        ] {
            let story = async |scope: Scope<'_>| {
                adopt(&scope, app, plan).await;
                scope.apply(&app.version("v2").0).await;
                scope.until_gate("web-2", GATE).await;
                delete_in_a_gap(&scope, &links, &how).await;
                until_nothing_is_borrowed(&scope).await;
                assert_eq!(scope.replicas().await.get("v2").copied().unwrap_or(0) as usize, left.1);
                eventually("pods", async || {
                    same((pods_of(&scope, "v1").await.len(), pods_of(&scope, "v2").await.len()), left)
                })
                .await;
            };
            scope.world.run(story).await;
        }
    });
}
