//! The client that a service uses.

use std::sync::LazyLock;

use kube::{Client, Config, client::ClientBuilder};
use tower::ServiceBuilder;

use super::rate_limit::RateLimit;
use crate::metrics::{Counters, register};

static REQUESTS: Counters<1> = LazyLock::new(|| register("kubernetes_requests", "Requests to the API server"));

/// Its requests are rate limited and counted.
pub(crate) fn service_client(config: Config) -> kube::Result<Client> {
    let layers = ServiceBuilder::new().layer_fn(RateLimit::new).buffer(1024).map_request(count_request);
    Ok(ClientBuilder::try_from(config)?.with_layer(&layers).build())
}

fn count_request<B>(request: http::Request<B>) -> http::Request<B> {
    let method = ["GET", "POST", "PUT", "PATCH", "DELETE"].into_iter().find(|method| request.method() == method);
    REQUESTS.get_or_create(&[("method", method.unwrap_or("other"))]).inc();
    request
}
