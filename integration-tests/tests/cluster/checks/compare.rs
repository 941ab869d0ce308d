//! Comparisons, with counts from a loopback server. `node::comparing` has real ones.

use serde_json::{Value, json};
use tranche_proto::v1::Outcome;

use super::{release, until_failed, web};
use crate::{
    cli::{assert_exit, assert_has},
    harness::{Answer, Server, in_namespace},
    in_place::adopt,
    kinds::{self, STATEFUL},
};

/// The new pods' bad requests and all of them, and then the stable ones'.
pub(crate) fn counts(sums: [u32; 4]) -> Answer {
    let names = ["new part", "new total", "stable part", "stable total"];
    let series = |(name, sum): (&str, u32)| json!({"metric": {"sum": name}, "value": [1, sum.to_string()]});
    let result: Value = names.into_iter().zip(sums).map(series).collect();
    Answer::Body(200, json!({"status": "success", "data": {"resultType": "vector", "result": result}}).to_string())
}

pub(crate) fn comparison(server: &Server) -> Value {
    json!({"name": "errors", "compare": {
        "address": server.url, "bad": "bad{pod=~'${pods}'}", "total": "all{pod=~'${pods}'}",
        "every": "1s", "initialDelay": "0s", "lag": "0s",
    }})
}

#[test]
fn its_findings_show_in_status_and_in_the_api_and_end_a_worse_version() {
    in_namespace(async |scope| {
        let server = Server::start(&[counts([1, 100, 3, 300]), counts([0, 0, 0, 0])]).await;
        release(&scope, &json!({"batches": [{"to": 1}], "during": [comparison(&server)]}).to_string()).await;
        let finding = "new pods fail 1% of requests and stable ones 1%, over 100 requests";
        scope.until_shown("web", &[finding, "it needs about"]).await;
        let gate = scope.rollout("web-2").await.gates.remove(0);
        assert_eq!((gate.readings[0].stable, gate.comparison.unwrap().requests), (Some(0.01), 100.0));
        assert_has(&scope.tranche(&["status", "web", "-o=json"]).await.ok(), r#""stableRate": 0.01"#);
        server.answer(&[counts([50, 100, 3, 300])]);
        until_failed(&scope, Outcome::GateFailed, "gate during-1 (errors) failed: new pods fail ").await;
    });
}

#[test]
fn doctor_warns_of_selectors_that_may_count_the_wrong_thing() {
    in_namespace(async |scope| {
        let result = json!([{"metric": {"sum": "new total"}, "value": [1, "100"]}]);
        let only_total = json!({"status": "success", "data": {"resultType": "vector", "result": result}});
        let answers = [Answer::Body(200, only_total.to_string()), counts([99, 100, 99, 100]), counts([0, 100, 0, 100])];
        let server = Server::start(&answers).await;
        adopt(&scope, &web(), &json!({"during": [comparison(&server)]}).to_string()).await;
        for said in
            ["warning: gate during-1 (errors): `bad` matches no series", "most requests count as bad", "found nothing"]
        {
            assert_exit(&scope.tranche(&["doctor", "web"]).await, 0, said);
        }
    });
}

#[test]
fn the_sides_of_a_stateful_set_are_told_apart_by_their_names() {
    in_namespace(async |scope| {
        let server = Server::start(&[counts([0, 5000, 0, 5000])]).await;
        let app =
            kinds::adopt(&scope, STATEFUL, 3, &format!("batches: [{{to: 1, after: [{}]}}]", comparison(&server))).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_ready("web-2").await;
        let query = server.received()[0].field("query").unwrap();
        let (new, stable) = query.split_once("new total").unwrap();
        assert!(new.contains("all{pod=~'(web-2)'}") && !new.contains("web-0"), "{query}");
        assert!(stable.contains("web-0") && stable.contains("web-1") && !stable.contains("web-2"), "{query}");
    });
}
