//! What seeded tests share.

use std::{env, ops::Range};

use serde_json::Value;

/// The seeds that a variable names, as in `0..1000`.
pub(crate) fn seeds(variable: &str, usual: Range<u64>) -> Range<u64> {
    let Ok(range) = env::var(variable) else { return usual };
    let (first, end) = range.split_once("..").unwrap_or_else(|| panic!("{variable} is a range such as 0..1000"));
    first.parse().unwrap()..end.parse().unwrap()
}

/// A count or a percentage, with its arithmetic worked out apart from the product's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Share {
    Count(u32),
    Percent(u32),
}

impl Share {
    pub(crate) fn json(self) -> Value {
        match self {
            Self::Count(count) => count.into(),
            Self::Percent(percent) => format!("{percent}%").into(),
        }
    }

    pub(crate) fn up(self, size: u32) -> u32 {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => (size * percent).div_ceil(100),
        }
    }

    pub(crate) fn down(self, size: u32) -> u32 {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => size * percent / 100,
        }
    }
}
