//! The parameters of our writes.

use std::time::Duration;

use kube::api::{DeleteParams, PatchParams, PostParams, Preconditions};

pub fn create_as(manager: &str) -> PostParams {
    PostParams { field_manager: Some(manager.to_owned()), ..PostParams::default() }
}

pub fn patch_as(manager: &str) -> PatchParams {
    PatchParams { field_manager: Some(manager.to_owned()), ..PatchParams::default() }
}

/// Keeps a deletion off any later object of the same name and, given a `version`, off one that has changed.
pub fn only(uid: &str, version: Option<&str>) -> Preconditions {
    Preconditions { uid: Some(uid.to_owned()), resource_version: version.map(str::to_owned) }
}

/// With `None`, a pod has its own grace period.
pub fn delete_within(grace: Option<Duration>) -> DeleteParams {
    let grace_period_seconds = grace.map(|grace| u32::try_from(grace.as_secs()).unwrap_or(u32::MAX));
    DeleteParams { grace_period_seconds, ..DeleteParams::background() }
}
