//! The parameters of a write by one of our field managers.

use kube::api::{PatchParams, PostParams};

pub(crate) fn create_as(manager: &str) -> PostParams {
    PostParams { field_manager: Some(manager.to_owned()), ..PostParams::default() }
}

pub(crate) fn patch_as(manager: &str) -> PatchParams {
    PatchParams { field_manager: Some(manager.to_owned()), ..PatchParams::default() }
}
