use std::time::Duration;

use jiff::Timestamp;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{
    HeaderMatch, MatchType, Pin, Routing, Service, Settling, Shift, ShiftSpec, Uptake, Weight,
    rules::{Diversion, plain, shifted},
};
use crate::{fields::Violations, plan::Plan};

fn plan(spec: &str) -> Plan {
    Plan::from_json(&serde_saphyr::from_str(&format!("{{workload: {{name: web}}, {spec}}}")).unwrap()).unwrap()
}

fn diversion(permille: u32, has_header: bool) -> Diversion {
    let header = HeaderMatch { name: "X-Canary".into(), value: "a b".into(), r#type: Some(MatchType::Exact) };
    let headers = Vec::from_iter(has_header.then_some(header));
    let shift = Shift { weight: Weight::from_permille(permille).unwrap(), headers };
    Diversion { service: "web".into(), preview: "web-preview".into(), shift }
}

fn weight_of(rule: &Value, wanted: impl Fn(&str) -> bool) -> u64 {
    let named = rule["backendRefs"].as_array().unwrap().iter().filter(|it| wanted(it["name"].as_str().unwrap()));
    named.map(|it| it["weight"].as_u64().unwrap()).sum()
}

fn rules() -> impl Strategy<Value = Vec<Value>> {
    let rule =
        prop::collection::vec((prop::sample::select(&["web", "old", "db"][..]), 0..=1000), 1..4).prop_map(|all| {
            let backend = |(port, (name, weight))| json!({"name": name, "port": port, "weight": weight});
            json!({"timeouts": {"request": "1s"}, "backendRefs": Vec::from_iter((80..).zip(all).map(backend))})
        });
    prop::collection::vec(rule, 1..8)
}

#[test]
fn a_weight_is_a_percentage_in_tenths() {
    for (text, permille) in [("0%", 0), ("0.1%", 1), ("1%", 10), ("12.5%", 125), ("100%", 1000)] {
        let weight: Weight = text.parse().unwrap();
        assert_eq!((weight.permille(), weight.to_string().as_str()), (permille, text));
    }
    for (text, cause) in [
        ("10", "needs a percent sign"),
        ("0.05%", "finer than the limit"),
        ("100.1%", "more than 100%"),
        ("99999999999%", "more than 100%"),
        ("-1%", "is not a percentage"),
        (".5%", "is not a percentage"),
    ] {
        assert!(text.parse::<Weight>().unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn a_pattern_is_refused_only_if_no_router_could_read_it() {
    for (value, is_valid) in
        [("*beta*", false), ("(", false), ("[z-a]", false), (".*beta.*", true), ("(?!a).*", true), (r"\Q(\E", true)]
    {
        let header = HeaderMatch { name: "a".into(), value: value.into(), r#type: Some(MatchType::RegularExpression) };
        let mut found = Violations::default();
        ShiftSpec { weight: None, headers: vec![header] }.validate("traffic", &mut found);
        assert_eq!(found.into_result().is_ok(), is_valid, "{value}");
    }
}

#[test]
fn batches_with_traffic_keep_every_stable_pod() {
    let routed = "traffic: {service: web, routes: [{name: web}]}";
    let cases: [(String, &[(u32, u32)]); 3] = [
        (format!("{routed}, batches: [{{to: 1, traffic: {{weight: 1%}}}}, {{to: 50%}}]"), &[(1, 4), (2, 2), (4, 0)]),
        (format!("{routed}, batches: [{{to: 100%, traffic: {{weight: 50%}}}}]"), &[(4, 4)]),
        (format!("{routed}, strategy: {{blueGreen: {{}}}}, batches: [{{to: 1}}]"), &[(1, 4), (4, 4)]),
    ];
    for (spec, wanted) in cases {
        let plan = plan(&spec).for_rollout(4, |_| false).unwrap();
        assert_eq!(Vec::from_iter(plan.members.lead().goals(4, true).iter().map(|it| (it.new, it.old))), wanted);
    }
}

#[test]
fn what_the_api_server_is_about_to_refuse_is_passed_on() {
    let (asked, backend) = ([diversion(100, true)], |name: &str| json!({"name": name, "weight": u64::MAX}));
    let odd = [json!({"matches": [5], "backendRefs": [{"name": "web"}, "text"]})];
    let rules = shifted(&odd, &asked, "shop");
    assert_eq!((&rules[0]["backendRefs"][1], &rules[1]["matches"]), (&json!("text"), &json!([5])));
    let huge = [json!({"backendRefs": [backend("web"), backend("web-preview")]})];
    assert_eq!(plain(&huge, &asked), huge);
}

#[test]
fn a_change_settles_only_once_it_has_been_seen_for_long_enough() {
    let (steering, mut settling) =
        (plan("traffic: {service: web}").members.lead().steering("web").unwrap(), Settling::default());
    for (second, hash, seen, wanted, next) in [
        (0, "a", Uptake::Unseen, Uptake::Unseen, None),
        (50, "a", Uptake::Seen, Uptake::Seen, Some(80)),
        (79, "a", Uptake::Seen, Uptake::Seen, Some(80)),
        (80, "a", Uptake::Seen, Uptake::Settled, None),
        (90, "b", Uptake::Seen, Uptake::Seen, Some(120)),
    ] {
        let mut routing = Routing {
            namespace: "shop".into(),
            steering: steering.clone(),
            unreadable: None,
            service: Some(Service { pin: Some(Pin::To(hash.into())), uptake: seen, ..Service::default() }),
            preview: None,
            routes: Vec::new(),
            is_preview_stale: false,
            fault: None,
        };
        let due = settling.update(&mut routing, Duration::from_secs(30), Timestamp::from_second(second).unwrap());
        assert_eq!((routing.service.unwrap().uptake, due.map(Timestamp::as_second)), (wanted, next), "at {second}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_shift_moves_only_the_services_share_and_can_be_undone(rules in rules(), permille in 0..=1000_u32, has_header: bool) {
        let asked = [diversion(permille, has_header)];
        prop_assert_eq!(&Diversion::all_in(&[asked[0].annotation()].into()), &asked);
        let after = shifted(&rules, &asked, "shop");
        prop_assert_eq!(&plain(&after, &asked), &rules);
        for (before, after) in rules.iter().zip(&after) {
            let (was, is) = (weight_of(before, |_| true), weight_of(after, |_| true));
            for other in ["old", "db"] {
                prop_assert_eq!(weight_of(after, |it| it == other) * was, weight_of(before, |it| it == other) * is);
            }
            let (preview, own) = (weight_of(after, |it| it == "web-preview"), weight_of(before, |it| it == "web"));
            prop_assert_eq!(preview * 1000 * was, own * u64::from(permille) * is);
        }
        let own = rules.iter().filter(|rule| rule.to_string().contains("\"web\"")).count();
        prop_assert_eq!(after.len() - rules.len(), if has_header { own } else { 0 });
        prop_assert!(after.iter().all(|rule| rule["timeouts"]["request"] == "1s"));
    }
}
