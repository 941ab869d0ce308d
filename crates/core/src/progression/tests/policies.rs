//! Rollouts under policies: required gates, windows, freezes, the queue, and what `enforce` keeps.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{
    bench::{Bench, Edit},
    gates::plan,
};
use crate::{
    checks::Task,
    gates::Check,
    plan::Plan,
    policy::{Coverage, Freeze, Place, Policy},
    progression::{Action, Undo, draft, retry, undo},
    rollout::{Act, Command, Keep, Outcome},
    waiting::Waiting,
};

/// The bench's time begins at midnight, so this opens an hour later, for an hour.
fn second_hour() -> Value {
    json!({"timeZone": "UTC", "allow": [{"from": "01:00", "to": "02:00"}]})
}

fn three_batches() -> Value {
    json!({"batches": [{"to": 2}, {"to": 5}]})
}

impl Bench {
    pub(super) fn under(mut self, policy: &Value) -> Self {
        self.rules.coverage = Coverage { policies: vec![Arc::new(Policy::read("org", policy))], fault: None };
        self.plan = self.rules.coverage.resolve(&self.plan).unwrap();
        self
    }

    pub(super) fn freeze(&mut self) -> &mut Self {
        let act = Act { user: "oncall".to_owned(), time: self.after(1).now, reason: Some("incident 7".to_owned()) };
        self.rules.freeze = Some(Freeze { namespace: "shop".to_owned(), act });
        self
    }

    fn with_new(&mut self, new: u32) -> &mut Self {
        self.pods(&[("v1", 10 - new, 10 - new), ("v2", new, new)])
    }
}

#[test]
fn a_required_gate_runs_in_an_install_and_is_skipped_by_the_right_promotion() {
    // The kind, whether a promotion can skip it at all, and whether a first install runs it.
    let table = [
        ("approval", true, true),
        ("wait", true, true),
        ("pod", false, true),
        ("webhook", true, true),
        ("metric", true, false),
        ("follows", true, true),
    ];
    // A comparison cannot come before the pods.
    assert_eq!([&table.map(|row| row.0)[..], &["compare"]].concat(), Check::KINDS);
    for ((kind, can_skip, runs_in_install), enforce) in table.into_iter().flat_map(|row| [(row, false), (row, true)]) {
        let policy = json!({"require": plan(kind, &json!({})), "enforce": enforce});
        let is_at_gate = |bench: &mut Bench| {
            bench.settle().waiting.unwrap().gate().is_some_and(|wait| wait.gate == "policy-org-before-1")
        };
        let mut bench = Bench::new(json!({})).under(&policy);
        assert!(is_at_gate(bench.ship("v2")), "{kind}");
        assert_eq!(is_at_gate(bench.steer(&Command::Promote)), enforce || !can_skip, "{kind}");
        assert_eq!(is_at_gate(bench.steer(&Command::Override)), !can_skip, "{kind}");
        assert_eq!(
            is_at_gate(Bench::unadopted(json!({})).under(&policy).ship("v1").pods(&[])),
            runs_in_install,
            "{kind}"
        );
    }
}

#[test]
fn only_what_a_policy_gave_reads_its_secrets() {
    let hook = plan("webhook", &json!({}));
    for (own, policy, is_for_policy) in [
        (hook.clone(), json!({"defaults": hook}), false),
        (json!({}), json!({"defaults": hook}), true),
        (json!({}), json!({"require": hook}), true),
        (hook.clone(), json!({"require": {"after": hook["before"]}}), false),
    ] {
        let calls = Bench::new(own).under(&policy).ship("v2").settle().calls;
        assert!(
            matches!(&calls[0].task, Task::Post { request, .. } if request.is_for_policy == is_for_policy),
            "{policy}"
        );
    }
}

#[test]
fn nothing_starts_before_a_window_and_a_batch_that_has_begun_may_end() {
    let mut bench =
        Bench::new(json!({"before": [{"wait": "1m"}], "batches": [{"to": 2}, {"to": 5}], "windows": second_hour()}));
    let waiting = bench.ship("v2").settle().waiting.unwrap();
    assert_eq!(waiting.to_string(), "the plan allows no release now; the next window opens Thu 1970-01-01 01:00 UTC");
    assert_eq!((bench.newest().gates.len(), bench.asks()), (0, "web: 10 old, 0 new".to_owned()));
    assert_eq!(bench.after(7100).reason(), "AwaitingTime");
    assert_eq!(bench.after(99).asks(), "web: 8 old, 2 new");
    assert_eq!(bench.after(5).reason(), "BatchInProgress");
    assert_eq!((bench.with_new(2).reason(), bench.asks()), ("OutsideWindow", "web: 8 old, 2 new".to_owned()));
    // No deadline counts the night.
    assert_eq!(bench.after(23 * 3600).asks(), "web: 5 old, 5 new");
}

#[test]
fn windows_that_are_added_in_mid_batch_take_no_pod_back() {
    let mut bench = Bench::new(three_batches());
    bench.ship("v2").settle();
    let mut bench = bench.under(&json!({"windows": second_hour()}));
    assert_eq!(bench.with_new(1).asks(), "web: 8 old, 2 new");
    assert_eq!(bench.with_new(2).reason(), "OutsideWindow");
}

#[test]
fn a_policy_that_cannot_be_read_costs_no_history_and_no_copies() {
    let policy = json!({"defaults": {"config": {"configMaps": "Versioned"}}});
    let mut bench = Bench::new(json!({"historyLimit": 0}));
    let (own, last) = (bench.plan.clone(), Bench::new(json!({})).under(&policy).plan);
    assert_eq!(bench.rules.coverage.stand_in(&own, &last), None);
    let mut kept = Bench::new(json!({}));
    kept.release("v2").release("v3").plan = own.clone();
    assert!(kept.with(|situation| matches!(draft(situation).then, Some(Action::Prune(_)))));
    kept.rules.coverage.fault = Some(Waiting::InvalidPolicy(String::new()));
    assert!(kept.with(|situation| draft(situation).then.is_none()));
    bench.rules = kept.rules;
    assert_eq!(bench.rules.coverage.stand_in(&own, &last).unwrap().spec().config, last.spec().config);
}

#[test]
fn a_migration_waits_for_a_window_and_a_recreate_that_has_begun_is_not_left_down() {
    let gates = json!([{"approval": {}}, {"pod": {}}]);
    let mut bench = Bench::new(json!({"before": gates, "windows": second_hour()}));
    bench.after(3600).ship("v2").settle();
    assert_eq!(bench.after(3600).steer(&Command::Approve("before-1".to_owned())).reason(), "OutsideWindow");

    let mut bench = Bench::new(json!({"strategy": {"recreate": {}}, "batches": [{"to": 2}], "windows": second_hour()}));
    bench.seen.revisions[0].pods.alive = 10;
    assert_eq!(bench.after(7199).ship("v2").reason(), "StoppingOldPods");
    assert_eq!(bench.freeze().reason(), "StoppingOldPods");
    assert_eq!(bench.pods(&[("v2", 2, 2)]).asks(), "web: 0 old, 10 new");
}

#[test]
fn whatever_holds_a_rollout_leaves_an_abort_and_an_undo_alone() {
    let holds: [(&str, Edit); 3] = [
        ("OutsideWindow", |bench| _ = bench.after(3600)),
        ("Frozen", |bench| _ = bench.freeze()),
        ("InvalidPolicy", |bench| bench.rules.coverage.fault = Some(Waiting::InvalidPolicy(String::new()))),
    ];
    for (reason, hold) in holds {
        let mut bench =
            Bench::new(three_batches()).under(&json!({"windows": second_hour(), "maxConcurrent": 1, "enforce": true}));
        bench.after(3600).release("v3").ship("v2").settle();
        hold(&mut bench);
        bench.rules.place = Some(Place { policy: "org".to_owned(), number: 1, cap: 1 });
        assert_eq!(bench.pods(&[("v3", 8, 8), ("v2", 2, 2)]).reason(), reason);
        assert_eq!(bench.steer(&Command::Abort).asks(), "web: 10 old, 0 new", "{reason}");
        let Ok(Undo::Start(start)) = bench.pods(&[("v3", 10, 10)]).with(|situation| undo(situation, Some(1))) else {
            panic!()
        };
        assert_eq!(bench.create(*start).asks(), "web: restore", "{reason}");
    }
}

#[test]
fn only_an_override_that_is_given_during_a_freeze_gets_past_it() {
    let mut bench = Bench::new(three_batches());
    bench.ship("v2").settle();
    let waiting = bench.steer(&Command::Override).freeze().settle().waiting.unwrap();
    assert_eq!(waiting.to_string(), "namespace shop is frozen by oncall: incident 7");
    assert_eq!(bench.steer(&Command::Promote).reason(), "Frozen");
    assert_eq!(bench.steer(&Command::Override).reason(), "BatchInProgress");
}

#[test]
fn a_rollout_joins_the_queue_after_its_first_gates_and_leaves_it_when_it_is_paused() {
    for enforce in [false, true] {
        let mut bench = Bench::new(plan("wait", &json!({}))).under(&json!({"maxConcurrent": 5, "enforce": enforce}));
        bench.rules.place = Some(Place { policy: "org".to_owned(), number: 3, cap: 5 });
        assert_eq!((bench.ship("v2").reason(), bench.newest().queued_at), ("AwaitingTime", None));
        assert_eq!(
            bench.after(3600).settle().waiting.unwrap().to_string(),
            "number 3 in the queue of policy org, which allows 5 at once"
        );
        let arrival = Some(bench.now);
        assert_eq!((bench.freeze().reason(), bench.newest().queued_at), ("Frozen", arrival));
        bench.rules.freeze = None;
        assert_eq!((bench.steer(&Command::Pause).reason(), bench.newest().queued_at), ("Paused", None));
        assert_eq!(
            bench.steer(&Command::Resume).steer(&Command::Promote).reason(),
            if enforce { "Queued" } else { "BatchInProgress" }
        );
        assert_eq!((bench.steer(&Command::Override).reason(), bench.newest().queued_at), ("BatchInProgress", None));
    }
}

#[test]
fn an_enforced_policy_keeps_a_workload_that_its_plan_has_let_go() {
    let edits: [Edit; 3] = [
        |bench| bench.is_plan_deleted = true,
        |bench| bench.plan = Plan::from_json(&json!({"workload": {"name": "other"}})).unwrap(),
        |bench| {
            bench.plan =
                Plan::from_json(&json!({"workload": {"name": "web"}, "strategy": {"pair": {"source": "other"}}}))
                    .unwrap()
        },
    ];
    for (edit, enforce) in edits.into_iter().flat_map(|edit| [(edit, false), (edit, true)]) {
        let mut bench = Bench::new(json!({})).under(&json!({"enforce": enforce}));
        edit(&mut bench);
        assert_eq!(bench.asks(), if enforce { "" } else { "web: hand back and leave" });
        if enforce {
            assert_eq!((bench.ship("v2").reason(), bench.rollouts.len()), ("WorkloadRetained", 1));
            let refusal = bench.with(|situation| retry(situation, None).err().unwrap().to_string());
            assert!(bench.is_plan_deleted || refusal.contains("policy org"), "{refusal}");
        }
    }
    let endings: [Edit; 2] = [
        |bench| bench.seen.deleting = true,
        |bench| Arc::make_mut(&mut bench.rollouts[0]).progress.commands.keep = Some(Keep::Stable),
    ];
    for ending in endings {
        let mut bench = Bench::new(json!({})).under(&json!({"enforce": true}));
        bench.is_plan_deleted = true;
        ending(&mut bench);
        assert_ne!(bench.reason(), "WorkloadRetained");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(18), ..ProptestConfig::default() })]

    /// Time moves only to when pods are ready, or to when a decision asks to be woken.
    #[test]
    fn batches_begin_in_windows_and_as_soon_as_one_opens(
        moment in prop::sample::select(&["2027-03-28T01:00:00Z", "2027-10-31T01:00:00Z", "2026-12-31T23:00:00Z"][..]),
        offset in -300..120i64,
        from in prop::sample::select(&[22, 23, 0, 1, 2, 3][..]),
        hours in 1..4i8,
        minutes in prop::array::uniform3(1..120i64),
        aborts in any::<bool>(),
    ) {
        let to = (from + hours) % 24;
        let allow = json!([{"from": format!("{from:02}:00"), "to": format!("{to:02}:00")}]);
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let is_open = |time: Timestamp| (zone.to_datetime(time).hour() - from).rem_euclid(24) < hours;
        let mut bench = Bench::new(json!({"batches": [{"to": 2}, {"to": 5}], "progressDeadline": "3h"}))
            .under(&json!({"windows": {"timeZone": "Europe/Berlin", "allow": allow}}));
        bench.now = moment.parse::<Timestamp>().unwrap() + SignedDuration::from_mins(offset);
        bench.ship("v2");
        for ((reached, goal), minutes) in [(0, 2), (2, 5), (5, 10)].into_iter().zip(minutes) {
            let opening = bench.now.series(jiff::Span::new().minutes(1)).find(|time| is_open(*time)).unwrap();
            while bench.now < opening {
                let draft = bench.settle();
                prop_assert_eq!(draft.waiting.unwrap().until(), Some(opening));
                prop_assert_eq!(bench.asks(), format!("web: {} old, {reached} new", 10 - reached));
                if aborts && reached > 0 {
                    prop_assert_eq!(bench.steer(&Command::Abort).asks(), "web: 10 old, 0 new");
                    prop_assert_eq!(bench.newest().outcome(), Some(Outcome::Aborted));
                    return Ok(());
                }
                bench.now = draft.wake.unwrap();
            }
            prop_assert_eq!(bench.now, opening);
            for pause in [0, minutes] {
                bench.now += SignedDuration::from_mins(pause);
                prop_assert_eq!(bench.asks(), format!("web: {} old, {goal} new", 10 - goal));
            }
            bench.with_new(goal);
        }
        prop_assert_eq!(bench.asks(), "web: hand back");
    }
}
