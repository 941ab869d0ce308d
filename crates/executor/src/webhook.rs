//! The hold as an admission webhook, for clusters without MutatingAdmissionPolicy.
//!
//! It does what charts/tranche/files/hold-policy.yaml does, and the same tests hold both to it.

use axum::{Json, Router, extract::DefaultBodyLimit, routing::post};
use k8s_openapi::ByteString;
use serde_json::{Value, json};
use tranche_resources::names::{HOLD_LABEL, PLAN_LABEL};

/// A review holds an object twice, and the API server takes objects of up to 3 MiB.
const MAX_REVIEW_BYTES: usize = 7 << 20;

pub(crate) fn routes() -> Router {
    Router::new().route("/hold", post(review)).layer(DefaultBodyLimit::max(MAX_REVIEW_BYTES))
}

async fn review(Json(review): Json<Value>) -> Json<Value> {
    let request = &review["request"];
    let patch = Value::from(hold(&request["oldObject"], &request["object"])).to_string();
    let response =
        json!({"uid": request["uid"], "allowed": true, "patchType": "JSONPatch", "patch": ByteString(patch.into())});
    Json(json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}))
}

fn hold(old: &Value, new: &Value) -> Vec<Value> {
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
    if new["spec"]["template"] != old["spec"]["template"] || was_held && !is_letting_go {
        let is_owners_pause = new["spec"]["paused"] == true && before != "tranche" && asked != "tranche";
        patch.extend([
            add("/spec/paused", json!(true)),
            label(HOLD_LABEL, json!(if is_owners_pause { "user" } else { "tranche" })),
        ]);
    }
    patch
}
