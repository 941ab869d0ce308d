//! Tranche's decisions, as pure functions: no I/O and no clock.
//!
//! [`progression`] turns a plan's history and its workloads into a goal, and a driver in
//! [`drivers`] turns that goal into the next safe write.

pub mod checks;
pub mod conditions;
pub mod drivers;
pub mod goal;
pub mod labels;
pub mod manifest;
pub mod plan;
pub mod progression;
mod restart;
pub mod rollout;
mod template;
pub mod waiting;
pub mod workload;
