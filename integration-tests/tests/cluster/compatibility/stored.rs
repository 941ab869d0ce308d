//! Namespaces as a release left them, with a rollout in every phase. Today's services must carry each on.

use std::{fs, path::Path};

use futures::future::join_all;
use kube::api::{Patch, PatchParams};
use rustix::process::Signal;
use serde_json::{Value, json};
use tranche_core::{plan::Plan, rollout::Rollout};
use tranche_proto::v1;

use crate::{
    checks::SUCCEEDS,
    harness::{Answer, App, Scope, Server, in_namespace, in_own_cluster},
    in_place::{GATE, adopt},
    kinds::{as_kind, until_ready_pods},
    pair,
};

const KINDS: [&str; 6] = ["RolloutPlan", "Rollout", "Deployment", "ReplicaSet", "StatefulSet", "ControllerRevision"];
const LATE_GATE: &str = "batch-2-after-1";

async fn save(scope: &Scope<'_>, directory: &Path, name: &str, edit: impl Fn(&mut Value)) {
    let mut lines = String::new();
    for kind in KINDS {
        for mut object in scope.list(kind).await {
            let metadata = object["metadata"].as_object_mut().unwrap();
            metadata.retain(|field, _| {
                ["name", "uid", "labels", "annotations", "ownerReferences"].contains(&field.as_str())
            });
            object["apiVersion"] = if kind.starts_with("Rollout") { "tranche.dev/v1" } else { "apps/v1" }.into();
            object["kind"] = kind.into();
            edit(&mut object);
            lines += &format!("{object}\n");
        }
    }
    fs::write(directory.join(format!("{name}.jsonl")), lines).unwrap();
}

pub(super) fn record(directory: &Path) {
    let app = App::new("web", 4);
    let gated = "batches: [{to: 1, after: [{approval: {}}]}, {to: 3, after: [{approval: {}}]}]";
    let keep = async |scope: &Scope<'_>, name: &str| save(scope, directory, name, |_| ()).await;
    in_namespace(async |scope| {
        let server = Server::start(&[Answer::Status(200), Answer::series(&["0"])]).await;
        let checks = format!(
            "{{wait: 0s}}, {{pod: {{{SUCCEEDS}}}}}, {{webhook: {{url: '{0}'}}}}, {{metric: {{address: '{0}', query: up, max: 0.5}}}}",
            server.url
        );
        adopt(&scope, &app, &format!("before: [{checks}, {{approval: {{}}}}]\n{gated}")).await;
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
        adopt(&scope, &app, gated).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        // A rollout is created with no status, and has one a moment later.
        let unstarted = |object: &mut Value| {
            if object["metadata"]["name"] == "web-2" {
                object.as_object_mut().unwrap().remove("status");
            }
        };
        save(&scope, directory, "new", unstarted).await;
        scope.abort("web-2").await.unwrap();
        scope.until_settled("web-2").await;
        keep(&scope, "failed").await;
    });
    in_namespace(async |scope| {
        pair::deploy(&scope).await;
        pair::plan(&scope, "", gated).await;
        scope.until_gate("web-1", GATE).await;
        keep(&scope, "running-pair").await;
    });
    in_namespace(async |scope| {
        let stateful = as_kind(&app, "StatefulSet", &scope);
        scope.apply(&stateful.0).await;
        until_ready_pods(&scope, &[("v1", 4)]).await;
        scope.plan("web", &format!("workload: {{kind: StatefulSet, name: web}}\n{gated}")).await;
        scope.until_ready("web-1").await;
        scope.apply(&stateful.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        keep(&scope, "running-stateful-set").await;
    });
}

/// Each file's name and objects.
fn namespaces() -> Vec<(String, Vec<Value>)> {
    let files = super::releases().into_iter().flat_map(|release| fs::read_dir(release).unwrap());
    let files =
        files.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
    let objects = |path: &Path| {
        fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    files.map(|path| (path.display().to_string(), objects(&path))).collect()
}

#[test]
fn every_stored_plan_and_rollout_opens_whole() {
    let mut phases = Vec::new();
    for object in namespaces().iter().flat_map(|(_, objects)| objects) {
        let (spec, status) = (&object["spec"], &object["status"]);
        if object["kind"] == "RolloutPlan" {
            assert_eq!(json!(Plan::from_json(spec).unwrap().spec()), *spec);
        } else if object["kind"] == "Rollout" {
            let rollout = Rollout::from_json(String::new(), Default::default(), spec, status).unwrap();
            assert_eq!(json!(rollout.spec()), *spec);
            assert!(status.is_null() || json!(rollout.progress) == *status, "{status}");
            phases.push(rollout.progress.phase());
        }
    }
    phases.sort();
    phases.dedup();
    assert_eq!(phases.len(), 5, "{phases:?}");
}

/// Creates the objects under new UIDs, in an order in which no controller acts on half of them.
async fn restore(scope: &Scope<'_>, mut objects: Vec<Value>) {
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
        if !is_borrowed(&object) {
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

/// Does what the status asks for until the plan is ready.
async fn carry_on(scope: &Scope<'_>, newest: &Value) -> v1::Rollout {
    let needs_us = |status: &v1::PlanStatus| {
        let reason = status.waiting.as_ref().map(|waiting| waiting.reason.as_str());
        matches!(reason, None | Some("AwaitingApproval" | "Paused" | "Reverted"))
    };
    let mut last = None;
    loop {
        let status = scope.until_status("web", "in need", |it| needs_us(it) && it.rollout != last).await;
        let rollout = status.rollout.clone().unwrap();
        match status.waiting {
            None => return rollout,
            Some(waiting) if waiting.reason == "Paused" => scope.resume(&rollout.name).await.unwrap(),
            Some(waiting) if waiting.reason == "Reverted" => {
                assert_eq!(newest["status"]["phase"], "Failed", "{}", waiting.message);
                scope.retry(&rollout.name).await.unwrap();
            }
            Some(waiting) => scope.approve(&rollout.name, &waiting.gate).await.unwrap(),
        }
        last = status.rollout;
    }
}

#[test]
fn every_stored_rollout_is_carried_on() {
    in_own_cluster(async |Scope { world, .. }| {
        world.scheduler.lock().stop(Signal::TERM);
        let namespaces = namespaces();
        let restored = join_all(namespaces.iter().enumerate().map(async |(index, (_, objects))| {
            let scope = Scope::create(world, &format!("stored-{index}")).await;
            restore(&scope, objects.clone()).await;
            scope
        }));
        let scopes = restored.await;
        world.scheduler.lock().start_again();

        join_all(scopes.iter().zip(&namespaces).map(async |(scope, (file, objects))| {
            let newest = objects.iter().rfind(|object| object["kind"] == "Rollout").unwrap();
            let rollout = carry_on(scope, newest).await;
            let retries = u64::from(newest["status"]["phase"] == "Failed");
            assert_eq!(rollout.outcome(), v1::Outcome::Released, "{file}");
            assert_eq!(u64::from(rollout.number), newest["spec"]["number"].as_u64().unwrap() + retries, "{file}");
            if newest["spec"]["plan"]["strategy"]["pair"].is_object() {
                return scope.until_replicas(&[("v2", 4)]).await;
            }
            until_ready_pods(scope, &[("v2", 4)]).await;
            scope.undo("web", 0).await.unwrap();
            until_ready_pods(scope, &[("v1", 4)]).await;
        }))
        .await;
    });
}
