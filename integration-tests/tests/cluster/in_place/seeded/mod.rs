//! Random workloads, plans and interference against the real controller, under one checker.
//!
//! `TRANCHE_SEEDS=0..1000` chooses the seeds. A seed fixes what is done, but not how it races with the cluster.

mod case;
mod checker;
mod run;

use std::{env, ops::Range, panic::AssertUnwindSafe};

use futures::{FutureExt, StreamExt, stream};

use crate::harness::in_namespace;

const AT_ONCE: usize = 4;

fn seeds() -> Range<u64> {
    let range = env::var("TRANCHE_SEEDS").unwrap_or_else(|_| "0..24".to_owned());
    let (first, end) = range.split_once("..").expect("TRANCHE_SEEDS is a range such as 0..1000");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn random_releases_keep_every_rule() {
    in_namespace(async |scope| {
        let attempt = |seed: u64| {
            let run = scope.world.run(async move |scope| run::run(&scope, seed).await);
            AssertUnwindSafe(run).catch_unwind().map(move |result| result.err().map(|_| seed))
        };
        let results: Vec<Option<u64>> = stream::iter(seeds()).map(attempt).buffer_unordered(AT_ONCE).collect().await;
        let failed: Vec<u64> = results.iter().flatten().copied().collect();
        assert!(failed.is_empty(), "{} of {} seeds failed: {failed:?}", failed.len(), results.len());
    });
}
