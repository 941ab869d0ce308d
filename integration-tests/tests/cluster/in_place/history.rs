//! Undo, and pruning.

use tonic::Code;
use tranche_proto::v1::{Cause, Outcome};

use super::{CANARY, GATE, adopt, hold_at_gate, image_of, set_version};
use crate::harness::{App, Scope, eventually, image, in_namespace, same};

async fn release(scope: &Scope<'_>, app: &App, rollout: &str) {
    set_version(scope, app).await;
    scope.until_ready(rollout).await;
}

async fn until_history(scope: &Scope<'_>, wanted: &[&str]) {
    eventually("the history", async || {
        let rollouts = scope.list("Rollout").await;
        same(
            rollouts.iter().map(|rollout| rollout["metadata"]["name"].as_str().unwrap()).collect::<Vec<_>>(),
            wanted.to_vec(),
        )
    })
    .await;
}

#[test]
fn undo_goes_to_a_numbered_or_the_previous_successful_revision() {
    in_namespace(async |scope| {
        let app = App::new("web", 3).with(&["spec", "revisionHistoryLimit"], 0);
        adopt(&scope, &app, "{}").await;
        assert_eq!(scope.undo("web", 0).await.unwrap_err().code(), Code::FailedPrecondition);
        release(&scope, &app.version("v2"), "web-2").await;
        set_version(&scope, &app.version("bad").pods("state", "unready")).await;
        scope.until_waiting("web", "BatchInProgress").await;
        scope.abort("web-3").await.unwrap();
        release(&scope, &app.version("v4").pods("state", "ready"), "web-4").await;

        assert_eq!(scope.undo("web", 9).await.unwrap_err().code(), Code::NotFound);
        assert_eq!(scope.undo("web", 3).await.unwrap_err().code(), Code::FailedPrecondition);
        assert!(scope.undo("web", 4).await.unwrap().unchanged);
        let pods = scope.log_pods().await;
        for (to, rollout, tag) in [(0, "web-5", "v2"), (0, "web-6", "v1"), (4, "web-7", "v4")] {
            scope.undo("web", to).await.unwrap();
            assert_eq!(scope.until_ready(rollout).await.cause(), Cause::Undo);
            scope.until_replicas(&[(tag, 3)]).await;
        }
        assert_eq!(pods.fewest_available().await, 3);
    });
}

#[test]
fn undo_at_a_gate_needs_no_approval() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10), CANARY).await;
        scope.undo("web", 0).await.unwrap();
        assert_eq!(scope.until_ready("web-3").await.outcome(), Outcome::RolledBack);
        assert_eq!(scope.rollout("web-2").await.outcome(), Outcome::Superseded);
        assert_eq!(image_of(&scope.get("Deployment", "web").await), image("v1"));
        scope.until_replicas(&[("v1", 10)]).await;
    });
}

#[test]
fn an_undone_revision_that_is_put_back_does_not_start_by_itself() {
    in_namespace(async |scope| {
        let app = App::new("web", 4);
        hold_at_gate(&scope, &app, CANARY).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;
        scope.undo("web", 0).await.unwrap();
        scope.until_ready("web-3").await;

        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        assert!(scope.until_waiting("web", "RevisionBarred").await.contains("web-3"));
        assert_eq!(pods.created("v2").await, 0);
        scope.retry("web-3").await.unwrap();
        scope.pass("web-4", GATE).await;
        scope.until_ready("web-4").await;
        assert_eq!((pods.created("v1").await, pods.created("v2").await), (0, 4));
    });
}

#[test]
fn pruning_keeps_the_newest_and_the_last_that_worked() {
    in_namespace(async |scope| {
        let app = App::new("web", 1);
        adopt(&scope, &app, "historyLimit: 2").await;
        release(&scope, &app.version("v2"), "web-2").await;
        release(&scope, &app.version("v3"), "web-3").await;
        until_history(&scope, &["web-2", "web-3"]).await;

        scope.plan("web", "{historyLimit: 0, before: [{approval: {}}]}").await;
        until_history(&scope, &["web-3"]).await;
        for (tag, rollout) in [("v4", "web-4"), ("v5", "web-5")] {
            set_version(&scope, &app.version(tag)).await;
            scope.until_gate(rollout, "before-1").await;
            scope.abort(rollout).await.unwrap();
            until_history(&scope, &["web-3", rollout]).await;
        }
    });
}

#[test]
fn pruning_keeps_the_revision_being_returned_to() {
    in_namespace(async |scope| {
        let app = App::new("web", 2);
        adopt(&scope, &app, "historyLimit: 2").await;
        release(&scope, &app.version("v2"), "web-2").await;
        scope.new_pods_of("v1", "unready").await;
        scope.undo("web", 1).await.unwrap();
        scope.until_waiting("web", "RollingBack").await;
        super::let_time_pass(&scope, "1s").await;
        until_history(&scope, &["web-1", "web-2", "web-3"]).await;
        scope.new_pods_of("v1", "ready").await;
        until_history(&scope, &["web-2", "web-3"]).await;
    });
}
