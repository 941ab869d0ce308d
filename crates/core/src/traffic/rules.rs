//! A route's rules, as its manifest has them and with requests shifted. Either form gives the other.
//!
//! charts/tranche/files/route-policy.yaml does the same in CEL, and a cluster test holds the two together.
//! A rule that cannot be shifted is left as it is, so its requests stay with the stable pods.
//! The webhook gets a route before the API server has validated it, so any field may be of any type or size.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{HeaderMatch, Shift, Weight};

/// The start of the annotation that asks for a shift. The Service's name is the rest.
pub const SHIFT_PREFIX: &str = "shift.tranche.dev/";

/// Each weight is multiplied by this, so that every share stays exact.
pub(super) const SCALE: u64 = 1000;
/// Gateway API's limits.
pub(super) const MAX_WEIGHT: u64 = 1_000_000;
pub(super) const MAX_ITEMS: usize = 16;
pub(super) const MAX_MATCHES: usize = 128;

/// One Service's shift on a route.
#[derive(Clone, Debug, PartialEq)]
pub struct Diversion {
    pub service: String,
    pub preview: String,
    pub shift: Shift,
}

impl Diversion {
    /// All that these annotations ask for.
    pub fn all_in(annotations: &BTreeMap<String, String>) -> Vec<Self> {
        annotations.iter().filter_map(|(key, text)| Self::read(key.strip_prefix(SHIFT_PREFIX)?, text)).collect()
    }

    fn read(service: &str, text: &str) -> Option<Self> {
        let mut lines = text.split('\n');
        let (preview, permille) = lines.next()?.split_once(' ')?;
        let header = |line: &str| {
            let (kind, rest) = line.split_once(' ')?;
            let (name, value) = rest.split_once(' ')?;
            Some(HeaderMatch { name: name.to_owned(), value: value.to_owned(), r#type: Some(kind.parse().ok()?) })
        };
        let weight = Weight::from_permille(permille.parse().ok()?)?;
        let shift = Shift { weight, headers: lines.map(header).collect::<Option<_>>()? };
        Some(Self { service: service.to_owned(), preview: preview.to_owned(), shift })
    }

    /// Its annotation, in lines that CEL can split: the preview and the weight, and then each header.
    pub fn annotation(&self) -> (String, String) {
        let header = |it: &HeaderMatch| format!("\n{} {} {}", it.r#type.unwrap_or_default(), it.name, it.value);
        let headers: String = self.shift.headers.iter().map(header).collect();
        (
            format!("{SHIFT_PREFIX}{}", self.service),
            format!("{} {}{headers}", self.preview, self.shift.weight.permille()),
        )
    }

    /// Whether a rule is one of its copies, which send the requests that have its headers to the preview.
    fn made(&self, rule: &Value) -> bool {
        let has_headers = |one: &Value| self.shift.headers.iter().all(|it| list(one, "headers").contains(&json!(it)));
        !self.shift.headers.is_empty()
            && names(rule, &self.preview)
            && !names(rule, &self.service)
            && !list(rule, "matches").is_empty()
            && list(rule, "matches").iter().all(has_headers)
    }

    /// A rule's backends as they were, if it has been weighted.
    fn unweighted(&self, rule: &Value) -> Option<Vec<Value>> {
        let (twins, own): (Vec<&Value>, Vec<&Value>) = backends(rule).iter().partition(|it| it["name"] == self.preview);
        let is_pair =
            |backend: &Value, twin: &Value| backend["name"] == self.service && backend["port"] == twin["port"];
        if twins.is_empty() || !twins.iter().all(|twin| own.iter().any(|backend| is_pair(backend, twin))) {
            return None;
        }
        let restore = |backend: &&Value| {
            let shifted: u64 = twins.iter().filter(|twin| is_pair(backend, twin)).map(|twin| weight(twin)).sum();
            let whole = weight(backend) + shifted;
            whole.is_multiple_of(SCALE).then(|| with(backend, "weight", whole / SCALE))
        };
        own.iter().map(restore).collect()
    }

    fn weighted(&self, rule: &Value) -> Value {
        let share = u64::from(self.shift.weight.permille());
        let is_own = |backend: &&Value| backend["name"] == self.service;
        let kept = |it: &Value| with(it, "weight", weight(it) * if is_own(&it) { SCALE - share } else { SCALE });
        let twin = |it: &Value| with(&with(it, "name", &*self.preview), "weight", weight(it) * share);
        let twins = backends(rule).iter().filter(is_own).map(twin);
        with(rule, "backendRefs", Vec::from_iter(backends(rule).iter().map(kept).chain(twins)))
    }

    fn copy(&self, rule: &Value) -> Value {
        let added = || self.shift.headers.iter().map(|header| json!(header));
        let narrowed =
            |one: &Value| with(one, "headers", Vec::from_iter(list(one, "headers").iter().cloned().chain(added())));
        let matches = match list(rule, "matches") {
            [] => vec![narrowed(&json!({}))],
            matches => matches.iter().map(narrowed).collect(),
        };
        let redirected =
            |it: &Value| if it["name"] == self.service { with(it, "name", &*self.preview) } else { it.clone() };
        with(&with(rule, "matches", matches), "backendRefs", Vec::from_iter(backends(rule).iter().map(redirected)))
    }

    /// Why a rule that names the Service can take no shift at all.
    pub(super) fn obstacle(&self, rule: &Value, namespace: &str) -> Option<String> {
        let is_local = |backend: &Value| {
            [("kind", "Service"), ("group", ""), ("namespace", namespace)]
                .iter()
                .all(|(field, usual)| backend.get(field).is_none_or(|given| given == usual))
        };
        if names(rule, &self.preview) {
            return Some(format!("already names {}; take that out of its `backendRefs`", self.preview));
        }
        let is_foreign = backends(rule).iter().any(|backend| backend["name"] == self.service && !is_local(backend));
        is_foreign.then(|| format!("has a backend named {} that is not the Service in this namespace", self.service))
    }

    pub(super) fn weight_obstacle(&self, rule: &Value) -> Option<String> {
        let own = || backends(rule).iter().filter(|backend| backend["name"] == self.service);
        let most = MAX_WEIGHT / SCALE;
        if backends(rule).iter().any(|backend| weight(backend) > most) {
            Some(format!("has a weight above {most}, which leaves no room to keep the shares exact"))
        } else if own().any(|backend| own().filter(|other| other["port"] == backend["port"]).count() > 1) {
            Some(format!("names one port of {} twice", self.service))
        } else {
            (backends(rule).len() + own().count() > MAX_ITEMS)
                .then(|| format!("would have more than {MAX_ITEMS} backends"))
        }
    }

    pub(super) fn copy_obstacle(&self, rule: &Value) -> Option<String> {
        let given = || list(rule, "matches").iter().map(|one| list(one, "headers"));
        let is_matched = |header: &&HeaderMatch| {
            given().flatten().any(|it| it["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case(&header.name)))
        };
        if rule.get("name").is_some() {
            Some("has a name, so a policy may be attached to it that a copy would lack".to_owned())
        } else if let Some(header) = self.shift.headers.iter().find(is_matched) {
            Some(format!("already matches on the header {}", header.name))
        } else {
            let is_full = given().any(|headers| headers.len() + self.shift.headers.len() > MAX_ITEMS);
            is_full.then(|| format!("would match on more than {MAX_ITEMS} headers"))
        }
    }
}

/// The rules as the manifest has them, whichever form they are in. `known` has whatever may have been applied.
pub fn plain(rules: &[Value], known: &[Diversion]) -> Vec<Value> {
    let restore = |rule: &Value| match known.iter().find_map(|diversion| diversion.unweighted(rule)) {
        Some(backends) => with(rule, "backendRefs", backends),
        None => rule.clone(),
    };
    rules.iter().filter(|rule| !known.iter().any(|diversion| diversion.made(rule))).map(restore).collect()
}

/// Plain rules with requests shifted, for a route in `namespace`.
pub fn shifted(rules: &[Value], asked: &[Diversion], namespace: &str) -> Vec<Value> {
    let weighted = |rule: &Value| match diversion_of(rule, asked, namespace) {
        Some(it) if it.shift.weight > Weight::NONE && it.weight_obstacle(rule).is_none() => it.weighted(rule),
        _ => rule.clone(),
    };
    // They go last, so that the route's own rules win any tie.
    let copies = copies(rules, asked, namespace);
    let all: Vec<Value> = rules.iter().map(weighted).chain(copies).collect();
    if has_room(&all) { all } else { all[..rules.len()].to_vec() }
}

pub(super) fn copies(rules: &[Value], asked: &[Diversion], namespace: &str) -> Vec<Value> {
    let copy = |rule: &Value| {
        let diversion = diversion_of(rule, asked, namespace)?;
        (!diversion.shift.headers.is_empty() && diversion.copy_obstacle(rule).is_none()).then(|| diversion.copy(rule))
    };
    rules.iter().filter_map(copy).collect()
}

pub(super) fn has_room(rules: &[Value]) -> bool {
    rules.len() <= MAX_ITEMS && rules.iter().map(|rule| list(rule, "matches").len()).sum::<usize>() <= MAX_MATCHES
}

/// A rule takes the shift of one Service at a time.
fn diversion_of<'a>(rule: &Value, asked: &'a [Diversion], namespace: &str) -> Option<&'a Diversion> {
    let mut named = asked.iter().filter(|diversion| names(rule, &diversion.service));
    named.next().filter(|only| named.next().is_none() && only.obstacle(rule, namespace).is_none())
}

pub(super) fn names(rule: &Value, service: &str) -> bool {
    backends(rule).iter().any(|backend| backend["name"] == service)
}

pub(super) fn list<'a>(object: &'a Value, field: &str) -> &'a [Value] {
    object[field].as_array().map_or(&[], Vec::as_slice)
}

fn backends(rule: &Value) -> &[Value] {
    list(rule, "backendRefs")
}

/// The API server fills in the default, which is 1.
fn weight(backend: &Value) -> u64 {
    backend["weight"].as_u64().unwrap_or(1).min(u32::MAX.into())
}

fn with(object: &Value, field: &str, value: impl Into<Value>) -> Value {
    let mut object = object.clone();
    if let Some(fields) = object.as_object_mut() {
        fields.insert(field.to_owned(), value.into());
    }
    object
}
