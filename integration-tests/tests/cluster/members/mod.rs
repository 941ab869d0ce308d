//! Plans with several workloads, against their real controllers.

mod commands;
mod membership;
mod releases;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    harness::{App, Scope, eventually, same},
    kinds::{STATEFUL, as_kind},
};

/// An API and a worker, and then a StatefulSet.
pub(crate) const WORKLOADS: &str =
    "workloads: [{name: api}, {name: worker}, {name: cache, kind: StatefulSet, wave: 2}]";
const SIZES: [(&str, u32); 3] = [("api", 4), ("worker", 2), ("cache", 2)];

/// A member at a version. Its image's tag has its name too, as in `api-v1`.
pub(crate) fn member(scope: &Scope<'_>, name: &str, version: &str) -> App {
    let size = SIZES.iter().find(|(known, _)| *known == name).map_or(2, |(_, size)| *size);
    let app = App::new(name, size)
        .version(&format!("{name}-{version}"))
        .with(&["metadata", "labels"], json!({"part-of": "shop"}));
    if name == "cache" { as_kind(&app, STATEFUL, scope) } else { app }
}

pub(crate) async fn release(scope: &Scope<'_>, names: &[&str], version: &str) {
    for name in names {
        scope.apply(&member(scope, name, version).0).await;
    }
}

/// Runs all three at v1, and has the plan `shop` adopt them. `plan` is more of the inside of a YAML map.
pub(crate) async fn adopt(scope: &Scope<'_>, plan: &str) {
    release(scope, &["api", "worker", "cache"], "v1").await;
    until_on(scope, ["v1"; 3]).await;
    scope.plan("shop", &format!("{{{WORKLOADS}, gather: 2s, failEarly: {{after: 1s}}, {plan}}}")).await;
    scope.until_ready("shop-1").await;
}

/// Waits until each of the three has all its pods ready on its version, and no others.
pub(crate) async fn until_on(scope: &Scope<'_>, versions: [&str; 3]) {
    let wanted = SIZES.iter().zip(versions).map(|((name, size), version)| (format!("{name}-{version}"), *size));
    let wanted: BTreeMap<String, u32> = wanted.collect();
    eventually("pods", async || same(&ready_pods(scope).await, &wanted)).await;
}

/// By image tag. Any other pod of a workload counts as `unready`.
pub(crate) async fn ready_pods(scope: &Scope<'_>) -> BTreeMap<String, u32> {
    let mut found = BTreeMap::new();
    for pod in scope.list("Pod").await.iter().filter(|pod| pod["metadata"]["labels"]["app"].is_string()) {
        let tag = pod["spec"]["containers"][0]["image"].as_str().unwrap().rsplit(':').next().unwrap();
        *found.entry(if is_ready(pod) { tag } else { "unready" }.to_owned()).or_default() += 1;
    }
    found
}

pub(crate) fn is_ready(pod: &Value) -> bool {
    let mut conditions = pod["status"]["conditions"].as_array().into_iter().flatten();
    conditions.any(|it| it["type"] == "Ready" && it["status"] == "True")
        && pod["metadata"]["deletionTimestamp"].is_null()
}
