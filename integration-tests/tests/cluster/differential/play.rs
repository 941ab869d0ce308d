//! Plays one scenario on both twins, and compares them.

use std::time::Duration;

use futures::future::join_all;
use tokio::{join, time::sleep};
use tranche_proto::v1::Outcome;

use super::{
    scenario::{DEADLINE_SECONDS, Scenario, Trouble, Versions},
    twin::Twin,
};
use crate::harness::World;

/// Long enough for a twin to have done what it does at once.
const A_WHILE: Duration = Duration::from_secs(4);
/// Kubernetes is taken to be stuck after this long.
const STUCK: Duration = Duration::from_secs(15);

/// Says how it ended. It panics if the twin with the plan did worse.
pub(super) async fn play(world: &World, scenario: &Scenario) -> &'static str {
    let (ours, plain) = join!(Twin::start(world, scenario, "planned"), Twin::start(world, scenario, "plain"));
    ours.scope.plan("web", &scenario.plan()).await;
    ours.scope.until_ready("web-1").await;
    let twins = [&ours, &plain];
    join_all(twins.map(|twin| disturb(twin, scenario.trouble))).await;
    let serving = twins.map(|twin| twin.pods.latest().available());

    join_all(twins.map(|twin| twin.ship(if scenario.versions == Versions::Good { "good" } else { "bad" }))).await;
    let mut faults = Vec::new();
    if scenario.versions != Versions::Good || matches!(scenario.trouble, Trouble::Blinking(_)) {
        ours.scope.until_status("web", "releasing", |it| it.rollout.as_ref().is_some_and(|it| it.number > 1)).await;
        join_all(twins.map(|twin| twin.until_still(A_WHILE, || false))).await;
        join_all(twins.map(Twin::stop_blinking)).await;
    }
    let mut evicted = 0;
    if scenario.trouble == Trouble::Eviction {
        let (by_ours, by_plain) = join!(keep_draining(&ours), keep_draining(&plain));
        evicted = u32::from(by_ours);
        // With a good version, the first pods may all have been replaced before there was a chance.
        if by_plain && !by_ours && scenario.versions != Versions::Good {
            faults.push("the plan kept a node from being drained".to_owned());
        }
    }
    if scenario.versions == Versions::BadThenGood {
        join_all(twins.map(|twin| twin.ship("good"))).await;
    }

    let is_released = until_ended(&ours, scenario).await == Outcome::Released;
    let size = scenario.size - u32::from(scenario.kind() == "DaemonSet" && scenario.trouble == Trouble::DeadNode);
    let has_finished = |twin: &Twin| size > 0 && twin.runs("good", size);
    let patience = if scenario.versions == Versions::Bad { A_WHILE } else { STUCK };
    join_all(twins.map(|twin| twin.until_still(patience, || has_finished(twin)))).await;
    let finished = twins.map(has_finished);
    if finished[1] && !(finished[0] && is_released) {
        faults.push("Kubernetes alone released it, and the plan did not".to_owned());
    }
    if is_released && !finished[0] {
        faults.push("the plan reported a release that its pods do not show".to_owned());
    }
    let [by_ours, by_plain] = [ours.fewest_serving().await, plain.fewest_serving().await];
    let floor = by_plain.unwrap_or(serving[1]).min(scenario.floor());
    if let Some(fewest) = by_ours.filter(|fewest| fewest + evicted < floor) {
        faults.push(format!(
            "{fewest} pods were serving, against {by_plain:?} with no plan and a budget of {}",
            scenario.floor()
        ));
    }

    let (log, pods) = (world.log_of(&ours.scope.namespace).join("\n"), twins.map(|twin| twin.pods.latest()));
    assert!(faults.is_empty(), "{log}\n{pods:?}\n{scenario:?}: {faults:?}");
    join_all(twins.map(Twin::remove_nodes)).await;
    match (scenario.versions, finished) {
        (Versions::Bad, _) => "a bad version, compared by its harm",
        (_, [true, true]) => "both released it",
        (_, [true, false]) => "only the plan released it",
        _ => "neither could release it",
    }
}

async fn disturb(twin: &Twin<'_>, trouble: Trouble) {
    match trouble {
        Trouble::None => {}
        Trouble::Broken(count) => twin.break_pods(count).await,
        Trouble::Blinking(count) => twin.blink(count).await,
        Trouble::DeadNode => twin.lose_a_node().await,
        Trouble::Eviction => twin.guard_against_drains().await,
    }
}

/// Asks again for a while, as `kubectl drain` does.
async fn keep_draining(twin: &Twin<'_>) -> bool {
    for _ in 0..10 {
        if twin.drain().await {
            return true;
        }
        sleep(A_WHILE / 10).await;
    }
    false
}

/// How the rollout of the last version ended. A long one is waited for as long as its pods keep changing.
async fn until_ended(twin: &Twin<'_>, scenario: &Scenario) -> Outcome {
    let tag = if scenario.versions == Versions::Bad { ":bad" } else { ":good" };
    let (mut position, mut idle) = (0, Duration::ZERO);
    loop {
        let status = twin.scope.status("web").await.unwrap();
        let rollout = status.rollout.unwrap();
        if rollout.is_finished() && rollout.targets[0].images["app"].ends_with(tag) {
            return rollout.outcome();
        }
        let pause = Duration::from_millis(500);
        (position, idle) =
            (twin.pods.position(), if position == twin.pods.position() { idle + pause } else { Duration::ZERO });
        assert!(idle.as_secs() < 2 * DEADLINE_SECONDS, "{scenario:?} never ended: {:?}", status.waiting);
        sleep(pause).await;
    }
}
