//! `status`, `list` and `history`.

use super::{CANARY, GATE, Running, assert_exit, assert_has, json, manifest, web};
use crate::{
    harness::{Ran, in_namespace},
    in_place::hold_at_gate,
};

#[test]
fn status_list_and_history_answer_whatever_the_state() {
    in_namespace(async |scope| {
        assert_exit(&scope.tranche(&["status", "web"]).await, 1, "there is no plan web");
        assert_exit(&scope.tranche(&["list"]).await, 0, "there is no plan in namespace");
        hold_at_gate(&scope, &web(), CANARY).await;
        assert_has(&scope.tranche(&["status", "web"]).await.ok(), "waiting  gate batch-1-after-1: approval");
        let status = json(&scope, &["status", "web"]).await;
        assert_eq!(status["waiting"]["gate"], GATE);
        assert_eq!(status["rollout"]["gates"][0]["batchesBefore"], 1);
        assert_has(&scope.tranche(&["list"]).await.ok(), "AwaitingApproval");

        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        assert_has(&scope.tranche(&["status", "web"]).await.ok(), "Stalled");
        assert_has(&scope.tranche(&["list", "-A"]).await.ok(), &scope.namespace);
        assert_has(&scope.tranche(&["history", "web"]).await.ok(), "Failed (Aborted)");
        let history = json(&scope, &["history", "web"]).await;
        assert_eq!([&history["items"][0]["outcome"], &history["items"][1]["outcome"]], ["Aborted", "Adopted"]);
    });
}

#[test]
fn status_straight_after_apply_is_of_that_plan() {
    in_namespace(async |scope| {
        for generation in 1..=5 {
            let plan = manifest("web").replace("to: 1", &format!("to: {generation}"));
            Ran::of(scope.tranche_command(&["apply", "-f", "-"]), &plan).await.ok();
            assert_eq!(json(&scope, &["status", "web"]).await["observedGeneration"], generation);
        }
    });
}

#[test]
fn list_has_every_page() {
    in_namespace(async |scope| {
        const MORE_THAN_A_PAGE: usize = 101;
        for number in 0..MORE_THAN_A_PAGE {
            scope.plan(&format!("web{number}"), CANARY).await;
        }
        for number in 0..MORE_THAN_A_PAGE {
            scope.until_waiting(&format!("web{number}"), "WorkloadMissing").await;
        }
        assert_eq!(json(&scope, &["list"]).await["items"].as_array().unwrap().len(), MORE_THAN_A_PAGE);
    });
}

#[test]
fn a_piped_watch_prints_what_changed_until_the_plan_or_the_reader_goes() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &web(), CANARY).await;
        let start = || Running::start(scope.tranche_command(&["status", "web", "--watch"]));
        let (mut watch, mut unread) = (start(), start());
        watch.until_line("needs approval").await;
        unread.until_line("needs approval").await;
        let mut unread = unread.hang_up();

        scope.approve("web-2", GATE).await.unwrap();
        watch.until_line("Complete (Released)").await;
        assert!(unread.wait().await.unwrap().success());
        scope.tranche(&["delete", "web"]).await.ok();
        let (code, seen) = watch.finish().await;
        assert_eq!((code, seen.matches("Plan:").count(), seen.contains('\u{1b}')), (Some(0), 1, false), "{seen}");
    });
}

#[test]
fn text_from_the_cluster_cannot_drive_the_terminal() {
    in_namespace(async |scope| {
        scope.deploy(&web().version("v1\u{1b}[2J\u{202e}x")).await;
        scope.plan("web", CANARY).await;
        scope.until_ready("web-1").await;
        for command in ["status", "history"] {
            assert_has(&scope.tranche(&[command, "web"]).await.ok(), "app:v1[2Jx");
        }
    });
}
