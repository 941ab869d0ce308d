//! What a check may see and do during one decision.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;

use super::{Call, CheckPod, Reply, Task};
use crate::{
    clock::Clock,
    fields::Variables,
    milestones::Milestones,
    workload::{Kind, ObjectId, Observation, Revision, RevisionPods, Template, WorkloadRef},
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
    /// A pair's source.
    pub(crate) source: Option<&'a Observation>,
    /// When the rollout was made.
    pub(crate) began: Timestamp,
    /// Its Service or its routes send no request to the stable pods.
    pub(crate) has_all_requests: bool,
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
        let stable_hash = self.source.map(|source| source.template.hash.clone());
        Variables {
            namespace: self.namespace.to_owned(),
            rollout: self.rollout.name.clone(),
            new_pods: self.new_pods(),
            new_hash: self.hash_of(self.revision),
            stable_hash: stable_hash.or(self.stable.map(|stable| self.hash_of(stable))).unwrap_or_default(),
            workload: self.workload.name.clone(),
            preview_service: self.preview_service.map(str::to_owned),
            special: Vec::new(),
            members: self.members.iter().map(Self::variables).collect(),
        }
    }

    /// A regular expression for their names, as are the next two.
    pub(crate) fn new_pods(&self) -> String {
        self.pods_of(self.revision, self.is_idle)
    }

    pub(crate) fn stable_pods(&self) -> String {
        self.old_pods(false)
    }

    /// The stable pods as they were before the rollout, when there were no others.
    pub(crate) fn earlier_pods(&self) -> String {
        self.old_pods(true)
    }

    pub(crate) fn has_stable_pods_in_service(&self) -> bool {
        let is_stable = |pods: &&RevisionPods| self.stable.is_some_and(|stable| pods.revision.is(stable));
        let own = self.running.iter().filter(is_stable).any(|stable| stable.pods.desired > 0);
        !self.has_all_requests && self.source.map_or(own, |source| source.size > 0)
    }

    fn old_pods(&self, are_all: bool) -> String {
        match self.source {
            Some(source) => {
                let serving = source.revisions.iter().max_by_key(|each| each.pods.desired);
                let revision = serving.map_or(&source.template, |each| &each.revision);
                pod_pattern(&format!("{}-{}-", source.workload.name, revision.hash))
            }
            None => self.pods_of(self.stable.unwrap_or(self.revision), are_all),
        }
    }

    /// Only a Deployment's pods have their revision in their names, so the others are listed, unless they `are_all`.
    fn pods_of(&self, revision: &Revision, are_all: bool) -> String {
        let name = &self.workload.name;
        let listed = self.running.iter().filter(|pods| pods.revision.is(revision)).flat_map(|pods| &pods.names);
        let names = Vec::from_iter(listed.map(|name| name.replace('.', "[.]")));
        match self.workload.kind {
            Kind::StatefulSet if are_all => format!("{}-[0-9]+", name.replace('.', "[.]")),
            Kind::DaemonSet if are_all => pod_pattern(&format!("{name}-")),
            _ if names.is_empty() => pod_pattern(&format!("{name}-{}-", self.hash_of(revision))),
            _ => format!("({})", names.join("|")),
        }
    }

    /// Kubernetes may have given the pods another hash than the one that the rollout recorded.
    fn hash_of(&self, revision: &Revision) -> String {
        let mut running = self.running.iter().map(|pods| &pods.revision);
        running.find(|running| running.is(revision)).unwrap_or(revision).hash.clone()
    }
}

/// Kubernetes cuts the prefix of a generated name to 58 characters, and adds five.
fn pod_pattern(prefix: &str) -> String {
    let prefix: String = prefix.chars().take(58).collect();
    format!("{}[a-z0-9]{{5}}", prefix.replace('.', "[.]"))
}
