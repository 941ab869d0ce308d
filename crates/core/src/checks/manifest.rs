//! What the manifests of a gate's pod and a deployer's have in common.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::EnvVar;
use crate::{
    fields::{Period, Quoting, Variables},
    workload::ObjectId,
};

pub const ROLLOUT_LABEL: &str = "tranche.dev/rollout";
pub const ROLLOUT_UID_ANNOTATION: &str = "tranche.dev/rollout-uid";
/// Names the container whose exit decides. `kubectl logs` goes by it too.
pub const CONTAINER_ANNOTATION: &str = "kubectl.kubernetes.io/default-container";
pub const SCHEDULING_GATE: &str = "tranche.dev/recorded";

pub(crate) fn assemble(
    rollout: &ObjectId,
    mut metadata: Value,
    mut spec: Value,
    container: Value,
    deadline: Period,
) -> Value {
    metadata["labels"][ROLLOUT_LABEL] = json!(rollout.name);
    metadata["annotations"][ROLLOUT_UID_ANNOTATION] = json!(rollout.uid);
    metadata["annotations"][CONTAINER_ANNOTATION] = container["name"].clone();
    metadata["ownerReferences"] = json!([{
        "apiVersion": "tranche.dev/v1", "kind": "Rollout", "name": rollout.name, "uid": rollout.uid, "controller": true,
    }]);
    spec["containers"] = json!([container]);
    spec["restartPolicy"] = json!("Never");
    spec["terminationGracePeriodSeconds"] = json!(10);
    spec["activeDeadlineSeconds"] = json!(deadline.get().as_secs());
    spec["schedulingGates"] = json!([{"name": SCHEDULING_GATE}]);
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
}

pub(crate) fn pick(object: &Value, fields: &[&str]) -> Value {
    Value::Object(fields.iter().filter_map(|field| Some(((*field).to_owned(), object.get(field)?.clone()))).collect())
}

pub(crate) fn expand<'a>(env: &'a [EnvVar], variables: &'a Variables) -> impl Iterator<Item = Value> + 'a {
    env.iter().map(|variable| {
        let value = variable.value.as_ref().map(|value| variables.expand(value, Quoting::Env));
        json!(EnvVar { value, ..variable.clone() })
    })
}

/// A later variable replaces an earlier one where that stood, since `$(NAME)` sees only what comes before it.
pub(crate) fn merge_env(variables: impl Iterator<Item = Value>) -> Value {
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
