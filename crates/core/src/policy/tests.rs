//! What policies make of a plan, and the queues under their caps.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{Applicant, Coverage, Policy, Queues, Stand, kept_plan_name};
use crate::{
    fields::{Violation, check_plan_name},
    labels::Labels,
    plan::Plan,
    workload::WorkloadRef,
};

fn labels(name: &str, value: &str) -> Labels {
    [(name.to_owned(), value.to_owned())].into()
}

/// For a plan of team shop in a production namespace. `policies` has each one's spec under its name.
fn cover(policies: &Value, named: Option<&str>) -> Coverage {
    let by_name: BTreeMap<_, _> = policies.as_object().unwrap().iter().collect();
    let all = Vec::from_iter(by_name.into_iter().map(|(name, spec)| Arc::new(Policy::read(name, spec))));
    let (namespace_labels, labels) = (labels("env", "production"), labels("team", "shop"));
    Coverage::of(
        all.iter(),
        Applicant { namespace: "shop", namespace_labels: Some(&namespace_labels), labels: &labels, named },
    )
}

fn resolve(policies: &Value, mut spec: Value) -> Result<Plan, String> {
    spec["workload"] = json!({"name": "web"});
    let mut coverage = cover(policies, None);
    coverage.resolve(&Plan::from_json(&spec).unwrap()).ok_or_else(|| coverage.fault.unwrap().to_string())
}

#[test]
fn a_policy_covers_by_its_selectors_or_by_name_and_one_that_cannot_be_read_stops_what_it_might_cover() {
    let (production, staging) =
        (json!({"matchLabels": {"env": "production"}}), json!({"matchLabels": {"env": "staging"}}));
    let other_team = json!({"matchExpressions": [{"key": "team", "operator": "NotIn", "values": ["shop"]}]});
    for (spec, named, is_covered, fault) in [
        (json!({}), None, true, ""),
        (json!({"namespaceSelector": production}), None, true, ""),
        (json!({"namespaceSelector": staging}), None, false, ""),
        (json!({"planSelector": other_team}), None, false, ""),
        (json!({"planSelector": other_team}), Some("org"), true, ""),
        (
            json!({"namespaceSelector": staging}),
            Some("org"),
            false,
            "there is no policy \"org\" that covers namespace shop",
        ),
        (json!({}), Some("ogr"), true, "there is no policy \"ogr\""),
        (json!({"namespaceSelector": staging, "later": 1}), None, false, ""),
        (json!({"namespaceSelector": production, "later": 1}), None, true, "policy org cannot be read: spec.later"),
        (json!({"namespaceSelector": {"later": 1}}), None, true, "spec.namespaceSelector.later"),
        (json!({"planSelector": other_team, "enforce": true}), None, true, "spec.planSelector: cannot be enforced"),
    ] {
        let coverage = cover(&json!({"org": spec}), named);
        let found = coverage.fault.map(|fault| fault.to_string()).unwrap_or_default();
        assert!(
            coverage.policies.is_empty() != is_covered && found.contains(fault) && found.is_empty() == fault.is_empty(),
            "{spec}: {found}"
        );
    }
    let many = Value::from_iter((0..11).map(|number| (format!("p{number}"), json!({}))));
    assert_eq!(cover(&many, None).fault.unwrap().to_string(), "11 policies cover the plan, and the limit is 10");
}

#[test]
fn every_requirement_holds_and_priority_settles_defaults() {
    let wait = json!([{"wait": "1m"}]);
    let policies = json!({
        "a": {"defaults": {"batches": [{"to": 1}], "progressDeadline": "1h", "after": wait}, "require": {"before": wait}},
        "b": {"priority": 1, "defaults": {"batches": [{"to": 2, "after": wait}], "before": wait}, "require": {"before": wait, "after": wait}},
        "c": {"defaults": {"progressDeadline": "2h"}},
    });
    let plan = resolve(&policies, json!({"before": [{"approval": {}}]})).unwrap().for_rollout(10, |_| false).unwrap();
    let given = plan.policies.iter().map(|policy| (policy.name.as_str(), json!(policy.defaults)));
    assert_eq!(
        Vec::from_iter(given),
        [("b", json!(["batches"])), ("a", json!(["after", "progressDeadline"])), ("c", json!([]))]
    );
    let gates = plan.gates().map(|gate| (gate.id.as_str(), gate.origin.as_ref().map_or("", |origin| &origin.policy)));
    assert_eq!(
        Vec::from_iter(gates),
        [
            ("policy-b-before-1", "b"),
            ("policy-a-before-1", "a"),
            ("before-1", ""),
            ("batch-1-after-1", "b"),
            ("after-1", "a"),
            ("policy-b-after-1", "b")
        ]
    );
    assert_eq!(plan.progress_deadline.to_string(), "1h");
}

#[test]
fn default_batches_suit_each_sort_of_plan() {
    let policies = json!({"org": {"defaults": {"batches": [{"to": 1, "traffic": {"weight": "5%"}}], "config": {"configMaps": "Restart"}}}});
    let routed = json!({"service": "web", "routes": [{"name": "web"}]});
    for (spec, batches) in [
        (json!({}), json!([{"to": 1}])),
        (json!({"traffic": routed}), json!([{"to": 1, "traffic": {"weight": "5%"}}])),
        (json!({"traffic": {"service": "web"}}), json!([{"to": 1}])),
        (json!({"traffic": routed, "strategy": {"blueGreen": {}}}), json!([{"to": 1}])),
        (json!({"strategy": {"pair": {"source": "old"}}}), json!([{"to": 1}])),
        (json!({"deployer": {}}), json!([])),
        (json!({"batches": [{"to": 3}]}), json!([{"to": 3}])),
    ] {
        assert_eq!(json!(resolve(&policies, spec.clone()).unwrap().spec().batches), batches, "{spec}");
    }
    let previewed = json!({"org": {"require": {"after": [{"webhook": {"url": "http://${previewService}/"}}]}}});
    let misfit = resolve(&previewed, json!({})).unwrap_err();
    assert!(
        misfit.starts_with("the plan does not fit policy org: policy org: spec.require.after[0].webhook.url"),
        "{misfit}"
    );
}

#[test]
fn a_policys_secret_cannot_go_to_a_host_that_an_author_chooses() {
    let token = json!({"name": "Authorization", "valueFrom": {"secretKeyRef": {"name": "ci", "key": "token"}}});
    for (url, headers, is_refused) in [
        ("https://ci.example/${workload}?n=${namespace}", json!([token]), false),
        ("https://${workload}.example/", json!([]), false),
        ("https://${workload}.example/", json!([token]), true),
        ("https://ci.example${workload}", json!([token]), true),
        ("https://ci.example/", json!([token, {"name": "Host", "value": "${workload}"}]), true),
    ] {
        for part in ["defaults", "require"] {
            let policy =
                Policy::read("org", &json!({part: {"before": [{"webhook": {"url": url, "headers": headers}}]}}));
            let found = policy.terms.err().map(|found| Violation::join(&found)).unwrap_or_default();
            assert_eq!(
                found.starts_with(&format!("spec.{part}.before[0].webhook.url: sends a Secret")),
                is_refused,
                "{url}: {found}"
            );
        }
    }
}

#[test]
fn any_workload_gets_a_name_that_a_plan_can_have() {
    let name = |workload: &str, is_taken: bool| kept_plan_name(&WorkloadRef::deployment(workload), |_| is_taken);
    let long = "a".repeat(252);
    let names = [
        name("web", false),
        name("web", true),
        name("web.v1", false),
        name(&(long.clone() + "a"), false),
        name(&(long + "b"), false),
    ];
    assert_eq!(names[0], "web");
    for (index, name) in names.iter().enumerate() {
        assert!(check_plan_name("", name).is_ok() && !names[..index].contains(name), "{name}");
    }
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Arrives,
    Asks,
    /// What it was told has been stored.
    SetsOut,
    Ends,
    WindowTurns,
    LeaderChanges,
}

fn events() -> impl Strategy<Value = Vec<(Event, usize)>> {
    use Event::*;
    let event = prop::sample::select(
        &[Arrives, Arrives, Asks, Asks, Asks, SetsOut, SetsOut, Ends, WindowTurns, LeaderChanges][..],
    );
    prop::collection::vec((event, 0..8usize), 0..200)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(18), ..ProptestConfig::default() })]

    /// Every plan is under a cap of 3, and the even ones under a cap of 2 as well.
    #[test]
    fn no_cap_is_passed_nobody_who_is_ready_is_overtaken_and_nobody_waits_for_nothing(events in events()) {
        let (all, even) = (json!({"maxConcurrent": 3}), json!({"maxConcurrent": 2}));
        let coverages = [cover(&json!({"all": all, "even": even}), None), cover(&json!({"all": all}), None)];
        let (mut stands, mut told, mut is_closed) = ([None; 8], [false; 8], [false; 8]);
        let mut queues = Queues::default();
        for (second, (event, plan)) in (0..).zip(events) {
            let count = |only_even: bool, test: &dyn Fn(usize) -> bool| (0..8).filter(|it| (!only_even || it % 2 == 0) && test(*it)).count();
            match (event, stands[plan]) {
                (Event::Arrives, None) => stands[plan] = Some(Stand::Queued(Timestamp::from_second(second).unwrap())),
                (Event::Asks, Some(Stand::Queued(since))) if !told[plan] => {
                    let goes_first = |it: usize| match stands[it] {
                        Some(Stand::Queued(earlier)) => told[it] || earlier < since && !is_closed[it],
                        stand => stand.is_some(),
                    };
                    let has_turn = !is_closed[plan] && count(false, &goes_first) < 3 && (plan % 2 == 1 || count(true, &goes_first) < 2);
                    prop_assert_eq!(queues.ask(&plan, |other| !is_closed[*other]).is_none(), has_turn);
                    told[plan] = has_turn;
                }
                (Event::SetsOut, Some(_)) if told[plan] => stands[plan] = Some(Stand::Moving),
                (Event::Ends, Some(_)) => (stands[plan], told[plan]) = (None, false),
                (Event::WindowTurns, _) => is_closed[plan] ^= true,
                (Event::LeaderChanges, _) => (queues, told) = (Queues::default(), [false; 8]),
                _ => {}
            }
            (0..8).for_each(|plan| drop(queues.set(&plan, stands[plan], &coverages[plan % 2])));
            let is_going = |it: usize| told[it] || stands[it] == Some(Stand::Moving);
            prop_assert!(count(false, &is_going) <= 3 && count(true, &is_going) <= 2);
        }
    }
}
