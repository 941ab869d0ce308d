//! Sources of numbers. Each says how to ask and how to read the answer, and the executor makes the request.

mod counts;
mod datadog;
mod json;
mod prometheus;
mod window;

use std::fmt;

pub use self::{
    counts::{Counts, Sides, Tally},
    datadog::{Aggregator, Datadog, DatadogSpec},
    json::{Json, JsonSpec, Method},
    prometheus::Prometheus,
};
pub(crate) use self::{
    counts::{SILENCE, Side},
    window::{WINDOW_VARIABLES, Window},
};
use crate::figures;

/// A question for one source.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    Prometheus(Prometheus),
    Counts(Counts),
    Json(Json),
    Datadog(Datadog),
}

impl Query {
    pub fn provider(&self) -> &dyn Provider {
        match self {
            Self::Prometheus(provider) => provider,
            Self::Counts(provider) => provider,
            Self::Json(provider) => provider,
            Self::Datadog(provider) => provider,
        }
    }
}

pub trait Provider {
    fn question(&self) -> Question<'_>;

    /// What a whole answer says, or why there is none.
    fn read(&self, status: u16, body: &[u8]) -> Result<Measure, String>;
}

/// What to send to a source.
#[derive(Debug, PartialEq)]
pub struct Question<'a> {
    pub method: Method,
    /// What is added to the source's address.
    pub path: Option<&'static str>,
    pub body: Option<Body<'a>>,
}

#[derive(Debug, PartialEq)]
pub enum Body<'a> {
    Form(Vec<(&'static str, String)>),
    Json(&'a str),
}

/// What a source has answered. Every number in it is finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Number(f64),
    /// `has_part` says that `bad` or `good` matched a series of the new pods.
    Counts {
        sides: Sides,
        has_part: bool,
    },
}

impl Measure {
    /// What suggests that a comparison's selectors are wrong, if this is of a healthy version.
    pub fn doubt(self) -> Option<&'static str> {
        match self {
            Self::Number(_) => None,
            Self::Counts { has_part: false, .. } => Some(
                "`bad` matches no series. There may have been no error yet, but if it is misspelt, any version passes",
            ),
            Self::Counts { sides, .. } => (sides.new.rate() >= Some(0.5)).then_some(
                "most requests count as bad, so no version would pass. See whether `good` and `bad` are swapped",
            ),
        }
    }

    fn of_number(value: f64) -> Result<Self, String> {
        if value.is_finite() { Ok(Self::Number(value)) } else { Err(format!("the query gave {value}")) }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) => figures::rounded(*value, figures::EXACT_DIGITS).fmt(f),
            Self::Counts { sides: Sides { new, .. }, .. } => {
                write!(f, "{} bad of {} requests", figures::count(new.bad), figures::count(new.requests))
            }
        }
    }
}

/// Only a 200 has a whole answer. `error` is what the body says went wrong, whatever the status.
fn check_status(status: u16, error: Option<&str>) -> Result<(), String> {
    match (status, error) {
        (200, None) => Ok(()),
        (_, None) => Err(format!("the query got status {status}")),
        (_, Some(error)) => Err(format!("the query failed with status {status}: {error}")),
    }
}

/// A query with its quoted strings left out. PromQL and JSONPath quote alike.
pub(crate) fn outside_quotes(text: &str) -> String {
    let (mut bare, mut quote, mut characters) = (String::new(), None, text.chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '"' | '\'' | '`') => quote = Some(character),
            (None, _) => bare.push(character),
            (Some('"' | '\''), '\\') => drop(characters.next()),
            (Some(_), _) => quote = quote.filter(|quote| *quote != character),
        }
    }
    bare
}
