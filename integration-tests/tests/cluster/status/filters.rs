//! Lists, watches and summaries, by label and by state.

use serde_json::json;
use tranche_proto::v1;

use crate::{
    harness::{App, in_namespace},
    in_place::{CANARY, GATE, hold_at_gate},
};

#[test]
fn a_filter_narrows_every_call_and_a_plan_that_leaves_it_is_removed() {
    in_namespace(async |scope| {
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        scope.plan("api", CANARY).await;
        scope.patch("RolloutPlan", "web", json!({"metadata": {"labels": {"team": "shop"}}})).await;
        scope.until_waiting("api", "WorkloadMissing").await;
        scope.until_status("web", "labelled", |status| !status.labels.is_empty()).await;
        for (flags, expected) in [
            (&["-l", "team in (shop)"][..], &["web"][..]),
            (&["-l", "!team", "--state", "progressing,ready"], &["api"]),
            (&["--state", "Stalled"], &[]),
        ] {
            let table = scope.tranche(&[&["list"], flags].concat()).await.ok();
            assert_eq!(table.lines().skip(1).map(|row| &row[..3]).collect::<Vec<_>>(), expected);
        }
        assert!(
            scope.tranche(&["list", "-l", "a b"]).await.stderr.contains("filter.label_selector: \"a b\" is not a term")
        );

        let namespace = scope.namespace.clone();
        let summary = scope
            .world
            .statuses()
            .get_summary(v1::GetSummaryRequest { namespace: namespace.clone(), filter: None })
            .await;
        assert_eq!(
            summary.unwrap().into_inner(),
            v1::GetSummaryResponse { progressing: 2, awaiting_approval: 1, ..Default::default() }
        );

        let filter = Some(v1::StatusFilter {
            label_selector: "team".to_owned(),
            states: vec![v1::PlanState::Progressing.into()],
        });
        let request = v1::WatchStatusesRequest { namespace, plan: String::new(), filter, brief: true };
        let mut watch = scope.world.statuses().watch_statuses(request).await.unwrap().into_inner();
        let first = watch.message().await.unwrap().unwrap();
        assert_eq!((first.statuses.len(), first.removed.len(), first.statuses[0].conditions.len()), (1, 0, 0));
        scope.approve("web-2", GATE).await.unwrap();
        while watch.message().await.unwrap().unwrap().removed.iter().all(|plan| plan.name != "web") {}
        assert_eq!(scope.status("web").await.unwrap().state(), v1::PlanState::Ready);
    });
}
