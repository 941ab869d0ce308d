//! Metric gates and `during` checks.

use serde_json::json;
use tranche_proto::v1::{GateState, Outcome};

use super::{all_output, release, secret, until_failed};
use crate::harness::{Answer, Server, in_namespace};

fn metric(server: &Server, settings: &str) -> String {
    format!(
        "{{metric: {{address: '{}/prom/', query: 'e{{pod=~\"${{newPods}}\"}}', max: 0.01, every: 1s, {settings}}}}}",
        server.url
    )
}

#[test]
fn it_takes_count_good_readings_and_puts_up_with_the_limit() {
    in_namespace(async |scope| {
        let server = Server::start(&[&["0.01"][..], &["0.5"], &[], &["0.003"]].map(Answer::series)).await;
        release(&scope, &format!("before: [{}]", metric(&server, "count: 2, failureLimit: 1, initialDelay: 1s"))).await;
        let gate = scope.until_ready("web-2").await.gates.remove(0);
        let readings: Vec<_> = gate.readings.iter().map(|reading| (reading.value, reading.good)).collect();
        assert_eq!(readings, [(Some(0.01), true), (Some(0.5), false), (None, false), (Some(0.003), true)]);
        assert!(gate.readings[0].time.unwrap().seconds > gate.start_time.unwrap().seconds);
        let request = server.received().remove(0);
        assert!(
            request.head.starts_with("POST /prom/api/v1/query ")
                && request.body.starts_with("query=e%7Bpod%3D%7E%22web-")
        );
    });
}

#[test]
fn no_number_is_ever_a_pass() {
    let error = Answer::Body(400, json!({"status": "error", "error": "who is hunter2?"}).to_string());
    let data = json!({"resultType": "scalar", "result": [1, "0"]});
    let partial = json!({"status": "success", "data": data, "warnings": ["store hunter2 is unreachable"]});
    for (answer, cause) in [
        (Answer::Body(200, partial.to_string()), "the answer may be incomplete: store [secret] is unreachable"),
        (Answer::series(&["0.02"]), "0.02 is above the maximum of 0.01"),
        (Answer::series(&[]), "no data for 1s: the query matched no series"),
        (Answer::series(&["NaN"]), "no data for 1s: the query gave NaN"),
        (Answer::series(&["0", "0"]), "no data for 1s: the query gave 2 series"),
        (error, "no data for 1s: the query failed with status 400: who is [secret]?"),
        (Answer::Flood, "no data for 1s: the answer is larger than the limit"),
    ] {
        in_namespace(async |scope| {
            let server = Server::start(&[answer]).await;
            secret(&scope, "prom", true, json!({"token": "Bearer hunter2"})).await;
            let header = "headers: [{name: Authorization, valueFrom: {secretKeyRef: {name: prom, key: token}}}]";
            release(&scope, &format!("before: [{}]", metric(&server, &format!("noDataTimeout: 1s, {header}")))).await;
            until_failed(&scope, Outcome::GateFailed, cause).await;
            assert!(!all_output(&scope).await.contains("hunter2"));
        });
    }
}

#[test]
fn a_during_check_begins_at_its_batch_and_stops_even_a_paused_rollout() {
    in_namespace(async |scope| {
        let server = Server::start(&[Answer::series(&["0"])]).await;
        let batches = "[{to: 1, after: [{approval: {}}]}, {to: 2, after: [{approval: {}}]}]";
        release(&scope, &format!("{{batches: {batches}, during: [{}]}}", metric(&server, "fromBatch: 2"))).await;
        scope.until_gate("web-2", "batch-1-after-1").await;
        assert_eq!(server.received().len(), 0);
        scope.approve("web-2", "batch-1-after-1").await.unwrap();
        server.until_received(2).await;
        scope.pause("web-2").await.unwrap();
        server.answer(&[Answer::series(&["1"])]);
        until_failed(&scope, Outcome::GateFailed, "gate during-1 failed: 1 is above").await;
    });
}

#[test]
fn a_rollout_cannot_outrun_a_during_check() {
    in_namespace(async |scope| {
        let (server, pods) = (Server::start(&[Answer::series(&[])]).await, scope.log_pods().await);
        release(&scope, &format!("{{batches: [{{to: 1}}], during: [{}]}}", metric(&server, "count: 2"))).await;
        server.until_received(2).await;
        assert!(
            scope
                .until_waiting("web", "AwaitingMetric")
                .await
                .contains("0 of 2 good readings; the query matched no series")
        );
        assert_eq!(pods.most_of("v2").await, 1);
        server.answer(&[Answer::series(&["0"])]);
        assert_eq!(scope.until_ready("web-2").await.gates[0].state(), GateState::Passed);
    });
}
