//! Tranche beside Kubernetes' own rolling update. `scripts/bench` runs it, and docs/performance.md has the method.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a benchmark fails by panicking")]

mod aborts;
mod audit;
mod features;
mod fleet;
#[path = "../../tests/cluster/harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
mod harness;
mod history;
mod large;
mod long_life;
mod meters;
mod realistic;
mod releases;
mod spread;
mod twins;

use std::env;

use serde_json::json;

use crate::harness::{in_namespace, in_own_installation};

const USAGE: &str = "the parts are one=ROUNDS, burst=WORKLOADSxROUNDS, aborts=WORKLOADSxROUNDS, features=ROUNDS, \
                     real=ROUNDS, idle=SECONDS, large=PLANS, history=PLANS and long=RELEASES";

fn main() {
    for part in env::args().skip(1).filter(|arg| arg != "--bench") {
        let (name, numbers) = part.split_once('=').expect(USAGE);
        let numbers: Vec<usize> = numbers.split('x').map(|number| number.parse().expect(USAGE)).collect();
        println!("\n{part}");
        if let ("real", [rounds]) = (name, &numbers[..]) {
            assert!(env::var_os("TRANCHE_NODE").is_some(), "this part needs the real node: scripts/bench runs it");
            in_namespace(async |scope| releases::real(scope.world, *rounds).await);
            continue;
        }
        // Each part has a cluster of its own, with TLS, authorization and the chart's rights.
        in_own_installation(json!({"allowedAddresses": ["127.0.0.1"]}), async |scope| match (name, &numbers[..]) {
            ("one", [rounds]) => releases::one(scope.world, *rounds).await,
            ("burst", [workloads, rounds]) => releases::burst(scope.world, *workloads, *rounds).await,
            ("aborts", [workloads, rounds]) => aborts::run(scope.world, *workloads, *rounds).await,
            ("features", [rounds]) => features::run(scope.world, *rounds).await,
            ("idle", [seconds]) => releases::idle(scope.world, *seconds).await,
            ("large", [plans]) => large::run(scope.world, *plans).await,
            ("history", [plans]) => history::run(scope.world, *plans).await,
            ("long", [releases]) => long_life::run(scope.world, *releases).await,
            _ => panic!("{USAGE}"),
        });
    }
}
