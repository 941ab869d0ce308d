//! Tranche's decisions, as pure functions: no I/O and no clock. docs/contributing.md has the map.
//!
//! [`progression`] turns a plan, its rollouts and its workloads into a decision. [`reconcile`] carries that out
//! through a port, and a driver in [`drivers`] turns its goals into the next safe write.

mod act;
pub mod checks;
pub mod clock;
pub mod conditions;
pub mod diagnosis;
pub mod drivers;
pub mod fields;
mod figures;
pub mod gates;
pub mod goal;
pub mod json;
pub mod labels;
pub mod manifest;
pub mod members;
pub mod milestones;
pub mod notice;
pub mod plan;
pub mod policy;
pub mod progression;
pub mod reconcile;
pub mod requests;
pub mod rights;
pub mod rollout;
pub mod sources;
pub mod traffic;
pub mod waiting;
pub mod windows;
pub mod workload;
