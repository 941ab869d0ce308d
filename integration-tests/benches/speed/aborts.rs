//! How soon traffic is taken back from a canary, while a burst of other releases keeps the cluster busy.

use std::{collections::BTreeSet, time::Duration};

use axum::{Json, Router, extract::State, http::StatusCode, routing::post};
use futures::future::join_all;
use jiff::Timestamp;
use serde_json::Value;
use tokio::{net::TcpListener, sync::watch, time::sleep};

use crate::{
    audit::{Audit, Request},
    fleet::{Census, FIVE_BATCHES, Fleet, REPLICAS, traffic_of},
    harness::{Scope, World},
    meters::until_quiet,
    spread::Spread,
};

/// For each round.
const CANARIES: usize = 50;
/// They all fall within a burst of 100.
const SPACING: Duration = Duration::from_millis(300);

/// By namespace and plan.
type Failures = BTreeSet<(String, String)>;

/// A check that goes on until it is told to fail.
async fn check(State(mut failures): State<watch::Receiver<Failures>>, Json(call): Json<Value>) -> StatusCode {
    let [namespace, plan] = ["namespace", "plan"].map(|field| call[field].as_str().unwrap().to_owned());
    let own = (namespace, plan);
    failures.wait_for(|failures| failures.contains(&own)).await.unwrap();
    StatusCode::FORBIDDEN
}

pub(crate) async fn run(world: &World, workloads: usize, rounds: usize) {
    let (failures, listener) = (watch::Sender::new(Failures::new()), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let gate = format!("{{webhook: {{url: 'http://{}/', timeout: 1h}}}}", listener.local_addr().unwrap());
    let routes = Router::new().route("/", post(check)).with_state(failures.subscribe());
    let server = tokio::spawn(async { axum::serve(listener, routes).await });

    let census = Census::start(world);
    let (mut burst, mut canaries) =
        (Fleet::new(world, "burst", workloads, 10).await, Fleet::new(world, "canary", CANARIES, 10).await);
    burst.deploy(&census, REPLICAS, |app| app).await;
    burst.plan(FIVE_BATCHES).await;
    canaries.deploy(&census, 2, |app| app).await;
    canaries.route().await;
    let batches = format!("batches: [{{to: 1, traffic: {{weight: 10%}}, after: [{gate}]}}]");
    canaries
        .for_each(async |scope, name| scope.plan(name, &format!("{{{}, {batches}}}", traffic_of(name))).await)
        .await;
    canaries.until_ready().await;

    let (mut after_aborts, mut after_checks) = (Spread::default(), Spread::default());
    for number in (2..).take(rounds) {
        failures.send_replace(Failures::new());
        canaries.change_templates().await;
        let rollout = |name: &str| format!("{name}-{number}");
        canaries.for_each(async |scope, name| drop(scope.until_gate(&rollout(name), "batch-1-after-1").await)).await;
        until_quiet(world).await;

        let audit = Audit::from_now(world);
        let end = async |(index, (scope, name)): (u32, &(Scope<'_>, String))| {
            sleep(SPACING * (index + 1)).await;
            let (time, is_abort) = (Timestamp::now(), index % 2 == 0);
            if is_abort {
                scope.abort(&rollout(name)).await.unwrap();
            } else {
                failures.send_modify(|failures| _ = failures.insert((scope.namespace.clone(), name.clone())));
            }
            (time, is_abort)
        };
        let release = async { (burst.release(&census).await, Timestamp::now()).1 };
        let (burst_ended, endings) = tokio::join!(release, join_all((0..).zip(&canaries.members).map(end)));
        canaries.for_each(async |scope, name| drop(scope.until_settled(&rollout(name)).await)).await;
        until_quiet(world).await;

        let requests = audit.requests();
        for ((scope, name), (time, is_abort)) in canaries.members.iter().zip(endings).filter(|it| it.1.0 < burst_ended)
        {
            let takes_it_back = |it: &&Request| {
                it.what == "patch httproutes" && !it.is_refused && (&it.namespace, &it.name) == (&scope.namespace, name)
            };
            let delay = requests.iter().find(takes_it_back).unwrap().answered.duration_since(time);
            assert!(delay.is_positive(), "the route was written before its rollout ended");
            if is_abort { &mut after_aborts } else { &mut after_checks }.push(delay.as_millis_f64());
        }
    }
    server.abort();
    for (cause, delays) in [("an abort", after_aborts), ("a failed check", after_checks)] {
        println!("after {cause}, ms: {delays}, and {:.0} at the 99th percentile", delays.quantile(0.99));
    }
}
