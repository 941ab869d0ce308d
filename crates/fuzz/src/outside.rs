//! What others write: a source's answer, and a route.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;
use tranche_core::{
    sources::{Counts, Datadog, Json, Measure, Method, Prometheus, Provider},
    traffic::rules::{Diversion, plain, shifted},
};

/// The first line is a JSONPath, and the rest an answer. Whichever source reads it, a measure is finite, and has no
/// more bad requests than requests.
pub(crate) fn answer(bytes: &[u8]) -> bool {
    let (path, body) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').unwrap_or_default());
    let counts = |counts_good| Counts { query: String::new(), time: Timestamp::UNIX_EPOCH, counts_good };
    let json = Json { method: Method::Get, body: None, path: String::from_utf8_lossy(path).into_owned() };
    let sources: [&dyn Provider; 5] =
        [&Prometheus(String::new()), &counts(false), &counts(true), &Datadog(String::new()), &json];
    let mut is_read = false;
    for source in sources {
        assert!(source.read(503, body).is_err());
        let Ok(measure) = source.read(200, body) else { continue };
        let is_sound = match measure {
            Measure::Number(number) => number.is_finite(),
            Measure::Counts { sides, .. } => [sides.new, sides.stable]
                .iter()
                .all(|it| it.requests.is_finite() && (0.0..=it.requests).contains(&it.bad)),
        };
        assert!(is_sound && !measure.to_string().is_empty(), "{measure:?}");
        is_read = true;
    }
    is_read
}

/// A route's annotations and its rules, in JSON. A shift reads back as it was written, and drops none of the rules.
pub(crate) fn route(bytes: &[u8]) -> bool {
    let Ok((annotations, rules)) = serde_json::from_slice::<(BTreeMap<String, String>, Vec<Value>)>(bytes) else {
        return false;
    };
    let asked = Diversion::all_in(&annotations);
    assert_eq!(Diversion::all_in(&asked.iter().map(Diversion::annotation).collect()), asked);
    let own = plain(&rules, &asked);
    assert!(shifted(&own, &asked, "shop").len() >= own.len());
    !asked.is_empty()
}
