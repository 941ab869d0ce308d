//! An abort after each change of traffic.

use std::{future::ready, pin::pin};

use futures::{Stream, StreamExt};
use kube::runtime::{WatchStreamExt, watcher};
use tokio::time::timeout;
use tranche_proto::v1::Outcome;

use self::Change::{Preview, Route, Service};
use super::{Client, ROUTED, abrupt, assert_none_lost, on_node, routed, server};
use crate::{
    harness::{App, PATIENCE, Scope},
    traffic::{APPROVAL, adopt_routed, in_short, selected_by},
};

/// The version that a Service comes to select, or the rules that the route comes to have.
#[derive(Clone, Copy, Debug)]
enum Change {
    Service(&'static str),
    Preview(&'static str),
    Route(&'static str),
}

impl Change {
    /// Whether each state of the object is this one. A state may last only for `settle`, so polling could miss it.
    fn follow(self, scope: &Scope<'_>) -> impl Stream<Item = bool> {
        let (kind, name) = match self {
            Service(_) => ("Service", "web"),
            Preview(_) => ("Service", "web-preview"),
            Route(_) => ("HTTPRoute", "web"),
        };
        let config = watcher::Config::default().fields(&format!("metadata.name={name}"));
        watcher(scope.api(kind), config).applied_objects().then(move |object| async move {
            let object = object.unwrap().data;
            match self {
                Service(tag) | Preview(tag) => selected_by(scope, &object).await == tag,
                Route(rules) => in_short(&object) == rules,
            }
        })
    }
}

/// Tries the release once for each of `changes`, and aborts it as soon as that one is made.
fn abort_at(app: &App, last_batch: &str, changes: &[Change]) {
    on_node(async |scope| {
        let plan = format!(
            "{{{ROUTED}, batches: [{{to: 1, traffic: {{weight: 50%}}}}, {{to: 100%, {last_batch}}}], {APPROVAL}}}"
        );
        let manifests = adopt_routed(&scope, app, &plan).await;
        let client = Client::of(routed(&scope).await).await;
        for (number, change) in (2..).zip(changes) {
            let mut states = pin!(change.follow(&scope));
            let is_so_at_rest = states.next().await.unwrap();
            if number == 2 {
                scope.apply(&app.version("v2").0).await;
            } else {
                scope.retry(&format!("web-{}", number - 1)).await.unwrap();
            }
            let is_made = states.skip_while(|is_so| ready(is_so_at_rest && *is_so)).any(ready);
            assert_eq!(timeout(PATIENCE, is_made).await, Ok(true), "waiting for {change:?}");
            scope.abort(&format!("web-{number}")).await.unwrap();
            assert_eq!(scope.until_settled(&format!("web-{number}")).await.outcome(), Outcome::Aborted);
            manifests.assert_restored(&scope).await;
        }
        assert_none_lost(&format!("aborts at {changes:?}"), &scope, 2, "v1", &client).await;
    });
}

const WEIGHTED: &str = "traffic: {weight: 75%}";

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_abort_on_the_way_to_each_weight_loses_no_request() {
    let changes = [Service("v1"), Preview("v2"), Route("web 500, web-preview 500"), Route("web 0, web-preview 1000")];
    abort_at(&abrupt(2), WEIGHTED, &changes);
}

#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_abort_in_the_switch_and_after_it_loses_no_request() {
    abort_at(&abrupt(2), WEIGHTED, &[Service("v2"), Route("web 1")]);
}

/// In place, pods stop under a Service that selects them, so they need time to drain as with any rolling update.
#[test]
#[ignore = "needs the real node: scripts/test runs it"]
fn an_abort_on_the_way_to_rolling_in_place_loses_no_request() {
    abort_at(&server("web", 2), "", &[Service("all"), Route("web 1")]);
}
