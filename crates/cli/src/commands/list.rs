//! `tranche list`.

use std::{iter::once, time::Duration};

use anyhow::{Context, Result, ensure};
use futures::future::join_all;
use tokio::time::timeout;
use tranche_proto::v1;

use crate::{
    client::{Client, all_pages},
    globals::Globals,
    output::{self, Format, data, or_dash, table, text},
};

/// A cluster that does not answer must not hide the others.
const PATIENCE: Duration = Duration::from_secs(30);
const HEADER: [&str; 8] = ["CONTEXT", "NAMESPACE", "NAME", "STATE", "ROLLOUT", "PHASE", "UPDATED", "WAITING"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only plans with these labels, as in kubectl
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<String>,
    /// Only plans in this state. May be repeated
    #[arg(long = "state", value_name = "STATE", value_delimiter = ',', ignore_case = true)]
    states: Vec<State>,
    /// List the plans of these kubeconfig contexts, in one table
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub(crate) contexts: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum State {
    Ready = v1::PlanState::Ready as isize,
    Progressing = v1::PlanState::Progressing as isize,
    Paused = v1::PlanState::Paused as isize,
    Stalled = v1::PlanState::Stalled as isize,
}

pub(super) async fn run(client: &Client, args: &Args, format: Option<Format>) -> Result<()> {
    let (statuses, is_everywhere) = (statuses(client, args, format).await?, client.namespace.is_empty());
    if statuses.is_empty() && format.is_none() {
        let place = if is_everywhere {
            "any namespace that you may see".to_owned()
        } else {
            format!("namespace {}", client.namespace)
        };
        args.warn_of_none(&place);
        return Ok(());
    }
    let rows = once(HEADER.map(String::from)).chain(statuses.iter().map(|status| plan_row("", status)));
    let rows = rows.map(|[_context, rest @ ..]| rest);
    let lines = if is_everywhere { table(rows) } else { table(rows.map(|[_namespace, rest @ ..]| rest)) };
    output::answer(format, &data::items(statuses.iter().filter(|_| format.is_some()).map(data::status)), lines)
}

/// It shows the contexts that answer, and then fails if any did not.
pub(crate) async fn run_in_contexts(globals: &Globals, args: &Args) -> Result<()> {
    let ask = async |context: &String| {
        let mut globals = globals.clone();
        globals.cluster.context = Some(context.clone());
        let answer = async { statuses(&Client::of_installation(&globals).await?, args, globals.output).await };
        timeout(PATIENCE, answer).await.with_context(|| format!("no answer in {PATIENCE:?}"))?
    };
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for (context, answer) in args.contexts.iter().zip(join_all(args.contexts.iter().map(ask)).await) {
        match answer {
            Ok(statuses) => found.extend(statuses.into_iter().map(|status| (context, status))),
            Err(error) => failures.push(format!("context {context}: {error:#}")),
        }
    }
    let item = |(context, status): &(&String, v1::PlanStatus)| {
        let mut item = data::status(status);
        item["context"] = context.as_str().into();
        item
    };
    let rows = once(HEADER.map(String::from)).chain(found.iter().map(|(context, status)| plan_row(context, status)));
    if !found.is_empty() || globals.output.is_some() {
        output::answer(
            globals.output,
            &data::items(found.iter().filter(|_| globals.output.is_some()).map(item)),
            table(rows),
        )?;
    } else if failures.is_empty() {
        args.warn_of_none("those contexts");
    }
    output::warn(&failures);
    ensure!(failures.is_empty(), "{} could not be listed", output::counted(failures.len(), "context"));
    Ok(())
}

impl Args {
    fn warn_of_none(&self, place: &str) {
        let is_filtered = self.selector.is_some() || !self.states.is_empty();
        output::warn([format!("there is no {}plan in {place}", if is_filtered { "such " } else { "" })]);
    }
}

async fn statuses(client: &Client, args: &Args, format: Option<Format>) -> Result<Vec<v1::PlanStatus>> {
    let states = args.states.iter().map(|state| *state as i32).collect();
    let filter = v1::StatusFilter { label_selector: args.selector.clone().unwrap_or_default(), states };
    all_pages(async |page_token| {
        let request = v1::ListStatusesRequest {
            namespace: client.namespace.clone(),
            page_token,
            page_size: 500,
            filter: Some(filter.clone()),
            brief: format.is_none(),
        };
        let page = client.status.call(async |stub| stub.list_statuses(request).await).await?;
        Ok((page.statuses, page.next_page_token))
    })
    .await
}

fn plan_row(context: &str, status: &v1::PlanStatus) -> [String; 8] {
    let rollout = status.rollout.as_ref();
    let waiting = status.waiting.as_ref().map(|waiting| waiting.reason.clone());
    [
        context.to_owned(),
        status.namespace.clone(),
        status.name.clone(),
        text::state(status),
        or_dash(rollout.map(|rollout| rollout.name.clone())),
        or_dash(rollout.map(|rollout| rollout.phase().label())),
        or_dash(text::pod_counts(status).map(|pods| format!("{}/{}", pods.upgraded_ready, pods.size))),
        or_dash(
            waiting
                .or_else(|| status.freeze.as_ref().map(|_| "Frozen".to_owned()))
                .or_else(|| Some(status.warnings.first()?.reason.clone())),
        ),
    ]
}
