//! Finds the Deployments whose selectors overlap, without comparing each with all the others.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;
use serde_json::Value;
use tranche_runtime::{Key, fingerprint};

/// What decides whether two Deployments overlap, and which of them yields.
#[derive(PartialEq)]
pub(crate) struct Footprint {
    /// As JSON, which takes less memory than any parsed form.
    selector: Box<str>,
    /// Those of its pods.
    labels: Box<str>,
    pub(super) selects_all: bool,
    pub(super) created: Timestamp,
    pub(super) is_deleting: bool,
}

impl Footprint {
    pub(super) fn new(spec: &Value, created: Timestamp, is_deleting: bool) -> Self {
        let (selector, labels) = (&spec["selector"], &spec["template"]["metadata"]["labels"]);
        let selects_all = parse(selector).selects_all();
        Self {
            selector: selector.to_string().into(),
            labels: labels.to_string().into(),
            selects_all,
            created,
            is_deleting,
        }
    }

    pub(crate) fn selector_json(&self) -> Value {
        serde_json::from_str(&self.selector).unwrap_or_default()
    }

    pub(crate) fn selector(&self) -> Selector {
        parse(&self.selector_json())
    }

    pub(super) fn labels(&self) -> BTreeMap<String, String> {
        serde_json::from_str(&self.labels).unwrap_or_default()
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.selector().matches(&other.labels()) || other.selector().matches(&self.labels())
    }

    /// The labels that it requires, and those that its pods have.
    fn terms(&self, namespace: &str) -> (Vec<u64>, Vec<u64>) {
        let required = BTreeMap::deserialize(&self.selector_json()["matchLabels"]).unwrap_or_default();
        let terms =
            |labels: BTreeMap<String, String>| labels.iter().map(|label| term(namespace, Some(label))).collect();
        (terms(required), terms(self.labels()))
    }
}

pub(super) fn parse(selector: &Value) -> Selector {
    LabelSelector::deserialize(selector).ok().and_then(|selector| selector.try_into().ok()).unwrap_or_default()
}

/// With no label, it stands for the whole namespace.
fn term(namespace: &str, label: Option<(&String, &String)>) -> u64 {
    fingerprint((namespace, label))
}

type Postings = BTreeSet<(u64, Arc<str>)>;

#[derive(Default)]
pub(super) struct Index {
    /// Each Deployment, under every label of its pods and under its namespace.
    by_label: Postings,
    /// Each Deployment, under the rarest label that it requires, or else under its namespace.
    by_requirement: Postings,
}

fn under(postings: &Postings, term: u64) -> impl Iterator<Item = &Arc<str>> {
    postings.range((term, Arc::default())..).take_while(move |(other, _)| *other == term).map(|(_, name)| name)
}

impl Index {
    pub(super) fn add(&mut self, key: &Key, footprint: &Footprint) {
        let (name, (required, labels)) = (Arc::<str>::from(&*key.name), footprint.terms(&key.namespace));
        self.by_requirement.insert((self.rarest(&key.namespace, required), name.clone()));
        self.by_label.extend(labels.into_iter().chain([term(&key.namespace, None)]).map(|term| (term, name.clone())));
    }

    pub(super) fn remove(&mut self, key: &Key, footprint: &Footprint) {
        let (name, (required, labels)) = (Arc::<str>::from(&*key.name), footprint.terms(&key.namespace));
        for term in required.into_iter().chain(labels).chain([term(&key.namespace, None)]) {
            self.by_label.remove(&(term, name.clone()));
            self.by_requirement.remove(&(term, name.clone()));
        }
    }

    /// The names of all that may overlap it, and of few others.
    pub(super) fn neighbours(&self, key: &Key, footprint: &Footprint) -> BTreeSet<Arc<str>> {
        let (required, labels) = footprint.terms(&key.namespace);
        let selected = under(&self.by_label, self.rarest(&key.namespace, required));
        let terms = labels.into_iter().chain([term(&key.namespace, None)]);
        let selecting = terms.flat_map(|term| under(&self.by_requirement, term));
        selected.chain(selecting).filter(|name| ***name != key.name).cloned().collect()
    }

    /// The names of all whose pods may have these labels.
    pub(super) fn candidates(
        &self,
        namespace: &str,
        labels: &BTreeMap<String, String>,
    ) -> impl Iterator<Item = &Arc<str>> {
        under(&self.by_label, self.rarest(namespace, labels.iter().map(|it| term(namespace, Some(it))).collect()))
    }

    fn rarest(&self, namespace: &str, required: Vec<u64>) -> u64 {
        const PLENTY: usize = 16;
        let rarest = required.into_iter().min_by_key(|term| under(&self.by_label, *term).take(PLENTY).count());
        rarest.unwrap_or_else(|| term(namespace, None))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn footprint(selector: Value, labels: Value) -> Footprint {
        Footprint::new(
            &json!({"selector": selector, "template": {"metadata": {"labels": labels}}}),
            Timestamp::MIN,
            false,
        )
    }

    #[test]
    fn every_overlap_is_found_and_strangers_are_not_looked_at() {
        let by_labels = |labels: Value| footprint(json!({"matchLabels": labels}), labels);
        let all = [
            by_labels(json!({"app": "web"})),
            by_labels(json!({"app": "web", "track": "canary"})),
            footprint(json!({"matchExpressions": [{"key": "track", "operator": "Exists"}]}), json!({"track": "a"})),
            by_labels(json!({"app": "db"})),
        ];
        let (mut index, key) = (Index::default(), |number: usize| Key::new("shop", &number.to_string()));
        all.iter().enumerate().for_each(|(number, footprint)| index.add(&key(number), footprint));
        let neighbours =
            |index: &Index, number: usize| Vec::from_iter(index.neighbours(&key(number), &all[number])).join(" ");
        assert_eq!([0, 1, 2, 3].map(|number| neighbours(&index, number)), ["1 2", "0 2", "0 1 3", "2"]);
        assert_eq!([0, 1, 3].map(|number| all[2].overlaps(&all[number])), [false, true, false]);

        all.iter().enumerate().for_each(|(number, footprint)| index.remove(&key(number), footprint));
        assert!(index.by_label.is_empty() && index.by_requirement.is_empty());
    }
}
