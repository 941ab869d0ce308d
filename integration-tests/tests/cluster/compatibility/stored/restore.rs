//! Brings a baseline's namespace back as it was stored, statuses and all.

use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};

use super::{POLICY, is_freezes};
use crate::{
    compatibility::fields,
    harness::{SYSTEM, Scope},
    policies::govern_as,
};

/// Creates the objects under new UIDs, in an order in which no controller acts on half of them.
pub(super) async fn restore(scope: &Scope<'_>, mut objects: Vec<Value>) {
    for object in Vec::from_iter(objects.extract_if(.., |object| object["kind"] == POLICY || is_freezes(object))) {
        restore_outside(scope, object).await;
    }
    let is_borrowed = |object: &Value| object["metadata"]["ownerReferences"][0]["kind"] == "Rollout";
    objects.sort_by_key(|object| match object["kind"].as_str().unwrap() {
        "RolloutPlan" | "ControllerRevision" => 0,
        "ReplicaSet" if !is_borrowed(object) => 0,
        "Deployment" | "StatefulSet" => 1,
        "Rollout" => 2,
        _ => 3,
    });
    let mut uids: Vec<(String, String)> = Vec::new();
    for object in objects {
        let text = uids.iter().fold(object.to_string(), |text, (old, new)| text.replace(old, new));
        let mut object: Value = serde_json::from_str(&text).unwrap();
        let (kind, status) = (object["kind"].as_str().unwrap().to_owned(), object["status"].take());
        let (old_uid, labels) = (object["metadata"]["uid"].take(), object["metadata"]["labels"].clone());
        let name = object["metadata"]["name"].as_str().unwrap().to_owned();
        if !is_borrowed(&object) && !["ConfigMap", "Service"].contains(&kind.as_str()) {
            // Its workload adopts it.
            object["metadata"]["ownerReferences"].take();
        }
        let mut later = json!({"metadata": {"labels": labels}});
        match kind.as_str() {
            // With the plan's label, it would be held as a first install.
            "Deployment" => drop(object["metadata"]["labels"].take()),
            // Its status says which revision is current, and only its controller can write that.
            "StatefulSet" => {
                let current = scope.get("ControllerRevision", status["currentRevision"].as_str().unwrap()).await;
                later["spec"] = object["spec"].clone();
                object["spec"]["template"]["spec"] = current["data"]["spec"]["template"]["spec"].clone();
                object["metadata"]["labels"].take();
            }
            // Its addresses were the other cluster's.
            "Service" => object["spec"].as_object_mut().unwrap().retain(|field, _| !field.starts_with("clusterIP")),
            _ => {}
        }
        let created =
            scope.api(&kind).create(&Default::default(), &serde_json::from_value(object).unwrap()).await.unwrap();
        uids.push((old_uid.as_str().unwrap().to_owned(), created.metadata.uid.unwrap()));
        if kind == "StatefulSet" {
            scope.until(&kind, &name, |set| set["status"]["readyReplicas"] == set["spec"]["replicas"]).await;
            scope.patch(&kind, &name, json!({"spec": later["spec"].take()})).await;
            later.as_object_mut().unwrap().remove("spec");
        }
        scope.patch(&kind, &name, later).await;
        if kind.starts_with("Rollout") && !status.is_null() {
            let patch = Patch::Merge(json!({"status": status}));
            let stored = scope.api(&kind).patch_status(&name, &PatchParams::default(), &patch).await.unwrap();
            assert_eq!(stored.data["status"], status, "the CRD dropped a part of {name}");
        }
    }
}

/// A policy or a freeze, which now has to name this namespace.
async fn restore_outside(scope: &Scope<'_>, object: Value) {
    let name = object["metadata"]["name"].as_str().unwrap();
    if object["kind"] == POLICY {
        return govern_as(scope, name, &object["spec"].to_string()).await;
    }
    let (_, freeze) = fields(&object["data"]).next().unwrap();
    let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {&scope.namespace: freeze}});
    let maps = Scope { world: scope.world, namespace: SYSTEM.to_owned() }.api("ConfigMap");
    maps.patch(name, &PatchParams::apply(&scope.namespace), &Patch::Apply(map)).await.unwrap();
}
