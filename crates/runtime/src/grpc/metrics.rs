//! Counts and times gRPC calls.

use std::sync::LazyLock;

use axum::{extract::Request, middleware::Next, response::Response};
use prometheus_client::metrics::{
    family::Family,
    histogram::{Histogram, exponential_buckets},
};
use tokio::time::Instant;
use tonic::{Code, Status};

use super::auth::method_of;
use crate::metrics::{Counters, Labels, register, register_as};

static CALLS: Counters<2> = LazyLock::new(|| register("grpc_calls", "gRPC calls, by the status that they began with"));
static CALL_SECONDS: LazyLock<Family<Labels<1>, Histogram>> = LazyLock::new(|| {
    let family = Family::<_, _>::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8)));
    register_as("grpc_call_seconds", "The time to a gRPC call's first answer", family)
});

pub(super) async fn measure_call(request: Request, next: Next) -> Response {
    let (method, began) = (("method", method_of(request.uri().path())), Instant::now());
    let response = next.run(request).await;
    let code = Status::from_header_map(response.headers()).map_or(Code::Ok, |status| status.code());
    CALLS.get_or_create(&[method, ("code", code_name(code))]).inc();
    CALL_SECONDS.get_or_create(&[method]).observe(began.elapsed().as_secs_f64());
    response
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
