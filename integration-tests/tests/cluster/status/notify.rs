//! Notifications.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{
    checks::{all_output, secret},
    harness::{Answer::Status, App, Scope, Server, in_namespace, with_own_services},
    in_place::{GATE, adopt, hold_at_gate},
};

fn plan(targets: &str) -> String {
    format!(
        "{{failEarly: {{after: 1s}}, batches: [{{to: 1, after: [{{name: '<!here>', approval: {{}}}}]}}], notify: [{targets}]}}"
    )
}

fn from(key: &str) -> String {
    format!("urlFrom: {{secretKeyRef: {{name: hooks, key: {key}}}}}")
}

async fn bodies(server: &Server, count: usize) -> Vec<Value> {
    server.until_received(count).await.iter().map(|request| serde_json::from_str(&request.body).unwrap()).collect()
}

async fn until_marked(scope: &Scope<'_>, count: usize) {
    scope
        .until("RolloutPlan", "web", |plan| plan["status"]["notified"].as_array().is_some_and(|all| all.len() == count))
        .await;
}

#[test]
fn each_event_is_sent_with_its_cause_and_tried_again() {
    in_namespace(async |scope| {
        let (chat, pager) = (Server::start(&[Status(200)]).await, Server::start(&[Status(503), Status(200)]).await);
        secret(&scope, "hooks", true, json!({"chat": format!("{}/sesame", chat.url), "pager": pager.url})).await;
        let app = App::new("web", 3);
        hold_at_gate(
            &scope,
            &app,
            &plan(&format!("{{{}, format: slack}}, {{{}, events: [Failed]}}", from("chat"), from("pager"))),
        )
        .await;
        chat.until_received(1).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_ready("web-2").await;
        scope.apply(&app.version("v3").pods("state", "unpullable").0).await;

        let texts: Vec<String> =
            bodies(&chat, 3).await.iter().map(|body| body["text"].as_str().unwrap().to_owned()).collect();
        assert!(texts[0].contains("(&lt;!here&gt;) needs approval. Run `tranche approve web -n "), "{texts:?}");
        assert!(texts[1].contains("/web-2 (localhost/app:v2) is complete"), "{texts:?}");
        assert!(
            texts[2].contains("/web-3 (localhost/app:v3) failed: ")
                && texts[2].contains("cannot pull localhost/app:v3"),
            "{texts:?}"
        );
        let paged = bodies(&pager, 2).await;
        assert_eq!(paged[0], paged[1]);
        assert_eq!(
            json!(["event", "plan", "rollout", "reason"].map(|field| &paged[0][field])),
            json!(["Failed", "web", "web-3", "PodsFailing"])
        );
        scope.until_event("NotifyFailed", "it answered 503").await;
        assert!(!all_output(&scope).await.contains("sesame"));
    });
}

#[test]
fn a_refusal_is_reported_and_not_tried_again() {
    in_namespace(async |scope| {
        let server = Server::start(&[Status(404)]).await;
        secret(&scope, "hooks", true, json!({"chat": server.url})).await;
        adopt(&scope, &App::new("web", 1), &format!("notify: [{{{}}}]", from("chat"))).await;
        scope.apply(&App::new("web", 1).version("v2").0).await;
        scope.until_event("NotifyFailed", "Secret hooks: it answered 404").await;
        until_marked(&scope, 1).await;
        assert_eq!(server.received().len(), 1);
    });
}

#[test]
fn a_restart_repeats_nothing_and_catches_up() {
    with_own_services(async |scope| {
        let server = Server::start(&[Status(200)]).await;
        secret(&scope, "hooks", true, json!({"chat": server.url})).await;
        hold_at_gate(&scope, &App::new("web", 3), &plan(&format!("{{{}}}", from("chat")))).await;
        until_marked(&scope, 1).await;
        let status = &scope.world.status;
        status.lock().stop(Signal::KILL);
        status.lock().start_again();
        scope.pause("web-2").await.unwrap();
        scope.until("RolloutPlan", "web", |plan| plan["status"]["conditions"][0]["reason"] == "Paused").await;
        scope.resume("web-2").await.unwrap();
        scope.until("RolloutPlan", "web", |plan| plan["status"]["conditions"][0]["reason"] == "AwaitingApproval").await;

        status.lock().stop(Signal::KILL);
        scope.approve("web-2", GATE).await.unwrap();
        scope.until("Rollout", "web-2", |rollout| rollout["status"]["phase"] == "Complete").await;
        status.lock().start_again();
        until_marked(&scope, 2).await;
        let events: Vec<Value> = bodies(&server, 2).await.iter().map(|body| body["event"].clone()).collect();
        assert_eq!(events, ["ApprovalNeeded", "Complete"]);
    });
}
