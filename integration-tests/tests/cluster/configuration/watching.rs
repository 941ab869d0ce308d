//! What starts a release, what does not, and what only warns.

use rustix::process::Signal;
use tokio::task::block_in_place;
use tranche_proto::v1::Cause;

use super::{
    secrets::{mounting_secret, secret},
    *,
};
use crate::{
    harness::{SYSTEM, in_namespace, with_own_services},
    in_place::{CANARY, GATE},
};

#[test]
fn with_no_config_an_edit_starts_nothing_and_a_loss_is_a_warning() {
    in_namespace(async |scope| {
        let app = adopt(&scope, DEPLOYMENT, "").await;
        scope.apply(&settings("settings", "two")).await;
        scope.apply(&settings("next", "three")).await;
        scope.apply(&using(&app, "next").0).await;
        scope.until_gate("web-2", GATE).await;
        scope.delete("ConfigMap", "settings").await;
        scope
            .until_shown(
                "web",
                &["Warning: ConfigMap settings is gone, and the stable version of Deployment web needs it"],
            )
            .await;
        scope.until_event("ConfigMissing", "settings").await;
        until_copies(&scope, &[]).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_status("web", "without warnings", |status| status.warnings.is_empty()).await;
        scope.until_ready("web-2").await;
    });
}

#[test]
fn turning_it_on_replaces_no_pod_and_restart_says_that_it_keeps_nothing() {
    in_namespace(async |scope| {
        adopt(&scope, DEPLOYMENT, "").await;
        let before = pod_uids(&scope).await;
        scope.patch("RolloutPlan", "web", json!({"spec": {"config": {"configMaps": "Restart"}}})).await;
        assert_eq!(scope.until_ready("web-2").await.cause(), Cause::Adoption);
        assert_eq!(pod_uids(&scope).await, before);

        scope.apply(&settings("settings", "bad")).await;
        scope.until_gate("web-3", GATE).await;
        scope.abort("web-3").await.unwrap();
        assert!(
            until_warned(&scope, "ConfigDiffers").await.contains("its pods get the other data when they start again")
        );
        until_copies(&scope, &[]).await;
    });
}

#[test]
fn writes_in_any_order_make_one_rollout() {
    in_namespace(async |scope| {
        let marked = |mut object: Value, token: &str| {
            object["metadata"]["annotations"] = json!({"tranche.dev/release": token});
            object
        };
        let objects = |token: &str| {
            let spec = json!({"workload": {"name": "web"}, "release": token, "gather": "0s", "config": {"configMaps": "Versioned"}});
            let plan = json!({"apiVersion": "tranche.dev/v1", "kind": "RolloutPlan", "metadata": {"name": "web"}, "spec": spec});
            let app = using(&App::new("web", 1), "settings").version(&format!("v{token}"));
            [marked(settings("settings", token), token), marked(app.0, token), plan]
        };
        for (number, order) in (1..).zip([[0, 1, 2], [0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]])
        {
            let objects = objects(&number.to_string());
            for (nth, index) in order.into_iter().enumerate() {
                scope.apply(&objects[index]).await;
                if number > 1 && nth < 2 {
                    scope.until_waiting("web", "ReleaseMismatch").await;
                }
            }
            scope.until_ready(&format!("web-{number}")).await;
            until_modes(&scope, &[(&number.to_string(), 1)]).await;
        }
    });
}

#[test]
fn a_restart_of_tranche_or_a_new_key_starts_no_release_and_misses_no_edit() {
    with_own_services(async |scope| {
        scope.apply(&settings("settings", "one")).await;
        scope.apply(&secret("first")).await;
        scope.deploy(&mounting_secret(&using(&App::new("web", SIZE), "settings"))).await;
        scope
            .plan("web", &format!("{{config: {{configMaps: Versioned, secrets: Restart}}, gather: 1s, {CANARY}}}"))
            .await;
        scope.until_ready("web-1").await;
        let (world, before) = (scope.world, pod_uids(&scope).await);
        let system = Scope { world, namespace: SYSTEM.to_owned() };
        system.delete("Secret", "tranche-digest-key").await;
        scope.patch("ConfigMap", "settings", json!({"metadata": {"labels": {"only": "metadata"}}})).await;
        block_in_place(|| [&world.executor, &world.scheduler].map(|service| service.lock().restart_with(&[])));
        assert_eq!(scope.until_ready("web-2").await.cause(), Cause::Adoption);

        block_in_place(|| world.executor.lock().stop(Signal::KILL));
        scope.apply(&settings("settings", "two")).await;
        block_in_place(|| world.executor.lock().start_again());
        scope.until_gate("web-3", GATE).await;
        let (changes, now) = (scope.tranche(&["diff", "web"]).await.ok(), pod_uids(&scope).await);
        assert!(changes.contains("ConfigMap settings") && !changes.contains("Secret"), "{changes}");
        assert!(before.iter().all(|uid| now.contains(uid)));
    });
}
