use std::time::Duration;

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::{BatchGoal, Plan};
use crate::fields::{Amount, Period, Text, Violation, decode};

fn read(spec: &str) -> Result<Plan, String> {
    let spec: Value = serde_saphyr::from_str(&format!("{{workload: {{name: web}}, {spec}}}")).unwrap();
    Plan::from_json(&spec).map_err(|violations| Violation::join(&violations))
}

fn goals(spec: &str, size: u32) -> Vec<BatchGoal> {
    read(spec).unwrap().for_rollout(size, |_| false).unwrap().members.lead().goals(size, true)
}

fn totals(goals: &[BatchGoal]) -> Vec<u32> {
    goals.iter().map(|goal| goal.new).collect()
}

#[test]
fn batches_come_to_running_totals() {
    let cases: &[(&str, u32, &[u32])] = &[
        ("", 10, &[10]),
        ("{to: 1}, {to: 25%}, {to: 90%}", 10, &[1, 3, 9, 10]),
        ("{to: 1}, {to: 25%}, {to: 90%}", 3, &[1, 1, 2, 3]),
        ("{to: 1}, {to: 25%}, {to: 90%}", 0, &[0, 0, 0, 0]),
        ("{to: 5}, {to: 10%}", 10, &[5, 5, 10]),
        ("{to: 50%}, {to: 100%}", 10, &[5, 10]),
        ("{add: 0}, {add: 2}, {add: 1}", 10, &[0, 2, 10]),
        ("{add: 25%}, {add: 25%}, {add: 25%}, {add: 25%}", 10, &[3, 6, 9, 10]),
        ("{add: 8}, {add: 8}, {add: 8}", 10, &[8, 9, 10]),
    ];
    for (batches, size, wanted) in cases {
        assert_eq!(totals(&goals(&format!("batches: [{batches}]"), *size)), *wanted, "{batches} at {size}");
    }
}

#[test]
fn a_last_count_ends_the_list_unless_that_would_defeat_its_gate() {
    let cases: &[(&str, &[u32])] = &[
        ("{to: 1}, {to: 4}", &[1, 4]),
        ("{to: 1}, {to: 9}", &[1, 4]),
        ("{to: 1}, {to: 3}", &[1, 3, 4]),
        ("{to: 1}, {to: 4, after: [{approval: {}}]}", &[1, 4]),
        ("{to: 1}, {to: 9, after: [{approval: {}}]}", &[1, 3, 4]),
        ("{to: 4, after: [{approval: {}}]}", &[3, 4]),
    ];
    for (batches, wanted) in cases {
        assert_eq!(totals(&goals(&format!("batches: [{batches}]"), 4)), *wanted, "{batches}");
    }
}

#[test]
fn the_limit_on_batches_counts_the_one_that_is_appended() {
    let list = |last: &str| format!("batches: [{}{{to: {last}}}]", "{to: 1}, ".repeat(49));
    assert!(read(&list("2")).unwrap_err().contains("must be 100%"));
    let copy = read(&list("100%")).unwrap().for_rollout(10, |_| false).unwrap();
    assert_eq!(Plan::new(copy.spec().clone()), Ok(copy));
}

#[test]
fn goals_follow_the_size_after_the_start() {
    let copy = read("batches: [{to: 25%}, {to: 4}]").unwrap().for_rollout(4, |_| false).unwrap();
    assert_eq!(totals(&copy.members.lead().goals(20, true)), [5, 20]);
}

#[test]
fn a_lone_pod_gets_a_canary_only_where_one_can_run_beside_it() {
    for (strategy, has_surge, new) in [
        ("{rolling: {}}", true, 1),
        ("{rolling: {}}", false, 0),
        ("{pair: {source: old}}", false, 1),
        ("{pair: {source: old, order: DecreaseFirst}}", true, 0),
    ] {
        let copy =
            read(&format!("strategy: {strategy}, batches: [{{to: 50%}}]")).unwrap().for_rollout(1, |_| false).unwrap();
        assert_eq!(copy.members.lead().goals(1, has_surge)[0], BatchGoal { new, old: 1, tolerated: 0 }, "{strategy}");
    }
}

#[test]
fn tolerate_is_of_the_new_pods_so_far() {
    let goals = goals("batches: [{to: 2, tolerate: 5}, {to: 11, tolerate: 10%}]", 100);
    assert_eq!(goals.iter().map(|goal| goal.tolerated).collect::<Vec<_>>(), [2, 2, 0]);
}

#[test]
fn only_a_pair_of_counted_adds_must_sum_to_its_size() {
    let pair = "strategy: {pair: {source: old}},";
    let fits = |spec: &str, size| read(spec).unwrap().misfit(size).is_none();
    let counts = "batches: [{add: 1}, {add: 2}]";
    assert_eq!([2, 3, 4].map(|size| fits(&format!("{pair} {counts}"), size)), [false, true, false]);
    assert!(fits(counts, 4) && fits(pair, 4) && fits(&format!("{pair} batches: [{{add: 1}}, {{add: 5%}}]"), 4));
}

#[test]
fn gates_are_identified_by_position() {
    let gate = "{wait: 1s}";
    let plan = read(&format!(
        "after: [{gate}], before: [{gate}, {gate}], strategy: {{recreate: {{between: [{gate}]}}}}, \
         batches: [{{to: 1, after: [{gate}]}}, {{to: 2, before: [{gate}]}}]"
    ));
    let ids: Vec<String> = plan.unwrap().gates().map(|gate| gate.id.clone()).collect();
    assert_eq!(ids, ["before-1", "before-2", "between-1", "batch-1-after-1", "batch-2-before-1", "after-1"]);
}

#[test]
fn a_rollouts_copy_spells_out_the_defaults_and_drops_what_is_read_live() {
    let copy = read("paused: true, historyLimit: 1, onOverlap: Warn").unwrap().for_rollout(3, |_| true).unwrap();
    let wanted = json!({
        "workload": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        "strategy": {"recreate": {}},
        "batches": [{"to": "100%"}],
        "onFailure": "Revert",
        "progressDeadline": "10m",
        "failEarly": {"enabled": true, "after": "1m"},
    });
    assert_eq!(json!(copy.spec()), wanted);
}

#[test]
fn amounts_are_numbers_or_text() {
    for (value, wanted) in
        [(json!(3), Amount::Count(3)), (json!("3"), Amount::Count(3)), (json!("0%"), Amount::Percent(0))]
    {
        assert_eq!(decode("", &value), Ok(wanted));
    }
    for (value, cause) in [
        (json!(-1), "not a count"),
        (json!("+1"), "not a count"),
        (json!(""), "not a count"),
        (json!("2.5%"), "whole percentage"),
        (json!("25 %"), "whole percentage"),
        (json!(0.25), "not a whole number"),
        (json!("101%"), "more than 100%"),
        (json!("99999999999999999999"), "more than the limit"),
        (json!(true), "expected a number or text"),
    ] {
        assert!(decode::<Amount>("", &value).unwrap_err().cause.contains(cause), "{value}");
    }
}

#[test]
fn periods_need_a_unit_and_are_written_as_go_reads_them() {
    for (text, written) in
        [("90s", "1m30s"), ("1h30m", "1h30m"), ("1.5h", "1h30m"), ("0s", "0s"), ("1500ms", "1s500ms")]
    {
        assert_eq!(text.parse::<Period>().unwrap().to_string(), written);
    }
    for (text, cause) in
        [("90", "needs a unit"), ("-5s", "not a duration"), ("1d", "not a duration"), ("721h", "limit")]
    {
        assert!(text.parse::<Period>().unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn text_may_be_a_whole_number_but_not_a_fraction() {
    assert_eq!(decode("", &json!(7)), Ok(Text("7".to_owned())));
    assert!(decode::<Text>("", &json!(1.10)).unwrap_err().cause.contains("quote it"));
}

/// Valid lists of either kind, which mix counts and percentages.
fn batch_lists() -> impl Strategy<Value = String> {
    (any::<bool>(), prop::collection::vec((any::<bool>(), 0..=12u32, 0..=100u32), 0..8)).prop_map(|(adds, steps)| {
        let mut total = 0;
        let batch = |(is_percent, step, tolerate): (bool, u32, u32)| {
            total += step;
            let (field, number) = if adds { ("add", step) } else { ("to", total) };
            format!("{{{field}: {number}{}, tolerate: {tolerate}%}}", if is_percent { "%" } else { "" })
        };
        format!("batches: [{}]", steps.into_iter().map(batch).collect::<Vec<_>>().join(", "))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn goals_rise_to_the_size_and_keep_an_old_pod_until_the_last(
        spec in batch_lists(),
        start in 0..40u32,
        size in prop_oneof![0..4u32, 0..200u32, Just(u32::MAX)],
        has_surge: bool,
    ) {
        let goals = read(&spec).unwrap().for_rollout(start, |_| false).unwrap().members.lead().goals(size, has_surge);
        let (last, earlier) = goals.split_last().unwrap();
        prop_assert_eq!((last.new, last.old), (size, 0));
        prop_assert!(totals(&goals).is_sorted());
        prop_assert!(goals.iter().all(|goal| goal.tolerated <= goal.new));
        for goal in earlier {
            prop_assert!(goal.old >= size.min(1));
            prop_assert!(goal.new + goal.old == size || size == 1 && has_surge && goal.new == 1);
        }
    }

    #[test]
    fn a_rollouts_copy_can_be_stored_and_read_back(spec in batch_lists(), size in 0..40u32) {
        let copy = read(&spec).unwrap().for_rollout(size, |_| false).unwrap();
        prop_assert_eq!(Plan::from_json(&json!(copy.spec())), Ok(copy));
    }

    #[test]
    fn a_percentage_rounds_up(percent in 0..=100u32, total: u32) {
        let (hundredths, exact) = (u64::from(Amount::Percent(percent).of(total)) * 100, u64::from(total) * u64::from(percent));
        prop_assert!((exact..exact + 100).contains(&hundredths));
    }

    #[test]
    fn a_period_reads_back_as_written(nanos in 0..=720 * 3600 * 1_000_000_000u64) {
        let period = Period::try_from(Duration::from_nanos(nanos)).unwrap();
        prop_assert_eq!(period.to_string().parse(), Ok(period));
    }
}
