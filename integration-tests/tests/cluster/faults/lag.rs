//! Races that only show while every watch lags.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Namespace;
use kube::{
    Api,
    api::Patch,
    runtime::{WatchStreamExt, watcher},
};
use serde_json::json;
use tonic::Code;
use tranche_proto::v1::{DeletePlanRequest, GateState, Keep};

use super::{Links, proxy::Fault};
use crate::{
    harness::{App, Scope, with_own_services},
    in_place::{CANARY, GATE, adopt, hold_at_gate},
    pair::assert_refused,
    policies::{govern, manifest, required_gate},
};

const TWO_GATES: &str = "batches: [{to: 2, after: [{approval: {}}, {approval: {}}]}]";

#[test]
fn lagging_watches_lose_no_record_and_misplace_no_approval() {
    with_own_services(async |Scope { world, .. }| {
        let links = Links::install(world).await;
        links.proxies().iter().for_each(|proxy| proxy.set_lag(Duration::from_millis(300)));
        tokio::join!(
            world.run(a_rollout_that_is_edited_after_each_record_completes),
            world.run(two_instant_approvals_open_exactly_one_gate),
            world.run(a_late_approval_opens_nothing_of_the_next_rollout),
        );
        links.proxies().iter().for_each(|proxy| proxy.set_lag(Duration::ZERO));
        world.run(async |scope| a_set_that_was_emptied_unseen_is_not_counted_on(scope, &links).await).await;
        world.run(async |scope| a_deletion_that_is_seen_late_keeps_its_choice(scope, &links).await).await;
        world.run(async |scope| a_policy_that_is_seen_late_still_gates(scope, &links).await).await;
        world.run(async |scope| a_namespace_label_that_is_seen_late_still_gates(scope, &links).await).await;
        world.run(async |scope| a_plan_edit_that_is_seen_late_still_gates(scope, &links).await).await;
    });
}

async fn a_rollout_that_is_edited_after_each_record_completes(scope: Scope<'_>) {
    let app = App::new("web", 4);
    adopt(&scope, &app, "batches: [{to: 1, after: [{wait: 0s}]}, {to: 2}]").await;
    let mut rollouts = watcher(scope.api("Rollout"), Default::default()).applied_objects().boxed();
    scope.apply(&app.version("v2").0).await;
    let (mut last, mut edits) = (json!(null), 0);
    while last["phase"] != "Complete" {
        let rollout = rollouts.try_next().await.unwrap().unwrap();
        if rollout.metadata.name.as_deref() == Some("web-2") && rollout.data["status"] != last {
            (last, edits) = (rollout.data["status"].clone(), edits + 1);
            scope.patch("Rollout", "web-2", json!({"metadata": {"annotations": {"edits": edits.to_string()}}})).await;
        }
        assert_ne!(last["phase"], "Failed");
    }
    assert!(edits >= 3, "{edits}");
    scope.until_replicas(&[("v2", 4)]).await;
}

async fn two_instant_approvals_open_exactly_one_gate(scope: Scope<'_>) {
    let app = App::new("web", 4);
    adopt(&scope, &app, TWO_GATES).await;
    scope.apply(&app.version("v2").0).await;
    // The stored record shows the gate before any of the services' watches does.
    scope.until("Rollout", "web-2", |rollout| rollout["status"]["gates"][0]["id"] == GATE).await;
    let (first, second) = tokio::join!(scope.approve("web-2", GATE), scope.approve("web-2", GATE));
    first.and(second).unwrap();

    scope.until_gate("web-2", "batch-1-after-2").await;
    // Once this has come through the watch, so has everything older.
    scope.patch("RolloutPlan", "web", json!({"spec": {"paused": true}})).await;
    let rollout = scope.until_status("web", "paused", |status| status.observed_generation == 2).await.rollout.unwrap();
    assert_eq!(
        rollout.gates.iter().map(|gate| gate.state()).collect::<Vec<_>>(),
        [GateState::Passed, GateState::Waiting]
    );
    assert_eq!(rollout.milestones.iter().filter(|milestone| milestone.reason == "GatePassed").count(), 1);
    assert_eq!(scope.replicas().await["v2"], 2);
}

async fn a_late_approval_opens_nothing_of_the_next_rollout(scope: Scope<'_>) {
    let app = App::new("web", 5);
    hold_at_gate(&scope, &app, CANARY).await;
    scope.apply(&app.version("v3").0).await;
    scope.until_gate("web-3", GATE).await;
    assert_refused(scope.approve("web-2", GATE).await, Code::FailedPrecondition, "already Failed");
    assert_eq!(scope.rollout("web-3").await.gates[0].state(), GateState::Waiting);
    scope.until_replicas(&[("v1", 5), ("v3", 1)]).await;
}

/// Kubernetes empties the old set at the end of the last batch. Before the executor hears of that, a third revision
/// has it take the second one down.
async fn a_set_that_was_emptied_unseen_is_not_counted_on(scope: Scope<'_>, links: &Links) {
    let app = App::new("web", 2).budget(2, 0);
    adopt(&scope, &app, "before: [{approval: {}}]").await;
    let (pods, namespace) = (scope.log_pods().await, format!("\"{}\"", scope.namespace));
    links.executor.set_lag_by_event(move |event| {
        let is_it =
            [&namespace, r#""kind":"ReplicaSet""#, "app:v1", r#""spec":{"replicas":0"#].map(|it| event.contains(it));
        Duration::from_secs(if is_it == [true; 4] { 4 } else { 0 })
    });
    scope.apply(&app.version("v2").0).await;
    scope.pass("web-2", "before-1").await;
    scope.until_replicas(&[("v2", 2)]).await;

    scope.apply(&app.version("v3").0).await;
    scope.until_gate("web-3", "before-1").await;
    scope.until_replicas(&[("v1", 2)]).await;
    assert_eq!(pods.fewest_available().await, 2);
}

/// The deletion lands and loses its reply, so the scheduler has a choice on record for a plan that it still sees.
async fn a_deletion_that_is_seen_late_keeps_its_choice(scope: Scope<'_>, links: &Links) {
    hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
    let is_deletion = |event: &str| event.contains(r#""type":"DELETED""#) && event.contains(r#""kind":"RolloutPlan""#);
    links.scheduler.set_lag_by_event(move |event| Duration::from_secs(if is_deletion(event) { 4 } else { 0 }));
    links.scheduler.set_rule(|asked| {
        (asked.path.contains("/rolloutplans/web") && asked.body.contains("preconditions")).then_some(Fault::LostReply)
    });
    let request = DeletePlanRequest { keep: Keep::New.into(), ..Default::default() };
    scope.delete_plan("web", request).await.unwrap_err();
    scope.until_replicas(&[("v2", 5)]).await;
}

/// Adopts `web` with no gates. From then on the scheduler is late to hear of the namespace's objects of this kind.
async fn adopt_and_delay(scope: &Scope<'_>, links: &Links, kind: &str) -> App {
    let app = App::new("web", 2);
    adopt(scope, &app, "").await;
    let marks = [format!("\"{}\"", scope.namespace), format!(r#""kind":"{kind}""#)];
    links.scheduler.set_lag_by_event(move |event| {
        Duration::from_secs(if marks.iter().all(|mark| event.contains(mark)) { 3 } else { 0 })
    });
    app
}

async fn a_policy_that_is_seen_late_still_gates(scope: Scope<'_>, links: &Links) {
    let app = adopt_and_delay(&scope, links, "ClusterRolloutPolicy").await;
    govern(&scope, "require: {before: [{approval: {}}]}").await;
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", &required_gate(&scope)).await;
}

async fn a_namespace_label_that_is_seen_late_still_gates(scope: Scope<'_>, links: &Links) {
    let labels = json!({"governed-by": scope.namespace});
    let spec = json!({"namespaceSelector": {"matchLabels": labels}, "require": {"before": [{"approval": {}}]}});
    scope.kubectl_apply(&manifest(&scope.namespace, &spec)).await;
    let app = adopt_and_delay(&scope, links, "PartialObjectMetadata").await;
    let patch = Patch::Merge(json!({"metadata": {"labels": labels}}));
    Api::<Namespace>::all(scope.world.client.clone())
        .patch(&scope.namespace, &Default::default(), &patch)
        .await
        .unwrap();
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", &required_gate(&scope)).await;
}

async fn a_plan_edit_that_is_seen_late_still_gates(scope: Scope<'_>, links: &Links) {
    let app = adopt_and_delay(&scope, links, "RolloutPlan").await;
    scope.patch("RolloutPlan", "web", json!({"spec": {"before": [{"approval": {}}]}})).await;
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", "before-1").await;
}
