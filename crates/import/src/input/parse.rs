//! A file's bytes as JSON values.

use serde_json::Value;
use tranche_core::manifest::{decode_text, read_yaml};

use crate::{File, Finding, MAX_BYTES};

const MAX_DEPTH: usize = 64;
const MAX_NODES: usize = 250_000;
const MAX_DOCUMENTS: usize = 2_000;
const MAX_TEXT: usize = 8 << 20;

/// The documents that are not empty.
pub(super) fn documents(file: &File) -> Result<Vec<Value>, Vec<Finding>> {
    let refuse = |cause: String| vec![Finding::error(&file.name, cause)];
    if file.bytes.len() > MAX_BYTES {
        return Err(refuse(format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let text = decode_text(&file.bytes).map_err(|violation| refuse(violation.to_string()))?;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES,
            max_events: 2 * MAX_NODES,
            max_documents: MAX_DOCUMENTS,
            max_total_scalar_bytes: MAX_TEXT,
        },
        // These files were written for kubectl, which reads YAML 1.1: `0644` is octal, and `yes` is true.
        legacy_octal_numbers: true,
        strict_booleans: false,
        with_snippet: false,
    };
    let documents: Vec<Value> = read_yaml(text.trim_start_matches('\u{feff}'), options)
        .map_err(|found| found.iter().flat_map(|violation| refuse(violation.to_string())).collect::<Vec<_>>())?;
    Ok(documents.into_iter().filter(|document| !document.is_null()).collect())
}
