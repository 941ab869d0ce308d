//! What is kept of each HTTPRoute and GRPCRoute.

use std::collections::BTreeMap;

use kube::{ResourceExt, api::DynamicObject};
use serde_json::Value;
use tranche_core::{
    json::items,
    milestones::clipped,
    traffic::{
        Route, RouteRef, Shift, Uptake,
        rules::{self, Diversion, SHIFT_PREFIX},
    },
};
use tranche_runtime::Record;

#[derive(PartialEq)]
pub(crate) struct RouteRecord {
    pub(super) uid: Box<str>,
    /// As its manifest has them, in JSON.
    rules: Box<str>,
    /// The annotations that ask for shifts.
    pub(crate) shifts: BTreeMap<String, String>,
    /// Its rules are what those ask for.
    is_applied: bool,
    obstacle: Option<String>,
    is_seen: bool,
}

impl Record for RouteRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let shifts = object.annotations().iter().filter(|(key, _)| key.starts_with(SHIFT_PREFIX));
        let shifts: BTreeMap<String, String> = shifts.map(|(key, text)| (key.clone(), text.clone())).collect();
        let (asked, stored) = (Diversion::all_in(&shifts), items(&object.data["spec"]["rules"]).as_slice());
        let plain = rules::plain(stored, &asked);
        let parents = items(&object.data["spec"]["parentRefs"]).as_slice();
        let reports = |parent| reports_on(object, parent);
        // Some meshes give no generation.
        let is_current =
            |it: &Value| it["observedGeneration"].as_i64().is_none_or(|seen| Some(seen) >= object.metadata.generation);
        let obstacle = match parents {
            [] => Some("has no parentRefs, so no router serves it".to_owned()),
            _ => parents.iter().find_map(|parent| refusal(parent, reports(parent))),
        };
        Some(Self {
            uid: object.uid()?.into(),
            is_applied: rules::shifted(&plain, &asked, &object.namespace()?) == stored,
            rules: Value::from(plain).to_string().into(),
            shifts,
            obstacle,
            // A parent that has never reported sends no requests, so there is nothing to wait for.
            is_seen: parents.iter().flat_map(reports).all(is_current),
        })
    }
}

/// The conditions that matter, from each controller that has reported for a parent.
fn reports_on<'a>(route: &'a DynamicObject, parent: &Value) -> Vec<&'a Value> {
    let namespace = |it: &Value| it["namespace"].as_str().map(str::to_owned).or(route.namespace());
    // Controllers differ in which of these they repeat.
    let agrees = |reported: &Value, field: &str| {
        reported[field].is_null() || parent[field].is_null() || reported[field] == parent[field]
    };
    let is_for_it = |report: &&Value| {
        let reported = &report["parentRef"];
        namespace(reported) == namespace(parent)
            && ["name", "kind", "sectionName", "port"].iter().all(|field| agrees(reported, field))
    };
    let reports = items(&route.data["status"]["parents"]).filter(is_for_it);
    let conditions = reports.flat_map(|report| items(&report["conditions"]));
    conditions.filter(|condition| condition["type"] == "Accepted" || condition["type"] == "ResolvedRefs").collect()
}

fn refusal(parent: &Value, conditions: Vec<&Value>) -> Option<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let parent = format!("{} {}", parent["kind"].as_str().unwrap_or("Gateway"), text(&parent["name"]));
    match conditions.iter().find(|condition| condition["status"] != "True") {
        Some(condition) => {
            let state =
                if condition["type"] == "Accepted" { "is not accepted by" } else { "has a backend that is unknown to" };
            let words = [text(&condition["reason"]), text(&condition["message"])].join(": ");
            Some(clipped(format!("{state} {parent} ({})", words.trim_end_matches([':', ' ']))))
        }
        None if conditions.iter().any(|condition| condition["type"] == "Accepted") => None,
        None => Some(format!("has not been accepted by {parent}, whose controller has not reported on it")),
    }
}

impl RouteRecord {
    pub(crate) fn plain_rules(&self) -> Vec<Value> {
        serde_json::from_str(&self.rules).unwrap_or_default()
    }

    pub(super) fn observe(&self, reference: &RouteRef, service: &str) -> Route {
        let mut other_shifts = self.shifts.clone();
        let is_marked = other_shifts.remove(&format!("{SHIFT_PREFIX}{service}")).is_some();
        let asked = Diversion::all_in(&self.shifts).into_iter().find(|it| it.service == service && self.is_applied);
        Route {
            reference: reference.clone(),
            shift: is_marked.then(|| asked.map_or_else(Shift::default, |asked| asked.shift)),
            rules: self.rules.to_string(),
            other_shifts,
            obstacle: self.obstacle.clone(),
            uptake: if self.is_seen { Uptake::Seen } else { Uptake::Unseen },
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_route_is_in_service_once_every_parent_has_accepted_it() {
        let report = |parent: Value, resolved: &str, generation: Value| {
            let condition = |kind: &str, status: &str| json!({"type": kind, "status": status, "reason": "Why", "observedGeneration": generation});
            json!({"parentRef": parent, "conditions": [condition("Accepted", "True"), condition("ResolvedRefs", resolved)]})
        };
        let (edge, mesh) = (json!({"name": "edge", "sectionName": "web"}), json!({"kind": "Service", "name": "web"}));
        let by_mesh = report(json!({"kind": "Service", "name": "web", "namespace": "shop"}), "True", Value::Null);
        let silent = "has not been accepted by Gateway edge, whose controller has not reported on it";
        for (by_edge, obstacle, is_seen) in [
            (report(json!({"name": "edge"}), "True", json!(2)), None, true),
            (report(edge.clone(), "True", json!(1)), None, false),
            (
                report(edge.clone(), "False", json!(2)),
                Some("has a backend that is unknown to Gateway edge (Why)"),
                true,
            ),
            (report(json!({"name": "edge", "namespace": "other"}), "True", json!(1)), Some(silent), true),
            (report(json!({"name": "edge", "sectionName": "other"}), "True", json!(2)), Some(silent), true),
        ] {
            let route = json!({
                "metadata": {"namespace": "shop", "uid": "a", "generation": 2},
                "spec": {"parentRefs": [edge, mesh]},
                "status": {"parents": [by_edge, by_mesh]},
            });
            let record = RouteRecord::digest(&serde_json::from_value(route).unwrap()).unwrap();
            assert_eq!((record.obstacle.as_deref(), record.is_seen), (obstacle, is_seen), "{by_edge}");
        }
    }
}
