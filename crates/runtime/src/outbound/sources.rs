//! Asks a source of metrics.

use std::time::Duration;

use tranche_core::{
    requests::Request,
    sources::{Measure, Query},
};

use super::{Outbound, OutboundError, exchange::Whole};

/// The second is Datadog's.
const WAIT_HEADERS: [&str; 2] = ["retry-after", "x-ratelimit-reset"];

impl Outbound {
    /// `namespace` is the plan's.
    pub async fn measure(&self, namespace: &str, request: &Request, query: &Query) -> Result<Measure, OutboundError> {
        let mut exchange = self.prepare(namespace, request).await?;
        let grant = self.authorize(&mut exchange, namespace, request).await?;
        let answer = exchange.ask(query.provider().question()).await?;
        // The token may have been revoked.
        grant.filter(|_| answer.status == 401).inspect(|grant| self.tokens.forget(grant));
        let measure = query.provider().read(answer.status, &answer.body);
        measure.map_err(|cause| answer.failure(exchange.redact(&cause)))
    }
}

impl Whole {
    pub(super) fn failure(&self, cause: String) -> OutboundError {
        let seconds = WAIT_HEADERS.iter().find_map(|name| self.headers.get(*name)?.to_str().ok()?.parse::<u32>().ok());
        match (self.status, seconds) {
            (429, _) | (503, Some(_)) => {
                OutboundError::Throttled(cause, Duration::from_secs(seconds.unwrap_or(0).into()))
            }
            _ => OutboundError::Unanswered(cause),
        }
    }
}
