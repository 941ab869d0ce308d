//! Tranche's gRPC API, generated from `proto/`, and its conversions to and from the core types.

mod check;
mod config;
mod errors;
mod finding;
mod gate;
mod goal;
mod labels;
mod member;
mod metric;
mod notify;
mod plan;
mod policy;
mod rollout;
mod routing;
mod scalar;
mod status;
mod task;
mod traffic;
mod windows;
mod workload;

pub use errors::{denied, invalid, invalid_field, missing_right};
pub use scalar::{from_duration, from_timestamp, to_duration, to_timestamp};

/// The `tranche.v1` package.
#[allow(clippy::large_enum_variant, reason = "generated")]
pub mod v1 {
    tonic::include_proto!("tranche.v1");
}

/// The encoded `FileDescriptorSet`, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
