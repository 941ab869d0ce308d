//! A benchmark: how long the fleet takes to show. docs/status.md has the command and its figures.

use std::time::Instant;

use futures::{StreamExt, stream};
use tranche_proto::v1;

use crate::{
    dashboard::{Browser, Dashboard},
    harness::{App, eventually, in_own_cluster, same},
    in_place::CANARY,
};

const PLANS: u32 = 2000;
const NAMESPACES: u32 = 20;

#[test]
#[ignore = "a benchmark"]
fn two_thousand_plans() {
    in_own_cluster(async |scope| {
        let world = scope.world;
        for team in 0..NAMESPACES {
            let team = crate::harness::Scope::create(world, &format!("team-{team}")).await;
            let add = async |index: u32| {
                team.apply(&App::new(&format!("app-{index}"), 0).0).await;
                team.plan(&format!("app-{index}"), CANARY).await;
            };
            stream::iter(0..PLANS / NAMESPACES).for_each_concurrent(8, add).await;
            let summary =
                async || world.statuses().get_summary(v1::GetSummaryRequest::default()).await.unwrap().into_inner();
            eventually("adoption", async || same(summary().await.progressing, 0)).await;
        }
        for _ in 0..3 {
            let began = Instant::now();
            assert_eq!(scope.tranche(&["list", "-A"]).await.ok().lines().count(), PLANS as usize + 1);
            println!("tranche list -A: {:.2?}", began.elapsed());
        }
        let (dashboard, browser) = (Dashboard::start(&scope, &[]).await, Browser::start().await);
        let began = Instant::now();
        browser.open(&dashboard.link).await;
        browser.until_text("Show more (1900 hidden)").await;
        println!("the dashboard's first view: {:.2?}", began.elapsed());
        let began = Instant::now();
        browser.press("/team-7/app-4").await;
        eventually("the filter", async || {
            same(browser.eval("return document.querySelectorAll('tbody tr').length").await, 11.into())
        })
        .await;
        println!("typing a filter of 12 characters: {:.2?}", began.elapsed());
        browser.close().await;
    });
}
