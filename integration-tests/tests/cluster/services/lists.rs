//! Paged lists, and the stream of statuses.

use tonic::{Code, Streaming};
use tranche_proto::v1;

use crate::{
    harness::{PATIENCE, in_namespace},
    pair::{self, assert_refused},
};

/// The names on each page, given a call that takes a token and returns names and the next token.
async fn pages(list: impl AsyncFn(String) -> (Vec<String>, String)) -> Vec<String> {
    let (mut pages, mut token) = (Vec::new(), String::new());
    while pages.is_empty() || !token.is_empty() {
        assert!(pages.len() < 10, "the pages do not end: {pages:?}");
        let (names, next) = list(token).await;
        pages.push(names.join(" "));
        token = next;
    }
    pages
}

#[test]
fn plans_and_statuses_come_in_pages_by_name() {
    in_namespace(async |scope| {
        for name in ["c", "a", "e", "b", "d"] {
            scope.plan(name, "{}").await;
            scope.until_waiting(name, "WorkloadMissing").await;
        }
        let list_plans = async |page_size, page_token| {
            let request = v1::ListPlansRequest { namespace: scope.namespace.clone(), page_size, page_token };
            scope.world.commands().list_plans(request).await
        };
        let plans = pages(async |token| {
            let page = list_plans(2, token).await.unwrap().into_inner();
            (page.plans.into_iter().map(|plan| plan.name).collect(), page.next_page_token)
        });
        assert_eq!(plans.await, ["a b", "c d", "e"]);
        let statuses = pages(async |page_token| {
            let request = v1::ListStatusesRequest {
                namespace: scope.namespace.clone(),
                page_size: 3,
                page_token,
                ..Default::default()
            };
            let page = scope.world.statuses().list_statuses(request).await.unwrap().into_inner();
            (page.statuses.into_iter().map(|status| status.name).collect(), page.next_page_token)
        });
        assert_eq!(statuses.await, ["a b c", "d e"]);
        assert_refused(list_plans(-1, String::new()).await, Code::InvalidArgument, "page_size");
        assert_refused(list_plans(0, "nonsense".to_owned()).await, Code::InvalidArgument, "page_token");
    });
}

#[test]
fn rollouts_come_in_pages_newest_first() {
    in_namespace(async |scope| {
        pair::hold_at(&scope, "before: [{approval: {}}]", "before-1").await;
        for rollout in ["web-1", "web-2"] {
            scope.abort(rollout).await.unwrap();
            scope.retry(rollout).await.unwrap();
        }
        let rollouts = pages(async |page_token| {
            let (namespace, plan) = (scope.namespace.clone(), "web".to_owned());
            let request = v1::ListRolloutsRequest { brief: false, namespace, plan, page_size: 2, page_token };
            let page = scope.world.commands().list_rollouts(request).await.unwrap().into_inner();
            (page.rollouts.into_iter().map(|rollout| rollout.name).collect(), page.next_page_token)
        });
        assert_eq!(rollouts.await, ["web-3 web-2", "web-1"]);
    });
}

async fn until_message(
    stream: &mut Streaming<v1::WatchStatusesResponse>,
    holds: impl Fn(&v1::WatchStatusesResponse) -> bool,
) -> v1::WatchStatusesResponse {
    let search = async {
        loop {
            if let Some(message) = Some(stream.message().await.unwrap().unwrap()).filter(&holds) {
                return message;
            }
        }
    };
    tokio::time::timeout(PATIENCE, search).await.unwrap()
}

#[test]
fn a_watch_gives_a_snapshot_then_changes_then_the_removal() {
    in_namespace(async |scope| {
        for name in ["other", "web"] {
            scope.plan(name, "{}").await;
            scope.until_waiting(name, "WorkloadMissing").await;
        }
        let request = v1::WatchStatusesRequest {
            namespace: scope.namespace.clone(),
            plan: "web".to_owned(),
            ..Default::default()
        };
        let mut stream = scope.world.statuses().watch_statuses(request).await.unwrap().into_inner();
        let snapshot = until_message(&mut stream, |_| true).await;
        assert!(snapshot.synced);
        assert_eq!(snapshot.statuses.iter().map(|status| &status.name).collect::<Vec<_>>(), ["web"]);

        scope.plan("web", "historyLimit: 3").await;
        until_message(&mut stream, |message| message.statuses.iter().any(|status| status.observed_generation == 2))
            .await;

        scope.delete("RolloutPlan", "other").await;
        scope.delete("RolloutPlan", "web").await;
        let last = until_message(&mut stream, |message| !message.removed.is_empty()).await;
        assert_eq!(last.removed, [v1::PlanName { namespace: scope.namespace.clone(), name: "web".to_owned() }]);
    });
}
