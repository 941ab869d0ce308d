//! The hold as an admission webhook, for clusters without MutatingAdmissionPolicy.
//!
//! It does what charts/tranche/files/hold-policy.yaml does, and the same tests hold both to it.

use axum::{Json, Router, extract::DefaultBodyLimit, routing::post};
use k8s_openapi::ByteString;
use serde_json::{Value, json};
use tranche_core::{drivers::pod_set::FULL_PARTITION, workload::Kind};
use tranche_resources::names::{HOLD_LABEL, PARTITION_LABEL, PLAN_LABEL};

/// A review holds an object twice, and the API server takes objects of up to 3 MiB.
const MAX_REVIEW_BYTES: usize = 7 << 20;

pub(crate) fn routes() -> Router {
    Router::new().route("/hold", post(review)).layer(DefaultBodyLimit::max(MAX_REVIEW_BYTES))
}

async fn review(Json(review): Json<Value>) -> Json<Value> {
    let request = &review["request"];
    let patch = Value::from(hold(
        request["kind"]["kind"].as_str().and_then(|kind| kind.parse().ok()).unwrap_or_default(),
        &request["oldObject"],
        &request["object"],
    ))
    .to_string();
    let response =
        json!({"uid": request["uid"], "allowed": true, "patchType": "JSONPatch", "patch": ByteString(patch.into())});
    Json(json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}))
}

fn hold(kind: Kind, old: &Value, new: &Value) -> Vec<Value> {
    let (old_labels, labels) = (&old["metadata"]["labels"], &new["metadata"]["labels"]);
    let [before, asked] = [old_labels, labels].map(|labels| labels[HOLD_LABEL].as_str().unwrap_or_default());
    let (was_held, is_letting_go) = (matches!(before, "tranche" | "user"), matches!(asked, "released" | "detached"));
    let add = |path: &str, value: Value| json!({"op": "add", "path": path, "value": value});
    let label = |name: &str, value: Value| add(&format!("/metadata/labels/{}", name.replace('/', "~1")), value);

    let mut patch = Vec::from_iter(labels.is_null().then(|| add("/metadata/labels", json!({}))));
    // `kubectl replace` drops the labels that its manifest lacks.
    if !is_letting_go && labels[PLAN_LABEL].is_null() && old_labels[PLAN_LABEL].is_string() {
        patch.push(label(PLAN_LABEL, old_labels[PLAN_LABEL].clone()));
    }
    let is_new_template = new["spec"]["template"] != old["spec"]["template"];
    if !is_new_template && (!was_held || is_letting_go) {
        return patch;
    }
    let strategy = &new["spec"]["updateStrategy"];
    let is_on_delete = strategy["type"] == "OnDelete";
    let is_paused =
        new["spec"]["paused"] == true || is_on_delete || strategy["rollingUpdate"]["partition"].as_i64() > Some(0);
    let is_owners = is_paused && before != "tranche" && asked != "tranche" || kind == Kind::StatefulSet && is_on_delete;
    patch.push(label(HOLD_LABEL, json!(if is_owners { "user" } else { "tranche" })));
    match kind {
        Kind::Deployment => patch.push(add("/spec/paused", json!(true))),
        Kind::DaemonSet => patch.push(add("/spec/updateStrategy/type", json!("OnDelete"))),
        Kind::StatefulSet if is_on_delete => {}
        Kind::StatefulSet => {
            let wanted = [labels, old_labels].into_iter().find_map(|labels| labels[PARTITION_LABEL].as_str());
            let partition =
                wanted.filter(|_| !is_new_template).and_then(|text| text.parse().ok()).unwrap_or(FULL_PARTITION);
            patch.extend(
                strategy["rollingUpdate"].is_null().then(|| add("/spec/updateStrategy/rollingUpdate", json!({}))),
            );
            patch.push(add("/spec/updateStrategy/rollingUpdate/partition", json!(partition)));
            patch.push(label(PARTITION_LABEL, json!(partition.to_string())));
        }
    }
    patch
}
