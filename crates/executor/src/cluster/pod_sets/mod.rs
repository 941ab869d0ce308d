//! What is kept of each StatefulSet and DaemonSet, of their revisions and of their pods, and how those join.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use kube::{
    Resource, ResourceExt,
    api::{ApiResource, DynamicObject, GroupVersionKind},
};
use serde_json::Value;
use tranche_core::{
    drivers::{
        deployment::budget,
        pod_set::{Member, Ordinals, Partition, PodSet},
    },
    workload::{
        COPIES_ANNOTATION, Config, Copies, Kind, ObjectId, Observation, Origin, Pointing, Restart, Revision, Template,
        WorkloadRef, copies_in, parse_copies,
    },
};
use tranche_resources::names::{PARTITION_LABEL, RELEASE_ANNOTATION, RESTORED_ANNOTATION};
use tranche_runtime::{Key, Mirror, Record};

use super::{
    Pod, configs,
    marks::{Marks, policy_of},
    records::{controller, count, created, is_observed, seconds, template_of},
    trouble,
};

const REVISION_LABEL: &str = "controller-revision-hash";
/// A DaemonSet counts the changes to its template, and its pods have the count as a label.
const GENERATION_ANNOTATION: &str = "deprecated.daemonset.template.generation";
const GENERATION_LABEL: &str = "pod-template-generation";
/// A pod that is still there this long after its grace period has no kubelet to remove it.
const OVERDUE: Duration = Duration::from_secs(10);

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
    /// What its controller marks the template's pods with: a StatefulSet's revision, or a DaemonSet's generation.
    template_mark: String,
    release_token: Option<String>,
    policy: Option<String>,
    restart: Option<Box<Restart>>,
    origin: Option<Box<Origin>>,
    pub(super) config: Option<Box<Config>>,
    from_backup: bool,
}

impl Record for PodSetRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        let (spec, status) = (&object.data["spec"], &object.data["status"]);
        // The items of a list carry no kind.
        let is_stateful = spec["podManagementPolicy"].is_string();
        let size = if is_stateful { &spec["replicas"] } else { &status["desiredNumberScheduled"] };
        let (size, strategy) = (count(size), &spec["updateStrategy"]);
        let (partition, is_on_delete) =
            (count(&strategy["rollingUpdate"]["partition"]), strategy["type"] == "OnDelete");
        let own_budget = Some(&strategy["rollingUpdate"]["maxUnavailable"]).filter(|value| !value.is_null());
        // A StatefulSet rounds it down, to at least 1. A DaemonSet rounds it up, as a Deployment does its surge.
        let unavailable = own_budget.map_or(1, |value| match is_stateful {
            true => budget(size, &Value::from(0), value).1.max(1),
            false => budget(size, value, &Value::from(1)).0,
        });
        let asked = object.labels().get(PARTITION_LABEL).and_then(|label| label.parse().ok());
        let ordinals = Ordinals {
            partition,
            fallback: Revision::default(),
            fallback_copies: Copies::new(),
            is_ordered: spec["podManagementPolicy"] == "OrderedReady",
            has_own_budget: own_budget.is_some_and(|budget| *budget != 1),
        };
        let generation = object.annotations().get(GENERATION_ANNOTATION);
        let Marks { plan, hold, plan_label_foreign, from_backup, owns_too_much } = Marks::on(object);
        let config = configs::of_template(&spec["template"], plan.is_some());
        let state = PodSet {
            workload: WorkloadRef {
                kind: if is_stateful { Kind::StatefulSet } else { Kind::DaemonSet },
                name: object.name_any(),
            },
            uid: object.uid()?,
            // A pod stays on a node that has since been tainted.
            size: size + count(&status["numberMisscheduled"]),
            unavailable,
            min_ready: seconds(&spec["minReadySeconds"]),
            asked,
            observed: is_observed(object),
            deleting: object.metadata.deletion_timestamp.is_some(),
            paused: is_on_delete || partition > 0,
            hold,
            plan,
            plan_label_foreign,
            owns_too_much,
            restored_by: object.annotations().get(RESTORED_ANNOTATION).cloned(),
            template: template_of(object).revision(),
            copies: copies_in(&spec["template"]),
            ordinals: (is_stateful && (!is_on_delete || asked == Some(Partition::AnyOrder))).then_some(ordinals),
            pods: Vec::new(),
            lost: Vec::new(),
        };
        Some(Self {
            state,
            selector: spec["selector"].to_string(),
            first_ordinal: count(&spec["ordinals"]["start"]),
            fallback: status["currentRevision"].as_str().unwrap_or_default().to_owned(),
            template_mark: status["updateRevision"]
                .as_str()
                .or(generation.map(String::as_str))
                .unwrap_or_default()
                .to_owned(),
            origin: Origin::of(object.annotations(), object.labels(), &spec["template"]),
            restart: Restart::of(&spec["template"]).map(Box::new),
            config,
            from_backup,
            release_token: object.annotations().get(RELEASE_ANNOTATION).cloned(),
            policy: policy_of(object),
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
    fn of(object: &impl Resource) -> Option<Self> {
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
    /// Its digest without the empty `creationTimestamp` fields that Kubernetes stopped writing in 1.34.
    later_digest: String,
    copies: Copies,
    created: Timestamp,
}

fn without_empty_timestamps(mut json: Value) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|name, value| name != "creationTimestamp" || !value.is_null());
                fields.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    strip(&mut json);
    json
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
        let template = template_in(object);
        Some(Self {
            owner: Owner::of(object)?,
            uid: object.uid()?,
            revision: Revision { hash, ..template.revision() },
            later_digest: Template::new(without_empty_timestamps(template.to_json())).revision().digest,
            copies: copies_in(&object.data["data"]["spec"]["template"]),
            created: created(object),
        })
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
    /// The generation of its DaemonSet's template.
    generation: Option<String>,
    /// When it counts as lost, if it is still there.
    overdue: Option<Timestamp>,
    ready_since: Option<Timestamp>,
    /// The copies of ConfigMaps that it was started from.
    copies: Copies,
}

impl MemberRecord {
    pub(super) fn uid(&self) -> &str {
        &self.pod.id.uid
    }

    /// The time is its node's, so it counts only where there is something to wait out.
    fn available_from(&self, min_ready: Duration) -> Option<Timestamp> {
        self.ready_since.and_then(|since| {
            if min_ready.is_zero() { Some(Timestamp::MIN) } else { since.checked_add(min_ready).ok() }
        })
    }
}

impl Record<Pod> for MemberRecord {
    fn digest(object: &Pod) -> Option<Self> {
        let (owner, name) = (Owner::of(object)?, object.name_any());
        let (hash, has_ended) = (object.labels().get(REVISION_LABEL)?, object.has_ended());
        let ready = object.true_condition("Ready");
        let ready_since = ready.map(|condition| condition.last_transition_time.get().unwrap_or_default());
        let pod = Member {
            index: name.rsplit('-').next().and_then(|ordinal| ordinal.parse().ok()).unwrap_or_default(),
            node: object.spec.node_name.clone(),
            grace: trouble::grace(object),
            lost: !has_ended && trouble::is_lost(object),
            revision: Revision { hash: hash.clone(), digest: hash.clone() },
            ready: ready.is_some(),
            available: false,
            stopping: has_ended || object.metadata.deletion_timestamp.is_some(),
            failure: trouble::failure(object).map(|trouble| format!("{name} {trouble}")),
            is_crashing: trouble::crashed(object).is_some(),
            delay: trouble::delay(object).map(|trouble| format!("{name} {trouble}")),
            id: ObjectId { name, uid: object.uid()? },
        };
        let overdue = object.metadata.deletion_timestamp.as_ref().and_then(|time| time.0.checked_add(OVERDUE).ok());
        let copies = object.annotations().get(COPIES_ANNOTATION).map(|it| parse_copies(it)).unwrap_or_default();
        Some(Self {
            owner,
            pod,
            generation: object.labels().get(GENERATION_LABEL).cloned(),
            overdue,
            ready_since,
            copies,
        })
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
    pub(crate) members: Mirror<MemberRecord, Pod>,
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

        let recorded = self.hash_of_template(record, &owner);
        set.observed &= recorded.is_some();
        set.template.hash = recorded.unwrap_or(set.template.hash);
        if let Some(ordinals) = &mut set.ordinals {
            set.observed &= known(&record.fallback).is_some();
            ordinals.fallback = known(&record.fallback).unwrap_or_default();
            let fallback = self.revisions.get(&owner.sibling(&record.fallback));
            ordinals.fallback_copies = fallback.map(|revision| revision.copies.clone()).unwrap_or_default();
        }
        let now = Timestamp::now();
        let member = |found @ MemberRecord { pod, overdue, .. }: &MemberRecord| Member {
            available: found.available_from(record.state.min_ready).is_some_and(|time| time <= now),
            index: pod.index.wrapping_sub(record.first_ordinal),
            revision: known(&pod.revision.hash).unwrap_or_else(|| pod.revision.clone()),
            lost: pod.lost || overdue.is_some_and(|time| time <= now),
            ..pod.clone()
        };
        Some(set.with_pods(self.members.children(&owner).map(|(_, record)| member(record)).collect()))
    }

    /// When a workload next reads differently with nothing having changed: a pod becomes available, or overdue.
    pub(super) fn next_change(&self, namespace: &str, workload: &WorkloadRef) -> Option<Timestamp> {
        let state = &self.of_kind(workload.kind).get(&Key::new(namespace, &workload.name))?.state;
        let (owner, now) = (Key::new(namespace, &state.uid), Timestamp::now());
        let times = self.members.children(&owner).flat_map(|(_, it)| [it.overdue, it.available_from(state.min_ready)]);
        times.flatten().filter(|time| *time > now).min()
    }

    /// A revision keeps its template as the API server gave it then, and an upgrade can add defaults to the live one.
    /// So the controller's word counts as well as the digest.
    fn hash_of_template(&self, record: &PodSetRecord, owner: &Key) -> Option<String> {
        let (state, mark) = (&record.state, &record.template_mark);
        let marked_pod = self.members.children(owner).find(|(_, it)| it.generation.as_ref() == Some(mark));
        let marked = marked_pod.map_or(mark, |(_, it)| &it.pod.revision.hash);
        let revisions = || self.revisions.children(owner).map(|(_, it)| it);
        let same = revisions().filter(|it| [&it.revision.digest, &it.later_digest].contains(&&state.template.digest));
        // A DaemonSet that was made again counts from 1, so an old pod can have the mark by chance.
        let by_mark = || revisions().find(|it| state.observed && it.revision.hash == *marked);
        same.min_by_key(|it| it.created).or_else(by_mark).map(|it| it.revision.hash.clone())
    }

    pub(super) fn observe(&self, namespace: &str, workload: &WorkloadRef) -> Option<Observation> {
        let record = self.of_kind(workload.kind).get(&Key::new(namespace, &workload.name))?;
        let (set, owner) = (self.get(namespace, workload)?, Key::new(namespace, &record.state.uid));
        let mut config = record.config.as_deref().cloned().unwrap_or_default();
        let fallback = set.ordinals.iter().filter(|ordinals| !ordinals.fallback_copies.is_empty());
        config
            .pointed
            .extend(fallback.map(|it| Pointing { revision: it.fallback.clone(), copies: it.fallback_copies.clone() }));
        for (_, member) in self.members.children(&owner).filter(|(_, member)| !member.copies.is_empty()) {
            let pointing = Pointing { revision: member.pod.revision.clone(), copies: member.copies.clone() };
            config.in_pods.extend((!config.in_pods.contains(&pointing)).then_some(pointing));
        }
        Some(Observation {
            config: config.boxed(),
            namespace: namespace.to_owned(),
            release_token: record.release_token.clone(),
            policy: record.policy.clone(),
            restart: record.restart.as_deref().cloned(),
            origin: record.origin.clone(),
            from_backup: record.from_backup,
            ..set.observe()
        })
    }
}

#[cfg(test)]
mod tests;
