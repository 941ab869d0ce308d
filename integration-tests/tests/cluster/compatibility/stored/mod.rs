//! Namespaces as a release left them, with a rollout in every phase. Today's services must carry each on.

mod record;
mod restore;

use std::{fs, path::Path};

use futures::future::join_all;
use rustix::process::Signal;
use serde_json::{Value, json};
use tranche_core::{plan::Plan, policy::Policy, rollout::Rollout};
use tranche_proto::v1;
use tranche_resources::names::FREEZES_MAP;

pub(super) use self::record::record;
use self::restore::restore;
use crate::{
    configuration::until_modes,
    harness::{Scope, eventually, in_own_cluster, same},
    kinds::until_ready_pods,
    policies::until_governed,
    traffic::{in_short, standing},
};

const POLICY: &str = "ClusterRolloutPolicy";

fn is_freezes(object: &Value) -> bool {
    object["metadata"]["name"] == FREEZES_MAP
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

/// The API server stores 2.0 as 2.
#[track_caller]
fn assert_same(read: &Value, stored: &Value) {
    fn with_floats(value: &Value) -> Value {
        match value {
            Value::Number(number) => json!(number.as_f64()),
            Value::Array(items) => items.iter().map(with_floats).collect(),
            Value::Object(fields) => fields.iter().map(|(name, field)| (name, with_floats(field))).collect(),
            other => other.clone(),
        }
    }
    assert_eq!(with_floats(read), with_floats(stored));
}

#[test]
fn every_stored_plan_rollout_and_policy_opens_whole() {
    let mut phases = Vec::new();
    for object in namespaces().iter().flat_map(|(_, objects)| objects) {
        let (spec, status) = (&object["spec"], &object["status"]);
        if object["kind"] == "RolloutPlan" {
            assert_same(&json!(Plan::from_json(spec).unwrap().spec()), spec);
        } else if object["kind"] == "Rollout" {
            let rollout = Rollout::from_json(String::new(), Default::default(), spec, status).unwrap();
            assert_same(&json!(rollout.spec()), spec);
            if !status.is_null() {
                assert_same(&json!(rollout.progress), status);
            }
            phases.push(rollout.progress.phase());
        } else if object["kind"] == POLICY {
            let policy = Policy::read(object["metadata"]["name"].as_str().unwrap(), spec);
            assert_same(&json!(policy.terms.unwrap().spec), spec);
        }
    }
    phases.sort();
    phases.dedup();
    assert_eq!(phases.len(), 5, "{phases:?}");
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
        world.router().await;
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
            let route = objects.iter().find(|object| object["kind"] == "HTTPRoute");
            let has_copies = objects.iter().any(|object| object["metadata"]["labels"]["tranche.dev/copy"].is_string());
            if objects.iter().any(is_freezes) {
                assert!(scope.until_waiting("web", "Frozen").await.ends_with("by admin: incident"), "{file}");
                until_governed(scope, "web").await;
                scope.tranche(&["unfreeze"]).await.ok();
            }
            if let Some(route) = route {
                scope.until_waiting("web", "AwaitingApproval").await;
                eventually(file, async || same(standing(scope).await, format!("v1 | v2 | {}", in_short(route)))).await;
            }

            let rollout = carry_on(scope, newest).await;
            let retries = u64::from(newest["status"]["phase"] == "Failed");
            assert_eq!(rollout.outcome(), v1::Outcome::Released, "{file}");
            assert_eq!(u64::from(rollout.number), newest["spec"]["number"].as_u64().unwrap() + retries, "{file}");
            if newest["spec"]["plan"]["strategy"]["pair"].is_object() {
                return scope.until_replicas(&[("v2", 4)]).await;
            }
            until_ready_pods(scope, &[("v2", 4)]).await;
            if route.is_some() {
                assert_eq!(standing(scope).await, "all | all | web 1", "{file}");
            }

            scope.undo("web", 0).await.unwrap();
            until_ready_pods(scope, &[("v1", 4)]).await;
            if has_copies {
                until_modes(scope, &[("one", 6)]).await;
            }
        }))
        .await;
    });
}
