//! Webhook gates.

use rustix::process::Signal;
use serde_json::{Value, json};
use tranche_proto::v1::Outcome;

use super::{all_output, release, secret, until_failed};
use crate::harness::{
    Answer::{Body, Flood, Redirect, Silence, Status},
    App, Server, in_namespace, with_own_services,
};

#[test]
fn the_body_is_as_documented_and_every_attempt_has_the_same_key() {
    in_namespace(async |scope| {
        let server = Server::start(&[Status(503), Status(204)]).await;
        let gate = format!(
            "{{name: smoke, webhook: {{url: '{}/${{workload}}?pods=${{newPods}}', metadata: {{note: '\"${{rollout}}\"'}}, \
            headers: [{{name: X-From, value: '${{stableHash}}'}}]}}}}",
            server.url
        );
        release(&scope, &format!("batches: [{{to: 1, after: [{gate}]}}]")).await;
        let rollout = scope.until_ready("web-2").await;
        let hash = &rollout.targets[0].revision.as_ref().unwrap().hash;
        let stable = scope.rollout("web-1").await.targets.remove(0).revision.unwrap().hash;
        let key = format!("{}/batch-1-after-1", rollout.uid);
        let body = json!({
            "namespace": scope.namespace, "plan": "web", "rollout": "web-2", "workload": "web", "revision": hash,
            "images": {"app": "localhost/app:v2"}, "batch": 1, "gate": "batch-1-after-1", "gateName": "smoke",
            "workloads": [{"name": "web", "revision": hash, "images": {"app": "localhost/app:v2"}}],
            "idempotencyKey": key, "metadata": {"note": "\"web-2\""},
            "name": "web", "phase": "Progressing", "checksum": hash,
        });
        assert_eq!(server.received().len(), 2);
        for request in server.received() {
            assert_eq!(serde_json::from_str::<Value>(&request.body).unwrap(), body);
            let line = format!("POST /web?pods=web-{hash}-%5Ba-z0-9%5D%7B5%7D ");
            for part in [line, format!("idempotency-key: {key}\r"), format!("x-from: {stable}\r")] {
                assert!(request.head.contains(&part), "no {part:?} in {}", request.head);
            }
        }
    });
}

#[test]
fn anything_but_an_expected_status_fails() {
    for (answer, settings, cause, requests) in [
        (Status(403), "retries: 3", "answered 403", 1),
        (Status(500), "retries: 1", "answered 500", 2),
        (Status(200), "expectedStatus: [202]", "answered 200", 1),
        (Redirect("/elsewhere".to_owned()), "retries: 3", "answered 307", 1),
        (Silence, "retries: 0, timeout: 2s", "no answer in 2s", 1),
    ] {
        in_namespace(async |scope| {
            let server = Server::start(&[answer]).await;
            release(&scope, &format!("before: [{{webhook: {{url: '{}', {settings}}}}}]", server.url)).await;
            until_failed(&scope, Outcome::GateFailed, cause).await;
            assert_eq!(server.received().len(), requests);
        });
    }
}

#[test]
fn the_url_a_header_and_the_ca_come_from_labelled_secrets_and_show_nowhere() {
    in_namespace(async |scope| {
        let (server, ca) = Server::start_tls(&[Body(200, "hunter2 sesame".to_owned())]).await;
        let data = json!({"url": format!("{}/sesame\n", server.url), "token": "Bearer hunter2\n", "ca": ca});
        let from = |key: &str| format!("{{secretKeyRef: {{name: ci, key: {key}}}}}");
        let settings = format!(
            "retries: 0, urlFrom: {}, headers: [{{name: Authorization, valueFrom: {}}}]",
            from("url"),
            from("token")
        );
        secret(&scope, "ci", false, data.clone()).await;
        release(
            &scope,
            &format!("before: [{{webhook: {{{settings}, caFrom: {}}}}}, {{webhook: {{{settings}}}}}]", from("ca")),
        )
        .await;
        until_failed(&scope, Outcome::GateFailed, "there is no Secret ci with the label tranche.dev/secret").await;

        secret(&scope, "ci", true, data).await;
        scope.retry("web-2").await.unwrap();
        let message = scope.until_settled("web-3").await.message;
        assert!(message.starts_with("gate before-2 failed") && message.contains("certificate"), "{message}");
        let [request] = &server.received()[..] else { panic!("{:?}", server.received()) };
        assert!(request.head.starts_with("POST /sesame ") && request.head.contains("authorization: Bearer hunter2\r"));
        scope.until_event("GateFailed", "before-2").await;
        let output = all_output(&scope).await;
        assert!(!output.contains("hunter2") && !output.contains("sesame"), "{output}");
    });
}

#[test]
fn slow_and_endless_answers_hold_up_no_other_rollout() {
    in_namespace(async |scope| {
        let (slow, endless) = (Server::start(&[Silence]).await, Server::start(&[Flood]).await);
        // More than the scheduler works on at once.
        for index in 0..40 {
            let name = format!("slow-{index}");
            scope.apply(&App::new(&format!("{name}-old"), 0).0).await;
            scope.apply(&App::new(&name, 0).0).await;
            let gate = format!("{{webhook: {{url: '{}', timeout: 1h}}}}", slow.url);
            scope.plan(&name, &format!("{{strategy: {{pair: {{source: {name}-old}}}}, before: [{gate}]}}")).await;
        }
        slow.until_received(40).await;
        release(&scope, &format!("before: [{{webhook: {{url: '{}'}}}}]", endless.url)).await;
        scope.until_ready("web-2").await;
        scope.kubectl(&["delete", "rolloutplans", "--all", "--wait=false"]).await;
    });
}

#[test]
fn a_passed_webhook_is_not_called_again_after_a_restart_and_a_list_bars_other_addresses() {
    with_own_services(async |scope| {
        let server = Server::start(&[Status(200)]).await;
        let by_name = server.url.replace("127.0.0.1", "localhost");
        let hook = |url: &str| format!("{{webhook: {{url: '{url}'}}}}");
        scope.world.executor.lock().restart_with(&["--allow-address=localhost"]);
        release(&scope, &format!("before: [{}, {{approval: {{}}}}, {}]", hook(&by_name), hook(&server.url))).await;
        scope.until_gate("web-2", "before-2").await;
        scope.world.scheduler.lock().stop(Signal::KILL);
        scope.world.scheduler.lock().start_again();
        scope.world.until_serving().await;
        scope.pass("web-2", "before-2").await;
        until_failed(&scope, Outcome::GateFailed, "before-3 failed: the request cannot be made: its address is not")
            .await;
        assert_eq!(server.received().len(), 1);
    });
}

#[test]
fn a_poll_goes_on_until_it_is_told_yes_and_each_answer_reaches_the_status() {
    in_namespace(async |scope| {
        let server = Server::start(&[Body(202, json!({"message": "CHG-7 awaits the board"}).to_string())]).await;
        release(&scope, &format!("before: [{{webhook: {{url: '{}', poll: {{every: 1s}}}}}}]", server.url)).await;
        scope.until_shown("web", &["the webhook answered 202: CHG-7 awaits the board"]).await;
        assert!(server.until_received(2).await[1].head.contains("/before-1/1\r"));
        server.answer(&[Body(200, "CHG-7 is approved\n".to_owned())]);
        scope.until_ready("web-2").await;
        scope.until_shown("web", &["passed   gate before-1: webhook every 1s, for up to 24h; CHG-7 is approved"]).await;
    });
}
