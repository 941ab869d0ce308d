//! `tranche list`.

use std::iter::once;

use anyhow::Result;
use tranche_proto::v1;

use crate::{
    client::{Client, all_pages},
    output::{self, Format, data, or_dash, table, text},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only plans with these labels, as in kubectl
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<String>,
    /// Only plans in this state. May be repeated
    #[arg(long = "state", value_name = "STATE", value_delimiter = ',', ignore_case = true)]
    states: Vec<State>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum State {
    Ready = v1::PlanState::Ready as isize,
    Progressing = v1::PlanState::Progressing as isize,
    Paused = v1::PlanState::Paused as isize,
    Stalled = v1::PlanState::Stalled as isize,
}

pub(super) async fn run(client: &Client, args: Args, format: Option<Format>) -> Result<()> {
    let states = args.states.iter().map(|state| *state as i32).collect();
    let filter = v1::StatusFilter { label_selector: args.selector.unwrap_or_default(), states };
    let statuses = all_pages(async |page_token| {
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
    .await?;
    let is_everywhere = client.namespace.is_empty();
    if statuses.is_empty() && format.is_none() {
        let place = if is_everywhere {
            "any namespace that you may see".to_owned()
        } else {
            format!("namespace {}", client.namespace)
        };
        output::warn([format!(
            "there is no {}plan in {place}",
            if filter == Default::default() { "" } else { "such " }
        )]);
        return Ok(());
    }
    let header = ["NAMESPACE", "NAME", "STATE", "ROLLOUT", "PHASE", "UPDATED", "WAITING"].map(String::from);
    let rows = once(header).chain(statuses.iter().map(plan_row));
    let lines = if is_everywhere { table(rows) } else { table(rows.map(|[_namespace, rest @ ..]| rest)) };
    output::answer(format, &data::items(statuses.iter().filter(|_| format.is_some()).map(data::status)), lines)
}

fn plan_row(status: &v1::PlanStatus) -> [String; 7] {
    let rollout = status.rollout.as_ref();
    [
        status.namespace.clone(),
        status.name.clone(),
        text::state(status),
        or_dash(rollout.map(|rollout| rollout.name.clone())),
        or_dash(rollout.map(|rollout| rollout.phase().label())),
        or_dash(text::pod_counts(status).map(|pods| format!("{}/{}", pods.upgraded_ready, pods.size))),
        or_dash(status.waiting.as_ref().map(|waiting| waiting.reason.clone())),
    ]
}
