//! The gate that runs a pod. The spec's doc comments become the CRD's descriptions.

mod manifest;

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{GateKind, GateRecord, Memory, OnInstall, OnPromote, Verdict, Visit, kind::pause_after};
use crate::{
    checks::{
        Container, EnvFrom, EnvVar, Need, PodFailure, PodPhase, PodRun, Scope, Subject, TIME_TO_RUN, TIME_TO_START,
        Terms, Trial,
    },
    clock::later,
    fields::{Period, Violations, limits::MAX_LIST},
    rights::AuthorRight,
    workload::ObjectId,
};

/// Runs a pod made from the new template. It passes when its container exits 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a pod such as {command: [./migrate]}")]
pub struct PodGateSpec {
    /// Which of the plan's `workloads` gives the template. The default is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload: Option<String>,
    /// The template's container to take the image, env and resources from. The default is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// Another image than that container's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// What to run. The default is the image's entrypoint.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub command: Vec<String>,
    /// Added to the container's env. Values may use variables such as ${rollout}.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub env: Vec<EnvVar>,
    /// Added to the container's envFrom.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub env_from: Vec<EnvFrom>,
    /// The template's volumes to bring along, mounted as the container mounts them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub volumes: Vec<String>,
    /// The pod's labels. It inherits none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    /// The pod's annotations. It inherits none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
    /// The template's containers to run beside it, such as a database proxy. They bring their volumes along.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LIST))]
    pub sidecars: Vec<String>,
    /// Another service account than the template's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_account_name: Option<String>,
    /// How long the gate may take in all. Left out, the pod has 10m to start and the gate 6h to pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Period>,
    /// Abort (the default) fails the rollout. Retry runs a new pod until the timeout. Ignore goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<OnPodFailure>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum OnPodFailure {
    #[default]
    Abort,
    Retry,
    Ignore,
}

pub(crate) struct Tries {
    latest: Option<PodRun>,
    failures: u32,
    next_at: Option<Timestamp>,
}

impl Memory for Tries {
    fn load(record: &GateRecord) -> Self {
        Self { latest: record.pod.clone(), failures: record.failures, next_at: record.next_at }
    }

    fn store(self, record: &mut GateRecord) {
        (record.pod, record.failures, record.next_at) = (self.latest, self.failures, self.next_at);
    }
}

impl GateKind for PodGateSpec {
    const NAME: &'static str = "pod";
    const REASON: &'static str = "AwaitingPod";
    const ON_PROMOTE: OnPromote = OnPromote::Run;
    const ON_INSTALL: OnInstall = OnInstall::Run;

    type Memory = Tries;

    fn validate(&self, path: &str, found: &mut Violations) {
        let Self { image, command, env, labels, service_account_name, .. } = self;
        let container = Container {
            image: image.as_deref(),
            command,
            env,
            labels,
            service_account: service_account_name.as_deref(),
        };
        container.validate(path, found);
        self.workload.iter().for_each(|name| found.member(&format!("{path}.workload"), name));
        found.at_least_a_second(&format!("{path}.timeout"), self.timeout);
        found.list(&format!("{path}.volumes"), self.volumes.len());
        found.list(&format!("{path}.annotations"), self.annotations.len());
        found.list(&format!("{path}.sidecars"), self.sidecars.len());
        found.list(&format!("{path}.envFrom"), self.env_from.len());
        for (index, source) in self.env_from.iter().enumerate() {
            let given = [("secretRef", source.secret_ref.is_some()), ("configMapRef", source.config_map_ref.is_some())];
            found.one_of(&format!("{path}.envFrom[{index}]"), &given);
        }
    }

    /// A timeout that is left out means two different limits, and so stays out.
    fn spell_out(&mut self) {
        self.on_failure.get_or_insert_default();
    }

    fn rights(&self) -> Vec<AuthorRight> {
        vec![AuthorRight::CREATE_PODS]
    }

    /// Only asks for pods and judges them. `tend` creates and follows them.
    fn poll(&self, visit: &Visit, tries: &mut Tries, scope: &mut Scope) -> Verdict {
        let (now, rollout) = (scope.clock.now, scope.subject.rollout);
        let pending = |state: String| Verdict::Pending(format!("gate {}: {state}", visit.title), None);
        let run = tries.latest.get_or_insert_with(|| PodRun::new(pod_name(rollout, visit.id, 0), now));
        let cause = run.message.clone().unwrap_or_default();
        let can_retry = matches!(run.reason, Some(PodFailure::PodFailed | PodFailure::PodVanished));
        match (run.phase, self.on_failure.unwrap_or_default()) {
            (PodPhase::Succeeded, _) => Verdict::Passed,
            (PodPhase::Pending | PodPhase::Running, _) => pending(run.describe(scope.pods)),
            // Nothing goes on beside a pod that was given up on and is still stopping.
            (PodPhase::Failed, OnPodFailure::Ignore | OnPodFailure::Retry) if run.is_running(scope.pods) => {
                pending(format!("{cause}, and is being stopped"))
            }
            (PodPhase::Failed, OnPodFailure::Ignore) => Verdict::Ignored(cause),
            (PodPhase::Failed, OnPodFailure::Retry) if can_retry => {
                if scope.clock.has_reached(later(visit.since, self.time_to_pass().get())) {
                    return Verdict::Failed(format!("no pod succeeded in {}; {cause}", self.time_to_pass()));
                }
                let due = *tries.next_at.get_or_insert_with(|| later(now, pause_after(tries.failures)));
                if scope.clock.has_reached(due) {
                    (tries.failures, tries.next_at) = (tries.failures + 1, None);
                    tries.latest = Some(PodRun::new(pod_name(rollout, visit.id, tries.failures), now));
                }
                pending(format!("{cause}; trying again"))
            }
            (PodPhase::Failed, _) => Verdict::Failed(cause),
        }
    }

    fn trials(&self, subject: Subject) -> Result<Vec<Trial>, String> {
        self.manifest(subject, "", "")?;
        let keys = self.env.iter().filter_map(|variable| variable.value_from.as_ref()?.secret_key_ref.as_ref());
        let whole = self.env_from.iter().filter_map(|source| source.secret_ref.as_ref());
        let secrets = keys.map(|it| (&it.name, it.optional)).chain(whole.map(|it| (&it.name, it.optional)));
        Ok(secrets
            .filter(|(_, optional)| *optional != Some(true))
            .map(|(name, _)| Trial::Secret(name.clone()))
            .collect())
    }

    fn tend(&self, visit: &Visit, tries: &mut Tries, scope: &mut Scope) {
        let Some(run) = &mut tries.latest else { return };
        let (subject, name) = (scope.subject, run.name.clone());
        let terms = Terms {
            manifest: Some(&|| self.manifest(subject, visit.id, &name)),
            to_start: self.timeout.unwrap_or(TIME_TO_START),
            to_finish: (self.time_to_pass(), visit.since),
            outlives_rollout: scope.need != Need::Cancelled,
        };
        scope.follow(run, &terms);
    }
}

fn pod_name(rollout: &ObjectId, gate: &str, failures: u32) -> String {
    let attempt = if failures == 0 { String::new() } else { format!("-try-{}", failures + 1) };
    format!("{}-{gate}{attempt}", rollout.name)
}

impl PodGateSpec {
    fn time_to_pass(&self) -> Period {
        self.timeout.unwrap_or(TIME_TO_RUN)
    }
}
