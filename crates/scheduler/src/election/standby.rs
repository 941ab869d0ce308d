//! A scheduler that does not lead passes its calls on to the one that does.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use parking_lot::Mutex;
use tokio::sync::watch::Receiver;
use tonic::{Status, body::Body};
use tower::ServiceExt;
use tranche_proto::v1::scheduler_service_server::SERVICE_NAME;
use tranche_resources::names::SCHEDULER;
use tranche_runtime::{Caller, Connection, Environment, Link, dial_tcp};

pub(crate) struct Standby {
    environment: Environment,
    /// The leader's address, while that is another scheduler.
    leader: Receiver<Option<SocketAddr>>,
    connected: Mutex<Option<(SocketAddr, Connection)>>,
}

impl Standby {
    pub(crate) fn new(environment: &Environment, leader: Receiver<Option<SocketAddr>>) -> Arc<Self> {
        Arc::new(Self { environment: environment.clone(), leader, connected: Mutex::default() })
    }

    fn connection(&self, leader: SocketAddr) -> Result<Connection, Status> {
        let mut connected = self.connected.lock();
        if let Some((_, connection)) = connected.as_ref().filter(|(address, _)| *address == leader) {
            return Ok(connection.clone());
        }
        let url = match &self.environment.installation {
            Some(installation) => format!("https://{SCHEDULER}.{}.svc", installation.namespace),
            None => format!("http://{leader}"),
        };
        let link = url.parse::<Link>().map_err(Status::internal)?.through(move || dial_tcp(leader));
        Ok(connected.insert((leader, link.connect(&self.environment.credentials))).1.clone())
    }

    async fn pass_on(&self, leader: SocketAddr, request: Request) -> Result<Response, Status> {
        let (mut parts, body) = request.into_parts();
        let headers =
            parts.extensions.remove::<Caller>().and_then(|caller| caller.forward(std::mem::take(&mut parts.headers)));
        parts.headers = headers.ok_or_else(|| Status::unavailable("the lead is changing hands"))?;
        let response = self.connection(leader)?.oneshot(Request::from_parts(parts, Body::new(body))).await;
        let response = response
            .map_err(|status| Status::unavailable(format!("the leader does not answer: {}", status.message())))?;
        Ok(response.map(axum::body::Body::new))
    }
}

pub(crate) async fn forward(State(standby): State<Arc<Standby>>, request: Request, next: Next) -> Response {
    let is_ours = request.uri().path().split('/').nth(1) == Some(SERVICE_NAME);
    let leader = standby.leader.borrow().filter(|_| is_ours);
    match leader {
        Some(leader) => standby.pass_on(leader, request).await.unwrap_or_else(Status::into_http),
        None => next.run(request).await,
    }
}
