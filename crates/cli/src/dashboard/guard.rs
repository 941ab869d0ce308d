//! Keeps other sites in the same browser, and other users of the machine, from using the page.
//!
//! The token travels in a header and never in a cookie, so a browser attaches it to nothing by itself.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{
    extract::{Path, Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

pub(super) const NO_TOKEN: &str = "Open the link that `tranche dashboard` printed.";

pub(super) struct Guard {
    address: SocketAddr,
    token: u128,
    /// Others can read a browser's command line, so what goes there works only once.
    launch_code: u128,
    is_launched: AtomicBool,
}

/// Compared as numbers, so that the time taken says nothing of how near a guess was.
fn is(secret: u128, given: &str) -> bool {
    u128::from_str_radix(given, 16) == Ok(secret)
}

impl Guard {
    pub(super) fn new(address: SocketAddr) -> Self {
        Self { address, token: rand::random(), launch_code: rand::random(), is_launched: AtomicBool::new(false) }
    }

    pub(super) fn is_token(&self, given: &str) -> bool {
        is(self.token, given)
    }

    pub(super) fn link(&self) -> String {
        format!("http://{}/#token={:032x}", self.address, self.token)
    }

    pub(super) fn launch_link(&self) -> String {
        format!("http://{}/launch/{:032x}", self.address, self.launch_code)
    }
}

pub(super) async fn launch(State(guard): State<Arc<Guard>>, Path(code): Path<String>) -> Redirect {
    let is_first = is(guard.launch_code, &code) && !guard.is_launched.swap(true, Ordering::Relaxed);
    if is_first { Redirect::to(&guard.link()) } else { Redirect::to("/") }
}

pub(super) async fn require_token(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let given = request.headers().get("x-tranche-token").and_then(|value| value.to_str().ok());
    if !given.is_some_and(|given| guard.is_token(given)) {
        return (StatusCode::UNAUTHORIZED, NO_TOKEN).into_response();
    }
    next.run(request).await
}

/// The host is checked because another site can point a name of its own at this address.
pub(super) async fn require_own_origin(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let is_ours =
        [guard.address.to_string(), format!("localhost:{}", guard.address.port())].iter().any(|own| own == host);
    if !is_ours || headers.get(header::ORIGIN).is_some_and(|origin| *origin != format!("http://{host}")) {
        return (StatusCode::FORBIDDEN, "This page serves only itself.").into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in [
        ("content-security-policy", POLICY),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        ("cache-control", "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
