//! Which requests go to the new pods. The doc comments of the parts with a schema become the CRD's descriptions.

use std::{borrow::Cow, fmt, str::FromStr};

use regex_syntax::ast::{ErrorKind, parse::Parser};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};
use serde_json::{Value, json};

use crate::fields::{
    Violations, cel, check_text,
    limits::{MAX_HEADER_MATCHES, MAX_HEADER_NAME, MAX_HEADER_VALUE},
};

/// A share of requests, in tenths of a percent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight(u32);

impl Weight {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(1000);

    /// `None` past 100%.
    pub fn from_permille(permille: u32) -> Option<Self> {
        Some(Self(permille)).filter(|weight| *weight <= Self::ALL)
    }

    pub fn permille(self) -> u32 {
        self.0
    }

    /// The share that `part` is of `whole`, rounded down.
    pub fn of(part: u32, whole: u32) -> Self {
        let permille = u64::from(part.min(whole)) * u64::from(Self::ALL.0) / u64::from(whole.max(1));
        Self(permille.try_into().unwrap_or_default())
    }
}

impl FromStr for Weight {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let parts = text.strip_suffix('%').map(|number| number.split_once('.').unwrap_or((number, "0")));
        match parts.filter(|(whole, tenths)| is_digits(whole) && is_digits(tenths)) {
            None if is_digits(text) => Err(format!("{text} needs a percent sign, as in {text}%")),
            None => Err(format!("{text:?} is not a percentage such as 10% or 0.5%")),
            Some((_, tenths)) if tenths.len() > 1 => Err(format!("{text} is finer than the limit of 0.1%")),
            Some((whole, tenths)) => (format!("{whole}{tenths}").parse().ok())
                .and_then(Self::from_permille)
                .ok_or_else(|| format!("{text} is more than 100%")),
        }
    }
}

impl fmt::Display for Weight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", f64::from(self.0) / 10.0)
    }
}

impl Serialize for Weight {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Weight {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(D::Error::custom)
    }
}

impl JsonSchema for Weight {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Weight".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "maxLength": 6, "pattern": "^(100([.]0)?|[0-9]{1,2}([.][0-9])?)%$"})
    }
}

/// Which requests this batch's pods get. They run on top of the stable pods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "traffic such as {weight: 10%}")]
#[schemars(extend("x-kubernetes-validations" = json!([cel::rule("has(self.weight) || has(self.headers) && size(self.headers) > 0", NEEDS_ONE)])))]
pub struct ShiftSpec {
    /// Their share of the routes' requests, such as 10% or 0.5%.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<Weight>,
    /// They get every request that has all of these headers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_HEADER_MATCHES))]
    pub headers: Vec<HeaderMatch>,
}

const NEEDS_ONE: &str = "needs a weight, headers, or both";

/// A header that a request must have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a header such as {name: X-Canary, value: \"yes\"}")]
pub struct HeaderMatch {
    /// Its name, in any case.
    #[schemars(length(min = 1, max = MAX_HEADER_NAME), pattern("^[-A-Za-z0-9!#$%&'*+.^_`|~]+$"))]
    pub name: String,
    /// Its value.
    #[schemars(length(min = 1, max = MAX_HEADER_VALUE))]
    pub value: String,
    /// Exact (the default), or RegularExpression if the router supports that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<MatchType>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString,
)]
pub enum MatchType {
    #[default]
    Exact,
    RegularExpression,
}

impl ShiftSpec {
    pub fn resolve(&self) -> Shift {
        let spelt_out =
            |header: &HeaderMatch| HeaderMatch { r#type: Some(header.r#type.unwrap_or_default()), ..header.clone() };
        Shift { weight: self.weight.unwrap_or_default(), headers: self.headers.iter().map(spelt_out).collect() }
    }

    pub(crate) fn validate(&self, path: &str, found: &mut Violations) {
        if self.weight.is_none() && self.headers.is_empty() {
            found.add(path, NEEDS_ONE);
        }
        if self.headers.len() > MAX_HEADER_MATCHES {
            let cause = format!("has {} headers, and the limit is {MAX_HEADER_MATCHES}", self.headers.len());
            return found.add(format!("{path}.headers"), cause);
        }
        for (index, HeaderMatch { name, value, r#type }) in self.headers.iter().enumerate() {
            let [name_field, value_field] = ["name", "value"].map(|field| format!("{path}.headers[{index}].{field}"));
            if name.len() > MAX_HEADER_NAME || http::HeaderName::try_from(name).is_err() {
                found.add(name_field, format!("must be a header's name, of at most {MAX_HEADER_NAME} characters"));
            } else if self.headers[..index].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
                found.add(name_field, format!("{name} is listed twice"));
            }
            found.check(check_text(&value_field, value, MAX_HEADER_VALUE));
            if value.is_empty() || value.trim() != value {
                found.add(value_field, "cannot be empty, or begin or end with a space");
            } else if let Some(flaw) = pattern_flaw(value).filter(|_| *r#type == Some(MatchType::RegularExpression)) {
                found.add(value_field, format!("is not a regular expression: {flaw}"));
            }
        }
    }
}

/// Each router has its own dialect, so this finds only what is wrong in all of them.
fn pattern_flaw(pattern: &str) -> Option<String> {
    let error = Parser::new().parse(pattern).err()?;
    let is_wrong = match error.kind() {
        // After `(`, a `?` or `*` begins one of a dialect's own groups.
        ErrorKind::RepetitionMissing => !pattern[..error.span().start.offset].ends_with('('),
        kind => matches!(
            kind,
            ErrorKind::GroupUnclosed
                | ErrorKind::GroupUnopened
                | ErrorKind::ClassUnclosed
                | ErrorKind::ClassRangeInvalid
        ),
    };
    is_wrong.then(|| error.kind().to_string())
}

/// The requests that a route sends to the preview Service.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shift {
    pub weight: Weight,
    /// Each has its type.
    pub headers: Vec<HeaderMatch>,
}

impl Shift {
    pub(crate) const ALL: Self = Self { weight: Weight::ALL, headers: Vec::new() };

    /// The `traffic` of a batch that gives this.
    pub fn spec(&self) -> ShiftSpec {
        ShiftSpec { weight: Some(self.weight), headers: self.headers.clone() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The same with no more than this weight.
    pub fn at_most(&self, weight: Weight) -> Self {
        Self { weight: self.weight.min(weight), headers: self.headers.clone() }
    }

    /// What is left of it within `limit`.
    pub fn within(&self, limit: &Self) -> Self {
        let headers = if limit.headers.is_empty() { Vec::new() } else { self.headers.clone() };
        Self { weight: self.weight.min(limit.weight), headers }
    }
}

/// As in "10% of requests, and those with X-Canary: yes".
impl fmt::Display for Shift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = |HeaderMatch { name, value, r#type }: &HeaderMatch| match r#type.unwrap_or_default() {
            MatchType::Exact => format!("{name}: {value}"),
            MatchType::RegularExpression => format!("{name} matching {value}"),
        };
        let headers = self.headers.iter().map(header).collect::<Vec<_>>().join(" and ");
        match (self.weight, headers.as_str()) {
            (Weight::NONE, "") => f.write_str("no requests"),
            (weight, "") => write!(f, "{weight} of requests"),
            (Weight::NONE, headers) => write!(f, "requests with {headers}"),
            (weight, headers) => write!(f, "{weight} of requests, and those with {headers}"),
        }
    }
}
