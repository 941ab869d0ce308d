//! A proxy in front of the API server, which fails requests and disturbs watches on demand.

use std::{collections::BTreeMap, io, sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes, to_bytes},
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use http::{Method, StatusCode, header::RETRY_AFTER};
use http_body_util::BodyExt;
use kube::Client;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::{Notify, broadcast, mpsc},
    task::JoinHandle,
    time::{Instant, sleep, sleep_until},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Conflict,
    /// 429, with Retry-After.
    Throttle,
    ServerError,
    /// 403, as from admission.
    Denial,
    /// No answer for a second, and then 504.
    Timeout,
    /// It lands, and the connection breaks.
    LostReply,
    /// It lands, and is answered after 11 s.
    LateReply,
    /// It lands, and is never answered.
    Freeze,
    DroppedWatch,
    /// A watch ends with 410.
    ExpiredWatch,
}

#[derive(Clone, Debug)]
pub(super) struct Asked {
    pub(super) is_write: bool,
    pub(super) path: String,
    pub(super) body: String,
}

type Rule = Box<dyn FnMut(&Asked) -> Option<Fault> + Send>;

type Lag = Box<dyn Fn(&str) -> Duration + Send>;

pub(super) struct Proxy {
    pub(super) url: String,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

struct Shared {
    client: Client,
    rule: Mutex<Rule>,
    lag: Mutex<Lag>,
    unconditional: Mutex<Vec<String>>,
    watch_faults: broadcast::Sender<Fault>,
    frozen: Notify,
    injected: Mutex<BTreeMap<Fault, u32>>,
}

impl Proxy {
    pub(super) async fn start(client: Client) -> Self {
        let shared = Arc::new(Shared {
            client,
            rule: Mutex::new(Box::new(|_| None)),
            lag: Mutex::new(Box::new(|_| Duration::ZERO)),
            unconditional: Mutex::default(),
            watch_faults: broadcast::Sender::new(16),
            frozen: Notify::new(),
            injected: Mutex::default(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let listener = axum::serve::ListenerExt::tap_io(listener, |socket| drop(socket.set_nodelay(true)));
        let serving = axum::serve(listener, Router::new().fallback(handle).with_state(shared.clone()));
        Self { url, shared, server: tokio::spawn(async { serving.await.unwrap() }) }
    }

    pub(super) fn set_rule(&self, rule: impl FnMut(&Asked) -> Option<Fault> + Send + 'static) {
        *self.shared.rule.lock() = Box::new(rule);
    }

    /// Sets a rule, and keeps each request from now on that `is_kept` picks.
    pub(super) fn record(
        &self,
        is_kept: impl Fn(&Asked) -> bool + Send + 'static,
        rule: fn(&Asked) -> Option<Fault>,
    ) -> Arc<Mutex<Vec<Asked>>> {
        let kept = Arc::<Mutex<Vec<Asked>>>::default();
        let shared = kept.clone();
        self.set_rule(move |asked| {
            shared.lock().extend(is_kept(asked).then(|| asked.clone()));
            rule(asked)
        });
        kept
    }

    /// Ends every watch, and from then on fails each read whose path has all of `parts`.
    pub(super) fn refuse_reads(&self, parts: &'static [&str]) {
        self.set_rule(|asked| {
            (!asked.is_write && parts.iter().all(|part| asked.path.contains(part))).then_some(Fault::ServerError)
        });
        self.end_watches(Fault::DroppedWatch);
    }

    /// Delays every event of every watch. With `Duration::MAX`, one is lost, and so is the rest of its watch.
    pub(super) fn set_lag(&self, lag: Duration) {
        self.set_lag_by_event(move |_| lag);
    }

    /// An event that is delayed holds up those behind it.
    pub(super) fn set_lag_by_event(&self, lag: impl Fn(&str) -> Duration + Send + 'static) {
        *self.shared.lag.lock() = Box::new(lag);
    }

    /// The writes that named no version of their object. For a pod or a deletion, its UID will do.
    pub(super) fn unconditional(&self) -> Vec<String> {
        self.shared.unconditional.lock().clone()
    }

    pub(super) fn end_watches(&self, how: Fault) {
        self.shared.watch_faults.send(how).ok();
    }

    pub(super) async fn until_frozen(&self) {
        self.shared.frozen.notified().await;
    }

    pub(super) fn injected(&self) -> BTreeMap<Fault, u32> {
        self.shared.injected.lock().clone()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

fn failure(code: u16, reason: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": "injected"})
}

fn refuse(code: u16, reason: &str) -> Response {
    (StatusCode::from_u16(code).unwrap(), axum::Json(failure(code, reason))).into_response()
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else { return refuse(400, "BadRequest") };
    let is_watch = parts.uri.query().is_some_and(|query| query.contains("watch=true"));
    let (request, text) = (format!("{} {}", parts.method, parts.uri), String::from_utf8_lossy(&body));
    let asked = Asked { is_write: parts.method != Method::GET, path: parts.uri.to_string(), body: text.to_string() };
    let fault = shared.rule.lock()(&asked);
    let is_by_uid = text.contains(r#""uid":""#) && (parts.method == Method::DELETE || request.contains("/pods/"));
    if !(matches!(parts.method, Method::GET | Method::POST) || text.contains("resourceVersion") || is_by_uid) {
        shared.unconditional.lock().extend((!request.contains("dryRun")).then_some(request));
    }
    fault.inspect(|fault| shared.count(*fault));
    match fault {
        Some(Fault::Conflict) => return refuse(409, "Conflict"),
        Some(Fault::Throttle) => return ([(RETRY_AFTER, "1")], refuse(429, "TooManyRequests")).into_response(),
        Some(Fault::Denial) => return refuse(403, "Forbidden"),
        Some(Fault::ServerError) => return refuse(500, "InternalError"),
        Some(Fault::DroppedWatch) => return StatusCode::OK.into_response(),
        Some(Fault::Timeout) => {
            sleep(Duration::from_secs(1)).await;
            return refuse(504, "Timeout");
        }
        _ => {}
    }

    parts.headers.remove("host");
    parts.headers.remove("authorization");
    let Ok(response) = shared.client.send(http::Request::from_parts(parts, body.into())).await else {
        return refuse(503, "ServiceUnavailable");
    };
    match fault {
        Some(Fault::LostReply) => {
            Body::from_stream(stream::iter([Err::<Bytes, _>(io::Error::other("lost"))])).into_response()
        }
        Some(Fault::LateReply) => {
            sleep(Duration::from_secs(11)).await;
            response.map(Body::new)
        }
        Some(Fault::Freeze) => {
            shared.frozen.notify_one();
            std::future::pending().await
        }
        _ if is_watch && response.status().is_success() => response.map(|events| shared.disturb(events)),
        _ => response.map(Body::new),
    }
}

impl Shared {
    fn count(&self, fault: Fault) {
        *self.injected.lock().entry(fault).or_default() += 1;
    }

    /// Passes a watch's events on late, until told to end it.
    fn disturb(self: Arc<Self>, events: kube::client::Body) -> Body {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let mut faults = self.watch_faults.subscribe();
        tokio::spawn(async move {
            let (mut chunks, mut pending) = (events.into_data_stream(), Vec::new());
            let send = |line: io::Result<Vec<u8>>| {
                let lag = self.lag.lock()(&String::from_utf8_lossy(line.as_deref().unwrap_or_default()));
                Instant::now().checked_add(lag).map(|due| sender.send((due, line)))
            };
            // No real watch goes on after a hole.
            let mut has_hole = false;
            let fault = loop {
                tokio::select! {
                    chunk = chunks.next() => match chunk {
                        Some(Ok(chunk)) => pending.extend(chunk),
                        _ => return,
                    },
                    Ok(fault) = faults.recv() => break fault,
                    () = sender.closed() => return,
                }
                while let Some(end) = pending.iter().position(|byte| *byte == b'\n') {
                    let line = pending.drain(..=end).collect();
                    has_hole = has_hole || send(Ok(line)).is_none();
                }
            };
            self.count(fault);
            send(match fault {
                Fault::ExpiredWatch => {
                    Ok(format!("{}\n", json!({"type": "ERROR", "object": failure(410, "Expired")})).into())
                }
                _ => Err(io::Error::other("dropped")),
            });
        });
        Body::from_stream(stream::poll_fn(move |context| receiver.poll_recv(context)).then(async |(due, line)| {
            sleep_until(due).await;
            line
        }))
    }
}
