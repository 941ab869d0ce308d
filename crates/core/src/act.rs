//! Something that a person did. The doc comments here become the CRD's descriptions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who gave a command, and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub user: String,
    pub time: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Act {
    /// As in "by alice: the errors were expected".
    pub fn credit(&self) -> String {
        match &self.reason {
            Some(reason) => format!("by {}: {reason}", self.user),
            None => format!("by {}", self.user),
        }
    }
}
