//! Serving gRPC, with health, reflection and a log line for each call.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use axum::{
    Router,
    middleware::{from_fn, from_fn_with_state},
};
use futures::{FutureExt, stream};
use tokio::{net::TcpListener, sync::watch};
use tonic::{
    service::Routes,
    transport::{Server, server::TcpIncoming},
};
use tonic_health::{ServingStatus, server::HealthReporter};
use tower_http::trace::{DefaultOnFailure, TraceLayer};
use tracing::Level;

use super::{
    auth::{admit, trust_everyone},
    metrics::measure_call,
    reflection::add_reflection,
};
use crate::{environment::Environment, tasks::Tasks, tls::TlsListener};

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(
        "{0} is not a loopback address, and without TLS anyone who reached it could act; --allow-insecure permits that"
    )]
    NotLoopback(SocketAddr),
    #[error("cannot listen on {0}: {1}")]
    Bind(SocketAddr, io::Error),
}

/// One gRPC service, and whether it is ready to answer.
pub struct Endpoint {
    pub name: &'static str,
    pub add_to: Box<dyn FnOnce(Routes) -> Routes + Send>,
    pub ready: watch::Receiver<bool>,
}

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    pub async fn bind(address: SocketAddr) -> Result<Self, ServeError> {
        let failed = |error: io::Error| ServeError::Bind(address, error);
        let socket = match TcpListener::bind(address).await {
            // `[::]` takes both families, except on a machine that has no IPv6 at all.
            Err(_) if address.ip() == Ipv6Addr::UNSPECIFIED => {
                TcpListener::bind((Ipv4Addr::UNSPECIFIED, address.port())).await
            }
            bound => bound,
        };
        let socket = socket.map_err(failed)?;
        Ok(Self { address: socket.local_addr().map_err(failed)?, socket })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves `endpoints` until `tasks` stop.
    pub async fn serve(self, endpoints: Vec<Endpoint>, environment: &Environment, tasks: &mut Tasks) {
        let (reporter, health) = tonic_health::server::health_reporter();
        let names = endpoints.iter().map(|endpoint| endpoint.name).collect();
        let mut routes = Routes::from(add_reflection(Routes::new(health).into_axum_router(), names));
        let mut readiness = Vec::new();
        for endpoint in endpoints {
            routes = (endpoint.add_to)(routes);
            readiness.push((endpoint.name, endpoint.ready));
        }
        report(&reporter, &mut readiness).await;
        tasks.spawn("health", report_changes(reporter, readiness));

        let trace = TraceLayer::new_for_grpc()
            .make_span_with(|request: &http::Request<_>| tracing::debug_span!("call", method = request.uri().path()))
            .on_failure(DefaultOnFailure::new().level(Level::DEBUG));
        let routes = match &environment.installation {
            Some(installation) => {
                routes.into_axum_router().layer(from_fn_with_state(installation.reviewer.clone(), admit))
            }
            None => routes.into_axum_router().layer(from_fn(trust_everyone)),
        };
        let server = Server::builder()
            // Each webhook in flight is a stream, and hundreds of slow ones must not crowd out other calls.
            .max_concurrent_streams(Some(100_000))
            .http2_keepalive_interval(Some(Duration::from_secs(10)))
            .layer(trace)
            .add_routes(routes.layer(from_fn(measure_call)).into());
        let stopping = tasks.stopping().cancelled_owned();
        let serving = match &environment.installation {
            Some(installation) => {
                let listener = TlsListener::new(self.socket, installation.keys.grpc.clone());
                let incoming = stream::unfold(listener, |mut listener| async {
                    Some((io::Result::Ok(axum::serve::Listener::accept(&mut listener).await.0), listener))
                });
                server.serve_with_incoming_shutdown(incoming, stopping).boxed()
            }
            None => server
                .serve_with_incoming_shutdown(TcpIncoming::from(self.socket).with_nodelay(Some(true)), stopping)
                .boxed(),
        };
        tracing::info!(address = %self.address, "listening");
        tasks.spawn_graceful("server", async { Ok(serving.await?) });
    }

    /// Serves HTTP/1.1 to anyone, over TLS in an installation. It has a thread of its own, since the API server and
    /// the kubelet do not wait for a service that is busy.
    pub fn serve_http(self, routes: Router, environment: &Environment, tasks: &mut Tasks) {
        let stopping = tasks.stopping().cancelled_owned();
        let keys = environment.installation.as_ref().map(|installation| installation.keys.http.clone());
        // A socket wakes the runtime that it was made in.
        let socket = self.socket.into_std();
        tasks.spawn_apart("HTTP server", async move {
            let socket = TcpListener::from_std(socket?)?;
            Ok(match keys {
                Some(keys) => {
                    axum::serve(TlsListener::new(socket, keys), routes).with_graceful_shutdown(stopping).await
                }
                None => axum::serve(socket, routes).with_graceful_shutdown(stopping).await,
            }?)
        });
    }
}

type Readiness = (&'static str, watch::Receiver<bool>);

async fn report(reporter: &HealthReporter, readiness: &mut [Readiness]) {
    let status = |is_ready: bool| if is_ready { ServingStatus::Serving } else { ServingStatus::NotServing };
    let mut are_all_ready = true;
    for (name, ready) in readiness {
        let is_ready = *ready.borrow_and_update();
        are_all_ready &= is_ready;
        reporter.set_service_status(name, status(is_ready)).await;
    }
    reporter.set_service_status("", status(are_all_ready)).await;
}

async fn report_changes(reporter: HealthReporter, mut readiness: Vec<Readiness>) {
    loop {
        let changes = readiness.iter_mut().map(|(_, ready)| Box::pin(ready.changed()));
        if futures::future::select_all(changes).await.0.is_err() {
            return;
        }
        report(&reporter, &mut readiness).await;
    }
}

#[cfg(test)]
mod tests {
    use std::{
        io::{Read, Write},
        net::TcpStream,
    };

    use axum::routing::get;

    use super::*;

    #[tokio::test]
    async fn http_is_answered_while_the_main_thread_is_busy() {
        let listener = Listener::bind((Ipv4Addr::LOCALHOST, 0).into()).await.unwrap();
        let (address, mut tasks) = (listener.address(), Tasks::default());
        let unused = kube::Config::new(format!("http://{address}").parse().unwrap());
        let environment = Environment::local(unused.try_into().unwrap());
        listener.serve_http(Router::new().route("/", get("alive")), &environment, &mut tasks);
        tokio::task::yield_now().await;

        // These calls block the only thread of the test's runtime.
        let (mut socket, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        socket.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
        socket.read_to_string(&mut answer).unwrap();
        assert!(answer.ends_with("alive"), "{answer}");
        tasks.run_until(async {}).await.unwrap();
    }
}
