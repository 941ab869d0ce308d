//! Timers, checks and corner cases, each told as a short story.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::json;

use super::bench::{Bench, template};
use crate::{
    checks::{CheckPod, PodPhase, Reply, Task},
    progression::{Awaited, Draft, Situation, draft, find_awaited},
    rollout::{Command, Outcome, Phase, Progress, Rollout},
    waiting::Waiting,
    workload::{Hold, ObjectId, Observation},
};

#[test]
fn a_six_hour_wait_wakes_at_its_end_and_no_deadline_runs_meanwhile() {
    let mut bench = Bench::new(json!({"batches": [{"to": 2, "after": [{"wait": "6h"}]}]}));
    let waiting = bench.ship("v2").pods(&[("v1", 10, 10), ("v2", 2, 2)]).settle();
    assert_eq!(waiting.wake, Some(bench.now + Duration::from_secs(6 * 3600)));
    assert_eq!(bench.after(6 * 3600 - 1).reason(), "AwaitingTime");
    assert_eq!(bench.after(1).reason(), "BatchInProgress");
}

#[test]
fn the_deadline_starts_afresh_at_progress_and_on_resume_but_not_on_scaling() {
    let mut bench = Bench::new(json!({"progressDeadline": "10s"}));
    bench.ship("v2").pods(&[("v1", 10, 10), ("v2", 2, 0)]).settle();
    assert_eq!(bench.after(9).pods(&[("v1", 10, 10), ("v2", 2, 1)]).reason(), "BatchInProgress");
    assert_eq!(bench.after(9).steer(&Command::Pause).reason(), "Paused");
    assert_eq!(bench.after(60).steer(&Command::Resume).reason(), "BatchInProgress");
    bench.after(9).seen.size = 11;
    assert_eq!(bench.reason(), "BatchInProgress");
    bench.after(1).settle();
    assert_eq!(bench.newest().outcome(), Some(Outcome::ProgressDeadlineExceeded));
}

#[test]
fn old_pods_that_are_lost_for_a_moment_set_no_score_to_beat() {
    let mut bench = Bench::new(json!({"progressDeadline": "10s"}));
    bench.ship("v2");
    for (old_pods, ready) in [(2, 0), (10, 1), (10, 2)] {
        bench.pods(&[("v1", 10, 10), ("v2", 3, ready)]).seen.revisions[0].pods.alive = old_pods;
        assert_eq!(bench.reason(), "BatchInProgress");
        assert_eq!(bench.after(9).reason(), "BatchInProgress");
    }
}

#[test]
fn a_scale_up_that_the_sets_have_yet_to_follow_sets_no_score_to_beat() {
    let mut bench = Bench::new(json!({"progressDeadline": "10s"}));
    let running = |bench: &mut Bench, old: u32, new: u32| {
        bench.pods(&[("v1", old, old), ("v2", new, new)]).seen.revisions[0].pods.alive = old;
        bench.reason()
    };
    running(bench.ship("v2"), 10, 2);
    (bench.seen.size, bench.seen.current) = (30, false);
    bench.settle();
    bench.seen.current = true;
    for new in 2..6 {
        assert_eq!(running(bench.after(4), 32 - new, new), "BatchInProgress");
    }
}

#[test]
fn our_own_outage_does_not_count_toward_the_deadline() {
    let mut bench = Bench::new(json!({"progressDeadline": "10s"}));
    bench.ship("v2").settle();
    bench.observed_since = bench.after(3600).now;
    assert_eq!(bench.reason(), "BatchInProgress");
}

#[test]
fn a_selector_that_matches_everything_is_refused_with_a_warning() {
    let mut bench = Bench::new(json!({}));
    bench.ship("v2").seen.selects_all = true;
    let Draft { waiting, goals, then, .. } = bench.settle();
    let waiting = waiting.unwrap();
    assert_eq!((waiting.reason(), waiting.is_warning(), goals, then), ("SelectingAll", true, Vec::new(), None));
}

#[test]
fn a_rollout_past_its_last_gate_is_complete_even_if_the_template_moves_on() {
    let mut bench = Bench::new(json!({}));
    assert_eq!(bench.ship("v2").pods(&[("v2", 10, 10)]).reason(), "Preparing");
    bench.ship("v3").settle();
    assert_eq!(bench.rollouts[1].progress.phase(), Phase::Complete);
    assert_eq!(bench.rollouts[2].members.lead().replaces, Some(template("v2").revision()));
}

#[test]
fn counts_that_are_not_current_pass_no_batch() {
    let mut bench = Bench::new(json!({}));
    bench.ship("v2").pods(&[("v2", 10, 10)]).seen.current = false;
    assert_eq!(bench.reason(), "BatchInProgress");
}

#[test]
fn an_earlier_success_is_not_taken_for_a_release_that_is_on_its_way() {
    let mut bench = Bench::new(json!({}));
    let found = |bench: &Bench, tag: &str| {
        bench.with(|situation| match find_awaited(situation, None, &[("app".to_owned(), tag.to_owned())].into()) {
            Awaited::Found(rollout) => Some(rollout.number),
            Awaited::NotYet | Awaited::Never(_) => None,
        })
    };
    assert_eq!((found(&bench, "v1"), found(&bench, "v2")), (Some(1), None));
    bench.ship("v2").settle();
    assert_eq!((found(&bench, "v1"), found(&bench, "v2")), (None, Some(2)));
    bench.ship("v3").settle();
    assert_eq!((found(&bench, "v2"), found(&bench, "v3")), (Some(2), Some(3)));
}

#[test]
fn a_pod_that_keeps_being_refused_is_reported_twice_and_still_tried() {
    let mut bench = Bench::new(json!({"before": [{"pod": {}}]}));
    let id = bench.ship("v2").settle().calls.remove(0).id;
    let mut refuse = |failures: u32| {
        bench.replies = [(id.clone(), Reply::Struggling { cause: "exceeded quota".to_owned(), failures })].into();
        assert_eq!(bench.settle().calls[0].id, id);
        bench.newest().milestones.iter().filter(|it| it.warning).map(|it| it.reason.clone()).collect::<Vec<_>>()
    };
    assert_eq!((refuse(1), refuse(14)), (vec!["FailedCreate".to_owned()], vec!["FailedCreate".to_owned()]));
    assert_eq!((refuse(15), refuse(16).len()), (vec!["FailedCreate".to_owned(), "FailedRetry".to_owned()], 2));
    assert_eq!(bench.after(599).reason(), "AwaitingPod");
    bench.after(1).settle();
    assert_eq!(bench.newest().outcome(), Some(Outcome::GateFailed));
}

#[test]
fn a_pod_starts_only_once_recorded_and_a_lagging_watch_does_not_fail_it() {
    let mut bench = Bench::new(json!({"before": [{"pod": {}}]}));
    bench.ship("v2").settle();
    let id = ObjectId { name: "web-2-before-1".to_owned(), uid: "pod".to_owned() };
    let pod =
        CheckPod { id: id.clone(), rollout_uid: Some(String::new()), gated: true, alive: true, ..CheckPod::default() };
    bench.pods = vec![pod.into()];
    let first = bench.with(draft);
    assert!(first.record.is_some() && first.calls.is_empty());
    assert_eq!(bench.settle().calls[0].task, Task::StartPod(id.clone()));

    bench.pods.clear();
    let call = bench.settle().calls.remove(0);
    assert_eq!((call.task, bench.reason()), (Task::FindPod(id), "AwaitingPod"));
    bench.replies = [(call.id, Reply::Missing)].into();
    bench.settle();
    assert_eq!(bench.newest().outcome(), Some(Outcome::GateFailed));
}

#[test]
fn a_webhook_that_answers_during_a_pause_is_not_called_again() {
    let mut bench = Bench::new(json!({"before": [{"webhook": {"url": "http://ci.example"}}]}));
    let calls = bench.ship("v2").settle().calls;
    assert_eq!((calls.len(), bench.steer(&Command::Pause).settle().calls), (1, calls.clone()));
    bench.replies = [(calls[0].id.clone(), Reply::Status(200, String::new()))].into();
    assert_eq!(bench.steer(&Command::Resume).reason(), "BatchInProgress");
}

#[test]
fn only_progress_between_ungated_batches_may_be_stored_late() {
    let mut bench = Bench::new(json!({"batches": [{"to": 2}, {"to": 4, "after": [{"wait": "0s"}]}, {"to": 6}]}));
    bench.ship("v2").settle();
    let mut may_wait = |new: u32| {
        let (_, progress) = bench.pods(&[("v1", 10 - new, 10 - new), ("v2", new, new)]).with(draft).record.unwrap();
        let can_defer = bench.rollouts[1].can_defer(&progress);
        bench.settle();
        can_defer
    };
    assert_eq!([2, 4, 6, 10].map(&mut may_wait), [true, false, true, false]);
}

const GOOD: Reply = Reply::Sample(0.0);

fn no_data() -> Reply {
    Reply::Unanswered("the query got status 503".to_owned())
}

/// Two new pods, and a `during` check that has had one good reading and takes one every 10 s.
fn watched(mut spec: serde_json::Value) -> Bench {
    spec["during"] = json!([{"metric": {"address": "http://prom", "query": "errors", "max": 1, "every": "10s"}}]);
    let mut bench = Bench::new(spec);
    bench.ship("v2").pods(&[("v1", 8, 8), ("v2", 2, 2)]).read(&GOOD);
    bench
}

#[test]
fn a_blind_check_begins_no_gate_until_it_reads_a_number() {
    let mut bench = watched(json!({"batches": [{"to": 2}], "after": [{"webhook": {"url": "http://ci.example"}}]}));
    assert_eq!(bench.after(10).read(&no_data()).pods(&[("v2", 10, 10)]).reason(), "AwaitingMetric");
    assert_eq!((bench.newest().batches_done, bench.settle().calls), (1, Vec::new()));
    assert_eq!(bench.after(10).read(&GOOD).reason(), "AwaitingWebhook");
}

#[test]
fn a_query_that_hangs_is_not_sight() {
    let mut bench = watched(json!({"batches": [{"to": 2}]}));
    let asking = bench.after(10).settle();
    assert_eq!((bench.reason(), asking.wake), ("BatchInProgress", Some(bench.now + Duration::from_secs(2))));
    assert_eq!(bench.after(2).pods(&[("v2", 10, 10)]).reason(), "AwaitingMetric");
    assert_eq!(bench.read(&GOOD).reason(), "Preparing");
}

#[test]
fn an_answer_that_has_waited_out_an_outage_or_a_freeze_is_not_sight() {
    for (seconds, is_outage) in [(20, true), (3600, false)] {
        let mut bench = watched(json!({"batches": [{"to": 2}]}));
        bench.replies = [(bench.after(10).settle().calls.remove(0).id, GOOD)].into();
        bench.after(seconds).pods(&[("v2", 10, 10)]);
        if is_outage {
            bench.observed_since = bench.now;
        }
        assert_eq!(bench.reason(), "AwaitingMetric");
        assert_eq!(bench.read(&GOOD).reason(), "Preparing");
    }
}

#[test]
fn an_old_number_that_is_out_of_bounds_counts_and_is_not_sight() {
    let check = json!({"address": "http://prom", "query": "errors", "max": 1, "every": "10s", "failureLimit": 1});
    let mut bench = Bench::new(json!({"batches": [{"to": 2}], "during": [{"metric": check}]}));
    bench.ship("v2").pods(&[("v1", 8, 8), ("v2", 2, 2)]).read(&GOOD);
    bench.replies = [(bench.after(10).settle().calls.remove(0).id, Reply::Sample(2.0))].into();
    assert_eq!(bench.after(3600).pods(&[("v2", 10, 10)]).reason(), "AwaitingMetric");
    assert_eq!(bench.newest().gates[0].failures, 1);
}

#[test]
fn a_blind_rollout_that_is_overtaken_after_its_last_gate_has_not_succeeded() {
    let mut bench = watched(json!({"batches": [{"to": 2}], "after": [{"approval": {}}]}));
    assert_eq!(bench.pods(&[("v2", 10, 10)]).reason(), "AwaitingApproval");
    bench.after(10).read(&no_data()).steer(&Command::Approve("after-1".to_owned())).ship("v3").settle();
    assert_eq!(bench.rollouts[1].progress.outcome(), Some(Outcome::Superseded));
}

#[test]
fn the_deadline_leaves_out_time_spent_blind_and_no_more() {
    let mut bench = watched(json!({"batches": [{"to": 2}], "progressDeadline": "35s"}));
    // Each round has 10 s of sight, and 60 s without.
    for _ in 0..3 {
        for _ in 0..6 {
            assert_eq!(bench.after(10).read(&no_data()).reason(), "AwaitingMetric");
        }
        assert_eq!(bench.after(10).read(&GOOD).reason(), "BatchInProgress");
    }
    assert_eq!(bench.after(4).reason(), "BatchInProgress");
    bench.after(1).settle();
    assert_eq!(bench.newest().outcome(), Some(Outcome::ProgressDeadlineExceeded));
}

#[test]
fn blindness_ends_in_the_no_data_timeout_or_a_promotion() {
    let mut bench = watched(json!({"batches": [{"to": 2}], "progressDeadline": "35s"}));
    bench.after(10).read(&no_data()).after(300).read(&no_data());
    assert_eq!(bench.newest().outcome(), Some(Outcome::GateFailed));

    let mut bench = watched(json!({"batches": [{"to": 2}], "progressDeadline": "35s"}));
    assert_eq!(bench.after(10).read(&no_data()).after(60).steer(&Command::Promote).reason(), "BatchInProgress");
}

#[test]
fn a_deployer_is_not_told_to_go_on_while_a_check_has_no_data() {
    let mut bench = watched(json!({"batches": [{"to": 2}]}));
    assert!(bench.rollouts[1].has_paced(1));
    assert!(!bench.after(10).read(&no_data()).rollouts[1].has_paced(1));
}

#[test]
fn an_accepted_abort_ends_whatever_holds_the_rollout() {
    type Obstacle = fn(&mut Observation);
    let obstacles: [(&str, Obstacle, bool); 6] = [
        ("SelectorOverlap", |seen| seen.overlaps = vec!["api".to_owned()], false),
        ("WorkloadPaused", |seen| seen.hold = Some(Hold::User), true),
        ("VerifyFailed", |seen| seen.recreates = true, true),
        ("VerifyFailed", |seen| seen.plan = Some("other".to_owned()), false),
        ("WorkloadDeleting", |seen| seen.deleting = true, false),
        ("SelectingAll", |seen| seen.selects_all = true, false),
    ];
    for (reason, obstruct, can_go_back) in obstacles {
        let mut bench = Bench::new(json!({"batches": [{"to": 2, "after": [{"pod": {"image": "tool"}}]}]}));
        bench.ship("v2").pods(&[("v1", 8, 8), ("v2", 2, 2)]).settle();
        obstruct(&mut bench.seen);
        assert_eq!(bench.reason(), reason);
        let goals = bench.steer(&Command::Abort).settle().goals;
        assert_eq!(
            (bench.newest().outcome(), !goals.is_empty()),
            (Some(Outcome::RolloutCancelled), can_go_back),
            "{reason}"
        );
    }
}

#[test]
fn an_abort_ends_a_paused_rollout_whose_deployer_got_in_first() {
    let mut bench = Bench::new(json!({"deployer": {"image": "tool"}}));
    bench.ship("v2").settle();
    bench.steer(&Command::Pause).steer(&Command::Abort);
    Arc::make_mut(&mut bench.rollouts[1]).progress.deployer.as_mut().unwrap().phase = PodPhase::Succeeded;
    bench.settle();
    assert_eq!(bench.newest().outcome(), Some(Outcome::RolloutCancelled));
}

#[test]
fn a_failure_is_found_though_its_template_has_been_put_back() {
    let mut bench = Bench::new(json!({}));
    bench.ship("v2").settle();
    Arc::make_mut(&mut bench.rollouts[1]).id.uid = "second".to_owned();
    bench.steer(&Command::Abort).ship("v1").seen.restored_by = Some("second".to_owned());
    bench.settle();
    bench.with(|it| assert_eq!(find_awaited(it, None, &BTreeMap::new()), Awaited::Found(&bench.rollouts[1])));
}

#[test]
fn every_part_of_a_status_refuses_fields_that_it_does_not_know() {
    let time = "2026-01-01T00:00:00Z";
    let pod = json!({"name": "pod", "phase": "Running", "requestedAt": time});
    let reading = json!({"time": time, "good": true});
    let mut status = json!(Progress::default());
    status["gates"] = json!([{"id": "a", "state": "Waiting", "startedAt": time, "pod": pod, "readings": [reading]}]);
    status["lastProgress"] = json!({"time": time, "score": 0, "size": 1});
    let spec = json!(Bench::new(json!({})).rollouts[0].spec());
    let read = |status: &serde_json::Value| Rollout::from_json(String::new(), Timestamp::UNIX_EPOCH, &spec, status);
    read(&status).unwrap();
    for place in ["/gates/0/pod", "/gates/0/readings/0", "/lastProgress"] {
        let mut later = status.clone();
        later.pointer_mut(place).unwrap()["veto"] = json!(true);
        assert!(read(&later).is_err(), "{place}");
    }
}

#[test]
fn an_install_that_returns_to_an_aborted_template_holds_no_failure() {
    let mut bench = Bench::new(json!({"onFailure": "Hold"}));
    bench.rollouts.clear();
    bench.ship("v2").pods(&[]).settle();
    bench.steer(&Command::Abort).settle();
    bench.ship("v3").settle();
    let waiting = bench.ship("v2").settle().waiting;
    assert_eq!(waiting, Some(Waiting::Reverted { cause: "web-1 failed: aborted by tester".to_owned() }));
}

#[test]
fn a_restored_rollout_waits_for_its_plan_even_after_a_command() {
    let mut bench = Bench::new(json!({}));
    bench.ship("v2").settle();
    bench.after(600).seen.uid = "restored".to_owned();
    bench.rollouts.iter_mut().for_each(|rollout| Arc::make_mut(rollout).created = bench.now);
    let decision = bench.steer(&Command::Abort).with(|situation| draft(&Situation { stored: None, ..*situation }));
    assert_eq!(decision, Draft { wake: Some(bench.now + Duration::from_secs(3600)), ..Draft::default() });
}
