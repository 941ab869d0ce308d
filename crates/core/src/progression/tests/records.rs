//! What is kept of a release: who made it, the log of its crash, and for how long.

use serde_json::json;

use super::bench::{Bench, Edit, with_approval};
use crate::{
    checks::Reply,
    progression::{Action, check_restart},
    rollout::Command,
    workload::{Hold, Origin},
};

/// Sets the workload's annotations. Empty text leaves one out.
fn annotate<'a>(bench: &'a mut Bench, user: &str, cause: &str, commit: &str) -> &'a mut Bench {
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    bench.seen.origin = Some(
        Origin { user: given(user), change_cause: given(cause), commit: given(commit), override_reason: None }.into(),
    );
    bench
}

fn credit(bench: &Bench) -> [String; 3] {
    let (act, commit) = (bench.rollout().requested.clone(), bench.rollout().commit.clone());
    [act.clone().map(|act| act.user), act.and_then(|act| act.reason), commit].map(Option::unwrap_or_default)
}

#[test]
fn a_cause_or_a_commit_that_is_left_from_the_release_before_is_not_taken() {
    for (tag, cause, commit, wanted) in [
        ("v3", "faster search", "def", ["ci", "faster search", "def"]),
        ("v3", "new cart", "abc", ["ci", "", ""]),
        ("v3", "new cart", "def", ["ci", "", "def"]),
        // The same images are still from that commit.
        ("v2 tuned", "new cart", "abc", ["ci", "", "abc"]),
        ("v3", "", "", ["ci", "", ""]),
    ] {
        let mut bench = Bench::new(json!({}));
        assert_eq!(credit(annotate(&mut bench, "dev", "new cart", "abc").release("v2")), ["dev", "new cart", "abc"]);
        assert_eq!(credit(annotate(&mut bench, "ci", cause, commit).release(tag)), wanted, "{tag} {cause} {commit}");
    }
}

#[test]
fn a_return_to_a_version_has_that_versions_commit() {
    let mut bench = Bench::new(json!({}));
    annotate(&mut bench, "ci", "", "abc").release("v2");
    annotate(&mut bench, "ci", "", "def").release("v3");
    assert_eq!(credit(annotate(&mut bench, "dev", "", "def").release("v2")), ["dev", "", "abc"]);
}

#[test]
fn the_first_crash_is_kept_and_a_failure_does_not_wait_for_it() {
    let mut bench = Bench::new(with_approval(json!({})));
    bench.ship("v2").pods(&[("v1", 10, 10), ("v2", 2, 0)]).settle();
    assert_eq!(bench.settle().calls, []);
    bench.seen.revisions[1].pods.crashing_pod = Some("web-a".to_owned());
    assert_eq!(bench.steer(&Command::Abort).reason(), "Reverting");
    for log_tail in ["", "no such table"] {
        bench.read(&Reply::Crash { container: "app".to_owned(), log_tail: log_tail.to_owned() });
    }
    bench.seen.revisions[1].pods.crashing_pod = Some("web-b".to_owned());
    assert_eq!(bench.settle().calls, []);
    let crash = bench.newest().crash.clone().unwrap();
    assert_eq!([crash.pod, crash.log_tail], ["web-a", "no such table"]);
}

fn pruned(bench: &mut Bench) -> Vec<String> {
    match bench.settle().then {
        Some(Action::Prune(names)) => names,
        _ => Vec::new(),
    }
}

#[test]
fn failures_push_out_no_version_to_undo_to() {
    let mut bench = Bench::new(json!({"historyLimit": 2}));
    bench.release("v2");
    for tag in ["v3", "v1 tuned", "v2 tuned"] {
        bench.ship(tag).settle();
        bench.steer(&Command::Abort).settle();
    }
    assert_eq!(pruned(&mut bench), ["web-3"]);
}

#[test]
fn a_rollout_past_the_limit_is_kept_until_it_is_old() {
    const DAY: u64 = 24 * 3600;
    let mut bench = Bench::new(json!({"historyLimit": 1, "historyDays": 30}));
    bench.after(DAY).release("v2").release("v3");
    assert_eq!(bench.settle().wake.unwrap().as_second().cast_unsigned(), 30 * DAY);
    assert_eq!(pruned(bench.after(29 * DAY - 1)), [""; 0]);
    assert_eq!(pruned(bench.after(1)), ["web-1"]);
    assert_eq!(pruned(bench.after(DAY)), ["web-2", "web-1"]);
}

#[test]
fn a_restart_is_refused_unless_its_mark_can_lead_to_nothing_else() {
    let table: [(Edit, &str); 9] = [
        (|_| {}, ""),
        (|it| _ = it.canary().steer(&Command::Abort).pods(&[("v1", 10, 10)]).settle(), ""),
        (|it| _ = it.canary(), "web-2 is under way"),
        (|it| _ = it.canary().ship("v1").settle(), "still going back"),
        (|it| _ = it.canary().steer(&Command::Abort).settle(), "still going back"),
        (|it| _ = it.ship("v2"), "yet to be released"),
        (|it| it.plan.is_paused = true, "paused"),
        (|it| (it.seen.hold, it.seen.paused) = (Some(Hold::User), true), "paused"),
        (|it| it.hold_installed = false, "hold"),
    ];
    for (row, (arrange, refusal)) in table.into_iter().enumerate() {
        let mut bench = Bench::new(with_approval(json!({})));
        arrange(&mut bench);
        let said = bench.with(check_restart).err().map(|refusal| refusal.to_string()).unwrap_or_default();
        assert!(said.contains(refusal) && said.is_empty() == refusal.is_empty(), "row {row}: {said}");
    }
}

#[test]
fn an_adoption_names_no_one() {
    let mut bench = Bench::unadopted(json!({}));
    annotate(&mut bench, "dev", "new cart", "abc").settle();
    assert_eq!(credit(&bench), ["", "new cart", "abc"]);
}

#[test]
fn nothing_is_pruned_while_a_failure_is_held() {
    let mut bench = Bench::new(json!({"historyLimit": 1, "onFailure": "Hold"}));
    bench.ship("v2").settle();
    bench.ship("v3").settle();
    assert_eq!((bench.after(3600).reason(), pruned(&mut bench)), ("FailureHeld", vec![]));
    assert_eq!(pruned(bench.steer(&Command::Abort)), ["web-2"]);
}
