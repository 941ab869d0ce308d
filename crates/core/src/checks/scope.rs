//! What a check may see and do during one decision.

use std::{collections::BTreeMap, sync::Arc};

use super::{Call, CheckPod, Reply, Task};
use crate::{
    clock::Clock,
    fields::Variables,
    milestones::Milestones,
    workload::{Kind, ObjectId, Revision, RevisionPods, Template, WorkloadRef},
};

pub(crate) struct Scope<'a> {
    pub(crate) subject: Subject<'a>,
    pub(crate) need: Need,
    /// The check is a policy's, and so are the Secrets that it names.
    pub(crate) is_for_policy: bool,
    pub(crate) is_releaser_known: bool,
    pub(crate) pods: &'a [Arc<CheckPod>],
    pub(crate) replies: &'a BTreeMap<String, Reply>,
    pub(crate) calls: &'a mut Vec<Call>,
    pub(crate) clock: &'a mut Clock,
    pub(crate) milestones: &'a mut Milestones,
}

/// Whether the rollout still has a use for the check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Wanted,
    Cancelling,
    Cancelled,
    /// The rollout has ended in some other way.
    Over,
}

impl<'a> Scope<'a> {
    /// Asks for a call, and gives its reply once there is one. `purpose` tells it from the rollout's other calls.
    pub(crate) fn call(&mut self, purpose: &str, mut task: Task) -> Option<&'a Reply> {
        task.request_mut().into_iter().for_each(|request| request.is_for_policy = self.is_for_policy);
        let id = format!("{}/{purpose}", self.subject.rollout.uid);
        let reply = self.replies.get(&id);
        self.calls.push(Call { id, task });
        reply
    }
}

/// The version that is being checked.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) namespace: &'a str,
    pub(crate) plan: &'a str,
    pub(crate) rollout: &'a ObjectId,
    pub(crate) workload: &'a WorkloadRef,
    pub(crate) revision: &'a Revision,
    pub(crate) template: &'a Template,
    pub(crate) stable: Option<&'a Revision>,
    /// The revision of a pair's source.
    pub(crate) source: Option<&'a Revision>,
    pub(crate) preview_service: Option<&'a str>,
    /// The workload's pods.
    pub(crate) running: &'a [RevisionPods],
    /// It stands still, so all its pods count as new.
    pub(crate) is_idle: bool,
    /// The same for each of the plan's members, this one included.
    pub(crate) members: &'a [Self],
}

impl Subject<'_> {
    /// The member of this name. With none, it is the lead.
    pub(crate) fn member(self, name: Option<&str>) -> Self {
        let named = self.members.iter().find(|member| Some(member.workload.name.as_str()) == name);
        named.map_or(self, |member| Self { members: self.members, ..*member })
    }

    pub(crate) fn variables(&self) -> Variables {
        // Kubernetes may have given the pods another hash than the one that the rollout recorded.
        let hash = |revision: &Revision| {
            let mut running = self.running.iter().map(|pods| &pods.revision);
            running.find(|running| running.is(revision)).unwrap_or(revision).hash.clone()
        };
        let new = self.running.iter().filter(|pods| pods.revision.is(self.revision));
        let names: Vec<String> = new.flat_map(|pods| &pods.names).map(|name| name.replace('.', "[.]")).collect();
        let (name, new_hash) = (&self.workload.name, hash(self.revision));
        Variables {
            namespace: self.namespace.to_owned(),
            rollout: self.rollout.name.clone(),
            new_pods: match self.workload.kind {
                _ if !names.is_empty() => format!("({})", names.join("|")),
                Kind::StatefulSet if self.is_idle => format!("{}-[0-9]+", name.replace('.', "[.]")),
                Kind::DaemonSet if self.is_idle => pod_pattern(&format!("{name}-")),
                Kind::Deployment | Kind::StatefulSet | Kind::DaemonSet => pod_pattern(&format!("{name}-{new_hash}-")),
            },
            stable_hash: self.source.map(|source| source.hash.clone()).or(self.stable.map(hash)).unwrap_or_default(),
            workload: name.clone(),
            preview_service: self.preview_service.map(str::to_owned),
            new_hash,
            members: self.members.iter().map(Self::variables).collect(),
        }
    }
}

/// Kubernetes cuts the prefix of a generated name to 58 characters, and adds five.
fn pod_pattern(prefix: &str) -> String {
    let prefix: String = prefix.chars().take(58).collect();
    format!("{}[a-z0-9]{{5}}", prefix.replace('.', "[.]"))
}
