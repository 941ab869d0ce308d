//! Talking to the API server, and following what is stored there.

pub(crate) mod client;
pub(crate) mod config;
pub(crate) mod errors;
pub(crate) mod mirror;
pub(crate) mod params;
pub(crate) mod projection;
mod rate_limit;
pub(crate) mod reviews;
pub(crate) mod watch;
