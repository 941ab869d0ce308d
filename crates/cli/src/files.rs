//! Reading plan files.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use tranche_core::{
    fields::Violation,
    manifest::{self, MAX_BYTES, MAX_RENDERED_BYTES, NamedPlan, Rendered},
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
    /// Every plan in the files, which may hold nothing else.
    pub(crate) fn plans(&self) -> Result<Vec<NamedPlan>> {
        let parse = |bytes: &[u8]| manifest::parse(&manifest::text_of(bytes).map_err(|violation| vec![violation])?);
        Ok(self.read_each(MAX_BYTES, parse)?.concat())
    }

    /// Every plan, policy and workload in the files, which may hold other objects too.
    pub(crate) fn rendered(&self) -> Result<Rendered> {
        let mut all = Rendered::default();
        self.read_each(MAX_RENDERED_BYTES, Rendered::parse)?.into_iter().for_each(|rendered| all.extend(rendered));
        let in_each = |found: Vec<Violation>| {
            Vec::from_iter(self.paths.iter().flat_map(|path| found.iter().map(|it| located(path, it.clone()))))
        };
        report(&all.check_subject().err().map(in_each).unwrap_or_default()).map(|()| all)
    }

    /// If any file is bad, this prints all that is wrong and gives none.
    fn read_each<T>(&self, limit: usize, parse: impl Fn(&[u8]) -> Result<T, Vec<Violation>>) -> Result<Vec<T>> {
        let (mut contents, mut problems) = (Vec::new(), Vec::new());
        for path in &self.paths {
            let bytes = read(path, limit).map_err(|error| vec![Violation::new("", format!("cannot read it: {error}"))]);
            match bytes.and_then(|bytes| parse(&bytes)) {
                Ok(content) => contents.push(content),
                Err(violations) => problems.extend(violations.into_iter().map(|violation| located(path, violation))),
            }
        }
        report(&problems).map(|()| contents)
    }
}

fn report(problems: &[String]) -> Result<()> {
    output::warn(problems);
    ensure!(problems.is_empty(), "found {}", output::counted(problems.len(), "problem"));
    Ok(())
}

/// Stops one byte past the limit, which is enough for the file to be refused.
pub(crate) fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == STDIN { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn name_of(path: &Path) -> String {
    if path == STDIN { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// `FILE:LINE: field: cause`, which editors can jump to.
fn located(path: &Path, mut violation: Violation) -> String {
    let line = violation.line.take().map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {violation}", name_of(path))
}
