//! Approvals that take several people, certain people, or no more than some time.

use std::sync::Arc;

use serde_json::{Value, json};

use super::bench::Bench;
use crate::{
    rollout::{Act, Command, Outcome},
    workload::Origin,
};

/// At the gate, with v2 released by `releaser`.
fn at_gate(approval: &Value, releaser: Option<&str>) -> Bench {
    let mut bench = Bench::new(json!({"before": [{"approval": approval}]}));
    ship_as(&mut bench, "v2", releaser);
    bench
}

fn ship_as(bench: &mut Bench, tag: &str, user: Option<&str>) {
    bench.seen.origin = Some(Origin { user: user.map(String::from), ..Origin::default() }.into());
    bench.ship(tag).settle();
}

/// Users whose names begin with an r are in the group `release`.
fn approve_as(bench: &mut Bench, user: &str) -> Result<(), String> {
    let groups = Vec::from_iter(user.starts_with('r').then(|| "release".to_owned()));
    let checked = bench.with(|situation| {
        let newest = situation.history.newest().unwrap();
        newest.check_approver("before-1", user, &groups, &situation.releasers(newest))
    });
    let act = Act { user: user.to_owned(), time: bench.now, reason: Some(format!("{user} looked")) };
    let newest = Arc::make_mut(bench.rollouts.last_mut().unwrap());
    let approved = checked.and_then(|()| newest.steer(&Command::Approve("before-1".to_owned()), act, false));
    approved.map(|progress| newest.progress = progress).map_err(|refusal| refusal.to_string())
}

#[test]
fn it_passes_once_enough_different_people_who_may_have_approved() {
    for (approval, releaser, users, refused, passes) in [
        (json!({}), Some("dev"), "dev", "", true),
        (json!({"count": 2}), None, "a a", "", false),
        (json!({"count": 2}), None, "a b", "", true),
        (json!({"groups": ["ops", "release"]}), None, "a", "a", false),
        (json!({"count": 2, "groups": ["release"]}), None, "r1 a r2", "a", true),
        (json!({"excludeReleaser": true}), Some("dev"), "dev", "dev", false),
        (json!({"excludeReleaser": true}), Some("dev"), "dev a", "dev", true),
        (json!({"excludeReleaser": true}), None, "a", "", false),
        (json!({"excludeReleaser": true}), None, "a b", "", true),
    ] {
        let mut bench = at_gate(&approval, releaser);
        let turned_away = Vec::from_iter(users.split(' ').filter(|user| approve_as(&mut bench, user).is_err()));
        assert_eq!(
            (&*turned_away.join(" "), bench.reason() != "AwaitingApproval"),
            (refused, passes),
            "{approval}: {users}"
        );
    }
}

#[test]
fn each_approval_is_kept_with_its_comment() {
    let mut bench = at_gate(&json!({"count": 2, "groups": ["release"]}), None);
    approve_as(&mut bench, "r1").unwrap();
    assert_eq!(
        bench.settle().waiting.unwrap().to_string(),
        "gate before-1 needs 2 approvals from group release; approved by r1"
    );
    approve_as(&mut bench, "r2").unwrap();
    let credits = Vec::from_iter(bench.newest().gates[0].approvals.iter().map(Act::credit));
    assert_eq!(credits, ["by r1: r1 looked", "by r2: r2 looked"]);
}

#[test]
fn a_change_by_someone_else_on_top_does_not_clear_the_releaser_but_a_success_does() {
    let mut bench = at_gate(&json!({"excludeReleaser": true}), Some("dev"));
    ship_as(&mut bench, "v2 tuned", Some("bot"));
    assert_eq!(
        approve_as(&mut bench, "dev").unwrap_err(),
        "dev had a hand in this release, and so may not approve gate before-1"
    );
    approve_as(&mut bench, "a").unwrap();
    bench.release("v2 tuned");
    ship_as(&mut bench, "v3", Some("bot"));
    approve_as(&mut bench, "dev").unwrap();
}

#[test]
fn it_fails_at_its_timeout() {
    let mut bench = at_gate(&json!({"count": 2, "timeout": "1h"}), None);
    approve_as(&mut bench, "a").unwrap();
    assert_eq!(bench.after(3599).reason(), "AwaitingApproval");
    bench.now = bench.settle().wake.unwrap();
    bench.settle();
    let ending = bench.newest().ending().unwrap();
    assert_eq!(
        (ending.outcome, &*ending.message),
        (Outcome::GateFailed, "gate before-1 failed: it had 1 of 2 approvals after 1h")
    );
}
