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
    release(&census, &mut fleets, FIRST_COUNT).await;
    let few = after_restarts(world, plans).await;

    // A burst takes more memory as its plans' histories fill, however many others there are. The first group has that
    // happen, so that the rest show only what stays.
    let (first, rest) = fleets.split_at_mut(1);
    let more = LAST_COUNT - FIRST_COUNT;
    release(&census, first, 2 * more).await;
    let before = Memory::of(world);
    release(&census, rest, more).await;
    let after = Memory::of(world);
    println!("with {GROUP} full histories: {before}\nwith {plans}: {after}");
    let each = |mebibytes: f64, plans: usize| mebibytes * 1024.0 / (more * plans) as f64;
    let growth = after.without_code() - before.without_code();
    println!("KiB for each past rollout, while running: {:.2}", each(growth, plans - GROUP));

    let full = after_restarts(world, plans).await;
    println!("KiB for each past rollout, after a restart: {}", full.beside(&few, |full, few| each(full - few, plans)));
    for plural in ["rolloutplans", "rollouts"] {
        println!("bytes in etcd, for each of the {plural}: {}", Spread::from(stored_sizes(world, plural).await));
    }
}

async fn release(census: &Census, fleets: &mut [Fleet<'_>], times: usize) {
    for _ in 0..times {
        for fleet in &mut *fleets {
            fleet.release(census).await;
        }
    }
    fleets[0].until_ready().await;
}

/// A process that has just listed everything holds nothing that earlier bursts have left.
async fn after_restarts(world: &World, plans: usize) -> Spread {
    let mut memory = Spread::default();
    for _ in 0..RESTARTS {
        let seconds = restart(world, plans).await;
        until_quiet(world).await;
        println!("after a restart of {seconds:.1} s: {}", Memory::of(world));
        memory.push(Memory::of(world).without_code());
    }
    memory
}
