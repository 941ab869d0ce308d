//! Asking another cluster's scheduler about a plan. The call goes where a webhook's may, and through the same proxy.

use axum::body::{Body, to_bytes};
use tonic::Status;
use tower::service_fn;
use tranche_core::{checks::Inquiry, requests::Request};
use tranche_proto::v1::{self, scheduler_service_client::SchedulerServiceClient};

use super::{Exchange, Outbound, OutboundError, Protocol};
use crate::grpc::MAX_REQUEST_BYTES;

/// How far back it looks.
const MOST_ROLLOUTS: i32 = 100;

impl Outbound {
    /// Newest first. `namespace` is that of the plan which asks.
    pub async fn list_rollouts(
        &self,
        namespace: &str,
        server: &Request,
        inquiry: &Inquiry,
    ) -> Result<Vec<v1::Rollout>, OutboundError> {
        let mut exchange = self.prepare_for(Protocol::Grpc, namespace, server).await?;
        if let Some(source) = &inquiry.token {
            exchange.bear(&self.secret(self.home_of(namespace, server), source).await?)?;
        }
        let request = v1::ListRolloutsRequest {
            namespace: inquiry.namespace.clone(),
            plan: inquiry.plan.clone(),
            page_size: MOST_ROLLOUTS,
            brief: true,
            ..Default::default()
        };
        let answer = SchedulerServiceClient::new(service_fn(|call| exchange.carry(call))).list_rollouts(request).await;
        let unanswered = |status: Status| OutboundError::Unanswered(exchange.redact(status.message()));
        Ok(answer.map_err(unanswered)?.into_inner().rollouts)
    }
}

impl Exchange {
    /// Carries a call that has one message.
    async fn carry(&self, call: http::Request<tonic::body::Body>) -> Result<http::Response<reqwest::Body>, Status> {
        let (parts, body) = call.into_parts();
        let message =
            to_bytes(Body::new(body), MAX_REQUEST_BYTES).await.map_err(|error| Status::from_error(error.into()))?;
        let mut url = self.url.clone();
        url.set_path(parts.uri.path());
        let response = self.post(url).headers(parts.headers).body(message).send().await;
        response
            .map(Into::into)
            .map_err(|error| Status::unavailable(self.explain(&error, error.is_timeout()).to_string()))
    }
}
