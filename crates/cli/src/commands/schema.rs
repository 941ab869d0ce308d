//! `tranche schema`.

use anyhow::Result;

use crate::output::{self, Format};

pub(crate) fn run(format: Option<Format>) -> Result<()> {
    output::answer(format.or(Some(Format::Json)), &tranche_resources::plan_schema(), [])
}
