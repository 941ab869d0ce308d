//! The hold as an admission webhook, for clusters without MutatingAdmissionPolicy.
//!
//! It does what the policies in charts/tranche/files do, and the same tests hold both to it.

mod hold;
mod patch;
mod stamp;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    routing::post,
};
use k8s_openapi::ByteString;
use serde_json::{Value, json};
use tranche_resources::names::{EXECUTOR, PLAN_KIND, SCHEDULER};

use self::stamp::Author;

/// A review holds an object twice, and the API server takes objects of up to 3 MiB.
const MAX_REVIEW_BYTES: usize = 7 << 20;

/// `namespace` is the installation's.
pub(crate) fn routes(namespace: &str) -> Router {
    let services = [SCHEDULER, EXECUTOR].map(|account| format!("system:serviceaccount:{namespace}:{account}"));
    // Plans have a path of their own, since 0.1.0 would take one for a ReplicaSet during an upgrade.
    Router::new()
        .route("/hold", post(review))
        .route("/pairs", post(review))
        .layer(DefaultBodyLimit::max(MAX_REVIEW_BYTES))
        .with_state(services)
}

async fn review(State(services): State<[String; 2]>, Json(review): Json<Value>) -> Json<Value> {
    let request = &review["request"];
    let (old, new) = (&request["oldObject"], &request["object"]);
    let [kind, name] = [&request["kind"]["kind"], &request["userInfo"]["username"]].map(|it| it.as_str().unwrap_or(""));
    let author = Author { name, is_tranche: services.iter().any(|service| service == name) };
    let patch = Value::from(match kind.parse() {
        Ok(kind) => [hold::hold(kind, old, new), author.stamp_workload(kind, old, new)].concat(),
        Err(_) if kind == PLAN_KIND => author.stamp_plan(old, new),
        Err(_) => hold::hide(&new["metadata"]),
    })
    .to_string();
    let response =
        json!({"uid": request["uid"], "allowed": true, "patchType": "JSONPatch", "patch": ByteString(patch.into())});
    Json(json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}))
}
