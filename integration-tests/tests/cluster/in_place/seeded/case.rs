//! A random workload and plan, with the arithmetic worked out apart from the product's.

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::harness::{App, Share};

#[derive(Debug)]
pub(super) struct Case {
    pub(super) size: u32,
    pub(super) recreates: bool,
    /// Each batch's running total, and whether an approval follows. The last is 100%.
    pub(super) batches: Vec<(Share, bool)>,
    surge: Share,
    unavailable: Share,
    keeps_sets: bool,
    start_after: u32,
}

impl Case {
    pub(super) fn new(rng: &mut StdRng) -> Self {
        use Share::{Count, Percent};
        let surge = *[Count(0), Count(1), Count(1), Count(2), Count(4), Percent(25), Percent(50)].choose(rng).unwrap();
        let unavailable = [Count(1), Count(2), Percent(25), Count(0), Count(0), Count(0)];
        // The API server refuses a budget of nothing.
        let unavailable = *unavailable[..if matches!(surge, Count(0)) { 3 } else { 6 }].choose(rng).unwrap();
        let totals = [Count(1), Percent(rng.random_range(10..50)), Percent(rng.random_range(50..100))];
        let mut batches = Vec::new();
        for to in totals {
            batches.extend(rng.random_bool(0.6).then(|| (to, rng.random_bool(0.8))));
        }
        batches.push((Percent(100), rng.random_bool(0.4)));
        Self {
            size: rng.random_range(1..=12),
            recreates: rng.random_bool(0.12),
            batches,
            surge,
            unavailable,
            keeps_sets: rng.random_bool(0.75),
            start_after: *[0, 0, 40, 150].choose(rng).unwrap(),
        }
    }

    pub(super) fn app(&self, tag: &str) -> App {
        let app = App::new("web", self.size)
            .version(tag)
            .budget(self.surge.json(), self.unavailable.json())
            .with(&["spec", "revisionHistoryLimit"], if self.keeps_sets { 10 } else { 0 })
            .pods("start-after", &format!("{}ms", self.start_after))
            .pods("state", if is_broken(tag) { "unready" } else { "ready" });
        if self.recreates { app.with(&["spec", "strategy"], json!({"type": "Recreate"})) } else { app }
    }

    pub(super) fn plan(&self) -> String {
        let batch = |(to, is_gated): &(Share, bool)| json!({"to": to.json(), "after": Vec::from_iter(is_gated.then(|| json!({"approval": {}})))});
        json!({"batches": self.batches.iter().map(batch).collect::<Vec<_>>(), "historyLimit": 3}).to_string()
    }

    pub(super) fn surge(&self, size: u32) -> u32 {
        if self.recreates { 0 } else { self.surge.up(size) }
    }

    /// The fewest available pods that the budget allows.
    pub(super) fn floor(&self, size: u32) -> u32 {
        let unavailable = self.unavailable.down(size).max((self.surge(size) == 0).into());
        if self.recreates { 0 } else { size.saturating_sub(unavailable) }
    }

    /// The new pods once this batch is done.
    pub(super) fn goal(&self, batch: usize, size: u32) -> u32 {
        if batch + 1 == self.batches.len() {
            return size;
        }
        let most = if size == 1 && self.surge(size) > 0 { 1 } else { size.saturating_sub(1) };
        self.batches[..=batch].iter().map(|(to, _)| to.up(size)).max().unwrap().min(most)
    }

    /// The old pods at the gate after this batch.
    pub(super) fn old_at_gate(&self, batch: usize, size: u32) -> u32 {
        let is_retired = self.recreates || batch + 1 == self.batches.len();
        if is_retired { 0 } else { size.min(size + self.surge(size) - self.goal(batch, size)) }
    }

    /// The batch at whose gate a rollout stops, if it runs from batch `from`.
    pub(super) fn next_stop(&self, from: usize) -> usize {
        (from..self.batches.len()).find(|batch| self.batches[*batch].1).unwrap_or(self.batches.len() - 1)
    }
}

/// Pods of these versions never become ready.
pub(super) fn is_broken(tag: &str) -> bool {
    tag.starts_with("bad")
}
