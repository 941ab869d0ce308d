//! What is kept of each stored plan. One that cannot be read is kept with its fault.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kube::{ResourceExt, api::DynamicObject};
use serde_json::{Value, json};
use tranche_core::{
    fields::{Violation, check_plan_name},
    plan::Plan,
    workload::{Origin, WorkloadRef, policy_named_in},
};
use tranche_proto::v1;
use tranche_resources::names::{MANAGED_BY_LABEL, MANAGER};
use tranche_runtime::{Key, Record};

/// Holds a copy of the whole manifest, and means nothing to anyone but kubectl.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// A map of one entry takes over 500 bytes.
type Pairs = Box<[(String, String)]>;

#[derive(PartialEq)]
pub(crate) struct PlanRecord {
    pub(crate) uid: String,
    pub(crate) generation: i64,
    pub(crate) created: Timestamp,
    /// As JSON, which takes a tenth of a [`Plan`]'s memory.
    spec: Result<Box<str>, Box<str>>,
    /// Those that it names, if it can be read.
    pub(crate) workloads: Box<[WorkloadRef]>,
    /// Only a pair is released by applying its plan.
    pub(crate) origin: Option<Box<Origin>>,
    /// The one that it names.
    pub(crate) policy: Option<String>,
    labels: Pairs,
    annotations: Pairs,
}

impl Record for PlanRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let named = check_plan_name("metadata.name", &object.name_any()).map_err(|violation| vec![violation]);
        let plan = named.and_then(|()| Plan::from_json(&object.data["spec"]));
        let mut annotations = object.annotations().clone();
        annotations.remove(LAST_APPLIED);
        Some(Self {
            uid: object.uid()?,
            generation: object.metadata.generation?,
            created: object.creation_timestamp()?.0,
            spec: match &plan {
                Ok(plan) => Ok(json!(plan.spec()).to_string().as_str().into()),
                Err(violations) => Err(Violation::join(violations).into()),
            },
            workloads: plan.iter().flat_map(Plan::workloads).cloned().collect(),
            origin: Origin::of(object.annotations(), object.labels(), &Value::Null).filter(|_| is_pair(object)),
            policy: policy_named_in(object.annotations()),
            labels: object.labels().clone().into_iter().collect(),
            annotations: annotations.into_iter().collect(),
        })
    }

    fn parents(&self) -> Vec<String> {
        self.workloads.iter().map(|workload| workload.name.clone()).collect()
    }
}

fn is_pair(plan: &DynamicObject) -> bool {
    plan.data["spec"]["strategy"]["pair"].is_object()
}

impl PlanRecord {
    pub(crate) fn is_readable(&self) -> bool {
        self.spec.is_ok()
    }

    /// The plan, or why it cannot be read. It is parsed each time.
    pub(super) fn open(&self) -> Result<Plan, String> {
        let spec = self.spec.as_deref().map_err(ToString::to_string)?;
        let spec = serde_json::from_str(spec).map_err(|error| error.to_string())?;
        Plan::new(spec).map_err(|violations| Violation::join(&violations))
    }

    pub(crate) fn labels(&self) -> BTreeMap<String, String> {
        self.labels.iter().cloned().collect()
    }

    /// Whether Tranche made it, for a workload that names a policy.
    pub(crate) fn is_kept(&self) -> bool {
        self.policy.is_some() && self.labels.iter().any(|(name, value)| name == MANAGED_BY_LABEL && value == MANAGER)
    }

    pub(crate) fn to_wire(&self, key: &Key) -> v1::RolloutPlan {
        v1::RolloutPlan {
            namespace: key.namespace.clone(),
            name: key.name.clone(),
            labels: self.labels(),
            annotations: self.annotations.iter().cloned().collect(),
            spec: self.open().ok().map(|plan| plan.spec().into()),
            uid: self.uid.clone(),
            generation: self.generation,
        }
    }
}
