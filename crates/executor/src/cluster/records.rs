//! What is kept of each Deployment, autoscaler and disruption budget.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::{Resource, ResourceExt, api::DynamicObject};
use serde_json::Value;
use tranche_core::{
    drivers::deployment::{Deployment, budget},
    workload::{Config, Origin, Restart, Template, copies_in},
};
use tranche_proto::v1;
use tranche_resources::names::{CLAIM_ANNOTATION, RELEASE_ANNOTATION};
use tranche_runtime::{Packed, Record};

use super::{
    configs,
    marks::{Marks, policy_of},
    overlaps::Footprint,
};

#[derive(PartialEq)]
pub(crate) struct DeploymentRecord {
    /// Without its sets.
    pub(crate) state: Deployment,
    pub(crate) footprint: Footprint,
    pub(super) progress_deadline: Duration,
    pub(super) restart: Option<Box<Restart>>,
    pub(super) origin: Option<Box<Origin>>,
    config: Option<Packed<v1::ObservedConfig>>,
    pub(super) from_backup: bool,
    pub(super) release_token: Option<String>,
    pub(super) policy: Option<String>,
    pub(super) controller: Option<String>,
    pub(super) is_orphaning: bool,
}

impl DeploymentRecord {
    /// What its own template tells.
    pub(super) fn config(&self) -> Config {
        self.config.as_ref().and_then(|config| config.get().try_into().ok()).unwrap_or_default()
    }
}

impl Record for DeploymentRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let spec = &object.data["spec"];
        let size = count(&spec["replicas"]);
        let recreates = spec["strategy"]["type"] == "Recreate";
        let rolling = &spec["strategy"]["rollingUpdate"];
        let (surge, unavailable) =
            if recreates { (0, 0) } else { budget(size, &rolling["maxSurge"], &rolling["maxUnavailable"]) };
        let Marks { plan, hold, plan_label_foreign, from_backup, owns_too_much } = Marks::on(object);
        let claim = object.annotations().get(CLAIM_ANNOTATION).cloned();
        let is_deleting = object.metadata.deletion_timestamp.is_some();
        let config = configs::of_template(&spec["template"], plan.is_some() || claim.is_some());
        let state = Deployment {
            name: object.name_any(),
            uid: object.uid()?,
            size,
            surge,
            unavailable,
            recreates,
            min_ready: seconds(&spec["minReadySeconds"]),
            has_disruption_budget: false,
            observed: is_observed(object),
            deleting: is_deleting,
            paused: spec["paused"] == true,
            plan_label_foreign,
            owns_too_much: owns_too_much && claim.is_none(),
            hold,
            plan,
            claim,
            template: template_of(object).revision(),
            copies: copies_in(&spec["template"]),
            sets: Vec::new(),
        };
        Some(Self {
            state,
            footprint: Footprint::new(spec, created(object), is_deleting),
            progress_deadline: seconds(&spec["progressDeadlineSeconds"]),
            restart: Restart::of(&spec["template"]).map(Box::new),
            origin: Origin::of(object.annotations(), object.labels(), &spec["template"]),
            config: config.map(|config| Packed::new(&config.as_ref().into())),
            from_backup,
            release_token: object.annotations().get(RELEASE_ANNOTATION).cloned(),
            policy: policy_of(object),
            controller: controller(object).map(|owner| format!("{}/{}", owner.kind, owner.name)),
            is_orphaning: is_deleting && object.finalizers().iter().any(|finalizer| finalizer == "orphan"),
        })
    }
}

#[derive(PartialEq)]
pub(crate) struct AutoscalerRecord {
    deployment: String,
}

impl Record for AutoscalerRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let target = &object.data["spec"]["scaleTargetRef"];
        Some(Self { deployment: target["name"].as_str().filter(|_| target["kind"] == "Deployment")?.to_owned() })
    }

    fn parents(&self) -> Vec<String> {
        vec![self.deployment.clone()]
    }
}

/// A PodDisruptionBudget that works from its pods' controllers' sizes.
#[derive(PartialEq)]
pub(crate) struct BudgetRecord {
    pub(super) selector: Value,
}

impl Record for BudgetRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let spec = &object.data["spec"];
        let counts_sizes = !spec["maxUnavailable"].is_null() || spec["minAvailable"].is_string();
        (counts_sizes && spec["selector"].is_object()).then(|| Self { selector: spec["selector"].clone() })
    }
}

pub(crate) fn template_of(object: &DynamicObject) -> Template {
    Template::new(object.data["spec"]["template"].clone())
}

pub(super) fn controller(object: &impl Resource) -> Option<&OwnerReference> {
    object.owner_references().iter().find(|owner| owner.controller == Some(true))
}

pub(super) fn count(value: &Value) -> u32 {
    value.as_u64().and_then(|count| count.try_into().ok()).unwrap_or_default()
}

pub(super) fn seconds(value: &Value) -> Duration {
    Duration::from_secs(count(value).into())
}

pub(super) fn created(object: &DynamicObject) -> Timestamp {
    object.creation_timestamp().map(|time| time.0).unwrap_or_default()
}

pub(super) fn is_observed(object: &DynamicObject) -> bool {
    object.data["status"]["observedGeneration"].as_i64() >= object.metadata.generation
}
