//! What happens in the demo.

use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Parser;
use tranche_core::{
    fields::Violation,
    manifest::{self, Rendered},
};
use tranche_proto::v1;

use super::{app::App, viewer::Viewer};
use crate::{
    client::Client,
    commands::{self, Remote, apply, preview},
    output::{print, text},
};

const PLAN: &str = include_str!("plan.yaml");
/// Time to read one scene before the next begins.
const BEAT: Duration = Duration::from_millis(1500);

pub(super) async fn tell(client: &Client, cluster: kube::Client) -> Result<()> {
    let app = App(cluster);
    let mut viewer = Viewer::connect(client).await?;
    adopt(client, &app, &mut viewer).await?;
    release(client, &app, &mut viewer).await?;
    take_back(client, &app, &mut viewer).await?;

    scene("Every release is on record.").await?;
    run(client, "tranche history web").await?;
    let fewest = viewer.fewest_available.unwrap_or_default();
    print([String::new(), format!("Fewest available pods seen since the plan was added: {fewest} of 10.")])
}

async fn adopt(client: &Client, app: &App, viewer: &mut Viewer<'_>) -> Result<()> {
    scene("An ordinary Deployment runs 10 replicas of shop/web:v1.").await?;
    print(["$ kubectl apply -f deployment.yaml"])?;
    app.apply("v1").await?;
    app.until_running().await?;
    let before = app.pod_uids().await?;

    scene("A plan is added beside it.").await?;
    let plans = manifest::parse(PLAN).map_err(|violations| anyhow!(Violation::join(&violations)))?;
    print(["$ cat plan.yaml"].into_iter().chain(PLAN.lines()).chain(["$ tranche preview -f plan.yaml --replicas 10"]))?;
    preview::show(&Rendered { plans: plans.clone(), ..Rendered::default() }, "10".parse().ok(), None)?;
    print(["$ tranche apply -f plan.yaml"])?;
    apply::store(client, plans, false, String::new(), None).await?;
    viewer.follow(1, is_ready).await?;
    print([format!("Pods replaced by adding the plan: {}.", before.difference(&app.pod_uids().await?).count())])
}

async fn release(client: &Client, app: &App, viewer: &mut Viewer<'_>) -> Result<()> {
    scene("A new image is applied as usual, and goes out in batches.  ● new  ◌ not ready  ○ old").await?;
    print(["The Deployment's maxSurge of 2 allows up to 12 pods on the way."])?;
    print(["$ kubectl apply -f deployment.yaml   # now with shop/web:v2", "$ tranche status web --watch"])?;
    app.apply("v2").await?;
    viewer.follow(2, |status| status.waiting.as_ref().is_some_and(|wait| wait.is_for_approval())).await?;

    scene("It goes no further until someone approves.").await?;
    run(client, "tranche approve web").await?;
    viewer.follow(2, is_ready).await
}

async fn take_back(client: &Client, app: &App, viewer: &mut Viewer<'_>) -> Result<()> {
    scene("The next image is bad: its pods crash.").await?;
    print(["$ kubectl apply -f deployment.yaml   # now with shop/web:v3"])?;
    app.break_version("v3").await?;
    app.apply("v3").await?;
    let is_crashing = |status: &v1::PlanStatus| status.waiting.as_ref().is_some_and(|wait| wait.has_pod_trouble);
    viewer.follow(3, is_crashing).await?;

    scene("It stops at its first batch. Tranche would fail it after a minute; there is no need to wait.").await?;
    run(client, "tranche abort web").await?;
    let is_taken_back = |status: &v1::PlanStatus| {
        status.rollout.as_ref().is_some_and(|rollout| rollout.settled)
            && text::pod_counts(status).is_some_and(|pods| pods.upgraded == 0)
    };
    viewer.follow(3, is_taken_back).await
}

fn is_ready(status: &v1::PlanStatus) -> bool {
    status.state() == v1::PlanState::Ready
}

async fn scene(title: &str) -> Result<()> {
    tokio::time::sleep(BEAT).await;
    print([String::new(), format!("== {title}")])
}

/// Shows a command, and runs that very command.
async fn run(client: &Client, command_line: &str) -> Result<()> {
    print([format!("$ {command_line}")])?;
    commands::run(Remote::try_parse_from(command_line.split(' '))?, client, None).await.map(drop)
}
