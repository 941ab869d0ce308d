//! Serving gRPC, and calling the other services.

pub(crate) mod auth;
pub(crate) mod link;
mod metrics;
mod reflection;
pub(crate) mod request;
pub(crate) mod server;
pub(crate) mod status;
pub(crate) mod workloads;

/// The largest request that a service decodes.
pub const MAX_REQUEST_BYTES: usize = 1 << 20;
