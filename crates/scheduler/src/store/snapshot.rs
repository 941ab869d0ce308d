//! All that bears on one plan, at one moment.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use tranche_core::{
    checks::{CheckPod, DeployerDefaults, Reply},
    plan::Plan,
    policy::Rules,
    progression::{Decision, Situation, Stored},
    reconcile::View,
    rollout::{History, Rollout},
    traffic::Routing,
    waiting::Waiting,
    workload::{Observation, Stillness, WorkloadRef},
};
use tranche_runtime::Key;

use super::opened::OpenPlan;

pub(crate) struct Snapshot {
    pub(crate) key: Key,
    pub(crate) plan: Option<OpenPlan>,
    /// The plan as its policies have it, if any cover it.
    pub(super) resolved: Option<Plan>,
    pub(crate) rules: Rules,
    pub(crate) rollouts: Vec<Arc<Rollout>>,
    /// Why nothing can be decided, if that is so.
    pub(crate) outage: Option<Waiting>,
    /// The workloads that the plan, its newest rollout and its routings name.
    pub(crate) named: Vec<WorkloadRef>,
    /// The executor that observed them.
    pub(crate) executor: u64,
    pub(super) may_be_behind: bool,
    pub(super) workloads: Vec<Arc<Observation>>,
    pub(super) routings: Vec<Arc<Routing>>,
    pub(super) pods: Vec<Arc<CheckPod>>,
    pub(super) replies: BTreeMap<String, Reply>,
    pub(super) deployers: Arc<DeployerDefaults>,
    pub(super) rival: Option<(WorkloadRef, String)>,
    pub(super) hold_installed: bool,
    pub(super) observed_since: Timestamp,
    pub(super) stillness: Stillness,
}

impl Snapshot {
    pub(crate) fn history(&self) -> History<'_> {
        History(&self.rollouts)
    }

    pub(crate) fn valid_plan(&self) -> Option<&Plan> {
        self.resolved.as_ref().or(self.plan.as_ref()?.read.as_deref().ok())
    }

    pub(crate) fn situation(&self) -> Situation<'_> {
        Situation {
            namespace: &self.key.namespace,
            name: &self.key.name,
            pods: &self.pods,
            replies: &self.replies,
            deployers: &self.deployers,
            stored: self.plan.as_ref().map(|OpenPlan { record, read }| Stored {
                uid: &record.uid,
                plan: read.as_deref().map(|own| self.resolved.as_ref().unwrap_or(own)).map_err(String::as_str),
                origin: record.origin.as_deref(),
            }),
            rules: &self.rules,
            history: self.history(),
            workloads: &self.workloads,
            routings: &self.routings,
            rival: self.rival.as_ref().map(|(member, plan)| (member, plan.as_str())),
            hold_installed: self.hold_installed,
            observed_since: self.observed_since,
            stillness: self.stillness,
            now: Timestamp::now(),
        }
    }

    pub(crate) fn view(&self) -> View<'_> {
        View { situation: self.situation(), outage: self.outage.as_ref(), may_be_behind: self.may_be_behind }
    }

    pub(crate) fn decide(&self) -> Decision {
        self.view().decide()
    }
}
