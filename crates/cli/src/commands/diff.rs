//! `tranche diff`.

use anyhow::{Result, bail};
use tranche_proto::v1;

use super::target::{self, Target};
use crate::{
    client::Client,
    output::{self, Format, data, text},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    target: Target,
    /// The rollout to compare it with, by name or number. Left out: the one that it replaced
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
}

pub(super) async fn run(client: &Client, args: &Args, format: Option<Format>) -> Result<()> {
    let name = args.target.find(client).await?.name;
    let from = args.from.as_ref().map(|given| target::name_of(&args.target.plan, given)).transpose()?;
    let found = target::get(client, &name, from.unwrap_or_default()).await?;
    if !found.no_comparison.is_empty() {
        bail!("there is nothing to compare {name} with: {}", found.no_comparison);
    }
    let heading = match found.changes.len() {
        0 => format!("{name} has the same pod template as {}", found.compared_with),
        _ => format!("from {} to {name}:", found.compared_with),
    };
    output::answer(format, &data::comparison(&found), [heading].into_iter().chain(found.changes.iter().flat_map(lines)))
}

fn lines(change: &v1::TemplateChange) -> Vec<String> {
    let sides = [("-", &change.before), ("+", &change.after)];
    let sides = sides.into_iter().filter_map(|(sign, value)| Some(format!("  {sign} {}", value.as_ref()?)));
    [text::place_of_change(&change.workload, &change.path)].into_iter().chain(sides).collect()
}
