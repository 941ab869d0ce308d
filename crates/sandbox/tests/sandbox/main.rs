// Clippy's exemption for tests does not reach their helpers.
#![allow(clippy::unwrap_used, clippy::panic)]

mod cluster;
mod harness;
mod lifetime;
mod pods;
