//! What is kept of each Deployment, ReplicaSet, autoscaler and disruption budget.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::{Resource, ResourceExt, api::DynamicObject};
use serde_json::Value;
use tranche_core::{
    drivers::deployment::{Deployment, Owner, ReplicaSet, budget},
    workload::{Config, DISGUISE, HASH_LABEL, ObjectId, Origin, Pods, Restart, Revision, Template, copies_in},
};
use tranche_resources::names::{
    API_VERSION, BACKUP_LABEL, CLAIM_ANNOTATION, NUDGE_ANNOTATION, PLAN_LABEL, RELEASE_ANNOTATION, ROLLOUT_KIND,
};
use tranche_runtime::Record;

use super::{
    configs,
    marks::{Marks, policy_of},
    overlaps::Footprint,
};
use crate::annotations::{DESIRED_REPLICAS, MAX_REPLICAS, REVISION};

#[derive(PartialEq)]
pub(crate) struct DeploymentRecord {
    /// Without its sets.
    pub(crate) state: Deployment,
    pub(crate) footprint: Footprint,
    pub(super) progress_deadline: Duration,
    pub(super) restart: Option<Box<Restart>>,
    pub(super) origin: Option<Box<Origin>>,
    pub(super) config: Option<Box<Config>>,
    pub(super) from_backup: bool,
    pub(super) release_token: Option<String>,
    pub(super) policy: Option<String>,
    pub(super) controller: Option<String>,
    pub(super) is_orphaning: bool,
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
            config,
            from_backup,
            release_token: object.annotations().get(RELEASE_ANNOTATION).cloned(),
            policy: policy_of(object),
            controller: controller(object).map(|owner| format!("{}/{}", owner.kind, owner.name)),
            is_orphaning: is_deleting && object.finalizers().iter().any(|finalizer| finalizer == "orphan"),
        })
    }
}

#[derive(PartialEq)]
pub(crate) struct SetRecord {
    /// Without what only its pods can tell.
    pub(crate) state: ReplicaSet,
    pub(crate) uid: String,
    /// Its place in the Deployment's history, or 0.
    pub(crate) number: u32,
    /// Its pods have a plan's label, so its Deployment may select by that.
    pub(crate) keeps_plan_label: bool,
    /// The Deployment among its owners. `None` once that has been deleted. A hidden set knows only its name.
    pub(crate) deployment: Option<ObjectId>,
    /// The name of the rollout that has borrowed it.
    pub(crate) rollout: Option<String>,
    /// As JSON, the labels that the hold took off it when it was restored, so that no Deployment would adopt it.
    pub(crate) hidden_labels: Option<Box<str>>,
    /// Owners that are neither, which our writes must leave in place.
    pub(crate) other_owners: Vec<OwnerReference>,
}

impl Record for SetRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let is_rollout = |owner: &OwnerReference| owner.kind == ROLLOUT_KIND && owner.api_version == API_VERSION;
        let is_deployment =
            |owner: &OwnerReference| owner.kind == "Deployment" && owner.api_version.starts_with("apps/");
        let controller = controller(object);
        if controller.is_some_and(|owner| !is_rollout(owner) && !is_deployment(owner)) {
            return None;
        }
        let (status, annotations) = (&object.data["status"], object.annotations());
        let annotation = |name: &str| annotations.get(name)?.parse::<u32>().ok();
        let desired = count(&object.data["spec"]["replicas"]);
        let mut conditions = status["conditions"].as_array().into_iter().flatten();
        let failure =
            conditions.find(|condition| condition["type"] == "ReplicaFailure" && condition["status"] == "True");
        let digest = template_of(object).revision().digest;
        let rollout = controller.filter(|owner| is_rollout(owner));
        let refusal = failure.and_then(|condition| condition["message"].as_str()).map(without_pod_name);
        let is_out_of_quota = refusal.as_ref().is_some_and(|cause| cause.contains("exceeded quota"));
        let metadata = &object.data["spec"]["template"]["metadata"];
        let is_hidden = controller.is_none() && object.labels().contains_key(BACKUP_LABEL);
        let state = ReplicaSet {
            name: object.name_any(),
            created: created(object),
            revision: Revision {
                hash: object.labels().get(HASH_LABEL).cloned().unwrap_or_else(|| digest.clone()),
                digest,
            },
            owner: match rollout {
                Some(owner) => Owner::Rollout(owner.uid.clone()),
                None if is_hidden => Owner::Rollout(String::new()),
                None => Owner::Deployment,
            },
            pods: Pods {
                desired,
                available: count(&status["availableReplicas"]),
                ready: count(&status["readyReplicas"]),
                unplaced: if is_out_of_quota { desired.saturating_sub(count(&status["replicas"])) } else { 0 },
                refusal,
                ..Pods::default()
            },
            disguised: metadata["uid"] == DISGUISE,
            copies: copies_in(&object.data["spec"]["template"]),
            // A set whose rollout was just deleted has no controller until the Deployment adopts it.
            observed: is_observed(object)
                && count(&status["replicas"]) <= desired
                && (controller.is_some() || is_hidden),
            sized_for: annotation(DESIRED_REPLICAS).zip(annotation(MAX_REPLICAS)),
            numbered: annotations.contains_key(REVISION),
            nudged: annotations.get(NUDGE_ANNOTATION).cloned(),
        };
        let owners = object.owner_references().iter();
        let deployment = owners.clone().find(|owner| is_deployment(owner));
        let by_name = || {
            let name = state.name.strip_suffix(&state.revision.hash)?.strip_suffix('-').filter(|_| is_hidden)?;
            Some(ObjectId { name: name.to_owned(), uid: String::new() })
        };
        Some(Self {
            deployment: deployment
                .map(|owner| ObjectId { name: owner.name.clone(), uid: owner.uid.clone() })
                .or_else(by_name),
            state,
            uid: object.uid()?,
            keeps_plan_label: metadata["labels"][PLAN_LABEL].is_string(),
            number: annotation(REVISION).unwrap_or_default(),
            hidden_labels: is_hidden.then(|| metadata["labels"].to_string().into()),
            rollout: rollout.map(|owner| owner.name.clone()),
            other_owners: owners.filter(|owner| !is_rollout(owner) && !is_deployment(owner)).cloned().collect(),
        })
    }

    fn parents(&self) -> Vec<String> {
        self.deployment.iter().map(|owner| owner.name.clone()).collect()
    }
}

/// Drops the made-up name from `pods "web-x2" is forbidden: exceeded quota`.
fn without_pod_name(message: &str) -> String {
    message.split_once("\" is forbidden: ").map_or(message, |(_, cause)| cause).to_owned()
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
