//! The model's objects, as the executor would digest them.

use std::fmt;

use jiff::Timestamp;
use tranche_core::{
    drivers::{
        deployment::{Deployment, Owner, ReplicaSet},
        pod_set::{Member, Ordinals, PodSet},
    },
    goal::ObjectId,
    workload::{Kind, Observation, Pods, WorkloadRef},
};

use crate::model::{Millis, Objects, Pod, Set, Workload};

pub(crate) const NAMESPACE: &str = "shop";
pub(crate) const PLAN: &str = "web";
pub(crate) const PLAN_UID: &str = "plan";

/// The workloads' names, which are also their UIDs. The second is a pair's source.
const NAMES: [&str; 2] = ["web", "old"];

pub(crate) fn index_of(name: &str) -> usize {
    usize::from(name == NAMES[1])
}

pub(crate) fn timestamp(time: Millis) -> Timestamp {
    Timestamp::from_millisecond(time.cast_signed()).unwrap_or_default()
}

impl Set {
    pub(crate) fn name(&self) -> String {
        [NAMES[self.workload], &self.tag.revision(self.is_native).hash].join("-")
    }
}

impl Objects {
    pub(crate) fn observe(&self, index: usize) -> Observation {
        let is_deployment = self.workloads[index].shape.kind == Kind::Deployment;
        if is_deployment { self.deployment(index).observe() } else { self.pod_set().observe() }
    }

    pub(crate) fn deployment(&self, index: usize) -> Deployment {
        let Workload { shape, spec, marks, status, .. } = self.workloads[index];
        let (surge, unavailable) = shape.budget(spec.size);
        Deployment {
            name: NAMES[index].to_owned(),
            uid: NAMES[index].to_owned(),
            size: spec.size,
            surge,
            unavailable,
            recreates: shape.recreates,
            observed: status.is_observed,
            paused: spec.paused,
            hold: marks.hold,
            plan: marks.is_planned.then(|| PLAN.to_owned()),
            claim: marks.is_claimed.then(|| PLAN_UID.to_owned()),
            owns_too_much: marks.owns_spec && !marks.is_claimed,
            template: spec.template.revision(false).clone(),
            sets: self.sets.iter().filter(|set| set.workload == index).map(|set| self.replica_set(set)).collect(),
            ..Deployment::default()
        }
    }

    fn replica_set(&self, set: &Set) -> ReplicaSet {
        let pods = self.pods.iter().filter(|pod| pod.place == set.uid);
        let failing = pods.clone().filter(|pod| pod.is_crashing()).count() as u32;
        ReplicaSet {
            name: set.name(),
            created: timestamp(set.created_second * 1000),
            revision: set.tag.revision(set.is_native).clone(),
            owner: set.borrower.map_or(Owner::Deployment, |uid| Owner::Rollout(uid.to_string())),
            pods: Pods {
                desired: set.replicas,
                available: set.ready,
                alive: pods.count() as u32,
                failing,
                ..Pods::default()
            },
            ready: set.ready,
            observed: set.is_observed && set.counted <= set.replicas && !set.is_orphan,
            sized_for: set.sized_for,
            numbered: set.is_numbered,
            nudged: None,
        }
    }

    pub(crate) fn pod_set(&self) -> PodSet {
        let Workload { shape, spec, marks, status, .. } = self.workloads[0];
        let is_stateful = shape.kind == Kind::StatefulSet;
        let member = |pod: &Pod| Member {
            id: ObjectId { name: String::new(), uid: pod.uid.to_string() },
            index: if is_stateful { pod.place } else { 0 },
            revision: pod.tag.revision(true).clone(),
            ready: pod.is_ready(),
            stopping: !pod.is_wanted(),
            failure: pod.is_crashing().then(|| "keeps crashing".to_owned()),
            delay: None,
        };
        let wanted = self.pods.iter().filter(|pod| pod.is_wanted()).count() as u32;
        PodSet {
            workload: WorkloadRef { kind: shape.kind, name: NAMES[0].to_owned() },
            uid: NAMES[0].to_owned(),
            size: if is_stateful { spec.size } else { spec.size.max(wanted) },
            unavailable: shape.budget(spec.size).1,
            available: status.available,
            observed: status.is_observed,
            paused: spec.paused || spec.partition > 0,
            hold: marks.hold,
            plan: marks.is_planned.then(|| PLAN.to_owned()),
            owns_too_much: marks.owns_spec,
            restored_by: marks.restored_by.map(|uid| uid.to_string()),
            template: spec.template.revision(status.is_observed).clone(),
            ordinals: is_stateful.then(|| Ordinals {
                partition: spec.partition,
                asked: marks.partition,
                fallback: status.current.revision(true).clone(),
                is_ordered: shape.is_ordered,
            }),
            pods: self.pods.iter().map(member).collect(),
            ..PodSet::default()
        }
    }
}

/// One line of a story: each workload, each set as replicas/ready, and each pod.
impl fmt::Display for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Workload { spec, marks, status, .. } in &self.workloads {
            let pause = if spec.paused { " paused".to_owned() } else { format!(" p{}", spec.partition) };
            write!(
                f,
                "[{} of v{}{pause} {:?} current v{}] ",
                spec.size, spec.template.0, marks.hold, status.current.0
            )?;
        }
        for set in &self.sets {
            write!(
                f,
                "v{}={}/{}{} ",
                set.tag.0,
                set.replicas,
                set.ready,
                if set.borrower.is_some() { "b" } else { "" }
            )?;
        }
        let mut pods: Vec<&Pod> = self.pods.iter().collect();
        pods.sort_by_key(|pod| pod.place);
        let state = |pod: &Pod| {
            if pod.is_ready() {
                ""
            } else if pod.is_wanted() {
                "?"
            } else {
                "x"
            }
        };
        pods.iter().try_for_each(|pod| write!(f, " {}{}", pod.tag.0, state(pod)))
    }
}
