//! The objects that an import makes, and their text.

pub(crate) mod datadog;
mod deployment;
mod metadata;
mod others;
pub(crate) mod plan;
pub(crate) mod pod;
mod pod_fields;
mod text;
pub(crate) mod traffic;

use serde_json::Value;

pub(crate) use self::{
    deployment::{Deployment, rolling_update},
    metadata::Metadata,
    others::{Replaced, pass_through, without_server_fields},
    text::{json, yaml},
};

/// What one rollout became.
#[derive(Default)]
pub(crate) struct Converted {
    pub(crate) objects: Vec<Value>,
    /// Set where a Deployment takes the place of the rollout itself.
    pub(crate) replaced: Option<Replaced>,
}

impl From<Vec<Value>> for Converted {
    fn from(objects: Vec<Value>) -> Self {
        Self { objects, replaced: None }
    }
}
