//! Where each plan stands at the upgrade, and how it must go on. Every workload has four pods.

use futures::{FutureExt, future::LocalBoxFuture};
use tranche_proto::v1::{Outcome, PlanStatus};

use super::Flight;
use crate::{
    checks::{FAILS, SUCCEEDS},
    compatibility::Build,
    harness::{App, Ran, Scope},
    in_place::{GATE, adopt, hold_at_gate},
    kinds::{self, DAEMON, STATEFUL},
    pair,
};

type Story = for<'a> fn(&'a Flight<'a>) -> LocalBoxFuture<'a, ()>;

pub(super) const STORIES: &[(&str, Story)] = &[
    ("at rest", |it| at_rest(it).boxed_local()),
    ("changed while down", |it| changed_while_down(it).boxed_local()),
    ("before any pod", |it| before_any_pod(it).boxed_local()),
    ("at an approval", |it| at_an_approval(it).boxed_local()),
    ("at an approval, then aborted", |it| then_aborted(it).boxed_local()),
    ("just approved", |it| just_approved(it).boxed_local()),
    ("in a long wait", |it| in_a_long_wait(it).boxed_local()),
    ("in a wait that ends", |it| in_a_wait_that_ends(it).boxed_local()),
    ("in a batch", |it| in_a_batch(it).boxed_local()),
    ("paused", |it| paused(it).boxed_local()),
    ("failed and taken back", |it| taken_back(it).boxed_local()),
    ("being taken back", |it| being_taken_back(it).boxed_local()),
    ("failed and held", |it| held(it).boxed_local()),
    ("a gate's pod runs", |it| gate_pod_runs(it).boxed_local()),
    ("a gate's pod ends while down", |it| gate_pod_ends(it).boxed_local()),
    ("a deployer", |it| deployer(it).boxed_local()),
    ("a pair, halfway", |it| pair_halfway(it).boxed_local()),
    ("a pair in a batch, then aborted", |it| pair_in_a_batch(it).boxed_local()),
    ("a recreate", |it| recreate(it).boxed_local()),
    ("a StatefulSet", |it| other_kind(it, STATEFUL, false).boxed_local()),
    ("a StatefulSet, then aborted", |it| other_kind(it, STATEFUL, true).boxed_local()),
    ("a DaemonSet", |it| other_kind(it, DAEMON, false).boxed_local()),
    ("a DaemonSet, then aborted", |it| other_kind(it, DAEMON, true).boxed_local()),
];

const TWO_GATES: &str = "batches: [{to: 1, after: [{approval: {}}]}, {to: 3, after: [{approval: {}}]}]";
const LATE_GATE: &str = "batch-2-after-1";
/// A pod that runs until it is told to exit.
const JOB: &str = "{image: 'localhost/tool:job'}";

fn web() -> App {
    App::new("web", 4)
}

async fn release(scope: &Scope<'_>, plan: &str) {
    adopt(scope, &web(), plan).await;
    scope.apply(&web().version("v2").0).await;
}

async fn exit(scope: &Scope<'_>, pod: &str) {
    scope.set_pod_state(pod, "exit-0").await;
}

/// Passes what is left of [`TWO_GATES`], with no more new pods at each than its batch allows.
async fn finish(flight: &Flight<'_>, rollout: &str, gates: &[&str]) {
    for gate in gates {
        flight.scope.until_gate(rollout, gate).await;
        assert_eq!(flight.pods.most_of("v2").await, if *gate == GATE { 1 } else { 3 });
        flight.scope.approve(rollout, gate).await.unwrap();
    }
    flight.until_released(rollout).await;
}

async fn at_rest(flight: &Flight<'_>) {
    let scope = &flight.scope;
    release(scope, "{}").await;
    flight.until_released("web-2").await;
    flight.cross_standing_still().await;
    scope.undo("web", 0).await.unwrap();
    scope.until_ready("web-3").await;
    flight.until_pods("v1").await;
    flight.assert_available(4).await;
}

async fn changed_while_down(flight: &Flight<'_>) {
    let scope = &flight.scope;
    adopt(scope, &web(), TWO_GATES).await;
    flight.cross(async {}, scope.apply(&web().version("v2").0).map(drop)).await;
    finish(flight, "web-2", &[GATE, LATE_GATE]).await;
    flight.assert_available(4).await;
}

async fn before_any_pod(flight: &Flight<'_>) {
    let scope = &flight.scope;
    release(scope, &format!("before: [{{pod: {{{SUCCEEDS}}}}}, {{approval: {{}}}}]\n{TWO_GATES}")).await;
    scope.until_gate("web-2", "before-2").await;
    flight.cross_standing_still().await;
    scope.approve("web-2", "before-2").await.unwrap();
    finish(flight, "web-2", &[GATE, LATE_GATE]).await;
    assert_eq!(flight.pods.created("job").await, 1);
    flight.assert_available(4).await;
}

async fn at_an_approval(flight: &Flight<'_>) {
    hold_at_gate(&flight.scope, &web(), TWO_GATES).await;
    flight.cross_standing_still().await;
    finish(flight, "web-2", &[GATE, LATE_GATE]).await;
    flight.assert_available(4).await;
}

async fn then_aborted(flight: &Flight<'_>) {
    let scope = &flight.scope;
    release(scope, TWO_GATES).await;
    scope.pass("web-2", GATE).await;
    scope.until_gate("web-2", LATE_GATE).await;
    flight.cross_standing_still().await;
    flight.abort("web-2").await;
    assert_eq!(flight.pods.created("v2").await, 3);
    flight.assert_available(4).await;
}

async fn just_approved(flight: &Flight<'_>) {
    let scope = &flight.scope;
    hold_at_gate(scope, &web().pods("start-after", "1s"), TWO_GATES).await;
    flight.cross(scope.approve("web-2", GATE).map(Result::unwrap), async {}).await;
    finish(flight, "web-2", &[LATE_GATE]).await;
    flight.assert_available(4).await;
}

async fn in_a_long_wait(flight: &Flight<'_>) {
    let scope = &flight.scope;
    hold_at_gate(scope, &web(), "batches: [{to: 1, after: [{wait: 1h}]}]").await;
    flight.cross_standing_still().await;
    scope.promote("web-2").await.unwrap();
    flight.until_released("web-2").await;
    flight.assert_available(4).await;
}

async fn in_a_wait_that_ends(flight: &Flight<'_>) {
    let scope = &flight.scope;
    hold_at_gate(scope, &web(), "batches: [{to: 1, after: [{approval: {}}, {wait: 20s}]}]").await;
    let begin = async {
        scope.approve("web-2", GATE).await.unwrap();
        scope.until_gate("web-2", "batch-1-after-2").await;
    };
    let left = flight.cross(begin, async {}).await;
    assert_ne!(left[1]["status"]["gates"][1]["state"], "Passed", "the wait was over before the upgrade");
    flight.until_released("web-2").await;
    let wait = &scope.rollout("web-2").await.gates[1];
    assert!(wait.finish_time.unwrap().seconds - wait.start_time.unwrap().seconds >= 20, "{wait:?}");
}

/// Waits until the plan's newest rollout has counted this many new pods, and this many of them as ready.
async fn until_new_pods(scope: &Scope<'_>, wanted: [u32; 2]) {
    let counts = |status: &PlanStatus| {
        let pods = status.rollout.as_ref()?.targets.first()?.pods?;
        Some([pods.upgraded, pods.upgraded_ready])
    };
    scope.until_status("web", &format!("at {wanted:?} new pods"), |status| counts(status) == Some(wanted)).await;
}

async fn in_a_batch(flight: &Flight<'_>) {
    let scope = &flight.scope;
    hold_at_gate(scope, &web(), TWO_GATES).await;
    scope.new_pods_of("v2", "unready").await;
    scope.approve("web-2", GATE).await.unwrap();
    scope.until_replicas(&[("v1", 3), ("v2", 2)]).await;
    until_new_pods(scope, [2, 1]).await;
    flight.cross_standing_still().await;
    scope.new_pods_of("v2", "ready").await;
    finish(flight, "web-2", &[LATE_GATE]).await;
    flight.assert_available(4).await;
}

async fn paused(flight: &Flight<'_>) {
    let scope = &flight.scope;
    scope.new_pods_of("v2", "unready").await;
    release(scope, "batches: [{to: 1}, {to: 3, after: [{approval: {}}]}]").await;
    until_new_pods(scope, [1, 0]).await;
    scope.pause("web-2").await.unwrap();
    // Now nothing but the pause holds it.
    scope.new_pods_of("v2", "ready").await;
    until_new_pods(scope, [1, 1]).await;
    scope.until_waiting("web", "Paused").await;
    flight.cross_standing_still().await;
    scope.resume("web-2").await.unwrap();
    finish(flight, "web-2", &[LATE_GATE]).await;
    flight.assert_available(4).await;
}

async fn taken_back(flight: &Flight<'_>) {
    let scope = &flight.scope;
    hold_at_gate(scope, &web(), TWO_GATES).await;
    flight.abort("web-2").await;
    scope.until_waiting("web", "Reverted").await;
    flight.cross_standing_still().await;
    scope.retry("web-2").await.unwrap();
    scope.pass("web-3", GATE).await;
    scope.pass("web-3", LATE_GATE).await;
    scope.until_ready("web-3").await;
    flight.until_pods("v2").await;
    flight.assert_available(4).await;
}

async fn being_taken_back(flight: &Flight<'_>) {
    let scope = &flight.scope;
    release(scope, TWO_GATES).await;
    scope.pass("web-2", GATE).await;
    scope.until_gate("web-2", LATE_GATE).await;
    scope.new_pods_of("v1", "unready").await;
    scope.abort("web-2").await.unwrap();
    scope.until_waiting("web", "Reverting").await;
    let left = flight.cross(async {}, scope.new_pods_of("v1", "ready")).await;
    assert_eq!(left[1]["status"]["settled"], false);
    assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Aborted);
    flight.until_pods("v1").await;
    assert_eq!(flight.pods.created("v2").await, 3);
    flight.assert_available(4).await;
}

async fn held(flight: &Flight<'_>) {
    let scope = &flight.scope;
    release(scope, &format!("onFailure: Hold\nbatches: [{{to: 2, after: [{{pod: {{{FAILS}}}}}]}}]")).await;
    scope.until_waiting("web", "FailureHeld").await;
    flight.cross_standing_still().await;
    assert_eq!(scope.replicas().await["v2"], 2);
    flight.abort("web-2").await;
    assert_eq!(flight.pods.created("job").await, 1);
    flight.assert_available(4).await;
}

async fn run_gate_pod(scope: &Scope<'_>) {
    release(scope, &format!("before: [{{pod: {JOB}}}]\n{TWO_GATES}")).await;
    scope.until("Rollout", "web-2", |rollout| rollout["status"]["gates"][0]["pod"]["phase"] == "Running").await;
    scope.until_gate("web-2", "before-1").await;
}

async fn gate_pod_runs(flight: &Flight<'_>) {
    run_gate_pod(&flight.scope).await;
    flight.cross_standing_still().await;
    exit(&flight.scope, "web-2-before-1").await;
    finish(flight, "web-2", &[GATE, LATE_GATE]).await;
    assert_eq!(flight.pods.created("job").await, 1);
}

async fn gate_pod_ends(flight: &Flight<'_>) {
    run_gate_pod(&flight.scope).await;
    flight.cross(async {}, exit(&flight.scope, "web-2-before-1")).await;
    finish(flight, "web-2", &[GATE, LATE_GATE]).await;
    assert_eq!(flight.pods.created("job").await, 1);
}

async fn deployer(flight: &Flight<'_>) {
    let scope = &flight.scope;
    // A deployer keeps its image across an upgrade, so it is the release's command that calls today's scheduler.
    let deploy = async |until: &str| {
        let (server, build) = (scope.world.scheduler.lock().url(), Build::released());
        let line = format!("tranche deploy --server {server} -n {} --rollout web-2 --until {until}", scope.namespace);
        let mut command = tokio::process::Command::from(build.command(line.split(' ')));
        command.env("KUBECONFIG", &scope.world.kubeconfig);
        Ran::of(command, "").await.ok();
    };
    release(scope, &format!("deployer: {JOB}")).await;
    scope.until("Rollout", "web-2", |rollout| rollout["status"]["deployer"]["phase"] == "Running").await;
    deploy("1").await;
    until_new_pods(scope, [1, 1]).await;
    flight.cross_standing_still().await;
    deploy("3").await;
    assert_eq!(flight.pods.most_of("v2").await, 3);
    exit(scope, "web-2-deploy").await;
    flight.until_released("web-2").await;
    assert_eq!(flight.pods.created("job").await, 1);
    flight.assert_available(4).await;
}

async fn pair_halfway(flight: &Flight<'_>) {
    pair::hold_at(&flight.scope, TWO_GATES, GATE).await;
    flight.cross_standing_still().await;
    finish(flight, "web-1", &[GATE, LATE_GATE]).await;
    flight.assert_available(4).await;
}

async fn pair_in_a_batch(flight: &Flight<'_>) {
    let scope = &flight.scope;
    pair::hold_at(scope, TWO_GATES, GATE).await;
    scope.new_pods_of("v2", "unready").await;
    scope.approve("web-1", GATE).await.unwrap();
    pair::until_counts(scope, [3, 3, 1]).await;
    flight.cross_standing_still().await;
    flight.abort("web-1").await;
    flight.assert_available(4).await;
}

async fn recreate(flight: &Flight<'_>) {
    let scope = &flight.scope;
    release(scope, &format!("strategy: {{recreate: {{between: [{{approval: {{}}}}]}}}}\n{TWO_GATES}")).await;
    scope.until_gate("web-2", "between-1").await;
    flight.cross_standing_still().await;
    assert!(scope.list("Pod").await.is_empty());
    scope.approve("web-2", "between-1").await.unwrap();
    finish(flight, "web-2", &[GATE, LATE_GATE]).await;
    assert!(flight.pods.events().await.iter().all(|event| event.alive.len() <= 1), "both versions ran at once");
}

async fn other_kind(flight: &Flight<'_>, kind: &str, is_aborted: bool) {
    let scope = &flight.scope;
    let app = kinds::adopt(scope, kind, 4, TWO_GATES).await;
    scope.apply(&app.version("v2").0).await;
    scope.pass("web-2", GATE).await;
    scope.until_gate("web-2", LATE_GATE).await;
    flight.cross_standing_still().await;
    if is_aborted {
        flight.abort("web-2").await;
    } else {
        finish(flight, "web-2", &[LATE_GATE]).await;
    }
    flight.assert_available(3).await;
}
