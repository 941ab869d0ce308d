//! The statistics of a comparison. docs/comparing.md explains them.
//!
//! Each of three tests keeps a *wealth*, as a logarithm. It is what a gambler would have who bets, at fair odds, against
//! the test's hypothesis. If that is true, the chance of ever turning 1 into 20 is at most 1 in 20, however often one looks.

use libm::lgamma;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sources::{Sides, Tally};

/// The shares of its wealth that the test of "no worse" bets. Small ones do best on a small difference.
const STAKES: [f64; 4] = [0.1, 0.3, 0.6, 0.9];
/// Pods are scraped at different moments, so one may see an outage first. This keeps one reading from failing it.
const LONGEST_ODDS: f64 = 10.0;
/// The part of a wealth that is bet little by little, so that a test can still turn after a long run the other way.
const RESERVE: f64 = 0.25;
/// The numbers of errors that may come as one. The test of "too much worse" allows for whichever suits it best.
const BURSTS: [f64; 9] = [0.1, 1.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 8192.0, 65536.0];
/// The share of readings that may fit no burst at all, as at the edge of an outage.
const OUTLIERS: f64 = 0.03;
/// The test of "not negligible" bets on a rate that is this share of the negligible one.
const QUIET: f64 = 0.2;
/// How much of what happened lately still counts after one more reading.
const FADING: f64 = 0.9;
/// However many requests they have, fewer readings than this are too short a look.
pub(super) const LEAST_READINGS: u32 = 5;

/// What a check asks for.
#[derive(Clone, Copy)]
pub(super) struct Standard {
    pub(super) tolerance: f64,
    pub(super) negligible: f64,
    pub(super) confidence: f64,
}

impl Standard {
    /// The wealth that settles a test.
    fn proof(self) -> f64 {
        -(1.0 - self.confidence).ln()
    }

    /// A ratio of the two rates that is never held against a version, however sure it is.
    fn harmless(self) -> f64 {
        1.0 + (self.tolerance - 1.0) / 10.0
    }

    /// Beside pods that fail most requests, even failing all is within the tolerance. That shows nothing.
    fn can_be_exceeded(self, stable_rate: f64) -> bool {
        stable_rate * self.tolerance < 1.0
    }

    /// Halfway from equal to the tolerance.
    pub(super) fn middle(self) -> f64 {
        self.tolerance.sqrt()
    }

    /// What one request with this chance of being bad adds to the wealth against "not negligible".
    fn quiet_gain(self, rate: f64) -> f64 {
        self.negligible * (1.0 - QUIET) + rate * QUIET.ln()
    }
}

/// What the readings so far add up to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Evidence {
    readings: u32,
    /// Those in which both sides had requests, and one had an error.
    contests: u32,
    pub(super) all: Totals,
    /// Of the readings in which both sides had requests, with the older ones fading.
    pub(super) lately: Totals,
    /// The wealth against "no worse", for each stake.
    worse: Vec<f64>,
    /// The wealth against "not negligible".
    quiet: f64,
    /// For each size of burst, the log of the readings' likelihood if the new pods are as they seem, or no worse than halfway.
    if_tolerable: Vec<f64>,
    /// The same if they are as bad as the tolerance.
    if_intolerable: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Totals {
    pub requests: f64,
    bad: f64,
    stable_requests: f64,
    /// The new pods' requests in readings when the stable ones had some too.
    paired_requests: f64,
    /// How many of those would have been bad at the stable pods' rate of the time.
    expected_bad: f64,
}

impl Totals {
    pub fn rate(self) -> Option<f64> {
        Tally { requests: self.requests, bad: self.bad }.rate()
    }

    /// Each reading weighs as it does for the new pods, so an outage at a small batch skews neither side.
    pub fn stable_rate(self) -> Option<f64> {
        Tally { requests: self.paired_requests, bad: self.expected_bad }.rate()
    }

    /// Whether the new pods' rate matters, and is at least this many times the stable ones'.
    pub(super) fn reaches(self, ratio: f64, negligible: f64) -> bool {
        let rate = self.rate().unwrap_or_default();
        rate > 0.0 && rate >= negligible && rate >= ratio * self.stable_rate().unwrap_or_default()
    }

    fn then(self, weight: f64, Sides { new, stable }: Sides) -> Self {
        let add = |sum: f64, more: f64| tidy(sum * weight + more);
        Self {
            requests: add(self.requests, new.requests),
            bad: add(self.bad, new.bad),
            stable_requests: add(self.stable_requests, stable.requests),
            paired_requests: add(self.paired_requests, stable.rate().map_or(0.0, |_| new.requests)),
            expected_bad: add(self.expected_bad, stable.rate().unwrap_or_default() * new.requests),
        }
    }

    /// The ratio of the rates, drawn toward 1 while there are few errors.
    fn likely_ratio(self) -> f64 {
        const PRIOR_ERRORS: f64 = 10.0;
        let paired_bad = self.rate().unwrap_or_default() * self.paired_requests;
        (paired_bad + PRIOR_ERRORS) / (self.expected_bad + PRIOR_ERRORS)
    }
}

impl Evidence {
    /// The new pods must have had requests.
    pub(super) fn add(&mut self, sides: Sides, standard: Standard) {
        let Sides { new, stable } = sides;
        let gain = new.requests * standard.quiet_gain(new.rate().unwrap_or_default());
        self.quiet = tidy(with_reserve(self.quiet, self.readings) + gain);
        if stable.requests > 0.0 && new.bad + stable.bad > 0.0 {
            let (share, errors) = (new.requests / (new.requests + stable.requests), new.bad + stable.bad);
            self.bet_on_worse(new.bad / errors / share_of_errors(share, standard.harmless()));
            if standard.can_be_exceeded(stable.rate().unwrap_or_default()) {
                let ratios = [self.all.likely_ratio().min(standard.middle()), standard.tolerance];
                self.weigh(new.bad, errors, ratios.map(|ratio| share_of_errors(share, ratio)));
            }
            self.contests = self.contests.saturating_add(1);
        }
        if stable.requests > 0.0 {
            self.lately = self.lately.then(FADING, sides);
        }
        self.all = self.all.then(1.0, sides);
        self.readings = self.readings.saturating_add(1);
    }

    /// `odds` is the new pods' share of the errors, over the share that would be fair.
    fn bet_on_worse(&mut self, odds: f64) {
        self.worse.resize(STAKES.len(), 0.0);
        for (wealth, stake) in self.worse.iter_mut().zip(STAKES) {
            *wealth = tidy(with_reserve(*wealth, self.contests) + (stake * (odds.min(LONGEST_ODDS) - 1.0)).ln_1p());
        }
    }

    fn weigh(&mut self, new_errors: f64, errors: f64, shares: [f64; 2]) {
        let mut hypotheses = [&mut self.if_tolerable, &mut self.if_intolerable];
        for (sums, share) in hypotheses.iter_mut().zip(shares) {
            sums.resize(BURSTS.len(), 0.0);
            sums.iter_mut().zip(BURSTS).for_each(|(sum, burst)| *sum += likelihood(new_errors, errors, share, burst));
        }
        // Only their differences matter.
        let best = largest(hypotheses.iter().flat_map(|sums| sums.iter()));
        hypotheses.into_iter().flatten().for_each(|sum| *sum = tidy(*sum - best));
    }

    /// The wealth against "too much worse".
    fn tolerable(&self) -> f64 {
        if self.if_tolerable.is_empty() { 0.0 } else { mean(&self.if_tolerable) - largest(&self.if_intolerable) }
    }

    pub(super) fn shows_worse(&self, standard: Standard) -> bool {
        self.contests > 0
            && mean(&self.worse) >= standard.proof()
            && self.lately.reaches(standard.middle(), standard.negligible)
    }

    pub(super) fn shows_good_enough(&self, standard: Standard) -> bool {
        self.readings >= LEAST_READINGS
            && self.quiet.max(self.tolerable()) >= standard.proof()
            && !self.all.reaches(standard.tolerance, standard.negligible)
    }

    /// Whether it is odd that the new pods had no requests in a reading. `may_lag` says that samples may be missing.
    pub(super) fn expected_requests(&self, stable: Tally, may_lag: bool) -> bool {
        const ODD: f64 = 10.0;
        let Totals { requests, stable_requests, .. } = self.all;
        stable_requests > 0.0 && requests / stable_requests * stable.requests >= ODD
            || may_lag && requests / f64::from(self.readings.max(1)) >= ODD
    }

    /// About how many more requests the new pods must serve to pass, if the rates stay. `None` if no number would do.
    pub(super) fn requests_needed(&self, standard: Standard) -> Option<f64> {
        let (all, rate) = (self.all, self.all.rate().unwrap_or_default());
        let needed = |wealth: f64, gain: f64| (gain > 0.0).then(|| (standard.proof() - wealth).max(0.0) / gain);
        let by_quiet = needed(with_reserve(self.quiet, self.readings), standard.quiet_gain(rate));
        let by_comparison = all.stable_rate().filter(|rate| standard.can_be_exceeded(*rate)).and_then(|stable_rate| {
            let share = all.requests / (all.requests + all.stable_requests);
            let [seen, assumed, limit] =
                [all.likely_ratio(), all.likely_ratio().min(standard.middle()), standard.tolerance]
                    .map(|ratio| share_of_errors(share, ratio));
            let for_each_error = seen * (assumed / limit).ln() + (1.0 - seen) * ((1.0 - assumed) / (1.0 - limit)).ln();
            needed(self.tolerable(), for_each_error * (rate + stable_rate * (1.0 - share) / share))
        });
        let for_readings = all.requests / f64::from(self.readings.max(1));
        let for_readings = for_readings * f64::from(LEAST_READINGS.saturating_sub(self.readings).max(1));
        let least = by_quiet.into_iter().chain(by_comparison).reduce(f64::min);
        least.filter(|_| !all.reaches(standard.tolerance, standard.negligible)).map(|least| least.max(for_readings))
    }
}

/// What pods with this share of the requests would have of the errors, if they were so many times as bad as the rest.
fn share_of_errors(share: f64, ratio: f64) -> f64 {
    (ratio * share / (ratio * share + 1.0 - share)).clamp(1e-9, 1.0 - 1e-9)
}

/// A wealth after this many bets, with the next part of the reserve added.
fn with_reserve(wealth: f64, bets: u32) -> f64 {
    let left_after = |bets: f64| RESERVE / (bets + 1.0).sqrt();
    match f64::from(bets) {
        0.0 => (1.0 - left_after(1.0)).ln(),
        bets => sum(&[wealth, (left_after(bets) - left_after(bets + 1.0)).ln()]),
    }
}

/// The log of the chance that so many of the errors are the new pods'. It is beta-binomial, which spreads like bursts.
fn likelihood(new_errors: f64, errors: f64, share: f64, burst: f64) -> f64 {
    let beta = |a: f64, b: f64| lgamma(a) + lgamma(b) - lgamma(a + b);
    let (stable_errors, a, b) = (errors - new_errors, errors / burst * share, errors / burst * (1.0 - share));
    let even = -errors.ln_1p();
    let ways = even - beta(new_errors + 1.0, stable_errors + 1.0);
    let in_bursts = ways + beta(new_errors + a, stable_errors + b) - beta(a, b);
    sum(&[(1.0 - OUTLIERS).ln() + in_bursts, OUTLIERS.ln() + even])
}

fn largest<'a>(numbers: impl IntoIterator<Item = &'a f64>) -> f64 {
    numbers.into_iter().copied().fold(f64::MIN, f64::max)
}

/// Of numbers that are given as logarithms, and as one.
fn sum(logs: &[f64]) -> f64 {
    let top = largest(logs);
    top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln()
}

fn mean(logs: &[f64]) -> f64 {
    sum(logs) - (logs.len() as f64).ln()
}

/// With few enough digits that it is read back from JSON as it was written.
fn tidy(number: f64) -> f64 {
    const LARGEST: f64 = 1e11;
    if number.is_nan() { 0.0 } else { (number.clamp(-LARGEST, LARGEST) * 1e4).round() / 1e4 }
}
