//! The objects that pass through, and what they need to go on working.

use serde_json::{Value, json};
use tranche_core::traffic::{RouteRef, Traffic, TrafficSpec};

use super::metadata::{BOOKKEEPING, SERVER_FIELDS};
use crate::{Severity, input::Source};

/// OpenShift 3 served these kinds as `v1`. Today's servers know them only by group.
const OPENSHIFT_GROUPS: [(&str, &[&str]); 6] = [
    ("authorization.openshift.io/v1", &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"]),
    ("build.openshift.io/v1", &["Build", "BuildConfig"]),
    ("image.openshift.io/v1", &["ImageStream", "ImageStreamImport", "ImageStreamTag"]),
    ("project.openshift.io/v1", &["Project", "ProjectRequest"]),
    ("route.openshift.io/v1", &["Route"]),
    ("security.openshift.io/v1", &["SecurityContextConstraints"]),
];

const ARGO_HASH_LABEL: &str = "rollouts-pod-template-hash";

/// A workload that has become a Deployment.
pub(crate) struct Replaced {
    kind: String,
    name: String,
    namespace: Option<String>,
    deployment: String,
    traffic: Option<Traffic>,
}

impl Replaced {
    pub(crate) fn new(source: &Source, deployment: &str) -> Self {
        Self {
            kind: source.kind().to_owned(),
            name: source.name().to_owned(),
            namespace: source.namespace().map(str::to_owned),
            deployment: deployment.to_owned(),
            traffic: None,
        }
    }

    pub(crate) fn with_traffic(self, traffic: Option<&TrafficSpec>) -> Self {
        Self { traffic: traffic.map(TrafficSpec::resolve), ..self }
    }

    fn is(&self, kind: &str, name: &str, from: &Source) -> bool {
        let namespaces = self.namespace.as_deref().zip(from.namespace());
        self.kind == kind && self.name == name && namespaces.is_none_or(|(ours, theirs)| ours == theirs)
    }
}

pub(crate) fn pass_through(source: &Source, replaced: &[&Replaced]) -> Value {
    let mut object = without_server_fields(&source.value);
    let group = OPENSHIFT_GROUPS.iter().find(|(_, kinds)| kinds.contains(&source.kind()));
    if let Some((version, _)) = group.filter(|_| source.api_version() == "v1") {
        object["apiVersion"] = json!(version);
        source.report(Severity::Note, "apiVersion", format!("v1 is now {version}"));
    }
    // Horizontal autoscalers and KEDA use the first, and vertical ones the second.
    for key in ["scaleTargetRef", "targetRef"] {
        if let Some(target) = object.get_mut("spec").and_then(|spec| spec.get_mut(key)) {
            retarget(source, &format!("spec.{key}"), target, replaced);
        }
    }
    match source.kind() {
        "Service" => unpin(source, &mut object, replaced),
        "HTTPRoute" | "GRPCRoute" => replaced.iter().for_each(|replaced| unsplit(source, &mut object, replaced)),
        "AnalysisTemplate" | "ClusterAnalysisTemplate" => {
            source.report(Severity::Note, "", "no Rollout here uses it, so it passes through and needs Argo Rollouts");
        }
        _ if source.api_version().starts_with("flagger.app/") => {
            source.report(Severity::Note, "", "no Canary here uses it, so it passes through and needs Flagger");
        }
        // It may be a misspelt Rollout.
        _ if ["argoproj.io/", "rollouts.kruise.io/"].iter().any(|group| source.api_version().starts_with(group)) => {
            source.report(Severity::Note, "kind", "is not `Rollout`, so the object passes through as it is");
        }
        _ => {}
    }
    object
}

/// An exported object as it can be applied again.
pub(crate) fn without_server_fields(object: &Value) -> Value {
    let mut object = object.clone();
    object.as_object_mut().and_then(|fields| fields.remove("status"));
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| !SERVER_FIELDS.contains(&key.as_str()));
        if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
        }
    }
    object
}

fn retarget(source: &Source, path: &str, target: &mut Value, replaced: &[&Replaced]) {
    let (Some(kind @ ("DeploymentConfig" | "Rollout")), Some(name)) =
        (target["kind"].as_str(), target["name"].as_str())
    else {
        return;
    };
    let Some(Replaced { deployment, .. }) = replaced.iter().find(|replaced| replaced.is(kind, name, source)) else {
        return source.report(Severity::Note, path, format!("still points at {kind} {name}, which was not imported"));
    };
    source.report(Severity::Note, path, format!("now points at Deployment {deployment}"));
    (target["apiVersion"], target["kind"], target["name"]) = (json!("apps/v1"), json!("Deployment"), json!(deployment));
}

/// Argo has a rule name the canary Service beside the stable one. Tranche adds it only while it is in use.
fn unsplit(source: &Source, route: &mut Value, replaced: &Replaced) {
    let is_this = |it: &RouteRef| it.kind.to_string() == source.kind() && it.name == source.name();
    let is_steered =
        |it: &&Traffic| it.routes.iter().any(is_this) && replaced.is(&replaced.kind, &replaced.name, source);
    let Some(Traffic { service, preview, .. }) = replaced.traffic.as_ref().filter(is_steered) else { return };
    let rules = route.pointer_mut("/spec/rules").and_then(Value::as_array_mut).into_iter().flatten();
    for (index, rule) in rules.enumerate() {
        let Some(backends) = rule.get_mut("backendRefs").and_then(Value::as_array_mut) else { continue };
        let find = |name: &str| backends.iter().position(|backend| backend["name"] == name);
        let (Some(stable), Some(canary)) = (find(service), find(preview)) else { continue };
        let weights = [stable, canary].map(|place| backends[place]["weight"].as_u64());
        if weights != [None, None] {
            backends[stable]["weight"] = weights.iter().fold(0, |sum, it| it.unwrap_or(1).saturating_add(sum)).into();
        }
        backends.remove(canary);
        if let [Value::Object(only)] = &mut backends[..] {
            only.remove("weight");
        }
        let cause = format!("no longer names {preview}, which Tranche adds during a release");
        source.report(Severity::Note, &format!("spec.rules[{index}].backendRefs"), cause);
    }
}

/// Frees a Service from a label that names one revision, which no pod of a Deployment would have.
fn unpin(source: &Source, service: &mut Value, replaced: &[&Replaced]) {
    let Some(selector) = service.pointer_mut("/spec/selector").and_then(Value::as_object_mut) else { return };
    if selector.len() > 1 && selector.remove(ARGO_HASH_LABEL).is_some() {
        let path = format!("spec.selector.{ARGO_HASH_LABEL}");
        source.report(Severity::Note, &path, "is left out, since only Argo's pods have this label");
    }
    let revision = selector.get("deployment").and_then(Value::as_str).and_then(|label| label.rsplit_once('-'));
    let config = revision.filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(name, _)| name.to_owned());
    if let Some(name) = config.filter(|name| replaced.iter().any(|it| it.is("DeploymentConfig", name, source))) {
        let cause = format!("a Service cannot select one revision, so it selects every pod of {name}");
        source.report(Severity::Loss, "spec.selector.deployment", cause);
        selector.remove("deployment");
        selector.insert("deploymentconfig".to_owned(), name.into());
    }
}
