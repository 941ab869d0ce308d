//! One plan's status as it changes, across reconnections.

use anyhow::Result;
use tonic::{Status, Streaming};
use tranche_proto::v1;

use crate::client::{Client, RECONNECT_PAUSE, is_transient, is_unreachable};

pub(crate) const STATUS_DOWN: &str = "the status service cannot be reached";

pub(crate) struct StatusWatch<'a> {
    client: &'a Client,
    plan: &'a str,
    stream: Option<Streaming<v1::WatchStatusesResponse>>,
    latest: Option<v1::PlanStatus>,
    has_connected: bool,
}

impl<'a> StatusWatch<'a> {
    pub(crate) fn new(client: &'a Client, plan: &'a str) -> Self {
        Self { client, plan, stream: None, latest: None, has_connected: false }
    }

    /// The next status, or `None` if there is no such plan. A lost connection gives the last one again, as stale.
    pub(crate) async fn next(&mut self) -> Result<Option<v1::PlanStatus>> {
        loop {
            match self.receive().await {
                Ok(()) => return Ok(self.latest.clone()),
                Err(status) if !is_transient(&status) || (is_unreachable(&status) && !self.has_connected) => {
                    return Err(self.client.status.explain(&status));
                }
                Err(_) => self.stream = None,
            }
            if let Some(last) = self.latest.take() {
                return Ok(Some(v1::PlanStatus { stale: true, stale_reason: STATUS_DOWN.to_owned(), ..last }));
            }
            tokio::time::sleep(RECONNECT_PAUSE).await;
        }
    }

    async fn receive(&mut self) -> Result<(), Status> {
        let stream = match &mut self.stream {
            Some(stream) => stream,
            closed => {
                let request = v1::WatchStatusesRequest {
                    namespace: self.client.namespace.clone(),
                    plan: self.plan.to_owned(),
                    ..Default::default()
                };
                closed.insert(self.client.status.stub().watch_statuses(request).await?.into_inner())
            }
        };
        self.has_connected = true;
        loop {
            let mut message = stream.message().await?.ok_or_else(|| Status::unavailable("the stream ended"))?;
            if !message.removed.is_empty() {
                self.latest = None;
            }
            self.latest = message.statuses.pop().or(self.latest.take());
            if message.synced {
                return Ok(());
            }
        }
    }
}
