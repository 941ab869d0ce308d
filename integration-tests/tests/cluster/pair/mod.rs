//! Releases by a pair: the plan `web` moves replicas from `old`, at v1, to `new`, at v2.

mod batches;
mod claims;
mod deletion;
mod events;
mod gates;
mod refusal;
mod size;
mod steering;
mod verify;
mod waiting;

use serde_json::{Value, json};
use tonic::{Code, Status};
use tranche_proto::v1;
use tranche_resources::names::CLAIM_ANNOTATION;

use crate::harness::{App, Scope};

const MEMBERS: [&str; 2] = ["old", "new"];
/// Two batches, with an approval between them.
pub(crate) const HALVES: &str = "batches: [{to: 50%, after: [{approval: {}}]}]";
pub(crate) const HALFWAY: &str = "batch-1-after-1";
/// Two batches, with an approval once the pair is claimed and before anything moves.
const CLAIM_FIRST: &str = "batches: [{to: 50%, before: [{approval: {}}]}]";
const CLAIMED: &str = "batch-1-before-1";

fn source(replicas: u32) -> App {
    App::new("old", replicas)
}

fn target(replicas: u32) -> App {
    App::new("new", replicas).version("v2")
}

/// Runs a source of 4 beside an empty target.
pub(crate) async fn deploy(scope: &Scope<'_>) {
    scope.deploy(&source(4)).await;
    scope.deploy(&target(0)).await;
}

/// Applies the plan. `pair` has more fields of the strategy, and `rest` more of the spec.
pub(crate) async fn plan(scope: &Scope<'_>, pair: &str, rest: &str) {
    scope.plan("web", &format!("workload: {{name: new}}\nstrategy: {{pair: {{source: old, {pair}}}}}\n{rest}")).await;
}

/// Takes a pair of 4 as far as a gate.
pub(crate) async fn hold_at(scope: &Scope<'_>, spec: &str, gate: &str) {
    deploy(scope).await;
    plan(scope, "", spec).await;
    scope.until_gate("web-1", gate).await;
}

async fn members(scope: &Scope<'_>) -> [Value; 2] {
    [scope.get("Deployment", "old").await, scope.get("Deployment", "new").await]
}

/// The source's replicas, and the target's.
async fn sizes(scope: &Scope<'_>) -> [u64; 2] {
    members(scope).await.map(|member| member["spec"]["replicas"].as_u64().unwrap())
}

async fn claims(scope: &Scope<'_>) -> [Value; 2] {
    members(scope).await.map(|member| member["metadata"]["annotations"][CLAIM_ANNOTATION].clone())
}

async fn assert_released_at(scope: &Scope<'_>, replicas: [u64; 2]) {
    assert_eq!(sizes(scope).await, replicas);
    assert_eq!(claims(scope).await, [Value::Null, Value::Null]);
}

async fn pause_member(scope: &Scope<'_>, name: &str) {
    scope.patch("Deployment", name, json!({"spec": {"paused": true}})).await;
}

/// Returns once the scheduler has done all that it can for the plan, which it does before it opens a watch.
async fn catch_up(scope: &Scope<'_>) {
    let request =
        v1::WatchRolloutRequest { namespace: scope.namespace.clone(), plan: "web".to_owned(), ..Default::default() };
    scope.world.commands().watch_rollout(request).await.unwrap();
}

/// Waits until the newest rollout reports these pods: old, upgraded, and upgraded and ready.
pub(crate) async fn until_counts(scope: &Scope<'_>, wanted: [u32; 3]) {
    let counts = |status: &v1::PlanStatus| {
        let pods = status.rollout.as_ref()?.targets.first()?.pods?;
        Some([pods.old, pods.upgraded, pods.upgraded_ready])
    };
    scope.until_status("web", &format!("at {wanted:?}"), |status| counts(status) == Some(wanted)).await;
}

#[track_caller]
pub(crate) fn assert_refused<T: std::fmt::Debug>(result: Result<T, Status>, code: Code, text: &str) {
    let status = result.unwrap_err();
    assert!(status.code() == code && status.message().contains(text), "{status:?} is not {code:?} with {text:?}");
}
