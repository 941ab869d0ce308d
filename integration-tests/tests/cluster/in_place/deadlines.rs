//! The progress deadline, and the times in conditions.

use serde_json::Value;
use tranche_proto::v1::{ConditionStatus, Outcome, Phase};

use super::{CANARY, GATE, adopt, condition, hold_at_gate, let_time_pass};
use crate::harness::{App, in_namespace};

#[test]
fn the_deadline_fires_on_a_timer() {
    in_namespace(async |scope| {
        let app = App::new("web", 3);
        adopt(&scope, &app, "progressDeadline: 2s").await;
        scope.apply(&app.version("v2").pods("state", "unready").0).await;
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::ProgressDeadlineExceeded);
        assert_eq!(condition(&scope.status("web").await.unwrap(), "Progressing").status(), ConditionStatus::False);
        scope.until_event("ProgressDeadlineExceeded", "0 of 3 new pods ready").await;
    });
}

#[test]
fn the_deadline_runs_from_the_last_progress() {
    in_namespace(async |scope| {
        // Twelve pods, one at a time, take at least 12 s in one batch.
        let app = App::new("web", 12);
        adopt(&scope, &app, "progressDeadline: 10s").await;
        scope.apply(&app.version("v2").pods("start-after", "1s").0).await;
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Released);
    });
}

#[test]
fn the_deadline_stops_during_a_pause_and_starts_afresh() {
    in_namespace(async |scope| {
        let app = App::new("web", 2);
        adopt(&scope, &app, "progressDeadline: 10s").await;
        scope.new_pods_of("v2", "unready").await;
        scope.apply(&app.version("v2").0).await;
        scope.until_waiting("web", "BatchInProgress").await;
        scope.pause("web-2").await.unwrap();
        let_time_pass(&scope, "12s").await;
        scope.resume("web-2").await.unwrap();
        scope.until_waiting("web", "BatchInProgress").await;
        scope.new_pods_of("v2", "ready").await;
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Released);
    });
}

#[test]
fn the_deadline_counts_neither_idleness_nor_a_gate() {
    in_namespace(async |scope| {
        let app = App::new("web", 2);
        adopt(&scope, &app, &format!("{{{CANARY}, progressDeadline: 8s}}")).await;
        let other = App::new("held", 2);
        scope.deploy(&other).await;
        scope.plan("held", &format!("{{{CANARY}, progressDeadline: 8s}}")).await;
        scope.until_ready("held-1").await;
        scope.apply(&other.version("v2").0).await;
        scope.until_gate("held-2", GATE).await;
        let_time_pass(&scope, "9s").await;
        scope.approve("held-2", GATE).await.unwrap();
        assert_eq!(scope.until_settled("held-2").await.outcome(), Outcome::Released);

        // Asked at once, the answer is about the new template, and not the last release.
        scope.apply(&app.version("v2").0).await;
        let request = tranche_proto::v1::WatchRolloutRequest {
            namespace: scope.namespace.clone(),
            plan: "web".into(),
            ..Default::default()
        };
        let first = scope.world.commands().watch_rollout(request).await.unwrap().into_inner().message().await.unwrap();
        let rollout = first.unwrap().rollout.unwrap();
        assert_eq!((rollout.name.as_str(), rollout.phase()), ("web-2", Phase::Running));
        scope.pass("web-2", GATE).await;
        assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Released);
    });
}

#[test]
fn a_transition_time_moves_only_with_its_status_and_a_settled_plan_is_not_written() {
    in_namespace(async |scope| {
        let since = |plan: &Value, name: &str| {
            let conditions = plan["status"]["conditions"].as_array().unwrap();
            conditions.iter().find(|condition| condition["type"] == name).unwrap()["lastTransitionTime"].clone()
        };
        let reason_is = |reason: &'static str| move |plan: &Value| plan["status"]["conditions"][0]["reason"] == reason;
        hold_at_gate(&scope, &App::new("web", 3), CANARY).await;
        let waiting = scope.until("RolloutPlan", "web", reason_is("AwaitingApproval")).await;
        let rollout = scope.get("Rollout", "web-2").await;

        // The scheduler looks again at any change to the workload, and finds nothing new to say.
        scope.patch("Deployment", "web", serde_json::json!({"metadata": {"annotations": {"touched": "yes"}}})).await;
        let_time_pass(&scope, "2s").await;
        assert_eq!(scope.get("RolloutPlan", "web").await, waiting);
        assert_eq!(scope.get("Rollout", "web-2").await, rollout);

        scope.approve("web-2", GATE).await.unwrap();
        let ready = scope.until("RolloutPlan", "web", reason_is("RolledOut")).await;
        assert_ne!(since(&ready, "Ready"), since(&waiting, "Ready"));
        assert_eq!(since(&ready, "Progressing"), since(&waiting, "Progressing"));
    });
}
