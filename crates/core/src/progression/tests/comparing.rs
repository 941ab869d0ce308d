//! A comparison within a rollout. How often its verdicts are right is tested beside its statistics.

use serde_json::{Value, json};

use super::bench::Bench;
use crate::{
    checks::{Reply, Task},
    fields::Violation,
    plan::{Plan, Step},
    policy::Policy,
    rollout::Command,
    sources::{Counts, Query, Sides, Tally},
};

const HALFWAY: &[(&str, u32, u32)] = &[("v1", 8, 8), ("v2", 2, 2)];

fn check(fields: Value) -> Value {
    let mut spec =
        json!({"address": "http://prom", "bad": r#"bad{pod=~"${pods}"}"#, "total": r#"all{pod=~"${pods}"}"#});
    fields.as_object().unwrap().iter().for_each(|(field, value)| spec[field] = value.clone());
    spec.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    json!({"compare": spec})
}

/// Its first reading is due.
fn at_gate(fields: Value) -> Bench {
    let mut bench = Bench::new(json!({"batches": [{"to": 2, "after": [check(fields)]}]}));
    bench.ship("v2").pods(HALFWAY).settle();
    bench.after(70);
    bench
}

fn counts(bad: u32, requests: u32, stable_bad: u32, stable_requests: u32) -> Reply {
    let tally = |bad: u32, requests: u32| Tally { requests: requests.into(), bad: bad.into() };
    Reply::Counts(Sides { new: tally(bad, requests), stable: tally(stable_bad, stable_requests) })
}

fn read_often<'a>(bench: &'a mut Bench, times: usize, reply: &Reply) -> &'a mut Bench {
    for _ in 0..times {
        bench.read(reply).after(30);
    }
    bench
}

fn asked(bench: &mut Bench) -> Counts {
    match bench.settle().calls.remove(0).task {
        Task::Query { query: Query::Counts(counts), .. } => counts,
        other => panic!("{other:?}"),
    }
}

fn waiting(bench: &mut Bench) -> String {
    bench.settle().waiting.unwrap().to_string()
}

fn failure(bench: &mut Bench) -> String {
    bench.newest().ending().unwrap().message.clone()
}

#[test]
fn it_has_its_reason_and_is_skipped_by_a_promotion_and_an_install() {
    let mut bench = at_gate(json!({}));
    assert_eq!(bench.reason(), "AwaitingComparison");
    assert_eq!(bench.steer(&Command::Promote).reason(), "BatchInProgress");
    let mut install = Bench::unadopted(json!({"after": [check(json!({}))]}));
    install.ship("v1").pods(&[]).settle();
    install.pods(&[("v1", 10, 10)]).settle();
    assert_eq!(install.newest().gates, []);
}

#[test]
fn a_policy_can_require_it_with_credentials_that_a_plans_author_cannot_divert() {
    let auth = json!({"bearerFrom": {"secretKeyRef": {"name": "s", "key": "k"}}});
    let policy = |address: &str| json!({"require": {"during": [check(json!({"address": address, "auth": auth}))]}});
    let mut bench = Bench::new(json!({"batches": [{"to": 2}]})).under(&policy("http://prom"));
    bench.ship("v2").pods(HALFWAY).settle();
    assert!(bench.after(70).settle().calls[0].task.request().unwrap().is_for_policy);
    assert!(failure(read_often(&mut bench, 4, &counts(40, 1300, 21, 5200))).contains("policy-org-during-1 failed"));
    let diverted = format!("{:?}", Policy::read("org", &policy("http://${workload}.example")));
    assert!(diverted.contains("sends a Secret, so its host may have no variable"), "{diverted}");
}

#[test]
fn a_worse_version_fails_in_plain_words_but_not_on_one_reading() {
    let latency = json!({"bad": null, "good": r#"time_bucket{le="1",pod=~"${pods}"}"#});
    for (fields, words) in [
        (json!({}), "new pods fail 3.1% of requests and stable ones 0.4%, over 5,200 requests"),
        (latency, "new pods are too slow for 3.1% of requests and stable ones for 0.4%, over 5,200 requests"),
    ] {
        let mut bench = at_gate(fields);
        read_often(&mut bench, 4, &counts(40, 1300, 21, 5200));
        assert_eq!(failure(&mut bench), format!("gate batch-1-after-1 failed: {words}"));
    }
    assert_eq!(at_gate(json!({})).read(&counts(1000, 1000, 0, 999_000)).reason(), "AwaitingComparison");
}

#[test]
fn with_too_little_traffic_it_says_how_much_it_needs_and_then_runs_out_of_time() {
    let (mut bench, quiet) = (at_gate(json!({"timeout": "5m"})), counts(0, 100, 0, 400));
    read_often(&mut bench, 9, &quiet);
    let need = "new pods fail 0% of requests and stable ones 0%, over 900 requests; it needs about 3,000 more";
    assert_eq!(waiting(&mut bench), format!("check batch-1-after-1 has no verdict yet: {need}"));
    assert!(failure(bench.read(&quiet)).contains("failed: no verdict in 5m: new pods fail 0%"));

    let mut bench = at_gate(json!({}));
    assert_eq!(read_often(&mut bench, 37, &quiet).reason(), "AwaitingComparison");
    assert_eq!(read_often(&mut bench, 2, &quiet).reason(), "BatchInProgress");
}

#[test]
fn each_interval_begins_where_the_last_counted_one_ended() {
    let mut bench = at_gate(json!({}));
    let mut end = asked(&mut bench).time;
    let silence = Reply::Unanswered("down".to_owned());
    for (reply, length) in [(counts(0, 9, 0, 9), 30), (silence, 60), (counts(0, 0, 0, 9), 90), (counts(0, 9, 0, 9), 30)]
    {
        let next = asked(bench.read(&reply).after(30));
        assert_eq!(next.time.duration_since(end).as_secs(), 30);
        assert!(next.query.contains(&format!("offset {length}000ms)")), "{length}: {}", next.query);
        end = next.time;
    }
}

#[test]
fn a_pause_does_not_use_up_its_time_and_a_stale_reading_does_not_pass_it() {
    let mut bench = at_gate(json!({"timeout": "5m"}));
    read_often(&mut bench, 4, &counts(0, 5000, 0, 5000)).steer(&Command::Pause).settle();
    bench.after(7200).steer(&Command::Resume);
    assert_eq!(bench.read(&counts(0, 5000, 0, 5000)).reason(), "AwaitingComparison");
    assert_eq!(bench.read(&counts(0, 5000, 0, 5000)).reason(), "BatchInProgress");
}

#[test]
fn a_during_check_goes_on_after_it_has_passed_and_says_what_changed() {
    let mut bench = Bench::new(json!({"batches": [{"to": 2}], "during": [check(json!({}))], "progressDeadline": "9h"}));
    bench.ship("v2").pods(HALFWAY).settle();
    assert_eq!(bench.asks(), "web: 8 old, 2 new");
    read_often(bench.after(70), 99, &counts(100, 10_000, 400, 40_000));
    assert_eq!(bench.asks(), "web: 0 old, 10 new");
    assert!(waiting(bench.read(&counts(0, 0, 400, 40_000))).ends_with("the new pods' requests have stopped"));
    while bench.newest().ending().is_none() {
        bench.after(30).read(&counts(400, 10_000, 400, 40_000));
    }
    assert!(failure(&mut bench).contains("failed: lately new pods fail "), "{}", failure(&mut bench));
}

#[test]
fn a_during_check_uses_up_its_time_only_while_nothing_else_is_waited_for() {
    let batches = json!([{"to": 2, "after": [{"approval": {}}]}]);
    let mut bench = Bench::new(json!({"batches": batches, "during": [check(json!({"timeout": "3m"}))]}));
    bench.ship("v2").pods(HALFWAY).settle();
    let (few, none) = (counts(0, 1, 0, 4), counts(0, 0, 0, 4));
    assert_eq!(read_often(bench.after(70), 20, &few).reason(), "AwaitingApproval");
    bench.steer(&Command::Approve("batch-1-after-1".to_owned())).steer(&Command::Pause);
    read_often(&mut bench, 20, &none).steer(&Command::Resume);
    assert_eq!(read_often(&mut bench, 5, &few).reason(), "AwaitingComparison");
    assert!(failure(bench.read(&few)).contains("no verdict in 3m"));
}

#[test]
fn failing_everything_does_not_pass_beside_stable_pods_that_fail_most() {
    let mut bench = at_gate(json!({}));
    assert!(waiting(read_often(&mut bench, 30, &counts(1000, 1000, 3400, 4000))).ends_with("it will not pass"));
}

#[test]
fn with_no_stable_pod_left_it_walks_back_through_the_time_before_the_rollout() {
    let mut bench = Bench::new(json!({"after": [check(json!({}))]}));
    bench.ship("v2").settle();
    bench.after(100).pods(&[("v2", 10, 10)]).settle();
    bench.after(70);
    // The gate begins at 100 s. The intervals from 130 s and from 160 s meet those up to -30 s and -60 s.
    for (end, start) in [(190, 220), (250, 280)] {
        let query = asked(&mut bench).query;
        assert!([end, start].iter().all(|back| query.contains(&format!("offset {back}000ms)"))), "{query}");
        bench.read(&counts(1, 100, 2, 100)).after(30);
    }
    assert!(waiting(&mut bench).contains("1% of requests and stable ones 2% before the release"));
}

#[test]
fn it_waits_for_the_first_batch_that_gets_requests() {
    let batches = json!([{"to": 1, "traffic": {"weight": "0%"}}, {"to": 1, "traffic": {"weight": "5%"}}]);
    let traffic = json!({"service": "web", "routes": [{"name": "web"}]});
    let mut spec =
        json!({"workload": {"name": "web"}, "traffic": traffic, "batches": batches, "during": [check(json!({}))]});
    assert_eq!(Plan::from_json(&spec).unwrap().gates().next().unwrap().batches_before, 2);
    spec["batches"] = json!([{"to": "100%", "traffic": {"weight": "0%"}}]);
    assert!(matches!(Plan::from_json(&spec).unwrap().steps[..], [.., Step::Switch(_), Step::Verdict(_)]));
}

#[test]
fn a_mistake_names_its_field_and_its_cause() {
    let from = json!({"secretKeyRef": {"name": "s", "key": "k"}});
    let of_metric = |fields: Value| {
        let mut spec = json!({"address": "http://stats", "max": 1});
        fields.as_object().unwrap().iter().for_each(|(field, value)| spec[field] = value.clone());
        json!({"metric": spec})
    };
    let datadog =
        |queries: Value| json!({"datadog": {"apiKeyFrom": from, "applicationKeyFrom": from, "queries": queries}});
    for (gate, expected) in [
        (check(json!({"good": "x"})), "compare: needs exactly one of: bad, good"),
        (check(json!({"bad": "errors"})), "compare.bad: must select by ${pods}"),
        (check(json!({"bad": r#"rate(e{pod=~"${pods}"}[1m])"#})), "compare.bad: must be one selector"),
        (check(json!({"bad": r#"e{pod=~"${pods}",h="${newHash}"}"#})), "compare.bad: is asked of both sides"),
        (check(json!({"bad": r#"all{pod=~"${pods}"}"#})), "compare.total: is the same as"),
        (check(json!({"bad": r#"e{pod="${pods}"}"#})), "compare.bad: must match ${pods} with =~"),
        (check(json!({"tolerance": 1})), "compare.tolerance: must be from 1.1 to 100"),
        (check(json!({"confidence": 0.95})), "compare.confidence: 0.95 is not a percentage under 100"),
        (check(json!({"confidence": "0.95%"})), "compare.confidence: must be at least 80%"),
        (check(json!({"timeout": "30s"})), "compare.timeout: is 30s, and must leave time for 5 readings"),
        (check(json!({"fromBatch": 2})), "compare.fromBatch: applies only in `during`"),
        (check(json!({"auth": {}})), "compare.auth: needs one of"),
        (
            check(json!({"auth": {"bearerFrom": from, "basic": {"username": "a", "passwordFrom": from}}})),
            "takes only one of",
        ),
        (of_metric(json!({})), "metric: needs exactly one of: query, json, datadog"),
        (of_metric(json!({"query": "${pods}"})), r#"metric.query: the variable "pods" is not one of"#),
        (
            of_metric(json!({"query": "up", "address": "http://a/${start}"})),
            r#"metric.address: the variable "start" is not"#,
        ),
        (of_metric(json!({"json": {"path": "rate"}})), "metric.json.path: is not a JSONPath"),
        (of_metric(json!({"json": {"path": "$", "body": "{\"at\": ${start}}"}})), "metric.json.body: is not JSON"),
        (
            of_metric(json!({"json": {"path": "$", "body": "{}", "method": "GET"}})),
            "metric.json.body: needs the method POST",
        ),
        (of_metric(datadog(json!({"a": "x{*}", "b": "y{*}"}))), "metric.datadog.formula: is required"),
        (of_metric(datadog(json!({"a": "x{pod:${newPods}}"}))), "metric.datadog.queries.a: Datadog has no regular"),
    ] {
        let found = Plan::from_json(&json!({"workload": {"name": "web"}, "after": [gate]})).unwrap_err();
        assert!(Violation::join(&found).contains(expected), "{expected}: {}", Violation::join(&found));
    }
    let found = Plan::from_json(&json!({"workload": {"name": "web"}, "before": [check(json!({}))]})).unwrap_err();
    assert!(Violation::join(&found).contains("spec.before[0].compare: has no new pods to judge here"));
}
