use serde_json::json;

use super::*;
use crate::{
    fields::Amount,
    workload::{Kind, WorkloadRef},
};

fn version(tag: char) -> Version {
    let template = Template::new(json!({"tag": tag.to_ascii_lowercase()}));
    Version { revision: template.revision(), template: Some(template) }
}

/// Each letter is a pod's revision: `a` is stable and `b` the template. A capital is unready, and `-` is missing.
fn held(pods: &str, partition: Option<u32>) -> PodSet {
    let member = |(index, tag): (u32, char)| Member {
        id: ObjectId { name: index.to_string(), uid: String::new() },
        index,
        node: format!("node-{index}"),
        revision: version(tag).revision,
        ready: tag.is_lowercase(),
        available: tag.is_lowercase(),
        ..Member::default()
    };
    let size = pods.len().try_into().unwrap();
    PodSet {
        size,
        unavailable: 1,
        observed: true,
        paused: true,
        hold: Some(HoldLabel::Tranche),
        asked: partition.map(Partition::At),
        template: version('b').revision,
        ordinals: partition.map(|it| Ordinals {
            fallback_copies: Default::default(),
            partition: it,
            fallback: version('a').revision,
            is_ordered: true,
            has_own_budget: false,
        }),
        pods: (0..).zip(pods.chars()).filter(|(_, tag)| *tag != '-').map(member).collect(),
        ..PodSet::default()
    }
}

fn step(set: &PodSet, new: u32, budget: u32, may_restore: bool) -> String {
    let split = Split { new: new..=new, may_restore, ..Split::all_on(version('a'), &set.template, set.size, false) };
    let goal = Goal {
        pointings: None,
        plan: ObjectId::default(),
        rollout: None,
        changes: Vec::new(),
        max_unavailable: Some(Amount::Count(budget)),
    };
    match next(&goal, &Intent::Split(Box::new(split)), set) {
        Next::Write(Write::DeletePod(pod)) => format!("delete {}", pod.name),
        Next::Write(Write::Partition(partition)) => format!("partition {partition}"),
        Next::Write(Write::Template { .. }) => "restore".to_owned(),
        other => format!("{other:?}"),
    }
}

#[test]
fn a_daemon_set_loses_the_cheapest_pod_that_the_budget_allows() {
    for (pods, new, budget, expected) in [
        ("aaa", 1, 1, "delete 0"),
        ("aca", 1, 1, "delete 1"),
        ("aaA", 1, 1, "delete 2"),
        ("Baa", 2, 1, "Wait"),
        ("-aa", 2, 1, "Wait"),
        ("-aa", 2, 2, "delete 1"),
        ("-aa", 1, 2, "Arrived"),
        ("bba", 1, 1, "Arrived"),
        ("BCa", 3, 1, "Wait"),
        ("bCa", 3, 1, "delete 1"),
    ] {
        assert_eq!(step(&held(pods, None), new, budget, false), expected, "{pods} to {new}");
    }
}

#[test]
fn a_stateful_set_is_exposed_only_as_far_as_the_budget_allows() {
    for (pods, partition, new, budget, expected) in [
        ("aaa", FULL_PARTITION, 2, 1, "partition 2"),
        ("aaa", 2, 2, 1, "delete 2"),
        ("aaB", 2, 2, 1, "Wait"),
        ("aaB", 2, 2, 2, "partition 1"),
        ("Aaa", FULL_PARTITION, 1, 2, "Wait"),
        ("aab", 2, 1, 1, "Arrived"),
        ("aab", FULL_PARTITION, 1, 1, "partition 2"),
        ("aabbb", 2, 1, 1, "partition 4"),
        ("aabbb", 4, 1, 1, "delete 3"),
        ("aab", 2, 0, 1, "partition 1000000"),
        ("aBb", FULL_PARTITION, 0, 1, "delete 1"),
        ("a-b", FULL_PARTITION, 0, 1, "Wait"),
    ] {
        assert_eq!(step(&held(pods, Some(partition)), new, budget, false), expected, "{pods} at {partition} to {new}");
    }
}

#[test]
fn the_template_is_put_back_only_when_allowed_and_needed() {
    assert_eq!(step(&held("baa", None), 0, 1, true), "restore");
    assert_eq!(step(&held("baa", None), 0, 1, false), "Arrived");
    assert_eq!(step(&held("aaa", None), 0, 1, true), "Arrived");
    assert_eq!(step(&held("aab", Some(FULL_PARTITION)), 0, 1, true), "delete 2");
}

/// A StatefulSet whose current revision is `fallback`.
fn falling_back_on(fallback: char, pods: &str, partition: u32, is_ordered: bool) -> PodSet {
    let ordinals = Ordinals { partition, fallback: version(fallback).revision, is_ordered, ..Ordinals::default() };
    PodSet { ordinals: Some(ordinals), ..held(pods, Some(partition)) }
}

#[test]
fn a_stateful_set_gets_past_broken_pods_without_losing_ready_ones() {
    // They come back on the template, so the ready ones above them need not be exposed.
    assert_eq!(step(&falling_back_on('b', "CCcc", FULL_PARTITION, false), 4, 1, false), "delete 1");
    // The partition exposes the ready one, but an ordered controller would leave it until the others are up.
    assert_eq!(step(&held("baBB", Some(0)), 4, 2, false), "Wait");
    // Scaled down to two, with broken pods in the controller's way.
    assert_eq!(step(&PodSet { size: 2, ..held("aaBB", Some(FULL_PARTITION)) }, 0, 1, false), "delete 2");
}

#[test]
fn new_pods_that_cannot_be_taken_back_count_toward_the_batch() {
    assert_eq!(step(&falling_back_on('b', "baaa", FULL_PARTITION, true), 1, 1, false), "Arrived");
    assert_eq!(step(&falling_back_on('b', "baaa", FULL_PARTITION, true), 2, 1, false), "delete 3");
    assert_eq!(step(&falling_back_on('c', "aabb", 2, true), 2, 1, false), "Arrived");
}

#[test]
fn a_deleted_plan_does_not_wait_for_a_template_that_never_comes_up() {
    let goal =
        Goal { pointings: None, plan: ObjectId::default(), rollout: None, changes: Vec::new(), max_unavailable: None };
    let lets_go = |pods: &str, forget: bool| {
        let afterwards = if forget { Afterwards::Leave { stable: None } } else { Afterwards::Stay };
        let release = Intent::HandBack(HandBack { version: version('b'), exclusive: false, afterwards });
        next(&goal, &release, &held(pods, Some(0))) == Next::Write(Write::Resume)
    };
    assert_eq!([lets_go("aaB", true), lets_go("aaB", false), lets_go("Baa", true)], [true, false, false]);
    let release = Intent::HandBack(HandBack {
        version: version('b'),
        exclusive: false,
        afterwards: Afterwards::Leave { stable: None },
    });
    assert_eq!(next(&goal, &release, &held("aBC", None)), Next::Write(Write::Resume));
}

#[test]
fn pods_that_are_down_go_no_faster_than_their_successors_come_up() {
    for (set, budget, expected) in [
        (held("AAAA", None), 1, "delete 0"),
        (held("BAAA", None), 1, "Wait"),
        (held("bBAA", None), 1, "delete 2"),
        (falling_back_on('a', "AAAA", FULL_PARTITION, false), 1, "partition 3"),
        (falling_back_on('a', "AAAB", 3, false), 1, "Wait"),
        (falling_back_on('a', "AABb", 2, false), 1, "Wait"),
        (falling_back_on('a', "AAAB", 3, false), 2, "partition 2"),
        (falling_back_on('a', "BAAA", 0, true), 4, "Wait"),
        (falling_back_on('a', "a-AB", 3, false), 1, "Wait"),
    ] {
        assert_eq!(step(&set, 4, budget, false), expected, "{:?}", set.pods);
    }
}

#[test]
fn a_broken_pod_below_ready_ones_is_replaced_out_of_order() {
    let any_order = |pods: &str| PodSet { asked: Some(Partition::AnyOrder), ..falling_back_on('a', pods, 0, false) };
    assert_eq!(step(&falling_back_on('a', "Aaa", FULL_PARTITION, false), 1, 1, false), "partition any");
    assert_eq!(step(&any_order("Aaa"), 1, 1, false), "delete 0");
    assert_eq!(step(&any_order("-aa"), 1, 1, false), "Wait");
    assert_eq!(step(&any_order("-aa"), 0, 1, false), "partition 1000000");
    assert_eq!(step(&any_order("Baa"), 1, 1, false), "partition 1000000");
    assert_eq!(step(&falling_back_on('a', "baa", FULL_PARTITION, false), 1, 1, false), "Arrived");
}

#[test]
fn an_old_pod_on_a_lost_node_is_left_out_and_uses_up_the_budget() {
    let with_lost = |pods: &str| {
        let PodSet { pods: mut members, .. } = held(pods, None);
        members[0].lost = true;
        let workload = WorkloadRef { kind: Kind::DaemonSet, name: "web".to_owned() };
        PodSet { workload, ..held(pods, None) }.with_pods(members)
    };
    assert_eq!([step(&with_lost("Aaaa"), 1, 2, false), step(&with_lost("Aaaa"), 1, 1, false)], ["delete 1", "Wait"]);
    assert_eq!(with_lost("Aaaa").observe().lost.unwrap(), "0 is on node node-0, which is not responding");
    assert_eq!([with_lost("Aaaa").size, with_lost("Baaa").size], [3, 4]);
}

#[test]
fn empty_places_cost_nothing_to_count() {
    let vast = PodSet { size: 2_000_000_000, ..held("aaa", Some(FULL_PARTITION)) };
    assert_eq!(vast.slots(500).len(), 6);
    assert_eq!(vast.observe().pods().desired, 2_000_000_000);
}

#[test]
fn a_stalled_abort_replaces_an_unready_new_pod_though_an_old_one_is_down() {
    let set = falling_back_on('a', "aAaaB", FULL_PARTITION, false);
    let goal =
        Goal { pointings: None, plan: ObjectId::default(), rollout: None, changes: Vec::new(), max_unavailable: None };
    let step = |overflow: bool| {
        let split = Split { overflow, ..Split::all_on(version('a'), &set.template, 5, false) };
        next(&goal, &Intent::Split(Box::new(split)), &set)
    };
    assert_eq!((step(false), step(true)), (Next::Wait, Next::Write(Write::DeletePod(set.pods[4].id.clone()))));
}

#[test]
fn a_stateful_set_gets_its_partition_back_before_its_plan_lets_go() {
    let set = PodSet { asked: Some(Partition::AnyOrder), plan: Some(String::new()), ..held("-aa", Some(0)) };
    let goal =
        Goal { pointings: None, plan: ObjectId::default(), rollout: None, changes: Vec::new(), max_unavailable: None };
    let detach = Intent::Detach { stable: None, exclusive: false };
    assert_eq!(next(&goal, &detach, &set), Next::Write(Write::Partition(Partition::At(FULL_PARTITION))));
}

#[test]
fn a_stalled_abort_replaces_unready_pods_one_at_a_time() {
    let set = falling_back_on('a', "aABBA", FULL_PARTITION, false);
    let goal =
        Goal { pointings: None, plan: ObjectId::default(), rollout: None, changes: Vec::new(), max_unavailable: None };
    let split = Split { overflow: true, ..Split::all_on(version('a'), &set.template, 5, false) };
    assert_eq!(next(&goal, &Intent::Split(Box::new(split)), &set), Next::Wait);
}
