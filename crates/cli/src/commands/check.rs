//! `tranche check`.

use anyhow::Result;
use tranche_proto::v1;

use crate::{client::Client, output};

/// Lists across all namespaces, which every caller may do, and which shows nothing that they may not see.
pub(super) async fn run(client: &Client) -> Result<()> {
    let plans = v1::ListPlansRequest { page_size: 1, ..Default::default() };
    client.scheduler.call(async |stub| stub.list_plans(plans).await).await?;
    check_status_service(client).await?;
    output::print(["the scheduler and the status service answer, and accept your credentials"])
}

pub(crate) async fn check_status_service(client: &Client) -> Result<()> {
    client.status.call(async |stub| stub.get_summary(v1::GetSummaryRequest::default()).await).await.map(drop)
}
