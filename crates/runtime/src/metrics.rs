//! Prometheus metrics. Labels are static strings, so their number is bounded by the code.

use std::sync::LazyLock;

use axum::{extract::Request, middleware::Next, response::Response};
use parking_lot::Mutex;
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};
use tokio::time::Instant;
use tonic::{Code, Status};

use crate::auth::method_of;

pub type Labels<const N: usize> = [(&'static str, &'static str); N];
pub type Counters<const N: usize> = LazyLock<Family<Labels<N>, Counter>>;
pub type Gauges<const N: usize> = LazyLock<Family<Labels<N>, Gauge>>;

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(|| Mutex::new(Registry::with_prefix("tranche")));

static CALLS: Counters<2> = LazyLock::new(|| register("grpc_calls", "gRPC calls, by the status that they began with"));
static CALL_SECONDS: LazyLock<Family<Labels<1>, Histogram>> = LazyLock::new(|| {
    let family = Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8)));
    REGISTRY.lock().register("grpc_call_seconds", "The time to a gRPC call's first answer", family.clone());
    family
});
static REQUESTS: Counters<1> = LazyLock::new(|| register("kubernetes_requests", "Requests to the API server"));

pub fn register<M: Metric + Clone + Default>(name: &str, help: &str) -> M {
    let metric = M::default();
    REGISTRY.lock().register(name, help, metric.clone());
    metric
}

pub(crate) fn render() -> String {
    let mut text = String::new();
    encode(&mut text, &REGISTRY.lock()).ok();
    text
}

pub(crate) async fn measure_call(request: Request, next: Next) -> Response {
    let (method, began) = (("method", method_of(request.uri().path())), Instant::now());
    let response = next.run(request).await;
    let code = Status::from_header_map(response.headers()).map_or(Code::Ok, |status| status.code());
    CALLS.get_or_create(&[method, ("code", code_name(code))]).inc();
    CALL_SECONDS.get_or_create(&[method]).observe(began.elapsed().as_secs_f64());
    response
}

pub(crate) fn count_request<B>(request: http::Request<B>) -> http::Request<B> {
    let method = ["GET", "POST", "PUT", "PATCH", "DELETE"].into_iter().find(|method| request.method() == method);
    REQUESTS.get_or_create(&[("method", method.unwrap_or("other"))]).inc();
    request
}

fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "Ok",
        Code::InvalidArgument | Code::OutOfRange => "InvalidArgument",
        Code::NotFound => "NotFound",
        Code::PermissionDenied => "PermissionDenied",
        Code::Unauthenticated => "Unauthenticated",
        Code::FailedPrecondition => "FailedPrecondition",
        Code::Aborted => "Aborted",
        Code::Unavailable => "Unavailable",
        _ => "Other",
    }
}
