//! Writes a baseline's namespaces, one object to a line.

use std::{fs, path::Path};

use serde_json::{Value, json};
use tranche_resources::names::FREEZES_MAP;

use super::POLICY;
use crate::{
    checks::{
        SUCCEEDS,
        compare::{comparison, counts},
    },
    configuration::{VERSIONED, settings, using},
    harness::{Answer, App, SYSTEM, Scope, Server, in_namespace},
    in_place::{GATE, adopt},
    kinds::{as_kind, until_ready_pods},
    pair,
    policies::{govern_as, until_governed},
    traffic::{ROUTED, adopt_routed},
};

const KINDS: [(&str, &str); 9] = [
    ("tranche.dev/v1", "RolloutPlan"),
    ("tranche.dev/v1", "Rollout"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "ReplicaSet"),
    ("apps/v1", "StatefulSet"),
    ("apps/v1", "ControllerRevision"),
    ("v1", "ConfigMap"),
    ("v1", "Service"),
    ("gateway.networking.k8s.io/v1", "HTTPRoute"),
];
const GATED: &str = "batches: [{to: 1, after: [{approval: {}}]}, {to: 3, after: [{approval: {}}]}]";
const LATE_GATE: &str = "batch-2-after-1";

pub(crate) fn record(directory: &Path) {
    // The router brings the kinds of route.
    in_namespace(async |scope| _ = scope.world.router().await);
    record_phases(directory);
    in_namespace(async |scope| save(directory, "running-routed", routed(&scope).await));
    in_namespace(async |scope| save(directory, "running-application", application(&scope).await));
    in_namespace(async |scope| save(directory, "running-frozen", frozen_under_a_policy(&scope).await));
}

async fn objects(scope: &Scope<'_>) -> Vec<Value> {
    let mut objects = Vec::new();
    for (version, kind) in KINDS {
        for mut object in scope.list(kind).await {
            (object["apiVersion"], object["kind"]) = (version.into(), kind.into());
            objects.push(object);
        }
    }
    objects.retain(|object| object["metadata"]["name"] != "kube-root-ca.crt");
    objects
}

fn save(directory: &Path, name: &str, objects: Vec<Value>) {
    let mut lines = String::new();
    for mut object in objects {
        let metadata = object["metadata"].as_object_mut().unwrap();
        metadata
            .retain(|field, _| ["name", "uid", "labels", "annotations", "ownerReferences"].contains(&field.as_str()));
        lines += &format!("{object}\n");
    }
    fs::write(directory.join(format!("{name}.jsonl")), lines).unwrap();
}

fn record_phases(directory: &Path) {
    let app = App::new("web", 4);
    let keep = async |scope: &Scope<'_>, name: &str| save(directory, name, objects(scope).await);
    in_namespace(async |scope| {
        let server = Server::start(&[Answer::Status(200), Answer::series(&["0"])]).await;
        let checks = format!(
            "{{wait: 0s}}, {{pod: {{{SUCCEEDS}}}}}, {{webhook: {{url: '{0}'}}}}, {{metric: {{address: '{0}', query: up, max: 0.5}}}}",
            server.url
        );
        adopt(&scope, &app, &format!("before: [{checks}, {{approval: {{}}}}]\n{GATED}")).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", "before-5").await;
        keep(&scope, "pending").await;
        scope.approve("web-2", "before-5").await.unwrap();
        scope.until_gate("web-2", GATE).await;
        keep(&scope, "running-borrowed").await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_gate("web-2", LATE_GATE).await;
        scope.pause("web-2").await.unwrap();
        keep(&scope, "running-paused").await;
        scope.resume("web-2").await.unwrap();
        scope.approve("web-2", LATE_GATE).await.unwrap();
        scope.until_ready("web-2").await;
        keep(&scope, "complete").await;
    });
    in_namespace(async |scope| {
        adopt(&scope, &app, GATED).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        // A rollout is created with no status, and has one a moment later.
        let mut unstarted = objects(&scope).await;
        let rollout = unstarted.iter_mut().find(|object| object["metadata"]["name"] == "web-2").unwrap();
        rollout.as_object_mut().unwrap().remove("status");
        save(directory, "new", unstarted);
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        keep(&scope, "failed").await;
    });
    in_namespace(async |scope| {
        pair::deploy(&scope).await;
        pair::plan(&scope, "", GATED).await;
        scope.until_gate("web-1", GATE).await;
        keep(&scope, "running-pair").await;
    });
    in_namespace(async |scope| {
        let stateful = as_kind(&app, "StatefulSet", &scope);
        scope.apply(&stateful.0).await;
        until_ready_pods(&scope, &[("v1", 4)]).await;
        scope.plan("web", &format!("workload: {{kind: StatefulSet, name: web}}\n{GATED}")).await;
        scope.until_ready("web-1").await;
        scope.apply(&stateful.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        keep(&scope, "running-stateful-set").await;
    });
}

/// A pod on top has a weight and a header, and has passed a comparison.
async fn routed(scope: &Scope<'_>) -> Vec<Value> {
    let (app, server) = (App::new("web", 4), Server::start(&[counts([0, 5000, 0, 5000])]).await);
    let shift = "{weight: 10%, headers: [{name: X-Canary, value: 'yes'}]}";
    let batch = format!("{{to: 1, traffic: {shift}, after: [{}, {{approval: {{}}}}]}}", comparison(&server));
    adopt_routed(scope, &app, &format!("{{{ROUTED}, batches: [{batch}]}}")).await;
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", "batch-1-after-2").await;
    objects(scope).await
}

/// Two members have a new image and new data, and their stable pods start from copies.
async fn application(scope: &Scope<'_>) -> Vec<Value> {
    let members = [App::new("web", 4), App::new("worker", 2)].map(|app| using(&app, "settings"));
    scope.apply(&settings("settings", "one")).await;
    for member in &members {
        scope.deploy(member).await;
    }
    let workloads = "workloads: [{name: web}, {name: worker}]";
    scope.plan("web", &format!("{workloads}\ngather: 10s\n{VERSIONED}\n{GATED}")).await;
    scope.until_ready("web-1").await;
    scope.apply(&settings("settings", "two")).await;
    for member in &members {
        scope.apply(&member.version("v2").0).await;
    }
    scope.until_gate("web-2", GATE).await;
    objects(scope).await
}

async fn frozen_under_a_policy(scope: &Scope<'_>) -> Vec<Value> {
    // Every release's policy is restored to one cluster.
    let name = format!("release-{}", env!("CARGO_PKG_VERSION").replace('.', "-"));
    let windows = "{timeZone: UTC, deny: [{name: sale, start: '2020-01-01T00:00', end: '2020-01-02T00:00'}]}";
    let require = "{before: [{wait: 0s}], after: [{approval: {}}]}";
    govern_as(
        scope,
        &name,
        &format!("{{defaults: {{{GATED}}}, require: {require}, maxConcurrent: 5, windows: {windows}}}"),
    )
    .await;
    let app = App::new("web", 4);
    adopt(scope, &app, "{}").await;
    until_governed(scope, "web").await;
    scope.apply(&app.version("v2").0).await;
    scope.until_gate("web-2", GATE).await;
    scope.tranche(&["freeze", "--reason", "incident"]).await.ok();
    scope.until_waiting("web", "Frozen").await;

    let mut policy: Value = serde_json::from_str(&scope.kubectl(&["get", POLICY, &name, "-o=json"]).await).unwrap();
    policy["metadata"] = json!({"name": name});
    let freezes = Scope { world: scope.world, namespace: SYSTEM.to_owned() }.get("ConfigMap", FREEZES_MAP).await;
    [objects(scope).await, vec![policy, freezes]].concat()
}
