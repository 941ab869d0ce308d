//! A rollout's log. It is for people to read. The only fact that is taken from it is when a 0.1.0 rollout was restored.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The reason of the milestone for a batch that is done.
pub const BATCH_AVAILABLE: &str = "BatchAvailable";

const MAX_MILESTONES: usize = 100;
/// What Kubernetes allows an Event's note.
const MAX_MESSAGE_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Milestone {
    pub sequence: u32,
    pub time: Timestamp,
    pub reason: String,
    pub message: String,
    pub warning: bool,
    /// Who did it, if a person did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Milestones(Vec<Milestone>);

impl Milestones {
    pub fn iter(&self) -> impl Iterator<Item = &Milestone> {
        self.0.iter()
    }

    /// Those that have been added since it was `earlier`.
    pub fn since(&self, earlier: &Self) -> impl Iterator<Item = &Milestone> {
        let last = earlier.last_sequence();
        self.iter().filter(move |milestone| milestone.sequence > last)
    }

    pub(crate) fn note(&mut self, now: Timestamp, reason: &str, message: impl Into<String>) {
        self.push(now, reason, message.into(), false, None);
    }

    /// Records bad news, unless it only repeats the last thing recorded.
    pub fn warn(&mut self, now: Timestamp, reason: &str, message: impl Into<String>) {
        let message = clipped(message.into());
        if self.0.last().is_none_or(|last| last.reason != reason || last.message != message) {
            self.push(now, reason, message, true, None);
        }
    }

    /// Records something that each decision finds again, unless it is anywhere in the log.
    pub(crate) fn push_once(&mut self, now: Timestamp, reason: &str, message: String, warning: bool) {
        let message = clipped(message);
        if !self.iter().any(|told| told.reason == reason && told.message == message) {
            self.push(now, reason, message, warning, None);
        }
    }

    pub(crate) fn push(&mut self, time: Timestamp, reason: &str, message: String, warning: bool, user: Option<&str>) {
        let (sequence, user) = (self.last_sequence().saturating_add(1), user.map(str::to_owned));
        self.0.push(Milestone { sequence, time, reason: reason.to_owned(), message: clipped(message), warning, user });
        self.0.drain(..self.0.len().saturating_sub(MAX_MILESTONES));
    }

    fn last_sequence(&self) -> u32 {
        self.0.last().map_or(0, |last| last.sequence)
    }
}

/// A message, cut to what an Event can carry.
pub fn clipped(mut message: String) -> String {
    message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    message
}

/// Someone else's text as one line, of at most so many characters.
pub fn one_line(text: &str, most: usize) -> String {
    text.chars().map(|character| if character.is_control() { ' ' } else { character }).take(most).collect()
}
