//! Watches that keep failing.

use serde_json::json;
use tokio::task::block_in_place;

use super::{
    Links, insist,
    proxy::{Asked, Fault},
};
use crate::{
    harness::{App, Scope, eventually, same, with_own_services},
    in_place::{CANARY, GATE, adopt, hold_at_gate},
};

#[test]
fn a_scheduler_that_cannot_watch_stops_and_says_why() {
    with_own_services(async |Scope { world, .. }| {
        let links = Links::install(world).await;
        // In the second, a list still works.
        for refused in [&["/rolloutplans?"][..], &["/rollouts?", "watch=true"]] {
            let test = async |scope: Scope<'_>| {
                let app = App::new("web", 4);
                adopt(&scope, &app, "batches: [{to: 1}]").await;
                let pods = scope.log_pods().await;
                scope.new_pods_of("v2", "unready").await;
                scope.apply(&app.version("v2").0).await;
                scope.until_replicas(&[("v1", 4), ("v2", 1)]).await;

                links.scheduler.refuse_reads(refused);
                assert_eq!(scope.until_waiting("web", "ReadFailed").await, "cannot read the cluster: injected");
                scope.new_pods_of("v2", "ready").await;
                scope.until_status("web", "one pod on", |it| it.targets[0].pods.unwrap().upgraded_ready == 1).await;
                scope.until_event("ReadFailed", "injected").await;
                scope.patch("RolloutPlan", "web", json!({"spec": {"paused": true}})).await;

                links.scheduler.set_rule(|_| None);
                scope.until_waiting("web", "Paused").await;
                assert_eq!(pods.most_of("v2").await, 1);
            };
            world.run(test).await;
        }
    });
}

#[test]
fn watches_that_are_accepted_and_end_at_once_are_no_recovery() {
    with_own_services(async |scope| {
        let links = Links::install(scope.world).await;
        adopt(&scope, &App::new("web", 1), "{}").await;
        let is_watch = |asked: &Asked| asked.path.contains("watch=true");
        let asked = links.scheduler.record(
            |asked| asked.path.contains("/rollouts?"),
            |asked| {
                (asked.path.contains("/rollouts?") && asked.path.contains("watch=true")).then_some(Fault::DroppedWatch)
            },
        );
        links.scheduler.end_watches(Fault::DroppedWatch);
        assert_eq!(scope.until_waiting("web", "ReadFailed").await, "cannot read the cluster: every watch ends at once");

        // Four failures make the outage, and what follows them looks for its end.
        let since_first_watch =
            || asked.lock().iter().map(is_watch).skip_while(|is_watch| !is_watch).collect::<Vec<_>>();
        eventually("six requests", async || same(since_first_watch().len() >= 6, true)).await;
        assert!(!since_first_watch().contains(&false), "it listed: {:?}", asked.lock());
    });
}

#[test]
fn a_status_service_that_cannot_watch_says_so_and_keeps_conditions_true() {
    with_own_services(async |scope| {
        let links = Links::install(scope.world).await;
        hold_at_gate(&scope, &App::new("web", 5), CANARY).await;
        links.status.refuse_reads(&["/rolloutplans?"]);
        let status = scope.until_status("web", "stale", |status| status.stale).await;
        assert_eq!(status.stale_reason, "the status service cannot read plans: injected");

        // It cannot learn of this version.
        scope.patch("RolloutPlan", "web", json!({"metadata": {"labels": {"team": "shop"}}})).await;
        scope.approve("web-2", GATE).await.unwrap();
        scope.until("RolloutPlan", "web", |plan| plan["status"]["phase"] == "Complete").await;
        links.status.set_rule(|_| None);
        scope.until_status("web", "current", |status| !status.stale).await;
    });
}

#[test]
fn a_namespace_that_cannot_be_read_stops_no_other() {
    with_own_services(async |Scope { world, .. }| {
        let (open, shut) = (Scope::create(world, "open").await, Scope::create(world, "shut").await);
        for service in [&world.executor, &world.scheduler, &world.status] {
            block_in_place(|| service.lock().restart_with(&["--namespace=open", "--namespace=shut"]));
        }
        let (links, app) = (Links::install(world).await, App::new("web", 5));
        tokio::join!(hold_at_gate(&open, &app, CANARY), hold_at_gate(&shut, &app, CANARY));

        links.executor.refuse_reads(&["/namespaces/shut/"]);
        shut.until_waiting("web", "ReadFailed").await;
        insist(async || shut.approve("web-2", GATE).await).await;
        insist(async || open.approve("web-2", GATE).await).await;
        open.until_ready("web-2").await;
        assert_eq!([open.status("web").await.unwrap().stale, shut.status("web").await.unwrap().stale], [false, true]);
        assert_eq!(shut.replicas().await["v2"], 1);

        links.executor.set_rule(|_| None);
        shut.until_ready("web-2").await;
    });
}
