//! Lifecycle hooks as `pod` gates.

use tranche_core::{
    checks::EnvVar,
    fields::Period,
    gates::{GateSpec, OnPodFailure, PodGateSpec},
};

use crate::{
    input::Field,
    output::{plan, pod},
};

/// OpenShift sets these in hook and deployer pods, and a script inside the image may rely on them.
const PROVIDED_ENV: [(&str, &str); 2] =
    [("OPENSHIFT_DEPLOYMENT_NAME", "${rollout}"), ("OPENSHIFT_DEPLOYMENT_NAMESPACE", "${namespace}")];

/// OpenShift puts it on each hook's pod, and NetworkPolicies select by it.
const TYPE_LABEL: &str = "openshift.io/deployer-pod.type";

/// What all the hooks of a DeploymentConfig share.
pub(super) struct Hooks<'a> {
    /// The template's pod spec.
    pub(super) pod: Field<'a>,
    pub(super) strategy: Field<'a>,
    pub(super) deadline: Option<Period>,
}

impl Hooks<'_> {
    /// The gate for `pre`, `mid` or `post`, if that hook runs a pod.
    pub(super) fn gate(&self, settings: &Field, name: &str) -> Option<GateSpec> {
        let hook = settings.get(name);
        if !hook.has_content() {
            return None;
        }
        let (exec, tags, policy) = (hook.get("execNewPod"), hook.get("tagImages"), hook.get("failurePolicy"));
        let on_failure = match policy.text() {
            None | Some("Abort") => None,
            Some("Retry") => Some(OnPodFailure::Retry),
            Some("Ignore") => Some(OnPodFailure::Ignore),
            Some(other) => policy.fail(format!("{other:?} is not Abort, Retry or Ignore")),
        };
        tags.lose_if_used("Tranche does not tag image streams; do that in a pod or webhook gate, or in CI");
        if tags.has_content() && !exec.is_set() {
            return None;
        }
        let pod = self.pod(exec.required()?, name);
        if pod.is_none() {
            exec.take();
        }
        Some(GateSpec { pod: Some(PodGateSpec { on_failure, ..pod? }.into()), ..plan::named(name) })
    }

    fn pod(&self, exec: &Field, hook: &str) -> Option<PodGateSpec> {
        let sole = self.pod.value["containers"].as_array().filter(|all| all.len() == 1).map(|all| &all[0]["name"]);
        let name = exec.get("containerName");
        let container = name.text().or_else(|| sole?.as_str()).or_else(|| name.fail("is missing"))?;
        if !self.has("containers", container) {
            name.error(format!("the pod template has no container {container:?}"));
        }
        let mut volumes = exec.get("volumes").texts();
        for unknown in volumes.extract_if(.., |name| !self.has("volumes", name)) {
            exec.get("volumes").note(format!("{unknown:?} is left out, since the pod template has no such volume"));
        }
        let mut labels = self.strategy.get("labels").text_map();
        labels.insert(TYPE_LABEL.to_owned(), format!("hook-{hook}"));
        Some(PodGateSpec {
            container: Some(container.to_owned()),
            command: exec.get("command").required()?.texts(),
            env: env(&exec.get("env"))?,
            volumes,
            labels,
            annotations: self.strategy.get("annotations").text_map(),
            timeout: self.deadline,
            ..PodGateSpec::default()
        })
    }

    fn has(&self, list: &str, name: &str) -> bool {
        self.pod.value[list].as_array().is_some_and(|items| items.iter().any(|item| item["name"] == name))
    }
}

/// The variables of a hook or a deployer.
pub(super) fn env(list: &Field) -> Option<Vec<EnvVar>> {
    let provided =
        PROVIDED_ENV.map(|(name, value)| EnvVar { name: name.into(), value: Some(value.into()), value_from: None });
    let own = pod::env(list, |value| value.text_or_empty().map(plan::literal))?;
    Some(own.into_iter().chain(provided).collect())
}
