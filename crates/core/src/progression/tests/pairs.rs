//! Moving replicas from `old` to `web`.

use std::sync::Arc;

use serde_json::{Value, json};

use super::bench::{Bench, Edit, deployment, revisions};
use crate::{
    rollout::{Command, Keep, Outcome},
    workload::Observation,
};

/// Ten replicas of `old`, and none of `web`.
fn pair(batches: &Value) -> Bench {
    let mut bench = Bench::unadopted(json!({"strategy": {"pair": {"source": "old"}}, "batches": batches}));
    (bench.seen, bench.others) = (deployment("web", "v2", 0), vec![deployment("old", "v1", 10)]);
    bench
}

impl Bench {
    fn both(&mut self) -> [&mut Observation; 2] {
        [&mut self.others[0], &mut self.seen]
    }

    fn claimed(&mut self, is_claimed: bool) -> &mut Self {
        self.both().into_iter().for_each(|seen| seen.claim = is_claimed.then(|| "plan".to_owned()));
        self
    }

    /// Both have these replicas, all of them available.
    fn at(&mut self, old: u32, new: u32) -> &mut Self {
        for (seen, (tag, size)) in self.both().into_iter().zip([("v1", old), ("v2", new)]) {
            (seen.size, seen.revisions) = (size, revisions(&[(tag, size, size)]));
        }
        self
    }

    fn last_ask(&mut self) -> String {
        self.asks().rsplit("; ").next().unwrap().to_owned()
    }
}

#[test]
fn a_pair_that_is_not_fit_is_not_touched() {
    let table: [(Edit, &str); 8] = [
        (|it| it.others.clear(), "Deployment old does not exist"),
        (|it| it.others[0].deleting = true, "Deployment old is being deleted"),
        (|it| it.others[0].controller = Some("Operator op".to_owned()), "is controlled by Operator op"),
        (|it| it.others[0].autoscaler = Some("hpa".to_owned()), "is targeted by the autoscaler hpa"),
        (|it| it.others[0].revisions = revisions(&[("v1", 5, 5), ("v3", 5, 5)]), "is still rolling"),
        (|it| it.seen.claim = Some("another".to_owned()), "is claimed by another plan"),
        (|it| it.seen.plan = Some("another".to_owned()), "is claimed by another plan"),
        (|it| _ = it.at(10, 3), "is neither paused nor empty"),
    ];
    for (arrange, cause) in table {
        let mut bench = pair(&json!([]));
        arrange(&mut bench);
        let said = bench.settle().waiting.unwrap().to_string();
        assert!(said.contains(cause) && bench.rollouts.is_empty() && bench.asks().is_empty(), "{cause}: {said}");
    }
}

#[test]
fn a_pair_is_claimed_moved_batch_by_batch_and_let_go() {
    let mut bench = pair(&json!([{"to": 2}, {"to": 5}]));
    assert_eq!(bench.asks(), "old: claim; web: claim");
    bench.claimed(true);
    for (old, new, next) in [
        (10, 0, "web: 8 old, 2 new"),
        (10, 2, "web: 8 old, 2 new"),
        (8, 2, "web: 5 old, 5 new"),
        (5, 5, "web: 0 old, 10 new"),
        (0, 10, "web: unclaim"),
    ] {
        assert_eq!(bench.at(old, new).last_ask(), next, "at {old} and {new}");
    }
    assert_eq!((bench.claimed(false).reason(), bench.newest().outcome()), ("Ready", Some(Outcome::Released)));
}

#[test]
fn an_aborted_pair_goes_back_through_the_same_stops() {
    let mut bench = pair(&json!([{"to": 2}, {"to": 5}]));
    bench.settle();
    bench.claimed(true).at(8, 2).settle();
    bench.at(5, 5).settle();
    bench.steer(&Command::Abort);
    for (old, new, next) in [
        (5, 7, "web: 5 old, 5 new"),
        (5, 5, "web: 8 old, 2 new"),
        (8, 2, "web: 10 old, 0 new"),
        (10, 0, "web: unclaim"),
    ] {
        assert_eq!((bench.at(old, new).last_ask().as_str(), bench.reason()), (next, "Reverting"), "at {old} and {new}");
    }
    assert_eq!((bench.claimed(false).reason(), bench.rollouts.len()), ("Reverted", 1));
}

#[test]
fn a_restored_pair_that_has_seen_its_plan_does_not_wait_for_it_after_a_deletion() {
    let spec = json!({"strategy": {"pair": {"source": "old"}}, "before": [{"approval": {}}]});
    let mut bench = Bench { plan: Bench::unadopted(spec).plan, ..pair(&json!([])) };
    assert_eq!(bench.reason(), "AwaitingApproval");

    let now = bench.after(600).now;
    let rollout = Arc::make_mut(&mut bench.rollouts[0]);
    (rollout.created, rollout.plan_id.uid, bench.seen.uid) = (now, "earlier".to_owned(), "restored".to_owned());
    assert_eq!(bench.reason(), "Paused");

    Arc::make_mut(&mut bench.rollouts[0]).progress.commands.keep = Some(Keep::Stable);
    bench.is_plan_deleted = true;
    bench.settle();
    assert_eq!(bench.newest().outcome(), Some(Outcome::Aborted));
}
