//! What a check relies on, as something that can be tried before any rollout.

use crate::{requests::Request, sources::Query};

#[derive(Clone, Debug, PartialEq)]
pub enum Trial {
    /// The address takes connections. Nothing is sent, since a webhook may act on it.
    Connect(Request),
    /// The query gives a number. People are shown `asked`, and the number with `remark` after it.
    Query { request: Request, query: Query, asked: String, remark: String },
    /// A Secret of this name exists.
    Secret(String),
}

impl Trial {
    /// The same, for a check that a policy may have given.
    pub(crate) fn for_policy(mut self, is_for_policy: bool) -> Self {
        if let Self::Connect(request) | Self::Query { request, .. } = &mut self {
            request.is_for_policy = is_for_policy;
        }
        self
    }
}
