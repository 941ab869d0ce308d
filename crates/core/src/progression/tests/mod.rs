//! Progression, as tables and stories on virtual time.

mod admission;
mod approvals;
mod bench;
mod comparing;
mod endings;
mod gates;
mod members;
mod pairs;
mod policies;
mod reconciling;
mod records;
mod retiring;
mod steering;
mod stories;
