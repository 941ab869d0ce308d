//! Deleting a plan leaves a plain Deployment.

use serde_json::Value;
use tranche_proto::v1::{DeletePlanRequest, Keep};

use super::is_paused;
use crate::{
    harness::{App, Scope, image, in_namespace},
    in_place::{CANARY, GATE, hold_at_gate},
};

const SIZE: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    /// The new set fits in the surge, so Kubernetes has never seen it.
    Borrowed,
    PastTheSurge,
    AtRest,
}

async fn assert_nothing_of_ours(scope: &Scope<'_>) {
    assert!(!is_paused(scope).await);
    let mut objects = scope.list("ReplicaSet").await;
    // These record who made a set. No manifest applies one, so they can cause no conflict.
    objects.iter_mut().for_each(|set| set["metadata"]["managedFields"] = Value::Null);
    // Kubernetes copies a Deployment's annotations to its sets, and keeps them there as history.
    objects.iter_mut().for_each(|set| {
        set["metadata"]["annotations"].as_object_mut().unwrap().retain(|name, _| name != "tranche.dev/changed-by")
    });
    objects.push(scope.get("Deployment", "web").await);
    for object in objects {
        assert!(!object.to_string().contains("tranche"), "{object}");
    }
}

async fn until_running(scope: &Scope<'_>, tag: &str) {
    scope.until_replicas(&[(tag, SIZE)]).await;
    scope.kubectl(&["rollout", "status", "deployment/web", "--timeout=2m"]).await;
}

/// The image of each revision in `kubectl rollout history`, oldest first.
async fn history(scope: &Scope<'_>) -> Vec<String> {
    let table = scope.kubectl(&["rollout", "history", "deployment/web"]).await;
    let mut images = Vec::new();
    for revision in table.lines().filter_map(|line| line.split(' ').next()?.parse::<u32>().ok()) {
        assert_ne!(revision, 0, "{table}");
        let details = scope.kubectl(&["rollout", "history", "deployment/web", &format!("--revision={revision}")]).await;
        images.extend(details.split_whitespace().skip_while(|word| *word != "Image:").nth(1).map(str::to_owned));
    }
    images
}

/// Deletes the plan during or after a release of v2. `revisions` is the history that must be left.
fn hands_back(moment: Moment, keep: Keep, revisions: &[&str]) {
    in_namespace(async |scope| {
        let surge = if moment == Moment::Borrowed { 2 } else { 1 };
        let app = App::new("web", SIZE).budget(surge, 0);
        // A revision from before the plan, so that there is always one to undo to.
        scope.deploy(&app.version("v0")).await;
        scope.apply(&app.0).await;
        until_running(&scope, "v1").await;
        hold_at_gate(&scope, &app, CANARY).await;
        if moment == Moment::AtRest {
            scope.approve("web-2", GATE).await.unwrap();
            scope.until_ready("web-2").await;
        }
        let pods = scope.log_pods().await;
        scope.delete_plan("web", DeletePlanRequest { keep: keep.into(), ..Default::default() }).await.unwrap();
        assert_nothing_of_ours(&scope).await;
        let [previous, kept] = revisions.last_chunk().unwrap();
        until_running(&scope, kept).await;
        assert_eq!(history(&scope).await, revisions.iter().map(|tag| image(tag)).collect::<Vec<_>>());

        scope.kubectl(&["rollout", "undo", "deployment/web"]).await;
        until_running(&scope, previous).await;
        assert_nothing_of_ours(&scope).await;
        assert_eq!(pods.fewest_available().await, SIZE);
    });
}

#[test]
fn keeping_stable_with_a_borrowed_set() {
    hands_back(Moment::Borrowed, Keep::Stable, &["v0", "v1"]);
}

#[test]
fn keeping_new_with_a_borrowed_set() {
    hands_back(Moment::Borrowed, Keep::New, &["v0", "v1", "v2"]);
}

#[test]
fn keeping_stable_past_the_surge() {
    hands_back(Moment::PastTheSurge, Keep::Stable, &["v0", "v2", "v1"]);
}

#[test]
fn keeping_new_past_the_surge() {
    hands_back(Moment::PastTheSurge, Keep::New, &["v0", "v1", "v2"]);
}

#[test]
fn keeping_stable_at_rest() {
    hands_back(Moment::AtRest, Keep::Stable, &["v0", "v1", "v2"]);
}

#[test]
fn keeping_new_at_rest() {
    hands_back(Moment::AtRest, Keep::New, &["v0", "v1", "v2"]);
}
