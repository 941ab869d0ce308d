//! Reading plan files.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use tranche_core::{
    fields::Violation,
    manifest::{self, MAX_BYTES, NamedPlan},
};

use crate::output;

const STDIN: &str = "-";

#[derive(clap::Args)]
pub(crate) struct Files {
    /// A YAML or JSON file of plans, or - for standard input. May be repeated
    #[arg(short = 'f', long = "filename", required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
}

impl Files {
    /// Every plan in the files. If any is bad, this prints all that is wrong and gives none.
    pub(crate) fn plans(&self) -> Result<Vec<NamedPlan>> {
        let (mut plans, mut problems) = (Vec::new(), Vec::new());
        for path in &self.paths {
            match plans_in(path) {
                Ok(found) => plans.extend(found),
                Err(violations) => problems.extend(violations.into_iter().map(|violation| located(path, violation))),
            }
        }
        if !problems.is_empty() {
            output::warn(&problems);
            bail!("found {}", output::counted(problems.len(), "problem"));
        }
        Ok(plans)
    }
}

fn plans_in(path: &Path) -> Result<Vec<NamedPlan>, Vec<Violation>> {
    let bytes = read(path).map_err(|error| vec![Violation::new("", format!("cannot read it: {error}"))])?;
    manifest::parse(&manifest::text_of(&bytes).map_err(|violation| vec![violation])?)
}

/// Stops one byte past the limit, which is enough for the file to be refused.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == STDIN { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `FILE:LINE: field: cause`, which editors can jump to.
fn located(path: &Path, mut violation: Violation) -> String {
    let file = if path == STDIN { "<stdin>".into() } else { path.to_string_lossy() };
    let line = violation.line.take().map(|line| format!(":{line}")).unwrap_or_default();
    format!("{file}{line}: {violation}")
}
