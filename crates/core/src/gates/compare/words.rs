//! What a comparison has found, for people.

use super::evidence::{Evidence, Standard, Totals};
use crate::figures::{count, percentage, rounded};

#[derive(Clone, Copy)]
pub(super) struct Words {
    /// A bad request is one outside a histogram's bucket.
    pub(super) is_of_latency: bool,
    pub(super) is_against_past: bool,
}

impl Words {
    pub(super) fn finding(self, totals: Totals) -> String {
        let Some(rate) = totals.rate().map(percentage) else { return "new pods have served no requests".to_owned() };
        let (verb, again) = if self.is_of_latency { ("are too slow for", " for") } else { ("fail", "") };
        let stable = match totals.stable_rate().map(percentage) {
            Some(rate) if self.is_against_past => format!("stable ones{again} {rate} before the release"),
            Some(rate) => format!("stable ones{again} {rate}"),
            None => "stable ones have served none".to_owned(),
        };
        format!("new pods {verb} {rate} of requests and {stable}, over {} requests", count(totals.requests))
    }

    /// A long good start would hide a late turn for the worse.
    pub(super) fn failure(self, evidence: &Evidence, standard: Standard) -> String {
        if evidence.all.reaches(standard.middle(), standard.negligible) {
            self.finding(evidence.all)
        } else {
            format!("lately {}", self.finding(evidence.lately))
        }
    }

    /// The finding, and what it would take to pass.
    pub(super) fn shortfall(self, evidence: &Evidence, standard: Standard) -> String {
        let need = match evidence.requests_needed(standard) {
            Some(requests) => format!("it needs about {} more", count(rounded(requests, 2).ceil())),
            None => "at these rates it will not pass".to_owned(),
        };
        format!("{}; {need}", self.finding(evidence.all))
    }
}
