//! Killing a service in mid-batch.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use rustix::process::Signal;

use super::services;
use crate::{
    harness::{App, Scope, Service, with_own_services},
    in_place::adopt,
    pair,
};

const BATCHES: &str = "batches: [{to: 1}, {to: 2}]";

/// Kills `service` while the first new pod is unready, and lets that pod come up before it is back.
async fn survives_a_kill(scope: &Scope<'_>, service: &Mutex<Service>, name: &str) {
    let pods = scope.log_pods().await;
    scope.until_replicas(&[("v1", 4), ("v2", 1)]).await;
    let uid = scope.rollout(name).await.uid;
    service.lock().stop(Signal::KILL);
    scope.new_pods_of("v2", "ready").await;
    service.lock().start_again();
    scope.world.until_serving().await;

    let rollout = scope.until_ready(name).await;
    assert_eq!(rollout.uid, uid);
    scope.until_replicas(&[("v2", 4)]).await;
    assert_eq!(pods.fewest_available().await, 4);

    scope.until_event("Released", name).await;
    let events = scope.list("Event").await;
    let sent: Vec<&str> =
        events.iter().filter_map(|event| event["message"].as_str()?.strip_prefix(&format!("{name}: "))).collect();
    // A batch that the next one follows at once may go without an event. Every other milestone has one, in order.
    let is_batch = |at: usize| rollout.milestones.get(at).is_some_and(|it| it.reason == "BatchAvailable");
    let messages = rollout.milestones.iter().map(|milestone| milestone.message.as_str()).enumerate();
    let due = messages.filter(|(at, message)| !(is_batch(*at) && is_batch(at + 1)) || sent.contains(message));
    assert_eq!(sent, due.map(|(_, message)| message).collect::<Vec<_>>());
    assert_eq!(sent.iter().collect::<BTreeSet<_>>().len(), sent.len(), "{sent:?}");
}

#[test]
fn whichever_service_is_killed_the_same_rollout_finishes_and_no_event_repeats() {
    with_own_services(async |cluster| {
        for (service, _) in services(cluster.world) {
            let by_pair = async |scope: Scope<'_>| {
                pair::deploy(&scope).await;
                scope.new_pods_of("v2", "unready").await;
                pair::plan(&scope, "", BATCHES).await;
                // With an event out already, a restart has something to repeat.
                scope.until_event("TargetScaled", "batch 1").await;
                survives_a_kill(&scope, service, "web-1").await;
            };
            cluster.world.run(by_pair).await;

            let in_place = async |scope: Scope<'_>| {
                let app = App::new("web", 4);
                adopt(&scope, &app, &format!("before: [{{wait: 0s}}]\n{BATCHES}")).await;
                scope.new_pods_of("v2", "unready").await;
                scope.apply(&app.version("v2").0).await;
                scope.until_event("GatePassed", "before-1").await;
                survives_a_kill(&scope, service, "web-2").await;
            };
            cluster.world.run(in_place).await;
        }
    });
}
