//! Thousands of releases on a few plans. Each is of one pod behind a gate, since it is their number that matters.

use std::net::TcpListener;

use kube::{Api, api::DynamicObject};
use tranche_resources::rollout_resource;

use crate::{
    fleet::{Census, Fleet},
    harness::World,
    meters::Memory,
};

const PLANS: usize = 25;
const REPORT_EVERY: usize = 500;

pub(crate) async fn run(world: &World, releases: usize) {
    let monitors = [&world.executor, &world.scheduler, &world.status].map(|service| {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        tokio::task::block_in_place(|| service.lock().restart_with(&[&format!("--monitor={address}")]));
        format!("https://{address}/metrics")
    });
    world.until_serving().await;
    let authority = reqwest::Certificate::from_pem(world.authority.as_bytes()).unwrap();
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([authority]).build().unwrap();

    let (census, mut fleet) = (Census::start(world), Fleet::new(world, "long", PLANS, 5).await);
    fleet.deploy(&census, 1, |app| app).await;
    fleet.plan("before: [{wait: 0s}]").await;
    for done in (PLANS..=releases).step_by(PLANS) {
        fleet.release(&census).await;
        if done % REPORT_EVERY == 0 {
            fleet.until_ready().await;
            let mut series = 0;
            for url in &monitors {
                let text = http.get(url).send().await.unwrap().text().await.unwrap();
                series += text.lines().filter(|line| !line.starts_with('#')).count();
            }
            let rollouts = Api::<DynamicObject>::all_with(world.client.clone(), &rollout_resource());
            let stored = rollouts.list_metadata(&Default::default()).await.unwrap().items.len();
            println!("after {done}: {}, {series} metric series, {stored} Rollouts", Memory::of(world));
        }
    }
}
