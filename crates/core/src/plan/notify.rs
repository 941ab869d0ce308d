//! Notifications, as people write them. The doc comments here become the CRD's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{fields::limits::MAX_NOTIFY, requests::SecretSource};

/// Where to send messages about rollouts, and which.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "a target with urlFrom")]
pub struct NotifySpec {
    /// Left out, all but Step, which sends every step of every rollout.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_NOTIFY))]
    pub events: Vec<NotifyEvent>,
    pub url_from: SecretSource,
    /// The default is json.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<NotifyFormat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum NotifyEvent {
    Failed,
    ApprovalNeeded,
    Complete,
    Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NotifyFormat {
    Json,
    Slack,
}
