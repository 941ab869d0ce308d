//! What each command does to a rollout, wherever that stands.

use serde_json::json;

use super::bench::{Bench, Edit, with_approval};
use crate::{
    fields::Amount,
    rollout::{
        Command::{self, Abort, Approve, Deploy, Pause, Promote, Resume},
        Outcome, Phase, Refusal,
    },
};

fn approve() -> Command {
    Approve("batch-1-after-1".to_owned())
}

#[test]
fn commands_at_a_gate() {
    for (commands, reason, asks) in [
        (vec![], "AwaitingApproval", "web: 8 old, 2 new"),
        (vec![approve()], "BatchInProgress", "web: 0 old, 10 new"),
        (vec![approve(), approve()], "BatchInProgress", "web: 0 old, 10 new"),
        (vec![Promote], "BatchInProgress", "web: 0 old, 10 new"),
        (vec![Pause], "Paused", "web: 8 old, 2 new"),
        (vec![Pause, Promote], "Paused", "web: 8 old, 2 new"),
        (vec![Pause, approve()], "Paused", "web: 0 old, 2..=10 new"),
        (vec![Pause, Pause, Resume], "AwaitingApproval", "web: 8 old, 2 new"),
        (vec![Resume], "AwaitingApproval", "web: 8 old, 2 new"),
        (vec![Abort], "Reverting", "web: 10 old, 0 new"),
        (vec![Pause, Abort], "Reverting", "web: 10 old, 0 new"),
        (vec![Abort, Abort], "Reverting", "web: 10 old, 0 new"),
    ] {
        let mut bench = Bench::new(with_approval(json!({})));
        bench.canary();
        for command in &commands {
            bench.steer(command).settle();
        }
        assert_eq!((bench.reason(), bench.asks().as_str()), (reason, asks), "{commands:?}");
    }
}

#[test]
fn commands_that_come_at_the_wrong_time_are_refused_and_change_nothing() {
    let name = || "web-2".to_owned();
    let (shipped, at_gate): (Edit, Edit) = (|it| _ = it.ship("v2").settle(), |it| _ = it.canary());
    let aborted: Edit = |it| _ = it.canary().steer(&Abort);
    let finishing: Edit = |it| _ = it.canary().steer(&approve()).pods(&[("v2", 10, 10)]).settle();
    let table: [(Edit, Command, Refusal); 9] = [
        (|_| {}, Abort, Refusal::Finished("web-1".to_owned(), Phase::Complete)),
        (shipped, approve(), Refusal::GateNotReached("batch-1-after-1".to_owned())),
        (at_gate, Deploy(Amount::ALL), Refusal::NoDeployer(name())),
        (|it| it.canary().plan.is_paused = true, Resume, Refusal::PlanPaused),
        (aborted, approve(), Refusal::Finished(name(), Phase::Failed)),
        (aborted, Pause, Refusal::Finished(name(), Phase::Failed)),
        (aborted, Promote, Refusal::Finished(name(), Phase::Failed)),
        (finishing, Abort, Refusal::PastLastGate(name())),
        (|it| _ = it.canary().ship("v1").settle(), Abort, Refusal::Ungated("web-3".to_owned())),
    ];
    for (arrange, command, refusal) in table {
        let mut bench = Bench::new(with_approval(json!({})));
        arrange(&mut bench);
        assert_eq!(bench.try_steer(&command), Err(refusal));
    }
}

#[test]
fn a_gate_is_found_by_its_id_or_by_a_name_that_only_it_has() {
    let named = |name: &str| json!({"name": name, "approval": {}});
    let gates = json!([named("qa"), named("twice"), named("twice"), {"wait": "1m"}]);
    for (wanted, refusal) in [
        ("before-1", ""),
        ("qa", ""),
        ("twice", "several gates are named"),
        ("before-4", "is not an approval"),
        ("before-5", "its gates are: before-1 (qa), before-2 (twice), before-3 (twice), before-4"),
    ] {
        let mut bench = Bench::new(json!({"before": gates}));
        bench.ship("v2").settle();
        let said = bench.try_steer(&Approve(wanted.to_owned())).err().map(|it| it.to_string()).unwrap_or_default();
        assert!(said.contains(refusal) && said.is_empty() == refusal.is_empty(), "{wanted}: {said}");
    }
}

#[test]
fn a_deployer_can_only_ask_for_more() {
    use Amount::{Count, Percent};
    for (asked, kept) in [
        (vec![Count(2), Percent(50)], vec![Count(2), Percent(50)]),
        (vec![Count(5), Count(2), Percent(50)], vec![Count(5)]),
        (vec![Count(12), Count(3)], vec![Amount::ALL]),
        (vec![Percent(95), Percent(100)], vec![Percent(95), Amount::ALL]),
    ] {
        let mut bench = Bench::new(json!({"deployer": {"image": "tool"}}));
        bench.ship("v2").settle();
        asked.iter().for_each(|until| _ = bench.steer(&Deploy(*until)));
        assert_eq!(bench.newest().asked, kept, "{asked:?}");
    }
}

#[test]
fn an_abort_takes_back_a_failure_that_was_held() {
    let mut bench = Bench::new(json!({"onFailure": "Hold", "progressDeadline": "10s", "batches": [{"to": 2}]}));
    bench.ship("v2").pods(&[("v1", 10, 10), ("v2", 2, 0)]).settle();
    assert_eq!((bench.after(10).reason(), bench.asks().as_str()), ("FailureHeld", "web: 8 old, 0..=2 new"));
    assert_eq!((bench.steer(&Abort).reason(), bench.asks().as_str()), ("Reverting", "web: 10 old, 0 new"));
    assert_eq!(bench.newest().outcome(), Some(Outcome::ProgressDeadlineExceeded));
}
