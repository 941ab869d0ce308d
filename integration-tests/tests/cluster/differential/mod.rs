//! Whatever Kubernetes alone would release, a plan with no gates releases too, and at least as safely.
//!
//! Each seed is a scenario, played on twin workloads against the real controllers and the real scheduler. One twin has
//! a plan. Both are judged by their pods alone. `TRANCHE_SCENARIOS=0..500` chooses the seeds.

mod play;
mod scenario;
mod twin;

use std::{collections::BTreeMap, panic::AssertUnwindSafe, time::Duration};

use futures::{FutureExt, StreamExt, stream};
use rustix::process::{Pid, Signal, kill_process};
use tokio::{task::block_in_place, time::sleep};

use self::scenario::Scenario;
use crate::harness::{Scope, World, in_own_cluster, seeds};

/// Most of a scenario is spent waiting.
const AT_ONCE: usize = 20;
/// Nothing is cleaned up, so a cluster serves only this many.
const PER_CLUSTER: usize = 60;

#[test]
fn a_plan_never_does_worse_than_no_plan() {
    let scenarios: Vec<Scenario> = seeds("TRANCHE_SCENARIOS", 0..30).map(Scenario::of).collect();
    let mut endings = BTreeMap::<&str, Vec<u64>>::new();
    // A controller manager lags for the whole cluster.
    let (lagging, prompt): (Vec<&Scenario>, Vec<&Scenario>) = scenarios.iter().partition(|it| it.controllers_lag);
    for group in prompt.chunks(PER_CLUSTER).chain(lagging.chunks(PER_CLUSTER)) {
        in_own_cluster(async |Scope { world, .. }| {
            world.sandbox.as_ref().unwrap().start_scheduler().await.unwrap();
            let attempt = async |scenario: &&Scenario| {
                let play = play::play(world, scenario);
                (scenario.seed, AssertUnwindSafe(play).catch_unwind().await.unwrap_or("failed"))
            };
            let all = stream::iter(group).map(attempt).buffer_unordered(AT_ONCE).collect::<Vec<_>>();
            let results = tokio::select! {
                results = all => results,
                () = keep_scheduler_running(world) => unreachable!(),
                () = stutter(world), if group[0].controllers_lag => unreachable!(),
            };
            results.into_iter().for_each(|(seed, ending)| endings.entry(ending).or_default().push(seed));
        });
    }
    endings.iter().for_each(|(ending, seeds)| println!("{:>4} {ending}", seeds.len()));
    assert_eq!(endings.get("failed"), None, "of {} scenarios", scenarios.len());
}

/// A scheduler exits when it cannot renew its Lease in time, and Kubernetes then starts it again.
async fn keep_scheduler_running(world: &World) {
    loop {
        sleep(Duration::from_secs(1)).await;
        if world.scheduler.lock().has_exited() {
            println!("the scheduler has exited, and is started again");
            block_in_place(|| world.scheduler.lock().start_again());
        }
    }
}

/// Keeps freezing the controller manager, so that every status is stale for much of the time.
async fn stutter(world: &World) {
    let [_, _, pid] = world.sandbox.as_ref().unwrap().pids().await;
    let pid = Pid::from_raw(pid.cast_signed()).unwrap();
    for millis in [150, 700, 40, 1200, 300].into_iter().cycle() {
        kill_process(pid, Signal::STOP).unwrap();
        sleep(Duration::from_millis(millis)).await;
        kill_process(pid, Signal::CONT).unwrap();
        sleep(Duration::from_millis(1000)).await;
    }
}
