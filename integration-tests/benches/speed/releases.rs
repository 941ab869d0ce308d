//! The time, requests and processor time of plain releases.

use std::{collections::BTreeMap, time::Duration};

use serde_json::json;

use crate::{
    audit::{Audit, print_counts},
    fleet::{Census, FIVE_BATCHES, Fleet, REPLICAS},
    harness::{App, World},
    meters::{Cpu, Memory, all_writes, until_quiet},
    spread::Spread,
    twins::Twins,
};

pub(crate) async fn one(world: &World, rounds: usize) {
    until_quiet(world).await;
    println!("memory, empty: {}", Memory::of(world));
    let census = Census::start(world);
    Twins::plain(world, &census).await.measure(&census, rounds).await.print();
}

/// The same workloads are released with plans and without, in turn.
pub(crate) async fn burst(world: &World, workloads: usize, rounds: usize) {
    let (census, mut fleet) = (Census::start(world), Fleet::new(world, "burst", workloads, 10).await);
    fleet.deploy(&census, REPLICAS, |app| app).await;
    let (mut times, mut has_plans) = ([Spread::default(), Spread::default()], false);
    // For each release, without a plan and with one.
    let mut costs = BTreeMap::<String, [f64; 2]>::new();
    for is_ours in (0..rounds).flat_map(|round| [round % 2 == 1, round % 2 == 0]) {
        match (is_ours, std::mem::replace(&mut has_plans, is_ours)) {
            (true, false) => fleet.plan(FIVE_BATCHES).await,
            (false, true) => fleet.delete_plans().await,
            _ => {}
        }
        let (writes, cpu) = (all_writes(world).await, Cpu::so_far(world).await);
        times[usize::from(is_ours)].push(fleet.release(&census).await);
        let used = cpu.since(world).await;
        let Cpu { etcd, api_server, controllers, .. } = used;
        let used =
            [("ours", used.all_ours()), ("etcd", etcd), ("API server", api_server), ("controllers", controllers)];
        let mut add = |name: String, cost: f64| {
            costs.entry(name).or_default()[usize::from(is_ours)] += cost / (workloads * rounds) as f64;
        };
        used.into_iter().for_each(|(name, time)| add(format!("ms of CPU, {name}"), time));
        for (resource, count) in all_writes(world).await {
            add(format!("writes of {resource}"), count - writes.get(&resource).unwrap_or(&0.0));
        }
        fleet.until_ready().await;
    }
    let [native, ours] = times;
    println!("time, s: ours {ours}\n         native {native}\ntime, ours over native: {}", ours.over(&native));
    println!("  native    ours");
    for (name, [native, ours]) in costs.iter().filter(|(_, [native, ours])| native + ours >= 0.1) {
        println!("{native:8.1}{ours:8.1} {name}");
    }
}

/// On the real node, with web servers that are probed every second.
pub(crate) async fn real(world: &World, rounds: usize) {
    let serve = json!(["sh", "-c", "trap exit TERM; touch /tmp/index.html; httpd -f -p 8080 -h /tmp & wait"]);
    let probe = json!({"httpGet": {"port": 8080}, "periodSeconds": 1});
    let server = |app: App| {
        let fields = [("command", &serve), ("readinessProbe", &probe), ("imagePullPolicy", &json!("Never"))];
        let with = |app: App, (field, value): (&str, &serde_json::Value)| {
            app.with(&["spec", "template", "spec", "containers", "0", field], value.clone())
        };
        fields.into_iter().fold(app, with)
    };
    let census = Census::start(world);
    let mut fleets = [Fleet::new(world, "native", 1, 1).await, Fleet::new(world, "ours", 1, 1).await];
    for fleet in &mut fleets {
        fleet.deploy(&census, REPLICAS, server).await;
    }
    fleets[1].plan(FIVE_BATCHES).await;
    let mut times = [Spread::default(), Spread::default()];
    for index in (0..rounds).flat_map(|round| [round % 2, 1 - round % 2]) {
        times[index].push(fleets[index].release(&census).await);
        fleets[index].until_ready().await;
    }
    let [native, ours] = times;
    println!("time, s: ours {ours}\n         native {native}\ntime, ours over native: {}", ours.over(&native));
}

pub(crate) async fn idle(world: &World, seconds: usize) {
    let (census, mut fleet) = (Census::start(world), Fleet::new(world, "idle", 10, 10).await);
    fleet.deploy(&census, 2, |app| app).await;
    fleet.plan(FIVE_BATCHES).await;
    fleet.release(&census).await;
    fleet.until_ready().await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    let audit = Audit::from_now(world);
    tokio::time::sleep(Duration::from_secs(seconds as u64)).await;
    print_counts(&audit.requests(), 1);
}
