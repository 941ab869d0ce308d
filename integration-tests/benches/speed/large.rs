//! Many idle plans: their memory, what they cost one release, and a restart.

use std::time::Duration;

use kube::{api::ListParams, core::Request};
use rustix::process::Signal;
use tokio::{task::block_in_place, time::Instant};
use tranche_proto::v1;

use crate::{
    fleet::{Census, FIVE_BATCHES, Fleet},
    harness::{Scope, World},
    meters::{Cpu, Memory, until_quiet},
    realistic::{add_config_map, realistic},
    spread::Spread,
    twins::Twins,
};

const FEW: usize = 10;
const ROUNDS: usize = 24;
/// Enough to meet the control plane's own chores: etcd is compacted every five minutes.
const ROUNDS_AMONG_MANY: usize = 120;
const RESTARTS: usize = 3;
const IDLE_MINUTE: Duration = Duration::from_secs(60);

pub(crate) async fn run(world: &World, plans: usize) {
    let census = Census::start(world);
    let idle = async |name: &str, size: usize| {
        let mut fleet = Fleet::new(world, name, size, 100).await;
        fleet.for_each(add_config_map).await;
        fleet.deploy(&census, 0, realistic).await;
        fleet.plan(FIVE_BATCHES).await;
    };
    idle("few", FEW).await;
    let sample = Scope { world, namespace: "few-0".to_owned() }.get("Deployment", "app-0").await;
    println!("a template has {} bytes", sample["spec"]["template"].to_string().len());
    let mut twins = Twins::plain(world, &census).await;
    let among_few = twins.measure(&census, ROUNDS).await;

    idle("many", plans - FEW).await;
    println!("memory: {}", Memory::of(world));
    let among_many = twins.measure(&census, ROUNDS_AMONG_MANY).await;
    for (among, figures) in [(FEW, &among_few), (plans, &among_many)] {
        println!("among {among}, ms: ours {}\n               native {}", figures.our_time, figures.native_time);
    }
    println!("one release, among {plans} over among {FEW}: {}", among_many.our_time.over(&among_few.our_time));

    let before = Cpu::so_far(world).await;
    tokio::time::sleep(IDLE_MINUTE).await;
    println!("CPU in an idle minute: {:.0} ms", before.since(world).await.all_ours());

    let (mut listing, mut restarting) = (Spread::default(), Spread::default());
    for _ in 0..RESTARTS {
        listing.push(list_everything(world).await);
        restarting.push(restart(world, plans + 1).await);
        until_quiet(world).await;
    }
    println!("listing, s: {listing}\nrestart, s: {restarting}\nrestart over listing: {}", restarting.over(&listing));
    println!("memory after a restart: {}", Memory::of(world));
}

/// The seconds that it takes to fetch each kind once, in pages of 500, with nothing parsed but the next page's token.
async fn list_everything(world: &World) -> f64 {
    let began = Instant::now();
    let apps = ["/api/v1/pods", "/apis/apps/v1/deployments", "/apis/apps/v1/replicasets"];
    for path in apps.into_iter().chain(["/apis/tranche.dev/v1/rolloutplans", "/apis/tranche.dev/v1/rollouts"]) {
        let mut params = ListParams::default().limit(500);
        loop {
            let page = world.client.request_text(Request::new(path).list(&params).unwrap()).await.unwrap();
            let token = page.split_once(r#""continue":""#).and_then(|(_, rest)| rest.split('"').next());
            params.continue_token = token.filter(|token| !token.is_empty()).map(str::to_owned);
            if params.continue_token.is_none() {
                break;
            }
        }
    }
    began.elapsed().as_secs_f64()
}

/// The seconds from starting all three services until every plan reads Ready again.
pub(crate) async fn restart(world: &World, plans: usize) -> f64 {
    let services = [&world.executor, &world.scheduler, &world.status];
    for service in services {
        service.lock().stop(Signal::KILL);
    }
    let began = Instant::now();
    block_in_place(|| services.iter().for_each(|service| service.lock().start_again()));
    loop {
        let summary = world.statuses().get_summary(v1::GetSummaryRequest::default()).await;
        if summary
            .map(tonic::Response::into_inner)
            .is_ok_and(|summary| !summary.stale && summary.ready as usize == plans)
        {
            return began.elapsed().as_secs_f64();
        }
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}
