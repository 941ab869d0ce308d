//! `tranche init`.

mod find;
mod plan;

use anyhow::{Context, Result};
use serde_json::json;
use tranche_core::{fields::plan_name_for, manifest};

use self::{find::Found, plan::first_plan};
use crate::{globals::Globals, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    wanted: find::Wanted,
    /// The plan's name. Left out: that of the Helm release, or of the first workload
    #[arg(long)]
    name: Option<String>,
}

pub(crate) async fn run(args: &Args, globals: &Globals) -> Result<()> {
    let config = globals.cluster.config().await?;
    let namespace = globals.namespace.clone().unwrap_or_else(|| config.default_namespace.clone());
    let members = args.wanted.find(&config.try_into()?, &namespace).await?;
    for Found { workload, .. } in members.iter().filter(|member| !member.has_probe) {
        let whose = if members.len() > 1 { format!(" of {workload}") } else { String::new() };
        output::warn([format!(
            "note: no container{whose} has a readiness probe, so a batch counts as ready as soon as it starts"
        )]);
    }
    let stem = args.wanted.helm_release.as_ref().or(members.first().map(|first| &first.workload.name));
    let name = args.name.clone().or(stem.map(|stem| plan_name_for(stem))).unwrap_or_default();
    let text = first_plan(&namespace, &name, &members);
    let plans = manifest::parse(&text)
        .ok()
        .with_context(|| format!("{name:?} is not a plan's name; give another with --name"))?;
    match (globals.output, plans.first()) {
        (Some(format), Some(plan)) => {
            let metadata = json!({"name": plan.name, "namespace": namespace});
            let object = json!({"apiVersion": manifest::API_VERSION, "kind": manifest::PLAN_KIND, "metadata": metadata, "spec": plan.plan.spec()});
            output::answer(Some(format), &object, [])
        }
        _ => output::print(text.lines()),
    }
}
