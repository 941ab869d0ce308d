//! Metrics and probes.

use std::{
    future::ready,
    sync::{Arc, LazyLock},
    time::Duration,
};

use axum::{Router, routing::get};
use http::{StatusCode, header::CONTENT_TYPE};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::{
    grpc::server::Endpoint,
    metrics::{Gauges, register, render},
    tasks::Tasks,
};

/// The probes have a thread of their own. A main thread that has done nothing for this long is hung, and not just busy.
const HUNG_AFTER: Duration = Duration::from_secs(120);
const PULSE: Duration = Duration::from_secs(10);

static READY: Gauges<1> = LazyLock::new(|| register("ready", "1 while the service can answer"));

fn verdict(is_well: bool) -> StatusCode {
    if is_well { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE }
}

pub(crate) fn routes(endpoints: &[Endpoint], tasks: &mut Tasks) -> Router {
    let last_pulse = Arc::new(Mutex::new(Instant::now()));
    let pulse = last_pulse.clone();
    tasks.spawn("pulse", async move {
        loop {
            sleep(PULSE).await;
            *pulse.lock() = Instant::now();
        }
    });
    let live = move || ready(verdict(last_pulse.lock().elapsed() < HUNG_AFTER));
    let readiness: Vec<_> = endpoints.iter().map(|endpoint| endpoint.ready.clone()).collect();
    let is_ready = move || ready(verdict(readiness.iter().all(|ready| *ready.borrow())));
    let services: Vec<_> = endpoints.iter().map(|endpoint| (endpoint.name, endpoint.ready.clone())).collect();
    let metrics = move || {
        for (name, ready) in &services {
            READY.get_or_create(&[("grpc_service", name)]).set((*ready.borrow()).into());
        }
        ready(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], render()))
    };
    Router::new().route("/metrics", get(metrics)).route("/livez", get(live)).route("/readyz", get(is_ready))
}
