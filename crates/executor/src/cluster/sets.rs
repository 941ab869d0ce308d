//! What is kept of each ReplicaSet.

use std::borrow::Cow;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::{ResourceExt, api::DynamicObject};
use tranche_core::{
    drivers::deployment::{Owner, ReplicaSet},
    json::items,
    workload::{DISGUISE, HASH_LABEL, ObjectId, Pods, Revision, copies_in},
};
use tranche_resources::names::{API_VERSION, BACKUP_LABEL, NUDGE_ANNOTATION, PLAN_LABEL, ROLLOUT_KIND};
use tranche_runtime::{Packed, Record};

use super::records::{controller, count, created, is_observed, template_of};
use crate::annotations::{DESIRED_REPLICAS, MAX_REPLICAS, REVISION};

/// Ten sets in eleven are a Deployment's empty history, and those are kept in a short form.
#[derive(PartialEq)]
pub(crate) enum SetRecord {
    InUse(Box<Set>),
    Past(Packed<PastSet>),
}

impl SetRecord {
    pub(crate) fn is_borrowed(&self) -> bool {
        matches!(self, Self::InUse(set) if set.rollout.is_some())
    }

    pub(crate) fn open(&self) -> Cow<'_, Set> {
        match self {
            Self::InUse(set) => Cow::Borrowed(set),
            Self::Past(set) => Cow::Owned(set.get().into()),
        }
    }
}

impl Record for SetRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let set = Set::read(object)?;
        let past = PastSet::from(&set);
        // Whatever the short form would lose keeps a set whole.
        Some(if Set::from(past.clone()) == set { Self::Past(Packed::new(&past)) } else { Self::InUse(set.into()) })
    }

    fn parents(&self) -> Vec<String> {
        self.open().deployment.iter().map(|owner| owner.name.clone()).collect()
    }
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Set {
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

impl Set {
    fn read(object: &DynamicObject) -> Option<Self> {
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
        let mut conditions = items(&status["conditions"]);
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
}

/// Drops the made-up name from `pods "web-x2" is forbidden: exceeded quota`.
pub(crate) fn without_pod_name(message: &str) -> String {
    message.split_once("\" is forbidden: ").map_or(message, |(_, cause)| cause).to_owned()
}

#[derive(Clone, PartialEq, prost::Message)]
pub(crate) struct PastSet {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    uid: String,
    #[prost(string, tag = "3")]
    deployment_name: String,
    #[prost(string, tag = "4")]
    deployment_uid: String,
    #[prost(string, tag = "5")]
    hash: String,
    #[prost(string, tag = "6")]
    digest: String,
    #[prost(int64, tag = "7")]
    created: i64,
    #[prost(uint32, tag = "8")]
    number: u32,
    #[prost(uint32, tag = "9")]
    size: u32,
    #[prost(uint32, tag = "10")]
    total: u32,
    #[prost(bool, tag = "11")]
    keeps_plan_label: bool,
}

impl From<&Set> for PastSet {
    fn from(set: &Set) -> Self {
        let ObjectId { name: deployment_name, uid: deployment_uid } = set.deployment.clone().unwrap_or_default();
        let (Revision { hash, digest }, (size, total)) =
            (set.state.revision.clone(), set.state.sized_for.unwrap_or_default());
        Self {
            name: set.state.name.clone(),
            uid: set.uid.clone(),
            deployment_name,
            deployment_uid,
            hash,
            digest,
            created: set.state.created.as_second(),
            number: set.number,
            size,
            total,
            keeps_plan_label: set.keeps_plan_label,
        }
    }
}

impl From<PastSet> for Set {
    fn from(past: PastSet) -> Self {
        let state = ReplicaSet {
            name: past.name,
            created: Timestamp::from_second(past.created).unwrap_or_default(),
            revision: Revision { hash: past.hash, digest: past.digest },
            observed: true,
            sized_for: Some((past.size, past.total)),
            numbered: true,
            ..ReplicaSet::default()
        };
        Self {
            state,
            uid: past.uid,
            number: past.number,
            keeps_plan_label: past.keeps_plan_label,
            deployment: Some(ObjectId { name: past.deployment_name, uid: past.deployment_uid }),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_a_plain_empty_set_is_kept_short_and_each_reads_as_it_is() {
        let owner =
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": "d", "controller": true});
        let other = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "anchor", "uid": "c"});
        let past = json!({
            "metadata": {
                "name": "web-x", "uid": "s", "generation": 3, "creationTimestamp": "2026-01-02T03:04:05Z",
                "labels": {HASH_LABEL: "x"}, "ownerReferences": [owner],
                "annotations": {REVISION: "7", DESIRED_REPLICAS: "10", MAX_REPLICAS: "12"},
            },
            "spec": {"replicas": 0, "template": {"metadata": {"uid": null}}},
            "status": {"replicas": 0, "observedGeneration": 3},
        });
        for (field, value, is_short) in [
            ("/spec/replicas", json!(0), true),
            ("/spec/replicas", json!(1), false),
            ("/status/replicas", json!(1), false),
            ("/status/observedGeneration", json!(2), false),
            ("/spec/template/metadata/uid", json!(DISGUISE), false),
            ("/metadata/annotations", json!({}), false),
            ("/metadata/ownerReferences", json!([owner, other]), false),
            ("/metadata/ownerReferences", json!([]), false),
        ] {
            let mut object: Value = past.clone();
            *object.pointer_mut(field).unwrap() = value;
            let object: DynamicObject = serde_json::from_value(object).unwrap();
            let record = SetRecord::digest(&object).unwrap();
            assert_eq!(matches!(record, SetRecord::Past(_)), is_short, "{field}");
            assert!(*record.open() == Set::read(&object).unwrap(), "{field}");
        }
    }
}
