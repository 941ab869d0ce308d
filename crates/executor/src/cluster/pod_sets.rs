//! What is kept of each StatefulSet and DaemonSet, of their revisions and of their pods, and how those join.

use std::collections::BTreeMap;

use kube::{
    ResourceExt,
    api::{ApiResource, DynamicObject, GroupVersionKind},
};
use serde_json::Value;
use tranche_core::{
    drivers::{
        deployment::budget,
        pod_set::{Member, Ordinals, PodSet},
    },
    goal::ObjectId,
    workload::{Kind, Observation, Revision, Template, WorkloadRef},
};
use tranche_resources::names::{PARTITION_LABEL, RELEASE_ANNOTATION, RESTORED_ANNOTATION};
use tranche_runtime::{Key, Mirror, Record};

use super::{
    marks::Marks,
    records::{controller, count, is_observed, template_of},
    trouble::{self, items},
};

const REVISION_LABEL: &str = "controller-revision-hash";

pub(crate) fn resource_of(kind: Kind) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk("apps", "v1", &kind.to_string()))
}

#[derive(PartialEq)]
pub(crate) struct PodSetRecord {
    /// Without what only its revisions and pods can tell.
    pub(crate) state: PodSet,
    first_ordinal: u32,
    /// As JSON.
    pub(super) selector: String,
    /// The name of a StatefulSet's current revision.
    fallback: String,
    release: Option<String>,
}

impl Record for PodSetRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let (spec, status) = (&object.data["spec"], &object.data["status"]);
        // The items of a list carry no kind.
        let is_stateful = spec["podManagementPolicy"].is_string();
        let (size, available) = if is_stateful {
            (&spec["replicas"], "availableReplicas")
        } else {
            (&status["desiredNumberScheduled"], "numberAvailable")
        };
        let (size, strategy) = (count(size), &spec["updateStrategy"]);
        let (partition, is_on_delete) =
            (count(&strategy["rollingUpdate"]["partition"]), strategy["type"] == "OnDelete");
        // Both kinds round it up, as a Deployment does its surge.
        let own_budget = Some(&strategy["rollingUpdate"]["maxUnavailable"]).filter(|value| !value.is_null());
        let ordinals = Ordinals {
            partition,
            asked: object.labels().get(PARTITION_LABEL).and_then(|label| label.parse().ok()),
            fallback: Revision::default(),
            is_ordered: spec["podManagementPolicy"] == "OrderedReady",
        };
        let Marks { plan, hold, plan_label_foreign, owns_too_much } = Marks::on(object);
        let state = PodSet {
            workload: WorkloadRef {
                kind: if is_stateful { Kind::StatefulSet } else { Kind::DaemonSet },
                name: object.name_any(),
            },
            uid: object.uid()?,
            size,
            unavailable: own_budget.map_or(1, |value| budget(size, value, &Value::from(1)).0),
            available: count(&status[available]),
            observed: is_observed(object),
            deleting: object.metadata.deletion_timestamp.is_some(),
            paused: is_on_delete || partition > 0,
            hold,
            plan,
            plan_label_foreign,
            owns_too_much,
            restored_by: object.annotations().get(RESTORED_ANNOTATION).cloned(),
            template: template_of(object).revision(),
            ordinals: (is_stateful && !is_on_delete).then_some(ordinals),
            pods: Vec::new(),
        };
        Some(Self {
            state,
            selector: spec["selector"].to_string(),
            first_ordinal: count(&spec["ordinals"]["start"]),
            fallback: status["currentRevision"].as_str().unwrap_or_default().to_owned(),
            release: object.annotations().get(RELEASE_ANNOTATION).cloned(),
        })
    }
}

/// A StatefulSet or a DaemonSet, as the controller of something.
#[derive(PartialEq)]
pub(crate) struct Owner {
    pub(super) workload: WorkloadRef,
    uid: String,
}

impl Owner {
    fn of(object: &DynamicObject) -> Option<Self> {
        let owner = controller(object).filter(|owner| owner.api_version.starts_with("apps/"))?;
        let kind = owner.kind.parse().ok().filter(|kind: &Kind| kind.owns_pods())?;
        Some(Self { workload: WorkloadRef { kind, name: owner.name.clone() }, uid: owner.uid.clone() })
    }
}

#[derive(PartialEq)]
pub(crate) struct RevisionRecord {
    pub(super) owner: Owner,
    pub(crate) uid: String,
    /// Its hash is what its pods have as their revision label.
    pub(crate) revision: Revision,
}

/// A ControllerRevision holds its template as a patch.
pub(crate) fn template_in(revision: &DynamicObject) -> Template {
    let mut template = revision.data["data"]["spec"]["template"].clone();
    template.as_object_mut().map(|fields| fields.remove("$patch"));
    Template::new(template)
}

impl Record for RevisionRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let hash = object.labels().get(REVISION_LABEL).cloned().unwrap_or_else(|| object.name_any());
        let revision = Revision { hash, ..template_in(object).revision() };
        Some(Self { owner: Owner::of(object)?, uid: object.uid()?, revision })
    }

    fn parents(&self) -> Vec<String> {
        vec![self.owner.uid.clone()]
    }
}

#[derive(PartialEq)]
pub(crate) struct MemberRecord {
    pub(super) owner: Owner,
    /// Its revision has only a hash, and its index is its ordinal.
    pod: Member,
}

impl MemberRecord {
    pub(super) fn uid(&self) -> &str {
        &self.pod.id.uid
    }
}

impl Record for MemberRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let (owner, name, status) = (Owner::of(object)?, object.name_any(), &object.data["status"]);
        let (hash, has_ended) =
            (object.labels().get(REVISION_LABEL)?, status["phase"] == "Succeeded" || status["phase"] == "Failed");
        let pod = Member {
            index: name.rsplit('-').next().and_then(|ordinal| ordinal.parse().ok()).unwrap_or_default(),
            revision: Revision { hash: hash.clone(), digest: hash.clone() },
            ready: items(&status["conditions"])
                .any(|condition| condition["type"] == "Ready" && condition["status"] == "True"),
            stopping: has_ended || object.metadata.deletion_timestamp.is_some(),
            failure: trouble::failure(&object.data).map(|trouble| format!("{name} {trouble}")),
            delay: trouble::delay(&object.data).map(|trouble| format!("{name} {trouble}")),
            id: ObjectId { name, uid: object.uid()? },
        };
        Some(Self { owner, pod })
    }

    fn parents(&self) -> Vec<String> {
        vec![self.owner.uid.clone()]
    }
}

#[derive(Default)]
pub(crate) struct PodSets {
    stateful: Mirror<PodSetRecord>,
    daemon: Mirror<PodSetRecord>,
    pub(crate) revisions: Mirror<RevisionRecord>,
    pub(crate) members: Mirror<MemberRecord>,
}

impl PodSets {
    pub(crate) fn of_kind(&self, kind: Kind) -> &Mirror<PodSetRecord> {
        if kind == Kind::StatefulSet { &self.stateful } else { &self.daemon }
    }

    pub(super) fn of_kind_mut(&mut self, kind: Kind) -> &mut Mirror<PodSetRecord> {
        if kind == Kind::StatefulSet { &mut self.stateful } else { &mut self.daemon }
    }

    pub(super) fn is_synced(&self) -> bool {
        self.stateful.is_synced() && self.daemon.is_synced() && self.revisions.is_synced() && self.members.is_synced()
    }

    /// A workload with its pods, as the driver wants it.
    pub(crate) fn get(&self, namespace: &str, workload: &WorkloadRef) -> Option<PodSet> {
        let record = self.of_kind(workload.kind).get(&Key::new(namespace, &workload.name))?;
        let (mut set, owner) = (record.state.clone(), Key::new(namespace, &record.state.uid));
        let revisions = self.revisions.children(&owner).map(|(_, record)| &record.revision);
        let revisions: BTreeMap<&str, &Revision> =
            revisions.map(|revision| (revision.hash.as_str(), revision)).collect();
        let known = |hash: &str| revisions.get(hash).map(|revision| (*revision).clone());

        let recorded = revisions.values().find(|revision| revision.digest == set.template.digest);
        set.observed &= recorded.is_some();
        set.template = recorded.map_or(set.template, |revision| (*revision).clone());
        if let Some(ordinals) = &mut set.ordinals {
            set.observed &= known(&record.fallback).is_some();
            ordinals.fallback = known(&record.fallback).unwrap_or_default();
        }
        let member = |pod: &Member| Member {
            index: pod.index.wrapping_sub(record.first_ordinal),
            revision: known(&pod.revision.hash).unwrap_or_else(|| pod.revision.clone()),
            ..pod.clone()
        };
        set.pods = self.members.children(&owner).map(|(_, record)| member(&record.pod)).collect();
        if workload.kind == Kind::DaemonSet {
            // A pod stays on a node that has since been tainted, and its controller does not count it.
            set.size = set.size.max(set.pods.iter().filter(|pod| !pod.stopping).count().try_into().unwrap_or(u32::MAX));
        }
        Some(set)
    }

    pub(super) fn observe(&self, namespace: &str, workload: &WorkloadRef) -> Option<Observation> {
        let release = self.of_kind(workload.kind).get(&Key::new(namespace, &workload.name))?.release.clone();
        Some(Observation { namespace: namespace.to_owned(), release, ..self.get(namespace, workload)?.observe() })
    }
}
