//! `wait`, and its exit codes.

use tonic::Code;
use tranche_proto::v1;

use super::{CANARY, GATE, Running, assert_exit, assert_has, web};
use crate::{
    harness::{Answer, Scope, Server, image, in_namespace},
    in_place::{adopt, hold_at_gate},
};

const V1: &str = "app=localhost/app:v1";
const V2: &str = "app=localhost/app:v2";

async fn wait_until_line(scope: &Scope<'_>, flags: &[&str], line: &str) -> Running {
    let mut wait = Running::start(scope.tranche_command(&[&["wait", "web"], flags].concat()));
    wait.until_line(line).await;
    wait
}

#[test]
fn waits_for_a_release_that_has_not_appeared_and_takes_no_stale_success() {
    in_namespace(async |scope| {
        adopt(&scope, &web(), CANARY).await;
        let wait = wait_until_line(&scope, &["--image", V2], "has not appeared yet").await;
        scope.apply(&web().version("v2").0).await;
        assert_exit(&scope.tranche(&["wait", "web", "--timeout", "1s"]).await, 5, "timed out");
        scope.pass("web-2", GATE).await;
        let (code, seen) = wait.finish().await;
        assert_eq!(code, Some(0));
        assert_has(&seen, "web-2 is Complete (Released)");

        assert_exit(&scope.tranche(&["wait", "web", "--image", V1, "--timeout", "1s"]).await, 5, "timed out");
        assert_exit(&scope.tranche(&["wait", "web", "--rollout", "web-1"]).await, 0, "Adopted");
    });
}

#[test]
fn a_failure_is_3_even_if_nobody_reads_the_output() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &web(), CANARY).await;
        let mut unread = wait_until_line(&scope, &[], "needs approval").await.hang_up();
        scope.abort("web-2").await.unwrap();
        assert_eq!(unread.wait().await.unwrap().code(), Some(3));
        assert_exit(&scope.tranche(&["wait", "web"]).await, 3, "web-2 is Failed (Aborted)");
        assert_exit(&scope.tranche(&["wait", "web", "--rollout", "web-1", "--image", V2]).await, 3, "has other images");
    });
}

#[test]
fn a_superseded_release_is_4() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &web(), CANARY).await;
        let wait = wait_until_line(&scope, &[], "needs approval").await;
        let start = ["start", "web", "--image", "app=localhost/app:v3", "--wait", "--timeout", "1s"];
        assert_exit(&scope.tranche(&start).await, 5, "timed out");
        assert_eq!(wait.finish().await.0, Some(4));
    });
}

#[test]
fn a_missing_plan_is_awaited_only_with_a_timeout() {
    in_namespace(async |scope| {
        assert_exit(&scope.tranche(&["wait", "web"]).await, 1, "there is no plan web");
        let wait = wait_until_line(&scope, &["--timeout", "10m"], "there is no plan web").await;
        adopt(&scope, &web(), CANARY).await;
        assert_eq!(wait.finish().await.0, Some(0));
    });
}

#[test]
fn a_release_that_fails_at_once_is_3_with_its_rollout() {
    in_namespace(async |scope| {
        let server = Server::start(&[Answer::Status(403)]).await;
        adopt(&scope, &web(), &format!("before: [{{webhook: {{url: '{}'}}}}]", server.url)).await;
        // Whether it has failed by the time that `start` is answered is a race, so there are several tries.
        for number in 2..=7 {
            let image = format!("app=localhost/app:v{number}");
            let ran = scope.tranche(&["start", "web", "--image", &image, "--wait", "-o", "json"]).await;
            assert_eq!(ran.code, 3, "{ran:?}");
            let rollout: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
            assert_eq!([&rollout["name"], &rollout["outcome"]], [&format!("web-{number}"), "GateFailed"]);
        }
        let again = ["start", "web", "--image", "app=localhost/app:v7", "--wait"];
        assert_exit(&scope.tranche(&again).await, 1, "web-7 failed");
    });
}

#[test]
fn a_client_that_does_not_ask_for_a_failed_rollout_is_never_started_one() {
    in_namespace(async |scope| {
        adopt(&scope, &web(), "before: [{pod: {container: absent}}]").await;
        for number in 2..=7 {
            let (namespace, images) =
                (scope.namespace.clone(), [("app".to_owned(), image(&format!("v{number}")))].into());
            let request = v1::StartRolloutRequest {
                reason: String::new(),
                namespace,
                plan: "web".to_owned(),
                images,
                return_failed: false,
            };
            match scope.world.commands().start_rollout(request).await {
                Ok(started) => assert_ne!(started.into_inner().rollout.unwrap().phase(), v1::Phase::Failed),
                Err(refusal) => assert_eq!(refusal.code(), Code::FailedPrecondition, "{refusal}"),
            }
            assert_eq!(scope.until_settled(&format!("web-{number}")).await.outcome(), v1::Outcome::GateFailed);
        }
    });
}
