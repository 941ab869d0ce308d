//! What is kept of each StatefulSet and DaemonSet, of their revisions and of their pods.

use std::time::Duration;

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
        COPIES_ANNOTATION, Config, Copies, Kind, ObjectId, Origin, Restart, Revision, Template, WorkloadRef, copies_in,
        parse_copies,
    },
};
use tranche_resources::names::{PARTITION_LABEL, RELEASE_ANNOTATION, RESTORED_ANNOTATION};
use tranche_runtime::Record;

use crate::cluster::{
    Pod, configs,
    marks::{Marks, policy_of},
    records::{controller, count, created, is_observed, seconds, template_of},
    trouble,
};

pub(super) const REVISION_LABEL: &str = "controller-revision-hash";
/// A DaemonSet counts the changes to its template, and its pods have the count as a label.
pub(super) const GENERATION_ANNOTATION: &str = "deprecated.daemonset.template.generation";
pub(super) const GENERATION_LABEL: &str = "pod-template-generation";
/// A pod that is still there this long after its grace period has no kubelet to remove it.
const OVERDUE: Duration = Duration::from_secs(10);

pub(crate) fn resource_of(kind: Kind) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk("apps", "v1", &kind.to_string()))
}

#[derive(PartialEq)]
pub(crate) struct PodSetRecord {
    /// Without what only its revisions and pods can tell.
    pub(crate) state: PodSet,
    pub(super) first_ordinal: u32,
    /// As JSON.
    pub(in crate::cluster) selector: String,
    /// The name of a StatefulSet's current revision.
    pub(super) fallback: String,
    /// What its controller marks the template's pods with: a StatefulSet's revision, or a DaemonSet's generation.
    pub(super) template_mark: String,
    pub(super) release_token: Option<String>,
    pub(super) policy: Option<String>,
    pub(super) restart: Option<Box<Restart>>,
    pub(super) origin: Option<Box<Origin>>,
    pub(in crate::cluster) config: Option<Box<Config>>,
    pub(super) from_backup: bool,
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
    pub(in crate::cluster) workload: WorkloadRef,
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
    pub(in crate::cluster) owner: Owner,
    pub(crate) uid: String,
    /// Its hash is what its pods have as their revision label.
    pub(crate) revision: Revision,
    /// Its digest without the empty `creationTimestamp` fields that Kubernetes stopped writing in 1.34.
    pub(super) later_digest: String,
    pub(super) copies: Copies,
    pub(super) created: Timestamp,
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
    pub(in crate::cluster) owner: Owner,
    /// Its revision has only a hash, and its index is its ordinal.
    pub(super) pod: Member,
    /// The generation of its DaemonSet's template.
    pub(super) generation: Option<String>,
    /// When it counts as lost, if it is still there.
    pub(super) overdue: Option<Timestamp>,
    ready_since: Option<Timestamp>,
    /// The copies of ConfigMaps that it was started from.
    pub(super) copies: Copies,
}

impl MemberRecord {
    pub(in crate::cluster) fn uid(&self) -> &str {
        &self.pod.id.uid
    }

    /// The time is its node's, so it counts only where there is something to wait out.
    pub(super) fn available_from(&self, min_ready: Duration) -> Option<Timestamp> {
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
            has_other_copies: false,
            ready: ready.is_some(),
            available: false,
            is_long_available: false,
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
