//! Releases in place lose no request.

use tranche_proto::v1::Outcome;

use super::{client::Client, on_node, server};
use crate::{
    harness::{Scope, eventually, same},
    in_place::{GATE, adopt},
    unhealthy::add_quota,
};

const SIZE: u32 = 4;
/// The first batch fits in the surge, on a borrowed set. The second needs old pods to go.
const PLAN: &str = "{batches: [{to: 1, after: [{approval: {}}]}, {to: 3, after: [{approval: {}}]}], \
                    after: [{approval: {}}]}";
const SECOND_GATE: &str = "batch-2-after-1";
const LAST_GATE: &str = "after-1";

/// Runs `story` on an adopted server at v1, with a client calling throughout.
fn loses_no_request(name: &str, story: impl AsyncFnOnce(&Scope<'_>, &Client)) {
    on_node(async |scope| {
        adopt(&scope, &server("web", SIZE), PLAN).await;
        let (pods, client) = (scope.log_pods().await, Client::start(&scope).await);
        story(&scope, &client).await;
        // A request can be lost as late as the moment that a pod exits.
        eventually("stopping pods to go", async || same(scope.list("Pod").await.len(), SIZE as usize)).await;
        println!("{name}: {} requests, {} lost", client.requests(), client.losses().len());
        assert_eq!(client.losses(), [""; 0]);
        assert_eq!(pods.fewest_available().await, SIZE);
    });
}

/// Releases v2 as `web-2`, and stops at `last` with both versions seen at each gate between batches.
async fn release_to(scope: &Scope<'_>, client: &Client, last: &str) {
    scope.apply(&server("web", SIZE).version("v2").0).await;
    for (gate, serving) in [(GATE, &["v1", "v2"][..]), (SECOND_GATE, &["v1", "v2"]), (LAST_GATE, &["v2"])] {
        scope.until_gate("web-2", gate).await;
        client.until_served_by(serving).await;
        if gate == last {
            return;
        }
        scope.approve("web-2", gate).await.unwrap();
    }
}

async fn abort_at(scope: &Scope<'_>, client: &Client, gate: &str) {
    release_to(scope, client, gate).await;
    scope.abort("web-2").await.unwrap();
    assert_eq!(scope.until_settled("web-2").await.outcome(), Outcome::Aborted);
    client.until_served_by(&["v1"]).await;
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_release_and_its_undo_lose_no_request() {
    loses_no_request("release and undo", async |scope, client| {
        release_to(scope, client, LAST_GATE).await;
        scope.approve("web-2", LAST_GATE).await.unwrap();
        assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Released);
        client.until_served_by(&["v2"]).await;

        scope.undo("web", 0).await.unwrap();
        assert_eq!(scope.until_ready("web-3").await.outcome(), Outcome::RolledBack);
        client.until_served_by(&["v1"]).await;
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_abort_loses_no_request() {
    loses_no_request("abort", async |scope, client| abort_at(scope, client, SECOND_GATE).await);
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_abort_after_the_last_batch_loses_no_request() {
    loses_no_request("late abort", async |scope, client| abort_at(scope, client, LAST_GATE).await);
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn the_client_notices_an_outage() {
    on_node(async |scope| {
        scope.deploy(&server("web", 1)).await;
        let client = Client::start(&scope).await;
        scope.apply(&server("web", 0).0).await;
        eventually("a lost request", async || client.losses().pop().ok_or_else(|| "none".to_owned())).await;
    });
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn a_release_under_a_full_quota_loses_no_request() {
    on_node(async |scope| {
        let app = server("web", SIZE).budget("25%", "25%");
        adopt(&scope, &app, "batches: [{to: 2, after: [{approval: {}}]}]").await;
        let (pods, client) = (scope.log_pods().await, Client::start(&scope).await);
        add_quota(&scope, scope.list("Pod").await.len().try_into().unwrap()).await;
        scope.apply(&app.version("v2").0).await;
        scope.until_gate("web-2", GATE).await;
        client.until_served_by(&["v1", "v2"]).await;
        scope.approve("web-2", GATE).await.unwrap();
        assert_eq!(scope.until_ready("web-2").await.outcome(), Outcome::Released);
        client.until_served_by(&["v2"]).await;
        println!("full quota: {} requests, {} lost", client.requests(), client.losses().len());
        assert_eq!(client.losses(), [""; 0]);
        assert_eq!(pods.fewest_available().await, SIZE - 1);
    });
}
