//! `tranche doctor`.

use anyhow::Result;
use tranche_core::diagnosis::Finding;
use tranche_proto::v1;

use crate::{
    client::Client,
    exit::Exit,
    output::{self, Format, counted, data, text},
};

pub(super) async fn run(client: &Client, plan: Option<String>, format: Option<Format>) -> Result<Exit> {
    let request = v1::DiagnoseRequest { namespace: client.namespace.clone(), plan: plan.clone().unwrap_or_default() };
    let v1::DiagnoseResponse { mut findings, readings } =
        client.scheduler.call(async |stub| stub.diagnose(request).await).await?;
    findings.extend(status_fault(client).await.map(|fault| Finding::NotChecked(fault).into()));
    let problems = findings.iter().filter(|finding| finding.severity() != v1::Severity::Warning).count();
    let subject = plan.map(|plan| format!(" of {plan}")).unwrap_or_default();
    let verdict = match findings.len() {
        0 => format!("found nothing that would stop a release{subject} in namespace {}", client.namespace),
        all => format!("found {} and {}", counted(problems, "problem"), counted(all - problems, "warning")),
    };
    let lines = findings.iter().flat_map(|finding| text::finding(&finding.severity().label().to_lowercase(), finding));
    let mut answer = data::items(findings.iter().map(data::finding));
    answer["readings"] = readings.iter().map(data::trial_reading).collect();
    output::answer(format, &answer, readings.iter().flat_map(reading).chain(lines).chain([verdict]))?;
    Ok(if problems == 0 { Exit::Success } else { Exit::Failed })
}

fn reading(v1::TrialReading { check, query, result }: &v1::TrialReading) -> [String; 2] {
    [format!("read: {check} gives {result}"), format!("  {}", Vec::from_iter(query.split_whitespace()).join(" "))]
}

async fn status_fault(client: &Client) -> Option<String> {
    match client.status.call(async |stub| stub.get_summary(v1::GetSummaryRequest::default()).await).await {
        Ok(summary) => summary.stale.then(|| "the status service cannot follow the other services".to_owned()),
        Err(error) => Some(format!("the status service does not answer: {error}")),
    }
}
