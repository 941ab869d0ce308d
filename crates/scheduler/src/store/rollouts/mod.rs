//! What is kept of each stored rollout. One that cannot be read is kept with its fault.

mod deflate;
mod shelved;

use std::sync::Arc;

use kube::{ResourceExt, api::DynamicObject};
use tranche_core::{
    fields::Violation,
    rollout::{Rollout, Stage},
    workload::WorkloadRef,
};
use tranche_runtime::Record;

use self::shelved::Shelved;

#[derive(PartialEq)]
pub(crate) enum RolloutRecord {
    Open(Arc<Rollout>),
    /// It has settled.
    Shelved(Shelved),
    Unreadable(Box<Unreadable>),
}

#[derive(PartialEq)]
pub(crate) struct Unreadable {
    uid: String,
    plan: String,
    fault: String,
}

impl RolloutRecord {
    /// The index entry under which the rollouts of a workload are found. No plan's name has a slash.
    pub(crate) fn of_workload(name: &str) -> String {
        format!("workload/{name}")
    }

    pub(crate) fn plan(&self) -> &str {
        match self {
            Self::Open(rollout) => &rollout.plan_id.name,
            Self::Shelved(shelved) => shelved.plan(),
            Self::Unreadable(unreadable) => &unreadable.plan,
        }
    }

    /// Those that its copy of the plan names.
    pub(crate) fn workloads(&self) -> Vec<&WorkloadRef> {
        match self {
            Self::Open(rollout) => rollout.plan.workloads().collect(),
            Self::Shelved(shelved) => shelved.workloads().iter().collect(),
            Self::Unreadable(_) => Vec::new(),
        }
    }

    pub(crate) fn is_readable(&self) -> bool {
        !matches!(self, Self::Unreadable(_))
    }

    /// The rollout, or why it cannot be read. A shelved one is inflated and parsed each time.
    pub(crate) fn open(&self) -> Result<Arc<Rollout>, String> {
        match self {
            Self::Open(rollout) => Ok(rollout.clone()),
            Self::Shelved(shelved) => shelved.open().map(Arc::new).ok_or_else(|| "its cached copy is damaged".into()),
            Self::Unreadable(unreadable) => Err(unreadable.fault.clone()),
        }
    }

    /// The rollout, unless it has settled.
    pub(crate) fn unsettled(&self) -> Option<&Rollout> {
        match self {
            Self::Open(rollout) if rollout.stage() != Stage::Settled => Some(rollout),
            _ => None,
        }
    }

    pub(crate) fn uid(&self) -> Option<String> {
        match self {
            Self::Unreadable(unreadable) => Some(unreadable.uid.clone()),
            _ => self.open().ok().map(|rollout| rollout.id.uid.clone()),
        }
    }
}

impl Record for RolloutRecord {
    fn digest(object: &DynamicObject) -> Option<Self> {
        Self::digest_beside(object, &[])
    }

    fn digest_beside(object: &DynamicObject, neighbours: &[&Self]) -> Option<Self> {
        let (name, uid, created) = (object.name_any(), object.uid()?, object.creation_timestamp()?.0);
        let (plan, spec, status) = (Rollout::plan_in(&name)?, &object.data["spec"], &object.data["status"]);
        let fault = match Rollout::from_json(uid.clone(), created, spec, status) {
            Ok(rollout) if rollout.id.name != name => format!("its spec is that of {}", rollout.id.name),
            Ok(rollout) => {
                let others =
                    neighbours.iter().filter_map(|it| if let Self::Shelved(it) = it { Some(it) } else { None });
                let shelved = (rollout.stage() == Stage::Settled).then(|| Shelved::new(&rollout, spec, status, others));
                // What would not read back the same stays open.
                let shelved = shelved.flatten().filter(|shelved| shelved.open().as_ref() == Some(&rollout));
                return Some(shelved.map_or_else(|| Self::Open(rollout.into()), Self::Shelved));
            }
            Err(violations) => Violation::join(&violations),
        };
        Some(Self::Unreadable(Box::new(Unreadable { uid, plan: plan.to_owned(), fault })))
    }

    fn parents(&self) -> Vec<String> {
        let members = self.workloads().into_iter().map(|member| Self::of_workload(&member.name));
        members.chain([self.plan().to_owned()]).collect()
    }
}

#[cfg(test)]
mod tests;
