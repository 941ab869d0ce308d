//! What the two kinds do alike.

use serde_json::json;
use tranche_proto::v1::{Cause, Outcome};

use super::{DAEMON, STATEFUL, adopt, tag_of, until_ready_pods};
use crate::{
    harness::{Answer, Scope, Server, in_namespace},
    in_place::{CANARY, GATE},
};

fn for_both(test: impl AsyncFn(Scope<'static>, &str)) {
    for kind in [STATEFUL, DAEMON] {
        in_namespace(async |scope| test(scope, kind).await);
    }
}

#[test]
fn batches_wait_at_gates_within_the_budget_and_leave_no_trace() {
    for_both(async |scope, kind| {
        let server = Server::start(&[Answer::Status(200)]).await;
        let hook = format!("{{webhook: {{url: '{}', metadata: {{pods: '${{newPods}}'}}}}}}", server.url);
        let job = "{pod: {image: 'localhost/tool:job', labels: {sandbox.tranche.dev/state: exit-0}}}";
        let plan = format!(
            "before: [{job}], batches: [{{to: 1, after: [{{approval: {{}}}}, {hook}]}}, {{to: 60%, after: [{{approval: {{}}}}]}}]"
        );
        let app = adopt(&scope, kind, 5, &plan).await;
        let (before, pods) = (scope.get(kind, "web").await, scope.log_pods().await);
        let next = app.version("v2").pods("start-after", "100ms");
        scope.apply(&next.0).await;
        for (gate, old, new) in [(GATE, 4, 1), ("batch-2-after-1", 2, 3)] {
            scope.until_gate("web-2", gate).await;
            // A GitOps tool applies the manifest again.
            scope.apply(&next.0).await;
            until_ready_pods(&scope, &[("v1", old), ("v2", new)]).await;
            assert_eq!(pods.most_of("v2").await, new);
            scope.approve("web-2", gate).await.unwrap();
        }
        scope.until_ready("web-2").await;
        until_ready_pods(&scope, &[("v2", 5)]).await;
        assert_eq!((pods.fewest_available().await, pods.created("v1").await, pods.created("v2").await), (4, 0, 5));
        let canary =
            server.received()[0].body.split("\"pods\":\"(").nth(1).unwrap().split(')').next().unwrap().to_owned();
        assert_eq!(tag_of(&scope.get("Pod", &canary).await["spec"]), "v2");

        scope.tranche(&["delete", "web"]).await.ok();
        let after = scope.get(kind, "web").await;
        assert_eq!(after["spec"]["updateStrategy"], before["spec"]["updateStrategy"]);
        assert!(!after["metadata"].to_string().contains("\"tranche"), "{after}");
    });
}

#[test]
fn a_failure_is_taken_back_stays_failed_and_can_be_retried() {
    for_both(async |scope, kind| {
        let app = adopt(&scope, kind, 5, &format!("{CANARY}, failEarly: {{after: 1s}}")).await;
        let pods = scope.log_pods().await;
        scope.new_pods_of("v2", "crashing").await;
        scope.apply(&app.version("v2").0).await;
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::PodsFailing);
        until_ready_pods(&scope, &[("v1", 5)]).await;
        assert!(scope.until_waiting("web", "Reverted").await.contains("keeps crashing"));
        assert_eq!((pods.fewest_available().await, pods.created("v2").await), (4, 1));

        scope.new_pods_of("v2", "ready").await;
        scope.retry("web-2").await.unwrap();
        scope.pass("web-3", GATE).await;
        scope.until_ready("web-3").await;
        until_ready_pods(&scope, &[("v2", 5)]).await;
        assert_eq!(pods.fewest_available().await, 4);
    });
}

#[test]
fn an_abort_after_the_last_batch_puts_the_template_back_and_undo_goes_no_further() {
    for_both(async |scope, kind| {
        let app = adopt(&scope, kind, 5, "after: [{approval: {}}], budget: {maxUnavailable: 40%}").await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v2").0).await;
        scope.pass("web-2", "after-1").await;
        scope.until_ready("web-2").await;
        scope.apply(&app.version("v3").0).await;
        scope.until_gate("web-3", "after-1").await;
        scope.abort("web-3").await.unwrap();
        scope.until_settled("web-3").await;
        until_ready_pods(&scope, &[("v2", 5)]).await;
        assert_eq!(tag_of(&scope.get(kind, "web").await["spec"]["template"]["spec"]), "v2");
        scope.until_waiting("web", "Reverted").await;

        scope.undo("web", 0).await.unwrap();
        assert_eq!(scope.until_ready("web-4").await.targets[0].images["app"], "localhost/app:v2");
        scope.undo("web", 0).await.unwrap();
        assert_eq!(scope.until_ready("web-5").await.cause(), Cause::Undo);
        until_ready_pods(&scope, &[("v1", 5)]).await;
        assert!(pods.fewest_available().await >= 3);

        // The manifest still applies without a conflict, and does not bring the failed version back.
        scope.apply(&app.version("v3").0).await;
        scope.until_waiting("web", "RevisionBarred").await;
        until_ready_pods(&scope, &[("v1", 5)]).await;
    });
}

#[test]
fn a_test_ends_on_the_stable_version() {
    for_both(async |scope, kind| {
        adopt(&scope, kind, 3, "test: true").await;
        scope.tranche(&["start", "web", "--image=app=localhost/app:v2", "--wait"]).await.ok();
        assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Tested);
        until_ready_pods(&scope, &[("v1", 3)]).await;
    });
}

#[test]
fn a_deleted_plan_leaves_it_held_and_says_how_to_go_on() {
    for_both(async |scope, kind| {
        let app = adopt(&scope, kind, 5, CANARY).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        scope.delete("RolloutPlan", "web").await;
        let note = scope.until_event("LeftPaused", "kubectl patch").await["message"].as_str().unwrap().to_owned();
        scope.until(kind, "web", |workload| workload["metadata"]["labels"].is_null()).await;
        until_ready_pods(&scope, &[("v1", 4), ("v2", 1)]).await;
        let command = note.split('`').nth(1).unwrap().replace('\'', "");
        scope.kubectl(&command.split(' ').skip(1).collect::<Vec<_>>()).await;
        until_ready_pods(&scope, &[("v2", 5)]).await;
    });
}

#[test]
fn an_owners_own_pause_is_not_lifted() {
    for_both(async |scope, kind| {
        let strategy =
            if kind == STATEFUL { json!({"rollingUpdate": {"partition": 1}}) } else { json!({"type": "OnDelete"}) };
        let app =
            super::adopt_with(&scope, kind, 5, CANARY, |app| app.with(&["spec", "updateStrategy"], strategy)).await;
        scope.apply(&app.version("v2").0).await;
        let advice = scope.until_waiting("web", "WorkloadPaused").await;
        until_ready_pods(&scope, &[("v1", 5)]).await;
        let command = advice.split('`').nth(1).unwrap().replace('\'', "");
        scope.kubectl(&command.split(' ').skip(1).collect::<Vec<_>>()).await;
        scope.until_gate("web-2", GATE).await;
        until_ready_pods(&scope, &[("v1", 4), ("v2", 1)]).await;
    });
}

#[test]
fn a_reap_in_mid_rollout_leaves_nothing() {
    for_both(async |scope, kind| {
        let app = adopt(&scope, kind, 3, CANARY).await;
        scope.apply(&app.version("v2").pods("state", "crashing").0).await;
        scope.until_shown("web", &["keeps crashing"]).await;
        assert!(scope.tranche(&["delete", "web", "--reap"]).await.ok().contains(kind));
        for left in [kind, "Pod", "ControllerRevision", "Rollout"] {
            assert_eq!(scope.list(left).await, Vec::<serde_json::Value>::new(), "{left}");
        }
    });
}
