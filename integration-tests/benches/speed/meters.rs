//! Processor time and memory from `/proc`, and what the API server counts and stores.

use std::{collections::BTreeMap, fmt, fs, time::Duration};

use jiff::Timestamp;
use kube::{
    api::{GetParams, ListParams},
    core::Request,
};
use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::sleep;

use crate::harness::World;

/// Those of the scheduler, the executor and the status service.
fn pids(world: &World) -> [u32; 3] {
    [&world.scheduler, &world.executor, &world.status].map(|service| service.lock().pid.as_raw_pid().unsigned_abs())
}

/// In milliseconds, over all its threads.
fn cpu_of(pid: u32) -> f64 {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let stats = threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("schedstat")).ok());
    stats.map(|stat| stat.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e6).sum()
}

/// Processor time in milliseconds.
#[derive(Clone, Copy)]
pub(crate) struct Cpu {
    /// The scheduler's, the executor's and the status service's.
    pub(crate) ours: [f64; 3],
    pub(crate) etcd: f64,
    pub(crate) api_server: f64,
    pub(crate) controllers: f64,
}

impl Cpu {
    /// On the real node, only ours is known.
    pub(crate) async fn so_far(world: &World) -> Self {
        let [etcd, api_server, controllers] = match &world.sandbox {
            Some(sandbox) => sandbox.pids().await.map(cpu_of),
            None => [0.0; 3],
        };
        Self { ours: pids(world).map(cpu_of), etcd, api_server, controllers }
    }

    /// What has been used since then.
    pub(crate) async fn since(self, world: &World) -> Self {
        let now = Self::so_far(world).await;
        Self {
            ours: [0, 1, 2].map(|index| now.ours[index] - self.ours[index]),
            etcd: now.etcd - self.etcd,
            api_server: now.api_server - self.api_server,
            controllers: now.controllers - self.controllers,
        }
    }

    pub(crate) fn all_ours(self) -> f64 {
        self.ours.iter().sum()
    }
}

/// Resident memory in MiB, by service.
pub(crate) struct Memory {
    resident: [f64; 3],
    code: f64,
}

impl Memory {
    pub(crate) fn of(world: &World) -> Self {
        let read = |field: &str| {
            pids(world).map(|pid| {
                let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
                let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
                line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
            })
        };
        Self { resident: read("VmRSS:"), code: read("RssFile:").iter().sum() }
    }

    /// The kernel may drop idle pages of code, so only this can be compared from one moment to another.
    pub(crate) fn without_code(&self) -> f64 {
        self.resident.iter().sum::<f64>() - self.code
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (all, data) = (self.resident.iter().sum::<f64>(), self.without_code());
        write!(f, "{all:.1} MiB, {:.1?} by service, and {data:.1} without code", self.resident)
    }
}

/// Returns once the services and the controller manager have all but stopped working.
pub(crate) async fn until_quiet(world: &World) {
    loop {
        let before = Cpu::so_far(world).await;
        sleep(Duration::from_millis(250)).await;
        let used = before.since(world).await;
        if used.all_ours() + used.controllers < 5.0 {
            return;
        }
    }
}

async fn api_server_metrics(world: &World) -> String {
    world.client.request_text(Request::new("").get("metrics", &GetParams::default()).unwrap()).await.unwrap()
}

/// When the API server last finished collecting its garbage, and the MiB of its heap.
pub(crate) async fn last_collection(world: &World) -> (Timestamp, f64) {
    let text = api_server_metrics(world).await;
    let gauge = |name: &str| text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse::<f64>().ok()).unwrap();
    let ended = Timestamp::from_millisecond((gauge("go_memstats_last_gc_time_seconds") * 1000.0) as i64).unwrap();
    (ended, gauge("go_memstats_heap_alloc_bytes") / f64::from(1 << 20))
}

/// Everyone's writes so far, by resource.
pub(crate) async fn all_writes(world: &World) -> BTreeMap<String, f64> {
    let text = api_server_metrics(world).await;
    let counter = r#"(?m)^apiserver_request_total.*,resource="(\w+)".*subresource="(\w*)",verb="(?:POST|PUT|PATCH|DELETE)".* (\S+)$"#;
    let mut writes = BTreeMap::new();
    for (_, [resource, part, count]) in Regex::new(counter).unwrap().captures_iter(&text).map(|it| it.extract()) {
        *writes.entry(format!("{resource} {part}")).or_default() += count.parse::<f64>().unwrap();
    }
    writes
}

/// The bytes of each of our objects, which etcd holds as the same JSON.
pub(crate) async fn stored_sizes(world: &World, plural: &str) -> Vec<f64> {
    #[derive(Deserialize)]
    struct List {
        items: Vec<Box<RawValue>>,
    }
    let request = Request::new(format!("/apis/tranche.dev/v1/{plural}")).list(&ListParams::default().limit(500));
    let list: List = world.client.request(request.unwrap()).await.unwrap();
    list.items.iter().map(|item| item.get().len() as f64).collect()
}
