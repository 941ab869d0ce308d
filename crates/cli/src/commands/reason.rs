//! The flag that every command which changes something takes.

#[derive(clap::Args)]
pub(crate) struct Reason {
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Reason {
    /// Empty if none was given, as in the API.
    pub(super) fn text(&self) -> String {
        self.reason.clone().unwrap_or_default()
    }
}
