//! The stretch of time that a query is about.

use std::time::Duration;

use jiff::Timestamp;

use crate::clock::{between, earlier};

pub(crate) const WINDOW_VARIABLES: [&str; 6] =
    ["start", "end", "startSeconds", "endSeconds", "startMillis", "endMillis"];

/// Its ends are whole milliseconds, as finely as any source counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Window {
    pub(crate) start: Timestamp,
    pub(crate) end: Timestamp,
}

impl Window {
    pub(crate) fn new(start: Timestamp, end: Timestamp) -> Self {
        let [start, end] = [start, end].map(|time| Timestamp::from_millisecond(time.as_millisecond()).unwrap_or(time));
        Self { start, end }
    }

    pub(crate) fn ending(end: Timestamp, length: Duration) -> Self {
        Self::new(earlier(end, length), end)
    }

    pub(crate) fn length(self) -> Duration {
        between(self.start, self.end)
    }

    pub(crate) fn variables(self) -> Vec<(&'static str, String)> {
        let forms: [fn(Timestamp) -> String; 3] = [
            |time| format!("{time:.0}"),
            |time| time.as_second().to_string(),
            |time| time.as_millisecond().to_string(),
        ];
        WINDOW_VARIABLES.into_iter().zip(forms.into_iter().flat_map(|form| [self.start, self.end].map(form))).collect()
    }
}
