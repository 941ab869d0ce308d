//! Processor time and memory from `/proc`, and requests from the API server's audit log.

use std::{collections::BTreeMap, fs, time::Duration};

use serde_json::Value;
use tokio::time::sleep;

use crate::harness::{SYSTEM, World};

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

pub(crate) fn our_cpu(world: &World) -> [f64; 3] {
    pids(world).map(cpu_of)
}

pub(crate) async fn controller_cpu(world: &World) -> f64 {
    cpu_of(world.sandbox.as_ref().unwrap().controller_manager_pid().await)
}

/// Resident memory, the programs' own pages included.
pub(crate) fn memory(world: &World) -> String {
    let read = |field: &str| {
        pids(world).map(|pid| {
            let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
            let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
            line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
        })
    };
    let (resident, files) = (read("VmRSS:"), read("RssFile:").iter().sum::<f64>());
    format!("{:.1} MiB, {resident:.1?} by service, of which {files:.1} is code", resident.iter().sum::<f64>())
}

/// Returns once the services and the controller manager have all but stopped working.
pub(crate) async fn until_quiet(world: &World) {
    let busy = async || our_cpu(world).iter().sum::<f64>() + controller_cpu(world).await;
    loop {
        let before = busy().await;
        sleep(Duration::from_millis(250)).await;
        if busy().await - before < 5.0 {
            return;
        }
    }
}

/// Reads the audit log from where it last stopped.
pub(crate) struct Audit<'a> {
    world: &'a World,
    lines_read: usize,
}

impl<'a> Audit<'a> {
    pub(crate) fn from_now(world: &'a World) -> Self {
        let mut audit = Self { world, lines_read: 0 };
        audit.requests();
        audit
    }

    /// Counts our requests by verb and resource, refused ones included.
    pub(crate) fn requests(&mut self) -> BTreeMap<String, u32> {
        let log = fs::read_to_string(self.world.sandbox.as_ref().unwrap().audit_log()).unwrap();
        let mut counts = BTreeMap::new();
        for line in log.split_inclusive('\n').skip(self.lines_read).filter(|line| line.ends_with('\n')) {
            self.lines_read += 1;
            let event: Value = serde_json::from_str(line).unwrap();
            let is_ours = event["user"]["username"].as_str().unwrap().contains(SYSTEM);
            if is_ours && (event["stage"] == "ResponseStarted" || event["verb"] != "watch") {
                let (verb, resource) = (event["verb"].as_str().unwrap(), event["objectRef"]["resource"].as_str());
                *counts.entry(format!("{verb} {}", resource.unwrap_or_default())).or_default() += 1;
            }
        }
        counts
    }
}
