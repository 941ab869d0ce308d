//! What one decision costs at 10 replicas and at 1,000,000. docs/performance.md has the method.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "a benchmark reads the clock")]

use std::{
    hint::black_box,
    process::ExitCode,
    time::{Duration, Instant},
};

use serde_json::json;
use tranche_core::{
    drivers::{
        Next,
        deployment::{self, Deployment, HoldLabel, Owner, ReplicaSet},
        pod_set::{self, FULL_PARTITION, Member, Ordinals, Partition, PodSet},
    },
    goal::{Goal, Intent, Split},
    workload::{ObjectId, Pods, Template, Version},
};

const SIZES: [u32; 2] = [10, 1_000_000];
const GREATEST_RATIO: f64 = 3.0;
const HOLDER: &str = "rollout";

/// Makes a decision, and says whether there was anything to decide.
type Decide = Box<dyn Fn() -> bool>;
/// Sets a scene up at a size.
type Scene = fn(u32) -> Decide;

const SCENES: [(&str, Scene); 5] = [
    ("handing a new set over", |size| sets(size, [(size, size), (0, 0)], size / 2)),
    ("moving between two sets", |size| sets(size, [(size, size), (size / 5, size / 5)], size / 2)),
    ("taking a version back", |size| sets(size, [(size / 2, size / 2), (size / 10 * 7, size / 10 * 7)], 0)),
    ("a quota of 10 pods", |size| sets(size, [(size, 10), (size / 5, 0)], size / 2)),
    ("a StatefulSet with 10 pods", stateful_set),
];

fn main() -> ExitCode {
    let mut is_flat = true;
    for (name, scene) in SCENES {
        let [small, large] = SIZES.map(|size| median_time(&scene(size)));
        let ratio = large.div_duration_f64(small);
        println!("{name:<28}{small:>10.1?}{large:>10.1?}{ratio:>7.2} times");
        is_flat &= ratio <= GREATEST_RATIO;
    }
    if is_flat { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn median_time(decide: &Decide) -> Duration {
    const CALLS: u32 = 200;
    let round = |_| {
        let start = Instant::now();
        (0..CALLS).for_each(|_| assert!(decide(), "the scene is at rest"));
        start.elapsed() / CALLS
    };
    let mut times: Vec<Duration> = (0..101).map(round).collect();
    times.sort();
    times[times.len() / 2]
}

fn version(tag: &str) -> Version {
    let template = Template::new(json!({"tag": tag, "filler": "x".repeat(100_000)}));
    Version { revision: template.revision(), template: Some(template) }
}

fn goal(size: u32, new: u32) -> (Goal, Intent) {
    let (stable, new_version) = (version("v1"), version("v2"));
    let split = Split {
        template: new_version.revision.clone(),
        size,
        stable,
        new_version: (new > 0).then_some(new_version),
        old: size - new,
        new: new..=new,
        exclusive: false,
        overflow: false,
        attempt: String::new(),
        may_restore: false,
        may_make_room: true,
        canary_owner: None,
        on_top: false,
    };
    let rollout = Some(ObjectId { name: "web-2".to_owned(), uid: HOLDER.to_owned() });
    let goal = Goal { pointings: None, plan: ObjectId::default(), rollout, changes: Vec::new(), max_unavailable: None };
    (goal, Intent::Split(Box::new(split)))
}

/// Each set is its replicas and its available pods. The budgets are a fifth of the size.
fn sets(size: u32, sets: [(u32, u32); 2], new: u32) -> Decide {
    let set = |(tag, (desired, available)): (&str, (u32, u32))| ReplicaSet {
        name: tag.to_owned(),
        revision: version(tag).revision,
        owner: if desired == 0 { Owner::Rollout(HOLDER.to_owned()) } else { Owner::Deployment },
        pods: Pods {
            desired,
            available,
            ready: available,
            alive: available,
            unplaced: desired - available,
            refusal: (available < desired).then(|| "exceeded quota".to_owned()),
            ..Pods::default()
        },
        disguised: tag == "v2" && desired > 0,
        observed: true,
        sized_for: Some((size, size + size / 5)),
        numbered: true,
        ..ReplicaSet::default()
    };
    let deployment = Deployment {
        size,
        surge: size / 5,
        unavailable: size / 5,
        observed: true,
        paused: true,
        hold: Some(HoldLabel::Tranche),
        template: version("v2").revision,
        sets: ["v1", "v2"].into_iter().zip(sets).map(set).collect(),
        ..Deployment::default()
    };
    let (goal, intent) = goal(size, new);
    Box::new(move || {
        black_box(deployment.observe());
        black_box(deployment::next(&goal, &intent, black_box(&deployment), None)) != Next::Arrived
    })
}

fn stateful_set(size: u32) -> Decide {
    let stable = version("v1").revision;
    let pod =
        |index: u32| Member { index, revision: stable.clone(), ready: true, available: true, ..Member::default() };
    let set = PodSet {
        size,
        unavailable: 1,
        observed: true,
        paused: true,
        hold: Some(HoldLabel::Tranche),
        asked: Some(Partition::At(FULL_PARTITION)),
        template: version("v2").revision,
        pods: (0..10).map(pod).collect(),
        ordinals: Some(Ordinals { partition: FULL_PARTITION, fallback: stable, ..Ordinals::default() }),
        ..PodSet::default()
    };
    let (goal, intent) = goal(size, size / 2);
    Box::new(move || {
        black_box(set.observe());
        black_box(pod_set::next(&goal, &intent, black_box(&set))) != Next::Arrived
    })
}
