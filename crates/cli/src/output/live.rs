//! A view that changes: redrawn in place on a terminal, and otherwise printed as its lines change.

use std::io;

use console::{Term, measure_text_width};

use super::{is_terminal, plain, write, write_painted};

#[derive(Default)]
pub(crate) struct Live {
    shown: Vec<String>,
}

impl Live {
    /// Unlike [`super::print`], this fails on a closed pipe, which ends a view that nobody reads.
    pub(crate) fn show(&mut self, lines: &[String]) -> io::Result<()> {
        let mut lines: Vec<String> = lines.iter().map(|line| plain(line)).collect();
        let terminal = Term::stdout();
        if is_terminal() {
            let (height, width) = terminal.size();
            let rows = |lines: &[String]| -> usize {
                lines.iter().map(|line| measure_text_width(line).div_ceil(usize::from(width).max(1)).max(1)).sum()
            };
            // What scrolls off the top could not be erased again.
            while lines.len() > 1 && rows(&lines) >= usize::from(height) {
                lines.pop();
            }
            terminal.clear_last_lines(rows(&self.shown))?;
            write_painted(&lines)?;
        } else {
            write(io::stdout(), lines.iter().filter(|line| !self.shown.contains(line)))?;
        }
        self.shown = lines;
        Ok(())
    }
}
