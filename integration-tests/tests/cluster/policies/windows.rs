//! Windows and freezes, on the scheduler's own clock.

use jiff::{SignedDuration, Timestamp};
use tranche_proto::v1::Outcome;

use super::govern;
use crate::{
    harness::{App, Scope, in_namespace},
    in_place::{GATE, adopt, gate_at, hold_at_gate, pods_of},
};

/// Closes the windows until this long from now, and waits until the plan knows.
async fn close_for(scope: &Scope<'_>, seconds: i64) -> Timestamp {
    let end = Timestamp::from_second((Timestamp::now() + SignedDuration::from_secs(seconds)).as_second()).unwrap();
    let text = end.strftime("%Y-%m-%dT%H:%M:%S").to_string();
    govern(
        scope,
        &format!("windows: {{timeZone: UTC, deny: [{{name: sale, start: '2020-01-01T00:00', end: '{text}'}}]}}"),
    )
    .await;
    scope.until_shown("web", &[&format!("to {text} (UTC), from policy")]).await;
    end
}

#[test]
fn a_rollout_stops_at_its_next_batch_goes_on_unaided_and_can_be_taken_back_meanwhile() {
    in_namespace(async |scope| {
        let app = App::new("web", 4).budget(1, 1);
        hold_at_gate(&scope, &app, &gate_at("1")).await;
        let pods = scope.log_pods().await;
        close_for(&scope, 3600).await;
        scope.approve("web-2", GATE).await.unwrap();
        let message = scope.until_waiting("web", "OutsideWindow").await;
        assert!(message.contains("allows no release during sale; the next window opens "), "{message}");
        assert_eq!(pods.most_of("v2").await, 1);
        let opening = close_for(&scope, 3).await;
        let finished = scope.until_ready("web-2").await.finish_time.unwrap();
        assert!(tranche_proto::from_timestamp(finished) >= opening);

        scope.apply(&app.version("v3").0).await;
        scope.until_gate("web-3", GATE).await;
        close_for(&scope, 3600).await;
        scope.approve("web-3", GATE).await.unwrap();
        scope.until_waiting("web", "OutsideWindow").await;
        scope.abort("web-3").await.unwrap();
        scope.until_replicas(&[("v2", 4)]).await;
        scope.undo("web", 1).await.unwrap();
        assert_eq!(scope.until_ready("web-4").await.outcome(), Outcome::RolledBack);
    });
}

#[test]
fn a_freeze_shows_on_an_idle_plan_and_holds_a_release_until_it_is_lifted() {
    in_namespace(async |scope| {
        let app = App::new("web", 2);
        adopt(&scope, &app, "{}").await;
        assert!(scope.tranche(&["freeze", "--reason", " "]).await.stderr.contains("reason: is required"));
        let slip =
            Scope { world: scope.world, namespace: "shpo".to_owned() }.tranche(&["freeze", "--reason", "x"]).await;
        assert!(slip.stderr.contains("has no namespace shpo"), "{slip:?}");
        assert!(scope.tranche(&["freeze", "--reason", "incident 7"]).await.ok().contains("is frozen"));
        assert!(scope.tranche(&["freeze", "--reason", "again"]).await.ok().ends_with("by admin: incident 7\n"));
        scope.until_shown("web", &["State:   Ready", "Frozen:  namespace test-", "by admin: incident 7"]).await;
        assert!(scope.tranche(&["list"]).await.ok().ends_with("Frozen\n"));

        scope.apply(&app.version("v2").0).await;
        assert!(scope.until_waiting("web", "Frozen").await.ends_with("is frozen by admin: incident 7"));
        assert_eq!(pods_of(&scope, "v2").await.len(), 0);
        assert!(scope.tranche(&["unfreeze"]).await.ok().ends_with("is lifted\n"));
        scope.until_ready("web-2").await;
        assert!(scope.tranche(&["unfreeze"]).await.ok().contains("had no freeze"));
    });
}
