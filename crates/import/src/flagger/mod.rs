//! Flagger. It makes a Canary's Services and routes itself, and those go when it does, so they are made here too.

mod analysis;
mod metrics;
mod query;
mod route;
mod service;
mod webhooks;

use serde_json::{Value, json};
use tranche_core::{
    json::items,
    plan::{ConfigSpec, OnConfigMap},
};

use self::service::Front;
use crate::{
    Severity,
    input::{Field, Inputs, Source},
    output::{Converted, Metadata, plan, without_server_fields},
};

/// A Canary, with what its parts have to know of each other.
struct Canary<'a> {
    spec: Field<'a>,
    metadata: Metadata,
    /// The workload's name.
    target: &'a str,
    /// The name of the Service that clients call.
    service: &'a str,
    /// Such as `istio`, without a version.
    provider: &'a str,
    inputs: &'a Inputs,
}

pub(crate) fn convert(object: &Field, inputs: &Inputs) -> Option<Converted> {
    let (metadata, spec) = (Metadata::read(object)?, object.get("spec"));
    let (provider, workload) = (provider(&spec, inputs), workload(&spec.get("targetRef"), inputs));
    let (provider, source) = (provider?, workload?);
    let service = spec.get("service").required()?.get("name").text().unwrap_or(source.name());
    let canary = Canary { spec: spec.clone(), metadata, target: source.name(), service, provider, inputs };

    let mut plan = plan::for_workload(source.kind(), source.name());
    plan.paused = spec.get("suspend").is_true().then_some(true);
    plan.progress_deadline = spec.get("progressDeadlineSeconds").period();
    plan.config = config(&spec, &source.value["spec"]["template"]);
    let Front { objects: front, traffic } = service::front(&canary, source)?;
    analysis::convert(&canary, traffic, &mut plan);
    // The workload's own autoscaler now has all the pods to itself.
    spec.get("autoscalerRef").skip(&["apiVersion", "kind", "name"]);
    spec.skip(&["revertOnDeletion"]);
    spec.get("metricsServer").take();
    canary.leave_out_what_flagger_made(&front);

    let mut objects = vec![canary.running_again(source)];
    objects.extend(front);
    objects.push(plan::object(&spec, &canary.metadata, &plan));
    Some(objects.into())
}

/// Flagger's own flag gives it, where the Canary does not.
fn provider<'a>(spec: &Field<'a>, inputs: &'a Inputs) -> Option<&'a str> {
    let (field, cause) = (spec.get("provider"), "is missing; give Flagger's -mesh-provider with -p provider=NAME");
    let written = field.text();
    let provider = written.or(inputs.flags.parameter("provider")).or_else(|| field.fail(cause))?;
    Some(if provider == "smi:linkerd" { "linkerd" } else { provider.split(':').next().unwrap_or(provider) })
}

fn workload<'a>(reference: &Field, inputs: &'a Inputs) -> Option<&'a Source> {
    reference.required()?.skip(&["apiVersion"]);
    let (kind, name) = (reference.get("kind").required()?.text()?, reference.get("name").required()?.text()?);
    if !matches!(kind, "Deployment" | "DaemonSet") {
        return reference.fail(format!("a {kind} is not supported, only a Deployment or a DaemonSet"));
    }
    let cause =
        || format!("{kind} {name} is not in the files, and the Service needs its labels; add it with another -f FILE");
    inputs.find(kind, name, reference.source).or_else(|| reference.fail(cause()))
}

/// Flagger releases a change to any ConfigMap or Secret that the pods use, and keeps copies for the stable pods.
fn config(spec: &Field, template: &Value) -> Option<ConfigSpec> {
    let text = template["spec"].to_string();
    let has = |keys: [&str; 3]| keys.iter().any(|key| text.contains(&format!("\"{key}\":")));
    if has(["secret", "secretRef", "secretKeyRef"]) {
        spec.note("a changed Secret starts no release until the plan has `config.secrets: Restart`, which the chart must allow");
    }
    let config = ConfigSpec { config_maps: Some(OnConfigMap::Versioned), secrets: None };
    has(["configMap", "configMapRef", "configMapKeyRef"]).then_some(config)
}

impl Canary<'_> {
    /// The Service that has only the new pods. Hooks and queries name it.
    fn preview(&self) -> String {
        format!("{}-canary", self.service)
    }

    /// Between releases, Flagger leaves the workload with no pods.
    fn running_again(&self, source: &Source) -> Value {
        source.open().take();
        let mut object = without_server_fields(&source.value);
        if let Some(namespace) = &self.metadata.namespace {
            object["metadata"]["namespace"] = json!(namespace);
        }
        if object["spec"]["replicas"] == 0 {
            object["spec"].as_object_mut().and_then(|spec| spec.remove("replicas"));
            source.report(
                Severity::Note,
                "spec.replicas",
                "is Flagger's 0, and is left out; scale it as the primary is",
            );
        }
        let nodes = object.pointer_mut("/spec/template/spec/nodeSelector").and_then(Value::as_object_mut);
        nodes.and_then(|nodes| nodes.remove("flagger.app/scale-to-zero"));
        object
    }

    /// An export has Flagger's own objects too, and `made` may take the place of a Service that it took over.
    fn leave_out_what_flagger_made(&self, made: &[Value]) {
        let is_near =
            |source: &&Source| source.namespace().is_none_or(|it| Some(it) == self.metadata.namespace.as_deref());
        for source in self.inputs.sources().iter().filter(is_near).filter(|source| !source.is_opened()) {
            let mut owners = items(&source.value["metadata"]["ownerReferences"]);
            let is_owned = owners.any(|owner| owner["kind"] == "Canary" && owner["name"] == self.metadata.name);
            if is_owned || made.iter().any(|it| it["kind"] == source.kind() && it["metadata"]["name"] == source.name())
            {
                source.open().take();
                source.report(
                    Severity::Note,
                    "",
                    format!("is left out, since Canary {} has made or replaced it", self.metadata.name),
                );
            }
        }
    }
}
