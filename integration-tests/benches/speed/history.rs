//! What past rollouts and their ReplicaSets take, in memory and in etcd.

use crate::{
    fleet::{Census, Fleet},
    harness::World,
    large::restart,
    meters::{Memory, stored_sizes, until_quiet},
    realistic::{add_config_map, next_version, realistic},
    spread::Spread,
};

/// How many are released at once.
const GROUP: usize = 50;
/// By then a plan's report has its two real rollouts, so that only history grows.
const FIRST_COUNT: usize = 2;
/// The default history is full.
const LAST_COUNT: usize = 10;
const RESTARTS: usize = 3;

pub(crate) async fn run(world: &World, plans: usize) {
    let (census, mut fleets) = (Census::start(world), Vec::new());
    for index in 0..plans / GROUP {
        let mut fleet = Fleet::new(world, &format!("past-{index}"), GROUP, GROUP).await;
        fleet.for_each(add_config_map).await;
        fleet.deploy(&census, 1, realistic).await;
        fleet.plan("before: [{wait: 0s}]").await;
        fleet.change = next_version;
        fleets.push(fleet);
    }
    let plans = fleets.len() * GROUP;
    let mut measure = async |from: usize, to: usize| {
        for _ in from..to {
            for fleet in &mut fleets {
                fleet.release(&census).await;
            }
        }
        fleets[0].until_ready().await;
        println!("after {to} releases each: {}", Memory::of(world));
        // A process that has just listed everything holds nothing that earlier bursts have left.
        let mut memory = Spread::default();
        for _ in 0..RESTARTS {
            let seconds = restart(world, plans).await;
            until_quiet(world).await;
            println!("  after a restart of {seconds:.1} s: {}", Memory::of(world));
            memory.push(Memory::of(world).without_code());
        }
        memory
    };
    let (few, full) = (measure(0, FIRST_COUNT).await, measure(FIRST_COUNT, LAST_COUNT).await);
    let added = ((LAST_COUNT - FIRST_COUNT) * plans) as f64;
    println!("KiB for each past rollout: {}", full.beside(&few, |full, few| (full - few) * 1024.0 / added));
    for plural in ["rolloutplans", "rollouts"] {
        println!("bytes in etcd, for each of the {plural}: {}", Spread::from(stored_sizes(world, plural).await));
    }
}
