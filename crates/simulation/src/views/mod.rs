//! The model's objects, as the executor would digest them.

mod config;

use std::{fmt, time::Duration};

use jiff::Timestamp;
use tranche_core::{
    drivers::{
        deployment::{Deployment, Owner, ReplicaSet},
        pod_set::{Member, Ordinals, PodSet},
    },
    workload::{Kind, ObjectId, Observation, Pods, WorkloadRef},
};

use crate::model::{Data, MEMBER_NAMES, Millis, Naming, Objects, Pod, PodState, Set, Workload};

pub(crate) const NAMESPACE: &str = "shop";
pub(crate) const PLAN: &str = "web";
/// A restore gives the plan another.
pub(crate) const FIRST_PLAN_UID: u32 = 0;

const SOURCE: &str = "old";

/// A workload's place in its member's cluster.
pub(crate) fn index_of(name: &str) -> usize {
    usize::from(name == SOURCE)
}

pub(crate) fn member_of(workload: &WorkloadRef) -> usize {
    MEMBER_NAMES.iter().position(|name| *name == workload.name).unwrap_or(0)
}

pub(crate) fn timestamp(time: Millis) -> Timestamp {
    Timestamp::from_millisecond(time.cast_signed()).unwrap_or_default()
}

impl Set {
    pub(crate) fn name(&self) -> String {
        format!("{}-{}", self.workload, self.tag.revision(self.naming).hash)
    }
}

impl Objects {
    /// `None` while it does not exist.
    pub(crate) fn observe(&self, index: usize) -> Option<Observation> {
        let Workload { uid, shape, spec, marks, .. } = self.workloads[index];
        let seen =
            || if shape.kind == Kind::Deployment { self.deployment(index).observe() } else { self.pod_set().observe() };
        let from_backup = marks.is_from_backup || self.sets.iter().any(|set| set.is_hidden);
        uid.map(|_| Observation { from_backup, restart: spec.template.restart(), config: self.config(), ..seen() })
    }

    pub(crate) fn deployment(&self, index: usize) -> Deployment {
        let Workload { uid, shape, spec, marks, status, .. } = self.workloads[index];
        let is_own = |set: &&Set| set.workload == index && (set.parent == uid || set.is_hidden);
        let (surge, unavailable) = shape.budget(spec.size);
        Deployment {
            name: [MEMBER_NAMES[self.member], SOURCE][index].to_owned(),
            uid: uid.unwrap_or_default().to_string(),
            min_ready: Duration::from_millis(self.min_ready),
            has_disruption_budget: self.has_disruption_budget,
            size: spec.size,
            surge,
            unavailable,
            recreates: shape.recreates,
            observed: status.is_observed,
            paused: spec.paused,
            hold: marks.hold,
            plan: marks.is_planned.then(|| PLAN.to_owned()),
            claim: marks.is_claimed.then(|| FIRST_PLAN_UID.to_string()),
            owns_too_much: marks.owns_spec && !marks.is_claimed,
            template: spec.template.revision(Naming::Ours).clone(),
            sets: self.sets.iter().filter(is_own).map(|set| self.replica_set(set)).collect(),
            ..Deployment::default()
        }
    }

    pub(crate) fn replica_set(&self, set: &Set) -> ReplicaSet {
        let pods = self.pods.iter().filter(|pod| pod.place == set.uid);
        let failing = pods.clone().filter(|pod| pod.is_crashing()).count() as u32;
        ReplicaSet {
            name: set.name(),
            created: timestamp(set.created_second * 1000),
            revision: set.tag.revision(set.naming).clone(),
            owner: match set.borrower {
                Some(uid) => Owner::Rollout(uid.to_string()),
                None if set.is_hidden => Owner::Rollout(String::new()),
                None => Owner::Deployment,
            },
            pods: Pods {
                desired: set.replicas,
                available: set.available,
                ready: set.ready,
                grace: pods.clone().map(|pod| self.grace(pod)).max().unwrap_or_default(),
                alive: pods.count() as u32,
                unplaced: if set.is_refused { set.replicas.saturating_sub(set.counted) } else { 0 },
                refusal: set.is_refused.then(|| "exceeded quota".to_owned()),
                failing,
                ..Pods::default()
            },
            disguised: set.is_disguised,
            copies: self.copies(set.copy),
            observed: set.is_observed && set.counted <= set.replicas && !set.is_orphan,
            sized_for: set.sized_for.size.map(|size| (size, set.sized_for.total)),
            numbered: set.is_numbered,
            nudged: set.nudge.map(|text| String::from_utf8_lossy(&text).trim_end_matches('\0').to_owned()),
        }
    }

    fn grace(&self, pod: &Pod) -> Duration {
        Duration::from_millis(if pod.is_wanted() { 0 } else { self.pod_delay })
    }

    pub(crate) fn pod_set(&self) -> PodSet {
        let Workload { uid, shape, spec, marks, status, .. } = self.lead();
        let is_stateful = shape.kind == Kind::StatefulSet;
        let member = |pod: &Pod| Member {
            id: ObjectId { name: String::new(), uid: pod.uid.to_string() },
            index: if is_stateful { pod.place } else { 0 },
            revision: pod.tag.revision(Naming::Native).clone(),
            has_other_copies: pod.copy != spec.copy,
            ready: pod.is_ready(),
            available: pod.is_available(),
            stopping: !pod.is_wanted(),
            failure: pod.is_crashing().then(|| "keeps crashing".to_owned()),
            node: if is_stateful { String::new() } else { pod.place.to_string() },
            grace: self.grace(pod),
            ..Member::default()
        };
        let set = PodSet {
            workload: WorkloadRef { kind: shape.kind, name: MEMBER_NAMES[self.member].to_owned() },
            uid: uid.unwrap_or_default().to_string(),
            size: spec.size,
            min_ready: Duration::from_millis(self.min_ready),
            asked: marks.partition,
            unavailable: shape.budget(spec.size).1,
            observed: status.is_observed,
            paused: spec.paused || spec.partition > 0,
            hold: marks.hold,
            plan: marks.is_planned.then(|| PLAN.to_owned()),
            owns_too_much: marks.owns_spec,
            restored_by: marks.restored_by.map(|uid| uid.to_string()),
            template: spec.template.revision(if status.is_observed { Naming::Native } else { Naming::Ours }).clone(),
            copies: self.copies(spec.copy),
            ordinals: is_stateful.then(|| Ordinals {
                partition: spec.partition,
                has_own_budget: false,
                fallback: status.current.revision(Naming::Native).clone(),
                fallback_copies: self.copies(status.current_copy),
                is_ordered: shape.is_ordered,
            }),
            ..PodSet::default()
        };
        set.with_pods(self.pods.iter().map(member).collect())
    }
}

/// One line of a story: each workload, each set as replicas/available, and each pod.
impl fmt::Display for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let on = |copy: Option<Data>| copy.map(|data| format!("@{data}")).unwrap_or_default();
        if let Some(data) = self.settings.data {
            write!(f, "data {data}, copies {:?} ", self.settings.copies)?;
        }
        for Workload { spec, marks, status, .. } in self.workloads.iter().filter(|it| it.uid.is_some()) {
            let pause = if spec.paused { " paused".to_owned() } else { format!(" p{}", spec.partition) };
            write!(
                f,
                "[{} of v{}{}{pause} {:?} current v{}{}] ",
                spec.size,
                spec.template.0,
                on(spec.copy),
                marks.hold,
                status.current.0,
                on(status.current_copy)
            )?;
        }
        for set in &self.sets {
            let marks =
                [(set.borrower.is_some(), "b"), (set.is_disguised, "d"), (set.is_hidden, "h"), (set.is_refused, "q")];
            let marks: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
            write!(f, "v{}{}={}/{}{marks} ", set.tag.0, on(set.copy), set.replicas, set.available)?;
        }
        let mut pods: Vec<&Pod> = self.pods.iter().collect();
        pods.sort_by_key(|pod| pod.place);
        let state = |pod: &Pod| match pod.state {
            PodState::Available => "",
            PodState::WarmingUntil(_) => "+",
            PodState::BlinkingUntil(_) => "~",
            PodState::StartingUntil(_) => "?",
            PodState::Broken => "!",
            PodState::StoppingUntil(_) => "x",
        };
        pods.iter().try_for_each(|pod| write!(f, " {}{}{}", pod.tag.0, on(pod.copy), state(pod)))
    }
}
