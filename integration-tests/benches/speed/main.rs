//! Tranche beside Kubernetes' own rolling update. `scripts/bench` runs it, and docs/performance.md has the method.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a benchmark fails by panicking")]

mod fleet;
#[path = "../../tests/cluster/harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
mod harness;
mod large;
mod long_life;
mod meters;
mod releases;
mod spread;

use std::env;

use serde_json::json;

use crate::harness::in_own_installation;

const ALL: [&str; 6] = ["one=20", "burst=100x3", "burst=1000x1", "idle=70", "large=10000", "long=5000"];
const USAGE: &str = "the parts are one=ROUNDS, burst=WORKLOADSxROUNDS, idle=SECONDS, large=PLANS and long=RELEASES";

fn main() {
    let given: Vec<String> = env::args().skip(1).filter(|arg| arg != "--bench").collect();
    for part in if given.is_empty() { ALL.map(String::from).to_vec() } else { given } {
        let (name, numbers) = part.split_once('=').expect(USAGE);
        let numbers: Vec<usize> = numbers.split('x').map(|number| number.parse().expect(USAGE)).collect();
        println!("\n{part}");
        // Each part has a cluster of its own, with TLS, authorization and the chart's rights.
        in_own_installation(json!({}), async |scope| match (name, &numbers[..]) {
            ("one", [rounds]) => releases::one(scope.world, *rounds).await,
            ("burst", [workloads, rounds]) => releases::burst(scope.world, *workloads, *rounds).await,
            ("idle", [seconds]) => releases::idle(scope.world, *seconds).await,
            ("large", [plans]) => large::run(scope.world, *plans).await,
            ("long", [releases]) => long_life::run(scope.world, *releases).await,
            _ => panic!("{USAGE}"),
        });
    }
}
