//! Colour, added to lines that have already lost their control characters.

use console::Style;

/// Colours the word that says how something stands. It does nothing off a terminal, or with `NO_COLOR`.
pub(super) fn paint(line: &str) -> String {
    let rest = line.strip_prefix("State:").or(line.strip_prefix("  ")).unwrap_or(line).trim_start();
    let word = rest.split(' ').next().unwrap_or_default();
    let is_step = line.starts_with("  ") || line.starts_with("State:");
    let style = match word {
        "Ready" | "done" | "passed" | "succeeded" if is_step => Style::new().green(),
        "Progressing" | "Paused" | "waiting" | "running" if is_step => Style::new().yellow(),
        "Stalled" | "failed" | "ignored" if is_step => Style::new().red(),
        "pending" | "skipped" | "not" if is_step => Style::new().dim(),
        "Stale:" | "Problem:" => Style::new().red().bold(),
        "Waiting:" | "Next:" => Style::new().bold(),
        _ => return line.to_owned(),
    };
    format!("{}{}{}", &line[..line.len() - rest.len()], style.apply_to(word), &rest[word.len()..])
}
