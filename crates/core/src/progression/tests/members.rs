//! Plans with several workloads.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::bench::{Bench, deployment, revisions, template, with_approval};
use crate::{
    progression::{Undo, retry, undo},
    rollout::{Cause, Command, Idle, Outcome},
    workload::{Hold, Observation, Restart},
};

/// Ten pods of `web` and twenty of `api`, adopted on v1. `wave` is that of `api`.
fn two_members(wave: u32, mut spec: Value) -> Bench {
    spec["workloads"] = json!([{"name": "web"}, {"name": "api", "wave": wave}]);
    let mut bench = Bench::unadopted(spec);
    bench.others.push(Observation { plan: Some("web".to_owned()), ..deployment("api", "v1", 20) });
    bench.settle();
    bench
}

/// The same, with a rollout of v2 to both.
fn releasing(wave: u32, spec: Value) -> Bench {
    let mut bench = two_members(wave, spec);
    bench.ship("v2").ship_api("v2").settle();
    bench
}

impl Bench {
    fn ship_api(&mut self, tag: &str) -> &mut Self {
        let api = &mut self.others[0];
        (api.template, api.hold, api.paused) = (template(tag).revision(), Some(Hold::Tranche), true);
        self
    }

    fn new_pods(&mut self, web: u32, api: u32) -> &mut Self {
        self.others[0].revisions = revisions(&[("v1", 20 - api, 20 - api), ("v2", api, api)]);
        self.pods(&[("v1", 10 - web, 10 - web), ("v2", web, web)])
    }

    fn hand_both_back(&mut self) -> &mut Self {
        (self.others[0].hold, self.others[0].paused) = (None, false);
        self.hand_back()
    }

    /// The newest rollout's cause, and each member's image, in brackets if it stands still.
    fn started(&mut self) -> String {
        self.settle();
        let each = self.rollout().members.iter().map(|member| match (member.idle, &member.template.images()["app"]) {
            (None, image) => image.clone(),
            (Some(Idle::Unchanged), image) => format!("({image})"),
            (Some(Idle::Unreleased), _) => "-".to_owned(),
        });
        format!("{} {:?} {}", self.rollout().number, self.rollout().cause, Vec::from_iter(each).join(" "))
    }

    fn undo(&mut self) -> &mut Self {
        let Ok(Undo::Start(start)) = self.with(|situation| undo(situation, None)) else { panic!("nothing to undo") };
        self.create(*start)
    }
}

#[test]
fn members_move_side_by_side_and_a_batch_is_done_when_all_have_done_it() {
    let mut bench = releasing(1, json!({"batches": [{"to": "20%"}]}));
    for (web, api, asks) in [
        (0, 0, "web: 8 old, 2 new; api: 16 old, 4 new"),
        (0, 4, "web: 8 old, 2 new; api: 16 old, 0..=4 new"),
        (2, 4, "web: 0 old, 10 new; api: 0 old, 20 new"),
        (10, 20, "web: hand back; api: hand back"),
    ] {
        assert_eq!(bench.new_pods(web, api).asks(), asks, "at {web} and {api}");
    }
    assert_eq!(bench.rollout().batch_totals(), [6, 30]);
    assert_eq!(bench.hand_back().asks(), "api: hand back");
}

#[test]
fn a_later_wave_has_the_gates_again_and_goes_back_first() {
    let mut bench = releasing(2, with_approval(json!({"after": [{"approval": {}}]})));
    let approve = |gate: &str| Command::Approve(gate.to_owned());
    assert_eq!(bench.asks(), "web: 8 old, 2 new; api: 20 old, 0 new");
    bench.new_pods(2, 0).settle();
    assert_eq!(bench.steer(&approve("batch-1-after-1")).asks(), "web: 0 old, 10 new; api: 20 old, 0 new");
    assert_eq!(bench.new_pods(10, 0).asks(), "api: 18 old, 2 new; web: 0 old, 10 new");
    bench.new_pods(10, 2).settle();
    bench.steer(&approve("wave-2-batch-1-after-1"));
    assert_eq!(bench.new_pods(10, 20).asks(), "web: 0 old, 10 new; api: 0 old, 20 new");
    assert_eq!(bench.rollout().batch_totals(), [2, 10, 2, 20]);

    assert_eq!(bench.steer(&Command::Abort).asks(), "api: 20 old, 0 new");
    assert_eq!(bench.new_pods(10, 0).asks(), "web: 10 old, 0 new; api: 20 old, 0 new");
}

#[test]
fn a_wave_that_cannot_go_back_keeps_no_earlier_one_up() {
    let mut bench = releasing(2, json!({"progressDeadline": "90s", "after": [{"approval": {}}]}));
    bench.new_pods(10, 20).settle();
    bench.steer(&Command::Abort).settle();
    assert_eq!(bench.after(29).asks(), "api: 20 old, 0 new");
    assert_eq!(bench.after(1).asks(), "web: 10 old, 0 new; api: 20 old, 0 new");
}

#[test]
fn a_check_of_a_later_members_pods_begins_with_its_wave() {
    let metric = json!({"metric": {"address": "http://metrics", "query": "up{pod=~'${api.newPods}'}", "min": 1}});
    let bench = releasing(2, json!({"during": [metric], "batches": [{"to": 1, "after": [metric, {"wait": "1s"}]}]}));
    let gates = Vec::from_iter(bench.rollout().gates().map(|gate| (gate.id.as_str(), gate.batches_before)));
    let expected =
        [("batch-1-after-2", 1), ("wave-2-batch-1-after-1", 3), ("wave-2-batch-1-after-2", 3), ("during-1", 3)];
    assert_eq!(gates, expected);
}

#[test]
fn an_unchanged_member_stands_still_and_its_wave_is_left_out() {
    let mut bench = two_members(2, with_approval(json!({})));
    assert_eq!(bench.ship_api("v2").started(), "2 Update (v1) v2");
    assert_eq!(bench.asks(), "api: 18 old, 2 new");
    assert_eq!(Vec::from_iter(bench.rollout().gates().map(|gate| &*gate.id)), ["wave-2-batch-1-after-1"]);
    assert_eq!(bench.ship("v2").started(), "3 Update v2 v2");
}

#[test]
fn writes_that_arrive_apart_make_one_rollout() {
    let mut bench = two_members(1, json!({}));
    bench.ship("v2").stillness.since = Timestamp::UNIX_EPOCH;
    assert_eq!([bench.after(4).reason(), &bench.asks()], ["Gathering", "web: 10 old, 0 new"]);
    bench.ship_api("v2").stillness.since = bench.now;
    assert_eq!([bench.after(4).started(), bench.after(1).started()], ["1 Adoption v1 v1", "2 Update v2 v2"]);

    let mut bench = two_members(1, json!({"release": "2"}));
    bench.ship("v2").seen.release_token = Some("2".to_owned());
    assert!(bench.after(600).settle().waiting.unwrap().to_string().contains("api's tranche.dev/release annotation"));
    (bench.others[0].release_token, bench.stillness.since) = (Some("2".to_owned()), bench.now);
    assert_eq!(bench.started(), "2 Update v2 (v1)");
}

#[test]
fn one_members_failure_takes_all_of_them_back() {
    let mut bench = releasing(1, json!({}));
    bench.new_pods(2, 2).others[0].revisions[1].pods.failing = 1;
    bench.settle();
    assert_eq!(bench.after(60).asks(), "web: 10 old, 0 new; api: 20 old, 0 new");
    assert_eq!(bench.newest().outcome(), Some(Outcome::PodsFailing));
    assert!(bench.newest().message().starts_with("1 of the new pods of api kept failing"));
    assert_eq!([bench.new_pods(0, 2).reason(), bench.new_pods(0, 0).reason()], ["Reverting", "Reverted"]);
}

#[test]
fn a_member_that_is_deleted_leaves_no_other_on_the_new_version() {
    let mut bench = releasing(1, json!({}));
    bench.new_pods(2, 2).others.clear();
    assert_eq!([bench.reason(), &bench.asks()], ["WorkloadMissing", "api: abandon; web: 10 old, 0 new"]);
    assert_eq!(bench.newest().message(), "api: the workload was deleted");
}

#[test]
fn what_starts_after_a_failure_depends_on_the_whole_set() {
    let failed = || {
        let mut bench = releasing(1, json!({}));
        bench.steer(&Command::Abort).settle();
        bench
    };
    assert_eq!(failed().ship_api("v3").started(), "3 Update v2 v3");
    assert_eq!(failed().ship_api("v1").started(), "2 Update v2 v2");
    assert_eq!(failed().ship_api("v1").ship("v1").started(), "3 Revert v1 v1");

    let mut bench = failed();
    let start = bench.ship_api("v1").with(|situation| retry(situation, situation.history.newest())).unwrap();
    assert_eq!(bench.create(start).started(), "3 Retry v2 (v1)");

    let mut bench = two_members(1, json!({"release": "2"}));
    [&mut bench.seen, &mut bench.others[0]].into_iter().for_each(|it| it.release_token = Some("2".to_owned()));
    bench.ship("v2").ship_api("v2").settle();
    bench.steer(&Command::Abort).plan.release_token = Some("3".to_owned());
    [&mut bench.seen, &mut bench.others[0]].into_iter().for_each(|it| it.release_token = Some("3".to_owned()));
    assert_eq!(bench.ship_api("v1").started(), "3 Update v2 (v1)");
}

#[test]
fn a_reloaders_mark_on_one_member_does_not_start_anothers_failed_version() {
    let mut bench = two_members(1, json!({}));
    bench.ship("v2").settle();
    bench.steer(&Command::Abort).settle();
    bench.ship_api("v1 marked").others[0].restart = Restart::of(&template("v1 marked").to_json());
    assert_eq!(bench.started(), "3 Restart (v1) v1");
    assert_eq!(bench.asks(), "api: hand back; web: 10 old, 0 new");
}

#[test]
fn an_undo_returns_to_versions_that_ran_together() {
    let mut bench = two_members(1, json!({}));
    bench.ship("v2").new_pods(10, 0).settle();
    bench.hand_back().settle();
    bench.ship_api("v2").new_pods(10, 20).settle();
    assert_eq!(bench.hand_both_back().reason(), "Ready");

    assert_eq!(bench.undo().started(), "4 Undo (v2) v1");
    bench.ship_api("v1").new_pods(10, 0).hand_both_back().settle();
    assert_eq!(bench.undo().started(), "5 Undo v1 (v1)");
    assert_eq!(bench.rollout().cause, Cause::Undo);
}

#[test]
fn a_new_workload_joins_a_release_in_step() {
    let mut bench = Bench::unadopted(with_approval(json!({"workloads": [{"name": "web"}, {"name": "api"}]})));
    let api = Observation { plan: Some("web".to_owned()), revisions: Vec::new(), ..deployment("api", "v2", 20) };
    bench.others.push(api);
    assert_eq!(bench.ship("v2").ship_api("v2").started(), "2 Update v2 v2");
    assert_eq!(bench.rollouts[0].members.iter().last().unwrap().idle, Some(Idle::Unreleased));
    assert_eq!(bench.asks(), "web: 8 old, 2 new; api: 0 old, 2 new");
}

#[test]
fn a_member_with_stale_counts_keeps_no_other_from_going_back() {
    let mut bench = releasing(1, with_approval(json!({})));
    assert_eq!(bench.new_pods(2, 2).reason(), "AwaitingApproval");
    bench.steer(&Command::Abort).seen.current = false;
    assert_eq!(bench.asks(), "api: 20 old, 0 new");
}

#[test]
fn a_member_that_arrives_is_progress_and_no_setback() {
    let mut bench = releasing(1, json!({"progressDeadline": "10s", "batches": [{"to": 2}]}));
    bench.new_pods(1, 0).settle();
    bench.after(9).new_pods(2, 0).settle();
    assert_eq!([bench.after(9).reason(), bench.after(1).reason()], ["BatchInProgress", "Reverting"]);
}

#[test]
fn a_member_that_recreates_excuses_the_others_from_a_freeze_for_one_batch_only() {
    let mut bench = two_members(1, json!({"batches": [{"to": 2}]}));
    bench.others[0].recreates = true;
    bench.ship("v2").ship_api("v2").settle();
    bench.others[0].revisions = revisions(&[]);
    bench.settle();
    assert_eq!(bench.freeze().reason(), "BatchInProgress");
    bench.new_pods(2, 2).others[0].revisions = revisions(&[("v2", 2, 2)]);
    assert_eq!(bench.reason(), "Frozen");
}
