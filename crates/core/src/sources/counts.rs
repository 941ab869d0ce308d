//! How many requests each version served in a window, and how many went wrong, from Prometheus's counters.

use std::time::Duration;

use jiff::Timestamp;

use super::{
    Measure, Provider, Question, Window,
    prometheus::{data_in, instant_query, number_in},
};
use crate::{clock::between, json::items};

/// A counter that has had no sample for this long is no longer scraped.
pub(crate) const SILENCE: Duration = Duration::from_secs(120);
/// How far back a counter's value at the start of a window is looked for. With none, it is new and began at 0.
const MEMORY: Duration = Duration::from_secs(900);
/// The label that tells the four sums apart.
const LABEL: &str = "sum";

/// One query for both sides, so that they are read from the same data.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    pub query: String,
    pub time: Timestamp,
    /// The part of the requests that is counted is the good one.
    pub counts_good: bool,
}

/// One version's counters, as selectors.
pub(crate) struct Side {
    pub(crate) part: String,
    pub(crate) total: String,
    pub(crate) window: Window,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sides {
    pub new: Tally,
    pub stable: Tally,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub requests: f64,
    pub bad: f64,
}

impl Tally {
    /// `None` with no requests.
    pub(crate) fn rate(self) -> Option<f64> {
        (self.requests > 0.0).then(|| self.bad / self.requests)
    }
}

impl Counts {
    pub(crate) fn new(new: &Side, stable: &Side, counts_good: bool) -> Self {
        let time = new.window.end;
        let sums = [("new", new), ("stable", stable)].into_iter().flat_map(|(name, side)| {
            [("part", &side.part), ("total", &side.total)].map(|(what, selector)| {
                format!(r#"label_replace({}, "{LABEL}", "{name} {what}", "", "")"#, rise(selector, side.window, time))
            })
        });
        Self { query: Vec::from_iter(sums).join(" or "), time, counts_good }
    }

    /// `None` if the pods have no such counter.
    fn tally(&self, side: &str, sum: impl Fn(&str) -> Option<f64>) -> Result<Option<Tally>, String> {
        let Some(requests) = sum(&format!("{side} total")) else { return Ok(None) };
        let field = if self.counts_good { "good" } else { "bad" };
        let part = match sum(&format!("{side} part")) {
            Some(part) => part,
            None if self.counts_good => return Err(format!("`good` matched no series of the {side} pods")),
            // A counter of errors often appears only with the first one.
            None => 0.0,
        };
        // Two counters are not always read at the very same moment.
        if part < 0.0 || requests < 0.0 || part > requests * 1.1 + 1.0 {
            return Err(format!("`{field}` counted {part} of the {side} pods' requests, and `total` only {requests}"));
        }
        let part = part.min(requests);
        Ok(Some(Tally { requests, bad: if self.counts_good { requests - part } else { part } }))
    }
}

/// By how much the counters rose in a window, for a query at `time`.
///
/// `increase` would guess at the window's edges, and miss a counter's first sample. These differences are exact, and
/// add up from one window to the next. A counter that is new or has fallen is taken whole.
fn rise(selector: &str, window: Window, time: Timestamp) -> String {
    let last = |at: Timestamp, within: Duration| {
        let offset = Some(between(at, time).as_millis()).filter(|offset| *offset > 0);
        let offset = offset.map(|offset| format!(" offset {offset}ms")).unwrap_or_default();
        format!("last_over_time({selector}[{}ms]{offset})", within.as_millis())
    };
    let (end, start) = (last(window.end, window.length().max(SILENCE)), last(window.start, MEMORY));
    format!("sum({end} - {start} >= 0 or {end})")
}

impl Provider for Counts {
    fn question(&self) -> Question<'_> {
        instant_query(vec![("query", self.query.clone()), ("time", self.time.to_string())])
    }

    fn read(&self, status: u16, body: &[u8]) -> Result<Measure, String> {
        let (data, mut sums) = (data_in(status, body)?, Vec::new());
        for series in items(&data["result"]) {
            sums.push((&series["metric"][LABEL], number_in(&series["value"])?));
        }
        let sum = |name: &str| sums.iter().find(|(label, _)| **label == name).map(|(_, value)| *value);
        let new = self.tally("new", sum)?.ok_or("`total` matched no series of the new pods")?;
        let sides = Sides { new, stable: self.tally("stable", sum)?.unwrap_or_default() };
        Ok(Measure::Counts { sides, has_part: sum("new part").is_some() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_counter_that_is_missing_is_no_data_unless_it_counts_errors() {
        // The new pods' part and total, and then the stable ones'.
        for (counts_good, sums, expected) in [
            (false, "3 100 4 900", Ok([3.0, 100.0, 4.0, 900.0])),
            (true, "97 100 896 900", Ok([3.0, 100.0, 4.0, 900.0])),
            (false, "- 100 - 900", Ok([0.0, 100.0, 0.0, 900.0])),
            (true, "101 100 - -", Ok([0.0, 100.0, 0.0, 0.0])),
            (false, "- - 4 900", Err("`total` matched no series of the new pods")),
            (true, "- 100 896 900", Err("`good` matched no series of the new pods")),
            (true, "97 100 - 900", Err("`good` matched no series of the stable pods")),
            (false, "100 3 900 4", Err("`bad` counted 100 of the new pods' requests, and `total` only 3")),
            (false, "NaN 100 4 900", Err("the query gave NaN")),
        ] {
            let given = ["new part", "new total", "stable part", "stable total"].into_iter().zip(sums.split(' '));
            let series = |(name, value)| json!({"metric": {"sum": name}, "value": [1, value]});
            let result: Value = given.filter(|(_, value)| *value != "-").map(series).collect();
            let body = json!({"status": "success", "data": {"resultType": "vector", "result": result}}).to_string();
            let sides = |[bad, requests, stable_bad, stable_requests]: [f64; 4]| {
                let stable = Tally { requests: stable_requests, bad: stable_bad };
                Measure::Counts {
                    sides: Sides { new: Tally { requests, bad }, stable },
                    has_part: !sums.starts_with('-'),
                }
            };
            let counts = Counts { query: String::new(), time: Timestamp::UNIX_EPOCH, counts_good };
            assert_eq!(counts.read(200, body.as_bytes()), expected.map(sides).map_err(String::from), "{sums}");
        }
    }
}
