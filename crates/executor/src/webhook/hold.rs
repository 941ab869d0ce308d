//! Pauses a workload whose template changes.

use serde_json::{Value, json};
use tranche_core::{
    drivers::pod_set::{ANY_ORDER, FULL_PARTITION},
    workload::{HASH_LABEL, Kind},
};
use tranche_resources::names::{BACKUP_LABEL, HOLD_LABEL, PARTITION_LABEL, PLAN_LABEL};

use super::patch::add;
use crate::annotations::REVISION;

fn label(name: &str, value: Value) -> Value {
    add(&format!("/metadata/labels/{}", name.replace('/', "~1")), value)
}

/// Keeps a restored ReplicaSet from being adopted.
pub(super) fn hide(metadata: &Value) -> Vec<Value> {
    let (plan, hash) = (&metadata["labels"][PLAN_LABEL], metadata["labels"][HASH_LABEL].as_str().unwrap_or_default());
    let labels = json!({BACKUP_LABEL: "true", PLAN_LABEL: plan, HASH_LABEL: hash});
    Vec::from_iter(metadata["ownerReferences"][0].is_null().then(|| add("/metadata/labels", labels)))
}

fn is_held(label: &str) -> bool {
    matches!(label, "tranche" | "user")
}

fn is_first_install(kind: Kind, new: &Value) -> bool {
    kind == Kind::Deployment && new["metadata"]["annotations"][REVISION].is_null()
}

fn is_from_backup(kind: Kind, old: &Value, new: &Value) -> bool {
    old.is_null() && !is_first_install(kind, new) && new["metadata"]["labels"][HOLD_LABEL].as_str().is_some_and(is_held)
}

pub(super) fn is_new_template(kind: Kind, old: &Value, new: &Value) -> bool {
    if old.is_null() {
        is_first_install(kind, new) || is_from_backup(kind, old, new)
    } else {
        new["spec"]["template"] != old["spec"]["template"]
    }
}

pub(super) fn hold(kind: Kind, old: &Value, new: &Value) -> Vec<Value> {
    let (old_labels, labels) = (&old["metadata"]["labels"], &new["metadata"]["labels"]);
    let [before, asked] = [old_labels, labels].map(|labels| labels[HOLD_LABEL].as_str().unwrap_or_default());
    let is_letting_go = matches!(asked, "released" | "detached");

    let mut patch = Vec::from_iter(labels.is_null().then(|| add("/metadata/labels", json!({}))));
    // `kubectl replace` drops the labels that its manifest lacks.
    if !is_letting_go && labels[PLAN_LABEL].is_null() && old_labels[PLAN_LABEL].is_string() {
        patch.push(label(PLAN_LABEL, old_labels[PLAN_LABEL].clone()));
    }
    let is_new_template = is_new_template(kind, old, new);
    if !is_new_template && (!is_held(before) || is_letting_go) {
        return patch;
    }
    patch.extend(is_from_backup(kind, old, new).then(|| label(BACKUP_LABEL, json!("true"))));

    let strategy = &new["spec"]["updateStrategy"];
    let partition_labels = [labels, old_labels].map(|labels| labels[PARTITION_LABEL].as_str());
    let is_on_delete = strategy["type"] == "OnDelete";
    let is_owners_on_delete = is_on_delete && !partition_labels.contains(&Some(ANY_ORDER));
    let is_paused =
        new["spec"]["paused"] == true || is_on_delete || strategy["rollingUpdate"]["partition"].as_i64() > Some(0);
    let is_owners =
        is_paused && before != "tranche" && asked != "tranche" || kind == Kind::StatefulSet && is_owners_on_delete;
    patch.push(label(HOLD_LABEL, json!(if is_owners { "user" } else { "tranche" })));

    let partition_label = partition_labels.into_iter().flatten().next();
    let wanted = partition_label.filter(|_| !is_new_template);
    let partition = wanted.and_then(|text| text.parse().ok()).unwrap_or(FULL_PARTITION);
    match kind {
        Kind::Deployment => patch.push(add("/spec/paused", json!(true))),
        Kind::DaemonSet => {
            let should_roll = partition == 0 && !is_owners;
            patch.push(add("/spec/updateStrategy/type", json!(if should_roll { "RollingUpdate" } else { "OnDelete" })));
            patch.extend(partition_label.map(|_| label(PARTITION_LABEL, json!(partition.to_string()))));
        }
        Kind::StatefulSet if is_owners_on_delete => {}
        Kind::StatefulSet if wanted == Some(ANY_ORDER) => {
            patch.extend([
                add("/spec/updateStrategy", json!({"type": "OnDelete"})),
                label(PARTITION_LABEL, json!(ANY_ORDER)),
            ]);
        }
        Kind::StatefulSet => {
            let mut strategy = strategy.clone();
            (strategy["type"], strategy["rollingUpdate"]["partition"]) = (json!("RollingUpdate"), json!(partition));
            patch.extend([add("/spec/updateStrategy", strategy), label(PARTITION_LABEL, json!(partition.to_string()))]);
        }
    }
    patch
}
