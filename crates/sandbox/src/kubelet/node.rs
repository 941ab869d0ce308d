//! The one node, and binding pods to it in place of a scheduler.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Node, Pod};
use kube::{
    Api, Client, ResourceExt,
    api::{Patch, PatchParams, PostParams},
};
use serde_json::{Value, json};

const NAME: &str = "sandbox";

pub(super) async fn register(client: Client) -> kube::Result<()> {
    let nodes = Api::<Node>::all(client);
    let node = Patch::Apply(json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": NAME,
            "labels": {"kubernetes.io/hostname": NAME, "kubernetes.io/os": "linux"},
        },
    }));
    nodes.patch(NAME, &PatchParams::apply("tranche-sandbox"), &node).await?;
    let ready = Patch::Merge(json!({"status": {"conditions": [{
        "type": "Ready",
        "status": "True",
        "reason": "KubeletReady",
        "lastTransitionTime": Timestamp::now(),
    }]}}));
    nodes.patch_status(NAME, &PatchParams::default(), &ready).await?;
    Ok(())
}

/// The API server deletes a pod gracefully only if it has a node.
pub(super) async fn bind(pods: &Api<Pod>, pod: &Pod) -> kube::Result<()> {
    let name = pod.name_any();
    // A DaemonSet names its pod's node like this. Whoever wants more nodes only has to create them.
    let terms =
        "/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchFields/0/values/0";
    let affinity = json!(pod.spec.as_ref().and_then(|spec| spec.affinity.as_ref()));
    let node = affinity.pointer(terms).and_then(Value::as_str).unwrap_or(NAME);
    let binding = json!({
        "apiVersion": "v1",
        "kind": "Binding",
        "metadata": {"name": name, "uid": pod.metadata.uid},
        "target": {"kind": "Node", "name": node},
    });
    let _: Value = pods.create_subresource("binding", &name, &PostParams::default(), &binding).await?;
    Ok(())
}
