//! What is kept of each Deployment, ReplicaSet and autoscaler.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::{ResourceExt, api::DynamicObject};
use serde_json::Value;
use tranche_core::{
    drivers::deployment::{Deployment, Owner, ReplicaSet, budget},
    goal::ObjectId,
    workload::{HASH_LABEL, Pods, Revision, Template},
};
use tranche_resources::names::{API_VERSION, CLAIM_ANNOTATION, NUDGE_ANNOTATION, RELEASE_ANNOTATION, ROLLOUT_KIND};
use tranche_runtime::Record;

use super::{marks::Marks, overlaps::Footprint};
use crate::deployment::annotations::{DESIRED_REPLICAS, MAX_REPLICAS, REVISION};

#[derive(PartialEq)]
pub(crate) struct DeploymentRecord {
    /// Without its sets.
    pub(crate) state: Deployment,
    pub(crate) footprint: Footprint,
    pub(crate) min_ready_seconds: u32,
    pub(super) release: Option<String>,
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
        let Marks { plan, hold, plan_label_foreign, owns_too_much } = Marks::on(object);
        let claim = object.annotations().get(CLAIM_ANNOTATION).cloned();
        let is_deleting = object.metadata.deletion_timestamp.is_some();
        let state = Deployment {
            name: object.name_any(),
            uid: object.uid()?,
            size,
            surge,
            unavailable,
            recreates,
            observed: is_observed(object),
            deleting: is_deleting,
            paused: spec["paused"] == true,
            plan_label_foreign,
            owns_too_much: owns_too_much && claim.is_none(),
            hold,
            plan,
            claim,
            template: template_of(object).revision(),
            sets: Vec::new(),
        };
        Some(Self {
            state,
            footprint: Footprint::new(spec, created(object), is_deleting),
            min_ready_seconds: count(&spec["minReadySeconds"]),
            release: object.annotations().get(RELEASE_ANNOTATION).cloned(),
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
    /// The Deployment among its owners. `None` once that has been deleted.
    pub(crate) deployment: Option<ObjectId>,
    /// The name of the rollout that has borrowed it.
    pub(crate) rollout: Option<String>,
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
        let state = ReplicaSet {
            name: object.name_any(),
            created: created(object),
            revision: Revision {
                hash: object.labels().get(HASH_LABEL).cloned().unwrap_or_else(|| digest.clone()),
                digest,
            },
            owner: rollout.map_or(Owner::Deployment, |owner| Owner::Rollout(owner.uid.clone())),
            pods: Pods {
                desired,
                available: count(&status["availableReplicas"]),
                refusal: failure.and_then(|condition| condition["message"].as_str()).map(without_pod_name),
                ..Pods::default()
            },
            ready: count(&status["readyReplicas"]),
            // A set whose rollout was just deleted has no controller until the Deployment adopts it.
            observed: is_observed(object) && count(&status["replicas"]) <= desired && controller.is_some(),
            sized_for: annotation(DESIRED_REPLICAS).zip(annotation(MAX_REPLICAS)),
            numbered: annotations.contains_key(REVISION),
            nudged: annotations.get(NUDGE_ANNOTATION).cloned(),
        };
        let owners = object.owner_references().iter();
        let deployment = owners.clone().find(|owner| is_deployment(owner));
        Some(Self {
            state,
            uid: object.uid()?,
            deployment: deployment.map(|owner| ObjectId { name: owner.name.clone(), uid: owner.uid.clone() }),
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

pub(crate) fn template_of(object: &DynamicObject) -> Template {
    Template::new(object.data["spec"]["template"].clone())
}

pub(super) fn controller(object: &DynamicObject) -> Option<&OwnerReference> {
    object.owner_references().iter().find(|owner| owner.controller == Some(true))
}

pub(super) fn count(value: &Value) -> u32 {
    value.as_u64().and_then(|count| count.try_into().ok()).unwrap_or_default()
}

fn created(object: &DynamicObject) -> Timestamp {
    object.creation_timestamp().map(|time| time.0).unwrap_or_default()
}

pub(super) fn is_observed(object: &DynamicObject) -> bool {
    object.data["status"]["observedGeneration"].as_i64() >= object.metadata.generation
}
