//! `tranche apply`.

use anyhow::{Result, bail};
use tranche_core::manifest::NamedPlan;
use tranche_proto::v1;

use super::reason::Reason;
use crate::{
    client::Client,
    files::Files,
    output::{self, Format, data, text},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    files: Files,
    /// Have the server check everything, and store nothing. It warns of what `doctor` would find
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    reason: Reason,
}

pub(super) async fn run(client: &Client, args: &Args, format: Option<Format>) -> Result<()> {
    store(client, args.files.plans()?, args.dry_run, args.reason.text(), format).await
}

/// Sends all the plans in one request, so that they are stored together or not at all.
pub(crate) async fn store(
    client: &Client,
    plans: Vec<NamedPlan>,
    is_dry_run: bool,
    reason: String,
    format: Option<Format>,
) -> Result<()> {
    let request = v1::ApplyPlansRequest {
        plans: plans.into_iter().map(|plan| placed(client, plan)).collect::<Result<_>>()?,
        validate_only: is_dry_run,
        reason,
        ..Default::default()
    };
    let results = client.scheduler.call(async |stub| stub.apply_plans(request).await).await?.results;
    let applied = || results.iter().filter_map(|applied| Some((applied.plan.as_ref()?, applied)));
    for (plan, applied) in applied() {
        let label = format!("warning: plan {}", plan.name);
        output::warn(applied.findings.iter().flat_map(|finding| text::finding(&label, finding)));
    }
    let note = if is_dry_run { " (dry run)" } else { "" };
    output::answer(
        format,
        &data::items(applied().map(|(plan, applied)| data::applied(plan, applied, is_dry_run))),
        applied().map(|(plan, applied)| {
            format!("plan {}/{} {}{note}", plan.namespace, plan.name, applied.result().label().to_lowercase())
        }),
    )
}

fn placed(client: &Client, named: NamedPlan) -> Result<v1::RolloutPlan> {
    let NamedPlan { name, namespace, labels, annotations, plan } = named;
    let namespace = namespace.unwrap_or_else(|| client.namespace.clone());
    if client.is_namespace_explicit && namespace != client.namespace {
        bail!("plan {name} is in namespace {namespace}, but -n says {}; leave -n out, or change one", client.namespace);
    }
    Ok(v1::RolloutPlan { namespace, name, labels, annotations, spec: Some(plan.spec().into()), ..Default::default() })
}
