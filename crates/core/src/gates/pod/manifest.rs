//! A gate's pod, made from part of the new template.

use serde_json::{Value, json};

use super::PodGateSpec;
use crate::{
    checks::{
        Subject,
        manifest::{assemble, expand, merge_env, pick},
    },
    json::items,
};

const GATE_LABEL: &str = "tranche.dev/gate";
/// What a pod needs to run as the application does, and to reach what it reaches.
const INHERITED: [&str; 10] = [
    "dnsConfig",
    "dnsPolicy",
    "hostAliases",
    "hostUsers",
    "imagePullSecrets",
    "nodeSelector",
    "runtimeClassName",
    "securityContext",
    "serviceAccountName",
    "tolerations",
];

impl PodGateSpec {
    /// The pod, or why the template cannot give one.
    pub(super) fn manifest(&self, subject: Subject, gate: &str, name: &str) -> Result<Value, String> {
        let template = subject.member(self.workload.as_deref()).template.to_json();
        let pod = &template["spec"];
        let source = container(pod, self.container.as_deref())?;
        let sidecars = self.sidecars_in(pod, source)?;
        let volumes = self.volumes_in(pod, &sidecars)?;

        let mut own = pick(pod, &INHERITED);
        // Otherwise a gate would get a token that the application was denied.
        if let Some(automount) = pod.get("automountServiceAccountToken").filter(|_| self.service_account_name.is_none())
        {
            own["automountServiceAccountToken"] = automount.clone();
        }
        if let Some(account) = &self.service_account_name {
            own["serviceAccountName"] = json!(account);
        }
        if !sidecars.is_empty() {
            own["initContainers"] = json!(sidecars);
        }
        own["volumes"] = json!(volumes);
        let metadata = json!({"name": name, "labels": self.labels, "annotations": self.annotations});
        let main = self.main_container(subject, source, &volumes);
        let mut manifest = assemble(subject.rollout, metadata, own, main, self.time_to_pass());
        manifest["metadata"]["labels"][GATE_LABEL] = json!(gate);
        Ok(manifest)
    }

    fn main_container(&self, subject: Subject, source: &Value, volumes: &[&Value]) -> Value {
        let mut main = pick(source, &["name", "image", "imagePullPolicy", "resources", "securityContext"]);
        match (&self.image, source.get("workingDir")) {
            (Some(image), _) => (main["image"], main["imagePullPolicy"]) = (json!(image), json!("IfNotPresent")),
            // It is a directory of the container's own image.
            (None, Some(directory)) => main["workingDir"] = directory.clone(),
            (None, None) => {}
        }
        let is_brought = |mount: &&Value| volumes.iter().any(|volume| volume["name"] == mount["name"]);
        main["volumeMounts"] = items(&source["volumeMounts"]).filter(is_brought).cloned().collect();
        main["command"] = json!(self.command);
        main["env"] = merge_env(items(&source["env"]).cloned().chain(expand(&self.env, &subject.variables())));
        main["envFrom"] = items(&source["envFrom"]).cloned().chain(self.env_from.iter().map(|it| json!(it))).collect();
        main
    }

    /// As native sidecars, in the template's order, so that they start first and stop by themselves.
    fn sidecars_in(&self, pod: &Value, main: &Value) -> Result<Vec<Value>, String> {
        for name in &self.sidecars {
            let sidecar = container(pod, Some(name))?;
            if sidecar["name"] == main["name"] {
                return Err(format!("container {name:?} is the gate's own, so it cannot be a sidecar too"));
            }
            if sidecar["restartPolicy"] != "Always" && items(&pod["initContainers"]).any(|it| it == sidecar) {
                return Err(format!("init container {name:?} runs to its end, so it cannot be a sidecar"));
            }
        }
        let all = items(&pod["initContainers"]).chain(items(&pod["containers"]));
        let chosen = all.filter(|container| self.sidecars.iter().any(|name| container["name"] == *name));
        Ok(chosen.cloned().map(as_sidecar).collect())
    }

    fn volumes_in<'a>(&self, pod: &'a Value, sidecars: &[Value]) -> Result<Vec<&'a Value>, String> {
        let all = || items(&pod["volumes"]);
        if let Some(name) = self.volumes.iter().find(|name| all().all(|volume| volume["name"] != **name)) {
            return Err(format!("the template has no volume {name:?}"));
        }
        let mounts = || sidecars.iter().flat_map(|sidecar| items(&sidecar["volumeMounts"]));
        let is_wanted = |volume: &&Value| {
            self.volumes.iter().any(|name| volume["name"] == *name) || mounts().any(|it| it["name"] == volume["name"])
        };
        Ok(all().filter(is_wanted).collect())
    }
}

/// With no name, the first.
fn container<'a>(pod: &'a Value, name: Option<&str>) -> Result<&'a Value, String> {
    let mut all = items(&pod["containers"]).chain(items(&pod["initContainers"]));
    let found = all.find(|container| name.is_none_or(|name| container["name"] == name));
    found.ok_or_else(|| format!("the template has no container {:?}", name.unwrap_or_default()))
}

fn as_sidecar(mut container: Value) -> Value {
    container["restartPolicy"] = json!("Always");
    // The application's pods have those ports of their nodes.
    let ports = container.get_mut("ports").and_then(Value::as_array_mut).into_iter().flatten();
    ports.filter_map(Value::as_object_mut).for_each(|port| drop(port.remove("hostPort")));
    container
}
