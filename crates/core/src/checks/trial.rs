//! What a check relies on, as something that can be tried before any rollout.

use crate::{requests::Request, sources::Query};

#[derive(Clone, Debug, PartialEq)]
pub enum Trial {
    /// The address takes connections. Nothing is sent, since a webhook may act on it.
    Connect(Request),
    /// The query gives a number.
    Query { request: Request, query: Query },
    /// A Secret of this name exists.
    Secret(String),
}
