//! The layer in front of every gRPC service.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, to_bytes},
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use http::{header::AUTHORIZATION, request::Parts};
use prost::DecodeError;
use tonic::{
    Status,
    transport::server::{TcpConnectInfo, TlsConnectInfo},
};
use tranche_resources::names::SCHEDULER;
use x509_parser::parse_x509_certificate;

use super::{
    Caller,
    rules::{Rule, find},
};
use crate::{
    grpc::MAX_REQUEST_BYTES,
    kubernetes::reviews::{Reviewer, User},
};

/// A compression flag and a length.
const FRAME_HEADER: usize = 5;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) async fn trust_everyone(mut request: Request, next: Next) -> Response {
    request.extensions_mut().insert(Caller(None));
    next.run(request).await
}

pub(crate) async fn admit(State(reviewer): State<Arc<Reviewer>>, request: Request, next: Next) -> Response {
    match check(reviewer, request).await {
        Ok(request) => next.run(request).await,
        Err(status) => status.into_http(),
    }
}

async fn check(reviewer: Arc<Reviewer>, request: Request) -> Result<Request, Status> {
    let (mut parts, mut body) = request.into_parts();
    let (method, rule) = find(parts.uri.path()).ok_or_else(|| Status::unimplemented("there is no such call"))?;
    if matches!(rule, Rule::Anyone) {
        return Ok(Request::from_parts(parts, body));
    }
    let caller = authenticate(reviewer, &parts).await?;
    match *rule {
        Rule::Anyone | Rule::Handler => {}
        Rule::Services(accounts) if accounts.iter().any(|account| caller.is_service(account)) => {}
        Rule::Services(accounts) => {
            return Err(Status::permission_denied(format!("only {} may call {method}", accounts.join(" and "))));
        }
        Rule::Request(needs) => {
            if let Some(right) = peek(&mut body, needs).await? {
                caller.require(&right).await?;
            }
        }
    }
    parts.extensions.insert(caller);
    Ok(Request::from_parts(parts, body))
}

async fn authenticate(reviewer: Arc<Reviewer>, parts: &Parts) -> Result<Caller, Status> {
    let token = parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let user = match (certified(parts), token) {
        (Some(user), _) => Arc::new(user),
        (None, Some((scheme, token))) if scheme.eq_ignore_ascii_case("bearer") && !token.is_empty() => reviewer
            .user_of(token)
            .await?
            .ok_or_else(|| Status::unauthenticated("the cluster does not accept this token"))?,
        _ => {
            return Err(Status::unauthenticated(
                "the call needs a bearer token or a client certificate of the cluster",
            ));
        }
    };
    let caller = Caller(Some((user, reviewer.clone())));
    match Caller::forwarded_for(&parts.headers) {
        None => Ok(caller),
        Some(user) if caller.is_service(SCHEDULER) => Ok(Caller(Some((Arc::new(user?), reviewer)))),
        Some(_) => Err(Status::permission_denied("only a scheduler may call for someone else")),
    }
}

/// The user in a client certificate, which the handshake has verified. It is read as the API server reads it.
fn certified(parts: &Parts) -> Option<User> {
    let chain = parts.extensions.get::<TlsConnectInfo<TcpConnectInfo>>()?.peer_certs()?;
    let (_, certificate) = parse_x509_certificate(chain.first()?).ok()?;
    // A connection may outlast its certificate.
    let subject = certificate.validity().is_valid().then(|| certificate.subject())?;
    let groups = subject.iter_organization().filter_map(|group| group.as_str().ok()).chain(["system:authenticated"]);
    Some(User {
        username: subject.iter_common_name().last()?.as_str().ok()?.to_owned(),
        groups: groups.map(String::from).collect(),
        ..User::default()
    })
}

/// Decodes the request, and leaves the handler exactly the bytes that were checked.
async fn peek<T>(body: &mut Body, decode: fn(&[u8]) -> Result<T, DecodeError>) -> Result<T, Status> {
    let read =
        tokio::time::timeout(BODY_TIMEOUT, to_bytes(std::mem::take(body), FRAME_HEADER + MAX_REQUEST_BYTES)).await;
    let bytes = read
        .ok()
        .and_then(Result::ok)
        .ok_or_else(|| Status::out_of_range("the request is over 1 MiB, or did not end"))?;
    let message = match bytes.split_first_chunk::<FRAME_HEADER>() {
        Some(([0, length @ ..], message)) if u32::from_be_bytes(*length) as usize == message.len() => {
            decode(message).ok()
        }
        _ => None,
    };
    *body = bytes.into();
    message.ok_or_else(|| Status::invalid_argument("the request is not one uncompressed message"))
}
