//! Aborts, newer revisions and reverted templates.

use tonic::Code;
use tranche_proto::v1::{Cause, ConditionStatus, Outcome, Phase};

use super::{CANARY, GATE, adopt, condition, gate_at, hold_at_gate, let_time_pass, pods_of};
use crate::harness::{App, in_namespace};

#[test]
fn an_abort_is_paced_and_the_revision_stays_down_until_a_retry() {
    in_namespace(async |scope| {
        let app = App::new("web", 10).budget(2, 0);
        hold_at_gate(&scope, &app, &gate_at("8")).await;
        let pods = scope.log_pods().await;
        scope.abort("web-2").await.unwrap();
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Aborted);
        scope.until_replicas(&[("v1", 10)]).await;
        assert_eq!((pods.fewest_available().await, pods.created("v1").await), (10, 6));
        // Growing one set starts up to a move's worth of pods just before the other's are told to stop.
        assert!(pods.events().await.iter().all(|event| event.wanted.values().sum::<u32>() <= 14));

        scope.apply(&app.version("v2").with(&["metadata", "labels", "applied"], "again").0).await;
        let status = scope
            .until_status("web", "stalled", |status| condition(status, "Stalled").status() == ConditionStatus::True)
            .await;
        assert_eq!(status.rollout.unwrap().name, "web-2");
        scope.retry("web-2").await.unwrap();
        assert_eq!(scope.until_gate("web-3", GATE).await.rollout.unwrap().cause(), Cause::Retry);
    });
}

#[test]
fn an_abort_through_a_tie_makes_each_old_pod_once() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10), &gate_at("8")).await;
        let pods = scope.log_pods().await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        assert_eq!((pods.fewest_available().await, pods.created("v1").await, pods.created("v2").await), (10, 7, 0));
    });
}

#[test]
fn an_abort_after_the_last_batch_brings_the_old_version_back() {
    for history_limit in [10, 0] {
        in_namespace(async |scope| {
            let app = App::new("web", 4).with(&["spec", "revisionHistoryLimit"], history_limit);
            hold_at_gate(&scope, &app, &gate_at("100%")).await;
            scope.until_replicas(&[("v2", 4)]).await;
            let sets = if history_limit == 0 { 1 } else { 2 };
            crate::harness::eventually("sets", async || {
                crate::harness::same(scope.list("ReplicaSet").await.len(), sets)
            })
            .await;
            let pods = scope.log_pods().await;
            scope.abort("web-2").await.unwrap();
            scope.until_settled("web-2").await;
            scope.until_replicas(&[("v1", 4)]).await;
            assert_eq!((pods.fewest_available().await, pods.created("v1").await), (4, 4));
            scope.until("Deployment", "web", |deployment| deployment["status"]["availableReplicas"] == 4).await;
        });
    }
}

#[test]
fn healthy_new_pods_stay_while_old_ones_cannot_come_back() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 10).budget(2, 0), &gate_at("8")).await;
        let pods = scope.log_pods().await;
        scope.new_pods_of("v1", "crashing").await;
        scope.abort("web-2").await.unwrap();
        let says_why = |status: &tranche_proto::v1::PlanStatus| {
            status
                .waiting
                .as_ref()
                .is_some_and(|waiting| waiting.reason == "Reverting" && waiting.message.contains("keeps crashing"))
        };
        scope.until_status("web", "stuck reverting", says_why).await;
        scope.until_replicas(&[("v1", 6), ("v2", 6)]).await;

        scope.new_pods_of("v1", "ready").await;
        scope.until_settled("web-2").await;
        assert_eq!(pods.fewest_available().await, 10);
    });
}

#[test]
fn a_third_revision_supersedes_the_second_without_losing_capacity() {
    in_namespace(async |scope| {
        let app = App::new("web", 10).budget(2, 0).pods("start-after", "100ms");
        hold_at_gate(&scope, &app, "batches: [{to: 1, after: [{approval: {}}]}, {to: 8, after: [{approval: {}}]}]")
            .await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_gate("web-2", "batch-2-after-1").await;
        let pods = scope.log_pods().await;
        scope.apply(&app.version("v3").0).await;
        scope.until_gate("web-3", GATE).await;
        scope.until_replicas(&[("v1", 10), ("v3", 1)]).await;
        assert_eq!(scope.rollout("web-2").await.outcome(), Outcome::Superseded);

        let late = scope.approve("web-2", "batch-2-after-1").await.unwrap_err();
        assert_eq!(late.code(), Code::FailedPrecondition);
        scope.promote("web-3").await.unwrap();
        scope.until_ready("web-3").await;
        assert_eq!(pods.fewest_available().await, 10);
    });
}

#[test]
fn a_third_revision_gets_around_stable_pods_that_never_come_back() {
    in_namespace(async |scope| {
        let app = App::new("web", 6);
        hold_at_gate(&scope, &app, &format!("{{{}, progressDeadline: 15s}}", gate_at("5"))).await;
        let pods = scope.log_pods().await;
        scope.new_pods_of("v1", "unready").await;
        scope.apply(&app.version("v3").0).await;
        scope.pass("web-3", GATE).await;
        scope.until_ready("web-3").await;
        scope.until_replicas(&[("v3", 6)]).await;
        assert_eq!(pods.fewest_available().await, 6);
    });
}

#[test]
fn putting_the_stable_template_back_needs_no_approval_and_touches_no_stable_pod() {
    for amount in ["1", "6"] {
        in_namespace(async |scope| {
            let app = App::new("web", 10).budget(3, 0);
            hold_at_gate(&scope, &app, &gate_at(amount)).await;
            let (stable, pods) = (pods_of(&scope, "v1").await, scope.log_pods().await);
            scope.apply(&app.0).await;
            let rollback = scope.until_ready("web-3").await;
            assert_eq!((rollback.cause(), rollback.outcome()), (Cause::Revert, Outcome::RolledBack));
            let after = pods_of(&scope, "v1").await;
            assert!(stable.iter().all(|pod| after.contains(pod)));
            assert_eq!((pods.created("v1").await, pods.fewest_available().await), (10 - stable.len(), 10));
        });
    }
}

#[test]
fn failing_pods_fail_a_rollout_early() {
    for (state, cause) in [("crashing", "keeps crashing"), ("unpullable", "cannot pull localhost/app:v2")] {
        in_namespace(async |scope| {
            let app = App::new("web", 3);
            adopt(&scope, &app, "failEarly: {after: 1s}").await;
            scope.apply(&app.version("v2").pods("state", state).0).await;
            let failed = scope.until_settled("web-2").await;
            assert_eq!(failed.outcome(), Outcome::PodsFailing);
            assert!(failed.message.contains(cause), "{}", failed.message);
            scope.until_replicas(&[("v1", 3)]).await;
        });
    }
}

#[test]
fn a_blip_does_not_fail_a_rollout() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 3), &format!("{{{CANARY}, failEarly: {{after: 8s}}}}")).await;
        let pod = &pods_of(&scope, "v2").await[0];
        scope.set_pod_state(pod, "crashing").await;
        scope.until("Rollout", "web-2", |rollout| rollout["status"]["failingSince"].is_string()).await;
        scope.set_pod_state(pod, "ready").await;
        let_time_pass(&scope, "8s").await;
        assert_eq!(scope.rollout("web-2").await.phase(), Phase::Running);
    });
}

#[test]
fn with_early_failure_off_only_the_deadline_fails_a_rollout() {
    in_namespace(async |scope| {
        let app = App::new("web", 3);
        adopt(&scope, &app, "{failEarly: {enabled: false, after: 0s}, progressDeadline: 3s}").await;
        scope.apply(&app.version("v2").pods("state", "crashing").0).await;
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::ProgressDeadlineExceeded);
    });
}

#[test]
fn a_held_failure_stands_until_it_is_aborted() {
    in_namespace(async |scope| {
        let app = App::new("web", 4);
        adopt(&scope, &app, "{onFailure: Hold, failEarly: {after: 0s}}").await;
        scope.apply(&app.version("v2").pods("state", "crashing").0).await;
        scope.until_waiting("web", "FailureHeld").await;
        assert_eq!(pods_of(&scope, "v2").await.len(), 1);
        scope.until_replicas(&[("v1", 4), ("v2", 1)]).await;

        scope.abort("web-2").await.unwrap();
        scope.until_waiting("web", "Reverted").await;
        scope.until_replicas(&[("v1", 4)]).await;
    });
}

#[test]
#[should_panic(expected = "it is too late for plan web to be ready after web-2")]
fn a_wait_for_a_rollout_that_has_failed_gives_up() {
    in_namespace(async |scope| {
        super::hold_at_gate(&scope, &App::new("web", 5), "batches: [{to: 1, after: [{approval: {}}]}]").await;
        scope.abort("web-2").await.unwrap();
        scope.until_ready("web-2").await;
    });
}
