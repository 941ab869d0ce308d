//! Everything that is printed passes through here, line by line, and loses its control characters.

mod advice;
mod colour;
pub(crate) mod data;
mod live;
pub(crate) mod planned;
pub(crate) mod policies;
pub(crate) mod screen;
mod steps;
pub(crate) mod text;

use std::io::{self, Write};

use anyhow::Result;
use serde_json::Value;

pub(crate) use self::live::Live;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Format {
    Json,
    Yaml,
}

impl Format {
    fn render(self, data: &Value) -> Result<String> {
        Ok(match self {
            Self::Json => serde_json::to_string_pretty(data)?,
            Self::Yaml => serde_saphyr::to_string(data)?,
        })
    }

    /// Prints one document of a stream: a line of JSON, or YAML after `---`. A closed pipe is an error.
    pub(crate) fn stream(self, data: &Value) -> Result<()> {
        let document = match self {
            Self::Json => data.to_string(),
            Self::Yaml => format!("---\n{}", self.render(data)?),
        };
        Ok(write(io::stdout(), document.lines())?)
    }
}

/// Prints a command's answer: `data` if a format was asked for, and otherwise `lines`.
pub(crate) fn answer(format: Option<Format>, data: &Value, lines: impl IntoIterator<Item = String>) -> Result<()> {
    match format {
        Some(format) => print(format.render(data)?.lines()),
        None => print(lines),
    }
}

/// A closed pipe is ignored, so that it cannot cut a command short or change its exit code.
pub(crate) fn print(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    match write(io::stdout(), lines) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        written => Ok(written?),
    }
}

/// Prints a view, in colour on a terminal.
fn write_painted(lines: &[String]) -> io::Result<()> {
    let text: String = lines.iter().map(|line| colour::paint(&plain(line)) + "\n").collect();
    io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
}

pub(crate) fn is_terminal() -> bool {
    console::Term::stdout().is_term() && !console::is_dumb()
}

/// Prints a view once.
pub(crate) fn show(lines: &[String]) -> Result<()> {
    match write_painted(lines) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        written => Ok(written?),
    }
}

/// Prints part of something that goes on for as long as anyone reads it.
pub(crate) fn stream(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    Ok(write(io::stdout(), lines)?)
}

pub(crate) fn warn(lines: impl IntoIterator<Item = impl AsRef<str>>) {
    // There is nowhere left to report a failure.
    write(io::stderr(), lines).ok();
}

pub(crate) fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

fn write(mut out: impl Write, lines: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
    let text: String = lines.into_iter().map(|line| plain(line.as_ref()) + "\n").collect();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// One line of text that cannot drive a terminal, or reorder what is beside it.
pub(crate) fn plain(text: &str) -> String {
    let is_bidi_control = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(['\n', '\t'], " ").replace(|c: char| c.is_control() || is_bidi_control(c), "")
}

/// "1 pod", "2 pods".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn or_dash(cell: Option<String>) -> String {
    cell.filter(|cell| !cell.is_empty()).unwrap_or_else(|| "-".to_owned())
}

/// Lines with their cells aligned in columns.
pub(crate) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(|cell| plain(&cell))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or_default()
    });
    let line = |row: &[String; N]| {
        let padded =
            row.iter().zip(widths).map(|(cell, width)| console::pad_str(cell, width, console::Alignment::Left, None));
        padded.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

#[test]
fn text_cannot_drive_a_terminal() {
    assert_eq!(plain("a\u{1b}[2J\u{9b}b\r\nc\u{202e}é"), "a[2Jb cé");
}
