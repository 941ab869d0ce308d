//! Deleting a plan leaves no copy, and no pod that needs one.

use tranche_proto::v1::{DeletePlanRequest, Keep};

use super::*;
use crate::{harness::in_namespace, in_place::GATE, kinds::STATEFUL};

/// The ConfigMap says `bad`, which has failed, and every pod has since been started from a copy.
pub(crate) async fn fail(scope: &Scope<'_>, kind: &str) {
    adopt(scope, kind, VERSIONED).await;
    scope.apply(&settings("settings", "bad")).await;
    scope.until_gate("web-2", GATE).await;
    scope.abort("web-2").await.unwrap();
    scope.until_settled("web-2").await;
    delete_pods(scope).await;
    until_modes(scope, &[("one", SIZE)]).await;
}

async fn assert_nothing_is_left(scope: &Scope<'_>, mode: &str) {
    let maps = scope.list("ConfigMap").await;
    assert!(maps.iter().all(|map| map["metadata"]["labels"].is_null()), "{maps:?}");
    assert!(scope.list("Pod").await.iter().all(|pod| map_of(pod) == "settings"));
    until_modes(scope, &[(mode, SIZE)]).await;
}

#[test]
fn either_version_can_be_kept() {
    for (kind, keep, mode) in
        [(DEPLOYMENT, Keep::Stable, "one"), (STATEFUL, Keep::Stable, "one"), (DEPLOYMENT, Keep::New, "bad")]
    {
        in_namespace(async |scope| {
            fail(&scope, kind).await;
            scope.delete_plan("web", DeletePlanRequest { keep: keep.into(), ..Default::default() }).await.unwrap();
            assert_nothing_is_left(&scope, mode).await;
            // No field of the ConfigMap is ours.
            scope.apply(&settings("settings", "next")).await;
        });
    }
}

#[test]
fn after_an_undo_a_choice_is_needed_and_a_pruned_original_comes_back() {
    in_namespace(async |scope| {
        fail(&scope, DEPLOYMENT).await;
        scope.undo("web", 0).await.unwrap();
        scope.until_ready("web-3").await;
        scope.delete("ConfigMap", "settings").await;
        assert!(scope.delete_plan("web", DeletePlanRequest::default()).await.unwrap_err().message().contains("keep"));
        scope.delete_plan("web", DeletePlanRequest { keep: Keep::Stable.into(), ..Default::default() }).await.unwrap();
        assert_nothing_is_left(&scope, "one").await;
    });
}

#[test]
fn a_workload_that_is_left_paused_keeps_its_copy_until_it_is_resumed() {
    in_namespace(async |scope| {
        fail(&scope, DEPLOYMENT).await;
        scope.delete("RolloutPlan", "web").await;
        until_copies(&scope, &["one"]).await;
        scope.until("Rollout", "web-2", Value::is_null).await;
        delete_pods(&scope).await;
        until_modes(&scope, &[("one", SIZE)]).await;
        scope.kubectl(&["rollout", "resume", "deployment/web"]).await;
        until_copies(&scope, &[]).await;
        assert_nothing_is_left(&scope, "bad").await;
    });
}

#[test]
fn reaping_takes_the_copies_too() {
    in_namespace(async |scope| {
        fail(&scope, STATEFUL).await;
        scope.delete_plan("web", DeletePlanRequest { reap: true, ..Default::default() }).await.unwrap();
        until_copies(&scope, &[]).await;
    });
}

#[test]
fn the_last_copy_of_a_config_map_that_was_deleted_at_rest_is_not_deleted_unasked() {
    in_namespace(async |scope| {
        adopt(&scope, DEPLOYMENT, VERSIONED).await;
        scope.delete("ConfigMap", "settings").await;
        until_warned(&scope, "ConfigMissing").await;
        assert!(scope.delete_plan("web", DeletePlanRequest::default()).await.unwrap_err().message().contains("keep"));
        scope.delete_plan("web", DeletePlanRequest { keep: Keep::Stable.into(), ..Default::default() }).await.unwrap();
        assert_nothing_is_left(&scope, "one").await;
    });
}
