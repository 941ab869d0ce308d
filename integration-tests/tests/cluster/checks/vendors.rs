//! Loopback servers that keep to what Datadog, New Relic and RFC 6749 publish, and refuse a request that does not.

use std::sync::Arc;

use axum::{Json, Router, extract::State, response::IntoResponse, response::Response, routing::post};
use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};

use crate::harness::Received;

pub(super) const KEY: &str = "hunter2-key";

/// What a well-formed request is answered with.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mood {
    Gives(f64),
    NoData,
    /// A good number, with an error beside it.
    Partial,
    Limited,
}

struct Desk {
    /// In turn, and then the last for ever.
    moods: Vec<Mood>,
    asked: Vec<(Timestamp, Value)>,
    /// Only the latest token is valid.
    tokens: u32,
}

type Shared = Arc<Mutex<Desk>>;

impl Desk {
    fn take(&mut self, request: Value) -> Mood {
        self.asked.push((Timestamp::now(), request));
        if self.moods.len() > 1 { self.moods.remove(0) } else { self.moods[0] }
    }
}

pub(super) struct Vendors {
    pub(super) url: String,
    desk: Shared,
    task: JoinHandle<()>,
}

impl Vendors {
    pub(super) async fn start(moods: &[Mood]) -> Self {
        let desk = Arc::new(Mutex::new(Desk { moods: moods.to_vec(), asked: Vec::new(), tokens: 0 }));
        let routes = Router::new()
            .route("/api/v2/query/scalar", post(datadog))
            .route("/graphql", post(new_relic))
            .route("/token", post(token))
            .route("/api/v1/query", post(guarded_prometheus));
        let (listener, routes) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), routes.with_state(desk.clone()));
        let url = format!("http://{}", listener.local_addr().unwrap());
        Self { url, desk, task: tokio::spawn(async { axum::serve(listener, routes).await.unwrap() }) }
    }

    pub(super) fn feel(&self, moods: &[Mood]) {
        let desk = &mut *self.desk.lock();
        (desk.moods, desk.asked) = (moods.to_vec(), Vec::new());
    }

    pub(super) fn asked(&self) -> Vec<(Timestamp, Value)> {
        self.desk.lock().asked.clone()
    }

    /// Gives the number of tokens so far, and makes them all invalid.
    pub(super) fn revoke(&self) -> u32 {
        let tokens = &mut self.desk.lock().tokens;
        std::mem::replace(tokens, *tokens + 100)
    }
}

impl Drop for Vendors {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn has(headers: &HeaderMap, name: &str, value: &str) -> bool {
    headers.get(name).is_some_and(|given| given == value)
}

fn answer(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

async fn datadog(State(desk): State<Shared>, headers: HeaderMap, Json(body): Json<Value>) -> Response {
    if !has(&headers, "dd-api-key", KEY) || !has(&headers, "dd-application-key", "app") {
        return answer(403, json!({"errors": ["Forbidden"]}));
    }
    let request = &body["data"]["attributes"];
    let is_query = |query: &Value| {
        query["data_source"] == "metrics"
            && ["avg", "min", "max", "sum", "last", "percentile", "mean", "l2norm", "area"]
                .iter()
                .any(|it| query["aggregator"] == *it)
            && query["query"].as_str().is_some_and(|text| text.matches('{').count() == 1)
    };
    let is_in_millis = |end: &str| request[end].as_i64().is_some_and(|time| time > 1_000_000_000_000);
    if body["data"]["type"] != "scalar_request"
        || !(is_in_millis("from") && is_in_millis("to"))
        || !request["queries"].as_array().is_some_and(|queries| queries.iter().all(is_query))
    {
        return answer(400, json!({"errors": ["Bad Request"]}));
    }
    let result = |value: Option<f64>| {
        let column = json!({"type": "number", "name": request["formulas"][0]["formula"], "values": [value], "meta": {"unit": null}});
        json!({"type": "scalar_response", "attributes": {"columns": [column]}})
    };
    match desk.lock().take(request.clone()) {
        Mood::Gives(value) => answer(200, json!({"data": result(Some(value))})),
        Mood::NoData => answer(200, json!({"data": result(None)})),
        Mood::Partial => answer(200, json!({"data": result(Some(0.0)), "errors": "a query timed out"})),
        Mood::Limited => {
            let limits = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "3")];
            (limits, answer(429, json!({"errors": ["Too many requests"]}))).into_response()
        }
    }
}

async fn new_relic(State(desk): State<Shared>, headers: HeaderMap, Json(body): Json<Value>) -> Response {
    if !has(&headers, "api-key", KEY) {
        return answer(401, json!({"errors": [{"message": "authentication required"}]}));
    }
    if !body["query"].as_str().is_some_and(|query| query.contains("nrql(query:")) || !body["variables"]["id"].is_u64() {
        return answer(200, json!({"errors": [{"message": "syntax error"}]}));
    }
    let data = |value: Option<f64>| json!({"actor": {"account": {"nrql": {"results": [{"failed": value}]}}}});
    match desk.lock().take(body["variables"].clone()) {
        Mood::Gives(value) => answer(200, json!({"data": data(Some(value))})),
        Mood::NoData => answer(200, json!({"data": data(None)})),
        Mood::Partial => answer(200, json!({"data": data(Some(0.0)), "errors": [{"message": "a query timed out"}]})),
        Mood::Limited => {
            ([("retry-after", "3")], answer(429, json!({"errors": [{"message": "Too many requests"}]}))).into_response()
        }
    }
}

async fn token(State(desk): State<Shared>, headers: HeaderMap, body: String) -> Response {
    let form = Received { head: String::new(), body };
    // The client `tranche` with the secret `hunter2+/`, each encoded as in a form and then together in Base64.
    if !has(&headers, "authorization", "Basic dHJhbmNoZTpodW50ZXIyJTJCJTJG") {
        return answer(401, json!({"error": "invalid_client"}));
    }
    if form.field("grant_type").as_deref() != Some("client_credentials")
        || form.field("scope").as_deref() != Some("read list")
    {
        return answer(400, json!({"error": "invalid_request"}));
    }
    let tokens = &mut desk.lock().tokens;
    *tokens += 1;
    answer(200, json!({"access_token": format!("hunter2-{tokens}"), "token_type": "Bearer", "expires_in": 3600}))
}

async fn guarded_prometheus(State(desk): State<Shared>, headers: HeaderMap) -> Response {
    if !has(&headers, "authorization", &format!("Bearer hunter2-{}", desk.lock().tokens)) {
        return answer(
            401,
            json!({"status": "error", "error": format!("{:?} is not valid", headers.get("authorization"))}),
        );
    }
    answer(200, json!({"status": "success", "data": {"resultType": "scalar", "result": [1, "0.25"]}}))
}
