//! What each kind of gate makes of its replies, a promotion and a first install.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::bench::Bench;
use crate::{
    checks::{CheckPod, PodPhase, Reply},
    gates::{
        Check,
        GateState::{self, Failed, Ignored, Passed, Waiting},
    },
    rollout::Command,
};

/// A plan whose only gate, before the first batch, is of this kind and has these fields besides.
pub(super) fn plan(kind: &str, fields: &Value) -> Value {
    let mut spec = match kind {
        "wait" => json!("1h"),
        "webhook" => json!({"url": "http://ci.example"}),
        "metric" => json!({"address": "http://prom", "query": "errors", "min": 1, "max": 2}),
        "follows" => json!({"namespace": "staging"}),
        _ => json!({}),
    };
    for (field, value) in fields.as_object().unwrap() {
        spec[field] = value.clone();
    }
    json!({"before": [{kind: spec}]})
}

/// The gate's state after these replies, each of which comes `pause` seconds after the last.
fn after_replies(kind: &str, fields: &Value, pause: u64, replies: &[Reply]) -> GateState {
    let mut bench = Bench::new(plan(kind, fields));
    bench.ship("v2").settle();
    for (index, reply) in replies.iter().enumerate() {
        bench.after(if index == 0 { 0 } else { pause }).read(reply);
    }
    bench.newest().gates[0].state
}

fn status(code: u16) -> Reply {
    Reply::Status(code, String::new())
}

fn silence() -> Reply {
    Reply::Unanswered("no answer".to_owned())
}

#[test]
fn each_kind_has_its_reason_and_its_part_in_a_promotion_and_an_install() {
    // The kind, its reason, whether it still runs when promoted, and whether it runs in a first install.
    let table = [
        ("approval", "AwaitingApproval", false, false),
        ("wait", "AwaitingTime", false, false),
        ("pod", "AwaitingPod", true, true),
        ("webhook", "AwaitingWebhook", true, false),
        ("metric", "AwaitingMetric", false, false),
        ("follows", "AwaitingRelease", false, false),
    ];
    // A comparison cannot come before the pods, so `comparing` has its row.
    assert_eq!([&table.map(|row| row.0)[..], &["compare"]].concat(), Check::KINDS);
    for (kind, reason, survives_promotion, runs_in_install) in table {
        let reason_if = |runs: bool| if runs { reason } else { "BatchInProgress" };
        let mut bench = Bench::new(plan(kind, &json!({})));
        assert_eq!((bench.ship("v2").reason(), bench.asks()), (reason, "web: 10 old, 0 new".to_owned()), "{kind}");
        assert_eq!(bench.steer(&Command::Promote).reason(), reason_if(survives_promotion), "{kind}");
        let mut install = Bench::unadopted(plan(kind, &json!({})));
        assert_eq!(install.ship("v1").pods(&[]).reason(), reason_if(runs_in_install), "{kind}");
    }
}

#[test]
fn a_webhook_passes_fails_or_is_tried_again_by_its_answers() {
    for (fields, replies, state) in [
        (json!({}), vec![status(200)], Passed),
        (json!({}), vec![status(204)], Passed),
        (json!({}), vec![status(302)], Failed),
        (json!({}), vec![status(403)], Failed),
        (json!({}), vec![Reply::Refused("a barred address".to_owned())], Failed),
        (json!({}), vec![status(408), status(429), status(500)], Waiting),
        (json!({}), vec![silence(), status(503), status(200)], Passed),
        (json!({}), vec![status(500); 4], Failed),
        (json!({"retries": 0}), vec![silence()], Failed),
        (json!({"expectedStatus": [418]}), vec![status(418)], Passed),
        (json!({"expectedStatus": [418]}), vec![status(200)], Failed),
        (json!({}), vec![status(202)], Passed),
        (json!({"poll": {}}), vec![status(202), status(403), status(500), silence(), status(302)], Waiting),
        (json!({"poll": {}}), vec![status(202), status(200)], Passed),
        (json!({"poll": {}, "expectedStatus": [202]}), vec![status(200), status(202)], Passed),
        (json!({"poll": {"failStatus": [403]}}), vec![status(202), status(403)], Failed),
        (json!({"poll": {"deadline": "2m"}}), vec![status(202); 2], Waiting),
        (json!({"poll": {"deadline": "2m"}}), vec![status(202); 3], Failed),
    ] {
        assert_eq!(after_replies("webhook", &fields, 64, &replies), state, "{fields} {replies:?}");
    }
}

#[test]
fn a_webhook_is_tried_again_after_pauses_that_double() {
    let mut bench = Bench::new(plan("webhook", &json!({})));
    bench.ship("v2");
    for pause in [1, 2, 4] {
        assert_eq!(bench.read(&silence()).after(pause - 1).settle().calls, [], "{pause}");
        assert_eq!(bench.after(1).settle().calls.len(), 1, "{pause}");
    }
}

#[test]
fn a_metric_is_held_to_its_bounds_and_counts() {
    use Reply::Sample;
    for (fields, replies, state) in [
        (json!({}), vec![Sample(1.0)], Passed),
        (json!({}), vec![Sample(2.0)], Passed),
        (json!({}), vec![Sample(0.9)], Failed),
        (json!({}), vec![Sample(2.1)], Failed),
        (json!({"min": "0.1", "max": "0.3"}), vec![Sample(0.1 + 0.2)], Passed),
        (json!({"min": "0.1", "max": "0.3"}), vec![Sample(0.300_000_1)], Failed),
        (json!({}), vec![Reply::Refused("a bad query".to_owned())], Failed),
        (json!({"count": 2}), vec![Sample(1.0)], Waiting),
        (json!({"count": 2}), vec![Sample(1.0), silence(), Sample(1.0)], Passed),
        (json!({"failureLimit": 1}), vec![Sample(3.0), Sample(1.0)], Passed),
        (json!({"failureLimit": 1, "count": 2}), vec![Sample(3.0), Sample(1.0), Sample(3.0)], Failed),
        (json!({"noDataTimeout": "1m"}), vec![silence(); 2], Waiting),
        (json!({"noDataTimeout": "1m"}), vec![silence(); 3], Failed),
        (json!({"noDataTimeout": "1m", "count": 2}), vec![silence(), silence(), Sample(1.0), silence()], Waiting),
    ] {
        assert_eq!(after_replies("metric", &fields, 30, &replies), state, "{fields} {replies:?}");
    }
}

#[test]
fn a_pod_gate_goes_by_its_exit_code_and_its_on_failure() {
    for (on_failure, exit_code, state, pod) in [
        ("Abort", 0, Passed, "web-2-before-1"),
        ("Abort", 1, Failed, "web-2-before-1"),
        ("Ignore", 0, Passed, "web-2-before-1"),
        ("Ignore", 1, Ignored, "web-2-before-1"),
        ("Retry", 0, Passed, "web-2-before-1"),
        ("Retry", 1, Waiting, "web-2-before-1-try-2"),
    ] {
        let mut bench = Bench::new(plan("pod", &json!({"onFailure": on_failure})));
        bench.ship("v2").settle();
        let created = CheckPod::clone(&bench.create_pod("web-2-before-1").pods[0]);
        let phase = if exit_code == 0 { PodPhase::Succeeded } else { PodPhase::Failed };
        bench.pods = vec![CheckPod { phase, exit_code: Some(exit_code), gated: false, alive: false, ..created }.into()];
        bench.settle();
        bench.after(1).settle();
        let record = &bench.newest().gates[0];
        assert_eq!(
            (record.state, record.pod.as_ref().unwrap().name.as_str()),
            (state, pod),
            "{on_failure} {exit_code}"
        );
    }
}

#[test]
fn gates_come_in_the_order_of_their_places_with_the_pods_standing_still() {
    let gate = json!([{"approval": {}}]);
    let batches = json!([{"to": 2, "before": gate, "after": gate}, {"to": 5, "before": gate}]);
    let mut bench = Bench::new(json!({"before": gate, "batches": batches, "after": gate}));
    bench.ship("v2");
    for (new, id) in
        [(0, "before-1"), (0, "batch-1-before-1"), (2, "batch-1-after-1"), (2, "batch-2-before-1"), (10, "after-1")]
    {
        let waiting = bench.pods(&[("v1", 10 - new, 10 - new), ("v2", new, new)]).settle().waiting.unwrap();
        assert_eq!(waiting.gate().unwrap().gate, id);
        assert_eq!(bench.asks(), format!("web: {} old, {new} new", 10 - new), "{id}");
        bench.steer(&Command::Approve(id.to_owned()));
    }
    assert_eq!(bench.asks(), "web: hand back");
}

#[test]
fn a_poll_asks_at_its_own_pace_and_once_more_at_its_deadline() {
    let mut bench = Bench::new(plan("webhook", &json!({"poll": {"every": "50s", "deadline": "2m"}})));
    bench.ship("v2");
    for pause in [50, 50, 20] {
        bench.read(&Reply::Status(202, "CHG-7 is open".to_owned()));
        assert!(bench.settle().waiting.unwrap().to_string().ends_with("answered 202: CHG-7 is open"));
        assert_eq!(bench.after(pause - 1).settle().calls, [], "{pause}");
        assert_eq!(bench.after(1).settle().calls.len(), 1, "{pause}");
    }
}

#[test]
fn a_reading_is_shown_in_few_digits_but_never_on_the_wrong_side_of_its_bound() {
    for (value, shown) in
        [(0.1 + 0.2, "0.3 is above"), (0.200_000_01, "0.20000001 is above"), (2.0 / 3.0, "0.666667 is")]
    {
        let mut bench = Bench::new(plan("metric", &json!({"min": 0, "max": 0.2})));
        let message = bench.ship("v2").read(&Reply::Sample(value)).newest().ending().unwrap().message.clone();
        assert!(message.contains(&format!(": {shown}")), "{message}");
    }
}

#[test]
fn a_gate_for_images_is_skipped_only_when_they_are_the_stable_versions() {
    for (tags, reason) in [
        (&["v2"][..], "AwaitingPod"),
        (&["v1 tuned"], "BatchInProgress"),
        // The migration has not run for an image that only a failed or superseded rollout had.
        (&["v2", "v2 tuned"], "AwaitingPod"),
    ] {
        let mut bench = Bench::new(json!({"before": [{"when": "ImageChanged", "pod": {}}]}));
        tags.iter().for_each(|tag| _ = bench.ship(tag).settle());
        assert_eq!(bench.reason(), reason, "{tags:?}");
    }
}

#[test]
fn following_passes_only_on_an_answer_from_after_the_soak() {
    let completed = Reply::Completed { rollout: "web-7".to_owned(), time: Timestamp::UNIX_EPOCH };
    for (fields, replies, state) in [
        (json!({}), vec![completed.clone()], Passed),
        (json!({}), vec![silence(); 50], Waiting),
        (json!({}), vec![silence(), Reply::Refused("web-7 failed".to_owned())], Failed),
        (json!({"soak": "1m"}), vec![completed.clone(); 2], Waiting),
        (json!({"soak": "1m"}), vec![completed.clone(); 3], Passed),
        (json!({"soak": "1m"}), vec![completed.clone(), completed.clone(), silence()], Waiting),
    ] {
        assert_eq!(after_replies("follows", &fields, 30, &replies), state, "{fields} {replies:?}");
    }
    let mut bench = Bench::new(plan("follows", &json!({"soak": "5s", "server": "https://eu-1.example"})));
    let message = bench.ship("v2").read(&completed).after(9).settle().waiting.unwrap().to_string();
    assert_eq!(
        message,
        "gate before-1 follows staging/web at https://eu-1.example: web-7 has completed, and must stand for 5s"
    );
    let mut own = Bench::new(plan("follows", &json!({"namespace": "shop"})));
    assert!(own.ship("v2").settle().waiting.unwrap().to_string().contains("a plan cannot follow itself"));
}

#[test]
fn a_source_that_wants_fewer_requests_is_left_alone_for_as_long_as_it_says_and_then_longer() {
    let throttled =
        |seconds| Reply::Throttled { cause: "429".to_owned(), wait: std::time::Duration::from_secs(seconds) };
    let mut bench = Bench::new(plan("metric", &json!({"every": "10s"})));
    bench.ship("v2");
    for (asked, pause) in [(0, 10), (45, 45), (0, 55), (0, 110), (9999, 300)] {
        assert_eq!(bench.read(&throttled(asked)).after(pause - 1).settle().calls, [], "{pause}");
        assert_eq!(bench.after(1).settle().calls.len(), 1, "{pause}");
    }
    assert_eq!(bench.read(&throttled(0)).newest().gates[0].state, Failed);
}
