//! Tranche's requests, from the API server's audit log.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufRead, BufReader, Seek, SeekFrom},
};

use jiff::Timestamp;
use serde_json::Value;

use crate::harness::{SYSTEM, World};

/// A request of ours, whether or not it was refused.
pub(crate) struct Request {
    /// As in `patch deployments`.
    pub(crate) what: String,
    pub(crate) namespace: String,
    pub(crate) name: String,
    pub(crate) is_refused: bool,
    pub(crate) received: Timestamp,
    pub(crate) answered: Timestamp,
}

impl Request {
    pub(crate) fn is_write(&self) -> bool {
        !["get", "list", "watch", "update leases"].iter().any(|it| self.what.starts_with(it))
    }
}

pub(crate) struct Audit(BufReader<File>);

impl Audit {
    pub(crate) fn from_now(world: &World) -> Self {
        let mut log = File::open(world.sandbox.as_ref().unwrap().audit_log()).unwrap();
        log.seek(SeekFrom::End(0)).unwrap();
        Self(BufReader::new(log))
    }

    pub(crate) fn requests(self) -> Vec<Request> {
        // The first and the last line may be caught half written.
        let events = self.0.lines().filter_map(|line| line.unwrap().parse::<Value>().ok());
        let is_ours = |event: &Value| {
            event["user"]["username"].as_str().unwrap().contains(SYSTEM)
                && (event["stage"] == "ResponseStarted" || event["verb"] != "watch")
        };
        let read = |event: Value| {
            let text = |pointer: &str| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
            Request {
                what: format!("{} {}", text("/verb"), text("/objectRef/resource")),
                namespace: text("/objectRef/namespace"),
                name: text("/objectRef/name"),
                is_refused: event["responseStatus"]["code"].as_u64() >= Some(300),
                received: text("/requestReceivedTimestamp").parse().unwrap(),
                answered: text("/stageTimestamp").parse().unwrap(),
            }
        };
        events.filter(is_ours).map(read).collect()
    }
}

/// Prints how many there were of each kind, for each of `rounds`.
pub(crate) fn print_counts(requests: &[Request], rounds: usize) {
    let mut counts = BTreeMap::<String, f64>::new();
    for Request { what, is_refused, .. } in requests {
        *counts.entry(if *is_refused { format!("{what}, refused") } else { what.clone() }).or_default() += 1.0;
    }
    counts.iter().for_each(|(what, count)| println!("  {:6.2} {what}", count / rounds as f64));
}
