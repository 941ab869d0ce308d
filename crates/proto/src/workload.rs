//! Workloads and observations, both ways.

use std::time::Duration;

use tranche_core::{
    fields::{Violation, check_object_name},
    workload::{Hold, Kind, Marker, Observation, Origin, Pods, Restart, Revision, RevisionPods, WorkloadRef},
};

use crate::{
    scalar::{known, non_empty, required, to_duration},
    v1,
};

impl From<&WorkloadRef> for v1::WorkloadRef {
    fn from(workload: &WorkloadRef) -> Self {
        Self {
            api_version: workload.kind.api_version().to_owned(),
            kind: workload.kind.to_string(),
            name: workload.name.clone(),
        }
    }
}

impl v1::WorkloadRef {
    /// Reads the required reference in `field`.
    pub fn read(field: &str, workload: Option<Self>) -> Result<WorkloadRef, Violation> {
        let Self { kind, name, .. } = required(field, workload)?;
        check_object_name(&format!("{field}.name"), &name)?;
        let kind = non_empty(kind).map_or(Ok(Kind::default()), |kind| kind.parse());
        let kind =
            kind.map_err(|_| Violation::new(format!("{field}.kind"), "is not a kind that this version knows"))?;
        Ok(WorkloadRef { kind, name })
    }
}

impl From<&Revision> for v1::Revision {
    fn from(revision: &Revision) -> Self {
        Self { hash: revision.hash.clone(), digest: revision.digest.clone() }
    }
}

impl From<v1::Revision> for Revision {
    fn from(revision: v1::Revision) -> Self {
        Self { hash: revision.hash, digest: revision.digest }
    }
}

impl From<&Observation> for v1::Observation {
    fn from(seen: &Observation) -> Self {
        let text = |value: &Option<String>| value.clone().unwrap_or_default();
        let pods = |RevisionPods { revision, pods, borrowed, names }: &RevisionPods| v1::RevisionPods {
            revision: Some(revision.into()),
            desired: pods.desired,
            available: pods.available,
            alive: pods.alive,
            failing: pods.failing,
            failure: text(&pods.failure),
            crashing_pod: text(&pods.crashing_pod),
            refusal: text(&pods.refusal),
            delay: text(&pods.delay),
            borrowed: *borrowed,
            names: names.clone(),
            ready: pods.ready,
            unplaced: pods.unplaced,
            grace: unless_zero(pods.grace),
        };
        let hold = match seen.hold {
            None => v1::Hold::Unspecified,
            Some(Hold::Tranche) => v1::Hold::Tranche,
            Some(Hold::User) => v1::Hold::User,
        };
        Self {
            namespace: seen.namespace.clone(),
            workload: Some((&seen.workload).into()),
            uid: seen.uid.clone(),
            size: seen.size,
            max_surge: seen.max_surge,
            max_unavailable: seen.max_unavailable,
            recreates: seen.recreates,
            current: seen.current,
            deleting: seen.deleting,
            paused: seen.paused,
            hold: hold.into(),
            plan: text(&seen.plan),
            plan_label_foreign: seen.plan_label_foreign,
            claim: text(&seen.claim),
            release: text(&seen.release_token),
            restored_by: text(&seen.restored_by),
            restarts_on_template: seen.restarts_on_template,
            outdated: seen.outdated,
            controller: text(&seen.controller),
            autoscaler: text(&seen.autoscaler),
            selects_all: seen.selects_all,
            overlaps: seen.overlaps.clone(),
            template: Some((&seen.template).into()),
            revisions: seen.revisions.iter().map(pods).collect(),
            untidy: seen.needs_clean_up,
            min_ready: unless_zero(seen.min_ready),
            progress_deadline: seen.progress_deadline.map(to_duration),
            from_backup: seen.from_backup,
            restart: seen.restart.clone().map(Into::into),
            altered_set: text(&seen.altered_set),
            lost: text(&seen.lost),
            policy: text(&seen.policy),
            config: seen.config.as_deref().map(Into::into),
            origin: seen.origin.as_ref().map(|origin| v1::Origin {
                user: text(&origin.user),
                change_cause: text(&origin.change_cause),
                commit: text(&origin.commit),
                override_reason: text(&origin.override_reason),
            }),
        }
    }
}

fn unless_zero(duration: Duration) -> Option<prost_types::Duration> {
    (!duration.is_zero()).then(|| to_duration(duration))
}

fn read_duration(wire: Option<prost_types::Duration>) -> Option<Duration> {
    wire?.try_into().ok()
}

impl From<Restart> for v1::Restart {
    fn from(Restart { markers, unmarked_digest }: Restart) -> Self {
        let marker = |Marker { container, name, value }| v1::RestartMarker {
            container: container.unwrap_or_default(),
            name,
            value,
        };
        Self { markers: markers.into_iter().map(marker).collect(), unmarked_digest }
    }
}

impl From<v1::Restart> for Restart {
    fn from(v1::Restart { markers, unmarked_digest }: v1::Restart) -> Self {
        let marker =
            |v1::RestartMarker { container, name, value }| Marker { container: non_empty(container), name, value };
        Self { markers: markers.into_iter().map(marker).collect(), unmarked_digest }
    }
}

impl TryFrom<v1::Observation> for Observation {
    type Error = Violation;

    fn try_from(seen: v1::Observation) -> Result<Self, Violation> {
        let pods = |pods: v1::RevisionPods| RevisionPods {
            revision: pods.revision.unwrap_or_default().into(),
            pods: Pods {
                desired: pods.desired,
                available: pods.available,
                alive: pods.alive,
                failing: pods.failing,
                failure: non_empty(pods.failure),
                crashing_pod: non_empty(pods.crashing_pod),
                refusal: non_empty(pods.refusal),
                delay: non_empty(pods.delay),
                ready: pods.ready,
                unplaced: pods.unplaced,
                grace: read_duration(pods.grace).unwrap_or_default(),
            },
            borrowed: pods.borrowed,
            names: pods.names,
        };
        Ok(Self {
            namespace: seen.namespace,
            workload: v1::WorkloadRef::read("workload", seen.workload)?,
            uid: seen.uid,
            size: seen.size,
            max_surge: seen.max_surge,
            max_unavailable: seen.max_unavailable,
            recreates: seen.recreates,
            current: seen.current,
            deleting: seen.deleting,
            paused: seen.paused,
            hold: match known("hold", seen.hold)? {
                v1::Hold::Unspecified => None,
                v1::Hold::Tranche => Some(Hold::Tranche),
                v1::Hold::User => Some(Hold::User),
            },
            plan: non_empty(seen.plan),
            plan_label_foreign: seen.plan_label_foreign,
            claim: non_empty(seen.claim),
            release_token: non_empty(seen.release),
            restored_by: non_empty(seen.restored_by),
            restarts_on_template: seen.restarts_on_template,
            outdated: seen.outdated,
            controller: non_empty(seen.controller),
            autoscaler: non_empty(seen.autoscaler),
            selects_all: seen.selects_all,
            overlaps: seen.overlaps,
            template: required("template", seen.template)?.into(),
            revisions: seen.revisions.into_iter().map(pods).collect(),
            needs_clean_up: seen.untidy,
            min_ready: read_duration(seen.min_ready).unwrap_or_default(),
            progress_deadline: read_duration(seen.progress_deadline),
            from_backup: seen.from_backup,
            restart: seen.restart.map(Into::into),
            altered_set: non_empty(seen.altered_set),
            lost: non_empty(seen.lost),
            policy: non_empty(seen.policy),
            config: seen.config.map(TryInto::try_into).transpose()?.map(Box::new),
            origin: seen.origin.map(|v1::Origin { user, change_cause, commit, override_reason }| {
                let [user, change_cause, commit, override_reason] =
                    [user, change_cause, commit, override_reason].map(non_empty);
                Origin { user, change_cause, commit, override_reason }.into()
            }),
        })
    }
}
