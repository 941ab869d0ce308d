//! One release at a time, each beside a native one.

use std::time::Duration;

use jiff::Timestamp;

use crate::{
    audit::{Audit, Request, print_counts},
    fleet::{Census, FIVE_BATCHES, Fleet, REPLICAS},
    harness::World,
    meters::{Cpu, last_collection, until_quiet},
    spread::Spread,
};

/// Enough to fill both histories, so that each release also prunes.
const WARM_UP: usize = 12;
/// A release that takes this many times the median is explained.
const SLOW: f64 = 2.5;

/// The same workloads, with plans and without.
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
    requests: Vec<Request>,
}

impl<'a> Twins<'a> {
    /// One workload each, and five batches.
    pub(crate) async fn plain(world: &'a World, census: &Census) -> Self {
        Self::new(world, census, ("plain", 1), async |ours| ours.plan(FIVE_BATCHES).await).await
    }

    /// `plan` puts one of the two fleets under Tranche.
    pub(crate) async fn new(
        world: &'a World,
        census: &Census,
        (name, workloads): (&str, usize),
        plan: impl AsyncFnOnce(&Fleet<'a>),
    ) -> Self {
        let mut ours = Fleet::new(world, name, workloads, workloads).await;
        let mut native = Fleet::new(world, &format!("native-{name}"), workloads, workloads).await;
        ours.deploy(census, REPLICAS, |app| app).await;
        native.deploy(census, REPLICAS, |app| app).await;
        plan(&ours).await;
        for _ in 0..WARM_UP {
            tokio::join!(ours.release(census), native.release(census));
            ours.until_ready().await;
        }
        Self { world, ours, native }
    }

    pub(crate) async fn measure(&mut self, census: &Census, rounds: usize) -> Figures {
        let (world, mut figures) = (self.world, Figures::default());
        for is_ours in (0..rounds).flat_map(|round| [round % 2 == 0, round % 2 == 1]) {
            let (audit, before, began) = (Audit::from_now(world), Cpu::so_far(world).await, Timestamp::now());
            let time = if is_ours { &mut self.ours } else { &mut self.native }.release(census).await * 1000.0;
            until_quiet(world).await;
            if !is_ours {
                let used = before.since(world).await;
                figures.native_time.push(time);
                figures.controller_cpu.push(used.controllers);
                if time > SLOW * figures.native_time.quantile(0.5) {
                    explain(world, "a native release", time, began, used, &[]).await;
                }
                continue;
            }
            // Some writes are put off for a second.
            tokio::time::sleep(Duration::from_secs(1)).await;
            let (used, requests) = (before.since(world).await, audit.requests());
            figures.cpu_by_service.iter_mut().zip(used.ours).for_each(|(spread, used)| spread.push(used));
            figures.our_cpu.push(used.all_ours());
            figures.our_time.push(time);
            figures.writes.push(requests.iter().filter(|request| request.is_write()).count() as f64);
            if time > SLOW * figures.our_time.quantile(0.5) {
                explain(world, "a release", time, began, used, &requests).await;
            }
            figures.requests.extend(requests);
        }
        figures
    }
}

/// Shows where the time of a slow release went.
async fn explain(world: &World, what: &str, time: f64, began: Timestamp, used: Cpu, requests: &[Request]) {
    let Cpu { etcd, api_server, controllers, .. } = used;
    println!("{what} took {time:.0} ms at {began:.0}; CPU, ms: ours {:.0}, etcd {etcd:.0},", used.all_ours());
    println!("  the API server {api_server:.0}, the controller manager {controllers:.0}");
    let (ended, heap) = last_collection(world).await;
    let ended = ended.duration_since(began).as_millis();
    println!("  the API server's last garbage collection ended at {ended} ms, and its heap has {heap:.0} MiB");
    for Request { what, received, answered, .. } in requests {
        let [from, to] = [received, answered].map(|time| time.duration_since(began).as_millis());
        println!("  {from:5} to {to:5} {what}");
    }
}

impl Figures {
    pub(crate) fn print(&self) {
        println!("time, ms: ours {}\n          native {}", self.our_time, self.native_time);
        println!("time, ours over native: {}", self.our_time.over(&self.native_time));
        println!("writes: {}", self.writes);
        print_counts(&self.requests, self.writes.len());
        println!("CPU, ms: ours {}\n         the controller manager's {}", self.our_cpu, self.controller_cpu);
        let by_service = self.cpu_by_service.each_ref().map(|spread| spread.quantile(0.5));
        println!("  scheduler, executor and status: {by_service:.1?}");
        println!("CPU, ours over the controller manager's: {}", self.our_cpu.over(&self.controller_cpu));
    }
}
