//! Random workloads, plans and interference against the real controller, under one checker.
//!
//! `TRANCHE_SEEDS=0..1000` chooses the seeds. A seed fixes what is done, but not how it races with the cluster.

mod case;
mod checker;
mod run;

use std::panic::AssertUnwindSafe;

use futures::{FutureExt, StreamExt, stream};

use crate::harness::{in_namespace, seeds};

const AT_ONCE: usize = 4;

#[test]
fn random_releases_keep_every_rule() {
    in_namespace(async |scope| {
        let attempt = |seed: u64| {
            let run = scope.world.run(async move |scope| run::run(&scope, seed).await);
            AssertUnwindSafe(run).catch_unwind().map(move |result| result.err().map(|_| seed))
        };
        let results: Vec<Option<u64>> =
            stream::iter(seeds("TRANCHE_SEEDS", 0..24)).map(attempt).buffer_unordered(AT_ONCE).collect().await;
        let failed: Vec<u64> = results.iter().flatten().copied().collect();
        assert!(failed.is_empty(), "{} of {} seeds failed: {failed:?}", failed.len(), results.len());
    });
}
