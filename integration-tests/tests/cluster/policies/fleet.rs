//! Many workloads under one policy and its cap. `TRANCHE_FLEET=200` chooses how many.

use std::{collections::BTreeMap, env, pin::pin};

use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use kube::{
    ResourceExt,
    runtime::{WatchStreamExt, watcher},
};
use parking_lot::Mutex;
use rustix::process::Signal;
use serde_json::Value;
use tokio::task::block_in_place;
use tranche_proto::v1;

use super::{annotated, govern};
use crate::harness::{App, Scope, eventually, image, same, with_own_services};

const CAP: usize = 5;

/// What the ReplicaSets have shown, in the API server's order.
#[derive(Default)]
struct Flights {
    /// For each Deployment, the pods that it asks for of v1 and of v2.
    asked: BTreeMap<String, [u64; 2]>,
    begun: Vec<String>,
    ended: Vec<String>,
    most: usize,
}

async fn watch_flights(scope: &Scope<'_>, flights: &Mutex<Flights>) {
    let mut sets = pin!(watcher(scope.api("ReplicaSet"), Default::default()).applied_objects());
    while let Some(set) = sets.try_next().await.unwrap() {
        let (spec, flights) = (&set.data["spec"], &mut *flights.lock());
        let name = spec["template"]["metadata"]["labels"]["app"].as_str().unwrap().to_owned();
        let asked = flights.asked.entry(name.clone()).or_default();
        asked[usize::from(spec["template"]["spec"]["containers"][0]["image"] == image("v2"))] =
            spec["replicas"].as_u64().unwrap();
        for (list, has_come) in [(&mut flights.begun, asked[1] > 0), (&mut flights.ended, asked[0] == 0)] {
            list.extend((has_come && !list.contains(&name)).then(|| name.clone()));
        }
        flights.most = flights.most.max(flights.begun.len() - flights.ended.len());
    }
}

async fn watch_arrivals(scope: &Scope<'_>, arrivals: &Mutex<BTreeMap<String, Timestamp>>) {
    let mut rollouts = pin!(watcher(scope.api("Rollout"), Default::default()).applied_objects());
    while let Some(rollout) = rollouts.try_next().await.unwrap() {
        let time = rollout.data["status"]["queuedAt"].as_str().map(|time| time.parse().unwrap());
        arrivals.lock().extend(time.map(|time| (rollout.labels()["tranche.dev/plan"].clone(), time)));
    }
}

/// Waits for as long as there is progress.
async fn until_count(goal: &str, wanted: usize, count: impl AsyncFn() -> usize) {
    for part in (1..=wanted).filter(|part| part % 10 == 0 || *part == wanted) {
        eventually(goal, async || same(count().await.min(part), part)).await;
    }
}

async fn completed(scope: &Scope<'_>) -> usize {
    let request = v1::GetSummaryRequest { namespace: scope.namespace.clone(), filter: None };
    scope.world.statuses().get_summary(request).await.map_or(0, |summary| summary.get_ref().ready as usize)
}

/// How many places ahead of its arrival any of `arrived` is in `order`, at most.
fn overtaking(order: &[String], arrived: &[&String]) -> usize {
    let ranks = order.iter().filter_map(|name| arrived.iter().position(|it| *it == name));
    ranks.enumerate().map(|(place, rank)| rank.saturating_sub(place)).max().unwrap()
}

#[test]
fn one_annotation_each_adopts_them_and_they_go_in_order_under_the_cap_across_a_killed_leader() {
    let size = env::var("TRANCHE_FLEET").map_or(15, |size| size.parse().unwrap());
    with_own_services(async |scope| {
        let apps = Vec::from_iter((0..size).map(|number| App::new(&format!("app{number}"), 2)));
        let uids = async || Vec::from_iter(scope.list("Pod").await.iter().map(|pod| pod["metadata"]["uid"].clone()));
        stream::iter(&apps).for_each_concurrent(8, async |app| scope.deploy(app).await).await;
        let before: Vec<Value> = uids().await;
        govern(
            &scope,
            &format!(
                "{{defaults: {{batches: [{{to: 1}}]}}, require: {{before: [{{wait: 1ms}}]}}, maxConcurrent: {CAP}}}"
            ),
        )
        .await;
        let apps = Vec::from_iter(apps.iter().map(|app| annotated(app, &scope)));
        stream::iter(&apps).for_each_concurrent(8, async |app| drop(scope.apply(&app.0).await)).await;
        until_count("adoptions", size, async || completed(&scope).await).await;
        assert_eq!((uids().await, before.len()), (before, 2 * size));

        let (flights, arrivals) = (Mutex::<Flights>::default(), Mutex::<BTreeMap<String, Timestamp>>::default());
        let release = async {
            eventually("the watch", async || same(flights.lock().asked.len(), size)).await;
            // So that the first ones cannot end, and a queue forms.
            scope.new_pods_of("v2", "unready").await;
            stream::iter(&apps)
                .for_each_concurrent(None, async |app| drop(scope.apply(&app.version("v2").0).await))
                .await;
            until_count("arrivals", size, async || arrivals.lock().len()).await;
            until_count("the first", CAP, async || flights.lock().begun.len()).await;
            let first = flights.lock().begun.clone();
            let last = arrivals
                .lock()
                .iter()
                .filter(|(name, _)| !first.contains(name))
                .max_by_key(|(_, time)| **time)
                .unwrap()
                .0
                .clone();
            scope
                .until_shown(&last, &[&format!("number {} in the queue of policy {}", size - CAP, scope.namespace)])
                .await;
            scope.new_pods_of("v2", "ready").await;
            until_count("a third", size / 3, async || flights.lock().ended.len()).await;
            block_in_place(|| {
                let mut scheduler = scope.world.scheduler.lock();
                scheduler.stop(Signal::KILL);
                scheduler.start_again();
            });
            until_count("releases", size, async || flights.lock().ended.len()).await;
            until_count("completions", size, async || completed(&scope).await).await;
        };
        tokio::select! {
            () = release => {}
            () = watch_flights(&scope, &flights) => unreachable!(),
            () = watch_arrivals(&scope, &arrivals) => unreachable!(),
        }
        let is_gated = |rollout: &&Value| {
            rollout["status"]["reason"] == "Released" && rollout["status"]["gates"][0]["state"] == "Passed"
        };
        assert_eq!(scope.list("Rollout").await.iter().filter(is_gated).count(), size);
        let (Flights { begun, ended, most, .. }, arrivals) = (flights.into_inner(), arrivals.into_inner());
        // The first found room, in the order in which their writes landed. All others had to wait.
        let mut arrived = Vec::from_iter(arrivals.keys().filter(|name| !begun[..CAP].contains(name)));
        arrived.sort_by_key(|name| arrivals[*name]);
        let leads = [overtaking(&begun, &arrived), overtaking(&ended, &arrived)];
        println!("{size} releases, at most {most} at once; none began or ended more than {leads:?} places early");
        // Those that are in flight together may pass each other.
        assert!(most == CAP && leads.iter().all(|lead| *lead < CAP), "{arrived:?}\n{begun:?}\n{ended:?}");
    });
}
