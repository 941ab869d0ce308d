//! A rollout with two members. No stored plan has a second one, so it is added by hand.

use std::sync::Arc;

use serde_json::{Value, json};

use super::bench::{Bench, deployment, revisions, with_approval};
use crate::{
    members::Members,
    rollout::{Command, Member, Outcome},
    workload::{Observation, WorkloadRef},
};

/// A rollout of v2 that has begun, for ten pods of `web` and twenty of `api`.
fn two_members(spec: Value) -> Bench {
    let (mut bench, api) = (Bench::new(spec), WorkloadRef::deployment("api"));
    bench.ship("v2").settle();
    bench.plan.members = Members::new(bench.seen.workload.clone(), [api.clone()]);
    for rollout in bench.rollouts.iter_mut().map(Arc::make_mut) {
        let web = rollout.members.lead().clone();
        rollout.members = Members::new(web.clone(), [Member { workload: api.clone(), uid: "api".to_owned(), ..web }]);
        rollout.plan.members = bench.plan.members.clone();
    }
    let Observation { workload, uid, size, revisions, .. } = deployment("api", "v1", 20);
    bench.others.push(Observation { workload, uid, size, revisions, ..bench.seen.clone() });
    bench
}

impl Bench {
    fn new_pods(&mut self, web: u32, api: u32) -> &mut Self {
        self.others[0].revisions = revisions(&[("v1", 20 - api, 20 - api), ("v2", api, api)]);
        self.pods(&[("v1", 10 - web, 10 - web), ("v2", web, web)])
    }
}

#[test]
fn members_move_side_by_side_and_a_batch_is_done_when_all_have_done_it() {
    let mut bench = two_members(json!({"batches": [{"to": "20%"}]}));
    for (web, api, asks) in [
        (0, 0, "web: 8 old, 2 new; api: 16 old, 4 new"),
        (0, 4, "web: 8 old, 2 new"),
        (2, 0, "api: 16 old, 4 new"),
        (2, 4, "web: 0 old, 10 new; api: 0 old, 20 new"),
        (10, 20, "web: hand back; api: hand back"),
    ] {
        assert_eq!(bench.new_pods(web, api).asks(), asks, "at {web} and {api}");
    }
    assert_eq!(bench.rollout().batch_totals(), [6, 30]);
    assert_eq!(bench.hand_back().asks(), "api: hand back");
}

#[test]
fn one_members_failure_takes_all_of_them_back() {
    let mut bench = two_members(json!({}));
    bench.new_pods(2, 2).others[0].revisions[1].pods.failing = 1;
    bench.settle();
    assert_eq!(bench.after(60).asks(), "web: 10 old, 0 new; api: 20 old, 0 new");
    assert_eq!(bench.newest().outcome(), Some(Outcome::PodsFailing));
    assert_eq!([bench.new_pods(0, 2).reason(), bench.new_pods(0, 0).reason()], ["Reverting", "Reverted"]);
}

#[test]
fn a_member_with_stale_counts_keeps_no_other_from_going_back() {
    let mut bench = two_members(with_approval(json!({})));
    assert_eq!(bench.new_pods(2, 2).reason(), "AwaitingApproval");
    bench.steer(&Command::Abort).seen.current = false;
    assert_eq!(bench.asks(), "api: 20 old, 0 new");
}

#[test]
fn a_member_that_arrives_is_progress_and_no_setback() {
    let mut bench = two_members(json!({"progressDeadline": "10s", "batches": [{"to": 2}]}));
    bench.new_pods(1, 0).settle();
    bench.after(9).new_pods(2, 0).settle();
    assert_eq!([bench.after(9).reason(), bench.after(1).reason()], ["BatchInProgress", "Reverting"]);
}
