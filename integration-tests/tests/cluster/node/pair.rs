//! Replicas move between two Deployments behind one Service.

use super::{client::Client, on_node, server};
use crate::{harness::PodEvent, in_place::GATE};

/// Moves 4 pods, 2 at a time. Returns the fewest that were ready, and the most that were wanted.
fn roll(order: &str) -> (u32, u32) {
    let mut extremes = (0, 0);
    on_node(async |scope| {
        scope.deploy(&server("old", 4)).await;
        scope.deploy(&server("new", 0).version("v2")).await;
        let (pods, client) = (scope.log_pods().await, Client::start(&scope).await);
        client.until_served_by(&["v1"]).await;

        let strategy = format!("strategy: {{pair: {{source: old, order: {order}}}}}");
        scope.plan("new", &format!("{strategy}\nbatches: [{{to: 2, after: [{{approval: {{}}}}]}}]")).await;
        scope.until_gate("new-1", GATE).await;
        scope.until_replicas(&[("v1", 2), ("v2", 2)]).await;
        client.until_served_by(&["v1", "v2"]).await;

        scope.approve("new-1", GATE).await.unwrap();
        scope.until_ready("new-1").await;
        scope.until_replicas(&[("v2", 4)]).await;
        client.until_served_by(&["v2"]).await;
        assert_eq!(client.losses(), [""; 0]);
        let wanted = |event: &PodEvent| event.wanted.values().sum();
        extremes = (pods.fewest_available().await, pods.events().await.iter().map(wanted).max().unwrap());
    });
    extremes
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn increasing_first_keeps_every_pod_ready() {
    assert_eq!(roll("IncreaseFirst"), (4, 6));
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn decreasing_first_gives_up_one_batch_at_most() {
    assert_eq!(roll("DecreaseFirst"), (2, 4));
}
