//! Stable pods keep the data that they went out with.

use serde_json::json;
use tranche_proto::v1::{Cause, Outcome};

use super::*;
use crate::{gitops::assert_no_drift, harness::in_namespace, in_place::GATE, kinds::STATEFUL};

const SERVER_SIDE: [&str; 2] = ["--server-side", "--field-manager=manifest"];

async fn edit_goes_out_and_is_taken_back(scope: &Scope<'_>, kind: &str) {
    let app = adopt(scope, kind, VERSIONED).await;
    until_copies(scope, &["one"]).await;
    let (pods, manifest) = (scope.log_pods().await, app.0.to_string());
    scope.apply(&settings("settings", "bad")).await;
    scope.until_gate("web-2", GATE).await;
    assert_eq!(pods.created("v1").await, 1, "only the canary is new");
    assert_no_drift(scope, &SERVER_SIDE, &manifest).await;
    scope.until_shown("web", &["ConfigMap settings, changed"]).await;

    scope.abort("web-2").await.unwrap();
    assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Aborted);
    assert!(until_warned(scope, "ConfigDiffers").await.contains("its pods start from a copy"));
    delete_pods(scope).await;
    until_modes(scope, &[("one", SIZE)]).await;
    if kind != DAEMON {
        assert_no_drift(scope, &SERVER_SIDE, &manifest).await;
    }

    // The failed data starts nothing by itself, and other data does.
    scope.apply(&app.0).await;
    scope.apply(&settings("settings", "two")).await;
    scope.pass("web-3", GATE).await;
    assert_eq!(scope.until_ready("web-3").await.outcome(), Outcome::Released);
    until_modes(scope, &[("two", SIZE)]).await;
    until_copies(scope, &["bad", "one", "two"]).await;
    assert_no_drift(scope, &SERVER_SIDE, &manifest).await;

    scope.undo("web", 0).await.unwrap();
    assert_eq!(scope.until_ready("web-4").await.outcome(), Outcome::RolledBack);
    until_modes(scope, &[("one", SIZE)]).await;
    assert_eq!(scope.get("ConfigMap", "settings").await["data"]["MODE"], "two");

    // Once the manifests have been put back too, no copy is needed.
    scope.apply(&settings("settings", "one")).await;
    scope.until(kind, "web", |it| it["metadata"]["labels"]["tranche.dev/hold"].is_null()).await;
    scope.until_status("web", "without warnings", |status| status.warnings.is_empty()).await;
    eventually("no drift", async || same(map_of(&scope.get(kind, "web").await["spec"]["template"]), "settings")).await;
    scope.until_ready("web-4").await;
}

#[test]
fn a_deployments_edit_goes_out_and_is_taken_back() {
    in_namespace(async |scope| edit_goes_out_and_is_taken_back(&scope, DEPLOYMENT).await);
}

#[test]
fn a_stateful_sets_edit_goes_out_and_is_taken_back() {
    in_namespace(async |scope| edit_goes_out_and_is_taken_back(&scope, STATEFUL).await);
}

#[test]
fn a_daemon_sets_edit_goes_out_and_is_taken_back() {
    in_namespace(async |scope| edit_goes_out_and_is_taken_back(&scope, DAEMON).await);
}

async fn abort_a_stateful_sets_edit(scope: &Scope<'_>) {
    adopt(scope, STATEFUL, VERSIONED).await;
    scope.apply(&settings("settings", "bad")).await;
    scope.until_gate("web-2", GATE).await;
    scope.abort("web-2").await.unwrap();
    scope.until_settled("web-2").await;
    // The rollout may settle while the canary's replacement is still starting. The others still name the original.
    until_modes(scope, &[("bad", SIZE - 1), ("one", 1)]).await;
}

#[test]
fn an_undo_is_not_complete_until_every_pod_has_started_from_the_copy() {
    in_namespace(async |scope| {
        abort_a_stateful_sets_edit(&scope).await;

        // Only the canary has started from the copy. The next pod that does stays unready, and the last is not replaced.
        scope.new_pods_of("v1", "unready").await;
        scope.undo("web", 0).await.unwrap();
        scope.until_shown("web", &["rolling back: 1 of 3 pods ready"]).await;
        scope.new_pods_of("v1", "ready").await;
        assert_eq!(scope.until_ready("web-3").await.outcome(), Outcome::RolledBack);
        let pods = scope.list("Pod").await;
        assert_eq!(pods.iter().filter(|pod| is_ready(pod) && map_of(pod).starts_with("settings-tranche-")).count(), 3);
    });
}

#[test]
fn an_undo_replaces_a_stable_pod_that_has_restarted_on_the_bad_data() {
    in_namespace(async |scope| {
        abort_a_stateful_sets_edit(&scope).await;
        scope.set_pod_state("web-0", "crashing").await;
        scope.until("Pod", "web-0", |pod| !is_ready(pod)).await;
        scope.undo("web", 0).await.unwrap();
        scope.until_ready("web-3").await;
        until_modes(&scope, &[("one", SIZE)]).await;
    });
}

#[test]
fn putting_the_data_back_is_a_revert_that_replaces_no_stable_pod() {
    in_namespace(async |scope| {
        let app = adopt(&scope, DEPLOYMENT, VERSIONED).await;
        let before = pod_uids(&scope).await;
        scope.apply(&settings("settings", "two")).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        scope.apply(&settings("settings", "one")).await;
        scope.apply(&app.0).await;
        assert_eq!(scope.until_ready("web-3").await.cause(), Cause::Revert);
        eventually("the stable pods alone", async || same(&pod_uids(&scope).await, &before)).await;
    });
}

#[test]
fn with_hashed_names_pruned_a_late_abort_and_an_undo_finish() {
    for kind in [DEPLOYMENT, STATEFUL] {
        in_namespace(async |scope| {
            let app = adopt(&scope, kind, &format!("{VERSIONED}, historyLimit: 3, after: [{{approval: {{}}}}]")).await;
            let release = async |number: u32, old: &str, mode: &str| {
                let (name, rollout) = (format!("settings-{mode}"), format!("web-{number}"));
                scope.apply(&settings(&name, mode)).await;
                scope.apply(&using(&app, &name).0).await;
                scope.delete("ConfigMap", old).await;
                scope.pass(&rollout, GATE).await;
                scope.until_gate(&rollout, "after-1").await;
                until_modes(&scope, &[(mode, SIZE)]).await;
            };
            release(2, "settings", "two").await;
            scope.approve("web-2", "after-1").await.unwrap();
            scope.until_ready("web-2").await;
            release(3, "settings-two", "three").await;
            scope.abort("web-3").await.unwrap();
            scope.until_settled("web-3").await;
            until_modes(&scope, &[("two", SIZE)]).await;

            scope.undo("web", 1).await.unwrap();
            scope.until_ready("web-4").await;
            until_modes(&scope, &[("one", SIZE)]).await;

            // A copy goes with the last rollout that has it.
            scope.patch("RolloutPlan", "web", json!({"spec": {"historyLimit": 1}})).await;
            until_copies(&scope, &["one"]).await;
        });
    }
}

#[test]
fn an_undo_keeps_to_the_data_of_a_config_map_that_only_the_earlier_version_uses() {
    in_namespace(async |scope| {
        let app = adopt(&scope, DEPLOYMENT, VERSIONED).await;
        scope.apply(&settings("next", "two")).await;
        scope.apply(&using(&app, "next").0).await;
        scope.pass("web-2", GATE).await;
        scope.until_ready("web-2").await;
        scope.apply(&settings("settings", "edited")).await;
        scope.undo("web", 0).await.unwrap();
        assert_eq!(scope.until_ready("web-4").await.cause(), Cause::Adoption);
        assert_eq!(scope.rollout("web-3").await.outcome(), Outcome::RolledBack);

        // Nor does turning `config` off put the other data out.
        scope.patch("RolloutPlan", "web", json!({"spec": {"config": null}})).await;
        scope.until_status("web", "at its second generation", |status| status.observed_generation == 2).await;
        delete_pods(&scope).await;
        until_modes(&scope, &[("one", SIZE)]).await;
    });
}

#[test]
fn a_copy_that_a_quota_refuses_holds_up_a_release_and_no_way_back() {
    in_namespace(async |scope| {
        adopt(&scope, DEPLOYMENT, VERSIONED).await;
        until_copies(&scope, &["one"]).await;
        scope.kubectl(&["create", "quota", "maps", "--hard=configmaps=1"]).await;
        scope.until("ResourceQuota", "maps", |quota| quota["status"]["used"].is_object()).await;
        scope.apply(&settings("settings", "two")).await;
        assert!(scope.until_waiting("web", "WriteFailed").await.contains("cannot copy ConfigMap settings"));
        delete_pods(&scope).await;
        until_modes(&scope, &[("one", SIZE)]).await;
        scope.apply(&settings("settings", "one")).await;
        scope.until_ready("web-1").await;
    });
}
