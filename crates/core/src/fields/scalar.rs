//! The small values of a plan, each of which may be written as a number or as text.

use std::{borrow::Cow, fmt, str::FromStr, time::Duration};

use jiff::SignedDuration;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};
use serde_json::Value;

use super::limits::{MAX_COUNT, MAX_PERIOD, MAX_RELEASE};

/// A number of pods, or a share of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    Count(u32),
    Percent(u32),
}

impl Amount {
    pub const ALL: Self = Self::Percent(100);

    /// The pods that this comes to out of `total`, rounded up.
    pub fn of(self, total: u32) -> u32 {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => {
                let pods = (u64::from(total) * u64::from(percent)).div_ceil(100);
                u32::try_from(pods).unwrap_or(u32::MAX)
            }
        }
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = || format!("{text:?} is not a count such as 3 or a whole percentage such as 25%");
        match text.strip_suffix('%') {
            Some(digits) => match whole_number(digits).ok_or_else(expected)? {
                percent @ ..=100 => Ok(Self::Percent(percent)),
                _ => Err(format!("{text} is more than 100%")),
            },
            None if whole_number(text).is_none() => Err(expected()),
            None => text.parse().map(|Count(count)| Self::Count(count)),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Count(count) => serializer.serialize_u32(*count),
            Self::Percent(_) => serializer.collect_str(self),
        }
    }
}

/// A whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Count(pub u32);

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match whole_number(text) {
            Some(count @ ..=MAX_COUNT) => Ok(Self(count)),
            Some(_) => Err(format!("{text} is more than the limit of {MAX_COUNT}")),
            None => Err(format!("{text:?} is not a whole number of 0 or more")),
        }
    }
}

/// Saturates, so that a huge number is reported as too large rather than as malformed.
fn whole_number(text: &str) -> Option<u32> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(u32::MAX))
}

/// A length of time, such as `90s` or `1h30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Period(Duration);

impl Period {
    pub const fn from_secs(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }

    pub fn get(self) -> Duration {
        self.0
    }
}

impl TryFrom<Duration> for Period {
    type Error = String;

    fn try_from(duration: Duration) -> Result<Self, String> {
        if duration > MAX_PERIOD {
            return Err(format!("it is longer than the limit of {}", Self(MAX_PERIOD)));
        }
        Ok(Self(duration))
    }
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if whole_number(text).is_some() {
            return Err(format!("{text} needs a unit, as in {text}s or {text}m"));
        }
        let signed: Option<SignedDuration> = text.parse().ok();
        signed
            .and_then(|signed| Duration::try_from(signed).ok())
            .ok_or_else(|| format!("{text:?} is not a duration in h, m, s or ms, such as 90s or 1h30m"))?
            .try_into()
    }
}

impl fmt::Display for Period {
    /// Writes the form that Go, and so the CRD's rules, can read.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, nanos) = (self.0.as_secs(), u64::from(self.0.subsec_nanos()));
        let parts = [
            (seconds / 3600, "h"),
            (seconds / 60 % 60, "m"),
            (seconds % 60, "s"),
            (nanos / 1_000_000, "ms"),
            (nanos % 1_000_000, "ns"),
        ];
        if self.0.is_zero() {
            return f.write_str("0s");
        }
        let mut written = parts.iter().filter(|(number, _)| *number > 0);
        written.try_for_each(|(number, unit)| write!(f, "{number}{unit}"))
    }
}

impl Serialize for Period {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Free text that a template may leave unquoted, such as a Helm revision number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Text(pub String);

impl FromStr for Text {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(Self(text.to_owned()))
    }
}

/// Any number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Number(pub f64);

impl Number {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        number.map(Self).ok_or_else(|| D::Error::custom(format!("{value} is not a number such as 0.01 or 2")))
    }
}

/// A percentage that need not be whole, such as `0.1%`.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Percentage(pub f64);

impl Percentage {
    pub fn fraction(self) -> f64 {
        self.0 / 100.0
    }
}

impl FromStr for Percentage {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = |digits: &&str| {
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
            whole.len() <= 2 && fraction.len() <= 6 && whole_number(whole).and(whole_number(fraction)).is_some()
        };
        let number = text.strip_suffix('%').filter(is_plain).and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or_else(|| {
            format!("{text} is not a percentage under 100, such as 0.1% or 95%, with at most 6 decimals")
        })
    }
}

impl fmt::Display for Percentage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.0)
    }
}

impl Serialize for Percentage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Percentage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(D::Error::custom)
    }
}

fn number_or_text<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err = String>,
{
    let parsed = match Value::deserialize(deserializer)? {
        Value::String(text) => text.parse(),
        // `1.10` has lost its zero by now, so it cannot be taken for text.
        Value::Number(number) if number.is_f64() => {
            Err(format!("{number} is not a whole number; if it is text, quote it"))
        }
        Value::Number(number) => number.to_string().parse(),
        other => Err(format!("expected a number or text, not {other}")),
    };
    parsed.map_err(D::Error::custom)
}

macro_rules! scalar {
    ($type:ident, $schema:tt) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                number_or_text(deserializer)
            }
        }

        schema!($type, $schema);
    };
}

macro_rules! schema {
    ($type:ident, $schema:tt) => {
        impl JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

/// Up to `MAX_COUNT`. A schema's `maximum` does not apply to a quoted number.
const COUNT_TEXT: &str = "[0-9]{1,6}|1000000";

scalar!(Amount, {
    "x-kubernetes-int-or-string": true,
    "minimum": 0,
    "maximum": MAX_COUNT,
    "maxLength": 7,
    "pattern": format!("^({COUNT_TEXT}|(100|[0-9]{{1,2}})%)$"),
});
scalar!(Count, {
    "x-kubernetes-int-or-string": true,
    "minimum": 0,
    "maximum": MAX_COUNT,
    "maxLength": 7,
    "pattern": format!("^({COUNT_TEXT})$"),
});
scalar!(Period, {
    "type": "string",
    "maxLength": 32,
    "x-kubernetes-validations": [{
        "rule": format!(
            "self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <= duration('{}')",
            Period(MAX_PERIOD),
        ),
        "message": format!("must be a duration such as 90s or 1h30m, of at most {}", Period(MAX_PERIOD)),
    }],
});
// A CRD has no type for a fraction or a text, so this has none.
schema!(Number, {
    "x-kubernetes-preserve-unknown-fields": true,
    "nullable": true,
    "maxLength": 32,
    "pattern": "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$",
});
schema!(Percentage, { "type": "string", "pattern": "^[0-9]{1,2}([.][0-9]{1,6})?%$" });
scalar!(Text, { "x-kubernetes-int-or-string": true, "maxLength": MAX_RELEASE });
