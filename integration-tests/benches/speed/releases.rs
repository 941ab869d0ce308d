//! The time, requests and processor time of releases, each beside a native one.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    fleet::{Census, FIVE_BATCHES, Fleet},
    harness::World,
    meters::{Audit, controller_cpu, memory, our_cpu, until_quiet},
    spread::Spread,
};

const REPLICAS: u32 = 10;
/// Enough to fill both histories, so that each release also prunes.
const WARM_UP: usize = 12;

/// One workload with a plan, and one without.
pub(crate) struct Twins<'a> {
    world: &'a World,
    ours: Fleet<'a>,
    native: Fleet<'a>,
}

#[derive(Default)]
pub(crate) struct Figures {
    pub(crate) our_time: Spread,
    pub(crate) native_time: Spread,
    our_cpu: Spread,
    cpu_by_service: [Spread; 3],
    controller_cpu: Spread,
    writes: Spread,
    requests: BTreeMap<String, u32>,
}

impl<'a> Twins<'a> {
    pub(crate) async fn new(world: &'a World, census: &Census) -> Self {
        let (mut ours, mut native) = (Fleet::new(world, "ours", 1, 1).await, Fleet::new(world, "native", 1, 1).await);
        ours.deploy(census, REPLICAS, |app| app).await;
        native.deploy(census, REPLICAS, |app| app).await;
        ours.plan(FIVE_BATCHES).await;
        for _ in 0..WARM_UP {
            tokio::join!(ours.release(census), native.release(census));
            until_quiet(world).await;
        }
        Self { world, ours, native }
    }

    pub(crate) async fn measure(&mut self, census: &Census, rounds: usize) -> Figures {
        let (world, mut figures) = (self.world, Figures::default());
        for is_ours in (0..rounds).flat_map(|round| [round % 2 == 0, round % 2 == 1]) {
            let (mut audit, cpu, controller) = (Audit::from_now(world), our_cpu(world), controller_cpu(world).await);
            let seconds = if is_ours { &mut self.ours } else { &mut self.native }.release(census).await;
            until_quiet(world).await;
            if !is_ours {
                figures.native_time.push(seconds * 1000.0);
                figures.controller_cpu.push(controller_cpu(world).await - controller);
                continue;
            }
            // Some writes are put off for a second.
            tokio::time::sleep(Duration::from_secs(1)).await;
            let used: Vec<f64> = our_cpu(world).iter().zip(cpu).map(|(after, before)| after - before).collect();
            figures.cpu_by_service.iter_mut().zip(&used).for_each(|(spread, used)| spread.push(*used));
            figures.our_cpu.push(used.iter().sum());
            figures.our_time.push(seconds * 1000.0);
            let requests = audit.requests();
            let is_write =
                |request: &str| !["get", "list", "watch", "update leases"].iter().any(|it| request.starts_with(it));
            figures.writes.push(
                requests.iter().filter(|(request, _)| is_write(request)).map(|(_, count)| f64::from(*count)).sum(),
            );
            requests.into_iter().for_each(|(request, count)| *figures.requests.entry(request).or_default() += count);
        }
        figures
    }
}

pub(crate) async fn one(world: &World, rounds: usize) {
    until_quiet(world).await;
    println!("memory, empty: {}", memory(world));
    let census = Census::start(world);
    let figures = Twins::new(world, &census).await.measure(&census, rounds).await;
    println!("time, ms: ours {}\n          native {}", figures.our_time, figures.native_time);
    println!("time, ours over native: {}", figures.our_time.over(&figures.native_time));
    println!("writes: {}", figures.writes);
    for (request, count) in &figures.requests {
        println!("  {:5.2} {request}", f64::from(*count) / rounds as f64);
    }
    println!("CPU, ms: ours {}\n         the controller manager's {}", figures.our_cpu, figures.controller_cpu);
    println!("  scheduler, executor and status: {:.1?}", figures.cpu_by_service.map(|spread| spread.quantile(0.5)));
    println!("CPU, ours over the controller manager's: {}", figures.our_cpu.over(&figures.controller_cpu));
}

/// The same workloads are released with plans and without, in turn.
pub(crate) async fn burst(world: &World, workloads: usize, rounds: usize) {
    let (census, mut fleet) = (Census::start(world), Fleet::new(world, "burst", workloads, 10).await);
    fleet.deploy(&census, REPLICAS, |app| app).await;
    let (mut ours, mut native, mut has_plans) = (Spread::default(), Spread::default(), false);
    for is_ours in (0..rounds).flat_map(|round| [round % 2 == 1, round % 2 == 0]) {
        match (is_ours, std::mem::replace(&mut has_plans, is_ours)) {
            (true, false) => fleet.plan(FIVE_BATCHES).await,
            (false, true) => fleet.delete_plans().await,
            _ => {}
        }
        if is_ours { &mut ours } else { &mut native }.push(fleet.release(&census).await);
        fleet.until_ready().await;
    }
    println!("time, s: ours {ours}\n         native {native}\ntime, ours over native: {}", ours.over(&native));
}

pub(crate) async fn idle(world: &World, seconds: usize) {
    let (census, mut fleet) = (Census::start(world), Fleet::new(world, "idle", 10, 10).await);
    fleet.deploy(&census, 2, |app| app).await;
    fleet.plan(FIVE_BATCHES).await;
    fleet.release(&census).await;
    fleet.until_ready().await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    let mut audit = Audit::from_now(world);
    tokio::time::sleep(Duration::from_secs(seconds as u64)).await;
    audit.requests().iter().for_each(|(request, count)| println!("  {count:5} {request}"));
}
