//! Structured logs on standard error.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::EnvFilter;

#[derive(Clone, Debug, clap::Args)]
pub struct LogArgs {
    /// What to log, such as `debug` or `info,tranche_executor=debug`
    #[arg(long, env = "TRANCHE_LOG", default_value = "info", value_name = "FILTER", value_parser = filter)]
    log: String,
    /// How to log. Left out: text on a terminal, and otherwise JSON lines
    #[arg(long, env = "TRANCHE_LOG_FORMAT", value_name = "FORMAT")]
    log_format: Option<Format>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Json,
    Text,
}

fn filter(text: &str) -> Result<String, String> {
    EnvFilter::try_new(text).map(|_| text.to_owned()).map_err(|error| error.to_string())
}

impl LogArgs {
    pub fn init(&self) {
        let is_terminal = stderr().is_terminal();
        let logs = tracing_subscriber::fmt().with_writer(stderr).with_env_filter(EnvFilter::new(&self.log));
        match self.log_format.unwrap_or(if is_terminal { Format::Text } else { Format::Json }) {
            Format::Json => logs.json().flatten_event(true).with_span_list(false).init(),
            Format::Text => logs.with_ansi(is_terminal).init(),
        }
    }
}
