//! What is kept of policies, namespaces and freezes.

use std::{collections::BTreeMap, sync::Arc};

use kube::{ResourceExt, api::DynamicObject};
use tranche_core::{
    labels::Labels,
    milestones::one_line,
    policy::{Applicant, Coverage, Freeze, Policy, Rules},
    rollout::Act,
    waiting::Waiting,
};
use tranche_runtime::{Key, Mirror, Outages, Record};

use super::PlanRecord;

/// No namespace's name has an underscore.
const CLUSTER_KEY: &str = "_cluster";
const MAX_REASON: usize = 512;

#[derive(Default)]
pub(crate) struct Governance {
    pub(crate) policies: Mirror<PolicyRecord>,
    pub(crate) namespaces: Mirror<NamespaceRecord>,
    pub(crate) freezes: Mirror<FreezesRecord>,
    /// Of those three watches.
    pub(crate) outages: Outages,
    /// Why admission may not be enforcing what it should.
    pub(crate) lapse: Option<String>,
}

#[derive(PartialEq)]
pub(crate) struct PolicyRecord(Arc<Policy>);

impl Record for PolicyRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        Some(Self(Policy::read(&object.name_any(), &object.data["spec"]).into()))
    }
}

#[derive(PartialEq)]
pub(crate) struct NamespaceRecord(Labels);

impl Record for NamespaceRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        Some(Self(object.labels().clone()))
    }
}

/// By namespace, where an empty name stands for the cluster.
#[derive(Default, PartialEq)]
pub(crate) struct FreezesRecord(BTreeMap<String, Act>);

impl Record for FreezesRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let read = |(key, value): (&String, &serde_json::Value)| {
            let text = value.as_str().unwrap_or_default();
            // An entry that someone has written by hand freezes too.
            let by_hand = || Act {
                user: format!("an edit of ConfigMap {}", object.name_any()),
                time: object.creation_timestamp().map(|time| time.0).unwrap_or_default(),
                reason: Some(one_line(text, MAX_REASON)),
            };
            (
                if key == CLUSTER_KEY { String::new() } else { key.clone() },
                serde_json::from_str(text).unwrap_or_else(|_| by_hand()),
            )
        };
        Some(Self(object.data["data"].as_object().into_iter().flatten().map(read).collect()))
    }
}

impl FreezesRecord {
    /// Its key in the ConfigMap.
    pub(crate) fn key_of(namespace: &str) -> &str {
        if namespace.is_empty() { CLUSTER_KEY } else { namespace }
    }

    pub(crate) fn get(&self, namespace: &str) -> Option<Freeze> {
        self.0.get(namespace).map(|act| Freeze { namespace: namespace.to_owned(), act: act.clone() })
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Freeze> {
        self.0.keys().filter_map(|namespace| self.get(namespace))
    }
}

impl Governance {
    /// Why it is not known which rules hold, if it is not.
    pub(crate) fn outage(&self) -> Option<Waiting> {
        let starting = (!self.outages.are_known()).then_some("the policies have not been listed yet");
        self.outages.cause("").or(starting).map(|cause| Waiting::ReadFailed(cause.to_owned()))
    }

    fn all(&self) -> impl Iterator<Item = &Arc<Policy>> {
        self.policies.records("").map(|record| &record.0)
    }

    /// Without a plan, it is of those that go by the namespace alone.
    pub(crate) fn coverage(&self, namespace: &str, plan: Option<&PlanRecord>) -> Coverage {
        let labels = plan.map(PlanRecord::labels).unwrap_or_default();
        self.coverage_by(namespace, &labels, plan.and_then(|plan| plan.policy.as_deref()))
    }

    /// For a plan with these labels, which names this policy.
    pub(crate) fn coverage_by(&self, namespace: &str, labels: &Labels, named: Option<&str>) -> Coverage {
        let namespace_labels = self.namespaces.get(&Key::new("", namespace)).map(|record| &record.0);
        let applicant = Applicant { namespace, namespace_labels, labels, named };
        let coverage = Coverage::of(self.all(), applicant);
        Coverage { fault: self.outage().or(coverage.fault), ..coverage }
    }

    fn freeze(&self, namespace: &str) -> Option<Freeze> {
        let freezes = self.freezes.records("").next()?;
        [freezes.get(""), freezes.get(namespace)].into_iter().flatten().max_by_key(|freeze| freeze.act.time)
    }

    /// For a plan that is in no queue.
    pub(crate) fn rules(&self, namespace: &str, coverage: Coverage) -> Rules {
        Rules { coverage, freeze: self.freeze(namespace), place: None, lapse: self.lapse.clone() }
    }

    /// Whether a namespace exists, as far as can be told.
    pub(crate) fn may_have(&self, namespace: &str) -> bool {
        self.outage().is_some() || self.namespaces.get(&Key::new("", namespace)).is_some()
    }

    pub(crate) fn enforced_namespaces(&self) -> Vec<String> {
        let policies = self.policies.records("").map(AsRef::as_ref);
        self.namespaces_under(&Vec::from_iter(policies.filter(|record| record.0.is_enforced)))
    }

    /// Those that any of these covers, by name.
    pub(crate) fn namespaces_under(&self, policies: &[&PolicyRecord]) -> Vec<String> {
        let is_covered = |labels: &Labels| policies.iter().any(|record| record.0.covers_namespace(labels));
        self.namespaces.range("", None).filter(|(_, record)| is_covered(&record.0)).map(|(key, _)| key.name).collect()
    }
}
