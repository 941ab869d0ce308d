//! Tranche's binaries against a real API server and the real Deployment controller.
//!
//! It is one test binary, because each costs a link and a control plane.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

mod audit;
mod checks;
mod cli;
mod compatibility;
mod configuration;
mod dashboard;
mod differential;
mod docs;
mod doctor;
mod faults;
mod gitops;
mod harness;
mod helm_on_node;
mod in_place;
mod input;
mod installation;
mod kinds;
mod members;
mod monitoring;
mod node;
mod pair;
mod policies;
mod proxy;
mod services;
mod status;
mod traffic;
mod unhealthy;
