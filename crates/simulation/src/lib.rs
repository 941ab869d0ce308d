//! A deterministic simulation: the real `core` functions against a model of Kubernetes, on virtual time.
//!
//! A seed gives a [`Case`], and a case always runs the same way. docs/faults.md says what is injected and checked.

mod case;
mod checker;
pub mod model;
mod shrink;
mod tally;
mod versions;
mod views;
mod world;

pub use crate::{
    case::{Case, Method},
    checker::Violation,
    shrink::shrink,
    tally::{Promise, Tally},
    world::{Story, run},
};
