//! How a rollout moves from stage to stage, and ends.

use serde_json::{Value, json};

use super::bench::{Bench, Edit, with_approval};
use crate::{
    progression::Action,
    rollout::{
        Command,
        Outcome::{self, *},
        Stage,
    },
};

fn crash(bench: &mut Bench, pods: u32) {
    bench.steer(&Command::Promote).pods(&[("v1", 8, 8), ("v2", 4, 2)]).seen.revisions[1].pods.failing = pods;
    bench.settle();
    bench.after(60);
}

#[test]
fn what_ends_a_rollout_that_stands_at_a_gate() {
    let table: [(Value, Edit, Option<Outcome>); 12] = [
        (json!({}), |it| _ = it.after(86_400), None),
        (json!({}), |it| it.seen.size = 0, None),
        (json!({}), |it| it.hold_installed = false, None),
        (json!({}), |it| _ = it.steer(&Command::Abort), Some(Aborted)),
        (json!({}), |it| _ = it.ship("v3"), Some(Superseded)),
        (json!({}), |it| _ = it.ship("v1"), Some(Superseded)),
        (json!({}), |it| _ = it.hand_back(), Some(HoldLifted)),
        (json!({}), |it| it.seen.workload.name = "other".to_owned(), Some(WorkloadDeleted)),
        (json!({}), |it| it.is_plan_deleted = true, Some(PlanDeleted)),
        (json!({}), |it| crash(it, 1), Some(PodsFailing)),
        (json!({"failEarly": {"after": "2m"}}), |it| crash(it, 1), None),
        (json!({"failEarly": {"enabled": false}}), |it| crash(it, 2), None),
    ];
    for (row, (spec, happen, outcome)) in table.into_iter().enumerate() {
        let mut bench = Bench::new(with_approval(spec));
        happen(bench.canary());
        bench.settle();
        assert_eq!(bench.rollouts[1].progress.outcome(), outcome, "row {row}");
    }
}

/// Each row is an event, and then the newest rollout's stage and what is asked of the workload.
fn follow(spec: Value, story: &[(Edit, Stage, &str)]) -> Bench {
    let mut bench = Bench::new(spec);
    for (row, (happen, stage, asks)) in story.iter().enumerate() {
        happen(&mut bench);
        assert_eq!((bench.asks().as_str(), bench.rollout().stage()), (*asks, *stage), "row {row}");
    }
    bench
}

#[test]
fn a_release_walks_its_batches_and_hands_the_workload_back() {
    let story: [(Edit, _, _); 7] = [
        (|it| _ = it.ship("v2"), Stage::Walking, "web: 8 old, 2 new"),
        (|it| _ = it.pods(&[("v1", 10, 10), ("v2", 2, 1)]), Stage::Walking, "web: 8 old, 2 new"),
        (|it| _ = it.pods(&[("v1", 10, 10), ("v2", 2, 2)]), Stage::Walking, "web: 5 old, 5 new"),
        (|it| it.seen.size = 20, Stage::Walking, "web: 10 old, 10 new"),
        (|it| _ = it.pods(&[("v1", 1, 1), ("v2", 20, 20)]), Stage::Walking, "web: 0 old, 20 new"),
        (|it| _ = it.pods(&[("v2", 20, 20)]), Stage::Walking, "web: hand back"),
        (|it| _ = it.hand_back(), Stage::Settled, ""),
    ];
    let bench = follow(json!({"batches": [{"to": 2}, {"to": "50%"}]}), &story);
    assert_eq!(bench.newest().outcome(), Some(Released));
}

#[test]
fn an_abort_settles_once_the_stable_pods_are_back_and_keeps_the_hold() {
    let story: [(Edit, _, _); 6] = [
        (|it| _ = it.canary().steer(&Command::Abort), Stage::Reverting, "web: 10 old, 0 new"),
        (|it| _ = it.pods(&[("v1", 10, 9)]), Stage::Reverting, "web: 10 old, 0 new"),
        (|it| _ = it.pods(&[("v1", 10, 10)]), Stage::Settled, "web: 10 old, 0 new"),
        (|it| it.seen.size = 12, Stage::Settled, "web: 12 old, 0 new"),
        (|it| _ = it.pods(&[("v1", 12, 12)]).ship("v1"), Stage::RollingBack, "web: hand back"),
        (|it| _ = it.hand_back(), Stage::Settled, ""),
    ];
    assert_eq!(follow(with_approval(json!({})), &story).newest().outcome(), Some(RolledBack));
}

#[test]
fn an_abort_waits_for_a_gates_pod_until_the_deadline() {
    let story: [(Edit, _, _); 3] = [
        (
            |it| _ = it.canary().create_pod("web-2-batch-1-after-1").steer(&Command::Abort),
            Stage::Cancelling,
            "web: 8 old, 2 new",
        ),
        (|it| _ = it.after(599), Stage::Cancelling, "web: 8 old, 2 new"),
        (|it| _ = it.after(1), Stage::Reverting, "web: 10 old, 0 new"),
    ];
    let bench = follow(json!({"batches": [{"to": 2, "after": [{"pod": {}}]}]}), &story);
    assert_eq!(bench.newest().outcome(), Some(RolloutCancelled));
}

#[test]
fn a_recreate_starts_no_new_pod_until_every_old_one_has_gone() {
    let story: [(Edit, _, _); 4] = [
        (|it| _ = it.ship("v2"), Stage::Walking, "web: 0 old, 0 new"),
        (|it| it.pods(&[("v1", 0, 0)]).seen.revisions[0].pods.alive = 1, Stage::Walking, "web: 0 old, 0 new"),
        (|it| _ = it.pods(&[]), Stage::Walking, "web: 0 old, 2 new"),
        (|it| _ = it.pods(&[("v2", 2, 2)]), Stage::Walking, "web: 0 old, 10 new"),
    ];
    follow(json!({"strategy": {"recreate": {}}, "batches": [{"to": 2}]}), &story);
}

#[test]
fn a_test_release_is_taken_down_again_and_leaves_the_plan_ready() {
    let story: [(Edit, _, _); 2] = [
        (|it| _ = it.ship("v2").pods(&[("v2", 10, 10)]), Stage::Walking, "web: 10 old, 0 new"),
        (|it| _ = it.pods(&[("v1", 10, 10)]), Stage::Settled, "web: 10 old, 0 new"),
    ];
    let mut bench = follow(json!({"test": true}), &story);
    assert_eq!((bench.reason(), bench.newest().outcome()), ("Ready", Some(Tested)));
}

#[test]
fn history_is_pruned_to_its_limit_but_for_what_is_still_needed() {
    let table: [(Edit, &[&str]); 3] = [
        (|it| _ = it.release("v2").release("v3"), &["web-2", "web-1"]),
        (|it| _ = it.release("v2").ship("v3"), &[]),
        (|it| _ = it.canary().steer(&Command::Abort).pods(&[("v1", 10, 10)]), &[]),
    ];
    for (row, (arrange, pruned)) in table.into_iter().enumerate() {
        let mut bench = Bench::new(json!({"historyLimit": 1}));
        arrange(&mut bench);
        let wanted = (!pruned.is_empty()).then(|| Action::Prune(pruned.iter().map(|it| it.to_string()).collect()));
        assert_eq!(bench.settle().then, wanted, "row {row}");
    }
}
