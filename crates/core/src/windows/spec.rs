//! Windows as people write them. The doc comments here become the CRD's descriptions.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{Value, json};

use crate::fields::{
    cel::{field_rule, rule},
    limits::{MAX_GATE_NAME, MAX_WINDOWS},
};

pub(super) const NO_ZONE: &str = "must be an IANA time zone, such as Europe/Berlin or UTC";
pub(super) const NO_LENGTH: &str = "must differ from `from`; leave both out for the whole day";
pub(super) const ENDS_FIRST: &str = "must be later than `start`";
pub(super) const NO_WINDOWS: &str = "needs `allow` or `deny`";
const CLOCK: &str = "([01][0-9]|2[0-3]):[0-5][0-9]";

/// When rollouts may go forward, by the clock on the wall. An abort, a revert and an undo always may.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "windows with a timeZone, and allow or deny")]
#[schemars(extend("x-kubernetes-validations" = json!([rule(
    "has(self.allow) && size(self.allow) > 0 || has(self.deny) && size(self.deny) > 0", NO_WINDOWS
)])))]
pub struct WindowsSpec {
    /// An IANA name, such as Europe/Berlin.
    #[schemars(length(max = 63), extend("x-kubernetes-validations" = zone_rules()))]
    pub time_zone: String,
    /// The open times of each week. Left out, all are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_WINDOWS))]
    pub allow: Vec<AllowSpec>,
    /// Times that are closed, whatever `allow` says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_WINDOWS))]
    pub deny: Vec<DenySpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a window such as {days: [Mon], from: \"09:00\", to: \"17:00\"}")]
#[schemars(extend("x-kubernetes-validations" = json!([field_rule(
    ".to", "!has(self.to) || self.to != (has(self.from) ? self.from : '00:00')", NO_LENGTH
)])))]
pub struct AllowSpec {
    /// The days on which it opens. Left out, all.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "some_days")]
    #[schemars(length(min = 1, max = 7))]
    pub days: Vec<Day>,
    /// When it opens, as in 09:00. The default is 00:00.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 5), pattern(format!("^{CLOCK}$")))]
    pub from: Option<String>,
    /// When it closes. The default is 24:00, and a time before `from` is on the next day.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 5), pattern(format!("^({CLOCK}|24:00)$")))]
    pub to: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display, strum::EnumString)]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a closure such as {start: 2026-12-20T00:00, end: 2027-01-04T00:00}")]
#[schemars(extend("x-kubernetes-validations" = json!([field_rule(
    ".end", format!("{} < {}", as_timestamp("self.start"), as_timestamp("self.end")), ENDS_FIRST
)])))]
pub struct DenySpec {
    /// A name to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_GATE_NAME))]
    pub name: Option<String>,
    /// When it closes, as in 2026-12-20T00:00.
    #[schemars(length(max = 19), pattern(date_and_time()))]
    pub start: String,
    /// When it opens again.
    #[schemars(length(max = 19), pattern(date_and_time()))]
    pub end: String,
}

/// An empty list reads as "never", and would mean every day.
fn some_days<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Day>, D::Error> {
    let days = Vec::deserialize(deserializer)?;
    if days.is_empty() { Err(D::Error::custom("needs a day; leave it out for every day")) } else { Ok(days) }
}

fn date_and_time() -> String {
    format!("^20[0-9]{{2}}-[0-9]{{2}}-[0-9]{{2}}T{CLOCK}(:[0-5][0-9])?$")
}

/// It fails on a date that does not exist.
fn as_timestamp(field: &str) -> String {
    format!("timestamp({field} + (size({field}) == 16 ? ':00Z' : 'Z'))")
}

/// The API server fails the rule if it cannot load the zone.
fn zone_rules() -> Value {
    json!([rule(
        "self.matches('^[A-Z]') && self != 'Local' && timestamp('2026-01-01T00:00:00Z').getHours(self) >= 0",
        NO_ZONE
    )])
}

/// As in "Mon, Tue 09:00-17:00, except year-end (Europe/Berlin)".
impl fmt::Display for WindowsSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let window = |AllowSpec { days, from, to }: &AllowSpec| {
            let days = Vec::from_iter(days.iter().map(Day::to_string)).join(", ");
            let hours = format!("{}-{}", from.as_deref().unwrap_or("00:00"), to.as_deref().unwrap_or("24:00"));
            format!("{} {hours}", if days.is_empty() { "daily" } else { &days })
        };
        let allowed = Vec::from_iter(self.allow.iter().map(window)).join(" and ");
        f.write_str(if allowed.is_empty() { "at any time" } else { &allowed })?;
        for (index, DenySpec { name, start, end }) in self.deny.iter().enumerate() {
            let name = name.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
            write!(f, "{} {name}{start} to {end}", if index == 0 { ", except" } else { " and" })?;
        }
        write!(f, " ({})", self.time_zone)
    }
}
