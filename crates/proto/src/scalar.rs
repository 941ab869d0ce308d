//! Times, numbers and lists, and the ways in which protobuf leaves a field out.

use std::time::Duration;

use jiff::Timestamp;
use tranche_core::fields::{Period, Violation};

pub fn to_timestamp(time: Timestamp) -> prost_types::Timestamp {
    prost_types::Timestamp { seconds: time.as_second(), nanos: time.subsec_nanosecond() }
}

pub fn from_timestamp(time: prost_types::Timestamp) -> Timestamp {
    Timestamp::new(time.seconds, time.nanos).unwrap_or_default()
}

pub fn to_duration(duration: Duration) -> prost_types::Duration {
    duration.try_into().unwrap_or(prost_types::Duration { seconds: i64::MAX, nanos: 0 })
}

pub fn from_duration(field: &str, duration: prost_types::Duration) -> Result<Duration, Violation> {
    duration.try_into().map_err(|_| Violation::new(field, "must not be negative"))
}

pub(crate) fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

pub(crate) fn required<T>(field: &str, value: Option<T>) -> Result<T, Violation> {
    value.ok_or_else(|| Violation::new(field, "is required, and must be of a kind that this version knows"))
}

/// Refuses a value from a later version, where prost would take it for the default.
pub(crate) fn known<T: TryFrom<i32>>(field: &str, value: i32) -> Result<T, Violation> {
    T::try_from(value).map_err(|_| Violation::new(field, format!("{value} is not a value that this version knows")))
}

pub(crate) fn read_each<W, T>(
    path: &str,
    items: Vec<W>,
    read: fn(&str, W) -> Result<T, Violation>,
) -> Result<Vec<T>, Violation> {
    items.into_iter().enumerate().map(|(index, item)| read(&format!("{path}[{index}]"), item)).collect()
}

pub(crate) fn read_period(field: &str, duration: Option<prost_types::Duration>) -> Result<Option<Period>, Violation> {
    duration.map(|duration| to_period(field, duration)).transpose()
}

pub(crate) fn to_period(field: &str, duration: prost_types::Duration) -> Result<Period, Violation> {
    from_duration(field, duration)?.try_into().map_err(|cause: String| Violation::new(field, cause))
}

/// Holds a number to the same limits as in a plan file.
pub(crate) fn as_written<T: std::str::FromStr<Err = String>>(
    field: &str,
    value: impl ToString,
) -> Result<T, Violation> {
    value.to_string().parse().map_err(|cause: String| Violation::new(field, cause))
}
