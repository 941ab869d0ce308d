//! A plan that follows another, in its own cluster and in a second one.

use rustix::process::Signal;
use serde_json::json;
use tokio::task::block_in_place;
use tranche_proto::v1::{Outcome, Waiting};

use crate::checks::secret;
use crate::{
    harness::{App, Scope, in_namespace, in_two_installations},
    in_place::{adopt, pods_of},
    installation::account,
};

const APPROVAL: &str = "before: [{approval: {}}]";

async fn release(scope: &Scope<'_>, tag: &str) {
    scope.apply(&App::new("web", 1).version(tag).0).await;
}

/// Waits until the plan says this of the one that it follows, and checks that it has not gone ahead.
async fn until_heard(production: &Scope<'_>, tag: &str, news: &str) {
    let has_heard = |it: &Waiting| it.reason == "AwaitingRelease" && it.message.contains(news);
    production.until_status("web", news, |status| status.waiting.as_ref().is_some_and(has_heard)).await;
    assert_eq!(pods_of(production, tag).await, [""; 0]);
}

async fn assert_fails_with(staging: &Scope<'_>, production: &Scope<'_>) {
    release(staging, "v3").await;
    staging.until_gate("web-3", "before-1").await;
    staging.abort("web-3").await.unwrap();
    release(production, "v3").await;
    let failed = production.until_settled("web-3").await;
    assert!(
        failed.outcome() == Outcome::GateFailed && failed.message.ends_with("web-3 failed: aborted by admin"),
        "{failed:?}"
    );
    assert_eq!(pods_of(production, "v3").await, [""; 0]);
}

#[test]
fn in_one_cluster_it_waits_for_the_same_images_and_their_soak() {
    in_namespace(async |production| {
        let staging = Scope::create(production.world, &format!("{}-staging", production.namespace)).await;
        adopt(
            &production,
            &App::new("web", 1),
            &format!("before: [{{follows: {{namespace: {}, soak: 3s}}}}]", staging.namespace),
        )
        .await;
        release(&production, "v2").await;
        until_heard(&production, "v2", "there is no such plan").await;
        adopt(&staging, &App::new("web", 1), APPROVAL).await;
        until_heard(&production, "v2", "it has not released localhost/app:v2").await;
        release(&staging, "v2").await;
        until_heard(&production, "v2", "web-2 is still under way").await;
        staging.pass("web-2", "before-1").await;
        let completed = staging.until_ready("web-2").await.finish_time.unwrap();
        let passed = production.until_ready("web-2").await.gates[0].finish_time.unwrap();
        assert!(passed.seconds >= completed.seconds + 3);
        assert_fails_with(&staging, &production).await;
    });
}

#[test]
fn a_version_that_was_only_tested_does_not_count() {
    in_namespace(async |production| {
        let staging = Scope::create(production.world, &format!("{}-staging", production.namespace)).await;
        adopt(&staging, &App::new("web", 1), "test: true").await;
        release(&staging, "v2").await;
        assert_eq!(staging.until_settled("web-2").await.outcome(), Outcome::Tested);
        adopt(
            &production,
            &App::new("web", 1),
            &format!("before: [{{follows: {{namespace: {}}}}}]", staging.namespace),
        )
        .await;
        release(&production, "v2").await;
        until_heard(&production, "v2", "it has not released").await;
    });
}

#[test]
fn across_clusters_it_goes_after_staging_fails_with_it_and_waits_while_it_cannot_be_reached() {
    in_two_installations(json!({"allowedAddresses": ["127.0.0.1"]}), async |staging, production| {
        let token = account(&staging, "production", &[]).await;
        secret(&production, "staging", true, json!({"token": token, "ca": staging.world.authority})).await;
        let from = |key: &str| json!({"secretKeyRef": {"name": "staging", "key": key}});
        let server = staging.world.scheduler.lock().url();
        let gate =
            json!({"server": server, "namespace": staging.namespace, "tokenFrom": from("token"), "caFrom": from("ca")});
        adopt(&production, &App::new("web", 1), &json!({"before": [{"follows": gate}]}).to_string()).await;
        adopt(&staging, &App::new("web", 1), APPROVAL).await;
        release(&staging, "v2").await;
        staging.until_gate("web-2", "before-1").await;

        release(&production, "v2").await;
        until_heard(&production, "v2", "production may not get rolloutplans/web").await;
        let subject = format!("--serviceaccount={}:production", staging.namespace);
        staging.kubectl(&["create", "rolebinding", "production", "--clusterrole=tranche-viewer", &subject]).await;
        block_in_place(|| staging.world.scheduler.lock().stop(Signal::TERM));
        until_heard(&production, "v2", "no answer from 127.0.0.1").await;
        block_in_place(|| staging.world.scheduler.lock().start_again());
        until_heard(&production, "v2", "web-2 is still under way").await;
        staging.pass("web-2", "before-1").await;
        let completed = staging.until_ready("web-2").await.finish_time.unwrap();
        let passed = production.until_ready("web-2").await.gates[0].finish_time.unwrap();
        assert!((passed.seconds, passed.nanos) > (completed.seconds, completed.nanos));
        assert_fails_with(&staging, &production).await;
    });
}
