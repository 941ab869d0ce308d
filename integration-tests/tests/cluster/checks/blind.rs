//! A `during` check that has had its good readings, and then cannot see.

use tranche_proto::v1::{self, GateState, Outcome};

use super::{until_failed, web};
use crate::{
    harness::{Answer, Scope, Server, in_namespace},
    in_place::{GATE, adopt},
};

/// Releases v2 as far as an approval at `total`, with one good reading and then `answer`.
async fn lose_sight(scope: &Scope<'_>, total: &str, answer: Answer, settings: &str) -> Server {
    let server = Server::start(&[Answer::series(&["0"]), answer]).await;
    let check = format!("{{metric: {{address: '{}', query: errors, max: 1, every: 1s, {settings}}}}}", server.url);
    let app = web().budget(1, 1);
    adopt(scope, &app, &format!("{{batches: [{{to: {total}, after: [{{approval: {{}}}}]}}], during: [{check}]}}"))
        .await;
    scope.apply(&app.version("v2").0).await;
    server.until_received(3).await;
    server
}

async fn approve_in_vain(scope: &Scope<'_>) {
    scope.approve("web-2", GATE).await.unwrap();
    let has_stopped = |status: &v1::PlanStatus| status.waiting.as_ref().is_none_or(|it| it.gate == "during-1");
    let status = scope.until_status("web", "held by its check, or ready", has_stopped).await;
    let message = status.waiting.expect("it finished while blind").message;
    assert!(message.contains("nothing goes on until it reads a number again"), "{message}");
}

#[test]
fn no_batch_follows_until_it_reads_a_number_again() {
    in_namespace(async |scope| {
        let pods = scope.log_pods().await;
        let server = lose_sight(&scope, "1", Answer::Status(503), "").await;
        approve_in_vain(&scope).await;
        server.until_received(server.received().len() + 2).await;
        assert_eq!(pods.most_of("v2").await, 1);
        assert!(scope.replicas().await["v1"] >= 3);
        server.answer(&[Answer::series(&["0"])]);
        assert!(scope.until_ready("web-2").await.gates.iter().all(|gate| gate.state() == GateState::Passed));
    });
}

#[test]
fn the_last_approval_does_not_finish_it_and_it_can_still_be_aborted() {
    in_namespace(async |scope| {
        let _server = lose_sight(&scope, "100%", Answer::Silence, "timeout: 1s").await;
        approve_in_vain(&scope).await;
        scope.abort("web-2").await.unwrap();
        until_failed(&scope, Outcome::Aborted, "aborted by").await;
    });
}
