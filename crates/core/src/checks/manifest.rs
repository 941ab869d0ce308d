//! The pods of gates and deployers.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    plan::{DeployerSpec, EnvVar, Period, Place, PodGateSpec, Variables},
    rollout::Rollout,
};

pub const ROLLOUT_LABEL: &str = "tranche.dev/rollout";
pub const ROLLOUT_UID_ANNOTATION: &str = "tranche.dev/rollout-uid";
/// Names the container whose exit decides. `kubectl logs` goes by it too.
pub const CONTAINER_ANNOTATION: &str = "kubectl.kubernetes.io/default-container";
pub const SCHEDULING_GATE: &str = "tranche.dev/recorded";
pub const DEPLOYER_SUFFIX: &str = "-deploy";
pub const TOKEN_AUDIENCE: &str = "tranche.dev";
const TOKEN_DIRECTORY: &str = "/var/run/secrets/tranche.dev";
const GATE_LABEL: &str = "tranche.dev/gate";

/// What an installation gives every deployer.
#[derive(Clone, Debug, Default)]
pub struct DeployerDefaults {
    pub image: Option<String>,
    pub service_account: Option<String>,
    pub env: Vec<(String, String)>,
    /// The scheduler's address, as a pod reaches it.
    pub server: String,
    /// The installation's CA as PEM. With one, the pod also gets a token that is good only for Tranche.
    pub authority: Option<String>,
}

pub(crate) fn deployer_name(rollout: &Rollout) -> String {
    format!("{}{DEPLOYER_SUFFIX}", rollout.id.name)
}

pub(crate) fn gate_pod_name(rollout: &Rollout, gate: &str, failures: u32) -> String {
    let attempt = if failures == 0 { String::new() } else { format!("-try-{}", failures + 1) };
    format!("{}-{gate}{attempt}", rollout.id.name)
}

/// The pod for a gate, or why the template cannot give one.
pub(crate) fn gate_pod(
    rollout: &Rollout,
    gate: &str,
    name: &str,
    spec: &PodGateSpec,
    variables: &Variables,
) -> Result<Value, String> {
    let template = rollout.target.template.to_json();
    let pod = &template["spec"];
    let mut containers = items(&pod["containers"]).chain(items(&pod["initContainers"]));
    let wanted = spec.container.as_deref();
    let source = containers.find(|container| wanted.is_none_or(|name| container["name"] == name));
    let source = source.ok_or_else(|| format!("the template has no container {:?}", wanted.unwrap_or_default()))?;
    let volume = |name: &String| {
        let found = items(&pod["volumes"]).find(|volume| volume["name"] == *name);
        found.ok_or_else(|| format!("the template has no volume {name:?}"))
    };
    let volumes: Vec<&Value> = spec.volumes.iter().map(volume).collect::<Result<_, _>>()?;

    let mut container = pick(source, &["name", "image", "imagePullPolicy", "resources", "securityContext"]);
    if let Some(image) = &spec.image {
        (container["image"], container["imagePullPolicy"]) = (json!(image), json!("IfNotPresent"));
    }
    let is_brought = |mount: &&Value| volumes.iter().any(|volume| volume["name"] == mount["name"]);
    container["volumeMounts"] = items(&source["volumeMounts"]).filter(is_brought).cloned().collect();
    container["command"] = json!(spec.command);
    container["env"] = merge_env(items(&source["env"]).cloned().chain(expand(&spec.env, variables)));
    container["envFrom"] = items(&source["envFrom"]).cloned().chain(spec.env_from.iter().map(|it| json!(it))).collect();

    let mut own =
        pick(pod, &["securityContext", "tolerations", "nodeSelector", "imagePullSecrets", "serviceAccountName"]);
    // Otherwise a gate would get a token that the application was denied.
    if let Some(automount) = pod.get("automountServiceAccountToken").filter(|_| spec.service_account_name.is_none()) {
        own["automountServiceAccountToken"] = automount.clone();
    }
    if let Some(account) = &spec.service_account_name {
        own["serviceAccountName"] = json!(account);
    }
    own["volumes"] = json!(volumes);
    let metadata = json!({"name": name, "labels": spec.labels});
    let mut manifest = assemble(rollout, metadata, own, container, spec.timeout());
    manifest["metadata"]["labels"][GATE_LABEL] = json!(gate);
    Ok(manifest)
}

pub(crate) fn deployer_pod(
    rollout: &Rollout,
    spec: &DeployerSpec,
    defaults: &DeployerDefaults,
    variables: &Variables,
) -> Result<Value, String> {
    let image = spec.image.as_ref().or(defaults.image.as_ref());
    let image = image.ok_or("the deployer names no image, and this installation has no default one")?;
    let is_stock = spec.image.is_none() && spec.command.is_empty();
    let command = if is_stock { json!(["tranche", "deploy"]) } else { json!(spec.command) };
    let ours = [
        ("TRANCHE_PLAN", &rollout.plan_id.name),
        ("TRANCHE_ROLLOUT", &rollout.id.name),
        ("TRANCHE_ROLLOUT_UID", &rollout.id.uid),
        ("TRANCHE_NAMESPACE", &variables.namespace),
        ("TRANCHE_SERVER", &defaults.server),
    ];
    let token_file = format!("{TOKEN_DIRECTORY}/token");
    let secure = defaults.authority.iter().flat_map(|pem| [("TRANCHE_CA", pem), ("TRANCHE_TOKEN_FILE", &token_file)]);
    let env = (defaults.env.iter().map(|(name, value)| json!({"name": name, "value": value})))
        .chain(expand(&spec.env, variables))
        .chain(ours.into_iter().chain(secure).map(|(name, value)| json!({"name": name, "value": value})));
    let mut container = json!({
        "name": "deployer",
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "command": command,
        "env": merge_env(env),
        "resources": spec.resources.clone().unwrap_or_default(),
    });
    let template = rollout.target.template.to_json();
    let mut own = pick(&template["spec"], &["nodeSelector", "dnsPolicy", "dnsConfig", "imagePullSecrets"]);
    if let Some(account) = spec.service_account_name.as_ref().or(defaults.service_account.as_ref()) {
        own["serviceAccountName"] = json!(account);
    }
    if spec.inherit_security_context == Some(true) {
        own["securityContext"] = template["spec"]["securityContext"].clone();
        container["securityContext"] = template["spec"]["containers"][0]["securityContext"].clone();
    }
    if defaults.authority.is_some() {
        let token = json!({"serviceAccountToken": {"audience": TOKEN_AUDIENCE, "path": "token"}});
        own["volumes"] = json!([{"name": "tranche", "projected": {"sources": [token]}}]);
        container["volumeMounts"] = json!([{"name": "tranche", "mountPath": TOKEN_DIRECTORY, "readOnly": true}]);
    }
    let metadata = json!({"name": deployer_name(rollout), "labels": spec.labels, "annotations": spec.annotations});
    Ok(assemble(rollout, metadata, own, container, spec.deadline()))
}

fn assemble(rollout: &Rollout, mut metadata: Value, mut spec: Value, container: Value, deadline: Period) -> Value {
    metadata["labels"][ROLLOUT_LABEL] = json!(rollout.id.name);
    metadata["annotations"][ROLLOUT_UID_ANNOTATION] = json!(rollout.id.uid);
    metadata["annotations"][CONTAINER_ANNOTATION] = container["name"].clone();
    metadata["ownerReferences"] = json!([{
        "apiVersion": "tranche.dev/v1", "kind": "Rollout", "name": rollout.id.name, "uid": rollout.id.uid, "controller": true,
    }]);
    spec["containers"] = json!([container]);
    spec["restartPolicy"] = json!("Never");
    spec["terminationGracePeriodSeconds"] = json!(10);
    spec["activeDeadlineSeconds"] = json!(deadline.get().as_secs());
    spec["schedulingGates"] = json!([{"name": SCHEDULING_GATE}]);
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn pick(object: &Value, fields: &[&str]) -> Value {
    Value::Object(fields.iter().filter_map(|field| Some(((*field).to_owned(), object.get(field)?.clone()))).collect())
}

fn expand<'a>(env: &'a [EnvVar], variables: &'a Variables) -> impl Iterator<Item = Value> + 'a {
    env.iter().map(|variable| {
        let value = variable.value.as_ref().map(|value| variables.expand(value, Place::Env));
        json!(EnvVar { value, ..variable.clone() })
    })
}

/// A later variable replaces an earlier one where that stood, since `$(NAME)` sees only what comes before it.
fn merge_env(variables: impl Iterator<Item = Value>) -> Value {
    let (mut merged, mut places) = (Vec::new(), BTreeMap::new());
    for variable in variables {
        let place = *places.entry(variable["name"].to_string()).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(earlier) => *earlier = variable,
            None => merged.push(variable),
        }
    }
    merged.into()
}
