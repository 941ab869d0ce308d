//! `tranche check`.

use anyhow::Result;
use tranche_proto::v1;

use crate::{client::Client, output};

/// Lists across all namespaces, which every caller may do, and which shows nothing that they may not see.
pub(super) async fn run(client: &Client) -> Result<()> {
    let plans = v1::ListPlansRequest { page_size: 1, ..Default::default() };
    client.scheduler.call(async |stub| stub.list_plans(plans).await).await?;
    let statuses = v1::ListStatusesRequest { page_size: 1, ..Default::default() };
    client.status.call(async |stub| stub.list_statuses(statuses).await).await?;
    output::print(["the scheduler and the status service answer, and accept your credentials"])
}
