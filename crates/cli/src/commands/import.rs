//! `tranche import`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use tranche_import::{File, Finding, MAX_BYTES, Options, Severity};

use crate::{
    files,
    output::{self, Format},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// YAML or JSON files, or - for standard input. May be repeated
    #[arg(short = 'f', long = "filename", required = true, num_args = 1.., value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// The value of a Template's parameter, an Argo argument, a KubeVela revision's Deployment, or a setting that a Flagger Canary lacks. May be repeated
    #[arg(short = 'p', long = "param", value_name = "NAME=VALUE", value_parser = assignment)]
    parameters: Vec<(String, String)>,
    /// A container's image. WORKLOAD/CONTAINER names one of several. May be repeated
    #[arg(long = "image", value_name = "CONTAINER=IMAGE", value_parser = assignment)]
    images: Vec<(String, String)>,
    /// Go on without what Tranche cannot express, with a warning for each
    #[arg(long)]
    allow_lossy: bool,
}

pub(crate) fn run(args: &Args, format: Option<Format>) -> Result<()> {
    let options = Options {
        parameters: by_name("-p", &args.parameters)?,
        images: by_name("--image", &args.images)?,
        allow_lossy: args.allow_lossy,
    };
    let files: Vec<File> = args.paths.iter().map(|path| read(path)).collect::<Result<_>>()?;
    let imported = tranche_import::import(&files, &options)
        .inspect_err(|refusal| output::warn(refusal.problems.iter().map(|problem| labelled(problem, "lossy"))))?;
    output::warn(imported.warnings.iter().map(|warning| labelled(warning, "warning")));
    let text = match format {
        Some(Format::Json) => imported.to_json(),
        Some(Format::Yaml) | None => imported.to_yaml(),
    };
    // Both forms escape every character that `print` would change.
    output::print(text.lines())
}

fn labelled(finding: &Finding, loss: &str) -> String {
    match finding.severity {
        Severity::Error => finding.to_string(),
        Severity::Loss => format!("{loss}: {finding}"),
        Severity::Note => format!("note: {finding}"),
    }
}

fn read(path: &Path) -> Result<File> {
    let name = files::name_of(path);
    let bytes = files::read(path, MAX_BYTES).with_context(|| format!("{name}: cannot read it"))?;
    Ok(File { name, bytes })
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    pair.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or_else(|| "needs a name, then `=`".to_owned())
}

fn by_name(flag: &str, assignments: &[(String, String)]) -> Result<BTreeMap<String, String>> {
    let mut values = BTreeMap::new();
    for (name, value) in assignments {
        if values.insert(name.clone(), value.clone()).is_some_and(|earlier| earlier != *value) {
            bail!("{flag} {name} is given twice, with different values");
        }
    }
    Ok(values)
}
