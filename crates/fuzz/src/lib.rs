//! Fuzz targets. Each takes any bytes, and panics if a parser mishandles them.
//!
//! `scripts/fuzz` drives them with libFuzzer, and `cargo test` with a few seeded mutations.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a target reports a fault by panicking")]

mod import;
mod outside;
mod plans;

/// Says whether the parser accepted the input.
pub type Target = fn(&[u8]) -> bool;

/// Each has a directory of that name under `seeds`.
pub const TARGETS: [(&str, Target); 8] = [
    ("plan", plans::plan),
    ("duration", plans::duration),
    ("amount", plans::amount),
    ("variables", plans::variables),
    ("policy", plans::policy),
    ("import", import::import),
    ("answer", outside::answer),
    ("route", outside::route),
];
